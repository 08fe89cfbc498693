#include "tilehost/dialects/pto/core/prefetch.hpp"

#include "tilehost/device/finding.hpp"

namespace tilehost::pto {

bool accept_prefetch(GlobalRef tensor, const void* workspace) {
  if (workspace == nullptr) {
    device::report_constraint("TPREFETCH_ASYNC needs the workspace of an initialized SdmaWorkspaceManager");
    return false;
  }
  std::int64_t dense_stride = 1;
  for (int dim = 4; dim >= 0; dense_stride *= tensor.shape[dim--]) {
    if (tensor.shape[dim] == 1 || tensor.stride[dim] == dense_stride) continue;
    device::report_constraint("TPREFETCH_ASYNC needs a tensor with no gaps");
    return false;
  }
  return true;
}

}  // namespace tilehost::pto
