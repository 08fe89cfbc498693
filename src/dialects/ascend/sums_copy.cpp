#include "tilehost/dialects/ascend/sums_copy.hpp"

#include <fmt/core.h>

#include "tilehost/device/finding.hpp"
#include "tilehost/dialects/ascend/transfer.hpp"

namespace tilehost::ascend {
namespace {

using numeric::DType;

constexpr std::int64_t kFractalColumns = 16;
constexpr std::int64_t kFractalRowBytes = 64;

bool mode_fits(std::uint64_t mode, DType from, DType to) {
  if (mode == NoQuant) return from == to;
  if (mode > QF162S16_PRE) return false;
  const ModeTypes types = types_of(static_cast<QuantMode_t>(mode));
  return types.from == from && types.to == (to == DType::kU8 ? DType::kI8 : to) && !numeric::is_packed_pair(to);
}

}  // namespace

void copy_sums(device::Core& core, const SumsCopy& copy, std::int64_t first, std::int64_t count) {
  if (!mode_fits(copy.mode, copy.from_type, copy.to_type)) {
    device::fail_constraint(fmt::format("{}: the quantization mode is not one that is implemented from {} to {}",
                                        copy.name, name_of(copy.from_type), name_of(copy.to_type)));
  }
  const SumsBatch batch = copy.row_major ? copy.batch : SumsBatch();
  const std::int64_t size = numeric::size_of(copy.to_type);
  const std::int64_t width = size == 1 || copy.split_channels ? kBlockBytes / size : kFractalColumns;
  const auto issue = [&](std::int64_t from_col, std::int64_t cols, std::int64_t row_width, std::int64_t skipped) {
    const engine::Axis read(cols, 4, kFractalColumns, copy.from_rows * kFractalRowBytes);
    const engine::Axis written(cols, size, copy.row_major ? 0 : width, copy.to_pitch * kBlockBytes);
    const engine::View sums(
        core.address(device::Space::kL0C, copy.from) + read.offset(from_col), copy.from_type,
        {{batch.count, batch.from_fractals * kFractalColumns * kFractalRowBytes}, {copy.rows, kFractalRowBytes}, read});
    const engine::View to(static_cast<std::byte*>(copy.to) + written.offset(from_col), copy.to_type,
                          {{batch.count, batch.to_elements * size}, {copy.rows, row_width * size}, written});
    issue_fixpipe(core, copy.name, {to, copy.space, device::Use::kWrite}, sums,
                  {.quantize = quantize_of(static_cast<QuantMode_t>(copy.mode)),
                   .relu = copy.relu,
                   .atomic_add = copy.atomic.has_value(),
                   .unit_flag = copy.unit_flag},
                  {copy.atomic.value_or(engine::MapOp::kAdd), skipped, copy.saturates});
  };
  // Fractals of bytes merge in pairs, and an odd one at the end stays 16 wide.
  const bool has_odd = size == 1 && !copy.row_major && round_up(count, kFractalColumns) % width != 0;
  const std::int64_t paired = has_odd ? count / width * width : count;
  if (paired > 0) issue(first, paired, copy.row_major ? copy.to_pitch : width, 0);
  if (has_odd) issue(first + paired, count - paired, kFractalColumns, paired);
}

}  // namespace tilehost::ascend
