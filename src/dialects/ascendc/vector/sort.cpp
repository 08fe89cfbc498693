#include "tilehost/dialects/ascendc/vector/sort.hpp"

#include <fmt/core.h>

#include "tilehost/dialects/ascendc/vector/call.hpp"
#include "tilehost/engine/sort.hpp"

namespace tilehost::ascendc {
namespace {

using engine::kRecordBytes;

constexpr int kLongestList = 4095;

// Repeats apply only to four equal lists that lie end to end.
std::int64_t merges_of(const LocalRef (&lists)[4], const AscendC::MrgSort4Info& info) {
  if (info.repeatTimes <= 1) return info.repeatTimes;
  bool regular = info.validBit == 15 && !info.ifExhaustedSuspension;
  for (std::int64_t list = 1; list < 4; ++list) {
    regular &= info.elementLengths[list] == info.elementLengths[0] &&
               lists[list].address() == lists[0].address() + list * info.elementLengths[0] * kRecordBytes;
  }
  if (regular) return info.repeatTimes;
  warn(fmt::format("MrgSort runs once, not {} times", info.repeatTimes),
       "repeats need four lists of one length that lie end to end, and no ifExhaustedSuspension");
  return 1;
}

}  // namespace

void sort_runs(LocalRef dst, LocalRef scores, LocalRef indices, std::int64_t times) {
  Core& core = Core::current();
  const char* name = "Sort32";
  if (!runs_on(core, name, CoreKind::kVector)) return;
  const std::int64_t runs = wrapped_times(name, times);
  if (runs == 0) return;
  const auto by_run = [&](LocalRef tensor, Use use) {
    Operand operand = row_of(core, name, tensor, use, runs * engine::kSortRun);
    operand.view.axes[0] = {runs, engine::kSortRun * tensor.element_size()};
    operand.view.axes[1].extent = engine::kSortRun;
    return operand;
  };
  core.issue(vector_traits(core, name, dst, Dataflow::kGather, Overlap::kNone),
             {by_run(dst.as(DType::kU64), Use::kWrite), by_run(scores, Use::kRead), by_run(indices, Use::kRead)},
             [](const Operand* all) { engine::sort_runs(all[0].view, all[1].view, all[2].view); });
}

void merge_lists(LocalRef dst, LocalRef first, LocalRef second, LocalRef third, LocalRef fourth,
                 AscendC::MrgSort4Info info) {
  Core& core = Core::current();
  const char* name = "MrgSort";
  if (!runs_on(core, name, CoreKind::kVector)) return;
  if (info.validBit != 3 && info.validBit != 7 && info.validBit != 15) {
    device::fail_constraint(fmt::format("MrgSort takes a validBit of 3, 7 or 15, not {}", info.validBit));
  }
  const LocalRef lists[] = {first, second, third, fourth};
  const std::size_t count = std::popcount(info.validBit);
  const std::int64_t merges = merges_of(lists, info);
  Operand operands[5];
  std::int64_t total = 0;
  for (std::size_t list = 0; list < count; ++list) {
    const std::int64_t length = info.elementLengths[list];
    if (length > kLongestList) {
      device::report_constraint(fmt::format("MrgSort takes lists of at most 4095 records, not {}", length));
    }
    Operand& operand = operands[1 + list] = row_of(core, name, lists[list].as(DType::kU64), Use::kRead, length);
    operand.view.axes[0] = {merges, 4 * length * kRecordBytes};
    operand.alignment = kRecordBytes;
    total += length;
  }
  if (total * merges == 0) return;
  operands[0] = row_of(core, name, dst.as(DType::kU64), Use::kWrite, total * merges);
  operands[0].sparse = info.ifExhaustedSuspension;
  const auto until = info.ifExhaustedSuspension ? engine::MergeUntil::kOneEmpty : engine::MergeUntil::kAllEmpty;
  core.issue(vector_traits(core, name, dst, Dataflow::kGather, Overlap::kNone),
             std::span<const Operand>(operands, 1 + count),
             [=, key = dst.type(), taken = &core.registers<VectorState>().merged](const Operand* all) {
               View views[4];
               for (std::size_t list = 0; list < count; ++list) views[list] = all[1 + list].view;
               *taken = engine::merge_rows(all[0].view.base, {views, count}, key, until);
             });
}

std::uint64_t last_merged(bool auto_sync) {
  const auto& [first, second, third, fourth] = results(auto_sync).merged;
  return first | second << 16 | third << 32 | fourth << 48;
}

}  // namespace tilehost::ascendc

AscendC::MrgSort4Info::MrgSort4Info(const uint16_t lengths[], bool stops_early, uint16_t lists, uint16_t times)
    : ifExhaustedSuspension(stops_early), validBit(lists), repeatTimes(detail::wrapped_times("MrgSort", times)) {
  std::copy_n(lengths, MRG_SORT_ELEMENT_LEN, elementLengths);
}
