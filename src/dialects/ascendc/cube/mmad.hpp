// Matrix products, dense and sparse.
#pragma once

#include "tilehost/dialects/ascendc/core/tensor.hpp"
#include "tilehost/dialects/ascendc/cube/params.hpp"

namespace tilehost::ascendc {

void multiply_matrices(LocalRef c, LocalRef a, LocalRef b, LocalRef bias, AscendC::MmadParams params);
void multiply_sparse(LocalRef c, LocalRef a, LocalRef b, AscendC::MmadParams params);
void load_sparse(LocalRef to, LocalRef from, LocalRef indices, AscendC::LoadData2DParams params);

template <typename C, typename A, typename B>
inline constexpr bool kCanMultiply = std::is_same_v<A, B> &&
                                     ((kIsOneOf<C, float> && kIsOneOf<A, half, bfloat16_t, float>) ||
                                      (kIsOneOf<C, std::int32_t> && kIsOneOf<A, std::int8_t, ascend::Int4>));

}  // namespace tilehost::ascendc

namespace AscendC {

template <typename T, typename U, typename S, typename V>
TILEHOST_ASC_INLINE void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& left, const LocalTensor<S>& right,
                              const LocalTensor<V>& bias, const MmadParams& params) {
  static_assert(
      detail::kCanMultiply<PrimT<T>, PrimT<U>, PrimT<S>>,
      "Mmad: the inputs must both be half, bfloat16_t or float for a float result, or int8_t or int4b_t for int32_t");
  static_assert(std::is_same_v<PrimT<T>, PrimT<V>>, "Mmad: the bias must have the result's type");
  detail::multiply_matrices(dst.ref(), left.ref(), right.ref(), bias.ref(), params);
}
template <typename T, typename U, typename S>
TILEHOST_ASC_INLINE void Mmad(const LocalTensor<T>& dst, const LocalTensor<U>& left, const LocalTensor<S>& right,
                              const MmadParams& params) {
  Mmad(dst, left, right, LocalTensor<T>(), params);
}

template <typename T = int32_t, typename U = int8_t>
TILEHOST_ASC_INLINE void MmadWithSparse(const LocalTensor<T>& dst, const LocalTensor<U>& left,
                                        const LocalTensor<U>& right, const MmadParams& params) {
  static_assert(std::is_same_v<PrimT<T>, int32_t> && std::is_same_v<PrimT<U>, int8_t>,
                "MmadWithSparse: the inputs must be int8_t and the result int32_t");
  detail::multiply_sparse(dst.ref(), left.ref(), right.ref(), params);
}

template <typename T = int8_t, typename U = uint8_t>
TILEHOST_ASC_INLINE void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                                            const LocalTensor<U>& indices, const LoadData2DParams& params) {
  static_assert(std::is_same_v<PrimT<T>, int8_t> && std::is_same_v<PrimT<U>, uint8_t>,
                "LoadDataWithSparse: the weights must be int8_t and the indices uint8_t");
  detail::load_sparse(dst.ref(), src.ref(), indices.ref(), params);
}

void SetHF32Mode(HF32Mode mode);
void SetHF32TransMode(HF32TransMode mode);
inline void SetHF32Mode(bool enable) { SetHF32Mode(enable ? HF32Mode::ENABLE : HF32Mode::DISABLE); }
inline void SetHF32TransMode(bool nearest_zero) {
  SetHF32TransMode(nearest_zero ? HF32TransMode::NEAREST_ZERO : HF32TransMode::NEAREST_EVEN);
}

// These choose the order in which the cube makes its fractals, which changes no result.
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}
inline void SetMMLayoutTransform(bool /*row_major*/) {}

}  // namespace AscendC
