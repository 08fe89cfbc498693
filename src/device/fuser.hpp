// Runs the pairs that fusion.hpp finds. A first half is held back until the second comes, or until anything else needs
// its result. Whether paired or not, instructions on long runs go on to a chain (engine/chain.hpp).
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tilehost/device/fusion.hpp"
#include "tilehost/engine/chain.hpp"

namespace tilehost::device {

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
    return (held_ != nullptr && unwritten_.meets(bounds)) || (has_chain_ && chain_.will_write(bounds));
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
