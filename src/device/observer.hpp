// The events that a device announces. The checker and the tracer know a program through these alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tilehost/device/global_memory.hpp"
#include "tilehost/device/instruction.hpp"
#include "tilehost/device/launch.hpp"
#include "tilehost/device/scalar_journal.hpp"
#include "tilehost/device/site.hpp"

namespace tilehost::device {

// An in-core flag. kImpliedFlag is the id behind ordering that an instruction brings itself.
struct alignas(4) Flag {  // Three bytes would be passed in pieces.
  Pipe from;
  Pipe to;
  std::uint8_t id;
};
inline constexpr std::uint8_t kImpliedFlag = 8;

constexpr std::size_t number_of(Flag flag) { return number_flag(index_of(flag.from), index_of(flag.to), flag.id); }

// Consecutive cores of a launch, by `Core::index()`.
struct CoreRange {
  int first;
  int count;
  friend auto operator<=>(const CoreRange&, const CoreRange&) = default;  // NOLINT(modernize-use-nullptr)
};

// Once every sender has signalled, `flag` counts up on every receiver.
struct Channel {
  CoreRange senders;
  CoreRange receivers;
  int flag;
  friend auto operator<=>(const Channel&, const Channel&) = default;  // NOLINT(modernize-use-nullptr)
};
inline constexpr int kSignalFlags = 32;

// The `serial`th signal, from 0, that core `sender` made in this launch.
struct SignalId {
  int sender;
  std::uint64_t serial;
};

// A load or store by scalar code, in global memory or the core's unified buffer.
struct ScalarAccess {
  std::byte* address;
  std::uint32_t bytes;
  Use use;  // kRead, kWrite or kAtomic.
  Space space;
  const Allocation* allocation;  // Null on chip.
  bool cached;                   // False if it goes past the scalar cache.
  Interlock interlock;
  // Equal for accesses that differ only in their address. 0 unless they may go into the journal.
  std::uint64_t key = 0;
};

// One core's events, on the thread that runs it. The cores of a block share a thread; other cores run in parallel.
//
// An event is announced when it takes effect, and within one pipe that is the order of issue. Work for a stalled
// pipe is announced twice: `on_queued` at issue, and its own event when the pipe reaches it. Work on different
// pipes comes in an order that flags and signals allow. An unqueued wait or barrier has no site: ask `current_site`.
class CoreObserver {
 public:
  virtual ~CoreObserver() = default;

  virtual void on_block_begin() {}
  // Every pipe has drained.
  virtual void on_block_end() {}

  // The next instruction, flag, barrier or signal of `pipe` that has no `on_queued` yet waits in its queue.
  virtual void on_queued(Pipe /*pipe*/) {}

  // Must call `execute(instruction)` exactly once, so an observer sees memory before and after. Operands are in
  // bounds; `allocations[i]` holds operand i if that is global and not empty.
  virtual void on_instruction(const Instruction& instruction, const Allocation* const* /*allocations*/, Site /*site*/) {
    execute(instruction);
  }
  // Before the access.
  virtual void on_scalar(const ScalarAccess& /*access*/, Site /*site*/) {}
  // Null if every access is to be told with `on_scalar`. A permit must keep within the memory of an access with its
  // key, and end at any other kind of event.
  virtual ScalarJournal* journal() { return nullptr; }
  // It has entries, and the last access may be yet to happen.
  virtual void on_journal() {}
  // The other cores of the block may run.
  virtual void on_pause() {}
  // Writes back and drops the scalar cache's line that holds `address`, or every line if that is null.
  virtual void on_cache_flush(const std::byte* /*address*/, Site /*site*/) {}

  // Flags count: the nth wait pairs with the nth set.
  virtual void on_set_flag(Flag /*flag*/, Site /*site*/) {}
  virtual void on_wait_flag(Flag /*flag*/, Site /*site*/) {}
  virtual void on_barrier(Pipe /*pipe*/, Site /*site*/) {}
  // Never queued: the core has waited for every pipe.
  virtual void on_full_barrier(Site /*site*/) {}

  // Before any receiver can see it.
  virtual void on_signal(Pipe /*pipe*/, const Channel& /*channel*/, SignalId /*id*/, Site /*site*/) {}
  // `signals` has one signal of each sender.
  virtual void on_wait_signal(Pipe /*pipe*/, int /*flag*/, std::span<const SignalId> /*signals*/, Site /*site*/) {}

 protected:
  static void execute(const Instruction& instruction) {
    instruction.execute(instruction.body, instruction.operands.data());
  }
};

// The host's events, one at a time and never during a launch.
class Observer {
 public:
  virtual ~Observer() = default;

  virtual void on_allocate(const Allocation& /*allocation*/) {}
  virtual void on_free(const Allocation& /*allocation*/, Site /*site*/) {}
  // Before the bytes move.
  virtual void on_transfer(const Transfer& /*transfer*/) {}

  // `cores[i]->index()` is i. Call `Core::observe` on each core whose events are wanted; it lasts for this launch.
  virtual void on_launch_begin(const Launch& /*launch*/, const Turn& /*turn*/, std::span<Core* const> /*cores*/,
                               Site /*site*/) {}
  virtual void on_launch_end() {}
};

// Null for none. Returns the previous one. It is told of events only while `settings().check` holds.
Observer* set_observer(Observer* observer);

// The observer to tell now, or null.
Observer* active_observer();

}  // namespace tilehost::device
