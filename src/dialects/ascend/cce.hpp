// What the vendor's compiler knows without an include. The driver puts this first in every Ascend kernel file.
#pragma once

#include "tilehost/dialects/ascend/arithmetic_builtins.hpp"
#include "tilehost/dialects/ascend/cce_types.hpp"
#include "tilehost/dialects/ascend/copy_builtins.hpp"
#include "tilehost/dialects/ascend/cube_builtins.hpp"
#include "tilehost/dialects/ascend/scalar_builtins.hpp"
#include "tilehost/dialects/ascend/sync_builtins.hpp"
#include "tilehost/dialects/ascend/vector_builtins.hpp"

namespace tilehost::ascend {

// The running core's unified buffer at this offset, or at a pointer's offset.
void* unified_pointer(uint64_t offset);

// The device's number for an aclrtStream; null is the default stream.
uint32_t stream_id(void* stream);

}  // namespace tilehost::ascend

using namespace tilehost::ascend::builtins;
