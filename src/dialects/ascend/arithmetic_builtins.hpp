// The built-in functions on scalars. Each is a template, so that any other function of its name is a better match.
#pragma once

#include <cstdint>
#include <type_traits>

namespace tilehost::ascend {

template <typename T, typename U>
constexpr auto least(const T& a, const U& b) {
  return a < b ? a : b;
}
template <typename T, typename U>
constexpr auto most(const T& a, const U& b) {
  return a > b ? a : b;
}

namespace builtins {

// A pack also loses to the standard library's templates.
template <typename... Pair, std::enable_if_t<sizeof...(Pair) == 2, int> = 0>
constexpr auto min(Pair... values) {
  return least(values...);
}
template <typename... Pair, std::enable_if_t<sizeof...(Pair) == 2, int> = 0>
constexpr auto max(Pair... values) {
  return most(values...);
}

template <typename T, std::enable_if_t<std::is_signed_v<T>, int> = 0>
constexpr auto abs(T value) {
  // Adding 0 takes the sign from a zero.
  return value < 0 ? -value : value + 0;
}
template <typename T, std::enable_if_t<std::is_same_v<T, float>, int> = 0>
float sqrt(T value) {
  return __builtin_sqrtf(value);
}

// Ones and zeros.
template <typename = void>
constexpr std::int64_t bcnt1(std::uint64_t value) {
  return __builtin_popcountll(value);
}
template <typename = void>
constexpr std::int64_t bcnt0(std::uint64_t value) {
  return bcnt1(~value);
}

// The position of the lowest one or zero, or -1.
template <typename = void>
constexpr std::int64_t sff1(std::uint64_t value) {
  return __builtin_ffsll(static_cast<std::int64_t>(value)) - 1;
}
template <typename = void>
constexpr std::int64_t sff0(std::uint64_t value) {
  return sff1(~value);
}

template <typename = void>
constexpr std::int64_t clz(std::uint64_t value) {
  return value == 0 ? 64 : __builtin_clzll(value);
}
// How many bits after the sign are like it, or -1 if all are.
template <typename = void>
constexpr std::int64_t sflbits(std::int64_t value) {
  return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}

template <typename = void>
constexpr std::uint64_t sbitset1(std::uint64_t value, std::int64_t bit) {
  return value | std::uint64_t{1} << (bit & 63);
}
template <typename = void>
constexpr std::uint64_t sbitset0(std::uint64_t value, std::int64_t bit) {
  return ~sbitset1(~value, bit);
}

// It keeps the device's compiler from taking an on-chip address of 0 for a null pointer.
template <typename = void>
constexpr std::uint64_t get_imm(std::uint64_t value) {
  return value;
}

}  // namespace builtins
}  // namespace tilehost::ascend
