// The host API for Gaudi TPC-C kernels.
#pragma once

#include "tilehost/dialects/tpc/launch.hpp"
