// The PTO instruction set.
#pragma once

#include "tilehost/dialects/pto/aliases/instructions.hpp"
#include "tilehost/dialects/pto/convert/instructions.hpp"
#include "tilehost/dialects/pto/core/instructions.hpp"
#include "tilehost/dialects/pto/core/prefetch.hpp"
#include "tilehost/dialects/pto/cube/instructions.hpp"
#include "tilehost/dialects/pto/elementwise/instructions.hpp"
#include "tilehost/dialects/pto/fifo/instructions.hpp"
#include "tilehost/dialects/pto/index/instructions.hpp"
#include "tilehost/dialects/pto/move/instructions.hpp"
#include "tilehost/dialects/pto/reduce/instructions.hpp"
