// Queues between a block's cube core and its vector cores.
#pragma once

#include "tilehost/dialects/pto/fifo/manual_pipe.hpp"
#include "tilehost/dialects/pto/fifo/pipe.hpp"
