// Runs an element-wise instruction in one pass with the next, where that only carries on with its result: by another
// such operation, or by streaming it to global memory.
//
// A pair is found when the instruction cache records its second half. From then on the first half is held back until
// the second comes, or until anything else needs its result.
//
// The first half may also be a *series*: one operation on each row of the second half's tile in turn, each with its own
// scalar. Every row but the last then pairs with the next.
//
// Whether paired or not, those on long runs go on to a chain (engine/chain.hpp).
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tilehost/device/instruction.hpp"
#include "tilehost/device/places.hpp"
#include "tilehost/engine/chain.hpp"
#include "tilehost/engine/map_plan.hpp"

namespace tilehost::device {

struct alignas(64) Fusion {
  // In place of an operand's number.
  static constexpr int kScalar = 0;
  enum class Second : std::uint8_t { kNone, kOperation, kStore, kNextRow };

  // Each sets the first instruction's `fusion` to this: if a chain takes it, and if the two make a pair. Both must
  // outlive its use.
  void prepare(Instruction& one, const Places& places);
  void pair(const Instruction& second, const Places& second_places);
  void unpair();
  bool has_met_none() const { return first != nullptr && second_body == nullptr; }

  Instruction* first = nullptr;  // Null if it has no plan.
  const void* second_body = nullptr;
  Second second_is = Second::kNone;
  bool is_in_place;
  Bounds written;          // By the first half.
  const std::byte* taken;  // Where the bytes that the second half carries on with begin.
  int b;                   // The first half's second input.
  int c;                   // The second half's other input.
  engine::MapPlan alone;
  engine::MapPlan both;

 private:
  bool is_followed_by_row(const Instruction& second) const;
  bool can_end_series(Bounds tile) const;
  bool plan_both(const Instruction& second, const Places& second_places);
};

inline bool is_paired(const Instruction& first) {
  return first.fusion != nullptr && first.fusion->second_is != Fusion::Second::kNone;
}

class Fuser {
 public:
  // Sets `unfenced` whenever it streams.
  explicit Fuser(bool& unfenced) : unfenced_(&unfenced) {}

  bool is_holding() const { return held_ != nullptr || has_chain_; }
  // Forgets what an abandoned launch held.
  void clear() {
    held_ = nullptr;
    earlier_ = 0;
    chain_.clear();
    has_chain_ = false;
  }
  bool will_write(Bounds bounds) const {
    return (held_ != nullptr && unwritten_.meets(bounds)) ||
           (has_chain_ && chain_.will_write(bounds.first, bounds.end));
  }

  // Runs the instruction, now or with the next. Its inputs may point elsewhere than when it was paired.
  [[gnu::always_inline]] void execute(const Instruction& instruction) {
    if (is_holding()) return follow_with(instruction);
    if (instruction.fusion == nullptr) return instruction.execute(instruction.body, instruction.operands.data());
    hold(instruction);
  }
  void release() {
    if (is_holding()) finish();
  }

 private:
  struct Row {
    const std::byte* input;
    std::uint64_t scalar;
  };

  void hold(const Instruction& first);
  void hold_from(const Instruction& first, std::byte* out);
  void follow_with(const Instruction& instruction);
  void hold_next_row(const Instruction& instruction);
  void run_apart(const Instruction& instruction);
  void break_pair();
  void finish();
  void run_held(std::byte* stream);
  void run_held_in_order(std::byte* stream);
  void finish_chain(std::byte* stream);
  void run_series(std::byte* stream);
  const std::byte* take_input(const Instruction& instruction, int number, std::uint64_t& scalar);

  bool has_chain_ = false;  // It comes before a first half that is held.
  Fusion* held_ = nullptr;
  const engine::MapPlan* plan_ = nullptr;
  const std::byte* inputs_[3] = {};
  std::uint64_t scalars_[2] = {};
  bool* unfenced_;
  Bounds unwritten_ = {};
  std::size_t earlier_ = 0;  // How many rows of a series came before the one held.
  std::array<Row, 32> rows_ = {};
  engine::Chain chain_;
};

}  // namespace tilehost::device
