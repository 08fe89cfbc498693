// Matrix products, and everything that leaves an Acc tile.
#pragma once

#include "tilehost/dialects/pto/cube/acc_moves.hpp"
#include "tilehost/dialects/pto/cube/acc_store.hpp"
#include "tilehost/dialects/pto/cube/fixpipe_params.hpp"
#include "tilehost/dialects/pto/cube/matmul.hpp"
#include "tilehost/dialects/pto/cube/matmul_mx.hpp"
