// pow on f32 lanes. The exponential magnifies the logarithm's error a hundredfold, so f32 alone is too coarse: usual
// operands take tables and pairs of floats, and the others doubles. Each lane's path depends on that lane alone.
#if defined(TILEHOST_ENGINE_MATH_POWER_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_MATH_POWER_INL_HPP
#undef TILEHOST_ENGINE_MATH_POWER_INL_HPP
#else
#define TILEHOST_ENGINE_MATH_POWER_INL_HPP
#endif

#include <hwy/highway.h>

#include <bit>
#include <cstdlib>

#include "tilehost/engine/math/power_tables.hpp"
#include "tilehost/engine/math/transcendental-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

// In a column of PowerTables, by the low bits of each index.
template <typename Indices>
HWY_INLINE auto look_up(const float* column, Indices index) {
  const hn::Rebind<float, hn::DFromV<Indices>> d;
#if TILEHOST_AVX512
  return decltype(hn::Zero(d)){
      _mm512_permutex2var_ps(hn::Load(d, column).raw, index.raw, hn::Load(d, column + 16).raw)};
#elif TILEHOST_AVX2
  // Several times quicker than a gather. A blend goes by the sign bit.
  const auto eight = [&](int first)
                         HWY_ATTR { return _mm256_permutevar8x32_ps(hn::Load(d, column + first).raw, index.raw); };
  const __m256 by_eights = _mm256_castsi256_ps(hn::ShiftLeft<28>(index).raw);
  const __m256 by_sixteens = _mm256_castsi256_ps(hn::ShiftLeft<27>(index).raw);
  return decltype(hn::Zero(d)){_mm256_blendv_ps(_mm256_blendv_ps(eight(0), eight(8), by_eights),
                                                _mm256_blendv_ps(eight(16), eight(24), by_eights), by_sixteens)};
#else
  return hn::GatherIndex(d, column, hn::And(index, like(index, PowerTables::kEntries - 1)));
#endif
}

// Two columns that are looked up together.
class alignas(64) ColumnPair {
 public:
  using V = Elements<float>::V;
  struct Both {
    V first;
    V second;
  };

  constexpr void set(int at, float first, float second) {
    entries_[place_of(at, 0)] = first;
    entries_[place_of(at, 1)] = second;
  }
  constexpr float second_at(int at) const { return entries_[place_of(at, 1)]; }

  static constexpr ColumnPair of(const PowerTables::Column& first, const PowerTables::Column& second) {
    ColumnPair pair = {};
    for (int at = 0; at < PowerTables::kEntries; ++at) pair.set(at, first[at], second[at]);
    return pair;
  }

  // By the low bits of each index.
  template <typename Indices>
  HWY_INLINE Both operator[](Indices index) const {
#if TILEHOST_AVX2 && !TILEHOST_AVX512
    // One load for each lane is quicker than the permutes of two columns.
    HWY_ALIGN hn::TFromV<Indices> places[8];
    hn::Store(hn::And(index, like(index, PowerTables::kEntries - 1)), hn::DFromV<Indices>(), places);
    asm("" : "+m"(places));
    const auto at = [&](int lane) HWY_ATTR {
      return _mm256_broadcast_sd(reinterpret_cast<const double*>(entries_) + static_cast<std::uint32_t>(places[lane]));
    };
    const auto four = [&](int lane) HWY_ATTR {
      return _mm256_castpd_ps(_mm256_blend_pd(_mm256_blend_pd(at(lane), at(lane + 1), 0b1010),
                                              _mm256_blend_pd(at(lane + 4), at(lane + 5), 0b1010), 0b1100));
    };
    const __m256 pairs[] = {four(0), four(2)};
    return {{_mm256_shuffle_ps(pairs[0], pairs[1], 0x88)}, {_mm256_shuffle_ps(pairs[0], pairs[1], 0xdd)}};
#else
    return {look_up(entries_, index), look_up(entries_ + PowerTables::kEntries, index)};
#endif
  }

 private:
  static constexpr int place_of(int at, int column) {
    return TILEHOST_AVX2 && !TILEHOST_AVX512 ? 2 * at + column : at + column * PowerTables::kEntries;
  }

  float entries_[2 * PowerTables::kEntries];
};

inline constexpr ColumnPair kLogs = ColumnPair::of(kPowerTables.log, kPowerTables.log_low);
inline constexpr ColumnPair kRoots = ColumnPair::of(kPowerTables.root, kPowerTables.root_error);

// A normal x as 2^(twos / kExponentUnit) * (1 + rest) / kPowerTables.inverse[index], exactly. |rest| is below 0.027.
template <typename V>
struct Reduced {
  using Bits = hn::RebindToSigned<hn::DFromV<V>>;

  HWY_INLINE explicit Reduced(V x) {
    constexpr float kLeast = numeric::float_of(PowerTables::kLeastBits);
    index = hn::ShiftRight<PowerTables::kIndexShift>(hn::BitCast(Bits(), x) - hn::BitCast(Bits(), like(x, kLeast)));
    rest = fused(split_normal(x, kLeast, twos), look_up(kPowerTables.inverse, index), like(x, -1));
  }

  V twos;
  V rest;
  hn::Vec<Bits> index;
};

// What rounding took from a product.
template <typename V>
HWY_INLINE V lost_from(V product, V a, V b) {
  return TILEHOST_AVX2 ? hn::MulSub(a, b, product) : fused(a, b, hn::Neg(product));
}

inline constexpr float kLargestPairedExponent = 128;

// A name with `_low` holds what rounding took from its namesake.
template <typename V>
struct PairedLog {
  V log;
  V log_low;
};

// For a normal x.
template <typename V>
HWY_INLINE PairedLog<V> paired_log(V x) {
  const Reduced<V> parts(x);
  const V r = parts.rest;
  const V minus_half = r * like(x, -0.5);
  const V curve = fused(minus_half, r, r);
  const V cubic = polynomial(r, 1.0F / 3, -2.0F / 5, 0.5F, -2.0F / 3);
  const V curve_low = fused(minus_half * r * r, cubic, fused(minus_half, r, r - curve));
  constexpr double kLn2High = PowerTables::coarse(kLn2);
  const auto [near, near_low] = kLogs[parts.index];
  const V base = fused(parts.twos, like(x, kLn2High / kExponentUnit), near);
  const V base_low = fused(parts.twos, like(x, (kLn2 - kLn2High) / kExponentUnit), near_low);
  const V log = base + curve;
  return {log, (base - log + curve) + (base_low + curve_low)};
}

// For |y| up to kLargestPairedExponent, if the result is normal.
template <typename V>
HWY_INLINE V paired_power(PairedLog<V> base, V y) {
  const auto [log, log_low] = base;
  // Next to the rounder, floats are 1/32 apart, and the low bits count those steps.
  const V power = y * log;
  const V rounder = like(y, 0x1.8p18);
  const V shifted = fused(power, like(y, 1 / kLn2), rounder);
  const V twos = shifted - rounder;
  const auto step = hn::BitCast(typename Reduced<V>::Bits(), shifted);
  const auto [root, root_error] = kRoots[step];
  constexpr float kLn2Rounded = kLn2;
  const V rest = fused(twos, like(y, -kLn2Rounded), power);
  const V power_low = fused(y, log_low, lost_from(power, y, log));
  const V rest_low = power_low + fused(twos, like(y, kLn2Rounded - kLn2), root_error);

  const V sum = rest + rest_low;
  const V beyond_linear = fused(sum * sum, polynomial(sum, 1.0F / 24, 1.0F / 6, 0.5F), rest_low);
  const V linear = fused(root, rest, root);
  const V mantissa = linear + fused(root, beyond_linear, fused(root, rest, root - linear));
  // AVX-512 scales by the floor of any number.
  return scale(mantissa, TILEHOST_AVX512 ? twos : hn::Floor(within(twos, 200)));
}

inline constexpr float kLargestWholeExponent = 64;

template <typename V>
HWY_INLINE V by_squaring(V x, unsigned power) {
  V result = x;
  for (unsigned bit = std::bit_floor(power) / 2; bit != 0; bit /= 2) {
    result = result * result;
    if ((power & bit) != 0) result = result * x;
  }
  return result;
}

// For a whole power other than 0, up to kLargestWholeExponent in size. Products of doubles get every special case
// right by themselves.
template <typename V>
HWY_INLINE V whole_power(V x, int power) {
  const auto lower = by_squaring(lower_doubles(x), std::abs(power));
  const auto upper = by_squaring(upper_doubles(x), std::abs(power));
  return power > 0 ? to_floats(upper, lower) : to_floats(like(upper, 1) / upper, like(lower, 1) / lower);
}

// On doubles, where not every target can fuse. The even and odd powers run side by side to shorten the chain.
template <typename Doubles, std::size_t kCount>
HWY_INLINE Doubles wide_polynomial(Doubles x, const double (&highest_first)[kCount]) {
  static_assert(kCount % 2 == 1);
  const Doubles square = x * x;
  Doubles even = like(x, highest_first[0]);
  Doubles odd = like(x, highest_first[1]);
#pragma GCC unroll 4
  for (std::size_t at = 2; at < kCount; at += 2) {
    even = even * square + like(x, highest_first[at]);
    if (at + 1 < kCount) odd = odd * square + like(x, highest_first[at + 1]);
  }
  return odd * x + even;
}

// (fraction * 2^twos)^y.
template <typename Doubles>
HWY_INLINE Doubles wide_power(Doubles fraction, Doubles twos, Doubles y) {
  // 2 atanh(s) / (s ln 2) on [0, 0.1716], in s^2; and (2^r - 1) / r on [-1/2, 1/2].
  constexpr double kLog2[] = {0.34078302774725094, 0.4116699133664621, 0.5770836308583058, 0.9617966731055432,
                              2.885390081790271};
  constexpr double kExp2[] = {1.5196150618513694e-05, 0.00015466756697088283, 0.0013333935083083314,
                              0.009618038130640492,   0.05550410365954025,    0.2402265106657347,
                              0.6931471807045454};
  const Doubles one = like(y, 1);
  const Doubles s = (fraction - one) / (fraction + one);
  const Doubles power = hn::Min(hn::Max(y * (twos + s * wide_polynomial(s * s, kLog2)), like(y, -160)), like(y, 130));
  // The low bits of this sum are the exponent field of the nearest whole power.
  const Doubles rounder = like(y, 0x1.8p52 + 1023);
  const Doubles shifted = power + rounder;
  const Doubles rest = power - (shifted - rounder);
  const hn::DFromV<Doubles> d;
  const Doubles whole = hn::BitCast(d, hn::ShiftLeft<52>(hn::BitCast(hn::RebindToUnsigned<decltype(d)>(), shifted)));
  return (rest * wide_polynomial(rest, kExp2) + one) * whole;
}

// The magnitude of x^y wherever usual_power_holds().
template <typename V>
HWY_INLINE V usual_power(V x, V y) {
  return paired_power(paired_log(hn::Abs(x)), y);
}

template <typename V>
HWY_INLINE auto usual_power_holds(V result, V size, V y) {
  return hn::And(is_normal(size), hn::And(hn::Abs(y) <= like(y, kLargestPairedExponent), result >= like(y, 0x1p-126)));
}

// x^y with every special case, given usual_power().
template <typename V>
HWY_NOINLINE V any_power(V result, V x, V y) {
  const V one = like(x, 1);
  const auto holds = usual_power_holds(result, hn::Abs(x), y);
  if (!hn::AllTrue(hn::DFromV<V>(), holds)) {
    V twos;
    const V fraction = split_twos(hn::Abs(x), 0.70710678F, twos);
    twos = twos * like(x, 1 / kExponentUnit);
    const V wide = to_floats(wide_power(upper_doubles(fraction), upper_doubles(twos), upper_doubles(y)),
                             wide_power(lower_doubles(fraction), lower_doubles(twos), lower_doubles(y)));
    result = hn::IfThenElse(hn::Abs(x) == one, one, hn::IfThenElse(holds, result, wide));
  }
  const V half_y = y * like(y, 0.5);
  const auto whole = hn::Trunc(y) == y;
  result = hn::IfThenElse(hn::AndNot(hn::Trunc(half_y) == half_y, whole), hn::CopySign(result, x), result);
  const auto complex = hn::AndNot(whole, hn::And(hn::Lt(x, like(x, 0)), hn::Gt(x, like(x, -kInfinity))));
  result = hn::IfThenElse(hn::Or(complex, hn::Or(hn::IsNaN(x), hn::IsNaN(y))), quiet_nan<V>(), result);
  return hn::IfThenElse(hn::Or(x == one, y == like(y, 0)), one, result);
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
