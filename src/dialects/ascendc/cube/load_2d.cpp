#include "tilehost/dialects/ascendc/cube/load_2d.hpp"

#include <fmt/core.h>

#include "tilehost/dialects/ascendc/cube/fractals.hpp"
#include "tilehost/engine/move.hpp"

namespace AscendC {

template <typename Visit>
[[gnu::always_inline]] inline void for_each_word(const LoadData2DParams& params, const Visit& visit) {
  visit(tilehost::device::bytes_in_word(params.startIndex, params.srcStride, params.dstGap, params.repeatTimes));
  visit(tilehost::device::bytes_in_word(params.ifTranspose, params.addrMode));
}

template <typename Visit>
[[gnu::always_inline]] inline void for_each_word(const LoadData2dTransposeParams& params, const Visit& visit) {
  visit(tilehost::device::bytes_in_word(params.startIndex, params.srcStride, params.dstGap, params.repeatTimes));
  visit(tilehost::device::bytes_in_word(params.dstFracGap, params.addrMode));
}

}  // namespace AscendC

namespace tilehost::ascendc {
namespace {

constexpr const char* kLoad = "LoadData";
constexpr const char* kTurn = "LoadDataWithTranspose";

template <typename Params>
Axis repeats_written(const Params& params) {
  return {params.repeatTimes, (params.dstGap + 1) * kFractalBytes};
}

template <typename Params>
Axis repeats_read(const Params& params, std::int64_t unit) {
  return {params.repeatTimes, params.srcStride * (params.addrMode == 0 ? unit : -unit)};
}

void turn_squares(Core& core, const char* call, LocalRef to, LocalRef from,
                  const AscendC::LoadData2dTransposeParams& params) {
  const std::int64_t size = to.element_size();
  const std::int64_t next_fractal = (params.dstFracGap + 1) * kFractalBytes;
  const Axis written = repeats_written(params);
  const auto source = [&](std::int64_t fractals, auto... square) {
    const std::int64_t unit = fractals * kFractalBytes;
    Operand operand = operand_of(core, call, from, Use::kRead, {repeats_read(params, unit), square...});
    operand.view.base += params.startIndex * unit;
    return operand;
  };
  const ascend::Mover mover(core, call, Pipe::kMte1);
  if (size == 4) {
    // The square's two fractals lie side by side.
    mover.copy({loaded_operand(core, call, to, {written, {16, 4, 8, next_fractal}, {16, kBlockBytes}}),
                source(2, Axis(16, kBlockBytes), Axis(16, 4, 8, kFractalBytes))});
  } else if (size == 2) {
    mover.copy({loaded_operand(core, call, to, {written, {16, 2}, {16, kBlockBytes}}),
                source(1, Axis(16, kBlockBytes), Axis(16, 2))});
  } else if (!numeric::is_packed_pair(to.type())) {
    mover.copy({loaded_operand(core, call, to, {written, {32, 1}, {32, kBlockBytes, kFractalRows, next_fractal}}),
                source(2, Axis(32, kBlockBytes), Axis(32, 1))});
  } else {
    require_space(call, "a destination of int4b_t", to, Space::kL0B);
    const Axis pair(2, kBlockBytes);
    const Operand sides[] = {
        loaded_operand(core, call, to, {written, {32, 1}, {32, 2 * kBlockBytes, 8, next_fractal}, pair}),
        source(4, Axis(32, 2 * kBlockBytes), Axis(32, 1), pair)};
    core.issue({call, Pipe::kMte1, Dataflow::kMove}, sides,
               [](const Operand* all) { engine::transpose_nibbles(all[0].view, all[1].view); });
  }
}

void issue_load(LocalRef to, LocalRef from, AscendC::LoadData2DParams params) {
  Core& core = Core::current();
  if (!runs_on(core, kLoad, CoreKind::kCube) || params.repeatTimes == 0) return;
  require_matrix_input(kLoad, to);
  require_space(kLoad, "its source", from, Space::kL1);
  if (params.ifTranspose) {
    if (to.element_size() != 2) {
      device::fail_constraint("LoadData: ifTranspose needs 16-bit elements; use LoadDataWithTranspose for others");
    }
    return turn_squares(core, kLoad, to, from,
                        {params.startIndex, params.repeatTimes, params.srcStride, params.dstGap, 0, params.addrMode});
  }
  const Axis bytes(kFractalBytes, 1);
  Operand sides[] = {
      loaded_operand(core, kLoad, to.as(DType::kU8), {repeats_written(params), bytes}),
      operand_of(core, kLoad, from.as(DType::kU8), Use::kRead, {repeats_read(params, kFractalBytes), bytes})};
  sides[1].view.base += params.startIndex * kFractalBytes;
  ascend::Mover(core, kLoad, Pipe::kMte1).copy(sides);
}

void issue_turn(LocalRef to, LocalRef from, AscendC::LoadData2dTransposeParams params) {
  Core& core = Core::current();
  if (!runs_on(core, kTurn, CoreKind::kCube) || params.repeatTimes == 0) return;
  require_matrix_input(kTurn, to);
  require_space(kTurn, "its source", from, Space::kL1);
  turn_squares(core, kTurn, to, from, params);
}

}  // namespace

void load_fractals(LocalRef to, LocalRef from, AscendC::LoadData2DParams params) {
  Core::current().issue_cached<issue_load>(to, from, params);
}

void load_fractals(LocalRef to, GlobalRef from, AscendC::LoadData2DParams params) {
  Core& core = Core::current();
  if (!runs_on(core, kLoad, CoreKind::kCube) || params.repeatTimes == 0) return;
  if (!is_matrix_input(to)) require_space(kLoad, "its destination", to, Space::kL1);
  if (params.ifTranspose) warn("LoadData ignores ifTranspose when it reads global memory");
  const Axis bytes(kFractalBytes, 1);
  from.data = static_cast<std::byte*>(from.data) + params.startIndex * kFractalBytes;
  from.type = DType::kU8;
  ascend::Mover(core, kLoad, Pipe::kMte2)
      .copy({loaded_operand(core, kLoad, to.as(DType::kU8), {repeats_written(params), bytes}),
             operand_of(from, Use::kRead, {repeats_read(params, kFractalBytes), bytes})});
}

void load_turned_squares(LocalRef to, LocalRef from, AscendC::LoadData2dTransposeParams params) {
  Core::current().issue_cached<issue_turn>(to, from, params);
}

void fill_blocks_with_bits(const char* call, LocalRef to, AscendC::InitConstValueParams<std::uint32_t> params) {
  Core& core = Core::current();
  if (!runs_on(core, call, CoreKind::kCube) || params.repeatTimes == 0) return;
  if (params.blockNum == 0) return warn(fmt::format("{} does nothing, because its blockNum is 0", call));
  const bool in_l0 = is_matrix_input(to);
  if (!in_l0) require_space(call, "its destination", to, Space::kL1);
  const std::int64_t block = in_l0 ? kFractalBytes : kBlockBytes;
  const std::int64_t size = to.element_size();
  ascend::Mover(core, call, in_l0 ? Pipe::kMte1 : Pipe::kMte2)
      .fill(loaded_operand(core, call, to,
                           {{params.repeatTimes, (params.blockNum + params.dstGap) * block},
                            {params.blockNum * block / size, size}}),
            params.initValue);
}

}  // namespace tilehost::ascendc
