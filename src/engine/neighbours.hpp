// Reduction trees whose leaves are neighbours. Arithmetic is that of map.hpp, so each level rounds to the type.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tilehost/engine/map/op.hpp"
#include "tilehost/engine/view.hpp"

namespace tilehost::engine {

// Makes `count` results, each from the next `leaves` elements, a power of two above 1: every level joins elements 2i
// and 2i + 1. All are dense. `work` has room for half of `in`, and may be `in`; `out` may be `work`.
//
// Throws std::invalid_argument unless this is a sum or an extreme of f16 or f32.
void join_neighbours(Reduction reduction, DType type, std::byte* out, std::byte* work, const std::byte* in,
                     std::int64_t count, std::int64_t leaves);

inline constexpr std::int64_t kTreeBytes = 256;
enum class Roots : std::uint8_t { kInOrder, kAsTree };

// Sums each kTreeBytes of `count` dense f16 or f32 as such a tree, and then their roots. Returns the bits.
std::uint32_t sum_of_trees(DType type, const std::byte* in, std::int64_t count, Roots order);

// Makes leaves of a matrix of 16- or 32-bit elements: dense rows of `width`, with the bits of `filler` wherever `in` is
// masked off or has ended.
void pack_leaves(std::byte* leaves, std::int64_t width, const View& in, std::uint32_t filler);

}  // namespace tilehost::engine
