#include "tilehost/device/late_copies.hpp"

#include <algorithm>
#include <bit>

#include "tilehost/device/shortcuts.hpp"
#include "tilehost/engine/contiguity.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::device {
namespace {

// A copy that is read more often than this is better made.
constexpr std::int64_t kRunReadings = 1;
constexpr std::int64_t kMatrixReadings = 2;
constexpr std::int64_t kReadingsOfKeptRun = 8;
// Redirecting a reader takes as long as copying this many bytes.
constexpr std::int64_t kLeastReading = 1024;
constexpr int kMostCredit = 8;
constexpr int kCopiesAfterLoss = 64;

// Whether the instruction replaces every byte that its first operand spans, reading none but at the same index.
bool replaces_output(const Instruction& instruction, const Places& places) {
  const Operand& output = instruction.operands[0];
  if (output.use != Use::kWrite || output.sparse) return false;
  const bool is_run = engine::is_run(output.view);
  if (!is_run && !engine::is_gapless_matrix(output.view)) return false;
  for (std::size_t index = 1; index < instruction.operands.size(); ++index) {
    if (!places.bounds[index].meets(places.bounds[0])) continue;
    const bool in_place = is_run && places.bounds[index] == places.bounds[0] &&
                          instruction.traits.dataflow == Dataflow::kLanewise &&
                          instruction.operands[index].view.element_size() == output.view.element_size() &&
                          engine::is_run(instruction.operands[index].view);
    if (!in_place) return false;
  }
  return true;
}

}  // namespace

// Changes an instruction's operands where they lie, since copying them would cost more than a small tile gains, and
// puts them back afterwards.
class LateCopies::Redirections {
 public:
  explicit Redirections(const Instruction& instruction)
      : operands_(const_cast<Operand*>(instruction.operands.data())) {}
  Redirections(const Redirections&) = delete;
  [[gnu::always_inline]] ~Redirections() {
    for (; moved_ != 0; moved_ &= moved_ - 1) {
      const int index = std::countr_zero(moved_);
      operands_[index].view.base = bases_[index];
      if ((reshaped_ >> index & 1) != 0) std::copy_n(axes_[index], 2, operands_[index].view.axes);
    }
  }

  bool has(int index) const { return (moved_ >> index & 1) != 0; }

  // Each operand may be changed once: its base, or also the axes of a matrix.
  engine::View& move(int index) {
    moved_ |= 1U << index;
    bases_[index] = operands_[index].view.base;
    return operands_[index].view;
  }
  engine::View& reshape(int index) {
    reshaped_ |= 1U << index;
    std::copy_n(operands_[index].view.axes, 2, axes_[index]);
    return move(index);
  }

 private:
  Operand* operands_;
  unsigned moved_ = 0;
  unsigned reshaped_ = 0;
  std::byte* bases_[kMaxOperands];
  engine::Axis axes_[kMaxOperands][2];
};

void LateCopies::begin(std::uint64_t launch, bool enabled) {
  enabled_ = enabled;
  waiting_ = 0;
  fuser_.clear();
  leases_.begin(launch);
}

// A series takes a row at a time, in place, from the start of the only copy. Each row is too short for the long way.
[[gnu::always_inline]] inline bool LateCopies::takes_first_row(const Fusion* row) const {
  return row != nullptr && row->second_is == Fusion::Second::kNextRow && row->is_in_place && waiting_ == 1 &&
         copies_[0].is_run && row->written.first == copies_[0].bounds.first &&
         row->written.end < copies_[0].bounds.end && !leases_.are_wanted();
}

inline bool LateCopies::misses_all(const Instruction& instruction, const Places& places) const {
  return instruction.traits.purity == Purity::kPure && !leases_.are_wanted() &&
         std::none_of(places.bounds, places.bounds + instruction.operands.size(),
                      [this](Bounds bounds) { return bounds.meets(hull_); });
}

void LateCopies::execute_among_copies(const Instruction& instruction, const Places& places) {
  if (!takes_first_row(instruction.fusion)) {
    return misses_all(instruction, places) ? fuser_.execute(instruction) : resolve_and_execute(instruction, places);
  }
  Redirections redirections(instruction);
  copies_[0].bounds.first = instruction.fusion->written.end;
  redirections.move(1).base += copies_[0].shift;
  fuser_.execute(instruction);
}

[[gnu::noinline]] void LateCopies::resolve_and_execute(const Instruction& instruction, const Places& places) {
  const Purity purity = instruction.traits.purity;
  if (leases_.are_wanted() || purity == Purity::kOpaque) make_all();
  Redirections redirections(instruction);
  for (unsigned rest = waiting_; rest != 0; rest &= rest - 1) {
    const int slot = std::countr_zero(rest);
    const Bounds bounds = copies_[slot].bounds;
    unsigned touching = 0;
    for (std::size_t index = instruction.operands.size(); index-- > 0;) {
      touching = 2 * touching + (places.bounds[index].meets(bounds) ? 1 : 0);
    }
    if (touching != 0 && !resolve(instruction, places, slot, touching, redirections)) make(slot);
  }
  if (purity == Purity::kCopy && put_off(instruction, places, redirections.has(1))) return;
  fuser_.execute(instruction);
}

// Points the operands that read a copy at its source, and drops what is overwritten. False if the copy must be made.
[[gnu::always_inline]] inline bool LateCopies::resolve(const Instruction& instruction, const Places& places, int slot,
                                                       unsigned touching, Redirections& redirections) {
  // The checker tells stores apart by the on-chip bytes that they send.
  if (places.allocations[0] != nullptr) return false;
  Copy& copy = copies_[slot];
  const Bounds written = places.bounds[0];
  const bool is_written = (touching & 1) != 0 && writes(instruction.operands[0].use);
  if (is_written) {
    const bool cuts_an_end = copy.is_run && (written.first <= copy.bounds.first || written.end >= copy.bounds.end);
    if (!places.replaces_output) places.replaces_output = replaces_output(instruction, places);
    if (!(written.holds(copy.bounds) || cuts_an_end) || !*places.replaces_output) return false;
  }
  const unsigned readers = touching & ~unsigned{is_written};
  for (unsigned rest = readers; rest != 0; rest &= rest - 1) {
    const int index = std::countr_zero(rest);
    if (instruction.operands[index].use != Use::kRead || !copy.bounds.holds(places.bounds[index])) return false;
  }
  for (unsigned rest = readers; rest != 0; rest &= rest - 1) {
    const int index = std::countr_zero(rest);
    if (copy.is_run) {
      redirections.move(index).base += copy.shift;
      // A reader that replaces the whole copy, alone or in a series, costs no more than making it would.
      const bool replaces = is_written && (written.holds(copy.bounds) || is_paired(instruction));
      if (rest == readers && !replaces)
        copy.readable -= std::max<std::int64_t>(places.bounds[index].size(), kLeastReading);
    } else if (!read_matrix(instruction, copy, index, redirections)) {
      return false;
    }
  }
  if (!is_written) return true;
  if (written.holds(copy.bounds)) {
    forget(slot, copy.readable >= 0 ? 1 : -1);
  } else if (written.first <= copy.bounds.first) {
    copy.bounds.first = written.end;
  } else {
    copy.bounds.end = written.first;
  }
  return true;
}

bool LateCopies::read_matrix(const Instruction& instruction, Copy& copy, int index, Redirections& redirections) {
  const engine::View& window = instruction.operands[index].view;
  const bool takes_any_layout =
      instruction.traits.purity == Purity::kCopy || instruction.traits.dataflow == Dataflow::kMatmul;
  copy.readable -= window.bytes();
  const auto corner = engine::corner_in(copy.to, window);
  if (!takes_any_layout || copy.readable < 0 || !corner) return false;
  engine::View& view = redirections.reshape(index);
  view.base = copy.from.base;
  for (int axis = 0; axis < 2; ++axis) {
    view.base += (*corner)[axis] * copy.from.axes[axis].stride;
    view.axes[axis] = {view.axes[axis].extent, copy.from.axes[axis].stride};
  }
  return true;
}

[[gnu::always_inline]] inline bool LateCopies::put_off(const Instruction& instruction, const Places& places,
                                                       bool is_leased) {
  const Operand& to = instruction.operands[0];
  const Operand& from = instruction.operands[1];
  const Bounds bounds = places.bounds[0];
  const auto slot = static_cast<std::size_t>(std::countr_one(waiting_));
  if ((!is_leased && places.allocations[1] == nullptr) || to.space == Space::kGlobal || to.owner != nullptr ||
      bounds.size() < kSmallest || slot == copies_.size() || from.view.masked) {
    return false;
  }
  // A source that was redirected may have another layout each time.
  if (!places.copies_a_run || is_leased) places.copies_a_run = engine::is_run(to.view) && engine::is_run(from.view);
  const bool is_run = *places.copies_a_run;
  // Vector instructions take a row at a time, so they would lose more on a matrix's short rows than a copy costs.
  const bool is_matrix = !is_run && to.space != Space::kUnified && engine::is_gapless_matrix(to.view) &&
                         (from.view.axes[0].tile | from.view.axes[1].tile) == 0;
  if (!is_run && !is_matrix) return false;
  if (!pays(to.space)) {
    // Instructions go a shorter way while the core has no lease.
    if (waiting_ == 0 && !is_leased) make_all();
    return false;
  }
  if (!is_leased && !leases_.take(*places.allocations[1])) return false;

  hull_ = bounds;
  for (unsigned rest = waiting_; rest != 0; rest &= rest - 1) {
    const Copy& other = copies_[std::countr_zero(rest)];
    // One that is read again and again, such as weights, would slow every instruction for good.
    if (other.readable < -kReadingsOfKeptRun * other.bounds.size()) {
      make(std::countr_zero(rest));
    } else {
      hull_ = {std::min(hull_.first, other.bounds.first), std::max(hull_.end, other.bounds.end)};
    }
  }
  waiting_ |= 1U << slot;
  withhold(bounds.first, bounds.end);
  Copy& copy = copies_[slot];
  copy.bounds = bounds;
  copy.space = to.space;
  copy.is_run = is_run;
  copy.shift = from.view.base - to.view.base;
  copy.readable = (is_run ? kRunReadings : kMatrixReadings) * bounds.size();
  if (is_run) return true;
  copy.to = to.view;
  copy.from = from.view;
  return true;
}

inline bool LateCopies::pays(Space space) {
  int& credit = credit_[index_of(space)];
  if (credit >= 0) return true;
  if (++credit == 0) credit = kMostCredit / 2;
  return false;
}

inline void LateCopies::forget(int slot, int gain) {
  waiting_ &= ~(1U << slot);
  int& credit = credit_[index_of(copies_[slot].space)];
  if (credit < 0) return;
  credit = std::min(credit + gain, kMostCredit);
  if (credit < 0) credit = -kCopiesAfterLoss;
}

void LateCopies::make(int slot) {
  fuser_.release();
  const Copy& copy = copies_[slot];
  if (copy.is_run) {
    engine::byte_copier()(copy.bounds.first, copy.bounds.first + copy.shift, copy.bounds.size());
  } else {
    engine::copy(copy.to, copy.from);
  }
  forget(slot, -1);
}

bool LateCopies::will_write(Bounds bounds) const {
  for (unsigned rest = waiting_; rest != 0; rest &= rest - 1) {
    if (copies_[std::countr_zero(rest)].bounds.meets(bounds)) return true;
  }
  return fuser_.will_write(bounds);
}

void LateCopies::make_within(Bounds bounds) {
  for (unsigned rest = waiting_; rest != 0; rest &= rest - 1) {
    const int slot = std::countr_zero(rest);
    if (copies_[slot].bounds.meets(bounds)) make(slot);
  }
}

void LateCopies::make_rest() {
  while (waiting_ != 0) make(std::countr_zero(waiting_));
  leases_.give_back();
}

void LateCopies::end_leases(const Allocation& allocation) {
  if (leases_.withdraw(allocation)) return;
  make_all();
  leases_.await(allocation);
}

}  // namespace tilehost::device
