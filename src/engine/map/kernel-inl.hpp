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

#include <utility>

#include "tilehost/engine/map/elements-inl.hpp"
#include "tilehost/engine/map/op.hpp"
#include "tilehost/engine/map/rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

// A functor has `template <typename E, typename V> static V apply(V...)`, where E is the Elements being mapped.
struct Functor {
  static constexpr bool kMakesAnyNaN = true;
};

// One whose only NaN is already the quiet one.
struct Settled {
  static constexpr bool kMakesAnyNaN = false;
};

template <typename Op, typename E, typename... Inputs>
HWY_INLINE typename E::V evaluate(Inputs... inputs) {
  const typename E::V result = Op::template apply<E>(inputs...);
  return Op::kMakesAnyNaN ? with_one_nan(result) : result;
}

template <typename Op, typename E, std::size_t... kInput>
HWY_INLINE void map_rows(const Rows& job, std::index_sequence<kInput...> /*inputs*/) {
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  const std::int64_t whole_bytes = job.whole_vectors(E::kLanes) * kStep;
  const std::int64_t bytes = job.length * E::kSize;
  const std::int64_t wrap[] = {job.in[kInput].wrap...};
  const std::byte* in[] = {job.in[kInput].base...};
  std::byte* out = job.out;
  // Copies, since a store may alias the job.
  const std::int64_t row_stride[] = {job.in[kInput].row_stride...};
  const std::int64_t out_row_stride = job.out_row_stride;
  // What is left of a row has the same lanes in every row: less than a vector, or at most 128 under a mask.
  const std::int64_t first_left = whole_bytes / E::kSize;
  const std::uint64_t low = whole_bytes < bytes ? job.lanes_from(first_left) : 0;
  const std::uint64_t high = job.length - first_left > 64 ? job.lanes_from(64) : 0;
  if constexpr (kStep > 32) {
    // Strided 32-byte blocks come as rows of half a vector, where the loops below would cost more than the work.
    if (bytes < kStep) {
      for (std::int64_t rows = job.rows; rows > 0; --rows, out += out_row_stride) {
        E::store(evaluate<Op, E>(E::load(in[kInput], low)...), out, low);
        ((in[kInput] += row_stride[kInput]), ...);
      }
      return;
    }
  }
  for (std::int64_t rows = job.rows; rows > 0; --rows) {
    std::int64_t at = 0;
    for (; at < whole_bytes; at += kStep) {
      E::store(evaluate<Op, E>(E::load(in[kInput] + (at & wrap[kInput]))...), out + at);
    }
    for (std::int64_t lane = 0; at < bytes; at += kStep, lane += E::kLanes) {
      const std::uint64_t lanes = (lane < 64 ? low : high) >> (lane & 63);
      E::store(evaluate<Op, E>(E::load(in[kInput] + (at & wrap[kInput]), lanes)...), out + at, lanes);
    }
    ((in[kInput] += row_stride[kInput]), ...);
    out += out_row_stride;
  }
}

template <typename Op, typename Element, std::size_t kInputs>
HWY_FLATTEN void map_kernel(const Rows& job) {
  map_rows<Op, Elements<Element>>(job, std::make_index_sequence<kInputs>());
}

struct MapTable {
  RowKernel kernels[kMapOpCount][kTypeCount] = {};

  template <MapOp kOp, typename Op, typename Element>
  constexpr void add(DType type) {
    kernels[static_cast<int>(kOp)][static_cast<int>(type)] = &map_kernel<Op, Element, input_count(kOp)>;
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

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
