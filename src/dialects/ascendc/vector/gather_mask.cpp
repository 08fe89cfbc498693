// GatherMask: packs the lanes that a pattern picks.
#include <fmt/core.h>

#include "tilehost/dialects/ascendc/vector/call.hpp"
#include "tilehost/dialects/ascendc/vector/gather.hpp"
#include "tilehost/engine/gather.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::ascendc {
namespace {

// The repeats of a GatherMask, which ends in normal mode.
RepeatRun scan(Core& core, const CallRules& rules, std::span<const Track> tracks, bool counts, std::uint32_t length,
               const AscendC::GatherMaskParams& params) {
  Repeats repeats = unmasked(params.repeatTimes, params.strides());
  repeats.any_times = true;
  Sweep sweep(core, rules, tracks, repeats, lanes_of(tracks[0].tensor));
  if (counts) sweep.runs.body.lanes = length;
  sweep.inspect(core, repeats);
  auto& mask = core.registers<ascend::MaskRegister>();
  mask.counts = false;
  if (counts) mask = {};
  return sweep.runs.body;
}

void compact(const Operand* all) {
  const View& to = all[0].view;
  const View& pattern = all[2].view;
  const std::int64_t lanes = all[1].view.axes[1].extent;
  const int size = to.element_size();
  engine::ViewBuffer buffers[2];
  const View values = buffers[0].shaped_like(all[1].view, to.type);
  const View bits = buffers[1].shaped_like(pattern, pattern.type);
  engine::copy(values, all[1].view);
  engine::copy(bits, pattern);
  std::int64_t kept = 0;
  for (std::int64_t repeat = 0; repeat < bits.axes[0].extent; ++repeat) {
    kept += engine::compress(values.base + kept * size, values.base + values.axes[0].offset(repeat),
                             bits.base + bits.axes[0].offset(repeat), lanes, size);
  }
  // A pattern that a stalled pipe has changed since may keep more.
  engine::byte_copier()(to.base, values.base, std::min(kept, to.count()) * size);
}

}  // namespace

std::uint64_t keep_periodic(LocalRef dst, LocalRef src, int pattern, bool counts, std::uint32_t length,
                            AscendC::GatherMaskParams params) {
  Core& core = Core::current();
  const CallRules rules = {"GatherMask"};
  if (!runs_on(core, rules.name, CoreKind::kVector)) return 0;
  if (pattern < 1 || pattern > 7)
    device::fail_constraint(fmt::format("GatherMask has patterns 1 to 7, not {}", pattern));
  const std::int64_t period = pattern <= 2 ? 2 : pattern <= 6 ? 4 : 1;
  const std::int64_t phase = pattern <= 2 ? pattern - 1 : pattern <= 6 ? pattern - 3 : 0;
  const Track tracks[] = {track_of("src0", src, Use::kRead, params.strides(), 1)};
  const RepeatRun run = scan(core, rules, tracks, counts, length, params);
  const std::int64_t kept = divide_up(run.lanes - phase, period);
  if (kept * run.count == 0) return 0;

  const std::int64_t size = src.element_size();
  Operand operands[] = {row_of(core, rules.name, dst, Use::kWrite, kept * run.count), operand_of(core, tracks[0], run)};
  operands[0].view.axes[0] = {run.count, kept * size};
  operands[0].view.axes[1].extent = kept;
  operands[1].view.base += phase * size;
  operands[1].alignment = phase == 0 ? 0 : size;
  engine::Axis& lanes = operands[1].view.axes[1];
  lanes = {kept, period * size, lanes.tile / period, lanes.tile_stride};
  core.issue(vector_traits(core, rules.name, dst, Dataflow::kMove), operands,
             [](const Operand* all) { engine::copy(all[0].view, all[1].view); });
  return kept * run.count;
}

std::uint64_t keep_marked(LocalRef dst, LocalRef src, LocalRef pattern, bool counts, std::uint32_t length,
                          AscendC::GatherMaskParams params) {
  Core& core = Core::current();
  const CallRules rules = {"GatherMask"};
  if (!runs_on(core, rules.name, CoreKind::kVector)) return 0;
  const Track tracks[] = {track_of("src0", src, Use::kRead, params.strides(), 1),
                          {"pattern",
                           pattern.as(DType::kU8),
                           Use::kIndex,
                           {1, kBlockBytes, kBlockBytes, params.src1RepeatStride * kBlockBytes}}};
  const RepeatRun run = scan(core, rules, tracks, counts, length, params);
  if (run.empty()) return 0;
  if (pattern.address() + (run.count - 1) * tracks[1].layout.repeat_step + tracks[1].layout.bytes_of(run.lanes) >
      core.chip().buffer(Space::kUnified).bytes) {
    device::fail(
        {.kind = device::FindingKind::kOutOfBounds, .text = "GatherMask reads its pattern past the end of UB"});
  }

  // The scalar unit waits for the count, which also says how much is written.
  core.order(Pipe::kVector, Pipe::kScalar);
  core.make_late_copies();
  const Operand bits = operand_of(core, tracks[1], run);
  const std::int64_t kept = engine::count_set_bits(bits.view, run.lanes);
  Operand values = operand_of(core, tracks[0], run);
  values.sparse = true;
  core.issue(vector_traits(core, rules.name, dst, Dataflow::kGather),
             {row_of(core, rules.name, dst, Use::kWrite, kept), values, bits},
             [](const Operand* all) { compact(all); });
  return kept;
}

}  // namespace tilehost::ascendc
