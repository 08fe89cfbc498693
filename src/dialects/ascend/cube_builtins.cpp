#include "tilehost/dialects/ascend/cube_builtins.hpp"

#include <fmt/core.h>

#include "tilehost/device/finding.hpp"
#include "tilehost/dialects/ascend/fixpipe.hpp"

namespace tilehost::ascend {
namespace {

using numeric::DType;

constexpr const char* kCopyName = "copy_matrix_cc_to_gm";
constexpr std::int64_t kFractalColumns = 16;
constexpr std::int64_t kFractalRowBytes = 64;

struct MatrixBatch {
  std::int64_t count = 1;
  std::int64_t from_fractals = 0;
  std::int64_t to_elements = 0;
};

bool mode_fits(std::uint64_t mode, DType from, DType to) {
  if (mode == NoQuant) return from == to;
  if (mode > QF162S16_PRE) return false;
  const ModeTypes types = types_of(static_cast<QuantMode_t>(mode));
  return types.from == from && types.to == (to == DType::kU8 ? DType::kI8 : to) && !numeric::is_packed_pair(to);
}

}  // namespace

void set_matrix_batch(std::uint64_t config) {
  const auto field = [&](int index) { return static_cast<std::int64_t>(config >> 16 * index & 0xffff); };
  device::Core::current().registers<MatrixBatch>() = {field(0), field(1), field(2)};
}

void copy_sums_to_global(const SumsToGlobal& copy) {
  if (!mode_fits(copy.mode, copy.from_type, copy.to_type)) {
    device::fail_constraint(fmt::format("{}: the quantization mode is not one that is implemented from {} to {}",
                                        kCopyName, name_of(copy.from_type), name_of(copy.to_type)));
  }
  device::Core& core = device::Core::current();
  const MatrixBatch batch = copy.row_major ? core.registers<MatrixBatch>() : MatrixBatch();
  const std::int64_t size = numeric::size_of(copy.to_type);
  const std::int64_t width = size == 1 || copy.split_channels ? 32 / size : kFractalColumns;
  const engine::View sums(core.address(device::Space::kL0C, copy.from), copy.from_type,
                          {{batch.count, batch.from_fractals * kFractalColumns * kFractalRowBytes},
                           {copy.rows, kFractalRowBytes},
                           {copy.cols, 4, kFractalColumns, copy.from_rows * kFractalRowBytes}});
  const engine::View to(copy.to, copy.to_type,
                        {{batch.count, batch.to_elements * size},
                         {copy.rows, (copy.row_major ? copy.to_pitch : width) * size},
                         {copy.cols, size, copy.row_major ? 0 : width, copy.to_pitch * 32}});
  issue_fixpipe(
      core, kCopyName, {to, device::Space::kGlobal, device::Use::kWrite}, sums,
      {.quantize = quantize_of(static_cast<QuantMode_t>(copy.mode)), .relu = copy.relu, .unit_flag = copy.unit_flag});
}

void issue_raw_mad(Mad mad, bool from_bias, bool from_zero) {
  if (from_bias && !from_zero) device::fail_constraint(fmt::format("{} with a bias is not implemented", mad.name));
  mad.start = from_zero ? Mad::kZero : Mad::kSums;
  issue_mad(mad);
}

}  // namespace tilehost::ascend
