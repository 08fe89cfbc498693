// Conversions between element types, with their lane orders.
#pragma once

#include "tilehost/dialects/tpc/intrinsics/arithmetic.hpp"

namespace tilehost::tpc {

inline constexpr int kRoundingSwitches = SW_SR_RNE | SW_CLIP_FP;

// To nearest even; integers saturate, and NaN becomes 0.
template <typename To, typename From>
TILEHOST_LANES auto convert_nearest(From value) {
  if constexpr (kIsFloat<To>) {
    return static_cast<To>(value);
  } else if constexpr (kIsFloat<From>) {
    return numeric::nearest_integer<To>(value);
  } else {
    using Wide = std::conditional_t<sizeof(To) < 4, decltype(+value), std::int64_t>;
    return static_cast<numeric::AtLeastWord<To>>(numeric::clamp_to<To, Wide>(value));
  }
}

// Whether the rounding switches name a direction in which the host rounds to whole numbers.
TILEHOST_LANES bool is_directed(int switches) {
  const int mode = switches & SW_SR_RNE;
  return mode == SW_RZ || mode == SW_RU || mode == SW_RD;
}

// The switches must be directed.
template <typename V>
TILEHOST_LANES V whole_numbers(int switches, const V& value) {
  const int mode = switches & SW_SR_RNE;
  if (mode == SW_RZ) return each<V>([](float lane) { return __builtin_truncf(lane); }, value);
  if (mode == SW_RU) return each<V>([](float lane) { return __builtin_ceilf(lane); }, value);
  return each<V>([](float lane) { return __builtin_floorf(lane); }, value);
}

template <typename R, typename V>
inline constexpr bool kQuantizes =
    Shape<V>::kParts != 0 && kIsFloat<ElementOf<V>> && !kIsFloat<ElementOf<R>> && sizeof(ElementOf<R>) < 4;

// Whether a conversion is quicker as two, through f32, which holds all that matters of the source.
template <typename R, typename V>
inline constexpr bool kGoesThroughFloats =
    !std::is_same_v<R, V> && Shape<R>::kLanes == Shape<V>::kLanes && Shape<V>::kLanes <= kVectorBytes &&
    !std::is_same_v<ElementOf<R>, float> && !std::is_same_v<ElementOf<V>, float> &&
    (kIsWorthWidening<R> || kIsWorthWidening<V> || kQuantizes<R, V>);

// `each` cannot pair two parts with four.
template <typename V>
inline constexpr bool kMeetsFloats = Shape<V>::kParts != 2 || sizeof(ElementOf<V>) == 4 || kIsWorthWidening<V>;

// `each` for a value whose parts, like the result's, may also follow each other.
template <LaneOrder kOrder, typename R, typename Function, typename V>
TILEHOST_LANES R each_in_order(const Function& function, const V& value) {
  if constexpr (kOrder == LaneOrder::kInterleaved) {
    return each<R>(function, value);
  } else {
    using To = ElementOf<R>;
    const auto* from = reinterpret_cast<const ElementOf<V>*>(&value);
    R result __attribute__((uninitialized));
    for (int lane = 0; lane < Shape<V>::kLanes; ++lane)
      put(reinterpret_cast<To*>(&result)[lane], static_cast<To>(function(from[lane])));
    return result;
  }
}

template <typename R, LaneOrder kOrder = LaneOrder::kInterleaved, typename V>
TILEHOST_LANES R convert_to_nearest(const V& value) {
  using To = ElementOf<R>;
  using From = ElementOf<V>;
  constexpr bool kKeepsLanes = Shape<R>::kLanes == Shape<V>::kLanes;
  if constexpr (kGoesThroughFloats<R, V> && (kOrder == LaneOrder::kLinear || (kMeetsFloats<R> && kMeetsFloats<V>))) {
    return convert_to_nearest<R, kOrder>(convert_to_nearest<Like<V, float>, kOrder>(value));
  } else if constexpr (kKeepsLanes && kIsWorthWidening<V> && std::is_same_v<To, float>) {
    return widened<kOrder>(value);
  } else if constexpr (kKeepsLanes && kIsWorthWidening<R> && std::is_same_v<From, float>) {
    return narrowed<kOrder>(value);
  } else if constexpr (kKeepsLanes && Shape<V>::kParts == 1 && std::is_integral_v<From> && sizeof(From) < 4 &&
                       std::is_same_v<To, float>) {
    // In one step, the compiler would shuffle the lanes together and apart again.
    return convert_to_nearest<R>(convert_to_nearest<Like<V, std::int32_t>, kOrder>(value));
  } else if constexpr (kQuantizes<R, V> && std::is_same_v<From, float>) {
    Like<V, std::int32_t> words __attribute__((uninitialized));
    numeric::quantize_registers<To, Shape<V>::kLanes>(&words, &value);
    return each_in_order<kOrder, R>([](std::int32_t word) { return word; }, words);
  } else {
    return each_in_order<kOrder, R>(convert_nearest<To, From>, value);
  }
}

// The engine takes elements that follow each other. So a vector that is narrower than the words of a conversion gives
// the first element of every word, then the second, and so on.
template <int kWord, typename V, int... kPart>
TILEHOST_LANES auto in_parts(const V& value, std::integer_sequence<int, kPart...> /*parts*/) {
  if constexpr (sizeof(ElementOf<V>) == kWord || Shape<V>::kParts == 0) {
    return moved(value);
  } else {
    constexpr int kWords = kVectorBytes / kWord;
    using Bits = Vector<Unsigned<sizeof(ElementOf<V>)>>;
    const Bits bits = value;
    Bits parts __attribute__((uninitialized));
    for (int word = 0; word < kWords; ++word)
      ((parts.lanes[kPart * kWords + word] = element_at<kWord, kPart>(bits, word)), ...);
    return V(parts);
  }
}

template <int kWord, typename V, int... kPart>
TILEHOST_LANES V from_parts(const V& parts, std::integer_sequence<int, kPart...> /*parts*/) {
  using T = ElementOf<V>;
  if constexpr (sizeof(T) == kWord || Shape<V>::kParts == 0) {
    return moved(parts);
  } else {
    const Vector<Unsigned<sizeof(T)>> bits = parts;
    return generate<Unsigned<kWord>>([&](int word) {
      return ((Unsigned<kWord>{bits.lanes[kPart * (kVectorBytes / kWord) + word]} << 8 * sizeof(T) * kPart) | ...);
    });
  }
}

// With the lane order of `each`.
template <typename R, typename V>
TILEHOST_LANES R convert(int switches, const V& value, bool integral = false) {
  using To = ElementOf<R>;
  using From = ElementOf<V>;
  if (!integral && ((switches & kRoundingSwitches) == 0 || (!kIsFloat<To> && !kIsFloat<From>))) {
    return convert_to_nearest<R>(value);
  }
  if constexpr (std::is_same_v<From, float> && !kIsFloat<To>) {
    if (is_directed(switches)) return convert_to_nearest<R>(whole_numbers(switches, value));
  }
  constexpr int kWord = largest(sizeof(To), sizeof(From));
  constexpr int kParts = largest(1, Shape<R>::kParts, Shape<V>::kParts);
  constexpr auto kAll = std::make_integer_sequence<int, kParts>();
  const V source = in_parts<kWord>(value, kAll);
  R result __attribute__((uninitialized));
  convert_lanes(&result, numeric::dtype_of<To>, &source, numeric::dtype_of<From>,
                Shape<V>::kParts == 0 ? 1 : kParts * kVectorBytes / kWord, switches, integral);
  return from_parts<kWord>(result, kAll);
}

// Moves the lowest lane of each `kWord` bytes to lane `lane` of them; the others come from `income`.
template <int kWord, typename T>
TILEHOST_LANES Vector<T> into_lane(int lane, const Vector<T>& lowest, const Vector<T>& income) {
  using Words = Vector<Unsigned<kWord>>;
  const int shift = 8 * static_cast<int>(sizeof(T)) * (lane & (kWord / sizeof(T) - 1));
  const std::uint32_t kept = ~(std::uint32_t{Unsigned<sizeof(T)>(~0U)} << shift);
  return each<Words>([=](std::uint32_t value, std::uint32_t old) { return value << shift | (old & kept); },
                     Words(lowest), Words(income));
}

template <typename R, typename V>
struct Convert {
  TILEHOST_LANES static R apply(Usual<R> tail, const V& value) { return convert<R>(tail.switches, value); }
};

template <typename To, typename From>
struct ConvertIntoLane {
  using R = Vector<To>;
  TILEHOST_LANES static R apply(Usual<R> tail, const Vector<From>& value, int lane) {
    return into_lane<sizeof(From)>(lane, convert<R>(tail.switches, value), tail.income);
  }
};

template <typename To, typename From>
struct ConvertSingle {
  TILEHOST_LANES static Vector<To> apply(Usual<Vector<To>> tail, const Vector<From>& value) {
    return ConvertIntoLane<To, From>::apply(tail, value, 0);
  }
};

// Widening takes the lowest lane of each word; narrowing is told which lane to write.
template <typename To, typename From>
using ConvertOneVector =
    std::conditional_t<(sizeof(To) < sizeof(From)), ConvertIntoLane<To, From>, Convert<Vector<To>, Vector<From>>>;

template <typename To, typename From,
          int kLanes = kVectorBytes / (sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From))>
using ConvertAll = Convert<Group<To, kLanes>, Group<From, kLanes>>;

// Between interleaved parts and parts that follow each other.
template <bool kToLinear, typename V>
TILEHOST_LANES V reorder(const V& value) {
  constexpr int kParts = Shape<V>::kParts;
  constexpr int kEach = Shape<V>::kLanes / kParts;
  const auto* from = reinterpret_cast<const ElementOf<V>*>(&value);
  V result __attribute__((uninitialized));
  auto* to = reinterpret_cast<ElementOf<V>*>(&result);
  for (int lane = 0; lane < kEach; ++lane) {
    for (int index = 0; index < kParts; ++index) {
      const int linear = lane * kParts + index;
      const int interleaved = index * kEach + lane;
      put(to[kToLinear ? linear : interleaved], from[kToLinear ? interleaved : linear]);
    }
  }
  return result;
}

template <typename R, typename V>
struct ConvertValue {
  static_assert(Shape<R>::kLanes == Shape<V>::kLanes, "a conversion keeps the number of elements");
  using To = ElementOf<R>;
  using From = ElementOf<V>;

  TILEHOST_LANES R operator()(const V& value, int options = 0) const {
    constexpr bool kSameSize = sizeof(R) == sizeof(V);
    const bool linear = (options & SW_LINEAR) != 0;
    if constexpr (kSameSize || Shape<R>::kParts == 1 || Shape<V>::kParts == 1) {
      if (kSameSize || !linear) return convert<R>(options, value);
    }
    if (linear) return in_order(value, options);
    return reorder<false>(in_order(reorder<true>(value), options));
  }

 private:
  TILEHOST_LANES static R in_order(const V& value, int options) {
    if ((options & kRoundingSwitches) == 0) return convert_to_nearest<R, LaneOrder::kLinear>(value);
    R result __attribute__((uninitialized));
    convert_lanes(&result, numeric::dtype_of<To>, &value, numeric::dtype_of<From>, Shape<V>::kLanes, options);
    return result;
  }
};

// An integer times 2^shift, rounded and saturated.
template <typename To>
struct Rescale {
  template <typename From, typename Count>
  TILEHOST_LANES static int lane(int switches, From value, Count shift) {
    const auto exponent = static_cast<std::int8_t>(shift);
    using enum numeric::ShiftRounding;
    const int mode = switches & SW_SR_RNE;
    if (mode == 0 || is_directed(switches)) {
      const auto rounding = mode == 0 ? kNearestEven : mode == SW_RZ ? kTowardZero : mode == SW_RU ? kUp : kDown;
      return numeric::scaled_integer<To>(value, exponent, rounding);
    }
    const double scaled = value * as<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
    return numeric::round_to_integer<To>(numeric::exact(scaled), rounding_rule(switches));
  }
};

template <typename To, typename From, typename Shifts>
struct RescaleIntoLane {
  using R = Vector<To>;
  TILEHOST_LANES static R apply(Usual<R> tail, const Vector<From>& value, const Shifts& shift, int lane) {
    return into_lane<sizeof(From)>(lane, lanewise<Rescale<To>, R>(tail.switches, value, shift), tail.income);
  }
};

template <typename To, typename From>
using RescaleAll = Lanewise<Rescale<To>, Vector<To>, Like<Vector<To>, From>, Vector<std::make_signed_t<To>>>;

template <typename To, typename From>
struct RescaleValue {
  using V = Like<Vector<To>, From>;
  TILEHOST_LANES Vector<To> operator()(const V& value, const Vector<To>& shift, int options = 0) const {
    return lanewise<Rescale<To>, Vector<To>>(options, (options & SW_LINEAR) != 0 ? reorder<false>(value) : value,
                                             shift);
  }
};

// To four bits. In a vector, each byte takes a lane of the first part in its low half, and of the second in its high.
template <typename T>
struct RescaleToNibble {
  TILEHOST_LANES static T lane(int switches, T value, int shift) {
    constexpr int kLow = std::is_signed_v<T> ? -8 : 0;
    return static_cast<T>(numeric::within(Rescale<std::int16_t>::lane(switches, value, shift), kLow, kLow + 15));
  }

  TILEHOST_LANES static Vector<T> apply(Usual<Vector<T>> tail, const Pair<Vector<T>>& value, const char256& shift) {
    const auto both = [switches = tail.switches](T low, T high, int by) {
      return (lane(switches, low, by) & 15) | lane(switches, high, by) * 16;
    };
    return each<Vector<T>>(both, value.v1, value.v2, shift);
  }
};

struct NearestWhole : Arithmetic {
  TILEHOST_LANES static float lane(int /*switches*/, float value) { return __builtin_rintf(value); }
};

template <typename V>
struct NearbyInt {
  TILEHOST_LANES static V apply(Usual<V> tail, const V& value) {
    if (is_directed(tail.switches) && (tail.switches & SW_CLIP_FP) == 0) return whole_numbers(tail.switches, value);
    if ((tail.switches & kRoundingSwitches) != 0) return convert<V>(tail.switches, value, true);
    return lanewise<NearestWhole, V>(0, value);
  }
};

template <typename T>
struct NearbyIntAndInteger {
  using R = Pair<Vector<T>, Vector<Signed<sizeof(T)>>>;
  TILEHOST_LANES static R apply(Usual<R> tail, const Vector<T>& value) {
    const Vector<T> whole = NearbyInt<Vector<T>>::apply({tail.switches, value}, value);
    return {whole, convert<Vector<Signed<sizeof(T)>>>(0, whole)};
  }
};

namespace names {

#define TILEHOST_CONVERSIONS(From, To)                                                                  \
  TILEHOST_NAME(s_convert_##From##_to_##To, Convert<element::To, element::From>)                        \
  TILEHOST_VECTOR_NAMES(v_convert_##From##_to_##To, ConvertOneVector<element::To, element::From>)       \
  TILEHOST_VECTOR_NAMES(v_convert_##From##_to_##To##_single, ConvertSingle<element::To, element::From>) \
  TILEHOST_VECTOR_NAMES(v_convert_##From##_to_##To##_all, ConvertAll<element::To, element::From>)
TILEHOST_TYPE_PAIRS(TILEHOST_CONVERSIONS)
TILEHOST_VECTOR_NAMES(v_convert_i32_to_f32_x2, Convert<float128, int128>)
TILEHOST_VECTOR_NAMES(v_convert_u32_to_f32_x2, Convert<float128, uint128>)
TILEHOST_VECTOR_NAMES(v_convert_i32_to_f32_x4, Convert<float256, int256>)
TILEHOST_VECTOR_NAMES(v_convert_u32_to_f32_x4, Convert<float256, uint256>)

#define TILEHOST_CONVERT_VALUE(From, To) TILEHOST_OBJECT(convert_##From##_to_##To, ConvertValue<To, From>)
#define TILEHOST_FROM_32_BITS(To, n) \
  TILEHOST_CONVERT_VALUE(float##n, To##n) TILEHOST_CONVERT_VALUE(int##n, To##n) TILEHOST_CONVERT_VALUE(uint##n, To##n)
#define TILEHOST_FROM_16_BITS(To, n)       \
  TILEHOST_CONVERT_VALUE(bfloat##n, To##n) \
  TILEHOST_CONVERT_VALUE(half##n, To##n)   \
  TILEHOST_CONVERT_VALUE(short##n, To##n) TILEHOST_CONVERT_VALUE(ushort##n, To##n)
#define TILEHOST_FROM_8_BITS(To, n)           \
  TILEHOST_CONVERT_VALUE(minifloat##n, To##n) \
  TILEHOST_CONVERT_VALUE(minihalf##n, To##n)  \
  TILEHOST_CONVERT_VALUE(char##n, To##n) TILEHOST_CONVERT_VALUE(uchar##n, To##n)
#define TILEHOST_TO_256(To) TILEHOST_FROM_32_BITS(To, 256) TILEHOST_FROM_16_BITS(To, 256) TILEHOST_FROM_8_BITS(To, 256)
#define TILEHOST_TO_8_BITS(To) TILEHOST_TO_256(To) TILEHOST_FROM_8_BITS(To, 512)
#define TILEHOST_TO_16_BITS(To) TILEHOST_TO_256(To) TILEHOST_FROM_32_BITS(To, 128) TILEHOST_FROM_16_BITS(To, 128)
#define TILEHOST_TO_32_BITS(To) TILEHOST_TO_16_BITS(To) TILEHOST_FROM_32_BITS(To, 64)
TILEHOST_TO_32_BITS(float)
TILEHOST_TO_32_BITS(int)
TILEHOST_TO_32_BITS(uint)
TILEHOST_TO_16_BITS(bfloat)
TILEHOST_TO_16_BITS(half)
TILEHOST_TO_16_BITS(short)
TILEHOST_TO_16_BITS(ushort)
TILEHOST_TO_8_BITS(minifloat)
TILEHOST_TO_8_BITS(minihalf)
TILEHOST_TO_8_BITS(char)
TILEHOST_TO_8_BITS(uchar)

#define TILEHOST_RESCALES(source, From, To, value_name)                                                         \
  TILEHOST_NAME(s_convert_##source##_to_##To, Lanewise<Rescale<element::To>, element::To, element::From, int>)  \
  TILEHOST_VECTOR_NAMES(v_convert_##source##_to_##To, RescaleIntoLane<element::To, element::From, char256>)     \
  TILEHOST_VECTOR_NAMES(v_convert_##source##_to_##To##_single,                                                  \
                        RescaleIntoLane<element::To, element::From, Vector<std::make_signed_t<element::From>>>) \
  TILEHOST_VECTOR_NAMES(v_convert_##source##_to_##To##_all, RescaleAll<element::To, element::From>)             \
  TILEHOST_OBJECT(value_name, RescaleValue<element::To, element::From>)
TILEHOST_RESCALES(int32, i32, i16, int_convert_int128_to_short128)
TILEHOST_RESCALES(int32, i32, i8, int_convert_int256_to_char256)
TILEHOST_RESCALES(int16, i16, i8, int_convert_short256_to_char256)
TILEHOST_RESCALES(uint32, u32, u16, uint_convert_uint128_to_ushort128)
TILEHOST_RESCALES(uint32, u32, u8, uint_convert_uint256_to_uchar256)
TILEHOST_RESCALES(uint16, u16, u8, uint_convert_ushort256_to_uchar256)

TILEHOST_NAME(s_convert_int8_to_i4, Lanewise<RescaleToNibble<element::i8>, element::i8, element::i8, int>)
TILEHOST_NAME(s_convert_uint8_to_u4, Lanewise<RescaleToNibble<element::u8>, element::u8, element::u8, int>)
TILEHOST_VECTOR_NAMES(v_convert_int8_to_i4_all, RescaleToNibble<element::i8>)
TILEHOST_VECTOR_NAMES(v_convert_uint8_to_u4_all, RescaleToNibble<element::u8>)

#define TILEHOST_NEARBYINT(T)                                             \
  TILEHOST_NAME(s_##T##_nearbyint, NearbyInt<element::T>)                 \
  TILEHOST_VECTOR_NAMES(v_##T##_nearbyint, NearbyInt<Vector<element::T>>) \
  TILEHOST_VECTOR_NAMES(v_##T##_nearbyint_cnvrt, NearbyIntAndInteger<element::T>)
TILEHOST_FLOATS(TILEHOST_NEARBYINT)

}  // namespace names
}  // namespace tilehost::tpc
