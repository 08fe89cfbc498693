#include "tilehost/dialects/ascendc/sync/cube_group.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tilehost/dialects/ascendc/core/operands.hpp"
#include "tilehost/dialects/ascendc/sync/polling.hpp"

namespace tilehost::ascendc {
namespace {

using State = AscendC::CubeMsgState;

constexpr int kDepth = 4;

State* state_of(std::uint8_t* message) { return reinterpret_cast<State*>(message); }

bool is_cube() { return Core::current().kind() == CoreKind::kCube; }

void await_state(std::uint8_t* message, State awaited) {
  poll(Core::current(), state_of(message), [awaited](State state) { return state == awaited; });
}

}  // namespace

MessageQueues::MessageQueues(std::uint8_t* workspace, int first, int count, int queues, std::uint32_t message_bytes)
    : workspace_(workspace), message_bytes_(message_bytes), first_cube_(first / 2), cubes_(count / 2), queues_(queues) {
  const int available = Core::current().launch_cores(CoreKind::kCube).count;
  if (first % 2 != 0 || count % 2 != 0 || cubes_ == 0 || first_cube_ + cubes_ > available) {
    device::fail_constraint(
        fmt::format("a cube group's blockStart and blockSize must be even and end by {}, twice the launch's cube "
                    "cores; they are {} and {}",
                    2 * available, first, count));
  }
  if (queues < cubes_ || queues > kMaxQueues) {
    device::fail_constraint(
        fmt::format("a cube group has {} queues; the range is {} to {}", queues, cubes_, kMaxQueues));
  }
  queues_per_cube_ = (queues + cubes_ - 1) / cubes_;
}

std::uint32_t MessageQueues::bytes() const { return cubes_ * queues_per_cube_ * kDepth * message_bytes_; }

std::uint8_t* MessageQueues::message_at(int queue, int slot) const {
  if (queue < 0) device::fail_constraint("a cube group's messages are used before AssignQueue");
  const int row = queue / queues_per_cube_ * kDepth + slot;
  return workspace_ + std::size_t{message_bytes_} * (row * queues_per_cube_ + queue % queues_per_cube_);
}

std::uint16_t MessageQueues::slot_of(const std::uint8_t* message) const {
  return (message - workspace_) / message_bytes_ / queues_per_cube_ % kDepth;
}

void MessageQueues::assign(int queue) {
  if (is_cube()) return;
  if (queue >= queues_) device::fail_constraint(fmt::format("AssignQueue is given queue {} of {}", queue, queues_));
  queue_ = queue;
}

std::uint8_t* MessageQueues::allocate() {
  if (is_cube()) return nullptr;
  std::uint8_t* message = message_at(queue_, next_slot_[0]);
  next_slot_[0] = (next_slot_[0] + 1) % kDepth;
  await_state(message, State::FREE);
  return message;
}

std::uint16_t MessageQueues::post(std::uint8_t* message, const void* body, State state, bool after_stores) const {
  if (is_cube()) return 0;
  Core& core = Core::current();
  if (after_stores) core.order(Pipe::kMte3, Pipe::kScalar);
  if (body != nullptr)
    ascend::store_past_cache(message + 1, static_cast<const std::byte*>(body) + 1, message_bytes_ - 1);
  publish(core, state_of(message), state);
  return slot_of(message);
}

bool MessageQueues::is_served(std::uint16_t slot, bool wait) const {
  if (is_cube()) return true;
  std::uint8_t* message = message_at(queue_, slot % kDepth);
  if (wait) await_state(message, State::FREE);
  return wait || peek(Core::current(), state_of(message)) == State::FREE;
}

bool MessageQueues::serves_here() const {
  const std::int64_t cube = Core::current().block() - first_cube_;
  return is_cube() && cube >= 0 && cube < cubes_;
}

std::uint8_t* MessageQueues::receive() {
  Core& core = Core::current();
  const int first = (static_cast<int>(core.block()) - first_cube_) * queues_per_cube_;
  const int end = std::clamp(queues_, first, first + queues_per_cube_);
  for (int served = queue_; queue_ >= 0 && served <= queue_ + skipped_ && served < end; ++served) {
    next_slot_[served] = (next_slot_[served] + 1) % kDepth;
  }
  skipped_ = 0;
  for (bool any_open = true; any_open; core.flush_cache(workspace_)) {
    any_open = false;
    for (int turn = 1; turn <= end - first; ++turn) {
      const int queue = first + (std::max(queue_ - first, -1) + turn) % (end - first);
      if (next_slot_[queue] == kQuit) continue;
      std::uint8_t* message = message_at(queue, next_slot_[queue]);
      const State state = peek(core, state_of(message));
      if (state == State::VALID) {
        queue_ = queue;
        core.flush_cache(nullptr);  // The callback reads the message through the cache.
        return message;
      }
      any_open |= state != State::QUIT;
      if (state != State::QUIT) continue;
      next_slot_[queue] = kQuit;
      publish(core, state_of(message), State::FREE);
    }
  }
  return nullptr;
}

std::uint16_t MessageQueues::release(std::uint8_t* message, State awaited) const {
  Core& core = Core::current();
  if (awaited != State::FREE) await_state(message, awaited);
  core.full_barrier();
  publish(core, state_of(message), State::FREE);
  return slot_of(message);
}

}  // namespace tilehost::ascendc
