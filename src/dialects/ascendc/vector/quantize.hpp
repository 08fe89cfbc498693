// The high-level quantization calls. Each has forms with and without a temporary, and with and without counts.
#pragma once

#include "tilehost/dialects/ascendc/vector/repeats.hpp"

namespace AscendC {

struct AscendQuantConfig {
  uint32_t calcCount = 0;
  uint32_t offsetCount = 0;
  uint32_t scaleCount = 0;
  uint32_t workLocalSize = 0;

  constexpr AscendQuantConfig(uint32_t count, uint32_t offsets, uint32_t scales, uint32_t tmp_bytes)
      : calcCount(count), offsetCount(offsets), scaleCount(scales), workLocalSize(tmp_bytes) {}
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG = {0, 0, 0, 0};

enum class DeQuantMode : uint8_t { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

struct DequantParams {
  uint32_t m;
  uint32_t n;
  uint32_t calCount;
};

struct AntiQuantShapeInfo {
  uint32_t offsetHeight = 0;
  uint32_t offsetWidth = 0;
  uint32_t scaleHeight = 0;
  uint32_t scaleWidth = 0;
};

}  // namespace AscendC

namespace tilehost::ascendc {

// A scale or an offset: a tensor, or else one number.
struct Factor {
  template <typename T>
  TILEHOST_ASC_INLINE Factor(const AscendC::LocalTensor<T>& values) : tensor(values.ref()), is_tensor(true) {}
  template <typename Number, std::enable_if_t<std::is_convertible_v<Number, float>, int> = 0>
  TILEHOST_ASC_INLINE Factor(Number number) : value(static_cast<float>(number)) {}

  LocalRef tensor;
  float value = 0;
  bool is_tensor = false;
};

// `tmp` may be absent. `channels` is how many values each tensor factor has.
void quantize(LocalRef dst, LocalRef src, LocalRef tmp, Factor scale, Factor offset, std::uint32_t channels,
              std::uint32_t count);
void dequantize(LocalRef dst, LocalRef src, LocalRef tmp, Factor scale, AscendC::DequantParams params, bool folds_row);
// `groups` is the factors' extent along k.
void antiquantize(LocalRef dst, LocalRef src, LocalRef tmp, Factor scale, Factor offset, bool transposed,
                  std::uint32_t k, std::uint32_t groups);

template <typename T, const AscendC::AscendQuantConfig& kConfig>
TILEHOST_ASC_INLINE void quantize_tensor(const AscendC::LocalTensor<std::int8_t>& dst,
                                         const AscendC::LocalTensor<T>& src, LocalRef tmp, Factor scale, Factor offset,
                                         std::uint32_t channels, std::uint32_t count) {
  static_assert(kIsReal<T>, "AscendQuant: the source must be half or float");
  // A complete configuration replaces the arguments.
  const bool fixed =
      kConfig.calcCount != 0 && kConfig.workLocalSize != 0 && (!scale.is_tensor || kConfig.scaleCount != 0);
  quantize(dst.ref(), src.ref(), tmp, scale, offset, fixed ? kConfig.scaleCount : channels,
           fixed ? kConfig.calcCount : count);
}

template <typename T, typename Scale, AscendC::DeQuantMode kMode>
TILEHOST_ASC_INLINE void dequantize_tensor(const AscendC::LocalTensor<T>& dst,
                                           const AscendC::LocalTensor<std::int32_t>& src, LocalRef tmp, Factor scale,
                                           AscendC::DequantParams params) {
  static_assert(kIsOneOf<T, half> ? kIsOneOf<Scale, std::uint64_t>
                                  : kIsOneOf<T, float, bfloat16_t> && kIsOneOf<Scale, float, bfloat16_t>,
                "AscendDequant: half takes uint64_t scales; float and bfloat16_t take scales of either of the two");
  dequantize(dst.ref(), src.ref(), tmp, scale, params, kMode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW);
}

// A factor's extent along k: as given, or else from the tensor's own shape. 0 if neither says.
template <typename Values>
TILEHOST_ASC_INLINE std::uint32_t groups_of(const Values& values, std::uint32_t given, bool transposed) {
  if constexpr (!std::is_convertible_v<Values, float>) {
    if (given == 0) return values.GetShapeInfo().shape[transposed ? 1 : 0];
  }
  return given;
}

template <bool kTransposed, typename In, typename Out, typename Scale, typename Offset>
TILEHOST_ASC_INLINE void antiquantize_tensor(const AscendC::LocalTensor<Out>& dst, const AscendC::LocalTensor<In>& src,
                                             LocalRef tmp, const Scale& scale, const Offset& offset, std::uint32_t k,
                                             const AscendC::AntiQuantShapeInfo& shape) {
  static_assert(kIsOneOf<In, std::int8_t, ascend::Int4> && kIsOneOf<Out, half, bfloat16_t>,
                "AscendAntiQuant converts int8_t or int4b_t to half or bfloat16_t");
  std::uint32_t groups = groups_of(offset, kTransposed ? shape.offsetWidth : shape.offsetHeight, kTransposed);
  if (groups == 0) groups = groups_of(scale, kTransposed ? shape.scaleWidth : shape.scaleHeight, kTransposed);
  antiquantize(dst.ref(), src.ref(), tmp, scale, offset, kTransposed, k, groups);
}

}  // namespace tilehost::ascendc

namespace AscendC {

// The forms that take a temporary come first.

template <typename T, bool kReusesSource = false, const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& tmp,
                 float scale, float offset, uint32_t count) {
  detail::quantize_tensor<T, kConfig>(dst, src, tmp.ref(), scale, offset, 0, count);
}
template <typename T, bool kReusesSource = false, const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& tmp,
                 float scale, float offset) {
  detail::quantize_tensor<T, kConfig>(dst, src, tmp.ref(), scale, offset, 0, src.GetSize());
}
template <typename T, bool kReusesSource = false, const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& tmp,
                 const LocalTensor<T>& scales, PrimT<T> offset, uint32_t channels, uint32_t count) {
  detail::quantize_tensor<T, kConfig>(dst, src, tmp.ref(), scales, offset, channels, count);
}
template <typename T, bool kReusesSource = false, const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& tmp,
                 const LocalTensor<T>& scales, const LocalTensor<T>& offsets, uint32_t channels,
                 uint32_t /*offset_count*/, uint32_t count) {
  detail::quantize_tensor<T, kConfig>(dst, src, tmp.ref(), scales, offsets, channels, count);
}
template <typename T, bool kReusesSource = false, const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG>
void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& tmp,
                 const LocalTensor<T>& scales, detail::Factor offset) {
  detail::quantize_tensor<T, kConfig>(dst, src, tmp.ref(), scales, offset, scales.GetSize(), src.GetSize());
}
template <typename T, bool kReusesSource = false, const AscendQuantConfig& kConfig = ASCEND_QUANT_DEFAULT_CFG,
          typename Scale, typename... Rest>
std::enable_if_t<!std::is_same_v<Scale, LocalTensor<uint8_t>>> AscendQuant(const LocalTensor<int8_t>& dst,
                                                                           const LocalTensor<T>& src,
                                                                           const Scale& scale, const Rest&... rest) {
  AscendQuant<T, kReusesSource, kConfig>(dst, src, LocalTensor<uint8_t>(), scale, rest...);
}

template <typename T, typename Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const LocalTensor<Scale>& scales,
                   const LocalTensor<uint8_t>& tmp, DequantParams params) {
  detail::dequantize_tensor<T, Scale, kMode>(dst, src, tmp.ref(), scales, params);
}
template <typename T, typename Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, Scale scale,
                   const LocalTensor<uint8_t>& tmp, DequantParams params) {
  static_assert(!detail::kIsOneOf<T, half>, "AscendDequant: half needs a tensor of scales");
  detail::dequantize_tensor<T, Scale, kMode>(dst, src, tmp.ref(), scale, params);
}
template <typename T, typename Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const LocalTensor<Scale>& scales,
                   const LocalTensor<uint8_t>& tmp, uint32_t count) {
  detail::dequantize_tensor<T, Scale, kMode>(dst, src, tmp.ref(), scales, {1, src.GetSize(), count});
}
template <typename T, typename Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const LocalTensor<Scale>& scales,
                   const LocalTensor<uint8_t>& tmp = {}) {
  AscendDequant<T, Scale, kMode>(dst, src, scales, tmp, scales.GetSize());
}
template <typename T, typename Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const LocalTensor<Scale>& scales,
                   DequantParams params) {
  detail::dequantize_tensor<T, Scale, kMode>(dst, src, {}, scales, params);
}
template <typename T, typename Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, Scale scale, DequantParams params) {
  AscendDequant<T, Scale, kMode>(dst, src, scale, LocalTensor<uint8_t>(), params);
}
template <typename T, typename Scale, DeQuantMode kMode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>
void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const LocalTensor<Scale>& scales,
                   uint32_t count) {
  AscendDequant<T, Scale, kMode>(dst, src, scales, LocalTensor<uint8_t>(), count);
}

template <typename In, typename Out, bool kTransposed>
void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<In>& src, const LocalTensor<Out>& offsets,
                     const LocalTensor<Out>& scales, const LocalTensor<uint8_t>& tmp, uint32_t k,
                     const AntiQuantShapeInfo& shape = {}) {
  detail::antiquantize_tensor<kTransposed>(dst, src, tmp.ref(), scales, offsets, k, shape);
}
template <typename In, typename Out, bool kTransposed>
void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<In>& src, const LocalTensor<Out>& scales,
                     const LocalTensor<uint8_t>& tmp, uint32_t k, const AntiQuantShapeInfo& shape = {}) {
  detail::antiquantize_tensor<kTransposed>(dst, src, tmp.ref(), scales, 0, k, shape);
}
template <typename In, typename Out, bool kTransposed>
void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<In>& src, PrimT<Out> offset, PrimT<Out> scale,
                     const LocalTensor<uint8_t>& tmp, uint32_t k, const AntiQuantShapeInfo& shape = {}) {
  detail::antiquantize_tensor<kTransposed>(dst, src, tmp.ref(), scale, offset, k, shape);
}
template <typename In, typename Out, bool kTransposed>
void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<In>& src, PrimT<Out> scale,
                     const LocalTensor<uint8_t>& tmp, uint32_t k, const AntiQuantShapeInfo& shape = {}) {
  detail::antiquantize_tensor<kTransposed>(dst, src, tmp.ref(), scale, 0, k, shape);
}
template <typename In, typename Out, bool kTransposed>
void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<In>& src, const LocalTensor<Out>& offsets,
                     const LocalTensor<Out>& scales, uint32_t k, const AntiQuantShapeInfo& shape = {}) {
  detail::antiquantize_tensor<kTransposed>(dst, src, {}, scales, offsets, k, shape);
}
template <typename In, typename Out, bool kTransposed>
void AscendAntiQuant(const LocalTensor<Out>& dst, const LocalTensor<In>& src, PrimT<Out> offset, PrimT<Out> scale,
                     uint32_t k, const AntiQuantShapeInfo& shape = {}) {
  detail::antiquantize_tensor<kTransposed>(dst, src, {}, scale, offset, k, shape);
}

}  // namespace AscendC
