// One side of a matrix product, and how its layout and type become packed strips.
#pragma once

#include <bit>
#include <cstdint>

#include "tilehost/engine/matmul/kernels.hpp"

namespace tilehost::engine::gemm {

// The longest strip. Four of them, a panel of B, stay in the first-level cache.
inline constexpr int kMaxSteps = 128;
// Packing may write this far past a strip's end.
inline constexpr int kSlackSteps = 8 * kChunkSteps;

// Axis::offset, without the division that would cost more than packing a fractal.
constexpr std::int64_t offset_of(const Axis& axis, std::int64_t index) {
  const auto tile = static_cast<std::uint64_t>(axis.tile);
  if (tile == 0 || (tile & (tile - 1)) != 0) return axis.offset(index);
  return (index >> std::countr_zero(tile)) * axis.tile_stride + (index & (axis.tile - 1)) * axis.stride;
}

// Whether `count` indices from `first` lie `axis.stride` apart.
constexpr bool is_regular(const Axis& axis, std::int64_t first, std::int64_t count) {
  return axis.tile == 0 || axis.tile_stride == axis.tile * axis.stride ||
         offset_of({0, 1, axis.tile, 0}, first) + count <= axis.tile;
}

// Whether micro-kernels can address every whole strip of this view of sums.
inline bool has_plain_strips(const View& view) {
  const auto whole = [](const Axis& axis) { return axis.tile % kStripLines == 0 || is_regular(axis, 0, axis.extent); };
  return view.axes[1].stride == kSumBytes && whole(view.axes[0]) && whole(view.axes[1]);
}

class Operand {
 public:
  enum Side { kLeft, kRight };

  Operand(Side side, const View& view, const View* scales, Format format, InputRounding rounding, bool flip);

  // Values along k.
  std::int64_t depth() const { return k_.extent << pair_shift_; }

  bool has_scales() const { return scales_ != nullptr; }

  // Packs the strips from `line` on, `strip_steps` apart, for `values` along k from `first`. That is a multiple of a
  // chunk, and with scales, of the longest strip. With `fetches_ahead`, each strip fetches the next.
  void pack(Step* to, int strip_steps, std::int64_t line, int strips, std::int64_t first, int values,
            bool fetches_ahead = false) const;

  // Whether this is a plain matrix with adjacent lines, which is quicker to pack many strips at a time.
  bool packs_across() const {
    return lines_.tile == 0 && k_.tile == 0 && lines_.stride == size_ && packer_.expand == nullptr;
  }
  // Packs the strips of `lines` lines, `strip_steps` apart. `is_cached` says that someone has prefetched them.
  void pack_across(Step* to, int strip_steps, std::int64_t line, int lines, std::int64_t first, int values,
                   bool is_cached) const;

  // The memory that packing will read; none unless this is a plain matrix.
  Lookahead lookahead(std::int64_t line, int lines, std::int64_t first, int values) const;

 private:
  bool only_transposes(std::int64_t line, int lines, std::int64_t first, int values) const;
  void pack_strip(Step* to, std::int64_t line, std::int64_t first, int values) const;
  void gather(Step* to, std::int64_t line, std::int64_t first, int count, std::uint32_t flip) const;
  void gather_ragged(Step* to, std::int64_t line, std::int64_t first, int count, std::uint32_t flip) const;
  void gather_scales(Step* to, std::int64_t line, std::int64_t first, int values) const;

  Packer packer_;
  Side side_;
  const std::byte* base_;
  const Axis& lines_;
  const Axis& k_;
  int size_;
  int pair_shift_;
  std::uint32_t flip_;
  const View* scales_;
  InputRounding rounding_;
};

}  // namespace tilehost::engine::gemm
