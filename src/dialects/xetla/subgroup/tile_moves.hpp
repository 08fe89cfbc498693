// Moves a tile between memory and its registers. The usual one is copied inline, where its sizes are constants.
#pragma once

#include "tilehost/dialects/xetla/runtime/services.hpp"
#include "tilehost/numeric/host_register.hpp"

namespace tilehost::xetla {

// Whether all of the tile is in memory, and its blocks have the rows that memory has.
[[gnu::always_inline]] inline bool lies_in_rows(const TileLayout& layout, const Surface& surface) {
  if (layout.order != BlockOrder::kRows || surface.column_major) return false;
  return surface.edges == Edges::kIgnored ||
         (surface.x >= 0 && std::int64_t{surface.x} + layout.width <= surface.width && surface.y >= 0 &&
          std::int64_t{surface.y} + layout.height <= surface.height);
}

// Calls `move(lanes, memory)` for each row of each block, in the order of memory.
template <const TileLayout& kLayout, typename T, typename Move>
[[gnu::always_inline]] inline void for_each_block_row(T* lanes, std::byte* memory, std::int64_t pitch, Move move) {
  const auto move_strip = [&](int height) __attribute__((always_inline)) {
#pragma GCC unroll 4
    for (int row = 0; row < height; ++row, memory += pitch) {
#pragma GCC unroll 8
      for (int left = 0; left < kLayout.width; left += kLayout.block_width) {
        move(lanes + left * height + row * kLayout.block_width, memory + left * sizeof(T));
      }
    }
    lanes += height * kLayout.width;
  };
  for (int strip = 0; strip < kLayout.height / kLayout.block_height; ++strip) move_strip(kLayout.block_height);
  move_strip(kLayout.height % kLayout.block_height);
}

template <const TileLayout& kLayout, typename T>
void load_tile(T* registers, const Surface& surface) {
  if (!lies_in_rows(kLayout, surface)) return load_any_tile(registers, kLayout, surface);
  for_each_block_row<kLayout>(
      registers, locate_tile<false>(kLayout, surface).first, surface.pitch * sizeof(T),
      [](T * to, const std::byte* from) __attribute__((always_inline)) {
        __builtin_memcpy(static_cast<void*>(to), from, kLayout.block_width * sizeof(T));
      });
}

template <const TileLayout& kLayout, typename T>
void store_tile(const T* registers, const Surface& surface) {
  if (!lies_in_rows(kLayout, surface)) return store_any_tile(registers, kLayout, surface);
  constexpr int kBytes = kLayout.block_width * sizeof(T);
  const auto [first, streams] = locate_tile<true>(kLayout, surface);
  const std::int64_t pitch = surface.pitch * sizeof(T);
  if (streams) {
    for_each_block_row<kLayout>(
        registers, first, pitch,
        [](const T* from, std::byte* to) __attribute__((always_inline)) { numeric::stream_bytes<kBytes>(to, from); });
  } else {
    for_each_block_row<kLayout>(
        registers, first, pitch,
        [](const T* from, std::byte* to) __attribute__((always_inline)) { __builtin_memcpy(to, from, kBytes); });
  }
}

}  // namespace tilehost::xetla
