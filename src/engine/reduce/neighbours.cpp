#include "tilehost/engine/neighbours.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "tilehost/engine/move.hpp"
#include "tilehost/numeric/traits.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/reduce/neighbours.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/folds-inl.hpp"
#include "tilehost/engine/map/rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

// A tree with a leaf for each lane comes out in order from the quick shuffles alone: two levels within 16-byte blocks,
// and then those of whole blocks.
constexpr int kQuickLeaves = TILEHOST_AVX2 ? Elements<float>::kLanes : 0;

// Joins neighbouring lanes, at the level of a tree of kAll leaves where each result covers kLeaves.
template <typename Op, typename E, int kLeaves, int kAll, typename V>
HWY_INLINE V join_pairs(V low, V high) {
  const typename E::D d;
  [[maybe_unused]] constexpr int kEven = 0x88, kOdd = 0xdd;
#if TILEHOST_AVX512
  if constexpr (kAll == kQuickLeaves && kLeaves <= 4) {
    return Op::template apply<E>(V{_mm512_shuffle_ps(low.raw, high.raw, kEven)},
                                 V{_mm512_shuffle_ps(low.raw, high.raw, kOdd)});
  } else if constexpr (kAll == kQuickLeaves) {
    return Op::template apply<E>(V{_mm512_shuffle_f32x4(low.raw, high.raw, kEven)},
                                 V{_mm512_shuffle_f32x4(low.raw, high.raw, kOdd)});
  }
#elif TILEHOST_AVX2
  if constexpr (kAll == kQuickLeaves && kLeaves <= 4) {
    return Op::template apply<E>(V{_mm256_shuffle_ps(low.raw, high.raw, kEven)},
                                 V{_mm256_shuffle_ps(low.raw, high.raw, kOdd)});
  } else if constexpr (kAll == kQuickLeaves) {
    return Op::template apply<E>(hn::ConcatLowerLower(d, high, low), hn::ConcatUpperUpper(d, high, low));
  }
#endif
  return Op::template apply<E>(hn::ConcatEven(d, high, low), hn::ConcatOdd(d, high, low));
}

// The vector of trees over the vectors that `load` gives from `first` on. Its last level is not yet rounded.
template <typename Op, typename E, int kLeaves, int kAll = kLeaves, typename Load>
HWY_INLINE typename E::V tree(const Load& load, int first) {
  if constexpr (kLeaves == 1) {
    return load(first);
  } else {
    constexpr int kAllBelow = kLeaves / 2 == kQuickLeaves ? kQuickLeaves : kAll;
    auto low = tree<Op, E, kLeaves / 2, kAllBelow>(load, first);
    auto high = tree<Op, E, kLeaves / 2, kAllBelow>(load, first + kLeaves / 2);
    if constexpr (kLeaves > 2) {
      low = E::rounded(low);
      high = E::rounded(high);
    }
    return join_pairs<Op, E, kLeaves, kAll>(low, high);
  }
}

// An extreme of lanes that hold no NaN, in half the steps. Without AVX-512, a zero may get either sign.
template <typename Op>
struct OfNumbers {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
#if TILEHOST_AVX512
    constexpr int kWhich = std::is_same_v<Op, Max> ? 5 : 4;
    return V{_mm512_range_ps(a.raw, b.raw, kWhich)};
#else
    return std::is_same_v<Op, Max> ? hn::Max(a, b) : hn::Min(a, b);
#endif
  }
};

// Stores one vector of a tree over spans of four vectors. False, with nothing stored, if OfNumbers may be wrong.
template <typename Op, typename E, int kLeaves>
HWY_INLINE bool join_numbers(std::byte* out, const std::byte* in) {
  using Quick = OfNumbers<Op>;
  const typename E::D d;
  auto sure = hn::FirstN(d, E::kLanes);
  const auto span = [&](int index) HWY_ATTR {
    const auto at = [&](int k) HWY_ATTR { return E::load(in + (4 * index + k) * E::kLanes * E::kSize); };
    const auto a = at(0), b = at(1), c = at(2), e = at(3);
    sure = hn::And(sure, all_numbers(a, b, c, e));
    auto joined = Quick::template apply<E>(Quick::template apply<E>(a, b), Quick::template apply<E>(c, e));
#if TILEHOST_AVX512
    // Otherwise GCC leaves every join until after the test for NaN, and spills the inputs.
    asm volatile("" : "+v"(joined.raw));
#endif
    return joined;
  };
  const auto result = tree<Quick, E, kLeaves>(span, 0);
  if constexpr (!TILEHOST_AVX512) sure = hn::AndNot(result == like(result, 0), sure);
  if (HWY_UNLIKELY(!hn::AllTrue(d, sure))) return false;
  E::store(result, out);
  return true;
}

// With a `kSpan`, that many neighbouring vectors are first joined lane by lane, and count as one.
template <typename Op, typename E, int kLeaves, int kSpan = 1>
HWY_INLINE void join_row(std::byte* out, const std::byte* in, std::int64_t count) {
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  const auto whole = [&](int vector) HWY_ATTR {
    auto joined = E::load(in + vector * kSpan * kStep);
#pragma GCC unroll 4
    for (int next = 1; next < kSpan; ++next) {
      joined = Op::template apply<E>(joined, E::load(in + (vector * kSpan + next) * kStep));
    }
    return joined;
  };
  for (; count >= E::kLanes; count -= E::kLanes, in += kLeaves * kSpan * kStep, out += kStep) {
    if constexpr (kSpan == 4) {
      if (join_numbers<Op, E, kLeaves>(out, in)) continue;
    }
    E::store(with_one_nan(tree<Op, E, kLeaves>(whole, 0)), out);
  }
  if (kSpan > 1 || count == 0) return;
  const auto partial = [&](int vector) HWY_ATTR {
    // Where each result has whole vectors, the last may stand in for those that are not kept.
    if (kLeaves % E::kLanes == 0)
      return E::load(in + std::min<std::int64_t>(vector, count * kLeaves / E::kLanes - 1) * kStep);
    return E::load(in + vector * kStep, low_bits(std::max<std::int64_t>(kLeaves * count - vector * E::kLanes, 0)));
  };
  E::store(with_one_nan(tree<Op, E, kLeaves>(partial, 0)), out, low_bits(count));
}

// Three or four levels at a time stay in registers.
template <typename Op, typename Element>
HWY_FLATTEN void join_levels(std::byte* out, std::byte* work, const std::byte* in, std::int64_t count,
                             std::int64_t leaves) {
  using E = Elements<Element>;
  // An extreme is the same in any order, so its first levels need no shuffles.
  if constexpr (!std::is_same_v<Op, Add>) {
    constexpr int kJoined = std::max(kQuickLeaves, 4);
    if (leaves >= 64 && count * leaves / (4 * kJoined) % E::kLanes == 0) {
      static_assert(4 * E::kLanes <= 64);
      leaves /= 4 * kJoined;
      join_row<Op, E, kJoined, 4>(leaves == 1 ? out : work, std::exchange(in, work), count * leaves);
    }
  }
#if TILEHOST_AVX512
  // A repeat's sum is the commonest tree, and its last levels would wait for the stores of the first.
  if constexpr (std::is_same_v<Op, Add> && sizeof(Element) == 4) {
    if (leaves == 64 && count > E::kLanes / 2) return join_row<Op, E, 64>(out, in, count);
  }
  for (; leaves >= kQuickLeaves; leaves /= kQuickLeaves, in = work) {
    join_row<Op, E, kQuickLeaves>(leaves == kQuickLeaves ? out : work, in, count * leaves / kQuickLeaves);
  }
#endif
  for (; leaves >= 8 && count * leaves >= 8 * E::kLanes; leaves /= 8, in = work) {
    join_row<Op, E, 8>(leaves == 8 ? out : work, in, count * leaves / 8);
  }
  for (; leaves > 1; leaves /= 2, in = work) join_row<Op, E, 2>(leaves == 2 ? out : work, in, count * leaves / 2);
}

template <typename Element>
HWY_FLATTEN std::uint32_t add_up(const std::byte* in, std::int64_t count, Roots order) {
  using E = Elements<Element>;
  const typename E::D d;
  // Trees that are made together, down to four lanes of each.
  constexpr int kTrees = E::kLanes / 4;
  constexpr int kVectors = kTreeBytes / (4 * E::kSize);
  const auto nothing = hn::Set(d, -0.0F);
  auto total = nothing;
  // Of one tree over all: for each bit of `made`, the sum of that many rounds.
  float waiting[64];
  std::uint64_t made = 0;
  // The lanes of `roots` are equal parts of the trees of that many rounds.
  const auto add_rounds = [&](auto roots, int rounds) HWY_ATTR {
    const auto halve = [&](int from, int to) HWY_ATTR {
#pragma GCC unroll 4
      for (int left = from; left > to; left /= 2) roots = E::rounded(join_pairs<Add, E, 2, 2>(roots, roots));
    };
    const int trees = rounds * kTrees;
    halve(E::kLanes, trees);
    if (order == Roots::kInOrder) {
      HWY_ALIGN float lanes[E::kLanes];
      hn::Store(roots, d, lanes);
      // From memory, a broadcast takes no shuffle.
      asm("" : "+m"(lanes));
#pragma GCC unroll 16
      for (int index = 0; index < trees; ++index) total = E::rounded(total + hn::Set(d, lanes[index]));
      return;
    }
    halve(trees, 1);
    int level = std::countr_zero(static_cast<unsigned>(rounds));
    for (; (made >> level & 1) != 0; ++level) roots = E::rounded(hn::Set(d, waiting[level]) + roots);
    waiting[level] = hn::GetLane(roots);
    made += rounds;
  };
  const auto add_trees = [&](const auto& load) HWY_ATTR { add_rounds(E::rounded(tree<Add, E, kVectors>(load, 0)), 1); };
  const auto whole = [&](int vector) HWY_ATTR { return E::load(in + vector * E::kLanes * E::kSize); };
#if TILEHOST_AVX2
  // Four rounds at once leave a tree to each lane, so no step works on half a vector.
  const auto branch = [&](int index)
                          HWY_ATTR { return E::rounded(tree<Add, E, kQuickLeaves>(whole, index * kQuickLeaves)); };
  for (; count >= 4 * kVectors * E::kLanes; count -= 4 * kVectors * E::kLanes, in += E::kLanes * kTreeBytes) {
    add_rounds(E::rounded(tree<Add, E, 4 * kVectors / kQuickLeaves>(branch, 0)), 4);
  }
#endif
  for (; count >= kVectors * E::kLanes; count -= kVectors * E::kLanes, in += kTrees * kTreeBytes) add_trees(whole);
  if (count > 0) {
    const std::int64_t last = count / E::kLanes;
    const std::uint64_t lanes = low_bits(count % E::kLanes);
    const auto ending = hn::IfThenElse(mask_of(d, lanes), E::load(in + last * E::kLanes * E::kSize, lanes), nothing);
    add_trees([&](int vector) HWY_ATTR { return vector < last ? whole(vector) : vector == last ? ending : nothing; });
  }
  for (; made != 0; made &= made - 1) total = E::rounded(hn::Set(d, waiting[std::countr_zero(made)]) + total);
  HWY_ALIGN typename E::Stored stored[E::kLanes];
  E::store(with_one_nan(total), reinterpret_cast<std::byte*>(stored));
  return std::bit_cast<numeric::Unsigned<E::kSize>>(stored[0]);
}

template <typename Op>
auto levels_of(DType type) {
  return type == DType::kF32 ? &join_levels<Op, float> : &join_levels<Op, hwy::float16_t>;
}

template <typename Bits>
HWY_FLATTEN void pack_blocks(std::byte* leaves, std::int64_t width, const Blocks& job, Bits filler) {
  using E = Elements<Bits>;
  const typename E::D d;
  const BlockPlane in = job.planes[0];
  const auto pack_column = [&, rows = job.rows, length = job.length](std::int64_t first, auto... within_row) HWY_ATTR {
    const std::uint64_t lanes = first < kMaskLanes ? (first < 64 ? job.lanes.low : job.lanes.high) >> (first & 63) : 0;
    const std::int64_t byte = first * E::kSize;
    const std::byte* from = in.at(0, byte);
    std::byte* to = leaves + byte;
    const auto taken = mask_of(d, lanes);
    for (std::int64_t row = 0; row < rows; ++row, from += in.row_stride, to += width * E::kSize) {
      const auto loaded = SpacedElements<E>::load(from, in.block_stride, SomeLanes{lanes, first + E::kLanes <= length});
      E::store(hn::IfThenElse(taken, loaded, hn::Set(d, filler)), to, within_row...);
    }
  };
  std::int64_t first = 0;
  for (; first + E::kLanes <= width; first += E::kLanes) pack_column(first);
  if (first < width) pack_column(first, low_bits(width - first));
}

}  // namespace

// False, with nothing done, unless `in` is short rows of blocks.
bool pack_repeats(std::byte* leaves, std::int64_t width, const View& in, std::uint32_t filler) {
  const View* const views[] = {&in};
  Pattern unused[1];
  Blocks job;
  if (!as_blocks(views, unused, job)) return false;
  in.element_size() == 4 ? pack_blocks(leaves, width, job, filler)
                         : pack_blocks(leaves, width, job, static_cast<std::uint16_t>(filler));
  return true;
}

std::uint32_t add_roots(DType type, const std::byte* in, std::int64_t count, Roots order) {
  if (type != DType::kF32 && type != DType::kF16) refuse_type("this reduction", type);
  return type == DType::kF32 ? add_up<float>(in, count, order) : add_up<hwy::float16_t>(in, count, order);
}

void join_trees(Reduction reduction, DType type, std::byte* out, std::byte* work, const std::byte* in,
                std::int64_t count, std::int64_t leaves) {
  if (reduction == Reduction::kProduct || (type != DType::kF32 && type != DType::kF16))
    refuse_type("this reduction", type);
  const auto join = reduction == Reduction::kSum   ? levels_of<Add>(type)
                    : reduction == Reduction::kMin ? levels_of<Min>(type)
                                                   : levels_of<Max>(type);
  join(out, work, in, count, leaves);
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {

HWY_EXPORT(join_trees);
HWY_EXPORT(add_roots);
HWY_EXPORT(pack_repeats);

void join_neighbours(Reduction reduction, DType type, std::byte* out, std::byte* work, const std::byte* in,
                     std::int64_t count, std::int64_t leaves) {
  HWY_DYNAMIC_DISPATCH(join_trees)(reduction, type, out, work, in, count, leaves);
}

std::uint32_t sum_of_trees(DType type, const std::byte* in, std::int64_t count, Roots order) {
  return HWY_DYNAMIC_DISPATCH(add_roots)(type, in, count, order);
}

void pack_leaves(std::byte* leaves, std::int64_t width, const View& in, std::uint32_t filler) {
  if (HWY_DYNAMIC_DISPATCH(pack_repeats)(leaves, width, in, filler)) return;
  const std::int64_t rows = in.axes[0].extent;
  const std::int64_t size = in.element_size();
  fill(View::dense(leaves, in.type, rows * width), filler);
  copy({leaves, in.type, {{rows, width * size}, {in.axes[1].extent, size}}}, in);
}

}  // namespace tilehost::engine
#endif
