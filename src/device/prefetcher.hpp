// Fetches a kernel's next global loads while it computes, as the DMA engine that it was written for would.
//
// A kernel walks its tensors tile by tile at a steady stride, too far apart for the host's own prefetcher. So each
// load predicts its successor. The following instructions fetch what they can of it within their own loops, and the
// rest is fetched between them, a share at a time.
#pragma once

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
  // A view as evenly spaced runs of bytes; no rows if it is anything else.
  struct Rows {
    std::int64_t bytes;
    std::int64_t count;
    std::int64_t pitch;

    bool are_whole_lines(const std::byte* first) const {
      return (reinterpret_cast<std::intptr_t>(first) | bytes | pitch) % 64 == 0;
    }
  };
  static Rows rows_of(const engine::View& view);

  void learn_load(const Allocation& allocation, const std::byte* first, const Rows& rows);
  // For a store of one run. Returns how many of its first bytes have been fetched.
  std::int64_t learn_store(const Allocation& allocation, const std::byte* first, std::int64_t bytes);

  void reset() {
    if (instructions_ >= kColdInstructions) *this = {};
    instructions_ = 0;
  }

  // Once per instruction.
  void advance() {
    ++instructions_;
    if (pending_ != 0 && instructions_ > resting_until_) fetch_shares();
  }

  // Gives what is left to a long instruction, which hides the fetches better than its short neighbours. They rest for
  // as long as such instructions keep coming.
  std::span<engine::Lookahead> hand_over();

 private:
  // A launch's first few on a core teach nothing: it may have no more.
  static constexpr std::uint64_t kColdInstructions = 8;

  // Transfers of one shape in one allocation, and the rows of the predicted one that are still to be fetched.
  struct Walk {
    const Allocation* allocation;
    std::int64_t row_bytes;
    bool stores;
    const std::byte* last;
    std::int64_t step;
    std::int64_t steady_step;  // The last that came twice running. It outlives the jump at the end of an inner loop.
    std::uint64_t last_instruction;
    std::uint64_t period;  // In instructions.
    const std::byte* row;
    std::int64_t reach;  // Of a row: its bytes, and the line that it may spill into.
    std::int64_t done_bytes;
    std::int64_t pitch;
    std::int64_t rows_left;
    std::int64_t share_bytes;
    std::int64_t last_turn;  // Of the engine's row loops.
    std::int64_t turns;      // Between the last two transfers.
    std::int64_t cursor_step;
  };

  unsigned bit_of(const Walk& walk) const { return 1U << (&walk - walks_.data()); }
  Walk& follow(const Allocation& allocation, const std::byte* first, std::int64_t row_bytes, bool stores);
  void fetch_shares();
  void fetch_share(Walk& walk);
  std::int64_t trickle(Walk& walk, std::int64_t bytes);

  std::array<Walk, 6> walks_ = {};
  std::array<engine::Lookahead, 6> handed_ = {};
  std::array<const Walk*, 2> riders_ = {};  // Of the engine's cursors.
  std::uint64_t instructions_ = 0;
  std::uint64_t resting_until_ = 0;
  unsigned pending_ = 0;  // A bit for each walk with rows left.
};

}  // namespace tilehost::device
