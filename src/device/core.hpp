// One simulated core, as a dialect sees it: buffers, pipes, flags and registers.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tilehost/device/chip.hpp"
#include "tilehost/device/global_memory.hpp"
#include "tilehost/device/instruction.hpp"
#include "tilehost/device/instruction_cache.hpp"
#include "tilehost/device/late_copies.hpp"
#include "tilehost/device/launch.hpp"
#include "tilehost/device/observer.hpp"
#include "tilehost/device/running.hpp"
#include "tilehost/device/shortcuts.hpp"
#include "tilehost/engine/lookahead.hpp"

namespace tilehost::device {

struct Finding;
struct Step;
struct Wait;
class Backlog;
class Fiber;
class Switchboard;

// A core's part in one launch.
struct Assignment {
  const Launch* launch;
  std::uint64_t serial;  // Counts launches, from 1.
  const std::vector<Core*>* cores;
  Switchboard* switchboard;
  Entry entry;
  int index;
  int group;
  int group_count;
  int sub_block;
};

// Why a core gave its thread back.
enum class Pause : std::uint8_t {
  kAdvanced,  // It got something done, and now waits.
  kBlocked,   // It is still waiting for the same thing.
  kPolling,   // It can go on, but may be waiting for another core's store.
  kFinished,
};

class Core {
 public:
  Core(const Chip& chip, CoreKind kind, int number);
  ~Core();

  // The core that is running this code. Host code that calls it stops the run with a message.
  static Core& current() {
    if (running.core == nullptr) [[unlikely]]
      fail_on_host();
    return *running.core;
  }

  const Chip& chip() const { return *chip_; }
  const Launch& launch() const { return *assignment_.launch; }
  CoreKind kind() const { return kind_; }
  // Among the launch's cores: cube cores first, then vector cores.
  int index() const { return assignment_.index; }
  std::int64_t block() const { return block_; }
  // Among the block's cores of this kind.
  int sub_block() const { return assignment_.sub_block; }
  // "vector core 3 (block 1)".
  std::string describe() const;

  // The launch's cores of one kind, and those of this core's block.
  CoreRange launch_cores(CoreKind kind) const;
  CoreRange block_cores(CoreKind kind) const;
  Core& peer(int index) const { return *assignment_.cores->at(index); }

  // The host address of an on-chip byte. `where` is an offset, or a pointer that this gave for the unified
  // buffer: that buffer is aligned to 4 GiB, so both have the same low 32 bits.
  std::byte* address(Space space, std::uint64_t where) const {
    return buffers_[index_of(space)].data() + static_cast<std::uint32_t>(where);
  }

  // As `find_allocation`, but quick for the few that a kernel uses.
  const Allocation* allocation_at(const std::byte* address);
  // Null unless one of those few holds the bytes.
  const Allocation* recent_allocation_of(const std::byte* first, const std::byte* end) const {
    for (const Allocation* recent : recent_allocations_) {
      if (recent == nullptr || recent->holds(first, end)) return recent;
    }
    return nullptr;
  }

  bool has(Space space) const { return !buffers_[index_of(space)].empty(); }

  // Bounds the operands, then runs `body(operands)`: at once, or later if the pipe is stalled. So the body captures
  // by value, and reads memory through the operands alone.
  template <std::size_t Count, typename Body>
  void issue(const Traits& traits, const Operand (&operands)[Count], const Body& body) {
    issue(traits, std::span<const Operand>(operands), body);
  }
  template <typename Body>
  void issue(const Traits& traits, std::span<const Operand> operands, const Body& body) {
    issue(instruction_of(traits, operands, body));
  }
  void issue(const Instruction& instruction);
  // Copies the second side to the first.
  void issue_copy(Traits traits, const Operand (&sides)[2]);

  // Has the effect of `Call(arguments...)`, a function that issues instructions, but skips it once it has been seen to
  // issue just one. It must depend on nothing but the arguments and the launch, and change no register. An operand in
  // global memory must move with the `anchor_of` an argument.
  template <auto Call, typename... Arguments>
  [[gnu::always_inline]] void issue_cached(Arguments... arguments) {
    CachedInstruction& expected = cache_.expected();
    if (expected.is_for(Call, arguments...) && expected.is_usable) [[likely]]
      return reissue_with(expected, arguments...);
    issue_unexpected<Call>(arguments...);
  }
  // The call that is running does something that the cache would not repeat.
  void spoil_recording() {
    if (recording_ != nullptr) recording_->is_spoiled = true;
  }

  // For whatever looks at on-chip memory other than as an operand or an announced access.
  void make_late_copies() { late_copies_.make_all(); }

  // Whether a store to this global operand should go past the host's caches. The core fences it when needed.
  bool should_stream(const std::byte* first, std::int64_t bytes) {
    return streamed_allocation(first, bytes) != nullptr;
  }
  // The same for a computed result, which an observer may read back. If it is not streamed, the next is fetched.
  bool should_stream_result(const engine::View& to);
  // For the body of a long instruction: the global loads expected next, which it undertakes to prefetch.
  std::span<engine::Lookahead> take_upcoming_loads();

  void set_flag(Flag flag) {
    if (!open_flags()) return submit_set(flag);
    ++count_of(flag);
  }
  // Stalls `flag.to`; only a wait on the scalar pipe stops the core.
  void wait_flag(Flag flag) {
    if (!open_flags() || count_of(flag) == 0) return submit_wait(flag);
    --count_of(flag);
  }
  // Ordering that an instruction brings itself: later work on `to` follows earlier work on `from`.
  void order(Pipe from, Pipe to);
  void barrier(Pipe pipe) {
    if (recording_ != nullptr || observer_ != nullptr) submit_barrier(pipe);
  }
  void full_barrier();

  // After the earlier work of `pipe`.
  void signal(Pipe pipe, const Channel& channel);
  void wait_signal(Pipe pipe, int flag);

  // Bounds and announces a load or store that the caller then makes itself. It may let other cores run.
  // A `caller` that always makes the same kind of access may get one of `running.passes`, to try first next time.
  // After that it tries `running.write_in_journal`.
  void access_scalar(Space space, const void* address, std::uint32_t bytes, Use use, bool cached = true,
                     Interlock interlock = {}, const void* caller = nullptr);
  // The same for any pointer that kernel code dereferences: the kernel's own variables are let through.
  void access_pointer(const void* address, std::uint32_t bytes, Use use, const void* caller = nullptr);
  // Only a read that has used up its credit needs this (pass_table.hpp).
  void access_stack(const void* address);
  // Gives an interlock to the accesses through a reference that a dialect is about to hand out.
  void lend(const void* address, Interlock interlock) {
    loans_[loan_count_ % loans_.size()] = {address, interlock};
    if (loan_count_++ == 0) [[unlikely]]
      withdraw_permits();
  }
  void hand_in_journal() { observer_->on_journal(); }
  void flush_cache(const void* address);
  // Something has changed that flags and scalar accesses must look at.
  void close_shortcuts() {
    end_scalar_row();
    shortcuts.flags = nullptr;
    close_unified();
  }

  // A dialect's registers: one T per core, value-initialized in each launch.
  template <typename T>
  [[gnu::always_inline]] T& registers() {
    T* made = registers_in_use<T>();
    return made != nullptr ? *made : make_registers<T>();
  }
  // Null before their first use, for a path that must call nothing.
  template <typename T>
  [[gnu::always_inline]] T* registers_in_use() {
    return static_cast<T*>(registers_[register_slot_of<T>.load(std::memory_order_relaxed)].get());
  }

  void observe(CoreObserver* observer) { observer_ = observer; }

  // The scheduler's side.
  void assign(const Assignment& assignment);
  Pause resume();
  // Where the core last paused; unknown if it has not started or has finished.
  Site paused_at() const { return paused_at_; }
  // Adds a note for each pipe that waits.
  void explain_waits(Finding& finding) const;

 private:
  [[noreturn]] static void fail_on_host();
  static std::size_t new_register_slot();

  // Slot 0 stays empty, and stands for a type that has none yet.
  template <typename T>
  static inline std::atomic<std::size_t> register_slot_of = 0;
  template <typename T>
  [[gnu::noinline]] T& make_registers() {
    static const std::size_t slot = new_register_slot();
    if (register_slot_of<T> != slot) register_slot_of<T> = slot;
    if (!registers_[slot]) registers_[slot] = std::make_shared<T>();
    has_registers_ = true;
    return *static_cast<T*>(registers_[slot].get());
  }

  // It takes its caller's arguments as they lie, so that the caller need not save them.
  template <auto Call, typename... Arguments>
  [[gnu::noipa]] static void issue_unexpected(Arguments... arguments) {
    Core& core = *running.core;
    if (!core.cache_.is_warm()) return Call(arguments...);
    if (CachedInstruction& other = core.cache_.expect_other(); other.is_for(Call, arguments...) && other.is_usable) {
      return core.reissue_with(other, arguments...);
    }
    std::uint64_t key[CachedInstruction::kKeyWords];
    std::size_t words = 0;
    const auto append = [&](std::uint64_t word) { key[words++] = word; };
    (for_each_word(Call, append), ..., for_each_word(arguments, append));
    if (CachedInstruction* cached = core.find_or_record({key, words}, anchor_among(arguments...))) {
      return core.reissue_with(*cached, arguments...);
    }
    Call(arguments...);
    if (core.recording_ != nullptr) core.finish_recording();
  }
  template <typename... Arguments>
  [[gnu::always_inline]] void reissue_with(CachedInstruction& cached, Arguments... arguments) {
    (cached.take(arguments), ...);
    (HasAnchor<Arguments> || ...) ? reissue(cached, anchor_among(arguments...)) : reissue(cached);
  }
  CachedInstruction* find_or_record(std::span<const std::uint64_t> key, const void* anchor);
  void finish_recording();
  bool is_ordinary() const;
  void reissue(CachedInstruction& cached);
  void reissue(CachedInstruction& cached, const void* anchor);
  void reissue_elsewhere(CachedInstruction& cached, const void* anchor);
  void issue_afresh(const CachedInstruction& cached, const void* anchor);
  void announce_and_replay(CachedInstruction& cached);
  void replay(const CachedInstruction& cached);
  void replay_fully(const CachedInstruction& cached);
  void store(const Operand* sides);
  void issue_run_store(const Traits& traits, const Operand (&sides)[2], std::int64_t bytes);
  void store_long_run(std::byte* to, const std::byte* from, std::int64_t bytes);
  const Allocation* streamed_allocation(const std::byte* first, std::int64_t bytes);

  void submit_set(Flag flag);
  void submit_wait(Flag flag);
  void submit_barrier(Pipe pipe);
  void forget_last_launch();
  void run_blocks();
  void pause(Pause why);
  template <typename Condition>
  void wait_until(Condition condition);
  void drain();
  void drain_all();
  void await_interlock(Interlock interlock);
  void defer(const Instruction& instruction, const Places& places);
  void perform(const Instruction& instruction, const Places& places, Site site);
  template <typename Action>
  void submit(Pipe pipe, const Wait& wait, Action action);
  template <typename Action>
  void submit_behind_stall(Pipe pipe, Wait wait, Action action);
  void enqueue(Pipe pipe, Step step);
  bool is_met(const Wait& wait) const;
  void fence();

  const Allocation* bound(const Traits& traits, const Operand& operand, Bounds& bounds);
  std::span<const std::byte> program_memory_at(const std::byte* address);
  Interlock interlock_lent_to(const void* address) const;
  void count_load(const void* address);
  bool extend_scalar_row();
  static void withdraw_permits();
  void open_journal();
  void close_journal();
  void end_scalar_row() {
    if (scalar_row_ == 0) return;
    scalar_row_ = 0;
    running.passes.end();
    if (running.journal != nullptr) close_journal();
  }
  void open_unified(std::byte* address);
  // At each transfer: a loop that loads a tile and reads it may be polling, which only the core can notice.
  static void close_unified() { shortcuts.unified_limit = shortcuts.readable_count = 0; }
  bool repeats_scalar(const void* address, Use use, std::uint64_t kind, bool is_from_hook, std::uint64_t& key);
  void announce_scalar(ScalarAccess access, const void* caller);
  void announce_pointer(const void* address, std::uint32_t bytes, Use use, const void* caller, std::uint64_t key);

  bool is_stalled(Pipe pipe) const { return (stalled_ & bit_of(pipe)) != 0; }
  std::uint32_t& count_of(Flag flag) { return flags_[number_of(flag)]; }
  // False unless flags need only be counted. The kernel may then count them itself.
  bool open_flags() {
    has_flags_ = true;
    if (stalled_ != 0 || observer_ != nullptr) return false;
    shortcuts.flags = flags_;
    return true;
  }

  CoreObserver* observer_ = nullptr;
  CachedInstruction* recording_ = nullptr;
  CachedInstruction* before_recording_ = nullptr;
  PipeSet stalled_ = 0;  // The pipes with a backlog.
  bool advanced_ = false;
  bool unfenced_ = false;
  bool has_registers_ = false;
  bool has_flags_ = false;
  CoreKind kind_;
  Pause pause_ = Pause::kFinished;
  int number_;
  int poll_credit_ = 0;
  int scalar_row_ = 0;  // Scalar accesses since the last instruction, up to a limit.
  Site paused_at_ = Site::kUnknown;
  std::int64_t block_ = 0;
  std::uint64_t signals_sent_ = 0;
  const Chip* chip_;
  Assignment assignment_ = {};
  std::array<std::span<std::byte>, kSpaceCount> buffers_;
  std::array<const Allocation*, 8> recent_allocations_ = {};
  std::array<std::span<const std::byte>, 4> recent_program_memory_ = {};
  const void* last_polled_ = nullptr;
  const void* outer_frame_ = nullptr;
  // As many as one expression is likely to hold at once.
  std::array<std::pair<const void*, Interlock>, 8> loans_ = {};
  std::size_t loan_count_ = 0;
  LateCopies late_copies_{unfenced_};
  Prefetcher prefetcher_;
  std::unique_ptr<Backlog> backlog_;
  std::unique_ptr<Fiber> fiber_;
  std::array<std::shared_ptr<void>, 32> registers_;
  std::uint32_t flags_[kPipeCount * kPipeCount * kFlagIds] = {};
  InstructionCache cache_;
};

}  // namespace tilehost::device
