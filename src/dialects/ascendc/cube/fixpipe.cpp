#include "tilehost/dialects/ascendc/cube/fixpipe.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tilehost/dialects/ascend/atomic_mode.hpp"
#include "tilehost/dialects/ascend/sums_copy.hpp"
#include "tilehost/dialects/ascendc/cube/copies.hpp"
#include "tilehost/dialects/ascendc/cube/unit_flags.hpp"
#include "tilehost/dialects/ascendc/vector/state.hpp"

namespace tilehost::ascendc {
namespace {

using ascend::Quantize;
using ascend::SumsCopy;

constexpr std::int64_t kMaxColumns = 4095;
// As many parameters as the fix pipe's buffer holds.
constexpr std::int64_t kScaleColumns = 256;

// Both calls come to this, with `copy` lacking only its two sides and its atomic mode.
void complete(Core& core, SumsCopy& copy, SumsTarget to, LocalRef from, std::uint8_t unit_flag) {
  const char* call = copy.name;
  require_space(call, "its source", from, Space::kL0C);
  check_alignment(call, "its source", from, kSumRowBytes);
  if (copy.cols > kMaxColumns) {
    device::report_constraint(fmt::format("{} is given an nSize of {}; the limit is {}", call, copy.cols, kMaxColumns));
  }
  if (copy.to_pitch == 0) device::report_constraint(fmt::format("{} is given a dstStride of 0", call));
  if (copy.split_channels && (copy.row_major || to.local || to.local.type() != DType::kF32 || unit_flag != 0)) {
    device::report_constraint(
        fmt::format("{} splits channels only in an NZ store of float to global memory, with no unitFlag", call));
    copy.split_channels = false;
  }
  copy.from = from.address();
  copy.from_type = from.type();
  copy.to_type = to.local.type();
  copy.saturates = core.registers<VectorState>().saturates_floats;
  copy.unit_flag = unit_flag != 0;
  if (to.data == nullptr) {
    if (to.local.space() != Space::kL1) fail_buffer_path(call, to.local, from);
    if (copy.to_type == copy.from_type) {
      device::fail_constraint(fmt::format("{} to L1 must convert to a narrower type on dav-2201", call));
    }
    if (copy.row_major) {
      warn(fmt::format("{} is asked for rows, but writes L1 only as NZ fractals on dav-2201", call));
      copy.row_major = false;
    }
    copy.space = Space::kL1;
    copy.to = core.address(Space::kL1, to.local.address());
  } else {
    copy.to = to.data;
    if (const ascend::DmaAtomic& atomic = core.registers<ascend::DmaAtomic>(); atomic.type) {
      if (*atomic.type != copy.to_type) {
        device::fail_constraint(fmt::format("{} stores {} elements, but atomic stores are on for {}", call,
                                            name_of(copy.to_type), name_of(*atomic.type)));
      }
      copy.atomic = atomic.op;
    }
  }
  if (!copy.row_major) copy.batch = {};
  for (std::int64_t matrix = 0; unit_flag != 0 && matrix < copy.batch.count; ++matrix) {
    pass_unit_flags(core, call, Use::kRead, unit_flag,
                    {copy.from + matrix * copy.batch.from_fractals * kSumFractalBytes, copy.rows, copy.cols,
                     copy.from_rows * kSumRowBytes});
  }
}

// The parameters pass through the start of the fix pipe's buffer, as many at a time as fit.
void copy_with_scales(Core& core, const SumsCopy& copy, LocalRef scales) {
  if (!scales) device::fail_constraint("Fixpipe needs a tensor of parameters for a quantPre that starts with V");
  require_space(copy.name, "its quantization parameters", scales, Space::kL1);
  const LocalRef table = LocalRef(TPosition::C2PIPE2GM, 0, 0).as(DType::kU64);
  ascend::set_quant_vector(0);
  for (std::int64_t first = 0; first < copy.cols; first += kScaleColumns) {
    const Axis columns(std::min(kScaleColumns, copy.cols - first), sizeof(std::uint64_t));
    core.barrier(Pipe::kFix);
    ascend::Mover(core, copy.name, Pipe::kFix)
        .copy({operand_of(core, copy.name, table, Use::kWrite, {columns}),
               operand_of(core, copy.name, scales.from(first * columns.stride), Use::kRead, {columns})});
    core.barrier(Pipe::kFix);
    ascend::copy_sums(core, copy, first, columns.extent);
  }
}

}  // namespace

void run_fixpipe(SumsTarget to, LocalRef from, LocalRef scales, bool row_major, AscendC::FixpipeParamsV220 params) {
  Core& core = Core::current();
  if (!runs_on(core, "Fixpipe", CoreKind::kCube) || params.mSize == 0 || params.nSize == 0 || params.ndNum == 0) return;
  SumsCopy copy = {.name = "Fixpipe",
                   .rows = params.mSize,
                   .cols = params.nSize,
                   .to_pitch = params.dstStride,
                   .from_rows = params.srcStride,
                   .batch = {params.ndNum, params.srcNdStride, params.dstNdStride},
                   .mode = params.quantPre,
                   .relu = params.reluEn,
                   .split_channels = params.isChannelSplit,
                   .row_major = row_major};
  complete(core, copy, to, from, params.unitFlag);
  const Quantize quantize = ascend::quantize_of(params.quantPre);
  if (quantize == Quantize::kVector) return copy_with_scales(core, copy, scales);
  if (quantize == Quantize::kScalar) ascend::set_quant_scalar(params.deqScalar);
  ascend::copy_sums(core, copy, 0, copy.cols);
}

void copy_from_sums(SumsTarget to, LocalRef from, AscendC::DataCopyCO12DstParams params) {
  Core& core = Core::current();
  if (!runs_on(core, "DataCopy", CoreKind::kCube) || params.mSize == 0 || params.nSize == 0) return;
  if (params.reluPre > 1 || params.clipReluPre != 0 || params.eltWiseOp != 0) {
    device::fail_constraint("DataCopy: clipReluPre, eltWiseOp and a reluPre above 1 are not available on dav-2201");
  }
  SumsCopy copy = {.name = "DataCopy",
                   .rows = params.mSize,
                   .cols = params.nSize,
                   .to_pitch = params.dstStride,
                   .from_rows = params.srcStride,
                   .batch = core.registers<ascend::SumsBatch>(),
                   .mode = params.quantPre,
                   .relu = params.reluPre != 0,
                   .split_channels = params.channelSplit,
                   .row_major = params.nz2ndEn};
  complete(core, copy, to, from, params.unitFlag);
  ascend::copy_sums(core, copy, 0, copy.cols);
}

void configure_fixpipe(LocalRef scales, bool clear_flags) {
  constexpr const char* kCall = "SetFixPipeConfig";
  Core& core = Core::current();
  if (!runs_on(core, kCall, CoreKind::kCube)) return;
  if (clear_flags) clear_unit_flags(core);
  if (clear_flags && scales.space() != Space::kScaling) return;
  require_space(kCall, "its parameters", scales, Space::kScaling);
  // The vendor's examples put nothing else between the copy of the parameters and their use.
  core.barrier(Pipe::kFix);
  ascend::set_quant_vector(scales.address());
}

}  // namespace tilehost::ascendc

namespace AscendC {

void SetFixpipePreQuantFlag(uint64_t packed) { tilehost::ascend::set_quant_scalar(packed); }

void SetFixpipeNz2ndFlag(uint16_t matrices, uint16_t src_fractals, uint16_t dst_elements) {
  detail::Core::current().registers<tilehost::ascend::SumsBatch>() = {matrices, src_fractals, dst_elements};
}

}  // namespace AscendC
