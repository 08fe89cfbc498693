// How a core's stores to global memory combine with what is there. For the library's own sources.
#pragma once

#include <optional>

#include "tilehost/engine/map/op.hpp"
#include "tilehost/numeric/dtype.hpp"

namespace tilehost::ascend {

struct DmaAtomic {
  // Nothing for plain stores. The bytes combine as this type, whatever the tensors' own is.
  std::optional<numeric::DType> type;
  engine::MapOp op = engine::MapOp::kAdd;
};

}  // namespace tilehost::ascend
