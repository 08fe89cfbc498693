// Queues between a block's cube core and its vector cores.
#pragma once

#include "tilehost/dialects/pto/fifo/manual_pipe.hpp"
#include "tilehost/dialects/pto/fifo/pipe.hpp"

// Before C++20, GCC finds a template through its arguments' namespace only if it already knows one of that name.
// The vendor's compiler needs none, and kernels count on that for these.
template <typename>
void TPUSH() = delete;
template <typename>
void TPOP() = delete;
template <typename>
void TFREE() = delete;
