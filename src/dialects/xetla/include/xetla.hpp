// XeTLA, for a CPU.
#pragma once

#include "tilehost/dialects/xetla/core/raw_memory.hpp"
#include "tilehost/dialects/xetla/group/softmax.hpp"
#include "tilehost/dialects/xetla/kernel/default_config.hpp"
#include "tilehost/dialects/xetla/subgroup/tile_ops.hpp"
#include "tilehost/dialects/xetla/sycl/queue.hpp"
