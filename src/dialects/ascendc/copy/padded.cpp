// DataCopyPad: rows of any length, each of which starts a new block on chip.
#include <fmt/core.h>

#include "tilehost/dialects/ascendc/copy/cached_transfer.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::ascendc {
namespace {

constexpr const char* kCall = "DataCopyPad";
constexpr std::int64_t kMaxRowBytes = (1 << 21) - 1;

bool is_ragged(PaddedRows rows) { return rows.count > 1 && rows.bytes % kBlockBytes != 0; }

bool has_work(const Dma& dma, PaddedRows rows) { return dma.runs_here() && rows.count != 0 && rows.bytes != 0; }

bool begin(const Dma& dma, LocalRef local, PaddedRows rows) {
  if (!has_work(dma, rows)) return false;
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

// In elements.
struct Padding {
  std::uint8_t left;
  std::uint8_t right;
};

enum class Margin : std::uint8_t { kLeft, kRight };

std::int64_t width_of(LocalRef to, PaddedRows rows, Padding padding) {
  return round_up(std::int64_t{rows.bytes} + (padding.left + padding.right) * to.element_size(), kBlockBytes);
}

Operand columns_of(const Dma& dma, PaddedRows rows, std::int64_t width, std::int64_t first, std::int64_t end) {
  const Operand whole = dma.on_chip(DType::kU8, {{rows.count, width + rows.dst_gap * kBlockBytes}, {width, 1}});
  return ascend::slice(whole, 1, first, end - first);
}

Operand margin_of(const Dma& dma, LocalRef to, PaddedRows rows, Padding padding, Margin margin) {
  const std::int64_t width = width_of(to, rows, padding);
  const std::int64_t left = padding.left * to.element_size();
  const Operand bytes = margin == Margin::kLeft ? columns_of(dma, rows, width, 0, left)
                                                : columns_of(dma, rows, width, left + rows.bytes, width);
  return ascend::retyped(bytes, numeric::bits_of_size(to.element_size()));
}

void load_rows(LocalRef to, GlobalRef from, PaddedRows rows, Padding padding) {
  const Dma dma(kCall, Direction::kLoad, check_compact_rows(to, rows, "writes"));
  if (!begin(dma, to, rows)) return;
  const std::int64_t left = padding.left * to.element_size();
  dma.limit("leftPadding, in bytes,", left, kBlockBytes);
  dma.limit("rightPadding, in bytes,", padding.right * to.element_size(), kBlockBytes);
  const engine::Axis source_rows = {rows.count, std::int64_t{rows.bytes} + rows.src_gap};
  dma.move(columns_of(dma, rows, width_of(to, rows, padding), left, left + rows.bytes),
           dma.in_global(from.data, DType::kU8, {source_rows, {rows.bytes, 1}}));
}

// No kernel means to use this filler, so it counts as uninitialized.
void repeat_first_elements(LocalRef to, PaddedRows rows) {
  const Dma dma(kCall, Direction::kLoad, to);
  if (!has_work(dma, rows)) return;
  Operand right = margin_of(dma, to, rows, {}, Margin::kRight);
  right.use = Use::kScratch;
  const std::int64_t distance = rows.bytes;
  dma.core().issue(dma.traits(Dataflow::kLanewise), std::span(&right, 1), [distance](const Operand* all) {
    engine::View firsts = all[0].view;
    firsts.base -= distance;
    firsts.axes[1].stride = 0;
    engine::copy(all[0].view, firsts);
  });
}

void fill_margin(LocalRef to, PaddedRows rows, Padding padding, Margin margin, Use use, std::uint64_t bits) {
  const Dma dma(kCall, Direction::kLoad, to);
  if (!has_work(dma, rows)) return;
  Operand part = margin_of(dma, to, rows, padding, margin);
  part.use = use;
  if (part.view.count() > 0) dma.fill(part, bits);
}

void store_rows(GlobalRef to, LocalRef from, PaddedRows rows) {
  // Any other finding about such a call most likely has the step as its cause.
  const char* call = is_ragged(rows) ? "DataCopyPad (which starts each row at a multiple of 32 bytes)" : kCall;
  const Dma dma(call, Direction::kStore, check_compact_rows(from, rows, "reads"));
  if (!begin(dma, from, rows)) return;
  const std::int64_t step = round_up(rows.bytes, kBlockBytes) + rows.src_gap * kBlockBytes;
  dma.move(
      dma.on_chip(DType::kU8, {{rows.count, step}, {rows.bytes, 1}}),
      dma.in_global(to.data, DType::kU8, {{rows.count, std::int64_t{rows.bytes} + rows.dst_gap}, {rows.bytes, 1}}));
}

}  // namespace

void set_pad_value(std::uint64_t bits) { Core::current().registers<ascend::PadRegister>().bits = bits; }

void load_padded(LocalRef to, GlobalRef from, PaddedRows rows, AscendC::DataCopyPadParams params) {
  Core& core = Core::current();
  const Padding padding = {params.leftPadding, params.rightPadding};
  core.issue_cached<load_rows>(to, from, rows, padding);
  const std::int64_t spare = width_of(to, rows, padding) - rows.bytes;
  if (spare == 0) return;
  if (padding.left + padding.right == 0) return core.issue_cached<repeat_first_elements>(to, rows);
  const std::optional<std::uint64_t> held = core.registers<ascend::PadRegister>().bits;
  const Use use = params.isPad || held ? Use::kWrite : Use::kScratch;
  const std::uint64_t bits = params.isPad ? params.paddingValue : held.value_or(0);
  if (padding.left != 0) core.issue_cached<fill_margin>(to, rows, padding, Margin::kLeft, use, bits);
  if (spare > padding.left * to.element_size())
    core.issue_cached<fill_margin>(to, rows, padding, Margin::kRight, use, bits);
}

void store_padded(GlobalRef to, LocalRef from, PaddedRows rows) { issue_store<store_rows>(to, from, rows); }

}  // namespace tilehost::ascendc
