// The CCE built-ins that move bursts of bytes between buffers.
//
// Unless a name says otherwise, lengths and gaps count 32-byte blocks, and a gap runs from the end of one burst to the
// start of the next.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tilehost/device/units.hpp"

namespace tilehost::ascend {

struct BurstSide {
  device::Space space;
  const void* first;
  std::int64_t pitch;  // Bytes from one burst's start to the next.
};

// Elements of the pad value around each burst of a load. If any are asked for, more follow up to the next block.
struct BurstPadding {
  std::uint8_t element_size = 1;
  std::uint8_t left = 0;
  std::uint8_t right = 0;
  bool to_block = false;  // Even with none on either side.

  constexpr std::int64_t bytes() const { return std::int64_t{left + right} * element_size; }
};

// `sub_block` picks the unified buffer that a cube core means.
void copy_bursts(const char* name, BurstSide to, BurstSide from, std::int64_t count, std::int64_t bytes,
                 BurstPadding padding = {}, int sub_block = 0);

void set_burst_pad_bits(std::uint64_t bits);

// An untyped pointer counts bytes.
template <typename Pointer>
constexpr std::uint8_t element_size_of() {
  using Element = std::remove_pointer_t<Pointer>;
  if constexpr (std::is_pointer_v<Pointer> && !std::is_void_v<Element>)
    return sizeof(Element);
  else
    return 1;
}

void fill_bursts(const char* name, const void* first, std::uint64_t config, std::uint32_t bits, int element_size);

inline void copy_blocks(const char* name, device::Space to_space, const void* to, device::Space from_space,
                        const void* from, std::int64_t count, std::int64_t blocks, std::int64_t from_gap,
                        std::int64_t to_gap, int sub_block = 0) {
  copy_bursts(name, {to_space, to, 32 * (blocks + to_gap)}, {from_space, from, 32 * (blocks + from_gap)}, count,
              32 * blocks, {}, sub_block);
}

// A burst of any byte length takes whole blocks in the unified buffer.
constexpr std::int64_t block_pitch(std::int64_t bytes, std::int64_t gap) { return 32 * ((bytes + 31) / 32 + gap); }

namespace builtins {

void set_atomic_none();

#define TILEHOST_BLOCK_COPY(name, to_space, from_space)                                                                \
  inline void name(void* to, const void* from, std::uint8_t /*stream*/, std::uint16_t count, std::uint16_t blocks,     \
                   std::uint16_t from_gap, std::uint16_t to_gap) {                                                     \
    copy_blocks(#name, device::Space::to_space, to, device::Space::from_space, from, count, blocks, from_gap, to_gap); \
  }
TILEHOST_BLOCK_COPY(copy_gm_to_ubuf, kUnified, kGlobal)
TILEHOST_BLOCK_COPY(copy_gm_to_cbuf, kL1, kGlobal)
TILEHOST_BLOCK_COPY(copy_ubuf_to_gm, kGlobal, kUnified)
TILEHOST_BLOCK_COPY(copy_ubuf_to_ubuf, kUnified, kUnified)
TILEHOST_BLOCK_COPY(copy_ubuf_to_cbuf, kL1, kUnified)
TILEHOST_BLOCK_COPY(copy_cbuf_to_gm, kGlobal, kL1)
#undef TILEHOST_BLOCK_COPY

inline void copy_cbuf_to_ubuf(void* to, const void* from, std::uint8_t sub_block, std::uint16_t count,
                              std::uint16_t blocks, std::uint16_t from_gap, std::uint16_t to_gap) {
  copy_blocks("copy_cbuf_to_ubuf", device::Space::kUnified, to, device::Space::kL1, from, count, blocks, from_gap,
              to_gap, sub_block);
}

template <typename T>
inline void set_mov_pad_val(T value) {
  static_assert(sizeof(T) <= 8, "set_mov_pad_val: the value has at most 8 bytes");
  std::uint64_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  set_burst_pad_bits(bits);
}

// The length and the gap in global memory count bytes, and padding counts elements.
#define TILEHOST_BYTE_COPIES(load, store, size)                                                                    \
  inline void load(void* to, const void* from, std::uint8_t /*stream*/, std::uint16_t count, std::uint32_t bytes,  \
                   std::uint8_t left, std::uint8_t right, std::uint32_t from_gap, std::uint32_t to_gap) {          \
    const BurstPadding padding = {size, left, right};                                                              \
    copy_bursts(#load, {device::Space::kUnified, to, block_pitch(bytes + padding.bytes(), to_gap)},                \
                {device::Space::kGlobal, from, std::int64_t{bytes} + from_gap}, count, bytes, padding);            \
  }                                                                                                                \
  inline void store(void* to, const void* from, std::uint8_t /*stream*/, std::uint16_t count, std::uint32_t bytes, \
                    std::uint8_t left, std::uint8_t right, std::uint32_t from_gap, std::uint32_t to_gap) {         \
    copy_bursts(#store, {device::Space::kGlobal, to, std::int64_t{bytes} + to_gap},                                \
                {device::Space::kUnified, from, block_pitch(bytes, from_gap)}, count, bytes, {size, left, right}); \
  }
TILEHOST_BYTE_COPIES(copy_gm_to_ubuf_align_b8, copy_ubuf_to_gm_align_b8, 1)
TILEHOST_BYTE_COPIES(copy_gm_to_ubuf_align_b16, copy_ubuf_to_gm_align_b16, 2)
TILEHOST_BYTE_COPIES(copy_gm_to_ubuf_align_b32, copy_ubuf_to_gm_align_b32, 4)
#undef TILEHOST_BYTE_COPIES

// The v2 forms count bytes, but for their padding, and take pitches instead of gaps.
#define TILEHOST_PITCHED_LOAD(name, space)                                                                             \
  template <typename Pointer>                                                                                          \
  inline void name(Pointer to, const void* from, std::uint8_t /*stream*/, std::uint32_t count, std::uint32_t bytes,    \
                   std::uint8_t left, std::uint8_t right, bool to_block, std::uint8_t /*cache_hint*/,                  \
                   std::int64_t from_pitch, std::uint32_t to_pitch) {                                                  \
    copy_bursts(#name, {device::Space::space, to, to_pitch}, {device::Space::kGlobal, from, from_pitch}, count, bytes, \
                {element_size_of<Pointer>(), left, right, to_block});                                                  \
  }
TILEHOST_PITCHED_LOAD(copy_gm_to_ubuf_align_v2, kUnified)
TILEHOST_PITCHED_LOAD(copy_gm_to_cbuf_align_v2, kL1)
#undef TILEHOST_PITCHED_LOAD

inline void copy_ubuf_to_gm_align_v2(void* to, const void* from, std::uint8_t /*stream*/, std::uint32_t count,
                                     std::uint32_t bytes, std::uint8_t /*cache_hint*/, std::int64_t to_pitch,
                                     std::uint32_t from_pitch) {
  copy_bursts("copy_ubuf_to_gm_align_v2", {device::Space::kGlobal, to, to_pitch},
              {device::Space::kUnified, from, from_pitch}, count, bytes);
}

// Fills L1. `config` holds the burst count from bit 0, the length from bit 16 and the gap from bit 32.
template <typename T, typename Value>
inline void create_cbuf_matrix(T* to, std::int64_t config, Value value) {
  static_assert(sizeof(T) == 2 || sizeof(T) == 4, "create_cbuf_matrix: elements must have 2 or 4 bytes");
  static_assert(sizeof(Value) == 2 || sizeof(Value) == 4, "create_cbuf_matrix: the value must have 2 or 4 bytes");
  std::uint32_t bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  fill_bursts("create_cbuf_matrix", to, config, bits, sizeof(Value) < sizeof(T) ? sizeof(Value) : sizeof(T));
}

}  // namespace builtins
}  // namespace tilehost::ascend
