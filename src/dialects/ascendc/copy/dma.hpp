// Issuing the parts of one copy between a tensor on chip and global memory. For the library's own sources.
#pragma once

#include "tilehost/dialects/ascendc/copy/data_copy.hpp"
#include "tilehost/dialects/ascendc/core/operands.hpp"

namespace tilehost::ascendc {

class Dma {
 public:
  Dma(const char* call, Direction direction, LocalRef local)
      : core_(Core::current()), call_(call), local_(local), loads_(direction == Direction::kLoad) {}

  // False on a core that lacks the buffer. Stops the run if no path joins that buffer to global memory.
  bool runs_here() const {
    if (local_.space() != Space::kL1 && local_.space() != Space::kUnified) [[unlikely]]
      fail_path();
    return runs_on(core_, call_, owner_of(local_));
  }

  Operand on_chip(DType type, std::initializer_list<engine::Axis> axes) const {
    return operand_of(core_, call_, local_.as(type), loads_ ? Use::kWrite : Use::kRead, axes);
  }
  Operand in_global(void* data, DType type, std::initializer_list<engine::Axis> axes) const {
    return {{data, type, axes}, Space::kGlobal, loads_ ? Use::kRead : Use::kWrite};
  }

  // A store follows the core's atomic mode.
  void move(const ascend::Sides& sides) const;
  void move(const Operand& on_chip, const Operand& in_global) const {
    move({loads_ ? on_chip : in_global, loads_ ? in_global : on_chip});
  }
  void fill(const Operand& to, std::uint64_t bits) const { mover().fill(to, bits); }

  // Reports a parameter that does not fit its field of the instruction.
  void limit(const char* parameter, std::int64_t value, std::int64_t most) const {
    if (value > most) [[unlikely]]
      report_limit(parameter, value, most);
  }

  Core& core() const { return core_; }
  device::Traits traits(Dataflow dataflow) const {
    return traits_of(core_, call_, loads_ ? Pipe::kMte2 : Pipe::kMte3, local_, dataflow);
  }

 private:
  ascend::Mover mover() const {
    const device::Traits shared = traits(Dataflow::kMove);
    return {core_, call_, shared.pipe, shared.interlock};
  }
  [[noreturn]] void fail_path() const;
  void report_limit(const char* parameter, std::int64_t value, std::int64_t most) const;
  void store_atomically(const Operand& to, const Operand& from) const;

  Core& core_;
  const char* call_;
  LocalRef local_;
  bool loads_;
};

inline constexpr std::int64_t kMaxBursts = 4095;

}  // namespace tilehost::ascendc
