// The library's side of TPipe and its queues. Their state lives there, so the kernel's objects are only numbers.
#pragma once

#include "tilehost/dialects/ascendc/sync/flags.hpp"

namespace AscendC {
class TPipe;
}

namespace tilehost::ascendc {

using AscendC::HardEvent;

enum class QueueId : std::uint32_t { kNone };
enum class PoolId : std::uint32_t { kNone, kPipe };

// The pipe that fills a queue's buffers, and the one that reads them.
struct Route {
  Pipe producer;
  Pipe consumer;

  constexpr HardEvent filled() const { return static_cast<HardEvent>(event_between(producer, consumer)); }
  constexpr HardEvent freed() const { return static_cast<HardEvent>(event_between(consumer, producer)); }
};

constexpr Route route_between(TPosition from, TPosition to) {
  using device::Space;
  if (from == TPosition::VECIN && to == TPosition::VECOUT) return {Pipe::kMte2, Pipe::kMte3};
  if (space_of(from) == Space::kL0C) return {Pipe::kMatrix, Pipe::kFix};
  const bool from_unified = space_of(from) == Space::kUnified;
  switch (space_of(to)) {
    case Space::kUnified:
      return {from_unified ? Pipe::kVector : Pipe::kMte2, Pipe::kVector};
    case Space::kGlobal:
      return {from_unified ? Pipe::kVector : Pipe::kMte2, Pipe::kMte3};
    case Space::kL1:
      return {from_unified ? Pipe::kMte3 : Pipe::kMte2, Pipe::kMte1};
    case Space::kScaling:
      return {Pipe::kMte2, Pipe::kFix};
    default:
      return {Pipe::kMte1, Pipe::kMatrix};
  }
}

// Where the buffers of such a queue are.
constexpr TPosition home_between(TPosition from, TPosition to) {
  const bool at_source = space_of(to) == device::Space::kGlobal || from == TPosition::CO1 ||
                         (from == TPosition::VECIN && to == TPosition::VECOUT);
  return at_source ? from : to;
}

// The two ends that TQue<position> stands for.
constexpr TPosition source_for(TPosition position) {
  switch (position) {
    case TPosition::A2:
      return TPosition::A1;
    case TPosition::B2:
      return TPosition::B1;
    case TPosition::C2:
    case TPosition::C2PIPE2GM:
      return TPosition::C1;
    case TPosition::CO1:
    case TPosition::CO2:
    case TPosition::VECOUT:
    case TPosition::VECCALC:
      return position;
    default:
      return TPosition::GM;
  }
}
constexpr TPosition destination_for(TPosition position) {
  if (position == TPosition::CO1) return TPosition::CO2;
  return position == TPosition::VECOUT || position == TPosition::CO2 ? TPosition::GM : position;
}

void open_pipe(AscendC::TPipe* pipe);
// Each waits for the flags that FreeTensor left. Closing a pipe that is not open does nothing.
void close_pipe(const AscendC::TPipe* pipe, bool full_barrier);
void reset_pipe();
AscendC::TPipe* current_pipe();

std::int8_t take_event_id(HardEvent event);
std::int8_t peek_event_id(HardEvent event);
void release_event_id(HardEvent event, std::int8_t id);

// `shared` is a pool whose memory the new one reuses, or kNone.
PoolId make_pool(PoolId parent, TPosition position, std::uint32_t bytes, std::uint32_t buffer_limit, PoolId shared);
void reset_pool(PoolId pool);
std::uint32_t pool_cursor(PoolId pool);
void set_pool_cursor(PoolId pool, std::uint32_t address);
// All that the TPipe has not given out.
LocalRef spare_memory(TPosition position);

// Takes `count` buffers of `bytes` each from the pool.
QueueId make_queue(PoolId pool, TPosition position, std::uint32_t count, std::uint32_t bytes);
// For buffers that the kernel places itself.
QueueId make_unplaced_queue(TPosition position, std::uint32_t count);
void place_buffer(QueueId queue, PoolId pool, std::uint32_t index, std::uint32_t address, std::uint32_t bytes);

LocalRef allocate_tensor(QueueId queue);
// A depth of 0 sets no limit.
bool enqueue(QueueId queue, LocalRef tensor, HardEvent event, std::int32_t depth);
// Takes `wanted` if that is in the queue, and otherwise the oldest tensor.
LocalRef dequeue(QueueId queue, LocalRef wanted = {});
void free_tensor(QueueId queue, LocalRef tensor, HardEvent event);
void await_freed(QueueId queue);
std::int32_t queued_count(QueueId queue);
bool has_idle_buffer(QueueId queue);

// A TBuf's memory, or `bytes` of it from `offset`.
LocalRef scratch_buffer(QueueId buffer);
LocalRef scratch_buffer(QueueId buffer, std::uint32_t offset, std::uint64_t bytes);

}  // namespace tilehost::ascendc
