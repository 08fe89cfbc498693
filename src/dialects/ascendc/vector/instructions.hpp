// Every call of the vector unit.
#pragma once

#include "tilehost/dialects/ascendc/vector/arithmetic.hpp"
#include "tilehost/dialects/ascendc/vector/fill.hpp"
#include "tilehost/dialects/ascendc/vector/registers.hpp"
