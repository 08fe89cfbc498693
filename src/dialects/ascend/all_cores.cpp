#include "tilehost/dialects/ascend/all_cores.hpp"

#include <fmt/core.h>

#include "tilehost/device/finding.hpp"

namespace tilehost::ascend {

using device::CoreKind;

device::CoreRange concurrent_cores(const device::Core& core, const char* call, bool both_kinds) {
  const device::CoreRange own = core.launch_cores(core.kind());
  const int groups = own.count / core.block_cores(core.kind()).count;
  if (core.launch().blocks > groups) {
    device::fail({.kind = device::FindingKind::kDeadlock,
                  .text = fmt::format("{} needs all {} blocks running at once, and there are cores for {}", call,
                                      core.launch().blocks, groups)});
  }
  if (!both_kinds || core.kind() == CoreKind::kEither) return own;
  return {0, core.launch_cores(CoreKind::kCube).count + core.launch_cores(CoreKind::kVector).count};
}

}  // namespace tilehost::ascend
