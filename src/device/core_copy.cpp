// Plain copies, and the way that a store to global memory takes past the host's caches or through them.
#include "tilehost/device/core.hpp"
#include "tilehost/engine/contiguity.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::device {
namespace {

// A smaller output is likely to be read again while it is still in the cache.
constexpr std::size_t kStreamedAllocation = 4 << 20;
// A smaller store may be a flag that another core polls.
constexpr std::int64_t kStreamedStore = 1024;
// The ragged ends of a shorter row are much of it, and each must be fetched before it can be written.
constexpr std::int64_t kShortestRaggedStream = 1024;

bool is_streamed(const Allocation* allocation) {
  return allocation != nullptr && allocation->bytes >= kStreamedAllocation;
}

bool is_ragged(const Prefetcher::Rows& rows, const std::byte* first) {
  return rows.count > 1 && rows.bytes < kShortestRaggedStream && !rows.are_whole_lines(first);
}

// Loads and streamed stores take separate ways to memory, so the next loads are fetched between the rows.
void stream_rows(const engine::View& to, const engine::View& from, std::span<engine::Lookahead> upcoming) {
  const engine::ByteCopier copy = engine::byte_copier(engine::Stores::kStreaming);
  const std::int64_t rows = to.axes[0].extent;
  const std::int64_t bytes = to.axes[1].extent * to.element_size();
  for (engine::Lookahead& lookahead : upcoming) lookahead.spread_over(rows);
  for (std::int64_t row = 0; row < rows; ++row) {
    for (engine::Lookahead& lookahead : upcoming) lookahead.take_turn();
    copy(to.base + row * to.axes[0].stride, from.base + row * from.axes[0].stride, bytes);
  }
}

}  // namespace

void Core::issue_copy(Traits traits, const Operand (&sides)[2]) {
  const Operand& to = sides[0];
  const Operand& from = sides[1];
  traits.purity = Purity::kCopy;
  // These sides are apart, and a late copy never changes their layout.
  const bool crosses = from.space == (to.space == Space::kGlobal ? Space::kUnified : Space::kGlobal);
  const std::int64_t run = crosses && engine::is_run(to.view) && engine::is_run(from.view) ? to.view.bytes() : 0;
  if (run == 0 && to.space == Space::kGlobal) return issue(traits, sides, [this](const Operand* all) { store(all); });
  if (run == 0) return issue(traits, sides, [](const Operand* all) { engine::copy(all[0].view, all[1].view); });
  if (to.space == Space::kGlobal || run < LateCopies::kSmallest) traits.purity = Purity::kPure;
  if (to.space == Space::kGlobal) return issue_run_store(traits, sides, run);
  issue(traits, sides,
        [run, copy = engine::byte_copier()](const Operand* all) { copy(all[0].view.base, all[1].view.base, run); });
}

void Core::issue_run_store(const Traits& traits, const Operand (&sides)[2], std::int64_t bytes) {
  const bool streams = bytes >= kStreamedStore && is_streamed(allocation_at(sides[0].view.base));
  const auto issue_with = [&](const auto& body) {
    Instruction instruction = instruction_of(traits, sides, body);
    instruction.streams_run = streams;
    issue(instruction);
  };
  if (bytes > Prefetcher::kBufferedStream) {
    return issue_with([this, bytes](const Operand* all) { store_long_run(all[0].view.base, all[1].view.base, bytes); });
  }
  const engine::ByteCopier copy = engine::byte_copier(streams ? engine::Stores::kStreaming : engine::Stores::kCached);
  issue_with([this, bytes, streams, copy, small = Prefetcher::SmallStores(bytes)](const Operand* all) {
    streams ? void(unfenced_ = true) : fence();
    if (bytes < kStreamedStore) small.fetch_ahead(all[0].view.base, prefetcher_);
    copy(all[0].view.base, all[1].view.base, bytes);
  });
}

void Core::store_long_run(std::byte* to, const std::byte* from, std::int64_t bytes) {
  const Allocation* allocation = streamed_allocation(to, bytes);
  const std::int64_t cached = allocation == nullptr ? bytes : prefetcher_.learn_store(*allocation, to, bytes);
  if (cached != bytes) engine::byte_copier(engine::Stores::kStreaming)(to + cached, from + cached, bytes - cached);
  if (cached != 0) engine::byte_copier()(to, from, cached);
}

void Core::store(const Operand* sides) {
  const engine::View& to = sides[0].view;
  const Allocation* allocation = streamed_allocation(to.base, to.bytes());
  if (allocation == nullptr) return engine::copy(to, sides[1].view);
  const Prefetcher::Rows rows = Prefetcher::rows_of(to);
  if (is_ragged(rows, to.base)) {
    prefetcher_.learn_load(*allocation, to.base, rows);
    return engine::copy(to, sides[1].view);
  }
  if (rows.count > 1 && to.rank == 2 && engine::has_plain_rows(to) && engine::has_plain_rows(sides[1].view)) {
    return stream_rows(to, sides[1].view, prefetcher_.share_with_store());
  }
  engine::copy(to, sides[1].view, engine::Stores::kStreaming);
}

bool Core::should_stream_result(const engine::View& to) {
  const Allocation* allocation = streamed_allocation(to.base, to.bytes());
  if (allocation == nullptr) return false;
  const Prefetcher::Rows rows = Prefetcher::rows_of(to);
  if (observer_ == nullptr && !is_ragged(rows, to.base)) return true;
  prefetcher_.learn_load(*allocation, to.base, rows);
  return false;
}

const Allocation* Core::streamed_allocation(const std::byte* first, std::int64_t bytes) {
  const Allocation* allocation = bytes >= kStreamedStore ? allocation_at(first) : nullptr;
  if (!is_streamed(allocation)) {
    fence();
    return nullptr;
  }
  unfenced_ = true;
  return allocation;
}

// A stalled pipe may hold a streamed store that has not run yet, so the mark stays until it drains.
void Core::fence() {
  if (!unfenced_) return;
  engine::stream_fence();
  unfenced_ = stalled_ != 0;
}

}  // namespace tilehost::device
