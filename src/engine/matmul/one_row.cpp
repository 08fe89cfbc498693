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
constexpr std::int64_t kBytesAhead = 8192;
constexpr int kRowsAtOnce = 4;

// Where the rows of B after its last are likely to be: in the next tile that the kernel loads, or else below.
const std::byte* rows_beyond(const View& b, std::span<const Lookahead> upcoming) {
  const auto next = std::ranges::find(upcoming, b.axes[0].stride, &Lookahead::pitch);
  return next != upcoming.end() ? next->row : b.base + b.axes[0].extent * b.axes[0].stride;
}

// Adds `kRows` rows from `k` on, each times its element of A. The sums stay in the cache, so B is read in its order.
template <typename Element, int kRows>
HWY_INLINE void add_rows(std::byte* sums, std::int64_t columns, const View& a, std::int64_t k, const std::byte* rows,
                         const std::byte* ahead, std::int64_t pitch) {
  using E = Elements<Element>;
  using Dot = std::conditional_t<E::kSize == 2, ExactDot, FusedDot>;
  Word factors[kRows];
#pragma GCC unroll 4
  for (int row = 0; row < kRows; ++row) {
    typename E::Stored element;
    std::memcpy(&element, a.base + offset_of(a.axes[1], k + row), sizeof element);
    factors[row] = hn::BitCast(Words(), E::widen(hn::Set(typename E::StoredD(), element)));
  }
  for (std::int64_t column = 0; column < columns; column += E::kLanes) {
    const std::int64_t at = column * E::kSize;
    auto sum = Sums::load(sums + column * Sums::kSize);
#pragma GCC unroll 4
    for (int row = 0; row < kRows; ++row) {
      if (at % 64 == 0) __builtin_prefetch(ahead + row * pitch + at, 0, 2);
      sum = Dot::add(sum, factors[row], hn::BitCast(Words(), E::load(rows + row * pitch + at)));
    }
    Sums::store(sum, sums + column * Sums::kSize);
  }
}

template <typename Element>
HWY_FLATTEN void multiply_row(const View& c, const View& a, const View& b, const MatmulOptions& options) {
  constexpr std::int64_t kSize = sizeof(Element);
  const std::int64_t depth = b.axes[0].extent;
  const std::int64_t pitch = b.axes[0].stride;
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
    const std::int64_t lead = (kBytesAhead / (columns * kSize * kRowsAtOnce) + 1) * kRowsAtOnce;
    const auto row = [&](std::int64_t k) {
      return (k < depth ? b.base + k * pitch : beyond + (k - depth) * pitch) + first * kSize;
    };
    std::int64_t k = 0;
    for (; k + kRowsAtOnce <= depth; k += kRowsAtOnce)
      add_rows<Element, kRowsAtOnce>(sums, columns, a, k, row(k), row(k + lead), pitch);
    for (; k < depth; ++k) add_rows<Element, 1>(sums, columns, a, k, row(k), row(k + lead), pitch);
    for (std::int64_t column = 0; column < columns; column += Sums::kLanes) {
      Sums::store(engine::HWY_NAMESPACE::with_one_nan(Sums::load(sums + column * Sums::kSize)), in(c, column));
    }
  }
}

}  // namespace

void multiply_any_row(const View& c, const View& a, const View& b, const MatmulOptions& options) {
  b.type == DType::kF16 ? multiply_row<hwy::float16_t>(c, a, b, options) : multiply_row<float>(c, a, b, options);
}

}  // namespace tilehost::engine::gemm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine::gemm {

HWY_EXPORT(multiply_any_row);

bool multiply_one_row(const View& c, const View& a, const View& b, const MatmulOptions& options) {
  const bool suits = c.axes[0].extent == 1 && c.axes[1].extent % kStripLines == 0 && a.type == b.type &&
                     (b.type == DType::kF16 ||
                      (b.type == DType::kF32 && options.rounding.fraction_bits == InputRounding().fraction_bits)) &&
                     options.a_scales == nullptr && options.b_scales == nullptr &&
                     (b.axes[0].tile | b.axes[1].tile) == 0 && b.axes[1].stride == b.element_size() &&
                     has_plain_strips(c) && (options.start == nullptr || has_plain_strips(*options.start));
  if (suits) HWY_DYNAMIC_DISPATCH(multiply_any_row)(c, a, b, options);
  return suits;
}

}  // namespace tilehost::engine::gemm
#endif
