// Element-wise arithmetic, logic, comparison and broadcast on Vec tiles.
#pragma once

#include "tilehost/dialects/pto/elementwise/broadcast.hpp"
#include "tilehost/dialects/pto/elementwise/compare.hpp"
#include "tilehost/dialects/pto/elementwise/partial.hpp"
#include "tilehost/dialects/pto/elementwise/tile_scalar.hpp"
#include "tilehost/dialects/pto/elementwise/tile_tile.hpp"
#include "tilehost/dialects/pto/elementwise/unary.hpp"
