// A vendor header name that kernels include.
#pragma once

#include "tilehost/dialects/pto/core/constants.hpp"
#include "tilehost/dialects/pto/core/debug.hpp"
#include "tilehost/dialects/pto/core/elements.hpp"
#include "tilehost/dialects/pto/core/enums.hpp"
