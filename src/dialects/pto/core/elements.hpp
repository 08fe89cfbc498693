// Element types, and their run-time names.
#pragma once

#include "tilehost/dialects/ascend/cce_types.hpp"
#include "tilehost/dialects/ascend/elements.hpp"
#include "tilehost/dialects/pto/core/chip.hpp"

namespace pto {

using int4b_t = tilehost::ascend::Int4;

}  // namespace pto

namespace tilehost::pto {

using ascend::bits_of;
using ascend::from_bits;
using ascend::kIsOneOf;
using numeric::DType;

template <typename T>
constexpr DType dtype_of() {
  return numeric::dtype_of<T>;
}

}  // namespace tilehost::pto
