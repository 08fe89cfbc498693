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

template <typename Op, typename Element, std::size_t kInputs, bool kScalar>
HWY_FLATTEN void map_run(std::byte* out, const std::byte* a, const std::byte* b, const MapPlan& plan) {
  const std::int64_t bytes = plan.bytes;
  using E = Elements<Element>;
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  typename E::Stored element = 0;
  if constexpr (kScalar) std::memcpy(&element, b, sizeof element);
  const auto scalar = E::widen(hn::Set(typename E::StoredD(), element));
  const auto map_vector = [&](std::int64_t at, auto... lanes) HWY_ATTR {
    if constexpr (kInputs == 1) {
      E::store(evaluate<Op, E>(E::load(a + at, lanes...)), out + at, lanes...);
    } else {
      E::store(evaluate<Op, E>(E::load(a + at, lanes...), kScalar ? scalar : E::load(b + at, lanes...)), out + at,
               lanes...);
    }
  };
  std::int64_t at = 0;
  if (bytes >= 8 * kStep) {
    Trickle::count_turns(bytes / (8 * kStep) * 2);
    for (Trickle trickle; at + 8 * kStep <= bytes; at += 8 * kStep) {
#pragma GCC unroll 8
      for (int k = 0; k < 8; ++k) {
        if (k % 4 == 0) trickle.take_turns<1>();
        map_vector(at + k * kStep);
      }
    }
    if (at == bytes) return;
  }
  for (; at + kStep <= bytes; at += kStep) map_vector(at);
  if (at < bytes) map_vector(at, low_bits((bytes - at) / E::kSize));
}

struct RunTable {
  using RunKernel = decltype(MapPlan::run);

  RunKernel kernels[kMapOpCount][2][2] = {};  // For f32 and f16; for a run and a scalar.

  template <MapOp kOp, typename Op>
  constexpr void add() {
    add<kOp, Op, float>(kernels[static_cast<int>(kOp)][0]);
    add<kOp, Op, hwy::float16_t>(kernels[static_cast<int>(kOp)][1]);
  }

  RunKernel find(MapOp op, DType type, bool b_is_scalar) const {
    if (type != DType::kF32 && type != DType::kF16) return nullptr;
    return kernels[static_cast<int>(op)][type == DType::kF16 ? 1 : 0][b_is_scalar ? 1 : 0];
  }

 private:
  template <MapOp kOp, typename Op, typename Element>
  static constexpr void add(RunKernel (&forms)[2]) {
    forms[0] = &map_run<Op, Element, input_count(kOp), false>;
    if constexpr (input_count(kOp) == 2) forms[1] = &map_run<Op, Element, 2, true>;
  }
};

extern const RunTable kBasicRuns;

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
