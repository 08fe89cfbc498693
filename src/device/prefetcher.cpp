#include "tilehost/device/prefetcher.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace tilehost::device {
namespace {

constexpr std::int64_t kLine = engine::kLineBytes;
// Sharing out a tile this small costs more than it hides.
constexpr std::int64_t kSmallTile = 4096;
constexpr std::int64_t kShortestTrickle = 1024;
// Two bands of each of a few tensors stay in the second-level cache.
constexpr std::int64_t kLargestBand = 128 << 10;

constexpr std::uint64_t kRestingInstructions = 8;
constexpr std::int64_t kHandedRowBytes = 512;

}  // namespace

Prefetcher::Rows Prefetcher::rows_of(const engine::View& view) {
  Rows rows = {view.element_size(), 1, 0};
  for (int index = view.rank - 1; index >= 0; --index) {
    const engine::Axis& axis = view.axes[index];
    if (axis.extent == 1) continue;
    if (axis.tile != 0) return {};
    if (axis.stride == rows.bytes && (rows.count == 1 || rows.bytes == view.element_size())) {
      rows.bytes *= axis.extent;
    } else if (rows.count == 1) {
      rows.count = axis.extent;
      rows.pitch = axis.stride;
    } else {
      return {};
    }
  }
  return rows;
}

// For a row length that no walk has: one whose rows vary in length, or else the one idle for longest, started afresh.
[[gnu::noinline]] Prefetcher::Walk& Prefetcher::adopt(const Allocation& allocation, const std::byte* first,
                                                      std::int64_t row_bytes, bool stores) {
  const auto goes_on = [&](const Walk& walk) {
    return walk.allocation == &allocation && walk.stores == stores && first - walk.last == walk.step;
  };
  const auto has_begun = [&](const Walk& walk) {
    return walk.allocation == &allocation && walk.stores == stores && walk.step == 0;
  };
  auto walk = std::ranges::find_if(walks_, goes_on);
  if (walk == walks_.end()) walk = std::ranges::find_if(walks_, has_begun);
  if (walk == walks_.end()) {
    walk = std::ranges::min_element(walks_, {}, &Walk::last_instruction);
    *walk = {};
    walk->allocation = &allocation;
    walk->stores = stores;
  }
  walk->row_bytes = row_bytes;
  return *walk;
}

// The walk that this transfer continues.
inline Prefetcher::Walk& Prefetcher::follow(const Allocation& allocation, const std::byte* first,
                                            std::int64_t row_bytes, bool stores) {
  Walk* walk = walks_.data();
  while (walk->allocation != &allocation || walk->row_bytes != row_bytes || walk->stores != stores) {
    if (++walk == walks_.data() + walks_.size()) walk = &adopt(allocation, first, row_bytes, stores);
  }
  pending_ &= ~bit_of(*walk);
  walk->pace = 0;
  walk->rides_alone = false;
  if (walk->repeats_at(first) || walk->steady_step == 0) walk->steady_step = walk->step;
  walk->period = instructions_ + 1 - std::exchange(walk->last_instruction, instructions_ + 1);
  return *walk;
}

// Has the engine's row loops fetch the start of a run before the walk's next transfer. Returns how many bytes they
// will.
inline std::int64_t Prefetcher::trickle(Walk& walk, std::int64_t bytes) {
  const std::int64_t turns = engine::upcoming.turns - std::exchange(walk.last_turn, engine::upcoming.turns);
  if (turns <= 0) return 0;
  const auto is_idle = [&](const Walk* rider) {
    return rider == nullptr || rider->last_instruction + walk.period < instructions_;
  };
  std::size_t index = riders_[0] == &walk ? 0 : 1;
  if (riders_[index] != &walk) {
    const auto yields = [&](const Walk* rider) { return is_idle(rider) || (rider->stores && !walk.stores); };
    index = yields(riders_[0]) ? 0 : 1;
    if (!yields(riders_[index])) return 0;
    if (riders_[index] != nullptr) riders_[index]->pace = 0;
    riders_[index] = &walk;
  }
  // With too few turns, a second cursor that nobody rides takes half.
  const bool shares = turns * kLine < bytes && is_idle(riders_[1 - index]);
  const std::int64_t part = shares ? bytes / 2 : bytes;
  walk.turns = turns;
  walk.cursor_step = std::min((part + turns - 1) / turns, kLine);
  walk.rides_alone = !shares;
  const std::int64_t covered = std::min(part, turns * walk.cursor_step);
  engine::upcoming.cursors[index] = {walk.row, walk.row + covered, walk.cursor_step};
  if (!shares) return covered;
  engine::upcoming.cursors[1 - index] = {walk.row + covered, walk.row + 2 * covered, walk.cursor_step};
  return 2 * covered;
}

inline bool Prefetcher::follows_band(Walk& walk, const Allocation& allocation, const Rows& rows) {
  if (walk.step != rows.bytes) {
    const auto [width, step] = walk.band.turn_to(walk.last, walk.last - walk.step + rows.bytes, rows.pitch);
    const bool is_fetched = width != 0 && walk.steady_step == rows.bytes && rows.count * rows.pitch <= kLargestBand;
    walk.band_share = is_fetched ? (rows.bytes * rows.count * rows.pitch + width - 1) / width : 0;
    if (is_fetched) walk.next_band = walk.last + step;
  }
  if (walk.band_share == 0) return false;
  walk.row = std::exchange(walk.next_band, walk.next_band + walk.band_share);
  if (!allocation.holds(walk.row, walk.row + 1)) return false;
  walk.reach = walk.band_share;
  walk.done_bytes = 0;
  walk.rows_left = 1;
  walk.share_bytes = (walk.reach / static_cast<std::int64_t>(walk.period) + kLine) & -kLine;
  pending_ |= bit_of(walk);
  return true;
}

Prefetcher::Walk* Prefetcher::learn_load(const Allocation& allocation, const std::byte* first, const Rows& rows) {
  const std::int64_t bytes = rows.bytes * rows.count;
  if (bytes == 0 || (instructions_ < kColdInstructions && bytes <= kSmallTile)) return nullptr;
  instructions_ = std::max(instructions_, kColdInstructions);
  Walk& walk = follow(allocation, first, rows.bytes, false);
  if (walk.steady_step == 0 || walk.period == 0) return &walk;
  const bool is_small = rows.count == 1 && bytes <= kSmallTile;
  if (rows.count > 1 && follows_band(walk, allocation, rows)) return &walk;
  walk.lead = is_small ? lead_for(bytes) : 1;
  walk.row = first + walk.steady_step * walk.lead;
  if (!allocation.holds(walk.row, walk.row + 1)) return &walk;
  const std::int64_t earlier_turns = walk.turns;
  const std::int64_t covered = rows.count == 1 && bytes >= kShortestTrickle ? trickle(walk, bytes) : 0;
  if (is_small) {
    engine::fetch_lines(walk.row + covered, bytes - covered);
    const bool is_settled = walk.step == walk.steady_step && walk.turns == earlier_turns;
    if (is_settled && (covered == 0 || (covered == bytes && walk.rides_alone))) walk.pace = walk.step;
    return &walk;
  }
  walk.done_bytes = covered;
  walk.reach = rows.bytes + (rows.are_whole_lines(walk.row) ? 0 : kLine - 1);
  walk.pitch = rows.pitch;
  walk.rows_left = rows.count;
  const auto shares = static_cast<std::int64_t>(walk.period) * (has_sharing_stores_ ? 2 : 1);
  // Once a long run has begun, the host's own prefetcher follows it.
  walk.share_bytes = rows.count == 1 ? 0 : (rows.count * ((walk.reach + kLine - 1) & -kLine) + shares - 1) / shares;
  if (covered < bytes) pending_ |= bit_of(walk);
  return &walk;
}

// Streamed and cached stores take separate ways to memory, so a long store uses both.
std::int64_t Prefetcher::learn_store(const Allocation& allocation, const std::byte* first, std::int64_t bytes) {
  if (bytes <= kBufferedStream || instructions_ < kColdInstructions) return 0;
  Walk& walk = follow(allocation, first, bytes, true);
  const std::int64_t fetched = walk.row == first ? walk.done_bytes / kLine * kLine : 0;
  walk.row = first + walk.steady_step;
  const bool is_predicted = walk.steady_step != 0 && allocation.holds(walk.row, walk.row + bytes);
  walk.done_bytes = is_predicted ? trickle(walk, bytes - std::max(bytes / 4, kBufferedStream)) : 0;
  return fetched;
}

std::span<engine::Lookahead> Prefetcher::hand_over() {
  resting_until_ = instructions_ + kRestingInstructions;
  return take_rest();
}

std::span<engine::Lookahead> Prefetcher::share_with_store() {
  has_sharing_stores_ = true;
  return take_rest();
}

std::span<engine::Lookahead> Prefetcher::take_rest() {
  std::size_t count = 0;
  for (unsigned rest = std::exchange(pending_, 0); rest != 0; rest &= rest - 1) {
    const Walk& walk = walks_[std::countr_zero(rest)];
    handed_[count] = {walk.row, walk.rows_left, walk.reach, walk.pitch};
    if (walk.rows_left == 1) {
      const std::int64_t rows = (walk.reach - walk.done_bytes + kHandedRowBytes - 1) / kHandedRowBytes;
      handed_[count] = {walk.row + walk.done_bytes, rows, kHandedRowBytes, kHandedRowBytes};
    }
    ++count;
  }
  return {handed_.data(), count};
}

inline void Prefetcher::fetch_share(Walk& walk) {
  for (std::int64_t share = walk.share_bytes; share > 0;) {
    const std::int64_t fetched = (std::min(share, walk.reach - walk.done_bytes) + kLine - 1) & -kLine;
    engine::fetch_lines<engine::kSecondLevel>(walk.row + walk.done_bytes, fetched);
    share -= fetched;
    walk.done_bytes += fetched;
    if (walk.done_bytes < walk.reach) return;
    walk.row += walk.pitch;
    walk.done_bytes = 0;
    if (--walk.rows_left != 0) continue;
    pending_ &= ~bit_of(walk);
    return;
  }
}

void Prefetcher::fetch_shares() {
  for (unsigned rest = pending_; rest != 0; rest &= rest - 1) fetch_share(walks_[std::countr_zero(rest)]);
}

}  // namespace tilehost::device
