// A buffer's round trip through a queue, and the flags that go with it.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "tilehost/dialects/ascendc/queue/state.hpp"

namespace tilehost::ascendc {
namespace {

using device::Finding;
using device::FindingKind;
using State = QueueBuffer::State;

void change(const PipeState& pipe, QueueBuffer& buffer, State state) {
  buffer.state = state;
  if (pipe.is_checked) buffer.site = device::current_site();
}

void note_history(Finding& finding, const QueueBuffer& buffer) {
  constexpr const char* kChanges[] = {"freed", "taken", "enqueued"};
  if (buffer.site == device::Site::kUnknown) return;
  finding.notes.push_back(
      {fmt::format("the buffer at {} was {} here", buffer.memory.address(), kChanges[device::index_of(buffer.state)]),
       buffer.site});
}

[[gnu::cold]] void report_state(const char* call, const QueueBuffer& buffer) {
  const bool is_queued = buffer.state == State::kQueued;
  Finding finding = {.kind = FindingKind::kFlag,
                     .text = fmt::format("{} is given a tensor that {}", call,
                                         is_queued ? "is still in a queue" : "has already been freed"),
                     .fix = is_queued ? "call DeQue first" : "each AllocTensor has one FreeTensor, after its last use"};
  note_history(finding, buffer);
  if (checking()) device::report(std::move(finding));
}

QueueBuffer& buffer_of(PipeState& pipe, const char* call, LocalRef tensor) {
  if (tensor.buffer() == 0 || tensor.buffer() > pipe.buffers.size()) [[unlikely]] {
    device::fail_constraint(fmt::format("{} is given a tensor that did not come from a queue's AllocTensor", call));
  }
  return pipe.buffer(tensor.buffer());
}

[[noreturn, gnu::cold]] void fail_exhausted(PipeState& pipe, const Queue& queue) {
  Finding finding = {.kind = FindingKind::kDeadlock,
                     .text = fmt::format("AllocTensor finds no free buffer among the {} of this {} queue",
                                         queue.buffers.size(), name_of(queue.position)),
                     .fix = "call FreeTensor on each tensor after its last use, or give InitBuffer more buffers"};
  for (const std::uint8_t number : queue.buffers) note_history(finding, pipe.buffer(number));
  device::fail(std::move(finding));
}

[[noreturn, gnu::cold]] void fail_event_ids(HardEvent event) {
  const auto name = [](std::size_t pipe) { return device::name_of(static_cast<Pipe>(pipe)); };
  const std::size_t number = device::index_of(event);
  device::fail({.kind = FindingKind::kFlag,
                .text = fmt::format("all 8 event ids from {} to {} are in use", name(number / device::kPipeCount),
                                    name(number % device::kPipeCount)),
                .fix = "each enqueued or freed buffer holds an id: use at most 8 buffers at one position, or call "
                       "FreeAllEvent on idle queues, and release what AllocEventID gave"});
}

}  // namespace

void fail_unknown_queue(const char* call, QueueId id) {
  device::fail({.kind = FindingKind::kConstraint,
                .text = fmt::format(fmt::runtime(id == QueueId::kNone ? "{} comes before InitBuffer"
                                                                      : "{} uses memory that has been taken back"),
                                    call),
                .fix = "call InitBuffer first, and again after its TPipe or pool is reset or destroyed"});
}

std::int8_t PipeState::free_id(HardEvent event) const {
  const int id = std::countr_one(taken_ids[device::index_of(event)]);
  if (id > EVENT_ID7) fail_event_ids(event);
  return static_cast<std::int8_t>(id);
}

PendingFlag PipeState::raise(HardEvent event) {
  const std::int8_t id = free_id(event);
  taken_ids[device::index_of(event)] |= 1U << id;
  set_event(event, id);
  return {event, id};
}

void PipeState::await(PendingFlag& flag) {
  if (flag.event == HardEvent::MAX) return;
  wait_event(flag.event, flag.id);
  taken_ids[device::index_of(flag.event)] &= ~(1U << flag.id);
  flag = {};
}

void PipeState::settle(Queue& queue, const char* when) {
  for (const std::uint8_t number : queue.buffers) {
    QueueBuffer& held = buffer(number);
    if (held.state == State::kQueued && is_checked) {
      device::report({.kind = FindingKind::kFlag,
                      .text = fmt::format("this tensor is still in its {} queue when {}, so its flag stays set",
                                          name_of(queue.position), when),
                      .site = held.site,
                      .fix = "give each EnQue a DeQue"});
    }
    await(held.flag);
    held.state = State::kFree;
  }
  queue.waiting.clear();
}

[[gnu::flatten]] LocalRef allocate_tensor(QueueId id) {
  PipeState& pipe = PipeState::current();
  Queue& queue = pipe.queue("AllocTensor", id);
  for (std::size_t tried = 0; tried < queue.buffers.size(); ++tried) {
    QueueBuffer& buffer = pipe.buffer(queue.buffers[queue.cursor]);
    if (++queue.cursor == queue.buffers.size()) queue.cursor = 0;
    if (buffer.state != State::kFree) continue;
    pipe.await(buffer.flag);
    change(pipe, buffer, State::kHeld);
    return buffer.memory;
  }
  fail_exhausted(pipe, queue);
}

[[gnu::flatten]] bool enqueue(QueueId id, LocalRef tensor, HardEvent event, std::int32_t depth) {
  PipeState& pipe = PipeState::current();
  Queue& queue = pipe.queue("EnQue", id);
  QueueBuffer& buffer = buffer_of(pipe, "EnQue", tensor);
  if (buffer.state != State::kHeld) [[unlikely]] {
    report_state("EnQue", buffer);
    pipe.await(buffer.flag);
  }
  const bool fits = depth == 0 || queue.waiting.size() < static_cast<std::size_t>(depth);
  if (!fits && pipe.is_checked) {
    device::report({.kind = FindingKind::kConstraint,
                    .text = fmt::format("EnQue on a full {} queue, whose depth is {}", name_of(queue.position), depth),
                    .fix = "call DeQue first, or raise the depth in the queue's type"});
  }
  buffer.flag = pipe.raise(event);
  change(pipe, buffer, State::kQueued);
  queue.waiting.push_back(tensor.buffer());
  return fits;
}

[[gnu::flatten]] LocalRef dequeue(QueueId id, LocalRef wanted) {
  PipeState& pipe = PipeState::current();
  Queue& queue = pipe.queue("DeQue", id);
  if (queue.waiting.empty()) [[unlikely]] {
    device::fail({.kind = FindingKind::kDeadlock,
                  .text = fmt::format("DeQue on an empty {} queue", name_of(queue.position)),
                  .fix = "give each DeQue an earlier EnQue"});
  }
  auto taken = wanted ? std::find(queue.waiting.begin(), queue.waiting.end(), wanted.buffer()) : queue.waiting.end();
  if (taken == queue.waiting.end()) taken = queue.waiting.begin();
  QueueBuffer& buffer = pipe.buffer(*taken);
  queue.waiting.erase(taken);
  pipe.await(buffer.flag);
  change(pipe, buffer, State::kHeld);
  return buffer.memory;
}

[[gnu::flatten]] void free_tensor(QueueId id, LocalRef tensor, HardEvent event) {
  PipeState& pipe = PipeState::current();
  Queue& queue = pipe.queue("FreeTensor", id);
  QueueBuffer& buffer = buffer_of(pipe, "FreeTensor", tensor);
  if (buffer.state != State::kHeld) [[unlikely]] {
    report_state("FreeTensor", buffer);
    pipe.await(buffer.flag);
    std::erase(queue.waiting, tensor.buffer());
  }
  if (buffer.owner != id) [[unlikely]] {
    warn(fmt::format("FreeTensor on a {} queue is given another queue's tensor", name_of(queue.position)));
  }
  buffer.flag = pipe.raise(event);
  change(pipe, buffer, State::kFree);
}

void await_freed(QueueId id) {
  PipeState& pipe = PipeState::current();
  for (const std::uint8_t number : pipe.queue("FreeAllEvent", id).buffers) {
    if (pipe.buffer(number).state == State::kFree) pipe.await(pipe.buffer(number).flag);
  }
}

std::int32_t queued_count(QueueId id) {
  if (id == QueueId::kNone) return 0;
  return static_cast<std::int32_t>(PipeState::current().queue("GetTensorCountInQue", id).waiting.size());
}

bool has_idle_buffer(QueueId id) {
  if (id == QueueId::kNone) return false;
  PipeState& pipe = PipeState::current();
  const auto& buffers = pipe.queue("HasIdleBuffer", id).buffers;
  return std::any_of(buffers.begin(), buffers.end(),
                     [&](std::uint8_t number) { return pipe.buffer(number).state == State::kFree; });
}

LocalRef scratch_buffer(QueueId id) {
  // Kernels fetch the tensors of every branch up front, so one with no memory is a fault only when it is used.
  if (id == QueueId::kNone) return {};
  PipeState& pipe = PipeState::current();
  return pipe.buffer(pipe.queue("TBuf::Get", id).buffers.front()).memory;
}

LocalRef scratch_buffer(QueueId id, std::uint32_t offset, std::uint64_t bytes) {
  const LocalRef whole = scratch_buffer(id);
  if (whole && offset + bytes > whole.bytes()) {
    device::report_constraint(
        fmt::format("the tensor ends {} bytes into a TBuf that has {}", offset + bytes, whole.bytes()));
  }
  // Vector calls on the whole TBuf may reach past a smaller tensor, so only a whole one is held to its size.
  return offset == 0 && bytes == whole.bytes() ? whole : LocalRef(whole.position(), whole.address() + offset, bytes);
}

std::int8_t peek_event_id(HardEvent event) { return PipeState::current().free_id(event); }

std::int8_t take_event_id(HardEvent event) {
  const std::int8_t id = peek_event_id(event);
  PipeState::current().taken_ids[device::index_of(event)] |= 1U << id;
  return id;
}

void release_event_id(HardEvent event, std::int8_t id) {
  std::uint8_t& taken = PipeState::current().taken_ids[device::index_of(event)];
  if (id < 0 || id > EVENT_ID7 || (taken >> id & 1) == 0) {
    return warn(fmt::format("ReleaseEventID is given id {}, which is not allocated", id));
  }
  taken &= ~(1U << id);
}

}  // namespace tilehost::ascendc
