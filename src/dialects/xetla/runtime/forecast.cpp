#include "tilehost/dialects/xetla/runtime/forecast.hpp"

#include <utility>

#include "tilehost/numeric/integers.hpp"

namespace tilehost::xetla {
namespace {

// A larger one would leave the second-level cache before its turn.
constexpr std::int64_t kLargestBand = 512 << 10;
// A share of a band is contiguous, so it need not be fetched by its tile's short rows.
constexpr std::int64_t kBandRun = 256;

}  // namespace

void Forecast::begin_work_group() {
  if (bytes_ != 0) share_bytes_ = std::exchange(bytes_, 0) / std::max<std::int64_t>(turns_, 1) + 1;
  turns_ = 0;
}

inline Forecast::Walk& Forecast::walk_for(int sub_group, const device::Allocation& allocation, bool writes) {
  Walks& walks = walks_[sub_group];
  for (Walk& walk : walks.recent) {
    if (walk.allocation == &allocation && walk.writes == writes) return walk;
  }
  return walks.recent[walks.begun++ % walks.recent.size()] = {{}, &allocation, writes};
}

inline void Forecast::expect(const engine::Lookahead& tile) {
  if (added_ - taken_ == expected_.size()) expected_[taken_++ % expected_.size()].take_rest();
  bytes_ += tile.rows * tile.row_bytes;
  expected_[added_++ % expected_.size()] = tile;
}

void Forecast::note_tile(int sub_group, const device::Allocation& allocation, bool writes,
                         const engine::Lookahead& tile) {
  Walk& walk = walk_for(sub_group, allocation, writes);
  const device::Stride before = walk;
  const bool is_steady = walk.repeats_at(tile.row);
  const auto is_along_rows = [&](std::int64_t step) { return step > 0 && step < tile.pitch; };
  if (!is_along_rows(walk.step)) {
    const std::int64_t step = walk.band.turn_to(tile.row, before.last + before.step, tile.pitch).step;
    if (step <= 0 || tile.rows == 1 || !is_along_rows(before.step)) {
      walk.band_step = 0;
    } else if (step <= kLargestBand) {  // A longer one may be over another thread's work-groups.
      walk.band_step = step;
    }
  }
  if (walk.band_step != 0) {
    const std::int64_t column = (tile.row - allocation.base) % tile.pitch;
    const std::int64_t bytes = tile.rows * tile.row_bytes;
    const std::int64_t run = bytes % kBandRun == 0 ? kBandRun : tile.row_bytes;
    const std::int64_t runs = bytes % kBandRun == 0 ? bytes / kBandRun : tile.rows;
    return expect({tile.row + walk.band_step + column * (tile.rows - 1), runs, run, run});
  }
  if (is_steady && walk.step != 0) expect({tile.row + walk.step, tile.rows, tile.row_bytes, tile.pitch});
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
