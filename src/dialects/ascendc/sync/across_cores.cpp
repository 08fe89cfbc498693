#include "tilehost/dialects/ascendc/sync/across_cores.hpp"

#include <fmt/core.h>

#include <utility>

#include "tilehost/device/global_memory.hpp"
#include "tilehost/dialects/ascend/all_cores.hpp"
#include "tilehost/dialects/ascend/sync.hpp"
#include "tilehost/dialects/ascendc/copy/atomics.hpp"
#include "tilehost/dialects/ascendc/core/operands.hpp"
#include "tilehost/dialects/ascendc/sync/polling.hpp"

namespace tilehost::ascendc {
namespace {

using device::CoreRange;

// The first two are the vendor's. The others stand for flags in memory, so they are ones that no kernel can name.
constexpr int kMixedFlag = 13;
constexpr int kOwnKindFlag = 14;
constexpr int kSoftwareFlag = 16;
constexpr int kTurnFlag = 17;

constexpr std::int64_t kWordsPerBlock = kBlockBytes / sizeof(std::int32_t);

struct Turns {
  bool prepared;
  bool started;
};

// Most calls that go through memory run on vector cores only, with every pipe idle. Null on a cube core.
Core* idle_vector_core() {
  Core& core = Core::current();
  if (core.kind() == CoreKind::kCube) return nullptr;
  core.full_barrier();
  return &core;
}

// The device leaves other cores' flags in the scratch tensor.
void spoil(Core& core, const char* call, LocalRef scratch, std::int64_t blocks) {
  require_space(call, "ubWorkspace", scratch, Space::kUnified);
  const Operand used = operand_of(core, call, scratch.as(DType::kU8), Use::kScratch, {{blocks * kBlockBytes, 1}});
  check_extent(call, scratch, used);
  core.issue({call, Pipe::kScalar, Dataflow::kLanewise}, std::span(&used, 1), [](const Operand* /*all*/) {});
  core.full_barrier();
}

void require_workspace(const char* call, GlobalRef workspace, std::int64_t blocks) {
  const auto* first = static_cast<const std::byte*>(workspace.data);
  device::require_allocated(fmt::format("{} writes", call), first, first + blocks * kBlockBytes);
}

std::int32_t* group_slot(std::uint8_t* workspace, std::uint32_t index) {
  return reinterpret_cast<std::int32_t*>(workspace + std::size_t{index} * kGroupSlotBytes);
}

void require_member(const char* call, std::uint32_t index, std::uint32_t size) {
  if (index >= size) device::fail_constraint(fmt::format("{} is given index {} in a group of {}", call, index, size));
}

}  // namespace

void signal_cores(int mode, pipe_t pipe, std::uint16_t flag) {
  ascend::signal_across(Core::current(), ascend::pipe_of("CrossCoreSetFlag", pipe),
                        static_cast<ascend::CrossCoreMode>(mode), flag);
}

void sync_all(bool own_kind_only) {
  Core& core = Core::current();
  core.full_barrier();
  const bool is_mixed = core.launch().shape.cube > 0 && core.launch().shape.vector > 0;
  if (!own_kind_only && !is_mixed) {
    device::fail({.kind = device::FindingKind::kDeadlock,
                  .text = "SyncAll<false> waits for both kinds of core, in a kernel that runs on one kind only",
                  .fix = "call SyncAll<true>, or declare the kernel __mix__(1, 2)"});
  }
  ascend::meet(core, ascend::concurrent_cores(core, "SyncAll", !own_kind_only),
               own_kind_only ? kOwnKindFlag : kMixedFlag);
}

void sync_all_in_software(GlobalRef workspace, LocalRef scratch, std::int32_t cores) {
  Core* core = idle_vector_core();
  if (core == nullptr) return;
  CoreRange members = ascend::concurrent_cores(*core, "SyncAll", false);
  if (cores < 0 || cores > members.count) {
    device::fail({.kind = device::FindingKind::kDeadlock,
                  .text = fmt::format("SyncAll waits for {} cores, and the launch has {}", cores, members.count)});
  }
  if (cores > 0) members.count = cores;
  if (core->index() - members.first >= members.count) return;
  require_workspace("SyncAll", workspace, members.count);
  spoil(*core, "SyncAll", scratch, members.count);
  ascend::meet(*core, members, kSoftwareFlag);
}

void pass_token(bool sets, GlobalRef workspace, LocalRef scratch, std::int32_t block, std::int32_t event, bool mixed) {
  const char* call = sets ? "IBSet" : "IBWait";
  Core* core = idle_vector_core();
  if (core == nullptr) return;
  ascend::concurrent_cores(*core, call, false);
  spoil(*core, call, scratch, 1);
  const std::int64_t slot = core->launch().blocks * (mixed ? 2 : 1) * event + block;
  std::int32_t* token = static_cast<std::int32_t*>(workspace.data) + slot * kWordsPerBlock;
  poll(*core, token, [sets](std::int32_t value) { return value == (sets ? 0 : 1); });
  publish(*core, token, sets ? 1 : 0);
}

// Each arriving core counts its rounds in a slot of its own.
void arrive_at_group(std::uint8_t* workspace, std::uint32_t index, std::uint32_t size, std::uint32_t round) {
  require_member("GroupBarrier::Arrive", index, size);
  Core& core = Core::current();
  if (core.kind() == CoreKind::kCube) return;
  // The device arrives with an atomic store of its own, behind the core's other stores.
  core.order(Pipe::kMte3, Pipe::kScalar);
  publish(core, group_slot(workspace, index), static_cast<std::int32_t>(round));
  AscendC::DisableDmaAtomic();
}

void wait_for_group(std::uint8_t* workspace, std::uint32_t index, std::uint32_t size, std::uint32_t arrivals,
                    std::uint32_t round) {
  require_member("GroupBarrier::Wait", index, size);
  Core& core = Core::current();
  if (core.kind() == CoreKind::kCube) return;
  for (std::uint32_t other = 0; other < arrivals; ++other) {
    poll(core, group_slot(workspace, other), [round](std::uint32_t reached) { return reached >= round; });
  }
  AscendC::DisableDmaAtomic();
}

}  // namespace tilehost::ascendc

namespace AscendC {

using namespace tilehost::ascendc;
using tilehost::ascend::concurrent_cores;

void InitDetermineComputeWorkspace(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& scratch) {
  constexpr const char* kCall = "InitDetermineComputeWorkspace";
  Core* core = idle_vector_core();
  if (core == nullptr) return;
  const CoreRange cores = concurrent_cores(*core, kCall, false);
  require_workspace(kCall, workspace.ref(), cores.count);
  spoil(*core, kCall, scratch.ref(), cores.count);
  core->registers<Turns>().prepared = true;
}

// A token goes round the cores. The first holds it at the start.
void WaitPreBlock(const GlobalTensor<int32_t>& /*workspace*/, const LocalTensor<int32_t>& scratch) {
  Core* core = idle_vector_core();
  if (core == nullptr) return;
  const CoreRange cores = concurrent_cores(*core, "WaitPreBlock", false);
  spoil(*core, "WaitPreBlock", scratch.ref(), cores.count);
  Turns& turns = core->registers<Turns>();
  if (!turns.prepared) tilehost::device::report_constraint("WaitPreBlock comes before InitDetermineComputeWorkspace");
  if (std::exchange(turns.started, true) || core->index() != cores.first) core->wait_signal(Pipe::kScalar, kTurnFlag);
}

void NotifyNextBlock(const GlobalTensor<int32_t>& /*workspace*/, const LocalTensor<int32_t>& /*scratch*/) {
  Core* core = idle_vector_core();
  if (core == nullptr) return;
  const CoreRange cores = concurrent_cores(*core, "NotifyNextBlock", false);
  const int next = cores.first + (core->index() - cores.first + 1) % cores.count;
  core->signal(Pipe::kScalar, {{core->index(), 1}, {next, 1}, kTurnFlag});
}

}  // namespace AscendC
