// Finds the few pairs among many patterns that are worth comparing.
#pragma once

#include <cstddef>
#include <functional>
#include <span>

#include "tilehost/check/geometry/footprint.hpp"

namespace tilehost::check {

struct Claim {
  Pattern pattern;
  int owner;
  bool writes;
  std::size_t id;
  ByteRange extent = {};  // Working space.
};

// Visits at least the pairs of claims that overlap, have different owners, and do not both read. Reorders `claims`.
void for_each_neighbour(std::span<Claim> claims, const std::function<void(const Claim&, const Claim&)>& visit);

}  // namespace tilehost::check
