// What the TMATMUL and TGEMV forms share: their compile-time rules and their one library call.
#pragma once

#include "tilehost/dialects/pto/core/instructions.hpp"

namespace tilehost::pto {

// A product's rows: the left tile's valid ones, or one.
enum class ProductRows : bool { kMatrix, kVector };

struct ProductForm {
  ProductRows rows;
  AccPhase phase;
  bool k_aligned;
};

// `start` is absent, an Acc tile or a Bias tile. The scale tiles are absent but for an MX product.
void multiply_tiles(const char* name, ProductForm form, TileRef c, TileRef start, TileRef a, TileRef b,
                    TileRef a_scales, TileRef b_scales);

// An operand that this form of the instruction lacks.
struct NoTile {
  static constexpr TileRef ref() { return {}; }
};

template <typename... Events>
using IfEvents = std::enable_if_t<all_events_v<Events...>, int>;

template <typename T>
inline constexpr bool kIsFloat8 = kIsOneOf<T, float8_e4m3_t, float8_e5m2_t>;
template <typename T>
inline constexpr bool kIsFloat4 = kIsOneOf<T, float4_e2m1x2_t, float4_e1m2x2_t>;

inline namespace TILEHOST_PTO_CHIP {

template <typename Sum, typename A, typename B>
constexpr bool can_multiply() {
  if (kIsOneOf<Sum, std::int32_t>)
    return std::is_same_v<A, B> && (kIsOneOf<A, std::int8_t> || (!kIsA5 && kIsOneOf<A, int4b_t>));
  if (!kIsOneOf<Sum, float>) return false;
  if (std::is_same_v<A, B> && kIsOneOf<A, half, bfloat16_t, float>) return true;
  return kIsA5 && ((kIsFloat8<A> && kIsFloat8<B>) || (kIsOneOf<A, hifloat8_t> && kIsOneOf<B, hifloat8_t>));
}

template <typename C, typename Start, typename A, typename B>
constexpr void check_product_tiles() {
  static_assert(C::Loc == TileType::Acc && A::Loc == TileType::Left && B::Loc == TileType::Right,
                "matrix product: the tiles must be Acc, Left and Right, in that order");
  if constexpr (kIsA5) {
    static_assert(is_Nz_layout<A>::value && is_Zn_layout<B>::value && is_Nz_layout<C>::value,
                  "matrix product: the tiles must have the layouts of TileAcc, TileLeft and TileRight");
  }
  if constexpr (!std::is_same_v<Start, const NoTile>) {
    static_assert(Start::Loc == TileType::Acc || (Start::Loc == TileType::Bias && Start::Rows == 1),
                  "matrix product: a bias must be a Bias tile of one row");
    static_assert(std::is_same_v<typename Start::DType, typename C::DType>,
                  "matrix product: a bias must have the accumulator's element type");
  }
}

template <ProductRows Rows, AccPhase Phase, typename C, typename Start, typename A, typename B, typename... Events>
PTO_INLINE RecordEvent multiply(const char* name, C& c, Start& start, A& a, B& b, Events&... events) {
  check_product_tiles<C, Start, A, B>();
  static_assert(can_multiply<typename C::DType, typename A::DType, typename B::DType>(),
                "matrix product: int8 inputs need an int32 accumulator; half, bfloat16 or float inputs (on A5 also "
                "8-bit floats) need a float one");
  TSYNC(events...);
  multiply_tiles(name, {Rows, Phase, a.GetKAligned() || b.GetKAligned()}, c.ref(), start.ref(), a.ref(), b.ref(), {},
                 {});
  return {};
}

template <ProductRows Rows, AccPhase Phase, typename C, typename Start, typename A, typename AScales, typename B,
          typename BScales, typename... Events>
PTO_INLINE RecordEvent multiply_scaled(const char* name, C& c, Start& start, A& a, AScales& a_scales, B& b,
                                       BScales& b_scales, Events&... events) {
  using AType = typename A::DType;
  using BType = typename B::DType;
  static_assert(kIsA5 || sizeof(C) == 0, "MX matrix product: only A5 has it");
  check_product_tiles<C, Start, A, B>();
  static_assert(kIsOneOf<typename C::DType, float> &&
                    ((kIsFloat8<AType> && kIsFloat8<BType>) || (kIsFloat4<AType> && kIsFloat4<BType>)),
                "MX matrix product: it takes two 8-bit or two 4-bit floats into a float accumulator (HiF4 needs A6)");
  static_assert(A::Cols % 64 == 0, "MX matrix product: the Left tile's columns must be a multiple of 64");
  static_assert(AScales::Loc == TileType::ScaleLeft && BScales::Loc == TileType::ScaleRight,
                "MX matrix product: the scales must be in a ScaleLeft and a ScaleRight tile");
  static_assert(sizeof(typename AScales::DType) == 1 && sizeof(typename BScales::DType) == 1,
                "MX matrix product: the scales must be float8_e8m0_t");
  TSYNC(events...);
  multiply_tiles(name, {Rows, Phase, false}, c.ref(), start.ref(), a.ref(), b.ref(), a_scales.ref(), b_scales.ref());
  return {};
}

}  // namespace TILEHOST_PTO_CHIP

inline constexpr NoTile kNoTile = {};

}  // namespace tilehost::pto
