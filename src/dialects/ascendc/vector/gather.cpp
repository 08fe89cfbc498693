#include "tilehost/dialects/ascendc/vector/gather.hpp"

#include <fmt/core.h>

#include "tilehost/dialects/ascendc/vector/cached_call.hpp"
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
    if (offsets.masked) {
      engine::fill(indices, 0);
      engine::copy(indices, offsets);
    }
    const View& every_offset = offsets.masked ? indices : offsets;
    if (checking()) check_alignment(every_offset);
    const auto shift = static_cast<std::uint32_t>(std::countr_zero(static_cast<std::uint64_t>(entry_bytes)));
    engine::map(MapOp::kShiftRight, indices, every_offset, scalar_view(&shift, indices));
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
    engine::map(MapOp::kAnd, rests, offsets, scalar_view(&low_bits, rests));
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

void issue_gather(LocalRef dst, LocalRef table, LocalRef offsets, const Repeats& repeats) {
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

}  // namespace

void gather(LocalRef dst, LocalRef table, LocalRef offsets, Repeats repeats) {
  issue_cached<issue_gather>(lanes_of(dst), repeats, dst, table, offsets);
}

void gather_blocks(LocalRef dst, LocalRef table, LocalRef offsets, Repeats repeats) {
  const char* name = "Gatherb";
  const DestinationCall call(name, dst, with_moving_blocks(repeats));
  if (call.empty()) return;
  Core& core = call.core;
  require_space(name, "src", table, Space::kUnified);
  const Table source(core, name, table, kBlockBytes);
  core.issue(call.traits(Dataflow::kGather),
             {call.operand(), block_offsets(core, name, offsets, call.sweep().count()), source.operand(core, table)},
             [source, layout = call.sweep().tracks[0].layout](const Operand* all) {
               const View& to = all[0].view;
               source.fetch(blocks_at(to.base, to.axes[0].extent, layout.repeat_step, layout.block_step), all[1].view);
             });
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
