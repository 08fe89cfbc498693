// TPC-C's 256-byte vectors, and the one loop that applies a scalar function to their lanes.
//
// Everything here inlines into the kernel, where the compiler turns each loop into a few SIMD instructions of the
// host CPU. So an operation is written once, as its scalar definition.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "tilehost/dialects/tpc/language/registers.hpp"
#include "tilehost/numeric/floats.hpp"
#include "tilehost/numeric/traits.hpp"

namespace tilehost::tpc {

using numeric::Unsigned;
template <int kBytes>
using Signed = std::make_signed_t<Unsigned<kBytes>>;

template <typename T>
concept Scalar = std::is_arithmetic_v<T> || std::is_enum_v<T> || requires {
  T::kDType;
};

template <typename To, typename From>
TILEHOST_LANES constexpr To as(const From& value) {
  return __builtin_bit_cast(To, value);
}

template <Scalar T>
TILEHOST_LANES constexpr Unsigned<sizeof(T)> bits_of(T value) {
  return as<Unsigned<sizeof(T)>>(value);
}

template <Scalar T, typename Bits>
TILEHOST_LANES constexpr T from_bits(Bits bits) {
  if constexpr (std::is_same_v<T, bool>) {
    return (bits & 1) != 0;
  } else {
    return as<T>(static_cast<Unsigned<sizeof(T)>>(bits));
  }
}

// With no branch, which would let the compiler make a load conditional and then give up on vectors.
template <Scalar T>
TILEHOST_LANES constexpr T pick(bool first, T a, T b) {
  return from_bits<T>(bits_of(b) ^
                      ((bits_of(a) ^ bits_of(b)) & static_cast<Unsigned<sizeof(T)>>(-static_cast<int>(first))));
}

using numeric::put;

template <typename T>
struct Vector;
template <>
inline constexpr bool kMovesAsFloats<Vector<float>> = true;

template <typename T>
struct alignas(64) Vector {
  using Element = T;
  static constexpr int kLanes = kVectorBytes / sizeof(T);

  mutable T lanes[kLanes];  // Or GCC would keep a const vector in memory.

  Vector() = default;
  template <Scalar S>
  TILEHOST_LANES constexpr Vector(S value) {
    const auto element = static_cast<T>(value);
    if (std::is_constant_evaluated()) {
      for (T& lane : lanes) put(lane, element);
    } else {
      fill_registers<Vector>(lanes, bits_of(element) * (~0U / Unsigned<sizeof(T)>(~0U)), RegistersOf<Vector>());
    }
  }
  // A cast between vector types keeps the bits.
  template <typename U>
  TILEHOST_LANES Vector(const Vector<U>& other) {
    move_registers<Vector>(lanes, other.lanes);
  }

  constexpr T operator[](int lane) const { return lanes[lane & (kLanes - 1)]; }
  constexpr T& operator[](int lane) { return lanes[lane & (kLanes - 1)]; }
};

// A predicate has a bit for each byte of a vector, so bool64, bool128 and bool256 are one type. Here the bit is a
// byte, of 0 or 255.
struct alignas(64) Mask {
  Vector<std::uint8_t> bytes;

  Mask() = default;
  TILEHOST_LANES constexpr Mask(int all) : bytes(all != 0 ? 255 : 0) {}
  template <typename T>
  TILEHOST_LANES explicit Mask(const Vector<T>& lanes) : bytes(lanes) {}
};

// A value that is wider than a vector takes two or four. Its lane j is lane j / n of part j % n.
template <typename A, typename B = A>
struct Pair {
  A v1;
  B v2;
};

template <typename V>
struct Quad {
  V v1, v2, v3, v4;
};

template <typename V>
inline constexpr bool kMovesAsFloats<Pair<V>> = kMovesAsFloats<V>;
template <typename V>
inline constexpr bool kMovesAsFloats<Quad<V>> = kMovesAsFloats<V>;

template <typename V>
struct Shape {
  using Element = V;
  static constexpr int kParts = 0;
  static constexpr int kLanes = 1;
};
template <typename T>
struct Shape<Vector<T>> {
  using Element = T;
  static constexpr int kParts = 1;
  static constexpr int kLanes = Vector<T>::kLanes;
};
template <typename T, typename U>
struct Shape<Pair<Vector<T>, Vector<U>>> {
  using Element = T;
  static constexpr int kParts = 2;
  static constexpr int kLanes = 2 * Vector<T>::kLanes;
};
template <typename T>
struct Shape<Quad<Vector<T>>> {
  using Element = T;
  static constexpr int kParts = 4;
  static constexpr int kLanes = 4 * Vector<T>::kLanes;
};

template <typename V>
using ElementOf = typename Shape<V>::Element;

// `kLanes` elements: a scalar, a vector, or as many vectors as they need.
template <typename T, int kLanes, int kParts = kLanes* static_cast<int>(sizeof(T)) / kVectorBytes>
using Group = std::conditional_t<
    kLanes == 1, T,
    std::conditional_t<kParts <= 1, Vector<T>, std::conditional_t<kParts == 2, Pair<Vector<T>>, Quad<Vector<T>>>>>;

// As many elements of T as V has.
template <typename V, typename T>
using Like = Group<T, Shape<V>::kLanes>;

template <int kPart, typename V>
TILEHOST_LANES constexpr auto& part(V& value) {
  if constexpr (Shape<std::remove_const_t<V>>::kParts == 1) {
    return value;
  } else if constexpr (kPart == 0) {
    return value.v1;
  } else if constexpr (kPart == 1) {
    return value.v2;
  } else if constexpr (kPart == 2) {
    return value.v3;
  } else {
    return value.v4;
  }
}

// Element `kPart` of the value's `word`th stretch of `kWord` bytes. A scalar is the same everywhere.
template <int kWord, int kPart, typename V>
TILEHOST_LANES auto element_at(const V& value, int word) {
  using T = ElementOf<V>;
  if constexpr (Shape<V>::kParts == 0) {
    return value;
  } else if constexpr (sizeof(T) == kWord) {
    return part<kPart>(value).lanes[word];
  } else {
    Unsigned<kWord> bits;
    __builtin_memcpy(&bits, &value.lanes[word * (kWord / sizeof(T))], kWord);
    if constexpr (std::is_signed_v<T>) {
      // Extended where it lies, or the compiler would shuffle the elements together and apart again.
      constexpr int kSpare = 8 * (kWord - sizeof(T));
      return static_cast<T>(static_cast<Signed<kWord>>(bits << (kSpare - 8 * sizeof(T) * kPart)) >> kSpare);
    } else {
      return from_bits<T>(bits >> 8 * sizeof(T) * kPart);
    }
  }
}

template <typename... Values>
constexpr int largest(Values... values) {
  int most = 0;
  ((most = static_cast<int>(values) > most ? static_cast<int>(values) : most), ...);
  return most;
}

template <int kWord, int kPart, typename Function, typename... Values>
TILEHOST_LANES auto apply_at(int word, const Function& function, const Values&... values) {
  return function(element_at<kWord, kPart>(values, word)...);
}

// As a T in the low bits of a word. An integer that is cut to its own type first costs shuffles there and back.
template <int kWord, typename T, typename Lane>
TILEHOST_LANES Unsigned<kWord> in_word(Lane lane) {
  if constexpr (std::is_integral_v<T> && std::is_integral_v<Lane>) {
    return lane & Unsigned<sizeof(T)>(~0U);
  } else {
    return bits_of(static_cast<T>(lane));
  }
}

template <typename Result, int... kPart, typename Function, typename... Values>
TILEHOST_LANES Result each_part(std::integer_sequence<int, kPart...> /*parts*/, const Function& function,
                                const Values&... values) {
  using T = ElementOf<Result>;
  constexpr int kWord = largest(sizeof(T), (Shape<Values>::kParts == 0 ? 1 : sizeof(ElementOf<Values>))...);
  Result result __attribute__((uninitialized));
  for (int word = 0; word < kVectorBytes / kWord; ++word) {
    if constexpr (sizeof(T) == kWord) {
      (put(part<kPart>(result).lanes[word], static_cast<T>(apply_at<kWord, kPart>(word, function, values...))), ...);
    } else {
      const auto bits = static_cast<Unsigned<kWord>>(
          ((in_word<kWord, T>(apply_at<kWord, kPart>(word, function, values...)) << 8 * sizeof(T) * kPart) | ...));
      __builtin_memcpy(static_cast<void*>(&result.lanes[word * (kWord / sizeof(T))]), &bits, kWord);
    }
  }
  return moved(result);
}

// `function` of each lane. Where the widths differ and nothing is wide, the narrow side has one lane in use, the
// lowest, beside each wide one.
template <typename Result, typename Function, typename... Values>
TILEHOST_LANES Result each(const Function& function, const Values&... values) {
  if constexpr (Shape<Result>::kParts == 0) {
    return static_cast<Result>(function(values...));
  } else {
    constexpr int kParts = largest(Shape<Result>::kParts, Shape<Values>::kParts...);
    return each_part<Result>(std::make_integer_sequence<int, kParts>(), function, moved(values)...);
  }
}

template <typename T, typename Function>
TILEHOST_LANES Vector<T> generate(const Function& of_lane) {
  Vector<T> result __attribute__((uninitialized));
  for (int lane = 0; lane < Vector<T>::kLanes; ++lane) put(result.lanes[lane], static_cast<T>(of_lane(lane)));
  return moved(result);
}

// `chosen` where the mask differs from the polarity, and `other` elsewhere.
template <typename V>
TILEHOST_LANES V blend(const Mask& mask, bool polarity, const V& chosen, const V& other) {
  if constexpr (std::is_same_v<V, Mask>) {
    return Mask(blend(mask, polarity, chosen.bytes, other.bytes));
  } else if constexpr (Shape<V>::kParts == 1) {
    using Words = Vector<std::uint32_t>;
    const std::uint32_t flip = polarity ? ~0U : 0;
    return each<Words>(
        [flip](std::uint32_t on, std::uint32_t a, std::uint32_t b) { return b ^ ((a ^ b) & (on ^ flip)); },
        Words(mask.bytes), Words(chosen), Words(other));
  } else {
    constexpr int kWord = sizeof(ElementOf<V>);
    constexpr int kParts = Shape<V>::kParts;
    V result __attribute__((uninitialized));
    const auto blend_part = [&]<int kPart>() {
      using Part = std::remove_cvref_t<decltype(part<kPart>(chosen))>;
      const auto lane = [polarity](auto on, auto a, auto b) {
        return pick((on >> 8 * (kPart * kWord / kParts) & 1) != polarity, a, b);
      };
      part<kPart>(result) =
          each<Part>(lane, Vector<Unsigned<kWord>>(mask.bytes), part<kPart>(chosen), part<kPart>(other));
    };
    [&]<int... kPart>(std::integer_sequence<int, kPart...>) { (blend_part.template operator()<kPart>(), ...); }
    (std::make_integer_sequence<int, kParts>());
    return result;
  }
}

}  // namespace tilehost::tpc
