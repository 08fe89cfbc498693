#include "tilehost/dialects/pto/core/prefetch.hpp"

#include "tilehost/device/finding.hpp"
#include "tilehost/device/global_memory.hpp"
#include "tilehost/engine/warm.hpp"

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
  const auto* first = static_cast<const std::byte*>(tensor.data);
  const std::int64_t bytes = dense_stride * numeric::size_of(tensor.type);
  const device::Allocation* allocation = device::find_allocation(first);
  if (allocation != nullptr && allocation->holds(first, first + bytes)) engine::warm(first, bytes);
  return true;
}

}  // namespace tilehost::pto
