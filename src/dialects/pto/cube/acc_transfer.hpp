// What the transfers out of an Acc tile share: their compile-time rules and their library calls.
#pragma once

#include "tilehost/dialects/pto/cube/fixpipe_params.hpp"
#include "tilehost/dialects/pto/cube/product.hpp"

namespace tilehost::pto {

// Which tile a window is cut from.
struct Placing {
  enum Kind : std::uint8_t { kMove, kExtract, kInsert } kind;
  std::uint16_t row = 0;
  std::uint16_t col = 0;
  bool fixed_partial_rows = false;  // The source's type gives it fewer valid rows than it has.
  bool odd = false;                 // A split between the vector cores may cut a fractal.
};

// How many elements of `type` hold `values` values. Stops the run if that would leave half a byte.
std::int64_t elements_of(DType type, std::int64_t values);

void store_accumulator(const char* name, GlobalRef dst, TileRef src, FixpipeOptions options);
void move_accumulator(const char* name, TileRef dst, TileRef src, Placing placing, AccToVecMode mode,
                      FixpipeOptions options);

inline constexpr AccToVecMode kFirstVectorCore = AccToVecMode::SingleModeVec0;

template <typename Source, typename... Events>
using IfFromAcc = std::enable_if_t<Source::Loc == TileType::Acc && all_events_v<Events...>, int>;

// An instruction's parameter is NoTile, a packed word or a Scaling tile.
template <typename Parameter>
inline constexpr Quantize kQuantizeBy = kIsOneOf<Parameter, NoTile>          ? Quantize::kNone
                                        : kIsOneOf<Parameter, std::uint64_t> ? Quantize::kScalar
                                                                             : Quantize::kVector;

// A parameter goes through the same register that a later TPUSH reads.
template <typename Parameter>
PTO_INLINE void load_quant_register(Parameter& parameter, [[maybe_unused]] std::uint32_t column = 0) {
  if constexpr (kQuantizeBy<Parameter> == Quantize::kScalar) {
    ascend::set_quant_scalar(parameter);
  } else if constexpr (kQuantizeBy<Parameter> == Quantize::kVector) {
    static_assert(Parameter::Loc == TileType::Scaling, "from Acc: per-column parameters must be in a Scaling tile");
    set_quant_tile(parameter.ref(), column);
  }
}

inline namespace TILEHOST_PTO_CHIP {

template <typename Out, typename Acc, Quantize How>
constexpr void check_acc_conversion() {
  using Sum = typename Acc::DType;
  constexpr bool kFloat = kIsOneOf<Sum, float>;
  constexpr bool kByte = kIsOneOf<Out, std::int8_t, std::uint8_t>;
  static_assert(kFloat || kIsOneOf<Sum, std::int32_t>, "from Acc: the tile must hold float or int32_t");
  if constexpr (How == Quantize::kNone) {
    static_assert(std::is_same_v<Out, Sum> || (kFloat && kIsOneOf<Out, half, bfloat16_t>),
                  "from Acc: without quantization, float becomes float, half or bfloat16_t and int32_t stays int32_t");
  } else if constexpr (kFloat) {
    static_assert(kByte || (kIsA5 && kIsOneOf<Out, float, half, bfloat16_t, hifloat8_t, float8_e4m3_t>),
                  "from Acc: float quantizes to 8-bit integers; on A5 also to float, half, bfloat16_t, HiF8 and e4m3");
  } else {
    static_assert(kByte || kIsOneOf<Out, half> || (kIsA5 ? kIsOneOf<Out, bfloat16_t> : kIsOneOf<Out, std::int16_t>),
                  "from Acc: int32_t quantizes to 8-bit integers, half, and int16_t (A2/A3) or bfloat16_t (A5)");
  }
}

template <STPhase Phase, AtomicType Atomic, ReluPreMode Relu, typename Global, typename Acc, typename Parameter,
          typename... Events>
PTO_INLINE RecordEvent store_acc(const char* name, Global& dst, Acc& src, Parameter& parameter, Events&... events) {
  constexpr Layout kLayout = Global::layout;
  check_acc_conversion<typename Global::DType, Acc, kQuantizeBy<Parameter>>();
  static_assert(
      kLayout == Layout::ND || kLayout == Layout::NZ ||
          (kIsA5 ? kLayout == Layout::NHWC || kLayout == Layout::NCHW || kLayout == Layout::NCDHW
                 : kLayout == Layout::NC1HWC0 || kLayout == Layout::NDC1HWC0),
      "TSTORE from Acc: the tensor must be ND or NZ; or NC1HWC0 or NDC1HWC0 (A2/A3); or NHWC, NCHW or NCDHW (A5)");
  static_assert(Acc::Cols <= 4095, "TSTORE from Acc: the tile has at most 4095 columns");
  static_assert(Atomic == AtomicType::AtomicNone || !kIsOneOf<typename Global::DType, hifloat8_t, float8_e4m3_t>,
                "TSTORE from Acc: 8-bit floats cannot be added atomically");
  TSYNC(events...);
  load_quant_register(parameter);
  store_accumulator(name, dst.ref(), src.ref(),
                    {kQuantizeBy<Parameter>, Relu == ReluPreMode::NormalRelu, Atomic == AtomicType::AtomicAdd,
                     Phase != STPhase::Unspecified});
  return {};
}

template <ReluPreMode Relu, AccToVecMode Mode = kFirstVectorCore, STPhase Phase = STPhase::Unspecified, typename Dst,
          typename Acc, typename Parameter, typename... Events>
PTO_INLINE RecordEvent move_acc(const char* name, Placing placing, Dst& dst, Acc& src, Parameter& parameter,
                                Events&... events) {
  check_acc_conversion<typename Dst::DType, Acc, kQuantizeBy<Parameter>>();
  static_assert(Dst::Loc == TileType::Mat || (kIsA5 && Dst::Loc == TileType::Vec),
                "from Acc: the destination must be a Mat tile, or on A5 a Vec tile");
  static_assert(is_Nz_layout<Dst>::value || (kIsA5 && !Dst::isBoxedLayout),
                "from Acc: the destination must be NZ, or on A5 have no fractals");
  if constexpr (Mode == AccToVecMode::DualModeSplitM || Mode == AccToVecMode::DualModeSplitN) {
    static_assert(Dst::Loc == TileType::Vec, "from Acc: only a Vec tile can be split between the vector cores");
    static_assert(kQuantizeBy<Parameter> == Quantize::kNone && std::is_same_v<typename Dst::DType, typename Acc::DType>,
                  "from Acc: a split between the vector cores cannot convert or quantize");
    static_assert(Dst::isRowMajor || Dst::isBoxedLayout, "from Acc: a split between the vector cores cannot transpose");
  }
  TSYNC(events...);
  load_quant_register(parameter, placing.kind == Placing::kExtract ? placing.col : 0);
  placing.fixed_partial_rows = Acc::ValidRow > 0 && Acc::ValidRow < Acc::Rows;
  move_accumulator(name, dst.ref(), src.ref(), placing, Mode,
                   {kQuantizeBy<Parameter>, Relu == ReluPreMode::NormalRelu, false, Phase != STPhase::Unspecified});
  return {};
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace tilehost::pto
