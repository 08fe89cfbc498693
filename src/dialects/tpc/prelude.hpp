// What the vendor's compiler knows without an include. The driver puts this first in every TPC-C file.
#pragma once

#include "tilehost/dialects/tpc/intrinsics/arithmetic.hpp"
#include "tilehost/dialects/tpc/intrinsics/bits.hpp"
#include "tilehost/dialects/tpc/intrinsics/compare.hpp"
#include "tilehost/dialects/tpc/intrinsics/convert.hpp"
#include "tilehost/dialects/tpc/intrinsics/float_parts.hpp"
#include "tilehost/dialects/tpc/intrinsics/functions.hpp"
#include "tilehost/dialects/tpc/intrinsics/lanes.hpp"
#include "tilehost/dialects/tpc/intrinsics/lookup.hpp"
#include "tilehost/dialects/tpc/intrinsics/memory.hpp"
#include "tilehost/dialects/tpc/intrinsics/multiply.hpp"
#include "tilehost/dialects/tpc/intrinsics/program.hpp"
#include "tilehost/dialects/tpc/intrinsics/tensors.hpp"
#include "tilehost/dialects/tpc/language/entry.hpp"
#include "tilehost/dialects/tpc/language/operators.hpp"

// The driver puts the kernel in a namespace of its own, so that its functions may have these names too.
using namespace tilehost::tpc::names;

// The driver's rewriter starts here.
using tilehost_tpc_prelude_end = void;
