// The entry point of the vendor's simulator, for tests written against it.
#pragma once

#include <vector>

#include "tpc_kernel_lib_interface.h"
#include "tpc_test_core_types.h"

namespace tpc_tests {

// Runs the kernel that the glue code chose. There is no cycle model, so the count it returns is 0.
unsigned RunSimulation(const tpc_lib_api::HabanaKernelParams& params,
                       const tpc_lib_api::HabanaKernelInstantiation& glue, std::vector<TensorDesc2>& descriptors,
                       VPEStats& stats);

}  // namespace tpc_tests
