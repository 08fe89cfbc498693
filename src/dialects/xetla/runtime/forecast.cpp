#include "tilehost/dialects/xetla/runtime/forecast.hpp"

#include <utility>

namespace tilehost::xetla {

void Forecast::begin_work_group() {
  if (bytes_ != 0) share_bytes_ = std::exchange(bytes_, 0) / std::max<std::int64_t>(turns_, 1) + 1;
  turns_ = 0;
}

void Forecast::note_tile(int sub_group, bool writes, engine::Lookahead tile) {
  device::Stride& stride = strides_[sub_group][writes ? 1 : 0];
  if (!stride.repeats_at(tile.row) || stride.step == 0) return;
  if (added_ - taken_ == expected_.size()) {
    oldest().take_rest();
    ++taken_;
  }
  tile.row += stride.step;
  bytes_ += tile.rows * tile.row_bytes;
  expected_[added_++ % expected_.size()] = tile;
}

void Forecast::fetch_share() {
  for (std::int64_t left = share_bytes_; left > 0 && taken_ != added_;) {
    engine::Lookahead& tile = oldest();
    tile.take_turn();
    left -= tile.row_bytes;
    if (tile.rows == 0) ++taken_;
  }
}

}  // namespace tilehost::xetla
