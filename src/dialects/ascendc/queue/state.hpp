// A core's TPipe, with its pools, queues and buffers. For the library's own sources.
#pragma once

#include <array>
#include <vector>

#include "tilehost/dialects/ascendc/core/operands.hpp"
#include "tilehost/dialects/ascendc/queue/calls.hpp"

namespace tilehost::ascendc {

// A flag that has been set and not yet waited for.
struct PendingFlag {
  HardEvent event = HardEvent::MAX;
  std::int8_t id = 0;
};

struct QueueBuffer {
  enum class State : std::uint8_t { kFree, kHeld, kQueued };

  LocalRef memory;
  QueueId owner = QueueId::kNone;  // None for a slot that can be reused.
  State state = State::kFree;
  PendingFlag flag;                            // From EnQue while queued, from FreeTensor while free.
  device::Site site = device::Site::kUnknown;  // Of the last change of state, when checking.
};

struct Queue {
  QueueId id = QueueId::kNone;  // None for a slot that can be reused.
  PoolId pool = PoolId::kNone;
  TPosition position = TPosition::GM;
  std::uint8_t cursor = 0;
  std::vector<std::uint8_t> buffers;  // Numbers, from 1.
  std::vector<std::uint8_t> waiting;  // Oldest first.
};

struct Pool {
  PoolId id;
  PoolId parent;
  Space space;
  std::uint32_t begin;
  std::uint32_t end;
  std::uint32_t next;
  std::uint32_t buffer_limit;
  std::uint32_t buffers = 0;
  // Its queues outlive a Reset, until the memory is given out again.
  bool was_reset = false;
};

[[noreturn, gnu::cold]] void fail_unknown_queue(const char* call, QueueId id);

struct PipeState {
  // An id is a slot's number, from 1, and above that a serial number which tells it from the slot's earlier users.
  static constexpr std::uint32_t kSlots = 256;

  AscendC::TPipe* pipe = nullptr;
  bool is_checked = false;
  std::uint32_t serial = 0;
  std::uint32_t buffers_given = 0;
  std::array<std::uint32_t, device::kSpaceCount> next = {};
  std::array<std::uint8_t, device::index_of(HardEvent::MAX)> taken_ids = {};
  std::vector<QueueBuffer> buffers;
  std::vector<Queue> queues;
  std::vector<Pool> pools;

  static PipeState& current() { return Core::current().registers<PipeState>(); }

  // Stops the run if InitBuffer has not set the queue up.
  Queue& queue(const char* call, QueueId id) {
    const std::size_t slot = device::index_of(id) % kSlots - 1;
    if (slot >= queues.size() || queues[slot].id != id) [[unlikely]]
      fail_unknown_queue(call, id);
    return queues[slot];
  }
  QueueBuffer& buffer(std::uint8_t number) { return buffers[number - 1]; }

  std::int8_t free_id(HardEvent event) const;
  PendingFlag raise(HardEvent event);
  void await(PendingFlag& flag);
  // Waits for the queue's flags, and reports tensors that are still in it.
  void settle(Queue& queue, const char* when);
};

}  // namespace tilehost::ascendc
