// DataCopy and DataCopyPad to and from global memory, and within the unified buffer.
#pragma once

#include "tilehost/dialects/ascendc/copy/params.hpp"
#include "tilehost/dialects/ascendc/core/tensor.hpp"

namespace tilehost::ascendc {

enum class Direction : std::uint8_t { kLoad, kStore };

// `bits` is the size of the whole copy.
void copy_run(Direction direction, LocalRef local, GlobalRef global, std::uint64_t bits);
void copy_bursts(Direction direction, LocalRef local, GlobalRef global, AscendC::DataCopyParams params);
void copy_on_chip(LocalRef to, LocalRef from, std::uint32_t count, std::uint32_t element_bits);
void copy_on_chip(LocalRef to, LocalRef from, AscendC::DataCopyParams params);

// A gap counts bytes in global memory and blocks on chip.
struct PaddedRows {
  std::uint32_t count;
  std::uint32_t bytes;
  std::uint32_t src_gap;
  std::uint32_t dst_gap;
};
void load_padded(LocalRef to, GlobalRef from, PaddedRows rows, AscendC::DataCopyPadParams padding);
void store_padded(GlobalRef to, LocalRef from, PaddedRows rows);
void set_pad_value(std::uint64_t bits);

void load_as_fractals(LocalRef to, GlobalRef from, AscendC::Nd2NzParams params);
void store_from_fractals(GlobalRef to, LocalRef from, AscendC::Nz2NdParamsFull params);

// Innermost dimension first. `shape` serves a slice that gives no extent of its own.
struct Slices {
  const AscendC::SliceInfo* dims;
  AscendC::ShapeInfo shape;
};
void copy_slices(Direction direction, LocalRef local, GlobalRef global, const Slices& on_chip, const Slices& in_global,
                 std::uint32_t rank);

void fill_global(GlobalRef to, std::uint32_t count, std::uint64_t bits);

template <typename Params>
TILEHOST_ASC_INLINE PaddedRows padded_rows(const Params& params) {
  return {params.blockCount, params.blockLen, params.srcStride, params.dstStride};
}

}  // namespace tilehost::ascendc

namespace AscendC {

inline constexpr int32_t K_MAX_DIM = 8;

template <typename T>
TILEHOST_ASC_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, uint32_t count) {
  detail::copy_run(detail::Direction::kLoad, dst.ref(), src.ref(), uint64_t{count} * detail::kBitsIn<PrimT<T>>);
}
template <typename T>
TILEHOST_ASC_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  detail::copy_run(detail::Direction::kStore, src.ref(), dst.ref(), uint64_t{count} * detail::kBitsIn<PrimT<T>>);
}
template <typename T>
TILEHOST_ASC_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  detail::copy_on_chip(dst.ref(), src.ref(), count, detail::kBitsIn<PrimT<T>>);
}

template <typename T>
TILEHOST_ASC_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params) {
  detail::copy_bursts(detail::Direction::kLoad, dst.ref(), src.ref(), params);
}
template <typename T>
TILEHOST_ASC_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params) {
  detail::copy_bursts(detail::Direction::kStore, src.ref(), dst.ref(), params);
}
template <typename T>
TILEHOST_ASC_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params) {
  detail::copy_on_chip(dst.ref(), src.ref(), params);
}

// The enhancements apply to none of this chip's paths to global memory.
struct DataCopyEnhancedParams;
template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const DataCopyParams& params,
              const DataCopyEnhancedParams& /*enhanced*/) {
  DataCopy(dst, src, params);
}
template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
              const DataCopyEnhancedParams& /*enhanced*/) {
  DataCopy(dst, src, params);
}

template <typename T>
TILEHOST_ASC_INLINE void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params) {
  detail::load_as_fractals(dst.ref(), src.ref(), params);
}
template <typename T>
TILEHOST_ASC_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                                  const Nz2NdParamsFull& params) {
  static_assert(sizeof(PrimT<T>) == 2 || sizeof(PrimT<T>) == 4, "DataCopy: NZ to ND needs elements of 2 or 4 bytes");
  detail::store_from_fractals(dst.ref(), src.ref(), params);
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const SliceInfo dst_slices[],
              const SliceInfo src_slices[], uint32_t rank = 1) {
  detail::copy_slices(detail::Direction::kLoad, dst.ref(), src.ref(), {dst_slices, dst.GetShapeInfo()},
                      {src_slices, src.GetShapeInfo()}, rank);
}
template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const SliceInfo dst_slices[],
              const SliceInfo src_slices[], uint32_t rank = 1) {
  detail::copy_slices(detail::Direction::kStore, src.ref(), dst.ref(), {src_slices, src.GetShapeInfo()},
                      {dst_slices, dst.GetShapeInfo()}, rank);
}

template <typename T>
TILEHOST_ASC_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                                     const DataCopyExtParams& params, const DataCopyPadExtParams<PrimT<T>>& padding) {
  detail::load_padded(
      dst.ref(), src.ref(), detail::padded_rows(params),
      {padding.isPad, padding.leftPadding, padding.rightPadding, detail::bits_of(padding.paddingValue)});
}
template <typename T>
TILEHOST_ASC_INLINE void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src,
                                     const DataCopyParams& params, const DataCopyPadParams& padding) {
  detail::load_padded(dst.ref(), src.ref(), detail::padded_rows(params), padding);
}
template <typename T>
TILEHOST_ASC_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                                     const DataCopyExtParams& params) {
  detail::store_padded(dst.ref(), src.ref(), detail::padded_rows(params));
}
template <typename T>
TILEHOST_ASC_INLINE void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src,
                                     const DataCopyParams& params) {
  detail::store_padded(dst.ref(), src.ref(), detail::padded_rows(params));
}

template <typename T, TPosition = TPosition::MAX>
void SetPadValue(T value) {
  detail::set_pad_value(detail::bits_of(value));
}

template <typename T>
void InitOutput(const GlobalTensor<T>& dst, uint32_t count, PrimT<T> value = 0) {
  detail::fill_global(dst.ref(), count, detail::bits_of(value));
}
template <typename T>
void InitGlobalMemory(const GlobalTensor<T>& dst, uint64_t count, PrimT<T> value) {
  InitOutput(dst, count, value);
}

}  // namespace AscendC
