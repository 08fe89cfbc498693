// Values that come from their position alone. Rows are dense.
#pragma once

#include <array>
#include <cstdint>

#include "tilehost/engine/view.hpp"

namespace tilehost::engine {

// out[k] = first + k * step, for a rank-1 view of 16- or 32-bit elements, with `first` as bits of that type.
// Integers wrap; floats are summed in f32 and rounded to nearest even.
void fill_sequence(const View& out, std::uint32_t first, int step);

// out[i, j] takes the low bytes of `below` where j - i < `boundary`, and of `above` elsewhere.
void fill_triangle(const View& out, std::int64_t boundary, std::uint64_t below, std::uint64_t above);

struct Philox {
  std::array<std::uint32_t, 2> key;
  std::array<std::uint32_t, 4> counter;  // Least significant word first.
  int rounds;
};

// Philox4x32 (Salmon et al., 2011). Each counter value gives the next four 32-bit elements of a row, and each row
// starts with a fresh one.
void fill_random(const View& out, Philox state);

}  // namespace tilehost::engine
