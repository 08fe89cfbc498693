#include "tilehost/dialects/ascendc/cube/copies.hpp"

#include "tilehost/device/finding.hpp"

namespace tilehost::ascendc {

void copy_between_buffers(LocalRef /*to*/, LocalRef /*from*/, AscendC::DataCopyParams /*params*/) {
  device::fail_constraint("DataCopy between these buffers is not implemented");
}

void copy_between_buffers(LocalRef to, LocalRef from, std::uint32_t /*count*/) {
  copy_between_buffers(to, from, AscendC::DataCopyParams());
}

}  // namespace tilehost::ascendc
