// Moving sums out of L0C: Fixpipe, and the DataCopy that leaves its registers to the kernel.
#pragma once

#include "tilehost/dialects/ascendc/core/tensor.hpp"
#include "tilehost/dialects/ascendc/cube/params.hpp"

namespace tilehost::ascendc {

// Global memory, unless `local` is given.
struct SumsTarget {
  TILEHOST_ASC_INLINE SumsTarget(GlobalRef tensor) : data(tensor.data), local(LocalRef().as(tensor.type)) {}
  TILEHOST_ASC_INLINE SumsTarget(LocalRef tensor) : data(nullptr), local(tensor) {}

  void* data;
  LocalRef local;
};

// `scales` holds a parameter for each column, in L1.
void run_fixpipe(SumsTarget to, LocalRef from, LocalRef scales, bool row_major, AscendC::FixpipeParamsV220 params);
void copy_from_sums(SumsTarget to, LocalRef from, AscendC::DataCopyCO12DstParams params);
void configure_fixpipe(LocalRef scales, bool clear_flags);

template <typename To, typename From>
inline constexpr bool kLeavesL0C = (kIsOneOf<From, float> &&
                                    kIsOneOf<To, std::int8_t, std::uint8_t, half, bfloat16_t, float>) ||
                                   (kIsOneOf<From, std::int32_t> &&
                                    kIsOneOf<To, std::int8_t, std::uint8_t, half, std::int32_t>);

template <typename T, typename U, const AscendC::FixpipeConfig& Config, typename S = std::uint64_t>
TILEHOST_ASC_INLINE void fixpipe(SumsTarget to, LocalRef from, LocalRef scales,
                                 const AscendC::FixpipeParamsV220& params) {
  using AscendC::CO2Layout;
  using AscendC::PrimT;
  static_assert(kLeavesL0C<PrimT<T>, PrimT<U>>,
                "Fixpipe: float becomes float, half, bfloat16_t or a byte; int32_t becomes int32_t, half or a byte");
  static_assert(std::is_same_v<PrimT<S>, std::uint64_t>, "Fixpipe: quantization parameters must be uint64_t");
  static_assert(Config.format != CO2Layout::COLUMN_MAJOR, "Fixpipe: CFG_COLUMN_MAJOR is not available on dav-2201");
  run_fixpipe(to, from, scales, Config.format == CO2Layout::ROW_MAJOR, params);
}

}  // namespace tilehost::ascendc

namespace AscendC {

template <typename T, typename U, const FixpipeConfig& Config = CFG_ROW_MAJOR>
TILEHOST_ASC_INLINE void Fixpipe(const GlobalTensor<T>& dst, const LocalTensor<U>& src,
                                 const FixpipeParamsV220& params) {
  detail::fixpipe<T, U, Config>(dst.ref(), src.ref(), {}, params);
}
template <typename T, typename U, const FixpipeConfig& Config = CFG_ROW_MAJOR>
TILEHOST_ASC_INLINE void Fixpipe(const LocalTensor<T>& dst, const LocalTensor<U>& src,
                                 const FixpipeParamsV220& params) {
  detail::fixpipe<T, U, Config>(dst.ref(), src.ref(), {}, params);
}
template <typename T, typename U, const FixpipeConfig& Config = CFG_ROW_MAJOR, typename S = uint64_t>
TILEHOST_ASC_INLINE void Fixpipe(const GlobalTensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& scales,
                                 const FixpipeParamsV220& params) {
  detail::fixpipe<T, U, Config, S>(dst.ref(), src.ref(), scales.ref(), params);
}
template <typename T, typename U, const FixpipeConfig& Config = CFG_ROW_MAJOR, typename S = uint64_t>
TILEHOST_ASC_INLINE void Fixpipe(const LocalTensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& scales,
                                 const FixpipeParamsV220& params) {
  detail::fixpipe<T, U, Config, S>(dst.ref(), src.ref(), scales.ref(), params);
}

template <typename T, typename U>
TILEHOST_ASC_INLINE void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<U>& src,
                                  const DataCopyCO12DstParams& params) {
  static_assert(detail::kLeavesL0C<PrimT<T>, PrimT<U>>, "DataCopy: L0C has no conversion between these types");
  detail::copy_from_sums(dst.ref(), src.ref(), params);
}
template <typename T, typename U>
TILEHOST_ASC_INLINE void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src,
                                  const DataCopyCO12DstParams& params) {
  static_assert(detail::kLeavesL0C<PrimT<T>, PrimT<U>>, "DataCopy: L0C has no conversion between these types");
  detail::copy_from_sums(dst.ref(), src.ref(), params);
}

void SetFixpipePreQuantFlag(uint64_t packed);
void SetFixpipeNz2ndFlag(uint16_t matrices, uint16_t src_fractals, uint16_t dst_elements);

template <typename T>
void SetFixPipeConfig(const LocalTensor<T>& /*relu*/, const LocalTensor<T>& scales, bool clear_unit_flags = false) {
  detail::configure_fixpipe(scales.ref(), clear_unit_flags);
}
template <typename T, bool IsRelu = false>
void SetFixPipeConfig(const LocalTensor<T>& scales, bool clear_unit_flags = false) {
  static_assert(!IsRelu, "SetFixPipeConfig: a ReLU tensor is not available on dav-2201");
  detail::configure_fixpipe(scales.ref(), clear_unit_flags);
}

}  // namespace AscendC
