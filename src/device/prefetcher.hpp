// Fetches a kernel's next global loads while it computes, as the DMA engine that it was written for would.
//
// A kernel walks its tensors tile by tile at a steady stride, too far apart for the host's own prefetcher. So each
// load predicts its successor, and the following instructions each fetch a share of it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "tilehost/device/global_memory.hpp"
#include "tilehost/engine/view.hpp"

namespace tilehost::device {

class Prefetcher {
 public:
  void learn(const Allocation& allocation, const engine::View& view);

  // Once per instruction.
  void advance() {
    ++instructions_;
    if (pending_ != 0) fetch_shares();
  }

 private:
  // Loads of one shape from one allocation, and the rows of the predicted one that are still to be fetched.
  struct Walk {
    const Allocation* allocation;
    std::int64_t row_bytes;
    const std::byte* last;
    std::int64_t step;
    std::uint64_t last_instruction;
    const std::byte* row;
    std::int64_t done_bytes;
    std::int64_t pitch;
    std::int64_t rows_left;
    std::int64_t share_bytes;
  };

  void fetch_shares();

  std::array<Walk, 6> walks_ = {};
  std::uint64_t instructions_ = 0;
  unsigned pending_ = 0;  // A bit for each walk with rows left.
};

}  // namespace tilehost::device
