// Fetches the global memory that a thread's next work-groups are likely to use.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "tilehost/device/stride.hpp"
#include "tilehost/dialects/xetla/runtime/services.hpp"
#include "tilehost/engine/lookahead.hpp"

namespace tilehost::xetla {

class Forecast {
 public:
  void begin_work_group();

  // A sub-group's tiles keep their step from one work-group to the next.
  [[gnu::always_inline]] void note_tile(int sub_group, bool writes, const engine::Lookahead& tile) {
    device::Stride& stride = strides_[sub_group][writes ? 1 : 0];
    if (!stride.repeats_at(tile.row) || stride.step == 0) return;
    if (added_ - taken_ == expected_.size()) expected_[taken_++ % expected_.size()].take_rest();
    bytes_ += tile.rows * tile.row_bytes;
    expected_[added_++ % expected_.size()] = {tile.row + stride.step, tile.rows, tile.row_bytes, tile.pitch};
  }

  // Fetches some of the tiles that are expected. Sub-groups load together and then compute together, so a tile that
  // was fetched as soon as it was predicted would hide behind nothing.
  void take_turn() {
    ++turns_;
    if (taken_ != added_) fetch_share();
  }

  // A vector that begins where a recent one ended is part of a stream.
  [[gnu::always_inline]] void note_vector(const std::byte* first, std::int64_t bytes) {
    if (bytes < engine::kLineBytes) return;
    const auto found = std::ranges::find(stream_ends_, first);
    (found != stream_ends_.end() ? *found : stream_ends_[streams_begun_++ % stream_ends_.size()]) = first + bytes;
    if (found != stream_ends_.end()) engine::fetch_lines(first + kStreamLead, bytes);
  }

 private:
  static constexpr std::int64_t kStreamLead = 2048;

  void fetch_share();

  std::size_t added_ = 0;
  std::size_t taken_ = 0;
  std::int64_t turns_ = 0;  // These two count within the work-group.
  std::int64_t bytes_ = 0;
  std::int64_t share_bytes_ = 0;
  std::array<engine::Lookahead, 16> expected_;
  device::Stride strides_[kMaxSubGroups][2];
  std::array<const std::byte*, 4> stream_ends_ = {};
  std::size_t streams_begun_ = 0;
};

}  // namespace tilehost::xetla
