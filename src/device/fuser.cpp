#include "tilehost/device/fuser.hpp"

#include <cstring>
#include <span>
#include <utility>

#include "tilehost/device/shortcuts.hpp"

namespace tilehost::device {

// A scalar is copied, since the instruction's next issue changes it before anything is released.
[[gnu::always_inline]] inline const std::byte* Fuser::take_input(const Instruction& instruction, int number,
                                                                 std::uint64_t& scalar) {
  if (number != Fusion::kScalar) return instruction.operands[number].view.base;
  std::memcpy(&scalar, instruction.body, sizeof scalar);
  return reinterpret_cast<const std::byte*>(&scalar);
}

[[gnu::always_inline]] inline void Fuser::hold_from(const Instruction& first, std::byte* out) {
  Fusion& fusion = *first.fusion;
  held_ = &fusion;
  plan_ = &fusion.alone;
  unwritten_ = {out, fusion.written.end};
  inputs_[0] = first.operands[1].view.base;
  inputs_[1] = take_input(first, fusion.b, scalars_[0]);
  withhold(fusion.written.first, fusion.written.end);
}

[[gnu::always_inline]] inline void Fuser::run_held(std::byte* stream) {
  held_ = nullptr;
  if (has_chain_ || earlier_ != 0 || engine::Chain::takes(*plan_)) return run_held_in_order(stream);
  plan_->run(unwritten_.first, inputs_[0], inputs_[1], inputs_[2], stream, *plan_);
}

[[gnu::noinline]] void Fuser::run_held_in_order(std::byte* stream) {
  if (earlier_ == 0 && engine::Chain::takes(*plan_)) {
    chain_.add(*plan_, unwritten_.first, inputs_);
    has_chain_ = true;
    if (stream != nullptr) finish_chain(stream);
    return;
  }
  finish_chain(nullptr);
  if (earlier_ != 0) return run_series(stream);
  plan_->run(unwritten_.first, inputs_[0], inputs_[1], inputs_[2], stream, *plan_);
}

inline void Fuser::finish_chain(std::byte* stream) {
  if (std::exchange(has_chain_, false)) chain_.finish(stream);
}

void Fuser::hold(const Instruction& first) {
  hold_from(first, first.fusion->written.first);
  if (!is_paired(first)) run_held(nullptr);
}

inline void Fuser::run_series(std::byte* stream) {
  rows_[earlier_] = {inputs_[0], scalars_[0]};
  std::int64_t at = 0;
  for (const Row& row : std::span(rows_).first(std::exchange(earlier_, 0) + 1)) {
    plan_->run(unwritten_.first + at, row.input, reinterpret_cast<const std::byte*>(&row.scalar), inputs_[2],
               stream == nullptr ? nullptr : stream + at, *plan_);
    at += plan_->bytes;
  }
}

[[gnu::noinline]] void Fuser::hold_next_row(const Instruction& instruction) {
  if (!is_paired(instruction) || earlier_ + 1 == rows_.size()) return run_apart(instruction);
  rows_[earlier_++] = {inputs_[0], scalars_[0]};
  hold_from(instruction, unwritten_.first);
}

void Fuser::follow_with(const Instruction& instruction) {
  if (held_ == nullptr || instruction.body != held_->second_body) return run_apart(instruction);
  if (held_->second_is == Fusion::Second::kNextRow) return hold_next_row(instruction);
  if (held_->taken != unwritten_.first) return run_apart(instruction);
  if (held_->second_is == Fusion::Second::kStore) {
    std::byte* const stream = instruction.operands[0].view.base;
    if (reinterpret_cast<std::uintptr_t>(stream) % engine::kStreamAlignment != 0) return run_apart(instruction);
    *unfenced_ = true;
    return run_held(stream);
  }
  plan_ = &held_->both;
  inputs_[2] = take_input(instruction, held_->c, scalars_[1]);
  held_ = instruction.fusion;
  if (held_ == nullptr || held_->second_is != Fusion::Second::kStore || !plan_->can_stream) run_held(nullptr);
}

// A pair that comes apart once is likely to again.
void Fuser::break_pair() {
  if (held_ == nullptr) return;
  held_->unpair();
  run_held(nullptr);
}

void Fuser::finish() {
  break_pair();
  finish_chain(nullptr);
}

[[gnu::noinline]] void Fuser::run_apart(const Instruction& instruction) {
  break_pair();
  if (instruction.fusion != nullptr) return hold(instruction);
  finish();
  execute(instruction);
}

}  // namespace tilehost::device
