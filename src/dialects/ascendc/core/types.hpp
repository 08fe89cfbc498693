// The enumerations, constants and type names that every Ascend C call shares.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tilehost/dialects/ascend/cce.hpp"
#include "tilehost/dialects/ascend/elements.hpp"

// A wrapper that leaves nothing behind, even at -O0, and that a debugger steps over.
#define TILEHOST_ASC_INLINE [[gnu::always_inline, gnu::artificial]] inline

namespace tilehost::ascendc {

using ascend::bits_of;
using ascend::from_bits;
using ascend::kIsOneOf;
using numeric::DType;
using numeric::dtype_of;

// False, but only once a template is instantiated.
template <typename...>
inline constexpr bool kNever = false;

// The width of an element, which `sizeof` overstates for 4-bit values.
template <typename T>
inline constexpr std::uint32_t kBitsIn = kIsOneOf<T, ascend::Int4> ? 4 : 8 * sizeof(T);

}  // namespace tilehost::ascendc

namespace AscendC {

namespace detail = tilehost::ascendc;

using int4b_t = tilehost::ascend::Int4;

enum class TPosition : uint8_t {
  GM,
  A1,
  A2,
  B1,
  B2,
  C1,
  C2,
  CO1,
  CO2,
  VECIN,
  VECOUT,
  VECCALC,
  LCM = VECCALC,
  SPM,
  SHM = SPM,
  TSCM,
  C2PIPE2GM,
  C2PIPE2LOCAL,
  MAX,
};
using QuePosition = TPosition;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

constexpr Hardware GetPhyType(TPosition position) {
  switch (position) {
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::C1:
    case TPosition::TSCM:
      return Hardware::L1;
    case TPosition::A2:
      return Hardware::L0A;
    case TPosition::B2:
      return Hardware::L0B;
    case TPosition::C2:
      return Hardware::BIAS;
    case TPosition::CO1:
      return Hardware::L0C;
    case TPosition::C2PIPE2GM:
    case TPosition::C2PIPE2LOCAL:
      return Hardware::FIXBUF;
    case TPosition::VECIN:
    case TPosition::VECOUT:
    case TPosition::VECCALC:
      return Hardware::UB;
    default:
      return Hardware::GM;
  }
}

enum class DataFormat : uint8_t { ND, NZ, NCHW, NC1HWC0, NHWC, NCDHW, NDC1HWC0, FRACTAL_Z_3D };

enum class CacheMode : uint8_t { CACHE_MODE_DISABLE = 0, CACHE_MODE_NORMAL = 1, CACHE_MODE_PERSISTENT = 4 };
enum CacheRwMode { READ = 1, WRITE = 2, RW = 3 };

using TTagType = int32_t;

inline constexpr int32_t DEFAULT_BLK_NUM = 8;
inline constexpr int32_t DEFAULT_BLK_STRIDE = 1;
inline constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
inline constexpr uint16_t ONE_BLK_SIZE = 32;
inline constexpr int32_t DEFAULT_BLOCK_SIZE = 256;
inline constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
inline constexpr uint8_t MAX_REPEAT_TIMES = 255;
inline constexpr int32_t BLOCK_CUBE = 16;
inline constexpr int32_t DEFAULT_C0_SIZE = 32;
inline constexpr uint32_t TOTAL_UB_SIZE = 192 * 1024;
inline constexpr uint32_t TOTAL_VEC_LOCAL_SIZE = 184 * 1024;
inline constexpr uint32_t TMP_UB_OFFSET = 184 * 1024;
inline constexpr uint32_t TMP_UB_SIZE = 8 * 1024;
inline constexpr uint32_t TOTAL_L1_SIZE = 512 * 1024 - 256;
inline constexpr uint32_t TOTAL_L0A_SIZE = 64 * 1024;
inline constexpr uint32_t TOTAL_L0B_SIZE = 64 * 1024;
inline constexpr uint32_t TOTAL_L0C_SIZE = 128 * 1024;

// The element type of a tensor of T, where T may be a TensorTrait.
template <typename T, typename = void>
struct PrimitiveOf {
  using type = T;
};
template <typename T>
struct PrimitiveOf<T, std::void_t<typename T::LiteType>> {
  using type = typename T::LiteType;
};
template <typename T>
using PrimT = typename PrimitiveOf<T>::type;

}  // namespace AscendC

using AscendC::int4b_t;
