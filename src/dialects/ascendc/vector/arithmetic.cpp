#include "tilehost/dialects/ascendc/vector/arithmetic.hpp"

#include <fmt/core.h>

#include "tilehost/dialects/ascend/map_body.hpp"
#include "tilehost/dialects/ascendc/vector/cached_call.hpp"
#include "tilehost/dialects/ascendc/vector/call.hpp"
#include "tilehost/engine/map.hpp"

namespace tilehost::ascendc {
namespace {

using ascend::MapBody;
using ascend::scalar_map_body;
using AscendC::FULL_MASK;

bool saturates(Core& core, LocalRef dst) {
  return dst.type() == DType::kF16 && core.registers<VectorState>().saturates_floats;
}

// The inner body comes first, where an immediate's bits must be.
template <typename Compute>
struct PerhapsSaturating {
  Compute compute;
  bool saturating;

  void operator()(const Operand* all) const {
    compute(all);
    if (saturating) saturate(all[0].view);
  }
};

template <std::size_t kSources, typename Compute>
[[gnu::always_inline]] inline void issue_arithmetic(CallRules rules, LocalRef dst, Use use,
                                                    const LocalRef (&sources)[kSources], const Repeats& repeats,
                                                    const Compute& compute) {
  Core& core = Core::current();
  const std::int64_t lanes = lanes_of(dst);
  Track tracks[kSources + 1];
  tracks[0] = track_of("dst", dst, use, repeats, 0, lanes);
  tracks[1] = track_of(kSources == 1 ? "src" : "src0", sources[0], Use::kRead, repeats, 1, lanes);
  if constexpr (kSources == 2) tracks[2] = track_of("src1", sources[1], Use::kRead, repeats, 2, lanes);
  const bool saturating = saturates(core, dst);
  rules.keeps_order &= !saturating;
  issue_lanewise(core, rules, tracks, repeats, lanes, PerhapsSaturating<Compute>{compute, saturating});
}

bool may_accumulate(MapOp op, DType type) {
  const bool listed = op == MapOp::kAdd || op == MapOp::kSubtract || op == MapOp::kMultiply || op == MapOp::kMax ||
                      op == MapOp::kMin || op == MapOp::kAddRelu || op == MapOp::kSubtractRelu;
  return listed && type != DType::kI16;
}

[[gnu::always_inline]] inline void map_with(MapOp op, const View& out, const View& in, std::uint64_t scalar) {
  engine::map(op, out, in, scalar_view(&scalar, out));
}

void check_shift(const char* name, LocalRef dst, std::uint64_t bits) {
  const unsigned width = 8 * dst.element_size();
  if (bits > width) device::report_constraint(fmt::format("{} shifts by 0 to {} bits, not {}", name, width, bits));
}

// The device has only 16-bit logic, and counts in those units whatever the tensors hold.
[[gnu::noinline]] void map_wide_logic(const char* name, MapOp op, LocalRef dst, LocalRef src0, LocalRef src1,
                                      Repeats repeats) {
  if (repeats.form != Repeats::kCount) {
    device::fail_constraint(fmt::format("the repeat forms of {} take only 16-bit integers", name));
  }
  if (repeats.times * 2 < dst.bytes()) {
    warn(fmt::format("{} counts 16-bit units, so a count of {} covers {} 32-bit elements", name, repeats.times,
                     repeats.times / 2),
         "ReinterpretCast the tensors to uint16_t, and count in that type");
  }
  map_binary(name, op, dst.as(DType::kU16), src0.as(DType::kU16), src1.as(DType::kU16), repeats);
}

// Whether the registers leave a row as it is given. If so, it sets the mask register for it.
[[gnu::always_inline]] inline bool admit_row(LocalRef dst, Row row) {
  Core* const core = device::running.core;
  if (core == nullptr || core->kind() == CoreKind::kCube) [[unlikely]]
    return false;
  auto* const mask = core->registers_in_use<ascend::MaskRegister>();
  const auto* const state = core->registers_in_use<VectorState>();
  if (mask == nullptr || state == nullptr || mask->counts || !state->wraps.empty() || state->saturates_floats)
      [[unlikely]]
    return false;
  mask->lanes = {FULL_MASK, row.in_repeats && dst.element_size() == 4 ? 0 : FULL_MASK};
  return true;
}

// The tensors are the destination, then the sources. False, with nothing done, if they have a fault or need care.
template <std::size_t kCount, typename Compute>
[[gnu::always_inline]] inline bool issue_row(const char* name, Use use, const LocalRef (&tensors)[kCount], Row row,
                                             const Compute& compute) {
  Core& core = Core::current();
  const LocalRef dst = tensors[0];
  const std::int64_t size = dst.element_size();
  const std::int64_t bytes = row.count * size;
  Operand operands[kCount];
#pragma GCC unroll 3
  for (std::size_t index = 0; index < kCount; ++index) {
    const std::int64_t distance = std::int64_t{tensors[index].address()} - dst.address();
    if (bytes <= 0 || !is_unified(tensors[index]) || bytes > tensors[index].bytes() ||
        (distance != 0 && std::abs(distance) < bytes)) [[unlikely]] {
      return false;
    }
    lay_out_matrix(operands[index].view, core.address(Space::kUnified, tensors[index].address()), dst.type(), 1, bytes,
                   row.count, size);
    operands[index].space = Space::kUnified;
    operands[index].use = index == 0 ? use : Use::kRead;
  }
  core.issue(vector_traits(core, name, dst, Dataflow::kLanewise), operands, compute);
  return true;
}

Repeats repeats_of(Row row, LocalRef dst) {
  const std::int64_t lanes = lanes_of(dst);
  return row.in_repeats ? repeated(lanes, row.count / lanes, {}) : counted(row.count);
}

bool is_wide_logic(MapOp op, LocalRef dst) {
  return (op == MapOp::kAnd || op == MapOp::kOr) && dst.element_size() == 4;
}

// The other way for a row. It takes its caller's arguments as they lie, so that the caller needs no frame.
template <typename... Sources>
struct AsRepeats {
  template <void (*kCall)(const char*, MapOp, LocalRef, Sources..., Repeats)>
  [[gnu::noipa]] static void call(const char* name, MapOp op, LocalRef dst, Sources... sources, Row row) {
    kCall(name, op, dst, sources..., repeats_of(row, dst));
  }
};

bool is_shift(MapOp op) { return op == MapOp::kShiftLeft || op == MapOp::kShiftRight; }

auto with_destination(MapOp op) {
  return [op](const Operand* all) { engine::map(op, all[0].view, all[1].view, all[0].view, all[2].view); };
}

void unary_repeats(const char* name, MapOp op, LocalRef dst, LocalRef src, const Repeats& repeats) {
  issue_arithmetic({.name = name, .keeps_order = true}, dst, Use::kWrite, {src}, repeats, MapBody<1>(op));
}

void unary_row(const char* name, MapOp op, LocalRef dst, LocalRef src, Row row) {
  if (issue_row(name, Use::kWrite, {dst, src}, row, MapBody<1>(op))) return;
  unary_repeats(name, op, dst, src, repeats_of(row, dst));
}

void binary_repeats(const char* name, MapOp op, LocalRef dst, LocalRef src0, LocalRef src1, const Repeats& repeats) {
  issue_arithmetic({.name = name, .keeps_order = true, .may_accumulate = may_accumulate(op, dst.type())}, dst,
                   Use::kWrite, {src0, src1}, repeats, MapBody<2>(op));
}

void binary_row(const char* name, MapOp op, LocalRef dst, LocalRef src0, LocalRef src1, Row row) {
  if (issue_row(name, Use::kWrite, {dst, src0, src1}, row, MapBody<2>(op))) return;
  binary_repeats(name, op, dst, src0, src1, repeats_of(row, dst));
}

void scalar_repeats(const char* name, MapOp op, LocalRef dst, LocalRef src, Immediate scalar, const Repeats& repeats) {
  issue_arithmetic({.name = name, .keeps_order = true}, dst, Use::kWrite, {src}, repeats,
                   scalar_map_body(op, scalar.bits));
}

void shift_repeats(const char* name, MapOp op, LocalRef dst, LocalRef src, std::uint64_t bits, const Repeats& repeats) {
  check_shift(name, dst, bits);
  if (op == MapOp::kShiftLeft && !is_unsigned(dst.type())) op = MapOp::kShiftLeftKeepingSign;
  scalar_repeats(name, op, dst, src, {bits}, repeats);
}

void scalar_row(const char* name, MapOp op, LocalRef dst, LocalRef src, Immediate scalar, Row row) {
  if (issue_row(name, Use::kWrite, {dst, src}, row, scalar_map_body(op, scalar.bits))) return;
  scalar_repeats(name, op, dst, src, scalar, repeats_of(row, dst));
}

void scaling_repeats(const char* name, MapOp op, LocalRef dst, LocalRef src0, LocalRef src1, const Repeats& repeats) {
  issue_arithmetic({.name = name, .keeps_order = true}, dst, Use::kUpdate, {src0, src1}, repeats, with_destination(op));
}

void scaling_row(const char* name, MapOp op, LocalRef dst, LocalRef src0, LocalRef src1, Row row) {
  if (issue_row(name, Use::kUpdate, {dst, src0, src1}, row, with_destination(op))) return;
  scaling_repeats(name, op, dst, src0, src1, repeats_of(row, dst));
}

void product_repeats(LocalRef dst, LocalRef src0, LocalRef src1, const Repeats& repeats) {
  issue_arithmetic(
      {.name = "MulAddDst", .keeps_order = true}, dst, Use::kUpdate, {src0, src1}, repeats,
      [](const Operand* all) { engine::map(MapOp::kMultiplyAdd, all[0].view, all[1].view, all[2].view, all[0].view); });
}

void scaled_repeats(LocalRef dst, LocalRef src, Immediate factor, const Repeats& repeats) {
  issue_arithmetic({.name = "Axpy", .keeps_order = true}, dst, Use::kUpdate, {src}, repeats,
                   factor.bind([](const Operand* all, std::uint64_t scalar) {
                     const View& sums = all[0].view;
                     engine::map(MapOp::kMultiplyAdd, sums, all[1].view, scalar_view(&scalar, sums), sums);
                   }));
}

}  // namespace

[[gnu::noinline]] void map_unary(const char* name, MapOp op, LocalRef dst, LocalRef src, Repeats repeats) {
  issue_cached<unary_repeats>(lanes_of(dst), repeats, name, op, dst, src);
}

void map_unary(const char* name, MapOp op, LocalRef dst, LocalRef src, Row row) {
  if (!admit_row(dst, row)) return AsRepeats<LocalRef>::call<map_unary>(name, op, dst, src, row);
  Core::current().issue_cached<unary_row>(name, op, dst, src, row);
}

[[gnu::noinline]] void map_binary(const char* name, MapOp op, LocalRef dst, LocalRef src0, LocalRef src1,
                                  Repeats repeats) {
  if (is_wide_logic(op, dst)) [[unlikely]]
    return map_wide_logic(name, op, dst, src0, src1, repeats);
  issue_cached<binary_repeats>(lanes_of(dst), repeats, name, op, dst, src0, src1);
}

void map_binary(const char* name, MapOp op, LocalRef dst, LocalRef src0, LocalRef src1, Row row) {
  if (is_wide_logic(op, dst) || !admit_row(dst, row)) {
    return AsRepeats<LocalRef, LocalRef>::call<map_binary>(name, op, dst, src0, src1, row);
  }
  Core::current().issue_cached<binary_row>(name, op, dst, src0, src1, row);
}

[[gnu::noinline]] void map_scalar(const char* name, MapOp op, LocalRef dst, LocalRef src, std::uint64_t scalar,
                                  Repeats repeats) {
  if (is_shift(op)) [[unlikely]]
    return issue_cached<shift_repeats>(lanes_of(dst), repeats, name, op, dst, src, scalar);
  issue_cached<scalar_repeats>(lanes_of(dst), repeats, name, op, dst, src, Immediate{scalar});
}

void map_scalar(const char* name, MapOp op, LocalRef dst, LocalRef src, std::uint64_t scalar, Row row) {
  if (is_shift(op) || !admit_row(dst, row)) {
    return AsRepeats<LocalRef, std::uint64_t>::call<map_scalar>(name, op, dst, src, scalar, row);
  }
  Core::current().issue_cached<scalar_row>(name, op, dst, src, Immediate{scalar}, row);
}

void shift_right_rounding(LocalRef dst, LocalRef src, std::uint64_t bits, Repeats repeats) {
  check_shift("ShiftRight", dst, bits);
  issue_arithmetic({"ShiftRight"}, dst, Use::kWrite, {src}, repeats, [bits](const Operand* all) {
    const View& out = all[0].view;
    engine::ViewBuffer buffer;
    const View carries = buffer.masked_like(out, out.type);
    map_with(MapOp::kShiftRight, carries, all[1].view, bits - 1);
    map_with(MapOp::kAnd, carries, carries, 1);
    map_with(MapOp::kShiftRight, out, all[1].view, bits);
    engine::map(MapOp::kAdd, out, out, carries);
  });
}

[[gnu::noinline]] void scale_destination(const char* name, MapOp op, LocalRef dst, LocalRef src0, LocalRef src1,
                                         Repeats repeats) {
  issue_cached<scaling_repeats>(lanes_of(dst), repeats, name, op, dst, src0, src1);
}

void scale_destination(const char* name, MapOp op, LocalRef dst, LocalRef src0, LocalRef src1, Row row) {
  if (!admit_row(dst, row))
    return AsRepeats<LocalRef, LocalRef>::call<scale_destination>(name, op, dst, src0, src1, row);
  Core::current().issue_cached<scaling_row>(name, op, dst, src0, src1, row);
}

void add_product(LocalRef dst, LocalRef src0, LocalRef src1, Repeats repeats) {
  issue_cached<product_repeats>(lanes_of(dst), repeats, dst, src0, src1);
}

void add_scaled(LocalRef dst, LocalRef src, std::uint64_t scalar, Repeats repeats) {
  if (dst.type() != src.type()) scalar = bits_of(static_cast<float>(from_bits<half>(scalar)));
  issue_cached<scaled_repeats>(lanes_of(dst), repeats, dst, src, Immediate{scalar});
}

}  // namespace tilehost::ascendc
