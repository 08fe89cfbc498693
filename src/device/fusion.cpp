#include "tilehost/device/fusion.hpp"

#include <cstring>

#include "tilehost/device/shortcuts.hpp"
#include "tilehost/engine/layouts.hpp"
#include "tilehost/engine/map.hpp"

namespace tilehost::device {
namespace {

using engine::View;

bool is_same(const View& one, const View& other) {
  return one.base == other.base && one.type == other.type && one.masked == other.masked && one.rank == 2 &&
         other.rank == 2 && std::memcmp(one.axes, other.axes, 2 * sizeof(engine::Axis)) == 0;
}

View input_of(const Instruction& instruction, int number) {
  return number == Fusion::kScalar ? engine::scalar_view(nullptr, instruction.operands[0].view)
                                   : instruction.operands[number].view;
}

// False unless the plan takes the output as one run.
bool plan_runs(engine::MapOp op, const View (&views)[4], engine::MapPlan& plan) {
  const View* const all[] = {&views[0], &views[1], &views[2], &views[3]};
  engine::plan_map(op, std::span(all).first(1 + engine::input_count(op)), plan);
  return plan.run != nullptr && plan.block_kernel == nullptr;
}

}  // namespace

void Fusion::pair(Instruction& one, const Places& first_places, const Instruction& second,
                  const Places& second_places) {
  if (!one.map || one.fusion != nullptr) return;
  const View& out = one.operands[0].view;
  for (int number = 1; number <= one.map->sources; ++number) {
    if (first_places.bounds[number].meets(first_places.bounds[0]) && !is_same(out, one.operands[number].view)) return;
  }
  first = &one;
  second_body = second.body;
  second_is_store = second.streams_run;
  b = one.map->sources == 2 ? 2 : kScalar;
  if (!plan_runs(one.map->op, {out, one.operands[1].view, input_of(one, b), {}}, alone)) return;
  const bool pairs = second_is_store ? alone.can_stream && second_places.bounds[1] == first_places.bounds[0]
                                     : plan_both(second, second_places);
  if (pairs) one.fusion = this;
}

bool Fusion::plan_both(const Instruction& second, const Places& second_places) {
  const View& out = first->operands[0].view;
  // In 16 bits, converting takes all the time, and there is no less of it.
  if (!second.map || !is_same(out, second.operands[0].view) || out.element_size() == 2) return false;
  const std::optional<engine::MapOp> op = engine::composed(first->map->op, second.map->op);
  const int carried = is_same(out, second.operands[1].view) ? 1 : second.map->sources;
  c = second.map->sources == 2 ? 3 - carried : kScalar;
  return op && is_same(out, second.operands[carried].view) &&
         (c == kScalar || !second_places.bounds[c].meets(second_places.bounds[0])) &&
         plan_runs(*op, {out, first->operands[1].view, input_of(*first, b), input_of(second, c)}, both);
}

// A scalar is copied, since the instruction's next issue changes it before anything is released.
[[gnu::always_inline]] inline const std::byte* Fuser::take_input(const Instruction& instruction, int number,
                                                                 std::uint64_t& scalar) {
  if (number != Fusion::kScalar) return instruction.operands[number].view.base;
  std::memcpy(&scalar, instruction.body, sizeof scalar);
  return reinterpret_cast<const std::byte*>(&scalar);
}

void Fuser::hold(const Instruction& first) {
  held_ = first.fusion;
  plan_ = &held_->alone;
  out_ = first.operands[0].view.base;
  inputs_[0] = first.operands[1].view.base;
  inputs_[1] = take_input(first, held_->b, scalars_[0]);
  shortcuts.unified_limit = 0;
}

[[gnu::always_inline]] inline void Fuser::run_held(std::byte* stream) {
  held_ = nullptr;
  plan_->run(out_, inputs_[0], inputs_[1], inputs_[2], stream, *plan_);
}

void Fuser::follow_with(const Instruction& instruction) {
  if (instruction.body != held_->second_body) return run_apart(instruction);
  if (held_->second_is_store) {
    std::byte* const stream = instruction.operands[0].view.base;
    if (reinterpret_cast<std::uintptr_t>(stream) % engine::kStreamAlignment != 0) return run_apart(instruction);
    *unfenced_ = true;
    return run_held(stream);
  }
  plan_ = &held_->both;
  inputs_[2] = take_input(instruction, held_->c, scalars_[1]);
  held_ = instruction.fusion;
  if (held_ == nullptr || !held_->second_is_store || !plan_->can_stream) run_held(nullptr);
}

// A pair that comes apart once is likely to again.
void Fuser::break_pair() {
  held_->first->fusion = nullptr;
  run_held(nullptr);
}

[[gnu::noinline]] void Fuser::run_apart(const Instruction& instruction) {
  break_pair();
  execute(instruction);
}

}  // namespace tilehost::device
