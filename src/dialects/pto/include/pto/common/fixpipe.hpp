// FixpipeParams, which configures a TPUSH from an Acc tile.
#pragma once

#include "tilehost/dialects/pto/cube/fixpipe_params.hpp"
