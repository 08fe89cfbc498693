#include "tilehost/dialects/pto/core/cross_core.hpp"

#include <fmt/core.h>

#include <atomic>

#include "tilehost/dialects/pto/core/operands.hpp"

namespace tilehost::pto {

using device::CoreKind;

void synchronize_cores(SyncCoreType kinds, std::int32_t* counter, int participants) {
  Core& core = Core::current();
  core.full_barrier();
  if (core.kind() == (kinds == SyncCoreType::AIVOnly ? CoreKind::kCube : CoreKind::kVector) &&
      kinds != SyncCoreType::Mix)
    return;
  device::CoreRange cores = core.launch_cores(core.kind());
  if (kinds == SyncCoreType::Mix && core.kind() != CoreKind::kEither) {
    cores = {0, core.launch_cores(CoreKind::kCube).count + core.launch_cores(CoreKind::kVector).count};
  }
  if (core.launch().blocks > cores.count) {
    device::fail({.kind = device::FindingKind::kDeadlock,
                  .text = fmt::format("SYNCALL needs all {} blocks running at once, and there are {} cores",
                                      core.launch().blocks, cores.count)});
  }
  if (participants > cores.count || (participants > 0 && core.index() - cores.first >= participants)) {
    device::fail_constraint(
        fmt::format("SYNCALL is told of {} participants; tilehost takes them to be the first of this launch's {} cores",
                    participants, cores.count));
  }
  if (participants > 0) cores.count = participants;
  if (counter != nullptr) {
    core.access_scalar(Space::kGlobal, counter, sizeof *counter, Use::kAtomic, false);
    std::atomic_ref(*counter).fetch_add(1);
  }
  const int flag = kinds == SyncCoreType::Mix       ? SYNC_AIC_AIV_FLAG
                   : kinds == SyncCoreType::AICOnly ? SYNC_AIC_FLAG
                                                    : SYNC_AIV_ONLY_ALL;
  core.signal(Pipe::kScalar, {cores, cores, flag});
  core.wait_signal(Pipe::kScalar, flag);
}

int agree_on_core_group() {
  const Core& core = Core::current();
  if (!is_a5(core)) {
    core.kind() == CoreKind::kCube ? record_cross_core(PIPE_MTE2, SYNC_AIV_FLAG)
                                   : wait_cross_core(PIPE_S, SYNC_AIV_FLAG);
  }
  return core.block_cores(CoreKind::kCube).first;
}

}  // namespace tilehost::pto
