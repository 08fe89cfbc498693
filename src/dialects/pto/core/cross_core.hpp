// Barriers across a whole launch.
#pragma once

#include "tilehost/dialects/pto/core/event.hpp"
#include "tilehost/dialects/pto/core/global_tensor.hpp"

namespace tilehost::pto {

// `counter` is null for the hardware barrier. With 0 participants, every core of the kind takes part.
void synchronize_cores(SyncCoreType kinds, std::int32_t* counter, int participants);

// The index of the block's cube core. On A2/A3 the vector cores wait to be told.
int agree_on_core_group();

}  // namespace tilehost::pto

namespace pto {

template <SyncCoreType Kinds = SyncCoreType::AIVOnly>
PTO_INST void SYNCALL() {
  detail::synchronize_cores(Kinds, nullptr, 0);
}

template <SyncAllMode Mode, SyncCoreType Kinds = SyncCoreType::AIVOnly, typename Workspace>
PTO_INST void SYNCALL(Workspace& workspace, std::int32_t participants = 0) {
  static_assert(is_global_data_v<Workspace> && std::is_same_v<typename Workspace::DType, std::int32_t>,
                "SYNCALL: the workspace is a global tensor of int32_t");
  if constexpr (Mode == SyncAllMode::Hard)
    SYNCALL<Kinds>();
  else
    detail::synchronize_cores(Kinds, workspace.data(), participants);
}

}  // namespace pto

// These tell the vendor's runtime which cores a kernel needs; tilehost goes by the compiler's options.
#define PTO_SYNCALL_AIV_KERNEL_META(kernel) static_assert(true)
#define PTO_SYNCALL_AIC_KERNEL_META(kernel) static_assert(true)
#define PTO_SYNCALL_MIX_AIC_KERNEL_META(kernel, cubes, vectors) \
  static_assert((cubes) == 1 && (vectors) == 2,                 \
                "tilehost implements mixed blocks of one cube and two vector cores only")
