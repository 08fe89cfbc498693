// How a TPUSH from an Acc tile is configured: FixpipeParams, and the two quantization registers.
#pragma once

#include "tilehost/dialects/ascend/fixpipe_modes.hpp"
#include "tilehost/dialects/pto/core/instructions.hpp"

namespace pto {

enum ClipReluMode_t { NOCLIP_RELU, CLIP_RELU };
enum class LayoutMode_t : std::uint8_t { NZ2NZ, NZ2ND, NZ2DN };
enum class DequantType { SCALAR, TENSOR };

template <LayoutMode_t Order = LayoutMode_t::NZ2ND, QuantMode_t Quant = NoQuant, ReluPreMode Relu = ReluPreMode::NoRelu,
          STPhase UnitFlag = STPhase::Unspecified, std::uint8_t VectorCore = 0,
          AtomicType Atomic = AtomicType::AtomicNone, ClipReluMode_t Clip = NOCLIP_RELU, bool SplitChannels = false>
struct FixpipeParams {
  static constexpr auto LayoutMode = Order;
  static constexpr auto QuantPre = Quant;
  static constexpr auto ReluMode = Relu;
  static constexpr auto Phase = UnitFlag;
  static constexpr auto SubBlockId = VectorCore;
  static constexpr auto AtomicT = Atomic;
  static constexpr auto ClipReluMode = Clip;
  static constexpr auto IsChannelSplit = SplitChannels;
};

}  // namespace pto

namespace tilehost::pto {

using ascend::FixpipeOptions;
using ascend::Quantize;

template <QuantMode_t Mode, typename Sum>
constexpr auto* output_of_mode() {
  constexpr DType kType = ascend::types_of(Mode).to;
  if constexpr (Mode == NoQuant)
    return static_cast<Sum*>(nullptr);
  else if constexpr (kType == DType::kF16)
    return static_cast<half*>(nullptr);
  else if constexpr (kType == DType::kBF16)
    return static_cast<bfloat16_t*>(nullptr);
  else if constexpr (kType == DType::kI8)
    return static_cast<std::int8_t*>(nullptr);
  else if constexpr (kType == DType::kI16)
    return static_cast<std::int16_t*>(nullptr);
  else if constexpr (kType == DType::kI4x2)
    return static_cast<int4b_t*>(nullptr);
  else if constexpr (kType == DType::kHiF8)
    return static_cast<hifloat8_t*>(nullptr);
  else if constexpr (kType == DType::kF8E4M3)
    return static_cast<float8_e4m3_t*>(nullptr);
  else
    return static_cast<float*>(nullptr);
}

template <typename Params>
constexpr FixpipeOptions fixpipe_options() {
  static_assert(Params::ClipReluMode == NOCLIP_RELU,
                "FixpipeParams: CLIP_RELU is not supported, since PTO has no way to set its bound");
  return {ascend::quantize_of(Params::QuantPre), Params::ReluMode == ReluPreMode::NormalRelu,
          Params::AtomicT == AtomicType::AtomicAdd, Params::Phase != STPhase::Unspecified};
}

// Points the vector register at a tile's parameters, from this column on.
void set_quant_tile(TileRef scaling, std::uint32_t column = 0);

}  // namespace tilehost::pto

namespace pto {

// The element type that a mode makes of sums of type Sum.
template <QuantMode_t Mode, typename Sum>
struct FixpipeConsDType {
  using type = std::remove_pointer_t<decltype(detail::output_of_mode<Mode, Sum>())>;
};
template <QuantMode_t Mode, typename Sum>
using FixpipeConsDType_t = typename FixpipeConsDType<Mode, Sum>::type;

template <typename Out, typename... Events>
PTO_INST RecordEvent SET_QUANT_SCALAR(float scale, Events&... events) {
  TSYNC(events...);
  // As on the device, the bits are sign-extended: a negative scale also sets the offset and the shift.
  auto packed = static_cast<std::uint64_t>(std::int64_t{__builtin_bit_cast(std::int32_t, scale)});
  if constexpr (sizeof(Out) == 1) {
    packed &= ~tilehost::ascend::kSignedOutput;
    if (std::is_same_v<Out, std::int8_t>) packed |= tilehost::ascend::kSignedOutput;
  }
  tilehost::ascend::set_quant_scalar(packed);
  return {};
}

template <typename Scaling, typename... Events>
PTO_INST RecordEvent SET_QUANT_VECTOR(Scaling& scaling, Events&... events) {
  static_assert(Scaling::Loc == TileType::Scaling, "SET_QUANT_VECTOR: the parameters must be in a Scaling tile");
  TSYNC(events...);
  detail::set_quant_tile(scaling.ref());
  return {};
}

}  // namespace pto
