// The SIMD routines under a matrix product, and the packed form in which they see A and B.
//
// A "line" is a row of A or a column of B. Both are packed alike, in strips of 16 lines: a strip is a series of
// steps along k, and a step holds one 32-bit word of each line. A micro-kernel loads steps of B as vectors and
// broadcasts the words of A, so one packer serves both sides and any layout costs only its packing.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tilehost/engine/matmul.hpp"

namespace tilehost::engine::gemm {

inline constexpr int kStripLines = 16;
inline constexpr int kSumBytes = 4;
inline constexpr int kPanelStrips = 4;
// A whole panel has at least one register tile for this many rows.
inline constexpr int kRowsPerTurn = 4;

struct alignas(64) Step {
  std::uint32_t words[kStripLines];
};

// What a packed word holds.
enum class Format : std::uint8_t {
  kF32,
  kShortF32,    // Products are exact, so they need no fusing.
  kFlushedF32,  // bf16 without its dot instruction: pairs are swapped, and subnormals flushed.
  kBF16Pairs,
  kI16Pairs,
  kSignedByUnsigned,  // Four bytes; A's are signed and B's are not.
  kUnsignedBySigned,
};

constexpr int values_per_step(Format format) {
  return format < Format::kBF16Pairs ? 1 : format < Format::kSignedByUnsigned ? 2 : 4;
}

// XOR with this moves the four bytes of a word by 128, between signed and unsigned.
inline constexpr std::uint32_t kTopBits = 0x80808080;

// Evenly spaced rows of C, by up to kPanelStrips whole strips.
struct Panel {
  const Step* a;  // The strips of each side follow one another.
  const Step* b;
  int steps;
  int rows;
  int strips;
  const Step* row_offsets;  // Byte formats: a step for each strip of A, added to every sum of a row.
  std::byte* c[kPanelStrips];
  const std::byte* start[kPanelStrips];
  std::int64_t c_pitch;
  std::int64_t start_pitch;
  std::span<Lookahead> upcoming;  // Each register tile gives these a turn.
};

struct MicroKernel {
  void (*multiply)(const Panel& panel) = nullptr;  // Null if this processor cannot run the format.
  // Byte formats: the `row_offsets` that undo flipping the top bit of each byte of B.
  void (*find_row_offsets)(Step& offsets, const Step* a, int steps) = nullptr;
};

MicroKernel micro_kernel(Format format);

// Bytes of a line that `transpose` takes at a time: one row of a fractal.
inline constexpr int kChunkBytes = 32;
inline constexpr int kChunkSteps = kChunkBytes / 4;

struct Expansion {
  const Step* scales;  // Null, or one step of f32 factors for each scale block.
  InputRounding rounding;
  std::uint32_t flip;
};

// Turns steps of a source type's raw bytes into steps of a Format.
using Expand = void (*)(Step* to, const Step* raw, int raw_steps, const Expansion& how);

// The routines for one source type and format. Each XORs the words that it writes with `flip`.
struct Packer {
  // From 16 lines that run along k in chunks.
  void (*transpose)(Step* to, const std::byte* from, std::int64_t line_stride, std::int64_t chunk_stride, int chunks,
                    std::uint32_t flip);
  // From 16 adjacent lines.
  void (*interleave)(Step* to, const std::byte* from, std::int64_t k_stride, int raw_steps, std::uint32_t flip);
  // The same for several strips, `strip_steps` apart, in the order of memory. It prefetches `ahead` bytes on.
  void (*interleave_strips)(Step* to, int strip_steps, int strips, const std::byte* from, std::int64_t k_stride,
                            int raw_steps, std::uint32_t flip, std::int64_t ahead);
  // Steps that those write for each step of raw bytes: they widen f16, and bytes for pairs, as they go.
  int growth;
  // Null where their output already has the format.
  Expand expand;
};

Packer packer(DType type, Format format, bool rounds);

}  // namespace tilehost::engine::gemm
