#include "tilehost/dialects/ascendc/vector/gather.hpp"

#include <fmt/core.h>

#include "tilehost/dialects/ascendc/vector/call.hpp"
#include "tilehost/engine/gather.hpp"
#include "tilehost/engine/map.hpp"
#include "tilehost/engine/move.hpp"
#include "tilehost/engine/reduce.hpp"

namespace tilehost::ascendc {
namespace {

using engine::MapOp;

// What offsets choose from. They may reach past the tensor, as far as the end of the buffer.
struct Table {
  const char* call;
  const std::byte* base;
  std::int64_t room;
  std::int64_t entry_bytes;

  Table(const Core& core, const char* call, LocalRef tensor, std::int64_t entry_bytes)
      : call(call),
        base(core.address(Space::kUnified, tensor.address())),
        room(std::max<std::int64_t>(std::int64_t{core.chip().buffer(Space::kUnified).bytes} - tensor.address(), 0)),
        entry_bytes(entry_bytes) {}

  Operand operand(const Core& core, LocalRef tensor) const {
    const std::int64_t bytes = tensor.bytes() == 0 ? room : std::min<std::int64_t>(tensor.bytes(), room);
    Operand table =
        operand_of(core, call, tensor, Use::kRead, {{bytes / tensor.element_size(), tensor.element_size()}});
    table.sparse = true;
    table.alignment = entry_bytes;
    return table;
  }

  // `values` is [m, n] for elements, or [m, n, 32] for blocks.
  void fetch(const View& values, const View& offsets) const {
    engine::ViewBuffer buffer;
    View indices = buffer.shaped_like(offsets, DType::kU32);
    if (offsets.masked) engine::fill(indices, 0);
    engine::copy(indices, offsets);
    if (checking()) check_alignment(indices);
    const auto shift = static_cast<std::uint32_t>(std::countr_zero(static_cast<std::uint64_t>(entry_bytes)));
    engine::map(MapOp::kShiftRight, indices, indices, scalar_view(&shift, DType::kU32, indices));
    const std::int64_t entries = room / entry_bytes;
    const View table = values.rank == 2 ? View(base, values.type, {{1, room}, {entries, entry_bytes}})
                                        : View(base, values.type, {{entries, entry_bytes}, values.axes[2]});
    if (const auto stray = engine::gather(values, table, indices, engine::Stray::kStop)) {
      device::fail({.kind = device::FindingKind::kOutOfBounds,
                    .text = fmt::format("{} is given an offset of {} bytes, but UB ends {} bytes after its source",
                                        call, *stray * entry_bytes, room)});
    }
  }

  void check_alignment(const View& offsets) const {
    const auto low_bits = static_cast<std::uint32_t>(entry_bytes - 1);
    engine::ViewBuffer buffer;
    const View rests = buffer.shaped_like(offsets, DType::kU32);
    engine::map(MapOp::kAnd, rests, offsets, scalar_view(&low_bits, DType::kU32, rests));
    std::uint32_t worst = 0;
    engine::reduce(engine::Reduction::kMax, View::dense(&worst, DType::kU32, 1),
                   View::dense(rests.base, DType::kU32, rests.count()), 0);
    if (worst == 0) return;
    device::report({.kind = device::FindingKind::kMisaligned,
                    .text = fmt::format("{} is given an offset that is not a multiple of {}", call, entry_bytes),
                    .fix = "offsets count bytes, not elements"});
  }
};

// Eight offsets for each repeat.
Operand block_offsets(const Core& core, const char* call, LocalRef offsets, std::int64_t repeats) {
  Operand operand = row_of(core, call, offsets, Use::kIndex, repeats * kRepeatBlocks);
  operand.view.axes[0] = {repeats, kRepeatBlocks * 4};
  operand.view.axes[1].extent = kRepeatBlocks;
  return operand;
}

View blocks_at(const std::byte* first, std::int64_t repeats, std::int64_t repeat_step, std::int64_t block_step) {
  return {first, DType::kU8, {{repeats, repeat_step}, {kRepeatBlocks, block_step}, {kBlockBytes, 1}}};
}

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

std::int64_t count_set_bits(const std::byte* bits, std::int64_t lanes) {
  std::int64_t count = 0;
  for (std::int64_t lane = 0; lane < lanes; lane += 8) {
    count += std::popcount(static_cast<std::uint64_t>(bits[lane / 8]) & engine::low_bits(lanes - lane));
  }
  return count;
}

void compact(const Operand* all) {
  const View& to = all[0].view;
  const View& pattern = all[2].view;
  const std::int64_t lanes = all[1].view.axes[1].extent;
  const std::int64_t size = to.element_size();
  engine::ViewBuffer buffers[2];
  const View values = buffers[0].shaped_like(all[1].view, to.type);
  engine::copy(values, all[1].view);
  std::byte* const positions = temporary_row(buffers[1], DType::kU32, lanes).base;
  std::byte* next = to.base;
  for (std::int64_t repeat = 0; repeat < pattern.axes[0].extent; ++repeat) {
    const View bits = ascend::slice(all[2], 0, repeat, 1).view;
    const std::int64_t room = (to.base + to.count() * size - next) / size;
    const std::int64_t kept = std::min(count_set_bits(bits.base, lanes), room);
    if (kept == 0) continue;
    std::uint32_t total = 0;
    const View indices(positions, DType::kU32, {{1, 4 * kept}, {kept, 4}});
    engine::list_set_bits(indices, View::dense(&total, DType::kU32, 1), bits, repeat * lanes, 0);
    engine::gather({next, to.type, {{1, kept * size}, {kept, size}}}, values, indices, engine::Stray::kClamp);
    next += kept * size;
  }
}

}  // namespace

void gather(LocalRef dst, LocalRef table, LocalRef offsets, Repeats repeats) {
  Core& core = Core::current();
  const CallRules rules = {"Gather"};
  if (!runs_on(core, rules.name, CoreKind::kVector)) return;
  const Track tracks[] = {track_of("dst", dst, Use::kWrite, repeats.strides, 0),
                          dense_track("offsets", offsets, Use::kIndex, 32, lanes_of(dst))};
  const Sweep sweep(core, rules, tracks, repeats, lanes_of(dst));
  sweep.inspect(core, repeats);
  require_space(rules.name, "src", table, Space::kUnified);
  const Table source(core, rules.name, table, dst.element_size());
  for_each_run(core, sweep, [&](const RepeatRun& run) {
    core.issue(vector_traits(core, rules.name, dst, Dataflow::kGather),
               {operand_of(core, tracks[0], run), operand_of(core, tracks[1], run), source.operand(core, table)},
               [source](const Operand* all) {
                 const View& to = all[0].view;
                 if (!to.masked) return source.fetch(to, all[1].view);
                 engine::ViewBuffer buffer;
                 const View every_lane = buffer.shaped_like(to, to.type);
                 source.fetch(every_lane, all[1].view);
                 engine::copy(to, every_lane);
               });
  });
}

void gather_blocks(LocalRef dst, LocalRef table, LocalRef offsets, Repeats repeats) {
  Core& core = Core::current();
  const CallRules rules = {"Gatherb"};
  if (!runs_on(core, rules.name, CoreKind::kVector)) return;
  repeats.strides.block[0] = std::max<std::uint16_t>(repeats.strides.block[0], 1);
  const Track tracks[] = {track_of("dst", dst, Use::kWrite, repeats.strides, 0)};
  const Sweep sweep(core, rules, tracks, repeats, lanes_of(dst));
  sweep.inspect(core, repeats);
  if (sweep.empty()) return;
  require_space(rules.name, "src", table, Space::kUnified);
  const Table source(core, rules.name, table, kBlockBytes);
  core.issue(vector_traits(core, rules.name, dst, Dataflow::kGather),
             {operand_of(core, tracks[0], sweep.runs.body), block_offsets(core, rules.name, offsets, sweep.count()),
              source.operand(core, table)},
             [source, layout = tracks[0].layout](const Operand* all) {
               const View& to = all[0].view;
               source.fetch(blocks_at(to.base, to.axes[0].extent, layout.repeat_step, layout.block_step), all[1].view);
             });
}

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
  const std::int64_t kept = (run.lanes - phase + period - 1) / period;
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
  const Operand bits = operand_of(core, tracks[1], run);
  std::int64_t kept = 0;
  for (std::int64_t repeat = 0; repeat < run.count; ++repeat) {
    kept += count_set_bits(bits.view.base + repeat * tracks[1].layout.repeat_step, run.lanes);
  }
  Operand values = operand_of(core, tracks[0], run);
  values.sparse = true;
  core.issue(vector_traits(core, rules.name, dst, Dataflow::kGather),
             {row_of(core, rules.name, dst, Use::kWrite, kept), values, bits},
             [](const Operand* all) { compact(all); });
  return kept;
}

void interpolate(LocalRef dst, LocalRef table, LocalRef offsets, LocalRef weights, LocalRef tmp, int terms,
                 bool weighs_blocks, Repeats repeats) {
  Core& core = Core::current();
  const CallRules rules = {"BilinearInterpolation"};
  if (!runs_on(core, rules.name, CoreKind::kVector)) return;
  core.registers<ascend::MaskRegister>().counts = false;
  const Track tracks[] = {track_of("dst", dst, Use::kWrite, repeats.strides, 0)};
  const Sweep sweep(core, rules, tracks, repeats, lanes_of(dst));
  sweep.inspect(core, repeats);
  if (sweep.empty() || terms == 0) return;
  const std::int64_t rows = sweep.count() * terms;
  require_space(rules.name, "src0", table, Space::kUnified);
  const Table source(core, rules.name, table, kBlockBytes);
  core.issue(vector_traits(core, rules.name, dst, Dataflow::kGather),
             {operand_of(core, tracks[0], sweep.runs.body), block_offsets(core, rules.name, offsets, rows),
              row_of(core, rules.name, weights, Use::kRead, weighs_blocks ? rows * kRepeatBlocks : rows),
              row_of(core, rules.name, tmp, Use::kScratch, rows * kRepeatBytes), source.operand(core, table)},
             [=](const Operand* all) {
               const View& to = all[0].view;
               const std::int64_t lanes = to.axes[1].extent;
               std::byte* const scratch = all[3].view.base;
               source.fetch(blocks_at(scratch, rows, kRepeatBytes, kBlockBytes), all[1].view);
               const View products(scratch, to.type, {{rows, kRepeatBytes}, {lanes, 2}});
               const View factors = weighs_blocks ? View(all[2].view.base, to.type, {{rows, 16}, {lanes, 0, 16, 2}})
                                                  : View(all[2].view.base, to.type, {{rows, 2}, {lanes, 0}});
               engine::map(MapOp::kMultiply, products, products, factors);
               View term(scratch, to.type, {{to.axes[0].extent, terms * kRepeatBytes}, {lanes, 2}});
               engine::copy(to, term);
               for (int left = terms - 1; left > 0; --left) {
                 term.base += kRepeatBytes;
                 engine::map(MapOp::kAdd, to, to, term);
               }
             });
}

}  // namespace tilehost::ascendc
