// The row loop of every element-wise operation, and the tables of its instances.
//
// To add an operation: name it in op.hpp, write its functor, and list that in the table of the same file.
#if defined(TILEHOST_ENGINE_MAP_KERNEL_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_MAP_KERNEL_INL_HPP
#undef TILEHOST_ENGINE_MAP_KERNEL_INL_HPP
#else
#define TILEHOST_ENGINE_MAP_KERNEL_INL_HPP
#endif

#include <hwy/highway.h>

#include <array>
#include <utility>

#include "tilehost/engine/map/blocks-inl.hpp"
#include "tilehost/engine/map/functor-inl.hpp"
#include "tilehost/engine/map/op.hpp"
#include "tilehost/engine/map/rows.hpp"
#include "tilehost/engine/trickle.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

// From byte `at`, up to a lane to repair. Returns where it stopped.
template <typename Op, typename E, typename... Inputs>
HWY_INLINE std::int64_t map_side_by_side(std::byte* out, std::int64_t at, std::int64_t bytes, Inputs... in) {
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  constexpr int kCount = Op::kSideBySide;
  // Checks for repairs leave no registers for more.
  constexpr int kTurns = Op::kRepairs ? 1 : kCount;
  const typename E::D d;
  Trickle trickle;
  const std::int64_t first = at;
  for (; at + kCount * kStep <= bytes; at += kCount * kStep) {
    trickle.take_turns<kTurns>();
    typename E::V results[kCount];
    auto ordinary = hn::FirstN(d, E::kLanes);
#pragma GCC unroll 4
    for (int k = 0; k < kCount; ++k) {
      results[k] = Op::template apply<E>(E::load(in.at(at + k * kStep))...);
      if constexpr (Op::kRepairs) {
        ordinary = hn::And(ordinary, Op::template ordinary<E>(results[k], E::load(in.at(at + k * kStep))...));
      }
    }
    if (Op::kRepairs && HWY_UNLIKELY(!hn::AllTrue(d, ordinary))) break;
#pragma GCC unroll 4
    for (int k = 0; k < kCount; ++k) E::store(settle<Op>(results[k]), out + at + k * kStep);
  }
  Trickle::count_turns((at - first) / (kCount * kStep) * kTurns);
  return at;
}

struct Source {
  const std::byte* base;
  std::int64_t wrap;

  const std::byte* at(std::int64_t offset) const { return base + (offset & wrap); }
};

// Where a row loop stands.
template <std::size_t kInputs>
struct RowCursor {
  std::byte* out;
  Source in[kInputs];
  std::int64_t out_row_stride;
  std::int64_t row_stride[kInputs];

  HWY_INLINE void next_row() {
    out += out_row_stride;
#pragma GCC unroll 3
    for (std::size_t input = 0; input < kInputs; ++input) in[input].base += row_stride[input];
  }
};

// Four vectors a step. With `kPattern` the second input is one, and stays in registers, so that it is loaded, and if
// need be widened, only once.
template <typename Op, typename E, bool kPattern, typename Cursor, std::size_t... kInput>
HWY_INLINE std::int64_t map_unrolled(Cursor row, std::int64_t rows, std::int64_t bytes,
                                     std::index_sequence<kInput...> /*inputs*/) {
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  constexpr std::size_t kSecond = sizeof...(kInput) > 1 ? 1 : 0;
  constexpr int kParts = kPatternBytes / kStep;
  using Four = Adjacent<E, 4>;
  const std::int64_t end = bytes & -(4 * kStep);
  Trickle::count_turns(rows * (end / (4 * kStep)));
  for (Trickle trickle; rows > 0; --rows, row.next_row()) {
    typename E::V parts[kParts] = {};
    if constexpr (kPattern) {
#pragma GCC unroll 4
      for (int k = 0; k < kParts; ++k) parts[k] = Four::load(row.in[kSecond].base, k);
    }
    std::int64_t at = 0;
    do {
      trickle.take_turns<1>();
      const auto result = [&](int k) HWY_ATTR __attribute__((always_inline)) {
        const auto unsettled = Op::template apply<E>(
            (kPattern && kInput == kSecond ? parts[k % kParts] : Four::load(row.in[kInput].base + at, k))...);
        return kLooksForNaN<Op, E> ? unsettled : settle<Op>(unsettled);
      };
      if constexpr (kLooksForNaN<Op, E>) {
        typename E::V results[] = {result(0), result(1), result(2), result(3)};
        settle_four(results);
        Four::store(
            [&](int k) HWY_ATTR __attribute__((always_inline)) { return results[k]; }, row.out + at);
      } else {
        Four::store(result, row.out + at);
      }
    } while ((at += 4 * kStep) < end);
  }
  return end;
}

inline constexpr int kBegunAhead = TILEHOST_AVX512 ? 4 : 2;  // Vectors.

// For whole groups of a functor with two parts. Widening and rounding take so long that the first part runs a group
// ahead, from one row into the next.
template <typename Op, typename E, typename Cursor>
HWY_INLINE void map_begun_ahead(Cursor row, std::int64_t rows, std::int64_t bytes) {
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  constexpr int kCount = kBegunAhead;
  constexpr std::int64_t kTurn = kCount * kStep;
  const auto group_of = [](const Cursor& row, std::int64_t at) {
    return std::array{Source{row.in[0].at(at), row.in[0].wrap}, Source{row.in[1].at(at), row.in[1].wrap}};
  };
  auto ahead = group_of(row, 0);
  const auto begin = [&](int k) HWY_ATTR {
    return Op::template begin<E>(E::load(ahead[0].at(k * kStep)), E::load(ahead[1].at(k * kStep)));
  };
  typename E::V begun[kCount];
#pragma GCC unroll 4
  for (int k = 0; k < kCount; ++k) begun[k] = begin(k);
  constexpr int kTurns = TILEHOST_AVX512 ? kCount : 1;
  Trickle::count_turns(rows * bytes / kTurn * kTurns);
  Trickle trickle;
  for (std::int64_t at = 0; rows > 0;) {
    trickle.take_turns<kTurns>();
    const auto in = ahead;
    std::byte* const out = row.out + at;
    if ((at += kTurn) == bytes) at = 0, --rows, row.next_row();
    if (rows > 0) ahead = group_of(row, at);
    typename E::V results[kCount];
    if (HWY_LIKELY(Op::can_finish(begun))) {
#pragma GCC unroll 4
      for (int k = 0; k < kCount; ++k) results[k] = Op::template finish<E>(std::exchange(begun[k], begin(k)));
    } else {
#pragma GCC unroll 4
      for (int k = 0; k < kCount; ++k) {
        results[k] = evaluate<Op, E>(E::load(in[0].at(k * kStep)), E::load(in[1].at(k * kStep)));
        begun[k] = begin(k);
      }
    }
#pragma GCC unroll 4
    for (int k = 0; k < kCount; ++k) E::store(results[k], out + k * kStep);
  }
}

template <typename Op, typename E>
inline constexpr bool kUnrolls =
    TILEHOST_AVX2&& Op::kSideBySide == 1 && !Op::kRepairs &&
    (kIsFloat<typename E::V> || (Op::kPreparesSecond && E::kSize <= 2 && !TILEHOST_AVX512));

// Maps as much of the start of some rows as a faster loop suits, and returns how many bytes of each that was. There is
// just one row unless kUnrolls.
template <typename Op, typename E, typename Cursor, std::size_t... kInput>
HWY_INLINE std::int64_t map_start(const Cursor& row, [[maybe_unused]] std::int64_t rows, std::int64_t bytes,
                                  std::index_sequence<kInput...> inputs) {
  if constexpr (Op::kSideBySide > 1) {
    constexpr std::int64_t kStep = E::kLanes * E::kSize;
    constexpr std::int64_t kGroup = Op::kSideBySide * kStep;
    for (std::int64_t at = 0;;) {
      at = map_side_by_side<Op, E>(row.out, at, bytes, row.in[kInput]...);
      if (!Op::kRepairs || HWY_LIKELY(at + 2 * kGroup > bytes)) return at;
#pragma GCC unroll 1
      for (const std::int64_t end = at + kGroup; at < end; at += kStep) {
        E::store(evaluate<Op, E>(E::load(row.in[kInput].at(at))...), row.out + at);
      }
    }
  } else if constexpr (kUnrolls<Op, E>) {
    if ((row.in[kInput].wrap & ...) == RowInput::kAdjacent) return map_unrolled<Op, E, false>(row, rows, bytes, inputs);
    if constexpr (sizeof...(kInput) > 1) {
      if (((kInput == 1 || row.in[kInput].wrap == RowInput::kAdjacent) && ...))
        return map_unrolled<Op, E, true>(row, rows, bytes, inputs);
    }
  }
  return 0;
}

template <typename Op, typename E, std::size_t... kInput>
HWY_INLINE void map_rows(const Rows& job, std::index_sequence<kInput...> inputs) {
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  const std::int64_t whole_bytes = job.whole_vectors(E::kLanes) * kStep;
  const std::int64_t bytes = job.length * E::kSize;
  // Copies, since a store may alias the job.
  RowCursor<sizeof...(kInput)> row = {
      job.out, {{job.in[kInput].base, job.in[kInput].wrap}...}, job.out_row_stride, {job.in[kInput].row_stride...}};
  // What is left of a row has the same lanes in every row: less than a vector, or at most 128 under a mask.
  const std::int64_t first_left = whole_bytes / E::kSize;
  const std::uint64_t low = whole_bytes < bytes ? job.lanes_from(first_left) : 0;
  const std::uint64_t high = job.length - first_left > 64 ? job.lanes_from(64) : 0;
  const auto map_tail = [&](std::int64_t at) HWY_ATTR {
    if constexpr (kStep > kBlockBytes && E::kSize == 4 && !Op::kRepairs) {
      // A whole vector would reach into the next row, whose loads then wait for this store even where it is masked.
      if (bytes - at <= kBlockBytes) {
        using S = SpacedElements<E>;
        const auto load = [&](Source from) HWY_ATTR {
          return hn::ZeroExtendVector(typename E::D(), S::load_half(from.at(at), low));
        };
        return S::store_half(hn::LowerHalf(evaluate<Op, E>(load(row.in[kInput])...)), row.out + at, low);
      }
    }
    for (std::int64_t lane = 0; at < bytes; at += kStep, lane += E::kLanes) {
      const std::uint64_t lanes = (lane < 64 ? low : high) >> (lane & 63);
      E::store(evaluate<Op, E>(E::load(row.in[kInput].at(at), lanes)...), row.out + at, lanes);
    }
  };
  // Short rows would spend longer starting than working: those of a fractal, and those that are nothing but a start.
  if (kUnrolls<Op, E> && sizeof...(kInput) == 2 && whole_bytes == kStep && bytes == kStep) {
    for (std::int64_t rows = job.rows; rows > 0; --rows, row.next_row()) {
      E::store(evaluate<Op, E>(E::load(row.in[kInput].base)...), row.out);
    }
    return;
  }
  if constexpr (Op::kHasTwoParts && TILEHOST_AVX2 && E::kSize == 2 && sizeof...(kInput) == 2) {
    if (whole_bytes == bytes && bytes > 0 && job.rows > 0 && bytes % (kBegunAhead * kStep) == 0)
      return map_begun_ahead<Op, E>(row, job.rows, bytes);
  }
  const bool all_start = kUnrolls<Op, E> && whole_bytes == bytes && bytes % (4 * kStep) == 0;
  for (std::int64_t rows = job.rows; rows > 0; --rows, row.next_row()) {
    std::int64_t at = whole_bytes < (Op::kSideBySide > 1 ? Op::kSideBySide : 4) * kStep
                          ? 0
                          : map_start<Op, E>(row, all_start ? rows : 1, whole_bytes, inputs);
    if (all_start && at == bytes) return;
    for (; at < whole_bytes; at += kStep) E::store(evaluate<Op, E>(E::load(row.in[kInput].at(at))...), row.out + at);
    if (at < bytes) map_tail(at);
  }
}

template <typename Op, typename Element, std::size_t kInputs>
HWY_FLATTEN void map_kernel(const Rows& job) {
  map_rows<Op, Elements<Element>>(job, std::make_index_sequence<kInputs>());
}

template <typename Op, typename Element, std::size_t kInputs>
HWY_FLATTEN void map_block_kernel(const Blocks& job) {
  using E = Elements<Element>;
  const auto compute = [](std::int64_t, std::int64_t, auto... in) HWY_ATTR { return evaluate<Op, E>(in...); };
  if constexpr (TILEHOST_AVX2 && Op::kSideBySide == 1 && kInputs < 3) {
    const BlockPlane& out = job.planes[0];
    const BlockPlane& last = job.planes[kInputs];
    if (last.row_stride == 0 && last.base != out.base) return map_blocks<E, kInputs, LastInput::kOnce>(job, compute);
    if constexpr (kInputs == 2) {
      if (last == out && out.row_stride == 0 && job.planes[1].base != out.base) {
        return map_blocks<E, kInputs, LastInput::kFedBack>(job, compute);
      }
    }
  }
  map_blocks<E, kInputs, LastInput::kEachRow>(job, compute);
}

struct MapKernels {
  RowKernel rows;
  BlockKernel blocks;  // Null where it would not pay for its compile time.
};

struct MapTable {
  MapKernels kernels[kMapOpCount][kTypeCount] = {};

  template <MapOp kOp, typename Op, typename Element>
  constexpr void add(DType type) {
    MapKernels& entry = kernels[static_cast<int>(kOp)][static_cast<int>(type)];
    entry.rows = &map_kernel<Op, Element, input_count(kOp)>;
    // Vector units with block strides compute in 16 and 32 bits.
    if constexpr (sizeof(Element) == 2 || sizeof(Element) == 4 || kOp == MapOp::kCopy) {
      entry.blocks = &map_block_kernel<Op, Element, input_count(kOp)>;
    }
  }

  template <MapOp kOp, typename Op, unsigned kClasses>
  constexpr void add() {
    for_each_type<kClasses>([this](DType type, auto element) { add<kOp, Op, decltype(element)>(type); });
  }
};

// One table for each source file, so that they compile side by side.
extern const MapTable kBasicOps;
extern const MapTable kIntegerOps;
extern const MapTable kMathOps;

HWY_INLINE const MapKernels& find_kernels(MapOp op, DType type) {
  const auto in = [&](const MapTable& table) { return &table.kernels[static_cast<int>(op)][static_cast<int>(type)]; };
  if (in(kBasicOps)->rows != nullptr) return *in(kBasicOps);
  return in(kMathOps)->rows != nullptr ? *in(kMathOps) : *in(kIntegerOps);
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
