// Every call of the vector unit.
#pragma once

#include "tilehost/dialects/ascendc/core/tensor.hpp"
