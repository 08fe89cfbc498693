// Every call of the vector unit.
#pragma once

#include "tilehost/dialects/ascendc/vector/arithmetic.hpp"
#include "tilehost/dialects/ascendc/vector/cast.hpp"
#include "tilehost/dialects/ascendc/vector/compare.hpp"
#include "tilehost/dialects/ascendc/vector/fill.hpp"
#include "tilehost/dialects/ascendc/vector/gather.hpp"
#include "tilehost/dialects/ascendc/vector/operators.hpp"
#include "tilehost/dialects/ascendc/vector/other_chips.hpp"
#include "tilehost/dialects/ascendc/vector/quantize.hpp"
#include "tilehost/dialects/ascendc/vector/reduce.hpp"
#include "tilehost/dialects/ascendc/vector/registers.hpp"
#include "tilehost/dialects/ascendc/vector/sort.hpp"
#include "tilehost/dialects/ascendc/vector/transpose.hpp"
