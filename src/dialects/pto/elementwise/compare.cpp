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
  if (type != DType::kI32 || mode == CmpMode::EQ || is_a5(core)) return kComparisons[static_cast<int>(mode)];
  device::report_constraint(fmt::format("{}: A2/A3 compares int32_t for equality, whatever the mode", name));
  return kEqual;
}

void issue_compare(Core& core, const char* name, CmpMode mode, TileRef mask, TileRef a, const Operand& b) {
  const Operand operands[] = {mask_operand(core, mask, Use::kWrite, a), operand_of(core, a, Use::kRead), b};
  const auto body = [comparison = comparison_of(core, name, mode, a.type())](const Operand* all) {
    engine::compare(comparison, mask_bytes(all[0]), all[1].view, all[2].view);
  };
  issue_vector(core, {name}, Dataflow::kLanewise, Overlap::kAny, operands, body);
}

}  // namespace

void compare_tiles(CmpMode mode, TileRef mask, TileRef a, TileRef b) {
  Core& core = Core::current();
  issue_compare(core, "TCMP", mode, mask, a, source_over(core, b, a));
}

void compare_with_first(CmpMode mode, TileRef mask, TileRef a, TileRef b) {
  Core& core = Core::current();
  // A2/A3 fetches the element with scalar code.
  if (!is_a5(core)) core.order(Pipe::kVector, Pipe::kScalar);
  const engine::View first(base_of(core, b), b.type(), {{a.rows(), 0}, {a.cols(), 0}});
  issue_compare(core, "TCMPS", mode, mask, a, {first, Space::kUnified, Use::kRead});
}

void compare_with_scalar(CmpMode mode, TileRef mask, TileRef a, std::uint64_t scalar) {
  Core& core = Core::current();
  const Operand operands[] = {mask_operand(core, mask, Use::kWrite, a), operand_of(core, a, Use::kRead)};
  const auto body = [comparison = comparison_of(core, "TCMPS", mode, a.type()), scalar](const Operand* all) {
    engine::compare(comparison, mask_bytes(all[0]), all[1].view, scalar_view(scalar, all[1].view));
  };
  issue_vector(core, {"TCMPS"}, Dataflow::kLanewise, Overlap::kAny, operands, body);
}

void select_tiles(TileRef dst, TileRef mask, TileRef if_set, TileRef if_clear, TileRef tmp) {
  Core& core = Core::current();
  const std::int64_t mask_bytes_per_repeat = kVectorRepeatBytes / dst.layout().element_size() / 8;
  const Operand operands[] = {operand_of(core, dst, Use::kWrite), mask_operand(core, mask, Use::kRead, dst),
                              source_over(core, if_set, dst), source_over(core, if_clear, dst),
                              scratch_bytes(core, tmp, is_a5(core) ? 0 : mask_bytes_per_repeat)};
  issue_lanewise(core, {"TSEL"}, operands,
                 [](const Operand* all) { engine::select(all[0].view, mask_bytes(all[1]), all[2].view, all[3].view); });
}

void select_or_scalar(TileRef dst, TileRef mask, TileRef if_set, std::uint64_t if_clear, TileRef tmp) {
  Core& core = Core::current();
  const Operand operands[] = {operand_of(core, dst, Use::kWrite), mask_operand(core, mask, Use::kRead, dst),
                              source_over(core, if_set, dst),
                              scratch_bytes(core, tmp, is_a5(core) ? 0 : dst.layout().element_size())};
  if (!is_a5(core)) core.order(Pipe::kScalar, Pipe::kVector);
  issue_lanewise(core, {"TSELS"}, operands, [if_clear](const Operand* all) {
    engine::select(all[0].view, mask_bytes(all[1]), all[2].view, scalar_view(if_clear, all[0].view));
  });
}

}  // namespace tilehost::pto
