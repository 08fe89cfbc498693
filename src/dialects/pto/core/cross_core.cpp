#include "tilehost/dialects/pto/core/cross_core.hpp"

#include <fmt/core.h>

#include <atomic>

#include "tilehost/dialects/ascend/all_cores.hpp"
#include "tilehost/dialects/pto/core/operands.hpp"

namespace tilehost::pto {

using device::CoreKind;

void synchronize_cores(SyncCoreType kinds, std::int32_t* counter, int participants) {
  Core& core = Core::current();
  core.full_barrier();
  if (core.kind() == (kinds == SyncCoreType::AIVOnly ? CoreKind::kCube : CoreKind::kVector) &&
      kinds != SyncCoreType::Mix)
    return;
  device::CoreRange cores = ascend::concurrent_cores(core, "SYNCALL", kinds == SyncCoreType::Mix);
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
  ascend::meet(core, cores, flag);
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
