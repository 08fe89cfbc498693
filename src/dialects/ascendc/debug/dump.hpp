// Printing tensors and time stamps.
#pragma once

#include "tilehost/dialects/ascendc/core/tensor.hpp"
#include "tilehost/dialects/ascendc/debug/print.hpp"

namespace tilehost::ascendc {

// `shape` may be null.
void dump(LocalRef tensor, std::uint32_t label, std::uint32_t count, const AscendC::ShapeInfo* shape);
void dump(GlobalRef tensor, std::uint32_t label, std::uint32_t count, const AscendC::ShapeInfo* shape);
void print_time_stamp(std::uint32_t label);
// GM or VECCALC. A pointer into a cube core's buffer is a bare offset, which stops the run.
TPosition position_of(const void* address);

template <typename T>
void dump_at(TPosition position, const T* address, std::uint32_t label, std::uint32_t count) {
  if (!kPrints) return;
  if (position == TPosition::GM)
    return dump(GlobalRef{const_cast<T*>(address), dtype_of<T>, false}, label, count, nullptr);
  dump(LocalRef(position, reinterpret_cast<std::uintptr_t>(address), 0).as(dtype_of<T>), label, count, nullptr);
}

}  // namespace tilehost::ascendc

namespace AscendC {

template <typename T, template <typename> class Tensor>
void DumpTensor(const Tensor<T>& tensor, uint32_t label, uint32_t count) {
  if (detail::kPrints) detail::dump(tensor.ref(), label, count, nullptr);
}
template <typename T, template <typename> class Tensor>
void DumpTensor(const Tensor<T>& tensor, uint32_t label, uint32_t count, const ShapeInfo& shape) {
  if (detail::kPrints) detail::dump(tensor.ref(), label, count, &shape);
}
template <typename T, template <typename> class Tensor>
void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t label, uint32_t offset, uint32_t count) {
  DumpTensor(tensor[offset], label, count);
}

inline void PrintTimeStamp([[maybe_unused]] uint32_t label) {
#ifdef ASCENDC_TIME_STAMP_ON
  detail::print_time_stamp(label);
#endif
}

// They mark a span for the vendor's profiler.
inline void MetricsProfStart() {}
inline void MetricsProfStop() {}

}  // namespace AscendC

template <typename T>
void asc_dump_gm(const T* address, uint32_t label, uint32_t count) {
  tilehost::ascendc::dump_at(AscendC::TPosition::GM, address, label, count);
}
template <typename T>
void asc_dump_ubuf(const T* address, uint32_t label, uint32_t count) {
  tilehost::ascendc::dump_at(AscendC::TPosition::VECCALC, address, label, count);
}
template <typename T>
void asc_dump_l1buf(const T* address, uint32_t label, uint32_t count) {
  tilehost::ascendc::dump_at(AscendC::TPosition::A1, address, label, count);
}
template <typename T>
void asc_dump_cbuf(const T* address, uint32_t label, uint32_t count) {
  tilehost::ascendc::dump_at(AscendC::TPosition::CO1, address, label, count);
}
template <typename T>
void asc_dump(const T* address, uint32_t label, uint32_t count) {
  if (!tilehost::ascendc::kPrints) return;
  tilehost::ascendc::dump_at(tilehost::ascendc::position_of(address), address, label, count);
}
inline void asc_time_stamp(uint32_t label) { AscendC::PrintTimeStamp(label); }
inline void asc_prof_start() {}
inline void asc_prof_stop() {}
