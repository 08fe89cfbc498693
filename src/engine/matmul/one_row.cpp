#include "tilehost/engine/matmul/one_row.hpp"

#include <algorithm>
#include <cstring>

#include "tilehost/engine/matmul/operand.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/matmul/one_row.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/elements-inl.hpp"
#include "tilehost/engine/matmul/dots-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::gemm::HWY_NAMESPACE {
namespace {

using engine::HWY_NAMESPACE::Elements;
using Sums = Elements<float>;

constexpr std::int64_t kBlockColumns = 2048;
// Rows a large power of two apart share a few sets of the second-level cache, which has fewer ways beside AVX2.
constexpr std::int64_t kBytesAhead = TILEHOST_AVX512 ? 16384 : 4096;

// Where the rows of B after its last are likely to be: in the next tile that the kernel loads, or else below.
const std::byte* rows_beyond(const View& b, std::span<const Lookahead> upcoming) {
  const auto next = std::ranges::find(upcoming, b.axes[0].stride, &Lookahead::pitch);
  return next != upcoming.end() ? next->row : b.base + b.axes[0].extent * b.axes[0].stride;
}

// Adds a row of B times its element of A. The sums stay in the cache, and B is read in the order that memory likes.
template <typename Element>
HWY_INLINE void add_row(std::byte* sums, std::int64_t columns, const std::byte* of_a, const std::byte* row,
                        const std::byte* ahead) {
  using E = Elements<Element>;
  using Dot = std::conditional_t<std::is_same_v<Element, hwy::float16_t>, ExactDot, FusedDot>;
  constexpr std::int64_t kLineColumns = 64 / E::kSize;
  typename E::Stored element;
  std::memcpy(&element, of_a, sizeof element);
  const Word factor = hn::BitCast(Words(), E::widen(hn::Set(typename E::StoredD(), element)));
  const auto add = [&](std::int64_t first, std::int64_t count) HWY_ATTR {
    __builtin_prefetch(ahead + first * E::kSize, 0, 2);
#pragma GCC unroll 8
    for (std::int64_t at = 0; at < count; at += E::kLanes) {
      std::byte* const sum = sums + (first + at) * Sums::kSize;
      Sums::store(Dot::add(Sums::load(sum), factor, hn::BitCast(Words(), E::load(row + (first + at) * E::kSize))), sum);
    }
  };
  std::int64_t column = 0;
  for (; column + kLineColumns <= columns; column += kLineColumns) add(column, kLineColumns);
  if (column < columns) add(column, kStripLines);
}

// For `columns` of B from `first` on. Not inlined, so that none of it moves past the switch that flushes subnormals.
template <typename Element>
HWY_NOINLINE HWY_FLATTEN void add_rows(std::byte* sums, std::int64_t first, std::int64_t columns, const View& a,
                                       const View& b, const std::byte* beyond) {
  constexpr std::int64_t kSize = sizeof(Element);
  // Of a pair of bf16, the odd product comes first.
  constexpr std::int64_t kSwap = std::is_same_v<Element, hwy::bfloat16_t> ? 1 : 0;
  const std::int64_t depth = b.axes[0].extent;
  const std::int64_t pitch = b.axes[0].stride;
  const std::int64_t lead = kBytesAhead / (columns * kSize);
  const auto row = [&](std::int64_t k) {
    return (k < depth ? b.base + k * pitch : beyond + (k - depth) * pitch) + first * kSize;
  };
  for (std::int64_t k = 0; k < depth; ++k)
    add_row<Element>(sums, columns, a.base + offset_of(a.axes[1], k ^ kSwap), row(k ^ kSwap), row(k + lead));
}

}  // namespace

void multiply_any_row(const View& c, const View& a, const View& b, const MatmulOptions& options) {
  const std::byte* const beyond = rows_beyond(b, options.upcoming);
  HWY_ALIGN std::byte sums[kBlockColumns * Sums::kSize];
  for (std::int64_t first = 0; first < c.axes[1].extent; first += kBlockColumns) {
    const std::int64_t columns = std::min(kBlockColumns, c.axes[1].extent - first);
    const auto in = [first](const View& view, std::int64_t column) {
      return view.base + offset_of(view.axes[1], first + column);
    };
    for (std::int64_t column = 0; column < columns; column += Sums::kLanes) {
      Sums::store(options.start == nullptr ? hn::Zero(Sums::D()) : Sums::load(in(*options.start, column)),
                  sums + column * Sums::kSize);
    }
    if (b.type == DType::kBF16) {
      const FlushSubnormals flushing;
      add_rows<hwy::bfloat16_t>(sums, first, columns, a, b, beyond);
    } else {
      (b.type == DType::kF16 ? add_rows<hwy::float16_t> : add_rows<float>)(sums, first, columns, a, b, beyond);
    }
    for (std::int64_t column = 0; column < columns; column += Sums::kLanes) {
      Sums::store(engine::HWY_NAMESPACE::with_one_nan(Sums::load(sums + column * Sums::kSize)), in(c, column));
    }
  }
}

}  // namespace tilehost::engine::gemm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine::gemm {

HWY_EXPORT(multiply_any_row);

bool multiply_one_row(const View& c, const View& a, const View& b, const MatmulOptions& options) {
  const bool has_plain_steps =
      b.type == DType::kF16 || (b.type == DType::kBF16 && b.axes[0].extent % 2 == 0) ||
      (b.type == DType::kF32 && options.rounding.fraction_bits == InputRounding().fraction_bits);
  const bool suits = c.axes[0].extent == 1 && c.axes[1].extent % kStripLines == 0 && a.type == b.type &&
                     has_plain_steps && (b.axes[0].tile | b.axes[1].tile) == 0 &&
                     b.axes[1].stride == b.element_size() && has_plain_strips(c) &&
                     (options.start == nullptr || has_plain_strips(*options.start));
  if (suits) HWY_DYNAMIC_DISPATCH(multiply_any_row)(c, a, b, options);
  return suits;
}

}  // namespace tilehost::engine::gemm
#endif
