// Comparison to bit masks.
#include "tilehost/engine/compare.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/compare/compare.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/blocks-inl.hpp"
#include "tilehost/engine/map/elements-inl.hpp"
#include "tilehost/engine/map/mask_bits-inl.hpp"
#include "tilehost/engine/map/pattern-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

template <Comparison kComparison, typename V>
HWY_INLINE auto holds(V a, V b) {
  if constexpr (kComparison == Comparison::kEqual) {
    return a == b;
  } else if constexpr (kComparison == Comparison::kNotEqual) {
    return hn::Not(a == b);
  } else if constexpr (kComparison == Comparison::kLess) {
    return a < b;
  } else if constexpr (kIsFloat<V>) {
    return a <= b;
  } else {
    return hn::Not(b < a);
  }
}

// `holds_for(a, b)` gives the mask of two vectors.
template <typename E, std::int64_t kBits, bool kHasTails, typename Test>
HWY_INLINE void compare_steps(const Rows& rows, const Test& holds_for) {
  const typename E::D d;
  const Rows job = rows;
  for (std::int64_t row = 0; row < job.rows; ++row) {
    const std::byte* a = job.in[0].base + row * job.in[0].row_stride;
    const std::byte* b = job.in[1].base + row * job.in[1].row_stride;
    std::byte* out = job.out + row * job.out_row_stride;
    const auto test = [&](std::int64_t first, auto... lanes) HWY_ATTR {
      const std::int64_t at = first * E::kSize;
      return holds_for(E::load(a + (at & job.in[0].wrap), lanes...), E::load(b + (at & job.in[1].wrap), lanes...));
    };
    std::int64_t first = 0;
    for (; first + kBits <= job.length; first += kBits, out += kBits / 8) {
      constexpr std::int64_t kWordBits = kBits > 64 ? 32 : kBits;
#pragma GCC unroll 4
      for (std::int64_t bit = 0; bit < kBits; bit += kWordBits) {
        const std::uint64_t word = bits_of_masks<kWordBits>(d, first + bit, test);
        std::memcpy(out + bit / 8, &word, kWordBits / 8);
      }
    }
    if (!kHasTails || first == job.length) continue;
    const std::int64_t left = job.length - first;
    std::uint64_t word = 0;
    std::int64_t lane = 0;
    for (; kBits > E::kLanes && lane + E::kLanes <= left; lane += E::kLanes)
      word |= bits_of(d, test(first + lane)) << lane;
    for (; lane < left; lane += E::kLanes) word |= bits_of(d, test(first + lane, low_bits(left - lane))) << lane;
    word &= low_bits(left);
    for (std::int64_t bit = 0; bit < left; bit += 8) *out++ = static_cast<std::byte>(word >> bit);
  }
}

// Tails take registers that a row of a few steps would miss.
template <typename E, typename Test>
HWY_INLINE void compare_rows(const Rows& rows, const Test& holds_for) {
  constexpr std::int64_t kBits = std::max(kStepBits<E>, kPackedLanes<typename E::D>);
  if constexpr (kBits == 32 && E::kSize <= 2 && !TILEHOST_AVX512) {
    if (rows.length % 128 == 0) return compare_steps<E, 128, false>(rows, holds_for);
  }
  rows.length % kBits == 0 ? compare_steps<E, kBits, false>(rows, holds_for)
                           : compare_steps<E, kBits, true>(rows, holds_for);
}

template <Comparison kComparison, typename Element>
HWY_FLATTEN void compare_kernel(const Rows& rows) {
  compare_rows<Elements<Element>>(rows, [](auto a, auto b) HWY_ATTR { return holds<kComparison>(a, b); });
}

// Rows of whole vectors in spaced blocks. The first plane is the mask's.
template <Comparison kComparison, typename Element>
HWY_FLATTEN void compare_block_kernel(const Blocks& blocks) {
  using E = Elements<Element>;
  using S = SpacedElements<E>;
  const Blocks job = blocks;
  for (std::int64_t first = 0; first < job.length; first += E::kLanes) {
    const auto load = [byte = first * E::kSize](const BlockPlane& plane, std::int64_t row)
                          HWY_ATTR { return S::load(plane.at(row, byte), plane.block_stride); };
    for (std::int64_t row = 0; row < job.rows; ++row) {
      const std::uint64_t word =
          bits_of(typename E::D(), holds<kComparison>(load(job.planes[1], row), load(job.planes[2], row)));
      std::memcpy(job.planes[0].base + row * job.planes[0].row_stride + first / 8, &word, E::kLanes / 8);
    }
  }
}

// The 16-bit floats that pass a comparison with one number are a range of integer keys, so they need no widening.
// Keys are in the order of their floats, with -0 at -1 and the NaNs at both ends; a range may wrap around.
struct KeyRange {
  int first;
  int last;
};

// False for a NaN.
bool find_passing_keys(Comparison comparison, DType type, std::uint16_t scalar, KeyRange& keys) {
  const int infinity = static_cast<int>(numeric::format_of(type).infinity);
  const int magnitude = scalar & 0x7fff;
  const int key = scalar == magnitude ? magnitude : ~magnitude;
  const KeyRange equal = magnitude == 0 ? KeyRange{-1, 0} : KeyRange{key, key};
  const KeyRange by_comparison[] = {equal,
                                    {equal.last + 1, equal.first - 1},
                                    {~infinity, equal.first - 1},
                                    {~infinity, equal.last},
                                    {equal.last + 1, infinity},
                                    {equal.first, infinity}};
  keys = by_comparison[static_cast<int>(comparison)];
  return magnitude <= infinity;
}

HWY_FLATTEN void compare_keys(const Rows& rows, KeyRange keys) {
  using E = Elements<std::int16_t>;
  const E::D d;
  // The range is moved to the start of the signed numbers, which x86 compares in one step.
  const E::V first = hn::Set(d, static_cast<std::int16_t>(keys.first + INT16_MIN));
  const E::V end = hn::Set(d, static_cast<std::int16_t>(keys.last + 1 - keys.first + INT16_MIN));
  compare_rows<E>(rows, [&](E::V a, E::V /*scalar*/) HWY_ATTR {
    return hn::Xor(a, hn::And(hn::BroadcastSignBit(a), like(a, 0x7fff))) - first < end;
  });
}

// True if the second input is a 16-bit float scalar, and the rows have been compared with it.
bool compare_with_half(Comparison comparison, DType type, const Rows& job) {
  if ((type != DType::kF16 && type != DType::kBF16) || job.in[1].wrap != RowInput::kRepeating) return false;
  std::uint16_t scalar;
  std::memcpy(&scalar, job.in[1].base, sizeof scalar);
  KeyRange keys;
  if (!find_passing_keys(comparison, type, scalar, keys)) return false;
  compare_keys(job, keys);
  return true;
}

// The other two comparisons swap their operands.
struct CompareTable {
  RowKernel kernels[kTypeCount][4] = {};
  BlockKernel block_kernels[kTypeCount][4] = {};  // Where a vector is whole blocks.

  template <Comparison kComparison, typename Element>
  constexpr void add(DType type) {
    kernels[static_cast<int>(type)][static_cast<int>(kComparison)] = &compare_kernel<kComparison, Element>;
    if constexpr (TILEHOST_AVX2 && (sizeof(Element) == 4 || kIsHalf<Element>)) {
      block_kernels[static_cast<int>(type)][static_cast<int>(kComparison)] =
          &compare_block_kernel<kComparison, Element>;
    }
  }
};

constexpr CompareTable make_table() {
  CompareTable table;
  for_each_type<kFloats | kBits>([&](DType type, auto element) {
    table.add<Comparison::kEqual, decltype(element)>(type);
    table.add<Comparison::kNotEqual, decltype(element)>(type);
  });
  for_each_type<kFloats | kIntegers>([&](DType type, auto element) {
    table.add<Comparison::kLess, decltype(element)>(type);
    table.add<Comparison::kLessEqual, decltype(element)>(type);
  });
  return table;
}
constexpr CompareTable kCompareTable = make_table();

bool compare_in_blocks(BlockKernel kernel, const AdjacentRows& out, const View& a, const View& b) {
  if (kernel == nullptr || !(has_spaced_blocks(a) || has_spaced_blocks(b)) || a.axes[1].extent % 16 != 0) return false;
  Pattern scalars[3];
  Blocks job;
  if (!as_blocks<3>({has_spaced_blocks(a) ? &a : &b, &a, &b}, scalars, job)) return false;
  job.planes[0] = {out.base(), out.row_stride(), 0};
  kernel(job);
  return true;
}

}  // namespace

void compare_views(Comparison comparison, const View& mask, const View& a, const View& b) {
  const bool swaps = comparison >= Comparison::kGreater;
  const Comparison swapped = comparison == Comparison::kGreater ? Comparison::kLess : Comparison::kLessEqual;
  const int column = static_cast<int>(swaps ? swapped : comparison);
  const RowKernel kernel = kCompareTable.kernels[static_cast<int>(a.type)][column];
  if (kernel == nullptr) refuse_type("comparison", a.type);
  Rows job = rows_of(a);
  if (job.rows <= 0 || job.length <= 0) return;
  const AdjacentRows out(mask);
  const BlockKernel block_kernel = kCompareTable.block_kernels[static_cast<int>(a.type)][column];
  if (compare_in_blocks(block_kernel, out, swaps ? b : a, swaps ? a : b)) return out.write();
  const ScalarOrRows left(a);
  const ScalarOrRows right(b);
  job.out = out.base();
  job.out_row_stride = out.row_stride();
  job.in[0] = left.input();
  job.in[1] = right.input();
  if (!compare_with_half(comparison, a.type, job)) {
    if (swaps) std::swap(job.in[0], job.in[1]);
    kernel(job);
  }
  out.write();
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {

HWY_EXPORT(compare_views);

void compare(Comparison comparison, const View& mask, const View& a, const View& b) {
  HWY_DYNAMIC_DISPATCH(compare_views)(comparison, mask, a, b);
}

}  // namespace tilehost::engine
#endif
