// The random-number register.
#pragma once

#include <cstdint>

namespace tilehost::tpc {

inline constexpr std::uint32_t kLfsrPolynomial = 0x800002CC;

constexpr std::uint32_t lfsr_step(std::uint32_t state) { return state >> 1 ^ ((state & 1) != 0 ? kLfsrPolynomial : 0); }

// Each step is one-to-one and keeps 0, so different positive numbers give different states, none of them 0.
constexpr std::uint32_t lfsr_seed(std::uint32_t number) {
  number *= 0x9E3779B1;
  number = (number ^ number >> 15) * 0x85EBCA6B;
  return number ^ number >> 13;
}

}  // namespace tilehost::tpc
