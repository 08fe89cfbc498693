#include "tilehost/dialects/ascendc/vector/fill.hpp"

#include <fmt/core.h>

#include "tilehost/dialects/ascendc/vector/cached_call.hpp"
#include "tilehost/dialects/ascendc/vector/call.hpp"
#include "tilehost/engine/generate.hpp"
#include "tilehost/engine/map.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::ascendc {
namespace {

using engine::MapOp;

void issue_duplicate(LocalRef dst, Immediate value, const Repeats& repeats) {
  const Track tracks[] = {track_of("dst", dst, Use::kWrite, repeats.strides, 0)};
  issue_lanewise(Core::current(), {.name = "Duplicate", .keeps_order = true}, tracks, repeats, lanes_of(dst),
                 value.bind([](const Operand* all, std::uint64_t bits) {
                   const View& out = all[0].view;
                   engine::map(MapOp::kCopy, out, scalar_view(&bits, out));
                 }));
}

void issue_broadcast(LocalRef dst, LocalRef src, const Repeats& repeats) {
  const DestinationCall call("Brcb", dst, with_moving_blocks(repeats));
  if (call.empty()) return;
  const Sweep& sweep = call.sweep();
  const std::int64_t size = dst.element_size();
  Operand operands[] = {call.operand(), row_of(call.core, "Brcb", src, Use::kRead, sweep.count() * kRepeatBlocks)};
  View& from = operands[1].view;
  from.axes[0] = {sweep.count(), kRepeatBlocks * size};
  from.axes[1] = {sweep.lanes, 0, kBlockBytes / size, size};
  call.core.issue(call.traits(Dataflow::kMove, Overlap::kNone), operands,
                  [stepwise = sweep.revisits()](const Operand* all) {
                    const auto copy = [](const Operand* sides) { engine::copy(sides[0].view, sides[1].view); };
                    stepwise ? run_stepwise({all, 2}, copy) : copy(all);
                  });
}

// A lane's number counts the lanes that the mask leaves out, too.
void issue_index(LocalRef dst, Immediate start, const Repeats& repeats) {
  const DestinationCall call("CreateVecIndex", dst, repeats);
  if (call.empty()) return;
  for_each_run(call.core, call.sweep(), [&](const RepeatRun& run) {
    call.core.issue(
        call.traits(Dataflow::kLanewise), {call.operand(run)},
        start.bind([run, lanes = call.sweep().lanes](const Operand* all, std::uint64_t first) {
          const View& to = all[0].view;
          const std::int64_t size = to.element_size();
          engine::ViewBuffer buffer;
          const View numbers = buffer.row(to.type, (run.first + run.count) * lanes);
          engine::fill_sequence(numbers, static_cast<std::uint32_t>(first), 1);
          engine::map(
              MapOp::kCopy, to,
              {numbers.base + run.first * lanes * size, to.type, {{run.count, lanes * size}, {run.lanes, size}}});
        }));
  });
}

void copy_repeats(LocalRef dst, LocalRef src, Repeats repeats) {
  Core& core = Core::current();
  const CallRules rules = {"Copy", Dataflow::kMove};
  if (!runs_on(core, rules.name, CoreKind::kVector)) return;
  constexpr int kLongestRepeatStride = 4095;
  if (const int stride = std::max(repeats.strides.repeat[0], repeats.strides.repeat[1]);
      stride > kLongestRepeatStride && repeats.times > 1) {
    device::report_constraint(fmt::format("Copy takes repeat strides of at most 4095 blocks, not {}", stride));
  }
  const Track tracks[] = {track_of("dst", dst, Use::kWrite, repeats.strides, 0),
                          track_of("src", src, Use::kRead, repeats.strides, 1)};
  const auto body = [](const Operand* all) { engine::map(MapOp::kCopy, all[0].view, all[1].view); };
  const auto& mask = core.registers<ascend::MaskRegister>();
  if (!mask.counts) return issue_lanewise(core, rules, tracks, repeats, lanes_of(dst), body);

  // Unlike any other call, this one then makes every repeat as long as the count.
  Sweep sweep(core, rules, tracks, repeats, lanes_of(dst));
  sweep.runs = {{0, repeats.times & 255, static_cast<std::uint32_t>(mask.lanes.low)}, {}};
  repeats.form = Repeats::kUnmasked;
  issue_repeats<2>(core, sweep, repeats, body);
}

}  // namespace

void duplicate(LocalRef dst, std::uint64_t bits, Repeats repeats) {
  issue_cached<issue_duplicate>(lanes_of(dst), repeats, dst, Immediate{bits});
}

void broadcast_to_blocks(LocalRef dst, LocalRef src, Repeats repeats) {
  issue_cached<issue_broadcast>(lanes_of(dst), repeats, dst, src);
}

void create_index(LocalRef dst, std::uint64_t first, Repeats repeats) {
  issue_cached<issue_index>(lanes_of(dst), repeats, dst, Immediate{first});
}

void copy_lanes(LocalRef dst, LocalRef src, Repeats repeats) {
  issue_cached<copy_repeats>(lanes_of(dst), repeats, dst, src);
}

}  // namespace tilehost::ascendc
