// A vendor header name that kernels include.
#pragma once

#include "tilehost/dialects/pto/fifo/custom_sync.hpp"
