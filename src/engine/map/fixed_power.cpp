// The rows of pow on f32 with one fractional exponent.
#ifndef __clang__
// Interleaves the long chains of neighbouring vectors.
#pragma GCC optimize("schedule-insns", "sched-pressure")
#endif

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/map/fixed_power.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/power_rows-inl.hpp"
#include "tilehost/engine/math/fixed_power-inl.hpp"
#include "tilehost/engine/reduce/strips-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

using E = Elements<float>;
using fixed_power::kLeastResult;
using fixed_power::V;

HWY_NOINLINE V repaired(V result, V x, float exponent) {
  // Of all the bases that the tables leave out, only 0 is common.
  const auto zero = x == like(x, 0);
  const auto holds = hn::Or(zero, result >= like(x, kLeastResult));
  result = hn::IfThenElse(zero, like(x, exponent > 0 ? 0 : kInfinity), result);
  return hn::AllTrue(E::D(), holds) ? result : hn::IfThenElse(holds, result, evaluate<Pow, E>(x, like(x, exponent)));
}

// Stops at a lane to repair, and returns how many bytes it did. The chain of steps is too long for the processor to
// overlap by itself, so its first half runs a turn ahead.
template <typename Power>
HWY_INLINE std::int64_t map_usual(const Power& power, const std::byte* in, std::byte* out, std::int64_t bytes) {
  constexpr int kTogether = TILEHOST_AVX512 ? 3 : 1;
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  constexpr std::int64_t kTurn = kTogether * kStep;
  if (bytes < kTurn) return 0;
  const E::D d;
  fixed_power::Factors started[kTogether] = {};
  unrolled<kTogether>([&](int k) HWY_ATTR { started[k] = power.start(E::load(in + k * kStep)); });
  std::int64_t at = 0;
  for (; at + kTurn <= bytes; at += kTurn) {
    const std::byte* const ahead = in + std::min(at + kTurn, bytes - kTurn);
    V results[kTogether];
    auto holds = hn::FirstN(d, E::kLanes);
    unrolled<kTogether>([&](int k) HWY_ATTR {
      results[k] = power.finish(started[k]);
      holds = hn::And(holds, results[k] >= hn::Set(d, kLeastResult));
      started[k] = power.start(E::load(ahead + k * kStep));
    });
    if (HWY_UNLIKELY(!hn::AllTrue(d, holds))) break;
    unrolled<kTogether>([&](int k) HWY_ATTR { E::store(results[k], out + at + k * kStep); });
  }
  return at;
}

template <typename Power>
HWY_NOINLINE HWY_FLATTEN void map_power(const Rows& rows, float exponent) {
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  const E::D d;
  const Rows job = rows;
  // A copy, which no store can alias.
  const Power power = fixed_power::tables_for<Power>(exponent);
  const V least = hn::Set(d, kLeastResult);
  const std::int64_t whole = job.whole_vectors(E::kLanes) * kStep;
  for (std::int64_t row = 0; row < job.rows; ++row) {
    const Source in = {job.in[0].base + row * job.in[0].row_stride, job.in[0].wrap};
    std::byte* const out = job.out + row * job.out_row_stride;
    const auto map_one = [&](std::int64_t at, auto... lanes) HWY_ATTR {
      const V x = E::load(in.at(at), lanes...);
      const V result = power.finish(power.start(x));
      E::store(HWY_LIKELY(hn::AllTrue(d, result >= least)) ? result : repaired(result, x, exponent), out + at,
               lanes...);
    };
    for (std::int64_t at = 0; at < whole;) {
      if (in.wrap == RowInput::kAdjacent) at += map_usual(power, in.base + at, out + at, whole - at);
      for (const std::int64_t end = std::min(whole, at + 4 * kStep); at < end; at += kStep) map_one(at);
    }
    for (std::int64_t at = whole; at < job.length * E::kSize; at += kStep) {
      map_one(at, job.lanes_from(at / E::kSize));
    }
  }
}

}  // namespace

void fixed_power_rows(const Rows& rows, float exponent) {
  if (exponent >= -3 && exponent <= 4) return map_power<fixed_power::SmallPower>(rows, exponent);
  map_power<fixed_power::LargePower>(rows, exponent);
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
