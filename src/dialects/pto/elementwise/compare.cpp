// Comparisons, and selection by the bit masks that they write.
#include "tilehost/engine/compare.hpp"

#include <fmt/core.h>

#include "tilehost/dialects/pto/elementwise/calls.hpp"
#include "tilehost/dialects/pto/elementwise/issue.hpp"

namespace tilehost::pto {
namespace {

// At each index of the values, the byte that holds its bit. That lets validity flow lane by lane.
Operand mask_operand(const Core& core, TileRef mask, Use use, TileRef values) {
  const std::int64_t pitch = std::int64_t{mask.layout().cols} * mask.layout().element_size();
  return {{base_of(core, mask), DType::kU8, {{values.rows(), pitch}, {values.cols(), 0, 8, 1}}}, Space::kUnified, use};
}

engine::View mask_bytes(const Operand& mask) {
  return {mask.view.base, DType::kU8, {mask.view.axes[0], {(mask.view.axes[1].extent + 7) / 8, 1}}};
}

engine::Comparison comparison_of(const Core& core, const char* name, CmpMode mode, DType type) {
  using enum engine::Comparison;
  constexpr engine::Comparison kComparisons[] = {kEqual, kNotEqual, kLess, kLessEqual, kGreater, kGreaterEqual};
  if (mode > CmpMode::GE) device::fail_constraint(fmt::format("{}: {} is not a CmpMode", name, static_cast<int>(mode)));
  if (type != DType::kI32 || mode <= CmpMode::NE || is_a5(core)) return kComparisons[static_cast<int>(mode)];
  device::report_constraint(
      fmt::format("{}: A2/A3 has only EQ and NE for int32_t, and takes any other mode as EQ", name));
  return kEqual;
}

// The operands are the mask and one or two tiles; `scalar` stands in for a missing second.
void issue_compare(Core& core, const char* name, CmpMode mode, std::span<Operand> operands,
                   device::Immediate scalar = {}) {
  const DType type = operands[1].view.type;
  if (numeric::size_of(type) == 2 && !is_a5(core)) {
    // A2/A3 compares the bits of 16-bit integers as half.
    for (Operand& values : operands.subspan(1)) values.view.type = DType::kF16;
  }
  const auto body = scalar.bind([comparison = comparison_of(core, name, mode, type), two = operands.size() == 3](
                                    const Operand* all, std::uint64_t bits) {
    engine::compare(comparison, mask_bytes(all[0]), all[1].view, two ? all[2].view : scalar_view(&bits, all[1].view));
  });
  const InnerSync sync = mode == CmpMode::NE ? InnerSync::kBarrierInside : InnerSync::kNone;
  issue_vector(core, {name, {}, sync}, Dataflow::kLanewise, Overlap::kAny, operands, body);
}

void issue_with_tile(CmpMode mode, TileRef mask, TileRef a, TileRef b) {
  Core& core = Core::current();
  Operand operands[] = {mask_operand(core, mask, Use::kWrite, a), operand_of(core, a, Use::kRead),
                        source_over(core, b, a)};
  issue_compare(core, "TCMP", mode, operands);
}

void issue_with_scalar(CmpMode mode, TileRef mask, TileRef a, device::Immediate scalar) {
  Core& core = Core::current();
  Operand operands[] = {mask_operand(core, mask, Use::kWrite, a), operand_of(core, a, Use::kRead)};
  issue_compare(core, "TCMPS", mode, operands, scalar);
}

void issue_select(TileRef dst, TileRef mask, TileRef if_set, TileRef if_clear, TileRef tmp) {
  Core& core = Core::current();
  const std::int64_t mask_bytes_per_repeat = kRepeatBytes / dst.layout().element_size() / 8;
  const Operand operands[] = {operand_of(core, dst, Use::kWrite), mask_operand(core, mask, Use::kRead, dst),
                              source_over(core, if_set, dst), source_over(core, if_clear, dst),
                              scratch_bytes(core, tmp, is_a5(core) ? 0 : mask_bytes_per_repeat)};
  issue_lanewise(core, {"TSEL", {}, InnerSync::kBarrierInside}, operands,
                 [](const Operand* all) { engine::select(all[0].view, mask_bytes(all[1]), all[2].view, all[3].view); });
}

}  // namespace

void compare_tiles(CmpMode mode, TileRef mask, TileRef a, TileRef b) {
  issue_cached<issue_with_tile>(mode, mask, a, b);
}

void compare_with_first(CmpMode mode, TileRef mask, TileRef a, TileRef b) {
  Core& core = Core::current();
  if (!is_a5(core)) {
    // Scalar code fetches the element, after whatever may have written it.
    for (const Pipe writer : {Pipe::kVector, Pipe::kMte1, Pipe::kMte2}) core.order(writer, Pipe::kScalar);
    return compare_with_scalar(mode, mask, a, read_element(b.address(), 0, b.layout().element_size()));
  }
  const engine::View first(base_of(core, b), b.type(), {{a.rows(), 0}, {a.cols(), 0}});
  Operand operands[] = {
      mask_operand(core, mask, Use::kWrite, a), operand_of(core, a, Use::kRead), {first, Space::kUnified, Use::kRead}};
  issue_compare(core, "TCMPS", mode, operands);
}

void compare_with_scalar(CmpMode mode, TileRef mask, TileRef a, std::uint64_t scalar) {
  issue_cached<issue_with_scalar>(mode, mask, a, device::Immediate{scalar});
}

void select_tiles(TileRef dst, TileRef mask, TileRef if_set, TileRef if_clear, TileRef tmp) {
  issue_cached<issue_select>(dst, mask, if_set, if_clear, tmp);
}

void select_or_scalar(TileRef dst, TileRef mask, TileRef if_set, std::uint64_t if_clear, TileRef tmp) {
  Core& core = Core::current();
  const Operand operands[] = {operand_of(core, dst, Use::kWrite), mask_operand(core, mask, Use::kRead, dst),
                              source_over(core, if_set, dst),
                              scratch_bytes(core, tmp, is_a5(core) ? 0 : dst.layout().element_size())};
  if (!is_a5(core)) core.order(Pipe::kScalar, Pipe::kVector);
  issue_lanewise(core, {"TSELS", {}, InnerSync::kBarrierInside}, operands, [if_clear](const Operand* all) {
    engine::select(all[0].view, mask_bytes(all[1]), all[2].view, scalar_view(&if_clear, all[0].view));
  });
}

}  // namespace tilehost::pto
