// Instructions that move data unchanged. Those that read an Acc tile are the cube's.
#pragma once

#include "tilehost/dialects/pto/move/fill.hpp"
#include "tilehost/dialects/pto/move/img2col.hpp"
#include "tilehost/dialects/pto/move/load_store.hpp"
#include "tilehost/dialects/pto/move/rearrange.hpp"
#include "tilehost/dialects/pto/move/tile_move.hpp"
