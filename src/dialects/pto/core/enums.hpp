// The options that tiles, tensors and instructions take.
#pragma once

#include <cstdint>

namespace pto {

// Tiles and tensors.
enum class TileType { Vec, Mat, Left, Right, Acc, Bias, Scaling, ScaleLeft, ScaleRight, Ctrl };
enum class BLayout { RowMajor, ColMajor };
enum class SLayout { NoneBox, RowMajor, ColMajor };
enum class CompactMode { Null, Normal, RowPlusOne, RowAlignedPadding };
enum class TileLayoutCustom : std::uint8_t { ND, DN, NZ, ZN, ZZ, NONE };
// A custom value is CustomBase plus the element's bits.
enum class PadValue : std::uint64_t { Null, Zero, Max, Min, CustomBase = 1ULL << 32 };
enum class Layout {
  ND,
  DN,
  NZ,
  SCALE,
  MX_A_ND,
  MX_A_DN,
  MX_A_ZZ,
  MX_B_ND,
  MX_B_DN,
  MX_B_NN,
  HIF4_A_ZZ,
  HIF4_B_NN,
  NC1HWC0,
  GNC1HWC0,
  NCHW,
  GNCHW,
  NHWC,
  NDC1HWC0,
  NCDHW,
  FRACTAL_Z,
  FRACTAL_Z_S16S8,
  FRACTAL_Z_3D,
  MAX,
};

// Arithmetic.
enum class CmpMode : std::uint8_t { EQ, NE, LT, LE, GT, GE };
enum class DivAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class ExpAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class FmodAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class FmodSAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class LogAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class PowAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class RecipAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class RemAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class RemSAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class RsqrtAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum class SqrtAlgorithm : std::uint8_t { DEFAULT, HIGH_PRECISION };
enum VFImplKind : unsigned {
  VFIMPL_DEFAULT,
  VFIMPL_1D_NO_POST_UPDATE,
  VFIMPL_2D_NO_POST_UPDATE,
  VFIMPL_1D_POST_UPDATE,
  VFIMPL_2D_POST_UPDATE,
};

// Conversion.
enum class RoundMode : std::uint8_t { CAST_NONE, CAST_RINT, CAST_ROUND, CAST_FLOOR, CAST_CEIL, CAST_TRUNC, CAST_ODD };
enum class SaturationMode : std::uint8_t { ON, OFF };
enum class QuantType { MXFP8, MXFP4_E2M1, INT8_SYM, INT8_ASYM };
enum class QuantScaleAlg { OCP, NV };
enum class MxQuantAlg { OcpMxFp8E4M3, NvMxFp8E4M3, OcpMxFp4E2M1, NvMxFp4E2M1, Hif4 };
enum class VecStoreMode { ND, NZ };

// The cube.
enum class STPhase : std::uint8_t { Unspecified = 0, Partial = 2, Final = 3 };
enum class AccPhase : std::uint8_t { Unspecified = 0, Unknown = 0, Partial = 2, Final = 3 };
enum class AccToVecMode : std::uint8_t { SingleModeVec0, SingleModeVec1, DualModeSplitM, DualModeSplitN };
enum class ReluPreMode : std::uint8_t { NoRelu, NormalRelu };
enum class SetFmatrixMode { FMATRIX_A_AUTO, FMATRIX_B_AUTO, FMATRIX_A_MANUAL, FMATRIX_B_MANUAL };

// Moves.
enum class AtomicType : std::uint8_t { AtomicNone, AtomicAdd };
enum class TCopyMode : std::uint8_t { SHALLOW_COPY, DEEP_COPY };
enum class TFillPadMode : std::uint8_t { Normal, InPlace, Expand };
enum class TInsertMode : std::uint8_t { SPLIT2 = 2, SPLIT4 = 3 };

// Indexed access. A mask pattern reads right to left: P0101 takes the even elements.
enum class MaskPattern : std::uint8_t { P0101 = 1, P1010, P0001, P0010, P0100, P1000, P1111 };
enum class Coalesce : std::uint8_t { Row, Elem };
enum class GatherAxis : std::uint8_t { GATHER_ROW, GATHER_COL };
enum class GatherOOB : std::uint8_t { Undefined, Clamp, Wrap, Zero };
enum class ScatterAxis : std::uint8_t { SCATTER_ROW, SCATTER_COL };
enum class ScatterAtomicOp : std::uint8_t { None, Add, Max, Min };
enum class ScatterOOB : std::uint8_t { Undefined, Skip, Clamp, Wrap };
enum class ScatterConflict : std::uint8_t { Last, Default };
enum class HistByte : std::uint8_t { BYTE_0, BYTE_1, BYTE_2, BYTE_3 };

// Synchronisation and printing.
enum class SyncAllMode : std::uint8_t { Hard, Soft };
enum class SyncCoreType : std::uint8_t { AIVOnly, AICOnly, Mix };
enum class PrintFormat : std::uint8_t { Width8_Precision4, Width8_Precision2, Width10_Precision6 };

}  // namespace pto
