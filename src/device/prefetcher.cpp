#include "tilehost/device/prefetcher.hpp"

#include <bit>
#include <utility>

namespace tilehost::device {
namespace {

constexpr std::int64_t kLine = 64;
// Sharing out a tile this small costs more than it hides.
constexpr std::int64_t kSmallTile = 4096;

constexpr std::uint64_t kRestingInstructions = 8;
constexpr std::int64_t kHandedRowBytes = 512;

struct Rows {
  std::int64_t bytes;
  std::int64_t count;
  std::int64_t pitch;
};

// The view as evenly spaced runs of bytes; no rows if it is anything else.
Rows rows_of(const engine::View& view) {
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

}  // namespace

void Prefetcher::learn(const Allocation& allocation, const engine::View& view) {
  const Rows rows = rows_of(view);
  if (rows.count == 0) return;
  Walk* walk = walks_.data();
  for (Walk& candidate : walks_) {
    if (candidate.allocation == &allocation && candidate.row_bytes == rows.bytes) {
      walk = &candidate;
      break;
    }
    if (candidate.last_instruction < walk->last_instruction) walk = &candidate;
  }
  const unsigned bit = 1U << (walk - walks_.data());
  pending_ &= ~bit;
  if (walk->allocation != &allocation || walk->row_bytes != rows.bytes) walk->steady_step = 0;
  walk->allocation = &allocation;
  walk->row_bytes = rows.bytes;
  const std::int64_t step = view.base - std::exchange(walk->last, view.base);
  const auto period =
      static_cast<std::uint32_t>(instructions_ + 1 - std::exchange(walk->last_instruction, instructions_ + 1));
  if (step == std::exchange(walk->step, step)) walk->steady_step = step;
  if (walk->steady_step == 0 || period == 0) return;

  const std::int64_t bytes = rows.bytes * rows.count;
  walk->row = view.base + walk->steady_step;
  if (!allocation.holds(walk->row, walk->row + 1)) return;
  if (rows.count == 1 && bytes <= kSmallTile) {
#pragma GCC unroll 8
    for (std::int64_t at = 0; at < bytes; at += kLine) __builtin_prefetch(walk->row + at);
    return;
  }
  walk->done_bytes = 0;
  walk->pitch = rows.pitch;
  walk->rows_left = rows.count;
  walk->share_bytes = (bytes + period - 1) / period;
  pending_ |= bit;
}

std::span<engine::Lookahead> Prefetcher::hand_over() {
  resting_until_ = instructions_ + kRestingInstructions;
  std::size_t count = 0;
  for (unsigned rest = std::exchange(pending_, 0); rest != 0; rest &= rest - 1) {
    const Walk& walk = walks_[std::countr_zero(rest)];
    handed_[count] = {walk.row, walk.rows_left, walk.row_bytes, walk.pitch};
    if (walk.rows_left == 1) {
      const std::int64_t rows = (walk.row_bytes - walk.done_bytes + kHandedRowBytes - 1) / kHandedRowBytes;
      handed_[count] = {walk.row + walk.done_bytes, rows, kHandedRowBytes, kHandedRowBytes};
    }
    ++count;
  }
  return {handed_.data(), count};
}

void Prefetcher::fetch_shares() {
  for (unsigned rest = pending_; rest != 0; rest &= rest - 1) {
    const int index = std::countr_zero(rest);
    Walk& walk = walks_[index];
    for (std::int64_t share = walk.share_bytes; share > 0;) {
      const std::int64_t end = std::min(walk.row_bytes, walk.done_bytes + share);
      std::int64_t done = walk.done_bytes;
      for (; done < end; done += kLine) __builtin_prefetch(walk.row + done, 0, 2);
      share -= done - std::exchange(walk.done_bytes, done);
      if (done < walk.row_bytes) break;
      walk.row += walk.pitch;
      walk.done_bytes = 0;
      if (--walk.rows_left == 0) {
        pending_ &= ~(1U << index);
        break;
      }
    }
  }
}

}  // namespace tilehost::device
