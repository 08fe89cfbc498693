// Work-groups, their barriers and their declared resources.
#pragma once

#include "tilehost/dialects/xetla/core/types.hpp"

inline void __esimd_barrier() { tilehost::xetla::synchronize_work_group(); }

namespace gpu::xetla {

template <std::uint32_t kSize>
struct work_group_t {
  static constexpr std::uint32_t size = kSize;

  work_group_t() = default;
  work_group_t(std::uint32_t id) : id_(id) {}

  void init(std::uint32_t id) { id_ = id; }
  std::uint32_t get_id() const { return id_; }
  constexpr std::uint32_t get_size() const { return kSize; }

 private:
  std::uint32_t id_;
};

template <std::uint32_t kBytes>
void xetla_local_init() {
  static_assert(kBytes <= host::kMaxLocalBytes, "shared local memory has 128 KiB");
  host::declare_local_memory(kBytes);
}

template <std::uint32_t kCount>
void xetla_nbarrier_init() {
  static_assert(kCount <= host::kMaxNamedBarriers, "there are 32 named barriers");
  host::declare_barriers(kCount);
}

template <std::uint32_t kBytes, std::uint32_t kCount>
void slm_barrier_init() {
  xetla_local_init<kBytes>();
  xetla_nbarrier_init<kCount>();
}

template <typename Kernel>
void slm_barrier_init() {
  slm_barrier_init<Kernel::get_slm_size(), Kernel::get_barrier_count()>();
}

template <memory_kind = memory_kind::untyped_global, fence_op = fence_op::none, fence_scope kScope = fence_scope::group>
void xetla_fence() {
  // One host thread runs all of a work-group.
  if constexpr (kScope != fence_scope::group) __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

enum class nbarrier_role : std::uint8_t { producer_consumer, producer, consumer };

inline void named_barrier_signal(std::uint8_t id, std::uint8_t role, std::uint32_t producers, std::uint32_t consumers) {
  host::signal_barrier(id, host::BarrierRole{role}, producers, consumers);
}

inline void named_barrier_wait(std::uint8_t id) { host::await_barrier(id); }

template <std::uint8_t kProducers = 1, std::uint8_t kConsumers = 1, gpu_arch = gpu_arch::Xe>
struct xetla_nbarrier_t {
  std::uint32_t barrier_id;

  void init_nbarrier(std::uint8_t id, nbarrier_role role = nbarrier_role::producer_consumer) {
    barrier_id = id;
    role_ = role;
  }
  void arrive() { named_barrier_signal(barrier_id, static_cast<std::uint8_t>(role_), kProducers, kConsumers); }
  void wait() { named_barrier_wait(barrier_id); }
  void arrive_wait() {
    arrive();
    wait();
  }

 private:
  nbarrier_role role_;
};

}  // namespace gpu::xetla
