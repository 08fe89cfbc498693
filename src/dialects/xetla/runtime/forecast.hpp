// Fetches the global memory that a thread's next work-groups are likely to use.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "tilehost/device/global_memory.hpp"
#include "tilehost/device/stride.hpp"
#include "tilehost/dialects/xetla/runtime/services.hpp"
#include "tilehost/engine/lookahead.hpp"

namespace tilehost::xetla {

class Forecast {
 public:
  void begin_work_group();

  // A sub-group's tiles of one allocation keep their step from one to the next.
  void note_tile(int sub_group, const device::Allocation& allocation, bool writes, const engine::Lookahead& tile);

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

  struct Walk : device::Stride {
    const device::Allocation* allocation = nullptr;
    bool writes = false;
    device::Band band = {};
    std::int64_t band_step = 0;  // Or 0, if bands do not fill their rows.
  };
  struct Walks {
    std::array<Walk, 4> recent;
    std::size_t begun = 0;
  };

  Walk& walk_for(int sub_group, const device::Allocation& allocation, bool writes);
  void expect(const engine::Lookahead& tile);
  void fetch_share();

  std::size_t added_ = 0;
  std::size_t taken_ = 0;
  std::int64_t turns_ = 0;  // These two count within the work-group.
  std::int64_t bytes_ = 0;
  std::int64_t share_bytes_ = 0;
  std::array<engine::Lookahead, 16> expected_;
  std::array<Walks, kMaxSubGroups> walks_;
  std::array<const std::byte*, 4> stream_ends_ = {};
  std::size_t streams_begun_ = 0;
};

}  // namespace tilehost::xetla
