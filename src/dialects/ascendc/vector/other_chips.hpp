// Vector calls that only other chips have. Using one is a compile error that says so.
#pragma once

#include "tilehost/dialects/ascendc/core/types.hpp"

namespace AscendC {

#define TILEHOST_OTHER_CHIPS(Name)                                                \
  template <typename... Types>                                                    \
  void Name(...) {                                                                \
    static_assert(detail::kNever<Types...>, #Name " does not exist on dav-2201"); \
  }

TILEHOST_OTHER_CHIPS(AbsSub)
TILEHOST_OTHER_CHIPS(Ands)
TILEHOST_OTHER_CHIPS(DeInterleave)
TILEHOST_OTHER_CHIPS(Divs)
TILEHOST_OTHER_CHIPS(ExpSub)
TILEHOST_OTHER_CHIPS(Interleave)
TILEHOST_OTHER_CHIPS(MrgSort4)
TILEHOST_OTHER_CHIPS(Mull)
TILEHOST_OTHER_CHIPS(MulsCast)
TILEHOST_OTHER_CHIPS(Neg)
TILEHOST_OTHER_CHIPS(Ors)
TILEHOST_OTHER_CHIPS(Prelu)
TILEHOST_OTHER_CHIPS(ProposalConcat)
TILEHOST_OTHER_CHIPS(ProposalExtract)
TILEHOST_OTHER_CHIPS(RpSort16)
TILEHOST_OTHER_CHIPS(Scatter)
TILEHOST_OTHER_CHIPS(Subs)
TILEHOST_OTHER_CHIPS(Truncate)
TILEHOST_OTHER_CHIPS(VectorPadding)
#undef TILEHOST_OTHER_CHIPS

// Kernels for several chips name these outside their guards.
struct BinaryConfig {
  int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG = {};
struct BinaryDefaultType {};

}  // namespace AscendC
