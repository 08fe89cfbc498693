// The vector unit's mask register, and the built-in that fills under it.
#pragma once

#include <cstdint>
#include <type_traits>
#include "tilehost/dialects/ascend/elements.hpp"

namespace tilehost::ascend {

// Strides count 32-byte blocks.
void fill_repeats(const void* first, std::uint32_t bits, int element_size, int repeats, int block_stride,
                  int repeat_stride);

namespace builtins {

// The mask has a bit for each lane of a 256-byte repeat. In count mode its low word is the total element count.
void set_mask_norm();
void set_mask_count();
void set_vector_mask(std::uint64_t high, std::uint64_t low);

template <typename T>
inline void vector_dup(T* to, std::remove_cv_t<T> value, std::uint8_t repeats, std::uint16_t block_stride,
                       std::uint16_t /*source_block_stride*/, std::uint16_t repeat_stride,
                       std::uint16_t /*source_repeat_stride*/) {
  static_assert(sizeof(T) == 2 || sizeof(T) == 4, "vector_dup: elements must have 2 or 4 bytes");
  fill_repeats(to, bits_of(value), sizeof(T), repeats, block_stride, repeat_stride);
}

}  // namespace builtins
}  // namespace tilehost::ascend
