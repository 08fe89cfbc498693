// The end of a float stage: rounds, limits and stores.
#if defined(TILEHOST_ENGINE_CONVERT_WRITER_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_CONVERT_WRITER_INL
#undef TILEHOST_ENGINE_CONVERT_WRITER_INL
#else
#define TILEHOST_ENGINE_CONVERT_WRITER_INL
#endif

#include <type_traits>

#include "tilehost/engine/convert/byte_floats-inl.hpp"
#include "tilehost/engine/convert/elements-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {

inline constexpr std::int64_t kWidth = hn::MaxLanes(Floats());
inline constexpr int kGroupVectors = 4;

// Calls `visit(vector, k)`. An array that a lambda captured would not stay in registers.
template <int kFirst = 0, typename V, int kCount, typename Function>
HWY_INLINE void for_each_of(V (&vectors)[kCount], const Function& visit) {
  visit(vectors[kFirst], kFirst);
  if constexpr (kFirst + 1 < kCount) for_each_of<kFirst + 1>(vectors, visit);
}

template <int kFirst = 0, typename From, typename To, int kCount, typename Function>
HWY_INLINE void transform(const From (&from)[kCount], To (&to)[kCount], const Function& function) {
  to[kFirst] = function(from[kFirst]);
  if constexpr (kFirst + 1 < kCount) transform<kFirst + 1>(from, to, function);
}

constexpr bool is_one_way(Rounding rounding) {
  return rounding >= Rounding::kTowardZero && rounding <= Rounding::kDown;
}

// The nearest integer to min(value, high). NaN gives 0, and anything below the range of i32 its lowest value.
HWY_INLINE IntVec nearest_up_to(FloatVec value, FloatVec high) {
#if TILEHOST_AVX512
  return {_mm512_maskz_cvtps_epi32(hn::Eq(value, value).raw, hn::Min(value, high).raw)};
#elif TILEHOST_AVX2
  return {_mm256_cvtps_epi32(hn::Min(nan_to_zero(value), high).raw)};
#else
  return hn::NearestInt(hn::Min(nan_to_zero(value), high));
#endif
}

// A float whose low 16 bits as an integer are all ones, like those of the largest i64.
inline constexpr float kAllOnes = 0xffffff;

// Something with the same low 16 bits once rounded, and within the range of f16.
HWY_INLINE FloatVec reduce_for_wrapping(FloatVec value) {
  const Floats d;
  const FloatVec multiple = hn::Mul(hn::Round(hn::Mul(value, hn::Set(d, 0x1p-16F))), hn::Set(d, 0x1p16F));
  return hn::IfThenElse(hn::Ge(value, hn::Set(d, 0x1p63F)), hn::Set(d, kAllOnes), hn::Sub(value, multiple));
}

#if TILEHOST_AVX2
using ShortVec = hn::Vec<hn::ScalableTag<std::int16_t>>;

// Saturates, and leaves the lanes in an order that store_shorts() undoes.
HWY_INLINE ShortVec shortened(IntVec first, IntVec second) {
  return {TILEHOST_WIDEST(packs_epi32)(first.raw, second.raw)};
}

HWY_INLINE void store_shorts(ShortVec first, ShortVec second, bool is_unsigned, std::byte* to) {
  const WordVec words[] = {hn::BitCast(Words(), first), hn::BitCast(Words(), second)};
  lanes::store(quads_in_order(is_unsigned ? packed(words[0], words[1]) : packed_signs(words[0], words[1])), Bytes(),
               to);
}

// A NaN, or a value beyond i32, gives the lowest integer.
template <bool kTruncates>
HWY_INLINE IntVec converted(FloatVec value) {
#if TILEHOST_AVX512
  constexpr int kMode = kTruncates ? _MM_FROUND_TO_ZERO : _MM_FROUND_TO_NEAREST_INT;
  return {_mm512_maskz_cvt_roundps_epi32(0xffff, value.raw, kMode | _MM_FROUND_NO_EXC)};
#else
  return {kTruncates ? _mm256_cvttps_epi32(value.raw) : _mm256_cvtps_epi32(value.raw)};
#endif
}

// Saturating after rounding takes half the steps, and leaves the units that convert alone.
HWY_INLINE void store_finite_f16(FloatVec first, FloatVec second, std::byte* to) {
  const hn::ScalableTag<std::uint16_t> d;
  const auto codes = hn::Combine(d, lanes::narrow_f16(Floats(), second), lanes::narrow_f16(Floats(), first));
  const auto is_infinite = hn::And(codes, hn::Set(d, 0x7fff)) == hn::Set(d, 0x7c00);
  lanes::store(codes + hn::VecFromMask(d, is_infinite), d, to);
}
#endif

// `kSmall` says that every finite value is within the range of f16.
template <DType kTo, bool kSmall>
class Writer {
 public:
  HWY_INLINE explicit Writer(const Pass& pass)
      : encoder_(pass.rounding, pass.overflow), rounding_(pass.rounding), in_pairs_(pass.writes_pairs) {
    if constexpr (kNarrow) {
      wraps_ = pass.overflow == Overflow::kWrap;
      const Limits first = wraps_ ? Limits{INT32_MIN, static_cast<std::int64_t>(kAllOnes)} : pass.rounded_limits;
      const Limits second = wraps_ ? Limits{INT32_MIN, INT32_MAX} : pass.limits;
      has_zero_point_ = pass.has_zero_point;
      high_ = hn::Set(Floats(), static_cast<float>(first.high));
      low_ = hn::Set(Ints(), static_cast<std::int32_t>(first.low));
      negative_high_ = first.high < 0;
      whole_high_ = hn::Set(Ints(), wraps_ ? INT32_MAX : static_cast<std::int32_t>(first.high));
      const auto spans_type = [](Limits limits) {
        return limits.low <= hwy::LimitsMin<Stored<kTo>>() && limits.high >= hwy::LimitsMax<Stored<kTo>>();
      };
      packing_limits_ = wraps_ || spans_type(first);
      whole_range_ = spans_type(second);
      short_limits_ = !wraps_ && first.low >= -kShortReach && first.high <= kShortReach;
      lowest_ = hn::Set(Ints(), static_cast<std::int32_t>(second.low));
      highest_ = hn::Set(Ints(), static_cast<std::int32_t>(second.high));
#if TILEHOST_AVX2
      short_low_ = shortened(low_, low_);
      short_high_ = shortened(whole_high_, whole_high_);
#endif
    } else if constexpr (kTo != DType::kI32) {
      constexpr float kLargest = numeric::largest_finite(kTo);
      saturates_ = pass.overflow == Overflow::kSaturate && pass.is_last;
      high_ = hn::Set(Floats(), kLargest);
    }
  }

  // `add_zero_points(whole)`, unless null, adds them to an array of vectors. With `within_i32`, the caller
  // knows that no value is a NaN or beyond that type.
  template <int kCount, typename Count, typename Adder>
  HWY_INLINE void write(FloatVec (&values)[kCount], std::byte* to, Count count, const Adder& add_zero_points,
                        [[maybe_unused]] bool within_i32 = false) const {
    if constexpr (kNarrow) {
      IntVec whole[kCount];
      bool limited = false;
#if TILEHOST_AVX2
      if constexpr (kCount == kGroupVectors) {
        limited = convert_in_range(values, whole, within_i32);
        if (HWY_LIKELY(limited)) {
          if constexpr (kPacks<kCount>) {
            if (packing_limits_ && !has_zero_point_) return store_narrow(whole, to, count);
            if (short_limits_) return limit_and_store_as_words(whole, to, add_zero_points);
          }
          for_each_of(whole, [&](IntVec& v, int) HWY_ATTR { v = hn::Max(hn::Min(v, whole_high_), low_); });
        }
      }
#endif
      if (!limited) round_and_limit(values, whole);
      if constexpr (!std::is_null_pointer_v<Adder>) {
        if (has_zero_point_) {
          add_zero_points(whole);
          for_each_of(whole, [&](IntVec& v, int) HWY_ATTR { v = hn::Min(hn::Max(v, lowest_), highest_); });
        }
      }
      store_narrow(whole, to, count);
    } else if constexpr (kTo == DType::kI32) {
      round_all(values);
      for_each_of(values, [&](FloatVec v, int k) HWY_ATTR {
        lanes::store(hn::NearestInt(nan_to_zero(v)), Ints(), to + k * kStep, count);
      });
    } else {
      write_floats(values, to, count);
    }
  }

 private:
  bool in_pairs() const { return is_packed_pair(kTo) && in_pairs_; }

  // Within this, a sum with a zero point that was cut to 16 bits is still on the right side of a byte's range.
  static constexpr std::int64_t kShortReach = 1 << 14;
  static constexpr bool kNarrow = numeric::is_integer(kTo) && size_of(kTo) < 4;
  static constexpr std::int64_t kStep = kWidth * size_of(kTo);

  template <int kCount>
  static constexpr bool kPacks = TILEHOST_AVX2&& kCount == kGroupVectors&& size_of(kTo) == 1;

  // Leaves rounding to nearest even to the conversion that follows.
  template <int kCount>
  HWY_INLINE void round_all(FloatVec (&values)[kCount]) const {
    if (rounding_ == Rounding::kNearestEven) return;
    for_each_of(values, [&](FloatVec& v, int) HWY_ATTR { v = round_directed(v, rounding_); });
  }

  template <int kCount>
  HWY_INLINE void round_and_limit(FloatVec (&values)[kCount], IntVec (&whole)[kCount]) const {
    round_all(values);
    // The 0 that a NaN becomes needs limiting too.
    if (negative_high_) for_each_of(values, [](FloatVec& v, int) HWY_ATTR { v = nan_to_zero(v); });
    if (!kSmall && wraps_) for_each_of(values, [](FloatVec& v, int) HWY_ATTR { v = reduce_for_wrapping(v); });
    transform(values, whole, [&](FloatVec v) HWY_ATTR { return hn::Max(nearest_up_to(v, high_), low_); });
  }

#if TILEHOST_AVX2
  // False if any value is a NaN or beyond i32.
  HWY_INLINE bool convert_in_range(const FloatVec (&values)[kGroupVectors], IntVec (&whole)[kGroupVectors],
                                   bool within_i32) const {
    if (rounding_ == Rounding::kNearestEven) [[likely]] {
      transform(values, whole, [](FloatVec v) HWY_ATTR { return converted<false>(v); });
    } else if (rounding_ == Rounding::kTowardZero) {
      transform(values, whole, [](FloatVec v) HWY_ATTR { return converted<true>(v); });
    } else {
      return false;
    }
    if (within_i32) return true;
    const IntVec least = hn::Min(hn::Min(whole[0], whole[1]), hn::Min(whole[2], whole[3]));
    return hn::AllFalse(Ints(), hn::Eq(least, hn::SignBit(Ints())));
  }

  // Packing first halves the work of the limits.
  template <typename Adder>
  HWY_INLINE void limit_and_store_as_words(const IntVec (&whole)[kGroupVectors], std::byte* to,
                                           const Adder& add_zero_points) const {
    ShortVec halves[] = {shortened(whole[0], whole[1]), shortened(whole[2], whole[3])};
    const auto limit = [](ShortVec(&both)[2], ShortVec low, ShortVec high) HWY_ATTR {
      for_each_of(both, [&](ShortVec& v, int) HWY_ATTR { v = hn::Max(hn::Min(v, high), low); });
    };
    limit(halves, short_low_, short_high_);
    if constexpr (!std::is_null_pointer_v<Adder>) {
      if (has_zero_point_) {
        const IntVec zero = hn::Zero(Ints());
        IntVec points[] = {zero, zero, zero, zero};
        add_zero_points(points);
        halves[0] = hn::SaturatedAdd(halves[0], shortened(points[0], points[1]));
        halves[1] = hn::SaturatedAdd(halves[1], shortened(points[2], points[3]));
        if (!whole_range_) limit(halves, shortened(lowest_, lowest_), shortened(highest_, highest_));
      }
    }
    store_shorts(halves[0], halves[1], kTo == DType::kU8, to);
  }

  ShortVec short_low_;
  ShortVec short_high_;
#endif

  template <int kCount, typename Count>
  HWY_INLINE void store_narrow(IntVec (&whole)[kCount], std::byte* to, Count count) const {
#if TILEHOST_AVX2
    if constexpr (kPacks<kCount>) {
      if (wraps_) for_each_of(whole, [](IntVec& v, int) HWY_ATTR { v = hn::And(v, hn::Set(Ints(), 0xff)); });
      return store_shorts(shortened(whole[0], whole[1]), shortened(whole[2], whole[3]), wraps_ || kTo == DType::kU8,
                          to);
    }
#endif
    for_each_of(whole, [&](IntVec v, int k)
                           HWY_ATTR { lanes::store_truncated<Stored<kTo>>(v, Ints(), to + k * kStep, count); });
  }

  HWY_INLINE FloatVec saturated(FloatVec value) const {
#if TILEHOST_AVX512
    // This leaves the units that convert half as much to do as a minimum and a maximum would.
    constexpr int kLesserMagnitude = 2;
    return {_mm512_mask_range_ps(value.raw, hn::Eq(value, value).raw, value.raw, high_.raw, kLesserMagnitude)};
#endif
    // On x86 a NaN in the second operand passes through.
    if (HWY_ARCH_X86) return hn::Max(hn::Neg(high_), hn::Min(high_, value));
    return hn::IfThenElse(hn::Gt(hn::Abs(value), high_), hn::CopySignToAbs(high_, value), value);
  }

  // Moves a value to where rounding it to the nearest 16-bit float gives the result of another mode.
  HWY_INLINE FloatVec steered(FloatVec value) const {
    const Ints di;
    const IntVec bits = hn::BitCast(di, value);
    if (rounding_ == Rounding::kHalfAway) {
      return hn::IfThenElse(hn::IsInf(value), value, hn::BitCast(Floats(), hn::Or(bits, hn::Set(di, 1))));
    }
    if (kTo != DType::kBF16 || !is_one_way(rounding_)) return value;
    const IntVec dropped = hn::Set(di, 0xffff);
    const IntVec if_negative = hn::And(hn::BroadcastSignBit(bits), dropped);
    const IntVec away = rounding_ == Rounding::kDown ? if_negative
                        : rounding_ == Rounding::kUp ? dropped - if_negative
                                                     : hn::Zero(di);
    return hn::IfThenElse(hn::IsNaN(value), value, hn::BitCast(Floats(), hn::AndNot(dropped, bits + away)));
  }

  template <int kCount, typename Count>
  HWY_INLINE void write_floats(FloatVec (&values)[kCount], std::byte* to, [[maybe_unused]] Count count) const {
    if (size_of(kTo) == 2 && HWY_UNLIKELY(rounding_ != Rounding::kNearestEven)) {
      for_each_of(values, [&](FloatVec& v, int) HWY_ATTR { v = steered(v); });
    }
#if TILEHOST_AVX2
    if constexpr (has_byte_tables(kTo) && kCount == 1) {
      const WordVec bf16 = to_odd_bf16(values[0], values[0]);
      std::size_t codes = kWidth;
      if constexpr (std::is_same_v<Count, std::size_t>) codes = count;
      return store_codes(encoder_.encode(bf16, bf16), in_pairs(), to, codes);
    } else if constexpr (has_byte_tables(kTo)) {
      const ByteVec codes = encoder_.encode(to_odd_bf16(values[0], values[1]), to_odd_bf16(values[2], values[3]));
      return store_codes(codes, in_pairs(), to, count);
    }
    if constexpr (kTo == DType::kF16 && kCount > 1) {
      if (saturates_ && !is_one_way(rounding_)) {
        store_finite_f16(values[0], values[1], to);
        return store_finite_f16(values[2], values[3], to + 2 * kStep);
      }
    }
#endif
    if (saturates_) for_each_of(values, [&](FloatVec& v, int) HWY_ATTR { v = saturated(v); });
#if TILEHOST_AVX2
    if constexpr (kTo == DType::kF16) {
      if (is_one_way(rounding_)) [[unlikely]] {
        if (rounding_ == Rounding::kUp) return write_f16<_MM_FROUND_TO_POS_INF>(values, to, count);
        if (rounding_ == Rounding::kDown) return write_f16<_MM_FROUND_TO_NEG_INF>(values, to, count);
        return write_f16<_MM_FROUND_TO_ZERO>(values, to, count);
      }
    } else if constexpr (kTo == DType::kBF16 && kCount > 1) {
      const auto nans = hn::Or(lanes::is_either_nan(values[0], values[1]), lanes::is_either_nan(values[2], values[3]));
      if (HWY_LIKELY(hn::AllFalse(Floats(), nans))) {
        lanes::store(to_nearest_bf16(values[0], values[1]), Words(), to);
        return lanes::store(to_nearest_bf16(values[2], values[3]), Words(), to + 2 * kStep);
      }
    }
#endif
    for_each_of(values, [&](FloatVec v, int k) HWY_ATTR { store_floats<kTo>(v, to + k * kStep, count); });
  }

#if TILEHOST_AVX2
  template <int kMode, int kCount, typename Count>
  static HWY_INLINE void write_f16(FloatVec (&values)[kCount], std::byte* to, Count count) {
    const hn::Rebind<std::uint16_t, Floats> d;
    for_each_of(values, [&](FloatVec v, int k) HWY_ATTR {
#if TILEHOST_AVX512
      const hn::Vec<decltype(d)> halves = {_mm512_maskz_cvtps_ph(0xffff, v.raw, kMode)};
#else
      const hn::Vec<decltype(d)> halves = {_mm256_cvtps_ph(v.raw, kMode)};
#endif
      lanes::store(lanes::apart_from_store(halves), d, to + k * kStep, count);
    });
  }
#endif

  ByteEncoder<kTo> encoder_;
  Rounding rounding_;
  bool in_pairs_;
  bool saturates_ = false;
  bool wraps_ = false;
  bool has_zero_point_ = false;
  bool negative_high_ = false;
  bool packing_limits_ = false;  // With no zero point, packing with saturation is all the limiting that is needed.
  bool short_limits_ = false;    // The first limits are within kShortReach.
  bool whole_range_ = false;     // The second are those of the type.
  FloatVec high_;
  IntVec whole_high_;
  IntVec low_;
  IntVec lowest_;
  IntVec highest_;
};

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
