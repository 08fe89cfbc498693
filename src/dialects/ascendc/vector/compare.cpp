#include "tilehost/dialects/ascendc/vector/compare.hpp"

#include <fmt/core.h>

#include <cstring>

#include "tilehost/dialects/ascendc/vector/cached_call.hpp"
#include "tilehost/dialects/ascendc/vector/call.hpp"
#include "tilehost/engine/compare.hpp"

namespace tilehost::ascendc {
namespace {

using AscendC::CMPMODE;
using AscendC::SELMODE;
using engine::Comparison;

constexpr std::int64_t kRegisterBytes = sizeof(VectorState::compare_mask);

Comparison comparison_of(const char* name, LocalRef src, CMPMODE mode) {
  using enum Comparison;
  constexpr Comparison kByMode[] = {kLess, kGreater, kEqual, kLessEqual, kGreaterEqual, kNotEqual};
  if (mode > CMPMODE::NE) device::fail_constraint(fmt::format("{} is given an unknown CMPMODE", name));
  if (src.type() == DType::kI32 && mode != CMPMODE::EQ) {
    device::report_constraint(fmt::format("{} has only CMPMODE::EQ for int32_t on dav-2201", name));
  }
  return kByMode[static_cast<int>(mode)];
}

// A comparison has no short repeats.
Repeats whole_repeats(const char* name, Repeats repeats, std::int64_t lanes) {
  if (repeats.form != Repeats::kCount || repeats.times % lanes == 0) return repeats;
  const std::int64_t kept = repeats.times / lanes * lanes;
  warn(fmt::format("{} rounds its count of {} down to {}, a whole number of 256-byte repeats", name, repeats.times,
                   kept),
       fmt::format("round the count up to a multiple of {}", lanes));
  repeats.times = kept;
  return repeats;
}

Track bits_track(const char* role, LocalRef bits, Use use, std::int64_t lanes) {
  return dense_track(role, bits.as(DType::kU8), use, 1, lanes);
}

View register_view(const std::byte* bits, const View& values) {
  return {bits, DType::kU8, {{values.axes[0].extent, 0}, {(values.axes[1].extent + 7) / 8, 1}}};
}

void move_register(const char* name, LocalRef tensor, Use use) {
  Core& core = Core::current();
  if (!runs_on(core, name, CoreKind::kVector)) return;
  Operand operand = row_of(core, name, tensor.as(DType::kU8), use, kRegisterBytes);
  operand.alignment = kRegisterBytes;
  core.issue(vector_traits(core, name, tensor, Dataflow::kLanewise), {operand},
             [use, bits = core.registers<VectorState>().compare_mask.data()](const Operand* all) {
               std::byte* memory = all[0].view.base;
               std::memcpy(writes(use) ? memory : bits, writes(use) ? bits : memory, kRegisterBytes);
             });
}

void issue_compare(LocalRef dst, LocalRef src0, LocalRef src1, CMPMODE mode, const Repeats& repeats) {
  const std::int64_t lanes = lanes_of(src0);
  const Track tracks[] = {bits_track("dst", dst, Use::kWrite, lanes),
                          track_of("src0", src0, Use::kRead, repeats.strides, 1),
                          track_of("src1", src1, Use::kRead, repeats.strides, 2)};
  issue_lanewise(Core::current(), {"Compare"}, tracks, whole_repeats("Compare", repeats, lanes), lanes,
                 [comparison = comparison_of("Compare", src0, mode)](const Operand* all) {
                   engine::compare(comparison, all[0].view, all[1].view, all[2].view);
                 });
}

void issue_compare_scalar(const char* name, LocalRef dst, LocalRef src, Immediate value, CMPMODE mode,
                          const Repeats& repeats) {
  const std::int64_t lanes = lanes_of(src);
  const Track tracks[] = {bits_track("dst", dst, Use::kWrite, lanes),
                          track_of("src", src, Use::kRead, repeats.strides, 1)};
  issue_lanewise(Core::current(), {name}, tracks, whole_repeats(name, repeats, lanes), lanes,
                 value.bind([comparison = comparison_of(name, src, mode)](const Operand* all, std::uint64_t scalar) {
                   const View& values = all[1].view;
                   engine::compare(comparison, all[0].view, values, scalar_view(&scalar, values));
                 }));
}

void issue_select(LocalRef dst, LocalRef bits, LocalRef src0, LocalRef src1, SELMODE mode, const Repeats& repeats) {
  if (mode == SELMODE::VSEL_TENSOR_SCALAR_MODE) {
    device::fail_constraint("Select is given VSEL_TENSOR_SCALAR_MODE and a tensor as src1, which must be a scalar");
  }
  const std::int64_t lanes = lanes_of(dst);
  Track tracks[] = {
      track_of("dst", dst, Use::kWrite, repeats.strides, 0), track_of("src0", src0, Use::kRead, repeats.strides, 1),
      track_of("src1", src1, Use::kRead, repeats.strides, 2), bits_track("selMask", bits, Use::kRead, lanes)};
  if (mode == SELMODE::VSEL_CMPMASK_SPR) tracks[3].layout.repeat_step = 0;
  issue_lanewise(Core::current(), {"Select"}, tracks, repeats, lanes,
                 [](const Operand* all) { engine::select(all[0].view, all[3].view, all[1].view, all[2].view); });
}

void issue_select_scalar(LocalRef dst, LocalRef bits, LocalRef src, bool has_scalar, Immediate value,
                         const Repeats& repeats) {
  Core& core = Core::current();
  const std::int64_t lanes = lanes_of(dst);
  const Track tracks[] = {track_of("dst", dst, Use::kWrite, repeats.strides, 0),
                          track_of("src0", src, Use::kRead, repeats.strides, 1),
                          bits_track("selMask", bits, Use::kRead, lanes)};
  const void* held = has_scalar ? nullptr : core.registers<VectorState>().compare_mask.data();
  issue_lanewise(core, {"Select"}, tracks, repeats, lanes, value.bind([held](const Operand* all, std::uint64_t scalar) {
    const View& out = all[0].view;
    engine::select(out, all[2].view, all[1].view, scalar_view(held == nullptr ? &scalar : held, out));
  }));
}

}  // namespace

void compare(LocalRef dst, LocalRef src0, LocalRef src1, CMPMODE mode, Repeats repeats) {
  issue_cached<issue_compare>(lanes_of(src0), repeats, dst, src0, src1, mode);
}

void compare_scalar(const char* name, LocalRef dst, LocalRef src, std::uint64_t scalar, CMPMODE mode, Repeats repeats) {
  issue_cached<issue_compare_scalar>(lanes_of(src), repeats, name, dst, src, Immediate{scalar}, mode);
}

void compare_to_register(LocalRef src0, LocalRef src1, CMPMODE mode, Repeats repeats) {
  Core& core = Core::current();
  const CallRules rules = {"Compare"};
  if (!runs_on(core, rules.name, CoreKind::kVector)) return;
  const Track tracks[] = {track_of("src0", src0, Use::kRead, repeats.strides, 1),
                          track_of("src1", src1, Use::kRead, repeats.strides, 2)};
  const Sweep sweep(core, rules, tracks, repeats, lanes_of(src0));
  sweep.inspect(core, repeats);
  // In counter mode, each repeat replaces the result of the one before.
  for_each_run(core, sweep, [&](RepeatRun run) {
    run.first += std::exchange(run.count, 1) - 1;
    core.issue(vector_traits(core, rules.name, src0, Dataflow::kLanewise),
               {operand_of(core, tracks[0], run), operand_of(core, tracks[1], run)},
               [comparison = comparison_of(rules.name, src0, mode),
                lanes = run.masked ? run.mask : ascend::leading_lanes(run.lanes),
                result = core.registers<VectorState>().compare_mask.data()](const Operand* all) {
                 engine::LaneMask bits = {};
                 engine::compare(comparison, register_view(reinterpret_cast<std::byte*>(&bits), all[0].view),
                                 all[0].view, all[1].view);
                 bits = {bits.low & lanes.low, bits.high & lanes.high};
                 std::memcpy(result, &bits, kRegisterBytes);
               });
  });
}

void store_compare_mask(LocalRef dst) { move_register("GetCmpMask", dst, Use::kWrite); }
void load_compare_mask(LocalRef src) { move_register("SetCmpMask", src, Use::kRead); }

void select(LocalRef dst, LocalRef bits, LocalRef src0, LocalRef src1, SELMODE mode, Repeats repeats) {
  issue_cached<issue_select>(lanes_of(dst), repeats, dst, bits, src0, src1, mode);
}

void select_scalar(LocalRef dst, LocalRef bits, LocalRef src, bool has_scalar, std::uint64_t scalar, Repeats repeats) {
  issue_cached<issue_select_scalar>(lanes_of(dst), repeats, dst, bits, src, has_scalar, Immediate{scalar});
}

void select_by_register(LocalRef dst, LocalRef src0, LocalRef src1, SELMODE mode, Repeats repeats) {
  Core& core = Core::current();
  const CallRules rules = {"Select"};
  if (!runs_on(core, rules.name, CoreKind::kVector)) return;
  if (mode == SELMODE::VSEL_TENSOR_TENSOR_MODE) {
    std::uint32_t address = 0;
    std::memcpy(&address, results(true).compare_mask.data(), sizeof address);
    return select(dst, LocalRef(TPosition::VECCALC, address, 0), src0, src1, mode, repeats);
  }
  const Track tracks[] = {track_of("dst", dst, Use::kWrite, repeats.strides, 0),
                          track_of("src0", src0, Use::kRead, repeats.strides, 1),
                          track_of("src1", src1, Use::kRead, repeats.strides, 2)};
  issue_repeats<3>(core, Sweep(core, rules, tracks, repeats, lanes_of(dst)), repeats,
                   [bits = core.registers<VectorState>().compare_mask.data()](const Operand* all) {
                     engine::select(all[0].view, register_view(bits, all[0].view), all[1].view, all[2].view);
                   });
}

}  // namespace tilehost::ascendc
