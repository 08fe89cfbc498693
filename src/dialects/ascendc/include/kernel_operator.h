// Ascend C for dav-2201.
#pragma once

#include "tilehost/dialects/ascendc/core/tensor.hpp"
#include "tilehost/dialects/ascendc/cube/instructions.hpp"
#include "tilehost/dialects/ascendc/vector/instructions.hpp"
