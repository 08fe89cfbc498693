// Ordering between cores, and between kernels.
#pragma once

#include "tilehost/dialects/ascendc/core/tensor.hpp"

namespace tilehost::ascendc {

void signal_cores(int mode, pipe_t pipe, std::uint16_t flag);
void sync_all(bool own_kind_only);
void sync_all_in_software(GlobalRef workspace, LocalRef scratch, std::int32_t cores);

// IBSet fills a slot once it is empty, and IBWait empties it once it is full.
void pass_token(bool sets, GlobalRef workspace, LocalRef scratch, std::int32_t block, std::int32_t event, bool mixed);

void arrive_at_group(std::uint8_t* workspace, std::uint32_t index, std::uint32_t size, std::uint32_t round);
void wait_for_group(std::uint8_t* workspace, std::uint32_t index, std::uint32_t size, std::uint32_t arrivals,
                    std::uint32_t round);
inline constexpr std::uint32_t kGroupSlotBytes = 512;

}  // namespace tilehost::ascendc

namespace AscendC {

// The hardware keeps the low four bits of a flag.
template <uint8_t kMode, pipe_t kPipe>
TILEHOST_ASC_INLINE void CrossCoreSetFlag(uint16_t flag) {
  static_assert(kMode <= 2, "CrossCoreSetFlag: this chip has modes 0, 1 and 2");
  static_assert(kPipe != PIPE_ALL, "CrossCoreSetFlag: the signal comes from one pipe");
  detail::signal_cores(kMode, kPipe, flag % 16);
}
// On this chip it stops the whole core, whatever the template arguments say.
template <uint8_t = 0, pipe_t = PIPE_S>
TILEHOST_ASC_INLINE void CrossCoreWaitFlag(uint16_t flag) {
  wait_flag_dev(flag % 16);
}

inline void SetSyncBaseAddr(uint64_t address) { set_ffts_base_addr(address); }

template <bool kOwnKindOnly = true>
void SyncAll() {
  detail::sync_all(kOwnKindOnly);
}
template <bool = true>
void SyncAll(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch, int32_t cores = 0) {
  detail::sync_all_in_software(workspace.ref(), scratch.ref(), cores);
}

template <bool kVectorOnly = true>
void IBSet(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch, int32_t block, int32_t event) {
  detail::pass_token(true, workspace.ref(), scratch.ref(), block, event, !kVectorOnly);
}
template <bool kVectorOnly = true>
void IBWait(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch, int32_t block, int32_t event) {
  detail::pass_token(false, workspace.ref(), scratch.ref(), block, event, !kVectorOnly);
}

// The vector cores take turns, in the order of their indices.
void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch);
void WaitPreBlock(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch);
void NotifyNextBlock(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch);

enum class PipeMode : uint8_t { SCALAR_MODE, MTE3_MODE, MAX };

template <PipeMode kMode>
class GroupBarrier {
  static_assert(kMode == PipeMode::MTE3_MODE, "GroupBarrier: only MTE3_MODE exists on this chip");

 public:
  GroupBarrier(uint8_t* workspace, uint32_t arriving, uint32_t waiting)
      : workspace_(workspace), arriving_(arriving), waiting_(waiting) {}

  void Arrive(uint32_t index) { detail::arrive_at_group(workspace_, index, arriving_, ++arrivals_); }
  void Wait(uint32_t index) { detail::wait_for_group(workspace_, index, waiting_, arriving_, ++waits_); }
  uint64_t GetWorkspaceLen() const {
    return uint64_t{arriving_ > waiting_ ? arriving_ : waiting_} * detail::kGroupSlotBytes;
  }

 private:
  uint8_t* workspace_;
  uint32_t arriving_;
  uint32_t waiting_;
  uint32_t arrivals_ = 0;
  uint32_t waits_ = 0;
};

// These let fused kernels overlap. A kernel launched on its own starts after the last has ended.
template <pipe_t = PIPE_MTE3, pipe_t = PIPE_FIX, bool = false>
void SetNextTaskStart() {}
template <bool = false>
void WaitPreTaskEnd() {}

}  // namespace AscendC
