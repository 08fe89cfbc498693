// What holds for a cached instruction each time that it comes from one site.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "tilehost/check/access.hpp"

namespace tilehost::check {

struct Memo {
  static constexpr std::size_t kOperands = 4;

  // For Laps, when it has an operand in global memory.
  struct Recurrence {
    std::uint64_t last_event = 0;
    std::uint64_t period = 0;      // In events.
    std::uint64_t suspicions = 0;  // The core's count at the last event.
    std::int64_t step = 0;         // Of that operand.
    int laps = 0;                  // In a row, with that period and no suspicion.
  };

  std::span<const Access> all() const { return {accesses.data(), count}; }

  device::Site site;
  device::Pipe pipe;
  bool is_interlocked;
  bool copies_a_run;
  ListSet rivals;  // Of any operand.
  std::size_t count;
  Access* global;  // The one that moves, if any.
  std::size_t global_number;
  std::array<Access, kOperands> accesses;
  // On chip. The slot's own is lost when the line turns to another buffer and back.
  std::array<std::uint64_t, kOperands> valid_in;
  Recurrence recurrence;
};

}  // namespace tilehost::check
