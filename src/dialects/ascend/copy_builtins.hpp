// The CCE built-ins that move bursts of bytes between buffers.
//
// Unless a name says otherwise, lengths and gaps count 32-byte blocks, and a gap runs from the end of one burst to the
// start of the next.
#pragma once

#include <cstdint>

#include "tilehost/device/units.hpp"

namespace tilehost::ascend {

struct BurstSide {
  device::Space space;
  const void* first;
  std::int64_t pitch;  // Bytes from one burst's start to the next.
};

// `padding` is the elements asked for around each burst. `sub_block` picks the unified buffer that a cube core means.
void copy_bursts(const char* name, BurstSide to, BurstSide from, std::int64_t count, std::int64_t bytes,
                 int padding = 0, int sub_block = 0);

void fill_bursts(const char* name, const void* first, std::uint64_t config, std::uint32_t bits, int element_size);

inline void copy_blocks(const char* name, device::Space to_space, const void* to, device::Space from_space,
                        const void* from, std::int64_t count, std::int64_t blocks, std::int64_t from_gap,
                        std::int64_t to_gap, int sub_block = 0) {
  copy_bursts(name, {to_space, to, 32 * (blocks + to_gap)}, {from_space, from, 32 * (blocks + from_gap)}, count,
              32 * blocks, 0, sub_block);
}

// A burst of any byte length takes whole blocks in the unified buffer.
constexpr std::int64_t block_pitch(std::int64_t bytes, std::int64_t gap) { return 32 * ((bytes + 31) / 32 + gap); }

namespace builtins {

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

// The length and the gap in global memory count bytes.
#define TILEHOST_BYTE_COPIES(load, store)                                                                          \
  inline void load(void* to, const void* from, std::uint8_t /*stream*/, std::uint16_t count, std::uint32_t bytes,  \
                   std::uint8_t left, std::uint8_t right, std::uint32_t from_gap, std::uint32_t to_gap) {          \
    copy_bursts(#load, {device::Space::kUnified, to, block_pitch(bytes, to_gap)},                                  \
                {device::Space::kGlobal, from, std::int64_t{bytes} + from_gap}, count, bytes, left + right);       \
  }                                                                                                                \
  inline void store(void* to, const void* from, std::uint8_t /*stream*/, std::uint16_t count, std::uint32_t bytes, \
                    std::uint8_t left, std::uint8_t right, std::uint32_t from_gap, std::uint32_t to_gap) {         \
    copy_bursts(#store, {device::Space::kGlobal, to, std::int64_t{bytes} + to_gap},                                \
                {device::Space::kUnified, from, block_pitch(bytes, from_gap)}, count, bytes, left + right);        \
  }
TILEHOST_BYTE_COPIES(copy_gm_to_ubuf_align_b8, copy_ubuf_to_gm_align_b8)
TILEHOST_BYTE_COPIES(copy_gm_to_ubuf_align_b16, copy_ubuf_to_gm_align_b16)
TILEHOST_BYTE_COPIES(copy_gm_to_ubuf_align_b32, copy_ubuf_to_gm_align_b32)
#undef TILEHOST_BYTE_COPIES

// The v2 forms count bytes throughout, and take pitches instead of gaps.
#define TILEHOST_PITCHED_LOAD(name, space)                                                                             \
  inline void name(void* to, const void* from, std::uint8_t /*stream*/, std::uint32_t count, std::uint32_t bytes,      \
                   std::uint8_t left, std::uint8_t right, bool /*pad_source*/, std::uint8_t /*cache_hint*/,            \
                   std::int64_t from_pitch, std::uint32_t to_pitch) {                                                  \
    copy_bursts(#name, {device::Space::space, to, to_pitch}, {device::Space::kGlobal, from, from_pitch}, count, bytes, \
                left + right);                                                                                         \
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
