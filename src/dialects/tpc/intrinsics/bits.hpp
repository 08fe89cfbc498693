// Logic, shifts and bit counts, on the bits of any element type.
#pragma once

#include "tilehost/dialects/tpc/intrinsics/arithmetic.hpp"

namespace tilehost::tpc {

struct And {
  template <typename T>
  TILEHOST_LANES static T lane(int switches, T a, T b) {
    return from_bits<T>(bits_of(a) & ((switches & SW_ANDN) != 0 ? ~bits_of(b) : bits_of(b)));
  }
};

struct Or {
  template <typename T>
  TILEHOST_LANES static T lane(int /*switches*/, T a, T b) {
    return from_bits<T>(bits_of(a) | bits_of(b));
  }
};

struct Xor {
  template <typename T>
  TILEHOST_LANES static T lane(int /*switches*/, T a, T b) {
    return from_bits<T>(bits_of(a) ^ bits_of(b));
  }
};

struct Not {
  template <typename T>
  TILEHOST_LANES static T lane(int /*switches*/, T a) {
    return from_bits<T>(~bits_of(a));
  }
};

// Zeros come in at either end, and a count of the width or more leaves nothing.
template <bool kLeft>
struct Shift {
  template <typename T, typename Count>
  TILEHOST_LANES static T lane(int /*switches*/, T a, Count count) {
    const std::uint32_t bits = bits_of(a);
    const std::uint32_t steps = bits_of(count);
    return from_bits<T>(steps >= 8 * sizeof(T) ? 0 : kLeft ? bits << steps : bits >> steps);
  }
};

struct Reverse {
  template <typename T>
  TILEHOST_LANES static std::uint32_t lane(int /*switches*/, T a) {
    std::uint32_t bits = __builtin_bswap32(bits_of(a));
    bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
    return bits >> (32 - 8 * sizeof(T));
  }
};

// A one for each bit that the switch asks about.
template <typename T>
TILEHOST_LANES std::uint32_t sought_bits(int switches, T a) {
  static_assert(int{SW_COUNT_ONES} == SW_FIND_ONE);
  return bits_of((switches & SW_FIND_ONE) != 0 ? a : Not::lane(0, a));
}

struct CountBits {
  template <typename T>
  TILEHOST_LANES static int lane(int switches, T a) {
    return __builtin_popcount(sought_bits(switches, a));
  }
};

// Positions count from the lowest bit. With no such bit, the answer is the width.
struct FindFirst {
  template <typename T>
  TILEHOST_LANES static int lane(int switches, T a) {
    const std::uint32_t bits = sought_bits(switches, a);
    // A float's exponent finds it, where counting zeros would not vectorize. With no next bit, it cannot round up.
    const auto led = static_cast<std::int32_t>(bits & ((switches & SW_MSB) != 0 ? ~(bits >> 1) : 0U - bits));
    const int exponent = (as<std::int32_t>(static_cast<float>(led)) >> 23) - 127;
    return pick<int>(bits == 0, 8 * sizeof(T), pick(led < 0, 31, exponent));
  }
};

template <typename Operation, typename V>
using Shifted = Lanewise<Operation, V, V,
                         std::conditional_t<Shape<V>::kParts == 0, std::int8_t, Vector<Signed<sizeof(ElementOf<V>)>>>>;
template <typename Operation, typename V>
using ToUnsigned = Lanewise<Operation, Like<V, Unsigned<sizeof(ElementOf<V>)>>, V>;
template <typename Operation, typename V>
using ToBytes = Lanewise<Operation, Like<V, std::uint8_t>, V>;

struct MaskOfBool {
  TILEHOST_LANES static Mask apply(Usual<Mask> /*tail*/, bool on) { return static_cast<int>(on); }
};

// A mask's four bits for each word are that word's lowest.
struct MaskOfWords {
  TILEHOST_LANES static Mask apply(Usual<Mask> /*tail*/, const uint64& words) {
    return Mask(generate<std::uint8_t>([&](int byte) { return (words[byte / 4] >> byte % 4 & 1) * 255; }));
  }
};

struct WordsOfMask {
  TILEHOST_LANES static uint64 apply(Usual<uint64> /*tail*/, const Mask& mask) {
    return each<uint64>([](std::uint32_t on) { return (on & 0x08040201) * 0x01010101 >> 24; }, uint64(mask.bytes));
  }
};

// Sets one eighth of a mask from a word's bits, or every eighth if the section is 8.
struct MaskSection {
  TILEHOST_LANES static Mask apply(Usual<Mask> tail, std::int32_t bits, int section) {
    return Mask(generate<std::uint8_t>([&](int byte) {
      return section == 8 || section == byte / 32 ? (bits >> byte % 32 & 1) * 255 : tail.income.bytes[byte];
    }));
  }
};

namespace names {

#define TILEHOST_BITS(T)                                    \
  TILEHOST_SCALAR_AND_VECTOR(T, and, Binary, And)           \
  TILEHOST_SCALAR_AND_VECTOR(T, or, Binary, Or)             \
  TILEHOST_SCALAR_AND_VECTOR(T, xor, Binary, Xor)           \
  TILEHOST_SCALAR_AND_VECTOR(T, not, Unary, Not)            \
  TILEHOST_SCALAR_AND_VECTOR(T, shl, Shifted, Shift<true>)  \
  TILEHOST_SCALAR_AND_VECTOR(T, shr, Shifted, Shift<false>) \
  TILEHOST_SCALAR_AND_VECTOR(T, brev, ToUnsigned, Reverse)  \
  TILEHOST_SCALAR_AND_VECTOR(T, popcnt, ToBytes, CountBits) \
  TILEHOST_SCALAR_AND_VECTOR(T, find_first, ToBytes, FindFirst)
TILEHOST_TYPES(TILEHOST_BITS)

#define TILEHOST_PREDICATE_LOGIC(op, Family, Operation) \
  TILEHOST_NAME(s_i1_##op, Family<Operation, bool>)     \
  TILEHOST_VECTOR_NAMES(v_i1_##op, Family<Operation, Mask>)
TILEHOST_PREDICATE_LOGIC(and, Binary, And)
TILEHOST_PREDICATE_LOGIC(or, Binary, Or)
TILEHOST_PREDICATE_LOGIC(xor, Binary, Xor)
TILEHOST_PREDICATE_LOGIC(not, Unary, Not)
TILEHOST_PREDICATE_LOGIC(mov, Unary, Move)
TILEHOST_VECTOR_NAMES(v_i1_mov_i1, MaskOfBool)
TILEHOST_VECTOR_NAMES(v_i1_mov_u32, MaskOfWords)
TILEHOST_VECTOR_NAMES(v_u32_mov_i1, WordsOfMask)
TILEHOST_VECTOR_NAMES(v_i1_mov_flavor, MaskSection)

TILEHOST_NAME(i_i32_and, OnCoordinates<And, Int5, Int5>)
TILEHOST_NAME(i_i32_or, OnCoordinates<Or, Int5, Int5>)
TILEHOST_NAME(i_i32_xor, OnCoordinates<Xor, Int5, Int5>)
TILEHOST_NAME(i_i32_not, OnCoordinates<Not, Int5>)
TILEHOST_NAME(i_i32_shl, OnCoordinates<Shift<true>, Int5, Int5>)
TILEHOST_NAME(i_i32_shr, OnCoordinates<Shift<false>, Int5, Int5>)

}  // namespace names
}  // namespace tilehost::tpc
