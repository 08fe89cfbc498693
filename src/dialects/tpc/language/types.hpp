// The vendor's names for scalars, vectors and their pairs.
#pragma once

#include "tilehost/dialects/tpc/language/int5.hpp"
#include "tilehost/dialects/tpc/language/vector.hpp"

namespace tilehost::tpc {

// The element types, as intrinsics spell them.
namespace element {
using f32 = float;
using bf16 = numeric::BFloat16;
using f16 = numeric::Half;
using f8 = numeric::Float8E4M3;
using h8 = numeric::Float8E5M2;
using i32 = std::int32_t;
using u32 = std::uint32_t;
using i16 = std::int16_t;
using u16 = std::uint16_t;
using i8 = std::int8_t;
using u8 = std::uint8_t;
}  // namespace element

namespace names {

// A tensor's number: its place among the kernel's tensor parameters.
enum tensor : int {};

using int5 = Int5;
using bf16 = element::bf16;
using bfloat = element::bf16;
using half = element::f16;
using minifloat = element::f8;
using minihalf = element::h8;

using bool64 = Mask;
using bool128 = Mask;
using bool256 = Mask;

using float64 = Vector<float>;
using int64 = Vector<element::i32>;
using uint64 = Vector<element::u32>;
using bfloat128 = Vector<bf16>;
using half128 = Vector<half>;
using short128 = Vector<element::i16>;
using ushort128 = Vector<element::u16>;
using char256 = Vector<element::i8>;
using uchar256 = Vector<element::u8>;
using minifloat256 = Vector<minifloat>;
using minihalf256 = Vector<minihalf>;
using nibble512 = char256;
using unibble512 = uchar256;

using float128 = Pair<float64>;
using int128 = Pair<int64>;
using uint128 = Pair<uint64>;
using bfloat256 = Pair<bfloat128>;
using half256 = Pair<half128>;
using short256 = Pair<short128>;
using ushort256 = Pair<ushort128>;
using char512 = Pair<char256>;
using uchar512 = Pair<uchar256>;
using minifloat512 = Pair<minifloat256>;
using minihalf512 = Pair<minihalf256>;
using float256 = Quad<float64>;
using int256 = Quad<int64>;
using uint256 = Quad<uint64>;

using int32_t_pair_t = Pair<element::i32>;
using uint32_t_pair_t = Pair<element::u32>;
using uint16_t_pair_t = Pair<element::u32>;
using uint8_t_pair_t = Pair<element::u32>;

#define TILEHOST_PAIRS(A, B, C, D)          \
  using A##_pair_t = Pair<A>;               \
  using A##_##A##_pair_t = Pair<A>;         \
  using A##_##B##_pair_t = Pair<A, B>;      \
  using A##_##C##_pair_t = Pair<A, C>;      \
  using A##_##D##_pair_t = Pair<A, D>;      \
  template <typename V>                     \
  TILEHOST_LANES A as_##A(const V& value) { \
    return as<A>(value);                    \
  }
TILEHOST_PAIRS(float64, int64, uint64, uint64)
TILEHOST_PAIRS(int64, float64, uint64, uint64)
TILEHOST_PAIRS(uint64, float64, int64, int64)
TILEHOST_PAIRS(bfloat128, half128, short128, ushort128)
TILEHOST_PAIRS(half128, bfloat128, short128, ushort128)
TILEHOST_PAIRS(short128, bfloat128, half128, ushort128)
TILEHOST_PAIRS(ushort128, bfloat128, half128, short128)
TILEHOST_PAIRS(char256, uchar256, minifloat256, minihalf256)
TILEHOST_PAIRS(uchar256, char256, minifloat256, minihalf256)
TILEHOST_PAIRS(minifloat256, minihalf256, char256, uchar256)
TILEHOST_PAIRS(minihalf256, minifloat256, char256, uchar256)
#undef TILEHOST_PAIRS

template <typename To>
struct Reinterpret {
  template <typename From>
  TILEHOST_LANES constexpr To operator()(From value) const {
    return as<To>(value);
  }
};
inline constexpr Reinterpret<float> as_float;
inline constexpr Reinterpret<element::i32> as_int;
inline constexpr Reinterpret<element::u32> as_uint;
inline constexpr Reinterpret<element::i16> as_short;
inline constexpr Reinterpret<element::u16> as_ushort;
inline constexpr Reinterpret<element::i8> as_char;
inline constexpr Reinterpret<element::u8> as_uchar;
inline constexpr Reinterpret<bf16> as_bf16, as_bfloat;
inline constexpr Reinterpret<half> as_half;
inline constexpr Reinterpret<Mask> to_bool64, to_bool128, from_bool64, from_bool128;

}  // namespace names
}  // namespace tilehost::tpc
