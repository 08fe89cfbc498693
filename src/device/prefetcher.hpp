// Fetches a kernel's next global loads while it computes, as the DMA engine that it was written for would.
//
// A kernel walks its tensors tile by tile at a steady stride, too far apart for the host's own prefetcher. So each
// load predicts its successor, and the following instructions each fetch a share of it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "tilehost/device/global_memory.hpp"
#include "tilehost/engine/lookahead.hpp"
#include "tilehost/engine/view.hpp"

namespace tilehost::device {

class Prefetcher {
 public:
  void learn(const Allocation& allocation, const engine::View& view);

  // Once per instruction.
  void advance() {
    ++instructions_;
    if (pending_ != 0 && instructions_ > resting_until_) fetch_shares();
  }

  // Gives what is left to a long instruction, which hides the fetches better than its short neighbours. They rest for
  // as long as such instructions keep coming.
  std::span<engine::Lookahead> hand_over();

 private:
  // Loads of one shape from one allocation, and the rows of the predicted one that are still to be fetched.
  struct Walk {
    const Allocation* allocation;
    std::int64_t row_bytes;
    const std::byte* last;
    std::int64_t step;
    std::int64_t steady_step;  // The last that came twice running. It outlives the jump at the end of an inner loop.
    std::uint64_t last_instruction;
    const std::byte* row;
    std::int64_t done_bytes;
    std::int64_t pitch;
    std::int64_t rows_left;
    std::int64_t share_bytes;
  };

  void fetch_shares();

  std::array<Walk, 6> walks_ = {};
  std::array<engine::Lookahead, 6> handed_ = {};
  std::uint64_t instructions_ = 0;
  std::uint64_t resting_until_ = 0;
  unsigned pending_ = 0;  // A bit for each walk with rows left.
};

}  // namespace tilehost::device
