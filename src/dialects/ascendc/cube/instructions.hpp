// Every call of the cube unit.
#pragma once

#include "tilehost/dialects/ascendc/core/tensor.hpp"
#include "tilehost/dialects/ascendc/cube/copies.hpp"
