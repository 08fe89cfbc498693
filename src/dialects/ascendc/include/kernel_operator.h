// Ascend C for dav-2201.
#pragma once

#if defined(__NPU_ARCH__) && __NPU_ARCH__ != 2201
#error "Ascend C is implemented for dav-2201 (--arch a2a3) only"
#endif

#include "tilehost/dialects/ascendc/copy/atomics.hpp"
#include "tilehost/dialects/ascendc/copy/data_copy.hpp"
#include "tilehost/dialects/ascendc/core/high_level.hpp"
#include "tilehost/dialects/ascendc/core/layout.hpp"
#include "tilehost/dialects/ascendc/core/scalar.hpp"
#include "tilehost/dialects/ascendc/core/system.hpp"
#include "tilehost/dialects/ascendc/core/tensor_list.hpp"
#include "tilehost/dialects/ascendc/core/tiling.hpp"
#include "tilehost/dialects/ascendc/cube/instructions.hpp"
#include "tilehost/dialects/ascendc/debug/dump.hpp"
#include "tilehost/dialects/ascendc/debug/watch.hpp"
#include "tilehost/dialects/ascendc/queue/pipe.hpp"
#include "tilehost/dialects/ascendc/sync/across_cores.hpp"
#include "tilehost/dialects/ascendc/sync/cube_group.hpp"
#include "tilehost/dialects/ascendc/vector/instructions.hpp"
