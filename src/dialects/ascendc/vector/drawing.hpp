// Which blocks the repeats of a call touch, as numbers and as a picture. For the library's own sources.
#pragma once

#include <vector>

#include "tilehost/dialects/ascendc/vector/sweep.hpp"

namespace tilehost::ascendc {

// Blocks of the unified buffer, in the order of the lanes.
std::vector<std::int64_t> blocks_of(const Sweep& sweep, const Track& track, std::int64_t repeat);

// A line for each operand in the first repeats, the last, and those of `notable`.
std::vector<device::Note> draw(const Sweep& sweep, std::initializer_list<std::int64_t> notable = {});

}  // namespace tilehost::ascendc
