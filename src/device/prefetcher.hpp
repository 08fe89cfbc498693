// Fetches a kernel's next global loads while it computes, as the DMA engine that it was written for would.
//
// A kernel walks its tensors tile by tile at a steady stride, too far apart for the host's own prefetcher. So each
// load predicts its successor. The following instructions fetch what they can of it within their own loops, and the
// rest is fetched between them, a share at a time.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "tilehost/device/global_memory.hpp"
#include "tilehost/device/stride.hpp"
#include "tilehost/engine/lookahead.hpp"
#include "tilehost/engine/trickle.hpp"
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
      return (reinterpret_cast<std::intptr_t>(first) | bytes | pitch) % engine::kLineBytes == 0;
    }
  };
  static Rows rows_of(const engine::View& view);

  // The host takes this much of a streamed store without waiting.
  static constexpr std::int64_t kBufferedStream = 8192;

  // A small tile's turn comes sooner than memory answers, so it is fetched this many turns ahead.
  static std::int64_t lead_for(std::int64_t bytes) { return std::max<std::int64_t>(2, 2048 / bytes); }

  // One instruction's stores that are too small to stream. Each would wait for its lines, and hold up all later ones.
  class SmallStores {
   public:
    explicit SmallStores(std::int64_t bytes) : bytes_(bytes), lead_(lead_for(bytes)) {}

    // Where each row of a tile has its own instruction, the core's next stores come far sooner than this one's.
    [[gnu::always_inline]] void fetch_ahead(const std::byte* first, Prefetcher& prefetcher) const {
      Stride& of_core = prefetcher.small_stores_;
      const bool is_steady = stride_.repeats_at(first);
      if (of_core.repeats_at(first)) return engine::fetch_lines(first + of_core.step * lead_, bytes_);
      if (is_steady) engine::fetch_lines(first + stride_.step * lead_, bytes_);
    }

   private:
    std::int64_t bytes_;
    std::int64_t lead_;
    mutable Stride stride_;
  };

  // Transfers of one shape in one allocation, and the rows of the predicted one that are still to be fetched.
  struct Walk : Stride {
    const Allocation* allocation;
    std::int64_t row_bytes;
    bool stores;
    std::int64_t steady_step;  // The first, then the last that came twice running. It outlives an inner loop's end.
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
    // While small transfers keep this step, the next is fetched in the same way: by a cursor, or else at once.
    std::int64_t pace;
    std::int64_t lead;  // How many transfers ahead that one is.
    bool rides_alone;
    Band band;
    const std::byte* next_band;  // Its first byte that no tile has fetched.
    std::int64_t band_share;     // The bytes of it for each tile to fetch, or 0.
  };

  // Returns the load's walk, if it has one.
  Walk* learn_load(const Allocation& allocation, const std::byte* first, const Rows& rows);
  // A short way to the same, given what that returned for an earlier load of this shape. False, with nothing done, if
  // there is more to learn.
  [[gnu::always_inline]] bool keeps_pace(Walk* walk, const std::byte* first) const {
    if (walk == nullptr || first - walk->last != walk->pace || walk->pace == 0) return false;
    walk->last = first;
    walk->last_instruction = instructions_ + 1;
    const std::byte* const row = first + walk->pace * walk->lead;
    if (!walk->rides_alone) {
      engine::fetch_lines(row, walk->row_bytes);
      return true;
    }
    walk->last_turn = engine::upcoming.turns;
    engine::upcoming.cursors[riders_[0] == walk ? 0 : 1] = {row, row + walk->row_bytes, walk->cursor_step};
    return true;
  }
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

  // The same, unless it would have anything to fetch.
  bool advance_idly() {
    if (pending_ != 0) return false;
    ++instructions_;
    return true;
  }

  // Gives what is left to a long instruction, which hides the fetches better than its short neighbours. They rest for
  // as long as such instructions keep coming.
  std::span<engine::Lookahead> hand_over();
  // Gives it to a store that streams row by row. From then on, other instructions leave half to such stores.
  std::span<engine::Lookahead> share_with_store();

 private:
  // A launch's first few on a core teach nothing, if they are small: it may have no more.
  static constexpr std::uint64_t kColdInstructions = 8;

  unsigned bit_of(const Walk& walk) const { return 1U << (&walk - walks_.data()); }
  Walk& adopt(const Allocation& allocation, const std::byte* first, std::int64_t row_bytes, bool stores);
  Walk& follow(const Allocation& allocation, const std::byte* first, std::int64_t row_bytes, bool stores);
  bool follows_band(Walk& walk, const Allocation& allocation, const Rows& rows);
  std::span<engine::Lookahead> take_rest();
  void fetch_shares();
  void fetch_share(Walk& walk);
  std::int64_t trickle(Walk& walk, std::int64_t bytes);

  std::array<Walk, 6> walks_ = {};
  std::array<engine::Lookahead, 6> handed_ = {};
  std::array<Walk*, 2> riders_ = {};  // Of the engine's cursors.
  Stride small_stores_;
  std::uint64_t instructions_ = 0;
  std::uint64_t resting_until_ = 0;
  bool has_sharing_stores_ = false;
  unsigned pending_ = 0;  // A bit for each walk with rows left.
};

}  // namespace tilehost::device
