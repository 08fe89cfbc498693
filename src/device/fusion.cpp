#include "tilehost/device/fusion.hpp"

#include <cstdlib>
#include <cstring>

#include "tilehost/engine/chain.hpp"
#include "tilehost/engine/contiguity.hpp"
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
  static constexpr std::uint64_t kAnyScalar = 0;  // Planning may read it.
  return number == Fusion::kScalar ? engine::scalar_view(&kAnyScalar, instruction.operands[0].view)
                                   : instruction.operands[number].view;
}

// False unless each element of the output is written once: as one run, or in rows that are apart.
bool plan_pass(engine::MapOp op, const View (&views)[4], engine::MapPlan& plan) {
  const View* const all[] = {&views[0], &views[1], &views[2], &views[3]};
  engine::plan_map(op, std::span(all).first(1 + engine::input_count(op)), plan);
  const View& out = views[0];
  const bool has_rows_apart =
      out.rank == 2 && engine::has_plain_rows(out) && out.axes[0].stride >= out.axes[1].extent * out.element_size();
  return plan.run != nullptr && (plan.block_kernel == nullptr || has_rows_apart);
}

bool is_row(const Instruction& instruction) {
  return instruction.map && instruction.map->sources == 1 && engine::input_count(instruction.map->op) == 2 &&
         engine::is_run(instruction.operands[0].view) && engine::is_run(instruction.operands[1].view);
}

std::ptrdiff_t input_distance(const Instruction& instruction) {
  return instruction.operands[1].view.base - instruction.operands[0].view.base;
}

}  // namespace

void Fusion::prepare(Instruction& one, const Places& first_places) {
  if (!one.map) return;
  const View& out = one.operands[0].view;
  for (int number = 1; number <= one.map->sources; ++number) {
    if (first_places.bounds[number].meets(first_places.bounds[0]) && !is_same(out, one.operands[number].view)) return;
  }
  written = first_places.bounds[0];
  is_in_place = written == first_places.bounds[1];
  b = one.map->sources == 2 ? 2 : kScalar;
  if (one.map->converts) {
    engine::plan_conversion(out, one.operands[1].view, *one.map->converts, alone);
    if (alone.run == nullptr) return;
  } else if (!plan_pass(one.map->op, {out, one.operands[1].view, input_of(one, b), {}}, alone)) {
    return;
  }
  first = &one;
  unpair();
}

void Fusion::unpair() {
  second_is = Second::kNone;
  first->fusion = engine::Chain::takes(alone) ? this : nullptr;
}

void Fusion::pair(const Instruction& second, const Places& second_places) {
  if (first == nullptr || second_is != Second::kNone) return;
  second_body = second.body;
  if (second.streams_run) {
    const Bounds stored = second_places.bounds[1];
    if (!alone.can_stream || !(stored == written || can_end_series(stored))) return;
    second_is = Second::kStore;
    taken = stored.first;
  } else if (is_followed_by_row(second)) {
    second_is = Second::kNextRow;
  } else {
    if (!plan_both(second, second_places)) return;
    second_is = Second::kOperation;
    taken = second_places.bounds[0].first;
  }
  first->fusion = this;
}

bool Fusion::is_followed_by_row(const Instruction& second) const {
  if (!is_row(*first) || !is_row(second)) return false;
  View next = first->operands[0].view;
  next.base = written.end;
  return second.map->op == first->map->op && is_same(next, second.operands[0].view) &&
         input_distance(second) == input_distance(*first);
}

// No row may read another's result, which the second half would already have changed.
bool Fusion::can_end_series(Bounds tile) const {
  return is_row(*first) && tile.end == written.end &&
         (input_distance(*first) == 0 || std::abs(input_distance(*first)) >= tile.size());
}

bool Fusion::plan_both(const Instruction& second, const Places& second_places) {
  const View& out = first->operands[0].view;
  // In 16 bits, converting takes all the time, and there is no less of it.
  if (!second.map || out.element_size() == 2) return false;
  const View& tile = second.operands[0].view;
  const bool ends_series = second.map->sources == 1 && tile.type == out.type && engine::is_run(tile) &&
                           can_end_series(second_places.bounds[0]);
  if (!is_same(out, tile) && !ends_series) return false;
  const std::optional<engine::MapOp> op = engine::composed(first->map->op, second.map->op);
  const int carried = is_same(tile, second.operands[1].view) ? 1 : second.map->sources;
  c = second.map->sources == 2 ? 3 - carried : kScalar;
  return op && is_same(tile, second.operands[carried].view) &&
         (c == kScalar || !second_places.bounds[c].meets(second_places.bounds[0])) &&
         plan_pass(*op,
                   {out, first->operands[1].view, input_of(*first, b), input_of(c == kScalar ? *first : second, c)},
                   both);
}

}  // namespace tilehost::device
