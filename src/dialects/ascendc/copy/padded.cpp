// DataCopyPad: rows of any length, each of which starts a new block on chip.
#include <fmt/core.h>

#include "tilehost/dialects/ascendc/copy/dma.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::ascendc {
namespace {

constexpr std::int64_t kMaxRowBytes = (1 << 21) - 1;

bool is_ragged(PaddedRows rows) { return rows.count > 1 && rows.bytes % kBlockBytes != 0; }

bool begin(const Dma& dma, LocalRef local, PaddedRows rows) {
  if (!dma.runs_here() || rows.count == 0 || rows.bytes == 0) return false;
  dma.limit("blockCount", rows.count, kMaxBursts);
  dma.limit("blockLen", rows.bytes, kMaxRowBytes);
  if (rows.bytes % local.element_size() != 0) {
    device::report_constraint(fmt::format("DataCopyPad is given a blockLen of {} bytes, which splits an element of {}",
                                          rows.bytes, local.element_size()));
  }
  return true;
}

// Whether the tensor holds the rows end to end, but not at the step that the instruction takes.
bool holds_only_compact_rows(LocalRef local, PaddedRows rows) {
  const std::int64_t reach = (rows.count - 1) * round_up(rows.bytes, kBlockBytes) + rows.bytes;
  return is_ragged(rows) && std::int64_t{rows.count} * rows.bytes <= local.bytes() &&
         reach > round_up(local.bytes(), kBlockBytes);
}

// Returns the tensor, grown so that the same fault is not also reported as an overrun.
LocalRef check_compact_rows(LocalRef local, PaddedRows rows, const char* verb) {
  if (!checking() || !holds_only_compact_rows(local, rows)) return local;
  device::report({.kind = device::FindingKind::kConstraint,
                  .text = fmt::format("DataCopyPad {} {} rows of {} bytes at a step of {}, but the tensor of {} bytes "
                                      "only holds them end to end",
                                      verb, rows.count, rows.bytes, round_up(rows.bytes, kBlockBytes), local.bytes()),
                  .fix = "on chip each row starts a new 32-byte block: pad the rows, or copy them all as one row"});
  return local.placed(local.address(), LocalRef::kLimit);
}

}  // namespace

void set_pad_value(std::uint64_t bits) { Core::current().registers<ascend::PadRegister>().bits = bits; }

void load_padded(LocalRef to, GlobalRef from, PaddedRows rows, AscendC::DataCopyPadParams padding) {
  const Dma dma("DataCopyPad", Direction::kLoad, check_compact_rows(to, rows, "writes"));
  if (!begin(dma, to, rows)) return;
  const std::int64_t size = to.element_size();
  const std::int64_t left = padding.leftPadding * size;
  dma.limit("leftPadding, in bytes,", left, kBlockBytes);
  dma.limit("rightPadding, in bytes,", padding.rightPadding * size, kBlockBytes);
  const std::int64_t width = round_up(left + rows.bytes + padding.rightPadding * size, kBlockBytes);
  const Operand whole = dma.on_chip(DType::kU8, {{rows.count, width + rows.dst_gap * kBlockBytes}, {width, 1}});
  const engine::Axis source_rows = {rows.count, std::int64_t{rows.bytes} + rows.src_gap};
  dma.move(ascend::slice(whole, 1, left, rows.bytes),
           dma.in_global(from.data, DType::kU8, {source_rows, {rows.bytes, 1}}));
  if (width == rows.bytes) return;

  const auto margin = [&](std::int64_t first, std::int64_t end) {
    return ascend::retyped(ascend::slice(whole, 1, first, end - first), numeric::bits_of_size(to.element_size()));
  };
  Operand right = margin(left + rows.bytes, width);
  const std::optional<std::uint64_t> value = dma.core().registers<ascend::PadRegister>().bits;
  if (padding.leftPadding + padding.rightPadding == 0) {
    // The filler repeats each row's first element. No kernel means to use that, so it counts as uninitialized.
    right.use = Use::kScratch;
    const std::int64_t distance = rows.bytes;
    return dma.core().issue(dma.traits(Dataflow::kLanewise), std::span(&right, 1), [distance](const Operand* all) {
      engine::View firsts = all[0].view;
      firsts.base -= distance;
      firsts.axes[1].stride = 0;
      engine::copy(all[0].view, firsts);
    });
  }
  for (Operand part : {margin(0, left), right}) {
    if (!padding.isPad && !value) part.use = Use::kScratch;
    if (part.view.count() > 0) dma.fill(part, padding.isPad ? padding.paddingValue : value.value_or(0));
  }
}

void store_padded(GlobalRef to, LocalRef from, PaddedRows rows) {
  // Any other finding about such a call most likely has the step as its cause.
  const char* call = is_ragged(rows) ? "DataCopyPad (which starts each row at a multiple of 32 bytes)" : "DataCopyPad";
  const Dma dma(call, Direction::kStore, check_compact_rows(from, rows, "reads"));
  if (!begin(dma, from, rows)) return;
  const std::int64_t step = round_up(rows.bytes, kBlockBytes) + rows.src_gap * kBlockBytes;
  dma.move(
      dma.on_chip(DType::kU8, {{rows.count, step}, {rows.bytes, 1}}),
      dma.in_global(to.data, DType::kU8, {{rows.count, std::int64_t{rows.bytes} + rows.dst_gap}, {rows.bytes, 1}}));
}

}  // namespace tilehost::ascendc
