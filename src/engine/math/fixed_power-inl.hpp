// pow on f32 lanes with one fractional exponent y. Tables made for y take the place of a logarithm and an exponential:
// x is some factors times 1 + r, the powers of the factors are looked up, and that of the last is a series.
//
// finish(start(x)) is right if it is at least kLeastResult.
#if defined(TILEHOST_ENGINE_MATH_FIXED_POWER_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_MATH_FIXED_POWER_INL_HPP
#undef TILEHOST_ENGINE_MATH_FIXED_POWER_INL_HPP
#else
#define TILEHOST_ENGINE_MATH_FIXED_POWER_INL_HPP
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "tilehost/engine/map/elements-inl.hpp"
#include "tilehost/engine/math/power-inl.hpp"
#include "tilehost/engine/per_thread.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE::fixed_power {

using D = Elements<float>::D;
using V = hn::Vec<D>;
using Words = hn::Vec<hn::RebindToUnsigned<D>>;
inline constexpr int kEntries = PowerTables::kEntries;
inline constexpr double kHalfInterval = 0.5 / kEntries;
// Below this, what rounding takes from a product is no longer a normal float.
inline constexpr float kLeastResult = 0x1p-100F;

// The points that an operand is measured from.
struct Points {
  double inverse[kEntries] = {};
  double log[kEntries] = {};

  template <typename Function>
  constexpr explicit Points(const Function& point_at) {
    for (int at = 0; at < kEntries; ++at) {
      inverse[at] = 1 / point_at(at);
      log[at] = PowerTables::series_log(point_at(at));
    }
  }
};

constexpr double middle_of(int part) { return 1 + (2 * part + 1) * kHalfInterval; }
inline constexpr Points kMiddles(middle_of);

// About 1 over each middle, in so few bits that x * inverse - 1 is exact.
constexpr double short_inverse_of(int part) { return PowerTables::nearest_multiple(1 / middle_of(part), 0x1p-6); }
inline constexpr Points kNearMiddles([](int part) { return 1 / short_inverse_of(part); });

// Steps to either side of 1, by their count in two's complement.
inline constexpr double kFineStep = 0x1p-9;
inline constexpr Points kFineSteps([](int at) { return 1 + (at < kEntries / 2 ? at : at - kEntries) * kFineStep; });

// For |x| up to 3 with 4 squarings, to 44 bits. Each further one doubles that range and loses a bit.
template <int kSquarings>
HWY_INLINE double exp_of_small(double x) {
  x *= 1.0 / (1 << kSquarings);
  double sum = 1;
#pragma GCC unroll 10
  for (int power = 10; power > 0; --power) sum = 1 + sum * (x * (1.0 / power));
#pragma GCC unroll 8
  for (int squaring = 0; squaring < kSquarings; ++squaring) sum *= sum;
  return sum;
}

// Stands for value * (1 + error).
struct Number {
  V value;
  V error;
};

class Numbers {
 public:
  template <typename Function>
  HWY_INLINE explicit Numbers(const Function& exact_at) {
    for (int at = 0; at < kEntries; ++at) {
      const double exact = exact_at(at);
      const auto value = static_cast<float>(exact);
      columns_.set(at, value, static_cast<float>(exact - value) / value);
    }
  }

  // By the low five bits of each word.
  template <typename AnyVector>
  HWY_INLINE Number operator[](AnyVector words) const {
    const auto [value, error] = columns_[hn::BitCast(hn::RebindToSigned<D>(), words)];
    return {value, error};
  }

  float error_at(int at) const { return columns_.second_at(at); }
  void set_exact(int at, float value) { columns_.set(at, value, 0); }

 private:
  ColumnPair columns_;
};

HWY_INLINE double if_usable(double power) { return power >= kLeastResult && power <= 1 / kLeastResult ? power : NAN; }

// The powers of `up`, from -16 on.
struct Ladder {
  double rungs[kEntries];

  HWY_INLINE explicit Ladder(double up) {
    constexpr int kOne = kEntries / 2;
    const double down = 1 / up;
    rungs[kOne] = 1;
    for (int at = kOne + 1; at < kEntries; ++at) rungs[at] = rungs[at - 1] * up;
    for (int at = kOne - 1; at >= 0; --at) rungs[at] = rungs[at + 1] * down;
  }
};

// What multiplies the rungs, by the sign and the exponent's top bits: NaN for a base that is negative or may be no
// normal number.
HWY_INLINE Numbers highs_of(const Ladder& lows) {
  double highs[kEntries];
  std::fill_n(highs, kEntries, NAN);
  const double step = 1 / (lows.rungs[0] * lows.rungs[0]);
  double power = lows.rungs[1] / (step * step);
  for (int at = 1; at < 7; ++at, power *= step) highs[at] = if_usable(power);
  return Numbers([&](int at) HWY_ATTR { return highs[at]; });
}

HWY_INLINE Numbers slopes_at(const Points& points, double y) {
  return Numbers([&](int at) HWY_ATTR { return y * points.inverse[at]; });
}

template <int kSquarings>
HWY_INLINE Numbers powers_of(const Points& points, double y) {
  return Numbers([&](int at) HWY_ATTR { return exp_of_small<kSquarings>(y * points.log[at]); });
}

// A name with `_low` holds what rounding took from its namesake.
struct Factors {
  V product;
  V product_low;
  V linear;  // y * r
  V linear_low;
};

HWY_INLINE Factors factors_of(Number a, Number b, Number c, V distance, Number slope) {
  const V pair = a.value * b.value;
  const V product = pair * c.value;
  const V lost = fused(lost_from(pair, a.value, b.value), c.value, lost_from(product, pair, c.value));
  const V linear = distance * slope.value;
  return {product, fused(product, a.error + b.error + c.error, lost), linear,
          fused(linear, slope.error, lost_from(linear, distance, slope.value))};
}

// The coefficients of (1 + r)^y as a series in y * r, from the square to the sixth power.
HWY_INLINE std::array<double, 5> binomial_terms(double y) {
  std::array<double, 5> terms{};
  double term = 1;
  const double inverse = 1 / y;
  for (int power = 2; power <= 6; ++power) terms[power - 2] = term *= (y - power + 1) * inverse / power;
  return terms;
}

// That series, for |r| up to `reach`.
class Series {
 public:
  HWY_INLINE Series(double y, double reach) {
    // The sixth power is spread over the fourth and the second.
    auto terms = binomial_terms(y);
    const double square = y * y * reach * reach;
    terms[2] += terms[4] * 1.5 * square;
    terms[0] -= terms[4] * 0.5625 * square * square;
    std::copy_n(terms.begin(), 4, terms_);
  }

  HWY_INLINE V finish(Factors factors) const {
    const auto [product, product_low, linear, linear_low] = factors;
    // The series is 1 + linear + rest.
    const V rest = fused(linear * linear, polynomial(linear, terms_[3], terms_[2], terms_[1], terms_[0]), linear_low);
    const V most = fused(product, linear, product);
    const V most_low = fused(product, linear, product - most) + fused(product_low, linear, product_low);
    return most + fused(product, rest, most_low);
  }

 private:
  float terms_[4];
};

// The low bits of x as a number from 1 on.
template <int kBits>
HWY_INLINE V fraction_of(Words x) {
  return hn::BitCast(D(), hn::OrAnd(like(x, numeric::bits_of(1.0F)), x, like(x, (1 << kBits) - 1)));
}

// For -3 to 4: x is 2^(32 * high) * 2^low * middle * (1 + r).
class SmallPower : public Series {
 public:
  HWY_INLINE explicit SmallPower(double y) : SmallPower(y, Ladder(exp_of_small<4>(y * kLn2))) {}

  HWY_INLINE Factors start(V base) const {
    const Words x = hn::BitCast(hn::DFromV<Words>(), base);
    const Words part = hn::ShiftRight<PowerTables::kIndexShift>(x);
    const V from_middle = fraction_of<PowerTables::kIndexShift>(x) - like(base, 1 + kHalfInterval);
    return factors_of(lows_[hn::ShiftRight<23>(x)], highs_[hn::ShiftRight<28>(x)], middles_[part], from_middle,
                      slopes_[part]);
  }

 private:
  HWY_INLINE SmallPower(double y, const Ladder& lows)
      : Series(y, kHalfInterval),
        slopes_(slopes_at(kMiddles, y)),
        middles_(powers_of<4>(kMiddles, y)),
        lows_([&](int at) HWY_ATTR { return lows.rungs[at]; }),
        highs_(highs_of(lows)) {}

  Numbers slopes_;
  Numbers middles_;
  Numbers lows_;
  Numbers highs_;
};

// Up to 64 in size: x is 2^twos * middle * fine * (1 + r). Such an exponent leaves room for fewer binades, and needs a
// smaller r.
class LargePower : public Series {
 public:
  HWY_INLINE explicit LargePower(double y) : LargePower(y, Ladder(exp_of_small<8>(y * kLn2))) {}

  HWY_INLINE Factors start(V base) const {
    const Words x = hn::BitCast(hn::DFromV<Words>(), base);
    const Words part = hn::ShiftRight<PowerTables::kIndexShift>(x);
    const Words binade = hn::Min(hn::ShiftRight<23>(x) - like(x, 127 - kEntries / 2), like(x, kEntries - 1));
    const V inverse = inverses_[part].value;
    const V from_one = fused(fraction_of<23>(x), inverse, like(inverse, -1));
    // Next to the rounder, floats are a step apart, and the low bits count those steps.
    const V rounder = like(inverse, 0x1.8p23 * kFineStep);
    const V shifted = from_one + rounder;
    const Words step = hn::BitCast(hn::DFromV<Words>(), shifted);
    return factors_of(twos_[binade], middles_[part], fines_[step], from_one - (shifted - rounder), slopes_[step]);
  }

 private:
  HWY_INLINE LargePower(double y, const Ladder& twos)
      : Series(y, kFineStep / 2),
        inverses_(slopes_at(kNearMiddles, 1)),
        slopes_(slopes_at(kFineSteps, y)),
        fines_(powers_of<4>(kFineSteps, y)),
        middles_(powers_of<8>(kNearMiddles, y)),
        twos_([&](int at) HWY_ATTR { return at < kEntries - 1 ? if_usable(twos.rungs[at]) : NAN; }) {}

  Numbers inverses_;
  Numbers slopes_;
  Numbers fines_;
  Numbers middles_;
  Numbers twos_;  // The last stands for every base out of range.
};

// Making tables takes as long as mapping a thousand elements, and a kernel keeps to its exponent.
template <typename Power>
HWY_NOINLINE HWY_FLATTEN const Power& tables_for(float exponent) {
  auto& tables = of_latest<std::optional<Power>>(exponent);
  if (!tables) tables = Power(exponent);
  return *tables;
}

}  // namespace tilehost::engine::HWY_NAMESPACE::fixed_power
HWY_AFTER_NAMESPACE();

#endif
