// One simulated core, as a dialect sees it: buffers, pipes, flags and registers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>

#include "tilehost/device/chip.hpp"
#include "tilehost/device/instruction.hpp"
#include "tilehost/device/launch.hpp"
#include "tilehost/device/observer.hpp"

namespace tilehost::device {

class Core {
 public:
  // The core that is running this code. Host code that calls it stops the run with a message.
  static Core& current();

  const Chip& chip() const;
  const Launch& launch() const;
  CoreKind kind() const;
  // Among the launch's cores: cube cores first, then vector cores.
  int index() const;
  std::int64_t block() const;
  // Among the block's cores of this kind.
  int sub_block() const;
  // "vector core 3 (block 1)".
  std::string describe() const;

  // The launch's cores of one kind, and those of this core's block.
  CoreRange launch_cores(CoreKind kind) const;
  CoreRange block_cores(CoreKind kind) const;
  Core& peer(int index) const;

  // The host address of an on-chip byte. `where` is an offset, or a pointer that this gave for the unified
  // buffer: that buffer is aligned to 4 GiB, so both have the same low 32 bits.
  std::byte* address(Space space, std::uint64_t where) const;

  // Bounds the operands, then runs `body(operands)`: at once, or later if the pipe is stalled. So the body captures
  // by value, and reads memory through the operands alone.
  template <std::size_t Count, typename Body>
  void issue(const Traits& traits, const Operand (&operands)[Count], const Body& body) {
    issue(traits, std::span<const Operand>(operands), body);
  }
  template <typename Body>
  void issue(const Traits& traits, std::span<const Operand> operands, const Body& body) {
    static_assert(std::is_trivially_copyable_v<Body> && alignof(Body) <= alignof(std::max_align_t));
    const auto execute = [](const void* self, const Operand* all) { (*static_cast<const Body*>(self))(all); };
    issue(Instruction{traits, operands, execute, &body, sizeof body});
  }
  void issue(const Instruction& instruction);
  static constexpr std::size_t kMaxOperands = 12;

  void set_flag(Flag flag);
  // Stalls `flag.to`; only a wait on the scalar pipe stops the core.
  void wait_flag(Flag flag);
  // Ordering that an instruction brings itself: later work on `to` follows earlier work on `from`.
  void order(Pipe from, Pipe to);
  void barrier(Pipe pipe);
  void full_barrier();

  // After the earlier work of `pipe`.
  void signal(Pipe pipe, const Channel& channel);
  void wait_signal(Pipe pipe, int flag);

  // Bounds and announces a load or store that the caller then makes itself. It may let other cores run.
  void access_scalar(Space space, const void* address, std::uint32_t bytes, Use use, bool cached = true,
                     Interlock interlock = {});
  void flush_cache(const void* address);

  // A dialect's registers: one T per core, value-initialized in each launch.
  template <typename T>
  T& registers();

  void observe(CoreObserver* observer);
};

}  // namespace tilehost::device
