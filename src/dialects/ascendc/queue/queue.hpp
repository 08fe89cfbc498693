// TQueBind, TQue and TBuf.
#pragma once

#include "tilehost/dialects/ascendc/queue/calls.hpp"

namespace AscendC {

// None of these changes what a queue does on this chip.
struct TQueConfig {
  bool nd2nz = false;
  bool nz2nd = false;
  bool scmBlockGroup = false;
  uint32_t bufferLen = 0;
  uint32_t bufferNumber = 0;
  uint32_t consumerSize = 0;
  TPosition consumer[8] = {};
  bool enableStaticEvtId = false;
  bool enableLoopQueue = false;
};

template <TPosition kFrom, TPosition kTo, int32_t kDepth, auto kConfig = 0>
class TQueBind {
 public:
  static constexpr TPosition kHome = detail::home_between(kFrom, kTo);

  template <typename T>
  TILEHOST_ASC_INLINE LocalTensor<T> AllocTensor() {
    return LocalTensor<T>(detail::allocate_tensor(id_));
  }
  template <typename T>
  TILEHOST_ASC_INLINE void AllocTensor(LocalTensor<T>& tensor) {
    tensor = AllocTensor<T>();
  }
  template <typename T>
  TILEHOST_ASC_INLINE void FreeTensor(const LocalTensor<T>& tensor) {
    constexpr HardEvent kEvent = detail::route_between(kFrom, kTo).freed();
    detail::free_tensor(id_, tensor.ref(), kEvent);
  }

  template <typename T>
  TILEHOST_ASC_INLINE bool EnQue(const LocalTensor<T>& tensor) {
    return EnQue<kFrom, kTo>(tensor);
  }
  // A buffer that is loaded, computed on and stored in place passes through its queue twice, by different routes.
  template <TPosition kSource, TPosition kDestination, typename T>
  TILEHOST_ASC_INLINE bool EnQue(const LocalTensor<T>& tensor) {
    constexpr HardEvent kEvent = detail::route_between(kSource, kDestination).filled();
    return detail::enqueue(id_, tensor.ref(), kEvent, kDepth);
  }

  template <typename T>
  TILEHOST_ASC_INLINE LocalTensor<T> DeQue() {
    return LocalTensor<T>(detail::dequeue(id_));
  }
  template <typename T>
  TILEHOST_ASC_INLINE void DeQue(LocalTensor<T>& tensor) {
    tensor = LocalTensor<T>(detail::dequeue(id_, tensor.ref()));
  }
  template <TPosition, TPosition, typename T>
  TILEHOST_ASC_INLINE LocalTensor<T> DeQue() {
    return DeQue<T>();
  }

  int32_t GetTensorCountInQue() const { return detail::queued_count(id_); }
  bool HasTensorInQue() const { return GetTensorCountInQue() > 0; }
  bool VacantInQue() const { return GetTensorCountInQue() < kDepth; }
  bool HasIdleBuffer() const { return detail::has_idle_buffer(id_); }
  void FreeAllEvent() { detail::await_freed(id_); }

  // For a pool of the user's own.
  void InitStartBufHandle(TBufHandle /*first*/, uint8_t count, uint32_t /*bytes*/) {
    id_ = detail::make_unplaced_queue(kHome, count);
  }
  template <typename Pool>
  void InitBufHandle(Pool* pool, uint32_t index, TBufHandle /*first*/, uint32_t address, uint32_t bytes) {
    detail::place_buffer(id_, pool->pool_id(), index, address, bytes);
  }

  void attach(detail::QueueId id) { id_ = id; }

 protected:
  detail::QueueId id_ = {};
};

template <TPosition kPosition, int32_t kDepth, auto kConfig = 0>
class TQue : public TQueBind<detail::source_for(kPosition), detail::destination_for(kPosition), kDepth, kConfig> {};

template <TPosition kFrom, int32_t kDepth = 1, auto kConfig = 0>
using TSCM = TQueBind<kFrom, TPosition::TSCM, kDepth, kConfig>;

// Memory with no synchronisation. It has a queue's calls, so that templates can take either.
template <TPosition kPosition = TPosition::VECCALC>
class TBuf : public TQueBind<kPosition, kPosition, 0> {
 public:
  template <typename T>
  TILEHOST_ASC_INLINE LocalTensor<T> Get() const {
    return LocalTensor<T>(detail::scratch_buffer(this->id_));
  }
  template <typename T>
  TILEHOST_ASC_INLINE LocalTensor<T> Get(uint32_t count) const {
    return GetWithOffset<T>(count, 0);
  }
  template <typename T>
  TILEHOST_ASC_INLINE LocalTensor<T> GetWithOffset(uint32_t count, uint32_t offset) const {
    return LocalTensor<T>(detail::scratch_buffer(this->id_, offset, uint64_t{count} * detail::kBitsIn<PrimT<T>> / 8));
  }

  template <typename T>
  LocalTensor<T> AllocTensor() const {
    return Get<T>();
  }
  template <typename T>
  LocalTensor<T> DeQue() const {
    return Get<T>();
  }
  template <typename T>
  void EnQue(const LocalTensor<T>& /*tensor*/) const {}
  template <typename T>
  void FreeTensor(const LocalTensor<T>& /*tensor*/) const {}
};

}  // namespace AscendC
