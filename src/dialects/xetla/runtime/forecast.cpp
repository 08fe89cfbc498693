#include "tilehost/dialects/xetla/runtime/forecast.hpp"

#include <utility>

#include "tilehost/numeric/integers.hpp"

namespace tilehost::xetla {

void Forecast::begin_work_group() {
  if (bytes_ != 0) share_bytes_ = std::exchange(bytes_, 0) / std::max<std::int64_t>(turns_, 1) + 1;
  turns_ = 0;
}

void Forecast::fetch_share() {
  for (std::int64_t left = share_bytes_; left > 0 && taken_ != added_;) {
    engine::Lookahead& tile = expected_[taken_ % expected_.size()];
    tile.rows_per_turn = left >= tile.rows * tile.row_bytes ? tile.rows : numeric::divide_up(left, tile.row_bytes);
    left -= tile.rows_per_turn * tile.row_bytes;
    tile.take_turn();
    if (tile.rows == 0) ++taken_;
  }
}

}  // namespace tilehost::xetla
