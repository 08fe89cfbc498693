#include "tilehost/engine/map/rows.hpp"

#include <stdexcept>
#include <string>

#include "tilehost/engine/map.hpp"
#include "tilehost/engine/map/blocks.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::engine {

void AdjacentRows::allocate() {
  dense_ = buffer_.shaped_like(*view_, view_->type);
  base_ = dense_.base;
  row_stride_ = dense_.axes[dense_.rank - 1].extent * dense_.element_size();
}

void AdjacentRows::fetch(const LaneMask* mask) {
  dense_.masked = mask != nullptr;
  if (dense_.masked) dense_.mask = *mask;
  View from = *view_;
  from.masked = false;
  const bool in_blocks =
      dense_.masked && has_spaced_blocks(from) && from.axes[1].extent <= kMaskLanes && can_map(MapOp::kCopy, from.type);
  in_blocks ? map(MapOp::kCopy, dense_, from) : copy(dense_, from);
}

void AdjacentRows::flush() const { copy(*view_, dense_); }

void refuse_type(const char* operation, DType type) {
  throw std::invalid_argument(std::string(operation) + " is not defined for " + numeric::name_of(type));
}

}  // namespace tilehost::engine
