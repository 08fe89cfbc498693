// The rows of pow on floats, which take a shorter way where there is one.
#if defined(TILEHOST_ENGINE_MAP_POWER_ROWS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_MAP_POWER_ROWS_INL_HPP
#undef TILEHOST_ENGINE_MAP_POWER_ROWS_INL_HPP
#else
#define TILEHOST_ENGINE_MAP_POWER_ROWS_INL_HPP
#endif

#include <hwy/highway.h>

#include <cmath>

#include "tilehost/engine/map/kernel-inl.hpp"
#include "tilehost/engine/map/tabled_power.hpp"
#include "tilehost/engine/math/power-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

struct Pow : Lengthy<Settled> {
  static constexpr bool kRepairs = true;

  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return usual_power(a, b);
  }
  template <typename E, typename V>
  static HWY_INLINE auto ordinary(V result, V a, V b) {
    return usual_power_holds(result, a, b);
  }
  template <typename E, typename V>
  static HWY_INLINE V repair(V result, V a, V b) {
    return any_power(result, a, b);
  }
};

// The bits of Pow in 16-bit floats, from the plain exp and log. Their error grows with the logarithm of the result, and
// matters only next to a tie.
struct RoughPow : Settled {
  static constexpr bool kRepairs = true;
  static constexpr int kSideBySide = 4;

  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return exp_in_range<false, true>(b * log_of_normal<false>(a));
  }
  template <typename E, typename V>
  static HWY_INLINE auto ordinary(V result, V a, V b) {
    constexpr bool kIsF16 = std::is_same_v<E, Elements<hwy::float16_t>>;
    constexpr float kNormalReach = kIsF16 ? 9.7F : kNormalExpReach;
    const V size = hn::Abs(b * log_of_normal<false>(a));
    const auto bits = hn::BitCast(hn::RebindToSigned<typename E::D>(), result);
    const auto from_tie = hn::Abs(hn::And(bits, like(bits, E::kLastKept - 1)) - like(bits, E::kLastKept / 2));
    const auto is_sure = hn::ConvertTo(typename E::D(), from_tie) > hn::MulAdd(size, like(a, 4), like(a, 4));
    return hn::And(hn::And(is_normal(a), size < like(a, kNormalReach)), is_sure);
  }
  template <typename E, typename V>
  static HWY_NOINLINE V repair(V /*result*/, V a, V b) {
    return evaluate<Pow, E>(a, b);
  }
};

struct WholePow : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return whole_power(a, static_cast<int>(hn::GetLane(b)));
  }
};

// The commonest exponents, with no loop over their bits.
template <int kPower>
struct SmallPow : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V /*b*/) {
    // A square rounds just once, and that of a 16-bit float is exact.
    return E::kSize == 2 || kPower == 2 ? by_squaring(a, kPower) : whole_power(a, kPower);
  }
};

template <typename Op, typename Element>
HWY_NOINLINE void run_power_rows(const Rows& job) {
  map_kernel<Op, Element, 2>(job);
}

// The exponent if it is one number, and otherwise a NaN.
template <typename E>
HWY_INLINE float one_exponent(const RowInput& exponents) {
  if (exponents.wrap != RowInput::kRepeating || exponents.row_stride != 0) return NAN;
  const float first = hn::GetLane(E::load(exponents.base));
  for (std::int64_t at = 0; at < kPatternBytes; at += E::kLanes * E::kSize) {
    if (!hn::AllTrue(typename E::D(), E::load(exponents.base + at) == hn::Set(typename E::D(), first))) return NAN;
  }
  return first;
}

#if TILEHOST_AVX2
// The bits of Pow, for the start of one row, up to a lane to repair. Returns how many elements that was. The
// chain of steps is too long for the processor to overlap by itself, so logarithms are taken a turn ahead.
template <typename E>
HWY_NOINLINE std::int64_t pipelined_power(const Rows& job) {
  using V = typename E::V;
  constexpr int kTogether = TILEHOST_AVX512 ? 4 : 1;
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  const typename E::D d;
  const std::byte* const in = job.in[0].base;
  const Source exponents = {job.in[1].base, job.in[1].wrap};
  std::byte* const out = job.out;
  const std::int64_t last = (job.whole_vectors(kTogether * E::kLanes) - 1) * kTogether * kStep;
  if (last < 0) return 0;
  PairedLog<V> logs[kTogether];
#pragma GCC unroll 4
  for (int k = 0; k < kTogether; ++k) logs[k] = paired_log(E::load(in + k * kStep));
  std::int64_t at = 0;
  for (; at <= last; at += kTogether * kStep) {
    const std::byte* const next = in + std::min(at + kTogether * kStep, last);
    V results[kTogether];
    auto ordinary = hn::FirstN(d, E::kLanes);
#pragma GCC unroll 4
    for (int k = 0; k < kTogether; ++k) {
      const V y = E::load(exponents.at(at + k * kStep));
      results[k] = paired_power(logs[k], y);
      ordinary = hn::And(ordinary, usual_power_holds(results[k], E::load(in + at + k * kStep), y));
      logs[k] = paired_log(E::load(next + k * kStep));
      asm volatile("" : "+v"(logs[k].log.raw), "+v"(logs[k].log_low.raw));
    }
    if (HWY_UNLIKELY(!hn::AllTrue(d, ordinary))) break;
#pragma GCC unroll 4
    for (int k = 0; k < kTogether; ++k) E::store(results[k], out + at + k * kStep);
  }
  return at / E::kSize;
}
#endif

// In short_power.cpp, for AVX-512 and 16-bit floats. Gives the start of each row the bits that `exact` gives in f32,
// rounded, and returns how many elements that was.
template <typename Element>
std::int64_t short_power_rows(const Rows& rows, RowKernel exact);

// In fixed_power.cpp, for f32 and a fractional exponent. Beyond the range that power_kernel() gives it, its error would
// pass 0.51 ULP.
void fixed_power_rows(const Rows& rows, float exponent);

// In fixed_half_power.cpp, for AVX-512 and adjacent f16. Gives the start of each row the bits that `exact` gives, and
// returns how many elements that was.
std::int64_t fixed_half_power_rows(const Rows& job, float exponent, RowKernel exact);

// In factored_power.cpp, for AVX-512, bf16 and one exponent. Gives the bits that `exact` gives.
void factored_power_rows(const Rows& rows, RowKernel exact);

// What is left of each row after `done` elements.
template <typename Element>
void finish_power_rows(const Rows& job, std::int64_t done) {
  if (done == job.length) return;
  const std::int64_t skipped = done * std::int64_t{sizeof(Element)};
  Rows rest = job;
  rest.length -= done;
  rest.out += skipped;
  for (int input = 0; input < 2; ++input) rest.in[input].base += skipped & job.in[input].wrap;
  run_power_rows<Pow, Element>(rest);
}

// For any exponents.
template <typename Element>
void general_power_rows(const Rows& job) {
  if constexpr (!kIsHalf<Element>) {
    std::int64_t done = 0;
#if TILEHOST_AVX2
    if (job.rows == 1 && job.in[0].wrap == RowInput::kAdjacent) done = pipelined_power<Elements<Element>>(job);
#endif
    finish_power_rows<Element>(job, done);
  } else if constexpr (TILEHOST_AVX512) {
    finish_power_rows<Element>(job, short_power_rows<Element>(job, run_power_rows<Pow, float>));
  } else {
    run_power_rows<RoughPow, Element>(job);
  }
}

template <typename Element>
void power_kernel(const Rows& job) {
  const float exponent = one_exponent<Elements<Element>>(job.in[1]);
  if (std::isnan(exponent)) return general_power_rows<Element>(job);
  if (exponent == 2) return run_power_rows<SmallPow<2>, Element>(job);
  if (exponent == 3) return run_power_rows<SmallPow<3>, Element>(job);
  if (exponent == 4) return run_power_rows<SmallPow<4>, Element>(job);
  if (exponent != 0 && std::abs(exponent) <= kLargestWholeExponent && exponent == std::trunc(exponent)) {
    return run_power_rows<WholePow, Element>(job);
  }
  [[maybe_unused]] const auto is_fixed_within = [exponent](float least, float most) {
    return exponent >= least && exponent <= most && std::abs(exponent) >= 0x1p-10F;
  };
  if constexpr (!kIsHalf<Element>) {
    is_fixed_within(-64, 64) ? fixed_power_rows(job, exponent) : general_power_rows<Element>(job);
  } else if constexpr (!TILEHOST_AVX512) {
    tabled_power_rows(job, general_power_rows<Element>);
  } else if constexpr (std::is_same_v<Element, hwy::bfloat16_t>) {
    factored_power_rows(job, general_power_rows<Element>);
  } else if (is_fixed_within(-4, 8) && job.in[0].wrap == RowInput::kAdjacent) {
    finish_power_rows<Element>(job, fixed_half_power_rows(job, exponent, run_power_rows<Pow, Element>));
  } else {
    general_power_rows<Element>(job);
  }
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
