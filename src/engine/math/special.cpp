// f64 has so many bits to spare that plain series and identities are enough. Nothing is fused, so all targets agree.
#ifndef __clang__
// Interleaves the long chains of neighbouring vectors.
#pragma GCC optimize("schedule-insns", "sched-pressure")
#endif

#include "tilehost/engine/special.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/math/special.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/math/transcendental-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

using std::numbers::pi;
using Floats = hn::Vec<hn::ScalableTag<float>>;
using V = hn::Vec<hn::ScalableTag<double>>;

// Adding this leaves a number's whole part in the low bits.
constexpr double kRounder = 0x1.8p52;
// Further from 0 than this, subtracting multiples of pi in two steps loses bits.
constexpr float kWaveReach = 0x1p20;

HWY_INLINE V all(double value) { return hn::Set(hn::DFromV<V>(), value); }
HWY_INLINE auto word(std::uint64_t value) { return hn::Set(hn::ScalableTag<std::uint64_t>(), value); }
HWY_INLINE auto bits_of(V x) { return hn::BitCast(hn::ScalableTag<std::uint64_t>(), x); }
HWY_INLINE V from_bits(decltype(word(0)) bits) { return hn::BitCast(hn::DFromV<V>(), bits); }

// Coefficients run from the highest power down. Neighbouring terms join in pairs, and then those: taken one after
// another, each step would wait for the last.
template <typename... Coefficients>
HWY_INLINE V series(V x, Coefficients... coefficients) {
  constexpr int kCount = sizeof...(coefficients);
  V terms[] = {all(coefficients)...};
#pragma GCC unroll 8
  for (int gap = 1; gap < kCount; gap *= 2, x = x * x) {
#pragma GCC unroll 16
    for (int low = kCount - 1; low >= gap; low -= 2 * gap) terms[low] = terms[low] + terms[low - gap] * x;
  }
  return terms[kCount - 1];
}

// e^x - less.
HWY_INLINE V exp_less(V x, double less) {
  x = hn::Min(hn::Max(x, all(-200)), all(200));
  const V twos = x * all(1 / kLn2) + all(kRounder);
  const V r = x - (twos - all(kRounder)) * all(kLn2);
  const V power = from_bits(hn::ShiftLeft<52>(bits_of(twos) + word(1023)));
  const V rest = series(r, 1. / 40320, 1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2, 1) * r;
  return power * rest + (power - all(less));
}

HWY_INLINE V natural_log(V x) {
  constexpr auto kLeastFraction = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);
  const auto biased = hn::ShiftRight<52>(bits_of(x) + bits_of(all(1)) - word(kLeastFraction));
  const V twos = from_bits(biased + bits_of(all(kRounder))) - all(kRounder + 1023);
  const V fraction = from_bits(bits_of(x) - hn::ShiftLeft<52>(biased - word(1023)));
  const V s = (fraction - all(1)) / (fraction + all(1));
  const V usual = twos * all(kLn2) + s * series(s * s, 2. / 11, 2. / 9, 2. / 7, 2. / 5, 2. / 3, 2);
  const V other = hn::IfThenElse(x == all(0), all(-kInfinity), all(NAN));
  return hn::IfThenElse(x > all(0), hn::IfThenElse(x == all(kInfinity), x, usual), other);
}

HWY_INLINE V log_one_plus(V x) {
  return hn::IfThenElse(hn::Abs(x) < all(1e-5), x - x * x * all(0.5), natural_log(x + all(1)));
}

// sin(x + phase * pi).
HWY_INLINE V wave(V x, double phase) {
  constexpr double kPiHigh = 0x1.921fb544p1;
  constexpr double kPiLow = 0x1.0b4611a626331p-33;
  const V whole = x * all(1 / pi) + all(phase) + all(kRounder);
  const V turns = whole - all(kRounder) - all(phase);
  const V r = x - turns * all(kPiHigh) - turns * all(kPiLow);
  const V sine = r * series(r * r, 1. / 6227020800, -1. / 39916800, 1. / 362880, -1. / 5040, 1. / 120, -1. / 6, 1);
  return from_bits(hn::Xor(bits_of(sine), hn::ShiftLeft<63>(bits_of(whole))));
}

// atan2(y, x), where neither is negative: a multiple of pi / 4, and a rest within pi / 8.
HWY_INLINE V angle(V y, V x) {
  const V slope = all(std::numbers::sqrt2 - 1);
  const auto flat = y < x * slope;
  const auto steep = x < y * slope;
  const auto choose = [&](V if_flat, V between, V if_steep)
                          HWY_ATTR { return hn::IfThenElse(flat, if_flat, hn::IfThenElse(steep, if_steep, between)); };
  const V t = choose(y, y - x, hn::Neg(x)) / choose(x, y + x, y);
  return choose(all(0), all(pi / 4), all(pi / 2)) + t * series(t * t, 1. / 21, -1. / 19, 1. / 17, -1. / 15, 1. / 13,
                                                               -1. / 11, 1. / 9, -1. / 7, 1. / 5, -1. / 3, 1);
}

HWY_INLINE V error_function(V size) {
  const V x = hn::Min(size, all(4));
  // erf(x) / x on [0, 4], interpolated at Chebyshev points of x^2.
  return x * series(x * x * all(0.125) - all(1), 9.403816578637e-05, -0.0002464220145301, 0.0001732295034488,
                    -0.0003255196272795, 0.00141015289324, -0.002909712955972, 0.004774946220567, -0.008384044276093,
                    0.0143810387444, -0.02256255829311, 0.03305329169607, -0.04574431267503, 0.05988782958301,
                    -0.07473048679705, 0.0902089413428, -0.1077102928864, 0.1316751177758, -0.1765762358004,
                    0.3535309956434);
}

template <SpecialOp kOp>
HWY_INLINE V in_doubles(V x) {
  using enum SpecialOp;
  const V one = all(1);
  const V half = all(0.5);
  const V size = hn::Abs(x);
  const auto odd = [&](V of_size) HWY_ATTR { return hn::CopySign(of_size, x); };
  if constexpr (kOp == kExp2) return exp_less(x * all(kLn2), 0);
  if constexpr (kOp == kExpm1) return odd(exp_less(x, 1));
  if constexpr (kOp == kLog2) return natural_log(x) * all(std::numbers::log2e);
  if constexpr (kOp == kLog10) return natural_log(x) * all(std::numbers::log10e);
  if constexpr (kOp == kLog1p) return log_one_plus(x);
  if constexpr (kOp == kSin) return wave(x, 0);
  if constexpr (kOp == kCos) return wave(x, 0.5);
  if constexpr (kOp == kTan) return wave(x, 0) / wave(x, 0.5);
  if constexpr (kOp == kAsin) return odd(angle(size, hn::Sqrt(one - x * x)));
  if constexpr (kOp == kAtan) return odd(angle(size, one));
  if constexpr (kOp == kAtanh) return odd(half * log_one_plus((size + size) / (one - size)));
  if constexpr (kOp == kErf) return odd(error_function(size));
  if constexpr (kOp == kAcos) {
    const V of_size = angle(hn::Sqrt(one - x * x), size);
    return hn::IfThenElse(x < all(0), all(pi) - of_size, of_size);
  }
  if constexpr (kOp == kSinh || kOp == kCosh) {
    const V rise = exp_less(size, 1);
    return kOp == kSinh ? odd(half * (rise + rise / (rise + one))) : half * (rise + one + one / (rise + one));
  }
  if constexpr (kOp == kAsinh)
    return hn::IfThenElse(size < all(1e-5), x, odd(natural_log(size + hn::Sqrt(x * x + one))));
  if constexpr (kOp == kAcosh) return hn::IfThenElse(x < one, all(NAN), natural_log(x + hn::Sqrt(x * x - one)));
}

template <SpecialOp kOp>
HWY_NOINLINE Floats repair_far_lanes(Floats result, Floats x) {
  return lane_by_lane(result, x, [](float near, double at) {
    if (std::abs(at) < kWaveReach) return near;
    return static_cast<float>(kOp == SpecialOp::kSin ? sin(at) : kOp == SpecialOp::kCos ? cos(at) : tan(at));
  });
}

HWY_INLINE Floats sigmoid_from(Floats decay) { return like(decay, 1) / (decay + like(decay, 1)); }

// Far lanes of a wave are left wrong.
template <SpecialOp kOp>
HWY_INLINE Floats evaluate_near(Floats x) {
  if constexpr (kOp == SpecialOp::kSigmoid) {
    return sigmoid_from(exp_in_range<false>(within(hn::Neg(x), kExpReach)));
  } else {
    return to_floats(in_doubles<kOp>(upper_doubles(x)), in_doubles<kOp>(lower_doubles(x)));
  }
}

template <SpecialOp kOp>
void evaluate_all(float* out, const float* in, std::int64_t count) {
  const hn::DFromV<Floats> d;
  constexpr int kLanes = hn::MaxLanes(d);
  std::int64_t at = 0;
  if constexpr (kOp == SpecialOp::kSigmoid) {
    constexpr int kTogether = 4;
    for (; at + kTogether * kLanes <= count; at += kTogether * kLanes) {
      Abreast<Floats, kTogether> x;
#pragma GCC unroll 4
      for (int k = 0; k < kTogether; ++k) x.vectors[k] = hn::Neg(hn::LoadU(d, in + at + k * kLanes));
      // The limits take many of the steps: half, where there is no instruction to scale by.
      if (HWY_UNLIKELY(!have_normal_exps(x.vectors))) break;
      x = exp_in_range<false, true>(x);
#pragma GCC unroll 4
      for (int k = 0; k < kTogether; ++k) hn::StoreU(sigmoid_from(x.vectors[k]), d, out + at + k * kLanes);
    }
  }
  for (; at < count; at += 2 * kLanes) {
    const Floats x[] = {hn::LoadU(d, in + at), hn::LoadU(d, in + at + kLanes)};
    Floats y[] = {evaluate_near<kOp>(x[0]), evaluate_near<kOp>(x[1])};
#pragma GCC unroll 2
    for (int k = 0; k < 2; ++k) {
      if constexpr (kOp >= SpecialOp::kSin && kOp <= SpecialOp::kTan) {
        if (HWY_UNLIKELY(!hn::AllTrue(d, hn::Abs(x[k]) < like(x[k], kWaveReach))))
          y[k] = repair_far_lanes<kOp>(y[k], x[k]);
      }
      hn::StoreU(hn::IfThenElse(is_either_nan(x[k], y[k]), quiet_nan<Floats>(), y[k]), d, out + at + k * kLanes);
    }
  }
}

template <std::size_t... kOps>
constexpr auto table_of(std::index_sequence<kOps...> /*ops*/) {
  return std::array{&evaluate_all<static_cast<SpecialOp>(kOps)>...};
}

}  // namespace

Evaluator find_evaluator(SpecialOp op) {
  static constexpr auto kTable = table_of(std::make_index_sequence<kSpecialOpCount>());
  return kTable[static_cast<int>(op)];
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {

HWY_EXPORT(find_evaluator);

Evaluator evaluator_of(SpecialOp op) { return HWY_DYNAMIC_DISPATCH(find_evaluator)(op); }

}  // namespace tilehost::engine
#endif
