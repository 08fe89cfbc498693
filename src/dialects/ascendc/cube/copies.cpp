#include "tilehost/dialects/ascendc/cube/copies.hpp"

#include <fmt/core.h>

#include "tilehost/dialects/ascendc/cube/fractals.hpp"
#include "tilehost/engine/convert.hpp"

namespace tilehost::ascendc {
namespace {

constexpr const char* kCall = "DataCopy";

// What the lengths and the destination's gaps count: 64 bytes for the bias buffer, 128 for the fix pipe's.
std::int64_t unit_of(LocalRef to, LocalRef from) {
  const bool widens = to.space() == Space::kBias && from.type() == DType::kF16 && to.type() == DType::kF32;
  if (from.space() != Space::kL1 || (to.space() != Space::kBias && to.space() != Space::kScaling) ||
      (to.type() != from.type() && !widens)) {
    fail_buffer_path(kCall, to, from);
  }
  return to.space() == Space::kBias ? 64 : 128;
}

// `bytes` is a burst's length in the source.
void copy_to_table(LocalRef to, LocalRef from, std::int64_t bursts, std::int64_t bytes, std::int64_t read_gap,
                   std::int64_t written_gap) {
  Core& core = Core::current();
  if (!runs_on(core, kCall, CoreKind::kCube)) return;
  const std::int64_t size = to.element_size();
  const std::int64_t count = bytes / from.element_size();
  Operand sides[] = {
      operand_of(core, kCall, to, Use::kWrite, {{bursts, count * size + written_gap}, {count, size}}),
      operand_of(core, kCall, from, Use::kRead, {{bursts, bytes + read_gap}, {count, from.element_size()}})};
  sides[0].alignment = static_cast<std::uint16_t>(unit_of(to, from));
  const Pipe pipe = ascend::pipe_between(to.space(), from.space());
  if (to.type() == from.type()) return ascend::Mover(core, kCall, pipe).copy(sides);
  core.issue({kCall, pipe, Dataflow::kLanewise}, sides,
             [](const Operand* all) { engine::convert(all[0].view, all[1].view); });
}

}  // namespace

void fail_buffer_path(const char* call, LocalRef to, LocalRef from) {
  for (const LocalRef side : {to, from}) {
    if (side.space() == Space::kGlobal) fail_unplaced(call, side);
  }
  device::Finding finding = {.kind = device::FindingKind::kConstraint};
  if (from.space() == Space::kUnified && to.space() == Space::kL1) {
    finding.text =
        fmt::format("{} from UB to L1 is part of the high-level Matmul on dav-2201, which is not implemented", call);
    finding.fix = "store to global memory, signal the cube core, and load from there";
  } else {
    finding.text = fmt::format("{} has no path from {} to {}{} on dav-2201", call, name_of(from.position()),
                               name_of(to.position()), to.type() == from.type() ? "" : " that converts");
    if (from.space() == Space::kL0C) finding.fix = "use Fixpipe, to global memory or L1";
    if (is_matrix_input(to)) finding.fix = "use LoadData";
  }
  device::fail(std::move(finding));
}

void copy_between_buffers(LocalRef to, LocalRef from, AscendC::DataCopyParams params) {
  const std::int64_t unit = unit_of(to, from);
  copy_to_table(to, from, params.blockCount, params.blockLen * unit, params.srcGap * kBlockBytes, params.dstGap * unit);
}

void copy_between_buffers(LocalRef to, LocalRef from, std::uint32_t count) {
  const std::int64_t unit = unit_of(to, from);
  const std::int64_t asked = std::int64_t{count} * from.element_size();
  if (asked % unit != 0) {
    warn(fmt::format("DataCopy to {} is given {} bytes, but that buffer is written {} at a time",
                     name_of(to.position()), asked, unit),
         "round the count up");
  }
  copy_to_table(to, from, 1, asked / kBlockBytes * kBlockBytes, 0, 0);
}

}  // namespace tilehost::ascendc
