// The commonest operations on adjacent floats, with none of the set-up that rows need, for plans to call.
#if defined(TILEHOST_ENGINE_MAP_RUN_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_MAP_RUN_INL_HPP
#undef TILEHOST_ENGINE_MAP_RUN_INL_HPP
#else
#define TILEHOST_ENGINE_MAP_RUN_INL_HPP
#endif

#include <cstring>

#include "tilehost/engine/map/kernel-inl.hpp"
#include "tilehost/engine/map_plan.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

inline constexpr int kRunGroupLanes = 8 * Elements<float>::kLanes;

// Half of a narrow vector is too little for a streaming store.
template <typename E>
inline constexpr bool kStreamsResults = E::kLanes* E::kSize >= 16;

template <typename Element>
constexpr bool can_stream(std::int64_t bytes) {
  using E = Elements<Element>;
  return kStreamsResults<E> && bytes % (kRunGroupLanes * E::kSize) == 0;
}

// Bit i of `kScalars` says that input i is one.
template <typename Op, typename Element, unsigned kScalars, std::size_t... kInput>
HWY_FLATTEN void map_run(std::byte* out, const std::byte* a, const std::byte* b, const std::byte* c,
                         [[maybe_unused]] std::byte* stream, const MapPlan& plan) {
  const std::int64_t bytes = plan.bytes;
  using E = Elements<Element>;
  using Stored = typename E::Stored;
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  constexpr int kRunGroup = kRunGroupLanes / E::kLanes;
  const auto input = [=](std::size_t number) { return number == 0 ? a : number == 1 ? b : c; };
  const auto spread = [&](std::size_t number) HWY_ATTR {
    Stored element = 0;
    if ((kScalars >> number & 1) != 0) std::memcpy(&element, input(number), sizeof element);
    return E::widen(hn::Set(typename E::StoredD(), element));
  };
  const auto second = spread(1);
  const auto third = spread(2);
  const auto load = [&](std::size_t number, std::int64_t at, auto... lanes) HWY_ATTR {
    return (kScalars >> number & 1) == 0 ? E::load(input(number) + at, lanes...) : number == 1 ? second : third;
  };
  const auto result_at = [&](std::int64_t at, auto... lanes) HWY_ATTR {
    const auto operand = [&](std::size_t number) HWY_ATTR { return load(number, at, lanes...); };
    return evaluate<Op, E>(operand(kInput)...);
  };
  const auto map_groups = [&](auto streams) HWY_ATTR {
    constexpr int kTogether = kLooksForNaN<Op, E> ? 4 : Op::kSideBySide;
    // Streaming whole lines is as slow as memory, which leaves time to fetch more. Arithmetic leaves little.
    constexpr int kTurns = streams && kStep == 64 ? 4 : 1;
    const std::int64_t end = bytes & -(kRunGroup * kStep);
    Trickle::count_turns(end / (4 * kStep) * kTurns);
    Trickle trickle;
    for (std::int64_t at = 0; at < end; at += kRunGroup * kStep) {
#pragma GCC unroll 8
      for (int first = 0; first < kRunGroup; first += kTogether) {
        if (first % 4 == 0) trickle.take_turns<kTurns>();
        typename E::V results[kTogether];
        if constexpr (kLooksForNaN<Op, E>) {
#pragma GCC unroll 4
          for (int k = 0; k < kTogether; ++k)
            results[k] = Op::template apply<E>(load(kInput, at + (first + k) * kStep)...);
          settle_four(results);
        } else if constexpr (kTogether > 1 && Op::kHasTwoParts) {
#pragma GCC unroll 4
          for (int k = 0; k < kTogether; ++k)
            results[k] = Op::template begin<E>(load(kInput, at + (first + k) * kStep)...);
          if (HWY_LIKELY(Op::can_finish(results))) {
#pragma GCC unroll 4
            for (auto& result : results) result = Op::template finish<E>(result);
          } else {
#pragma GCC unroll 4
            for (int k = 0; k < kTogether; ++k) results[k] = result_at(at + (first + k) * kStep);
          }
        } else {
#pragma GCC unroll 4
          for (int k = 0; k < kTogether; ++k) results[k] = result_at(at + (first + k) * kStep);
        }
#pragma GCC unroll 4
        for (int k = 0; k < kTogether; ++k) {
          const auto in = [&](std::byte* run) { return reinterpret_cast<Stored*>(run + at + (first + k) * kStep); };
          const typename E::StoredV result = E::narrow(results[k]);
          hn::StoreU(result, typename E::StoredD(), in(out));
          if constexpr (streams) hn::Stream(result, typename E::StoredD(), in(stream));
        }
      }
    }
    return end;
  };
  if constexpr (kStreamsResults<E>) {
    if (stream != nullptr) return void(map_groups(std::true_type()));
  }
  // One group of short steps would not repay its set-up.
  constexpr int kFewestGroups = Op::kSideBySide > 1 ? 1 : 2;
  std::int64_t at = bytes >= kFewestGroups * kRunGroup * kStep ? map_groups(std::false_type()) : 0;
  for (; at + kStep <= bytes; at += kStep) E::store(result_at(at), out + at);
  if (at == bytes) return;
  const std::uint64_t lanes = low_bits((bytes - at) / E::kSize);
  E::store(result_at(at, lanes), out + at, lanes);
}

struct RunTable {
  using RunKernel = MapPlan::Run;

  RunKernel kernels[kMapOpCount][2][4] = {};  // For f32 and f16; by which later inputs are scalars.

  // `OfBits`, if given, does the same to the bits of f16.
  template <MapOp kOp, typename Op, typename OfBits = Op>
  constexpr void add() {
    constexpr auto kInputs = std::make_index_sequence<input_count(kOp)>();
    using Half = std::conditional_t<std::is_same_v<OfBits, Op>, hwy::float16_t, std::uint16_t>;
    add<Op, float>(kernels[static_cast<int>(kOp)][0], kInputs);
    add<OfBits, Half>(kernels[static_cast<int>(kOp)][1], kInputs);
  }

  RunKernel find(MapOp op, DType type, unsigned scalars) const {
    if (type != DType::kF32 && type != DType::kF16) return nullptr;
    return kernels[static_cast<int>(op)][type == DType::kF16 ? 1 : 0][scalars / 2];
  }

 private:
  template <typename Op, typename Element, std::size_t... kInput>
  static constexpr void add(RunKernel (&forms)[4], std::index_sequence<kInput...> /*inputs*/) {
    forms[0] = &map_run<Op, Element, 0b000, kInput...>;
    if constexpr (sizeof...(kInput) > 1) forms[1] = &map_run<Op, Element, 0b010, kInput...>;
    if constexpr (sizeof...(kInput) > 2) {
      forms[2] = &map_run<Op, Element, 0b100, kInput...>;
      forms[3] = &map_run<Op, Element, 0b110, kInput...>;
    }
  }
};

extern const RunTable kBasicRuns;
extern const RunTable kMathRuns;

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
