#include "tilehost/dialects/pto/index/sort.hpp"

#include <algorithm>

#include "tilehost/dialects/ascend/transfer.hpp"
#include "tilehost/dialects/pto/index/lookup.hpp"
#include "tilehost/engine/layouts.hpp"
#include "tilehost/engine/sort.hpp"

namespace tilehost::pto {
namespace {

using engine::kRecordBytes;
using engine::kSortRun;
using engine::MergeUntil;
using engine::View;

constexpr std::size_t kWays = 4;

std::int64_t records_in(TileRef tile, std::int64_t elements) {
  return elements * tile.layout().element_size() / kRecordBytes;
}

Operand records_of(const Core& core, TileRef tile, Use use, std::int64_t count) {
  return {View::dense(base_of(core, tile), DType::kU64, count), Space::kUnified, use};
}

}  // namespace

void sort_blocks(TileRef dst, TileRef src, TileRef indices, TileRef tmp) {
  Core& core = Core::current();
  std::int64_t cols = src.cols();
  if (!tmp && cols % kSortRun != 0) {
    device::report_constraint(
        fmt::format("TSORT32 without a tmp tile sorts whole blocks of 32, and a row has {} values", cols));
    cols -= cols % kSortRun;
  }
  const std::int64_t room = records_in(dst, dst.layout().cols);
  const std::int64_t written = std::clamp(room, cols, CeilAlignment(cols, kSortRun));
  Operand operands[4] = {
      {{base_of(core, dst), DType::kU64, {{src.rows(), room * kRecordBytes}, {written, kRecordBytes}}},
       Space::kUnified,
       Use::kWrite},
      operand_of(core, src, Use::kRead, src.rows(), cols),
      operand_of(core, indices, Use::kRead, src.rows(), cols)};
  if (indices.rows() == 1) operands[2].view.axes[0].stride = 0;
  const bool pads = cols % kSortRun != 0;
  if (pads) {
    // A short row is copied whole, a long one only its last block.
    constexpr std::int64_t kShortRow = 8160;
    const bool whole = cols * (is_a5(core) ? src.layout().element_size() : 1) <= kShortRow;
    operands[3] = flat_operand(core, tmp, Use::kScratch, whole ? CeilAlignment(cols, kSortRun) : kSortRun);
  }
  core.issue({"TSORT32", Pipe::kVector, Dataflow::kGather, Overlap::kNone},
             std::span<const Operand>(operands, 3 + pads),
             [](const Operand* all) { engine::sort_runs(all[0].view, all[1].view, all[2].view); });
  if (pads && !is_a5(core)) core.barrier(Pipe::kVector);
}

void merge_blocks(TileRef dst, TileRef src, std::uint32_t block_length) {
  Core& core = Core::current();
  const std::int64_t length = records_in(src, block_length);
  if (length == 0) device::fail_constraint("TMRGSORT is given a block length that holds no pair");
  const std::int64_t group = kWays * length;
  const std::int64_t total = records_in(src, src.cols()) / group * group;
  if (block_length % 64 != 0 || total / group > REPEAT_MAX) {
    device::report_constraint(
        fmt::format("TMRGSORT merges at most 255 groups of four blocks, each a multiple of 64 elements; "
                    "it is given {} groups of blocks of {}",
                    total / group, block_length));
  }
  const Operand operands[] = {records_of(core, dst, Use::kWrite, total), records_of(core, src, Use::kRead, total)};
  core.issue({"TMRGSORT", Pipe::kVector, Dataflow::kGather, Overlap::kNone}, operands,
             [=, key = src.type()](const Operand* all) {
               View lists[kWays];
               for (std::int64_t list = 0; list < std::ssize(lists); ++list) {
                 lists[list] = engine::matrix_at(all[1].view.base + list * length * kRecordBytes, DType::kU64,
                                                 total / group, length, group);
               }
               engine::merge_rows(all[0].view.base, lists, key, MergeUntil::kAllEmpty);
             });
}

MrgSortExecutedNumList merge_lists(TileRef dst, TileRef tmp, bool stop_early, TileRef a, TileRef b, TileRef c,
                                   TileRef d) {
  Core& core = Core::current();
  Operand operands[1 + kWays];
  std::size_t count = 0;
  std::int64_t total = 0;
  for (const TileRef list : {a, b, c, d}) {
    if (!list) break;
    operands[++count] = records_of(core, list, Use::kRead, records_in(list, list.cols()));
    total += operands[count].view.count();
  }
  operands[0] = records_of(core, tmp, Use::kWrite, total);
  // The scalar pipe waits for an early stop's counts, so this frame outlives the merge.
  std::array<std::int64_t, kWays> taken = {};
  core.issue({"TMRGSORT", Pipe::kVector, Dataflow::kGather, Overlap::kNone},
             std::span<const Operand>(operands, 1 + count),
             [count, key = dst.type(), result = stop_early ? &taken : nullptr](const Operand* all) {
               View lists[kWays];
               for (std::size_t list = 0; list < count; ++list) lists[list] = all[1 + list].view;
               const auto counts = engine::merge(all[0].view.base, {lists, count}, key,
                                                 result != nullptr ? MergeUntil::kOneEmpty : MergeUntil::kAllEmpty);
               if (result != nullptr) *result = counts;
             });
  if (stop_early) core.order(Pipe::kVector, Pipe::kScalar);
  core.barrier(Pipe::kVector);
  ascend::Mover(core, "TMRGSORT", Pipe::kVector)
      .copy({flat_operand(core, dst, Use::kWrite, dst.cols()), flat_operand(core, tmp, Use::kRead, dst.cols())});
  const auto from = [&](std::size_t list) { return static_cast<std::uint16_t>(taken[list]); };
  return {from(0), from(1), from(2), from(3)};
}

}  // namespace tilehost::pto
