// Puts off a core's copies from global memory into its own buffers, and has their readers read global memory instead.
//
// Most such copies are read once and then overwritten, so they are never made. One is made after all as soon as
// anything could tell: before scalar code or an opaque instruction looks, its source is written, or the core pauses.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tilehost/device/fuser.hpp"
#include "tilehost/device/instruction.hpp"
#include "tilehost/device/leases.hpp"
#include "tilehost/device/places.hpp"

namespace tilehost::device {

class LateCopies {
 public:
  // Making a copy of fewer bytes costs less than keeping track of it.
  static constexpr std::int64_t kSmallest = 4096;

  // For its Fuser.
  explicit LateCopies(bool& unfenced) : fuser_(unfenced) {}

  void begin(std::uint64_t launch, bool enabled);

  // Whether some on-chip bytes are not yet what the kernel has made them.
  bool are_waiting() const { return waiting_ != 0 || fuser_.is_holding(); }
  bool will_write(Bounds bounds) const;
  // If not, `execute` would only run the body.
  bool concern(const Instruction& instruction) const {
    return copies_concern(instruction) || fuser_.is_holding() || instruction.fusion != nullptr;
  }
  [[gnu::always_inline]] void execute(const Instruction& instruction, const Places& places) {
    const bool is_clear = !copies_concern(instruction) ||
                          (instruction.traits.purity == Purity::kPure && !leases_.are_wanted() && waiting_ == 0);
    is_clear ? fuser_.execute(instruction) : execute_among_copies(instruction, places);
  }
  void release_held() { fuser_.release(); }

  // Before on-chip bytes are read or written other than by `execute`.
  void make_overlapping(Bounds bounds, Use use) {
    if (writes(use) || fuser_.will_write(bounds)) fuser_.release();
    if (waiting_ != 0) make_within(bounds);
  }
  void make_all() {
    fuser_.release();
    if (leases_.any()) make_rest();
  }
  // Before global memory is written.
  void claim(const Allocation& allocation) {
    if (!has_claimed(allocation)) [[unlikely]]
      end_leases(allocation);
  }
  bool has_claimed(const Allocation& allocation) const { return !enabled_ || leases_.may_write(allocation); }

 private:
  // Its destination has no gaps. Either both sides are runs of bytes in one order, or they are matrices.
  struct Copy {
    Bounds bounds;
    Space space;
    bool is_run;
    std::ptrdiff_t shift;   // For a run: from a byte of the destination to its source.
    std::int64_t readable;  // How many more bytes it pays to read from where they are.
    engine::View to;        // For a matrix.
    engine::View from;
  };

  class Redirections;

  bool copies_concern(const Instruction& instruction) const {
    return leases_.any() || (instruction.traits.purity == Purity::kCopy && enabled_);
  }
  bool misses_all(const Instruction& instruction, const Places& places) const;
  void execute_among_copies(const Instruction& instruction, const Places& places);
  bool takes_first_row(const Fusion* row) const;
  void resolve_and_execute(const Instruction& instruction, const Places& places);
  bool resolve(const Instruction& instruction, const Places& places, int slot, unsigned touching,
               Redirections& redirections);
  static bool read_matrix(const Instruction& instruction, Copy& copy, int index, Redirections& redirections);
  bool put_off(const Instruction& instruction, const Places& places, bool is_leased);
  bool pays(Space space);
  void forget(int slot, int gain);
  void make(int slot);
  void make_within(Bounds bounds);
  void make_rest();
  void end_leases(const Allocation& allocation);

  bool enabled_ = false;
  unsigned waiting_ = 0;  // A bit for each of `copies_` that is in use.
  Bounds hull_ = {};      // It holds all those.
  Leases leases_;
  // For each buffer: above 0 while its copies are being spared, and below 0 a count of copies to make at once.
  std::array<int, kSpaceCount> credit_ = {};
  Fuser fuser_;
  std::array<Copy, 8> copies_;
};

}  // namespace tilehost::device
