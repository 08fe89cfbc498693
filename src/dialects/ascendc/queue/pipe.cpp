// A TPipe's life, and the memory that it and its pools give out.
#include "tilehost/dialects/ascendc/queue/pipe.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "tilehost/dialects/ascendc/core/system.hpp"
#include "tilehost/dialects/ascendc/queue/state.hpp"

namespace tilehost::ascendc {
namespace {

constexpr std::uint32_t kPipeBufferLimit = 64;
// On a cube core the TPipe holds this many M_MTE1 flags, already set.
constexpr int kPresetFlags = 3;
// Kept at the end of the unified buffer, for a message to the cube core.
constexpr std::uint32_t kMessageBytes = 128;

struct SpillArea {
  GlobalRef memory;
  std::int32_t bytes;
};

const device::Buffer& buffer_at(TPosition position) { return Core::current().chip().buffer(space_of(position)); }

std::uint32_t padded(std::uint64_t bytes) {
  return round_up(std::min<std::int64_t>(static_cast<std::int64_t>(bytes), LocalRef::kLimit), kBlockBytes);
}

void check_room(const char* call, const char* container, std::uint64_t needed, std::uint32_t capacity) {
  if (needed <= capacity || !checking()) return;
  device::report(
      {.kind = device::FindingKind::kConstraint,
       .text = fmt::format("{} brings the total to {} bytes, and {} has {}", call, needed, container, capacity),
       .fix = "use smaller tiles or fewer buffers"});
}

PipeState& open_state(const char* call) {
  PipeState& pipe = PipeState::current();
  if (pipe.pipe == nullptr) device::fail_constraint(fmt::format("{} needs a TPipe, and there is none", call));
  return pipe;
}

Pool& pool_of(PipeState& pipe, const char* call, PoolId id) {
  const auto found =
      std::find_if(pipe.pools.begin(), pipe.pools.end(), [id](const Pool& pool) { return pool.id == id; });
  if (found == pipe.pools.end()) {
    device::fail_constraint(fmt::format("{} uses a pool that InitBufPool has not set up since the last reset", call));
  }
  return *found;
}

// Forgets the queues and inner pools of a pool.
void take_back(PipeState& pipe, PoolId id) {
  for (Queue& queue : pipe.queues) {
    if (queue.id == QueueId::kNone || queue.pool != id) continue;
    pipe.settle(queue, "its memory is given out again");
    for (const std::uint8_t number : queue.buffers) pipe.buffer(number) = {};
    queue = {};
  }
  for (std::size_t index = 0; index < pipe.pools.size(); ++index) {
    if (pipe.pools[index].parent != id) continue;
    const PoolId inner = pipe.pools[index].id;
    pipe.pools.erase(pipe.pools.begin() + static_cast<std::ptrdiff_t>(index--));
    take_back(pipe, inner);  // Inner pools come later in the list.
  }
}

Pool& pool_to_allocate_from(PipeState& pipe, const char* call, PoolId id) {
  if (std::exchange(pool_of(pipe, call, id).was_reset, false)) take_back(pipe, id);
  return pool_of(pipe, call, id);
}

// Returns the address. `buffers` counts against the limit of the pipe or pool.
std::uint32_t take_memory(PipeState& pipe, const char* call, PoolId id, TPosition position, std::uint32_t bytes,
                          std::uint32_t buffers) {
  const Space space = space_of(position);
  if (space == Space::kGlobal) {
    device::fail_constraint(fmt::format("{}: {} is not on-chip memory on this chip", call, name_of(position)));
  }
  const auto count = [&](std::uint32_t& given, std::uint32_t limit, const char* giver) {
    if ((given += buffers) <= limit || buffers == 0) return;
    device::report_constraint(fmt::format("{} makes {} buffers, and {} has room for {}", call, given, giver, limit));
  };
  if (id == PoolId::kPipe) {
    std::uint32_t& next = pipe.next[device::index_of(space)];
    count(pipe.buffers_given, kPipeBufferLimit, "a TPipe");
    check_room(call, buffer_at(position).name, next + bytes, buffer_at(position).bytes);
    return std::exchange(next, next + bytes);
  }
  Pool& pool = pool_to_allocate_from(pipe, call, id);
  if (pool.space != space) {
    device::fail_constraint(fmt::format("{}: {} is not in the pool's buffer", call, name_of(position)));
  }
  count(pool.buffers, pool.buffer_limit, "this pool");
  check_room(call, "the pool", pool.next + bytes - pool.begin, pool.end - pool.begin);
  return std::exchange(pool.next, pool.next + bytes);
}

// The number, from 1, of an unused slot.
template <typename Slot, typename IsUnused>
std::uint8_t claim_slot(std::vector<Slot>& slots, IsUnused is_unused) {
  const auto index = static_cast<std::size_t>(std::find_if(slots.begin(), slots.end(), is_unused) - slots.begin());
  if (index + 1 == PipeState::kSlots) device::fail_constraint("InitBuffer: more than 255 buffers are in use");
  if (index == slots.size()) slots.emplace_back();
  return index + 1;
}

void release_all(PipeState& pipe, const char* when) {
  for (Queue& queue : pipe.queues) pipe.settle(queue, when);
  pipe.queues.clear();
  pipe.buffers.clear();
  pipe.pools.clear();
  pipe.next = {};
  pipe.buffers_given = 0;
}

bool has_preset_flags() { return Core::current().kind() == CoreKind::kCube; }

void reset_event_ids(PipeState& pipe) {
  pipe.taken_ids = {};
  if (has_preset_flags()) pipe.taken_ids[device::index_of(HardEvent::M_MTE1)] = (1U << kPresetFlags) - 1;
}

}  // namespace

void open_pipe(AscendC::TPipe* opened) {
  PipeState& pipe = PipeState::current();
  if (pipe.pipe != nullptr) {
    if (pipe.pipe != opened) {
      device::report_constraint("a second TPipe starts before the first is destroyed, and gives out the same memory");
    }
    close_pipe(pipe.pipe, false);
  }
  pipe.pipe = opened;
  pipe.is_checked = checking();
  reset_event_ids(pipe);
  for (int id = 0; has_preset_flags() && id < kPresetFlags; ++id) set_event(HardEvent::M_MTE1, id);
  AscendC::InitSocState();
}

void close_pipe(const AscendC::TPipe* closed, bool full_barrier) {
  PipeState& pipe = PipeState::current();
  if (pipe.pipe != closed) return;
  release_all(pipe, "its TPipe ends");
  for (int id = 0; has_preset_flags() && id < kPresetFlags; ++id) wait_event(HardEvent::M_MTE1, id);
  pipe.pipe = nullptr;
  if (full_barrier) Core::current().full_barrier();
}

void reset_pipe() {
  PipeState& pipe = open_state("Reset");
  release_all(pipe, "its TPipe is reset");
  reset_event_ids(pipe);
  AscendC::InitSocState();
}

AscendC::TPipe* current_pipe() { return open_state("GetTPipePtr").pipe; }

PoolId make_pool(PoolId parent, TPosition position, std::uint32_t bytes, std::uint32_t buffer_limit, PoolId shared) {
  constexpr const char* kCall = "InitBufPool";
  PipeState& pipe = open_state(kCall);
  bytes = padded(bytes);
  std::uint32_t begin = 0;
  if (shared == PoolId::kNone) {
    begin = take_memory(pipe, kCall, parent, position, bytes, 0);
  } else {
    const Pool& other = pool_of(pipe, kCall, shared);
    check_room(kCall, "the shared pool", bytes, other.end - other.begin);
    begin = other.begin;
  }
  const auto id = static_cast<PoolId>(++pipe.serial * PipeState::kSlots);
  pipe.pools.push_back({id, parent, space_of(position), begin, begin + bytes, begin, buffer_limit});
  return id;
}

void reset_pool(PoolId id) {
  PipeState& pipe = open_state("Reset");
  Pool& pool = pool_of(pipe, "Reset", id);
  for (Queue& queue : pipe.queues) {
    if (queue.pool == id) pipe.settle(queue, "its pool is reset");
  }
  pool.next = pool.begin;
  pool.buffers = 0;
  pool.was_reset = true;
}

std::uint32_t pool_cursor(PoolId id) { return pool_to_allocate_from(open_state("GetCurAddr"), "GetCurAddr", id).next; }

void set_pool_cursor(PoolId id, std::uint32_t address) {
  Pool& pool = pool_of(open_state("SetCurAddr"), "SetCurAddr", id);
  check_room("SetCurAddr", "the pool", address - pool.begin, pool.end - pool.begin);
  pool.next = address;
}

LocalRef spare_memory(TPosition position) {
  const std::uint32_t used = open_state("PopStackBuffer").next[device::index_of(space_of(position))];
  const std::uint32_t end = buffer_at(position).bytes - (space_of(position) == Space::kUnified ? kMessageBytes : 0);
  return {position, used, end - std::min(used, end)};
}

QueueId make_unplaced_queue(TPosition position, std::uint32_t count) {
  PipeState& pipe = open_state("InitBuffer");
  if (count == 0) device::fail_constraint("InitBuffer is asked for 0 buffers");
  const std::uint8_t slot = claim_slot(pipe.queues, [](const Queue& queue) { return queue.id == QueueId::kNone; });
  Queue& queue = pipe.queues[slot - 1];
  queue.id = static_cast<QueueId>(++pipe.serial * PipeState::kSlots + slot);
  queue.position = position;
  for (std::uint32_t index = 0; index < count; ++index) {
    queue.buffers.push_back(
        claim_slot(pipe.buffers, [](const QueueBuffer& old) { return old.owner == QueueId::kNone; }));
    pipe.buffer(queue.buffers.back()).owner = queue.id;
  }
  return queue.id;
}

void place_buffer(QueueId id, PoolId pool, std::uint32_t index, std::uint32_t address, std::uint32_t bytes) {
  PipeState& pipe = PipeState::current();
  Queue& queue = pipe.queue("InitBufHandle", id);
  if (index >= queue.buffers.size()) {
    device::fail_constraint(fmt::format("InitBufHandle is given buffer {} of {}", index, queue.buffers.size()));
  }
  queue.pool = pool;
  pipe.buffer(queue.buffers[index]).memory = {queue.position, address, padded(bytes), queue.buffers[index]};
}

QueueId make_queue(PoolId pool, TPosition position, std::uint32_t count, std::uint32_t bytes) {
  bytes = padded(bytes);
  const std::uint32_t first = take_memory(open_state("InitBuffer"), "InitBuffer", pool, position, count * bytes, count);
  const QueueId id = make_unplaced_queue(position, count);
  for (std::uint32_t index = 0; index < count; ++index) place_buffer(id, pool, index, first + index * bytes, bytes);
  return id;
}

std::uint32_t advance_allocator(TPosition position, std::uint32_t address, std::uint64_t bytes) {
  check_room("Alloc", buffer_at(position).name, address + bytes, buffer_at(position).bytes);
  return address + bytes;
}

void set_spill_area(GlobalRef area, std::int32_t bytes) { Core::current().registers<SpillArea>() = {area, bytes}; }

void spill(Direction direction, LocalRef tensor, AscendC::DataCopyParams params, std::int32_t offset) {
  Core& core = Core::current();
  auto [area, bytes] = core.registers<SpillArea>();
  const bool loads = direction == Direction::kLoad;
  const char* call = loads ? "ReadSpmBuffer" : "WriteSpmBuffer";
  if (area.data == nullptr) device::fail_constraint(fmt::format("{} comes before InitSpmBuffer", call));
  const std::int64_t gap = loads ? params.srcGap : params.dstGap;
  check_room(call, "the SPM buffer", offset + (params.blockCount * (params.blockLen + gap) - gap) * kBlockBytes, bytes);
  area.data = static_cast<std::byte*>(area.data) + offset;
  core.full_barrier();
  copy_bursts(direction, tensor, area, params);
  core.full_barrier();
}

}  // namespace tilehost::ascendc
