// Ordering within a core: flags, barriers and the scalar cache.
#pragma once

#include "tilehost/dialects/ascendc/core/tensor.hpp"

namespace tilehost::ascendc {

using device::Pipe;

constexpr std::uint8_t event_between(Pipe from, Pipe to) {
  return static_cast<std::uint8_t>(device::index_of(from) * device::kPipeCount + device::index_of(to));
}

}  // namespace tilehost::ascendc

namespace AscendC {

#define TILEHOST_EVENTS_FROM(name, pipe)                                        \
  name##_S = detail::event_between(detail::Pipe::pipe, detail::Pipe::kScalar),  \
  name##_V = detail::event_between(detail::Pipe::pipe, detail::Pipe::kVector),  \
  name##_M = detail::event_between(detail::Pipe::pipe, detail::Pipe::kMatrix),  \
  name##_MTE1 = detail::event_between(detail::Pipe::pipe, detail::Pipe::kMte1), \
  name##_MTE2 = detail::event_between(detail::Pipe::pipe, detail::Pipe::kMte2), \
  name##_MTE3 = detail::event_between(detail::Pipe::pipe, detail::Pipe::kMte3), \
  name##_FIX = detail::event_between(detail::Pipe::pipe, detail::Pipe::kFix)

// SOURCE_DESTINATION: the second pipe waits for the first.
enum class HardEvent : uint8_t {
  TILEHOST_EVENTS_FROM(S, kScalar),
  TILEHOST_EVENTS_FROM(V, kVector),
  TILEHOST_EVENTS_FROM(M, kMatrix),
  TILEHOST_EVENTS_FROM(MTE1, kMte1),
  TILEHOST_EVENTS_FROM(MTE2, kMte2),
  TILEHOST_EVENTS_FROM(MTE3, kMte3),
  TILEHOST_EVENTS_FROM(FIX, kFix),
  MAX,
};

#undef TILEHOST_EVENTS_FROM

using TEventID = int8_t;

enum class MemDsbT { ALL, DDR, UB, SEQ };
enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

}  // namespace AscendC

namespace tilehost::ascendc {

// A core skips these when it lacks either pipe, so a mixed kernel may leave them unguarded.
void set_any_event(AscendC::HardEvent event, std::int32_t id);
void wait_any_event(AscendC::HardEvent event, std::int32_t id);

// Counting a flag that the core would skip does no harm, since no wait for it stalls.
template <int kStep>
TILEHOST_ASC_INLINE bool count_event(AscendC::HardEvent event, std::int32_t id) {
  const auto pipes = static_cast<std::size_t>(event);
  return pipes < device::kPipeCount * device::kPipeCount && id >= 0 && id <= EVENT_ID7 &&
         device::count_flag<kStep>(device::number_flag(pipes / device::kPipeCount, pipes % device::kPipeCount, id));
}

TILEHOST_ASC_INLINE void set_event(AscendC::HardEvent event, std::int32_t id) {
  if (!count_event<1>(event, id)) set_any_event(event, id);
}
TILEHOST_ASC_INLINE void wait_event(AscendC::HardEvent event, std::int32_t id) {
  if (!count_event<-1>(event, id)) wait_any_event(event, id);
}

constexpr AscendC::HardEvent event_of(pipe_t from, pipe_t to) {
  const auto pipe = [](pipe_t name) { return name == PIPE_FIX ? Pipe::kFix : static_cast<Pipe>(name); };
  return static_cast<AscendC::HardEvent>(event_between(pipe(from), pipe(to)));
}

}  // namespace tilehost::ascendc

namespace AscendC {

template <HardEvent kEvent>
TILEHOST_ASC_INLINE void SetFlag(int32_t id) {
  detail::set_event(kEvent, id);
}
template <HardEvent kEvent>
TILEHOST_ASC_INLINE void WaitFlag(int32_t id) {
  detail::wait_event(kEvent, id);
}

template <pipe_t kFrom, pipe_t kTo>
class TQueSync {
  static_assert(kFrom != PIPE_ALL && kTo != PIPE_ALL, "TQueSync: each end is one pipe");

 public:
  void SetFlag(TEventID id) { detail::set_event(detail::event_of(kFrom, kTo), id); }
  void WaitFlag(TEventID id) { detail::wait_event(detail::event_of(kFrom, kTo), id); }
};

template <pipe_t kPipe>
TILEHOST_ASC_INLINE void PipeBarrier() {
  pipe_barrier(kPipe);
}

template <MemDsbT kScope>
void DataSyncBarrier() {
  dsb(static_cast<mem_dsb_t>(kScope));
}

template <typename T, CacheLine kExtent, DcciDst kWhere = DcciDst::CACHELINE_OUT>
TILEHOST_ASC_INLINE void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor) {
  dcci(tensor.GetPhyAddr(), static_cast<uint64_t>(kExtent), static_cast<uint64_t>(kWhere));
}
// The scalar cache holds none of the unified buffer.
template <typename T, CacheLine, DcciDst>
void DataCacheCleanAndInvalid(const LocalTensor<T>& /*tensor*/) {}

// Preloads only save time on the device.
template <typename Offset>
void DataCachePreload(const GlobalTensor<uint64_t>& /*tensor*/, Offset /*offset*/) {}
inline void ICachePreLoad(int64_t lines) { preload(nullptr, lines); }
inline int64_t GetICachePreloadStatus() { return get_icache_prl_st(); }

template <typename T>
TILEHOST_ASC_INLINE T ReadGmByPassDCache(T* address) {
  static_assert(std::is_integral_v<T>, "ReadGmByPassDCache: the value must be an integer");
  return ld_dev(address, 0);
}
template <typename T>
TILEHOST_ASC_INLINE void WriteGmByPassDCache(T* address, std::remove_cv_t<T> value) {
  static_assert(std::is_integral_v<T>, "WriteGmByPassDCache: the value must be an integer");
  st_dev(value, address, 0);
}

}  // namespace AscendC
