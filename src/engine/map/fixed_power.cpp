// pow on f32 with one small exponent. Tables made for that exponent take the place of a logarithm and an exponential:
// x is 2^(32 * high) * 2^low * middle * (1 + r), the powers of the first three are looked up, and the last is a series.
#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/map/fixed_power.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/power_rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

using E = Elements<float>;
using V = E::V;
constexpr int kEntries = PowerTables::kEntries;
constexpr double kHalfInterval = 0.5 / kEntries;
// Below this, what rounding takes from a product is no longer a normal float.
constexpr float kLeastResult = 0x1p-100F;

// Of each equal part of [1, 2).
struct Middles {
  double inverse[kEntries] = {};
  double log[kEntries] = {};

  constexpr Middles() {
    for (int at = 0; at < kEntries; ++at) {
      const double middle = 1 + (2 * at + 1) * kHalfInterval;
      inverse[at] = 1 / middle;
      log[at] = PowerTables::series_log(middle);
    }
  }
};
constexpr Middles kMiddles;

// For |x| up to 3, to 44 bits.
HWY_INLINE double exp_of_small(double x) {
  x *= 1.0 / 16;
  double sum = 1;
#pragma GCC unroll 10
  for (int power = 10; power > 0; --power) sum = 1 + sum * (x * (1.0 / power));
#pragma GCC unroll 4
  for (int squaring = 0; squaring < 4; ++squaring) sum *= sum;
  return sum;
}

// Each number is value * (1 + error).
struct alignas(64) Numbers {
  PowerTables::Column value;
  PowerTables::Column error;

  template <typename Function>
  HWY_INLINE explicit Numbers(const Function& exact_at) {
    for (int at = 0; at < kEntries; ++at) {
      const double exact = exact_at(at);
      value[at] = static_cast<float>(exact);
      error[at] = static_cast<float>(exact - value[at]) / value[at];
    }
  }
};

// The powers of 2^y that an exponent's low 5 bits stand for, and those for its other bits and the sign. The second are
// NaN for a base that is negative or may be no normal number, and where a float would not do.
struct PowersOfTwo {
  double low[kEntries];
  double high[kEntries];

  HWY_INLINE explicit PowersOfTwo(double y) {
    constexpr int kOne = 16;  // Where `low` holds it.
    const double up = exp_of_small(y * kLn2);
    const double down = 1 / up;
    low[kOne] = 1;
    for (int at = kOne + 1; at < kEntries; ++at) low[at] = low[at - 1] * up;
    for (int at = kOne - 1; at >= 0; --at) low[at] = low[at + 1] * down;
    std::fill_n(high, kEntries, NAN);
    const double step = 1 / (low[0] * low[0]);
    double power = low[1] / (step * step);
    for (int at = 1; at < 7; ++at, power *= step) {
      if (power >= kLeastResult && power <= 1 / kLeastResult) high[at] = power;
    }
  }
};

class FixedPower {
 public:
  HWY_INLINE explicit FixedPower(double y) : FixedPower(y, PowersOfTwo(y)) {}

  // Right if it is at least kLeastResult.
  HWY_INLINE V of(V x) const {
    const hn::RebindToUnsigned<E::D> words;
    const auto bits = hn::BitCast(words, x);
    const auto index = [](auto shifted) HWY_ATTR { return hn::BitCast(hn::RebindToSigned<E::D>(), shifted); };
    const auto part = index(hn::ShiftRight<PowerTables::kIndexShift>(bits));
    const auto low = index(hn::ShiftRight<23>(bits));
    const auto high = index(hn::ShiftRight<28>(bits));
    const auto within =
        hn::OrAnd(hn::BitCast(words, like(x, 1)), bits, like(bits, (1 << PowerTables::kIndexShift) - 1));
    const V from_middle = hn::BitCast(E::D(), within) - like(x, 1 + kHalfInterval);

    // (1 + r)^y is 1 + linear + rest.
    const V slope = look_up(slopes_.value, part);
    const V linear = from_middle * slope;
    const V linear_low = fused(linear, look_up(slopes_.error, part), lost_from(linear, from_middle, slope));
    const V rest =
        fused(linear * linear, polynomial(linear, series_[3], series_[2], series_[1], series_[0]), linear_low);

    const V of_low = look_up(lows_.value, low);
    const V of_high = look_up(highs_.value, high);
    const V of_middle = look_up(middles_.value, part);
    const V of_twos = of_low * of_high;
    const V product = of_twos * of_middle;
    const V lost = fused(lost_from(of_twos, of_low, of_high), of_middle, lost_from(product, of_twos, of_middle));
    const V error = look_up(lows_.error, low) + look_up(highs_.error, high) + look_up(middles_.error, part);
    const V product_low = fused(product, error, lost);

    const V most = fused(product, linear, product);
    const V most_low = fused(product, linear, product - most) + fused(product_low, linear, product_low);
    return most + fused(product, rest, most_low);
  }

 private:
  HWY_INLINE FixedPower(double y, const PowersOfTwo& twos)
      : slopes_([y](int at) HWY_ATTR { return y * kMiddles.inverse[at]; }),
        middles_([y](int at) HWY_ATTR { return exp_of_small(y * kMiddles.log[at]); }),
        lows_([&](int at) HWY_ATTR { return twos.low[at]; }),
        highs_([&](int at) HWY_ATTR { return twos.high[at]; }) {
    // The binomial series in y * r, from the square on. Its sixth power is spread over the fourth and the second.
    double terms[5];
    double term = 1;
    const double inverse = 1 / y;
    for (int power = 2; power <= 6; ++power) terms[power - 2] = term *= (y - power + 1) * inverse / power;
    const double reach = y * y * kHalfInterval * kHalfInterval;
    terms[2] += terms[4] * 1.5 * reach;
    terms[0] -= terms[4] * 0.5625 * reach * reach;
    std::copy_n(terms, 4, series_);
  }

  Numbers slopes_;
  Numbers middles_;
  Numbers lows_;
  Numbers highs_;
  float series_[4];
};

HWY_NOINLINE V repaired(V result, V x, V y) {
  return hn::IfThenElse(result >= like(x, kLeastResult), result, evaluate<Pow, E>(x, y));
}

}  // namespace

HWY_FLATTEN void fixed_power_rows(const Rows& rows, float exponent) {
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  const E::D d;
  const Rows job = rows;
  const FixedPower power(exponent);
  const V least = hn::Set(d, kLeastResult);
  const std::int64_t whole = job.whole_vectors(E::kLanes) * kStep;
  for (std::int64_t row = 0; row < job.rows; ++row) {
    const Source in = {job.in[0].base + row * job.in[0].row_stride, job.in[0].wrap};
    std::byte* const out = job.out + row * job.out_row_stride;
    const auto map_one = [&](std::int64_t at, auto... lanes) HWY_ATTR {
      const V x = E::load(in.at(at), lanes...);
      const V result = power.of(x);
      E::store(HWY_LIKELY(hn::AllTrue(d, result >= least)) ? result : repaired(result, x, hn::Set(d, exponent)),
               out + at, lanes...);
    };
    for (std::int64_t at = 0; at < whole; at += kStep) map_one(at);
    for (std::int64_t at = whole; at < job.length * E::kSize; at += kStep) map_one(at, job.lanes_from(at / E::kSize));
  }
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
