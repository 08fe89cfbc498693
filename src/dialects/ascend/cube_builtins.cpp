#include "tilehost/dialects/ascend/cube_builtins.hpp"

#include <fmt/core.h>

#include "tilehost/device/finding.hpp"
#include "tilehost/dialects/ascend/img2col.hpp"
#include "tilehost/dialects/ascend/sums_copy.hpp"
#include "tilehost/numeric/integers.hpp"

namespace tilehost::ascend {

void set_matrix_batch(std::uint64_t config) {
  const auto field = [config](int index) { return numeric::bit_field(config, 16 * index, 16); };
  device::Core::current().registers<SumsBatch>() = {field(0), field(1), field(2)};
}

void builtins::set_padding(std::uint64_t bits) {
  device::Core::current().registers<PaddingRegisters>().bits[0] = static_cast<std::uint32_t>(bits);
}

void copy_sums_to_global(const SumsToGlobal& copy) {
  device::Core& core = device::Core::current();
  copy_sums(core,
            {.name = "copy_matrix_cc_to_gm",
             .to = copy.to,
             .to_type = copy.to_type,
             .from = copy.from,
             .from_type = copy.from_type,
             .rows = copy.rows,
             .cols = copy.cols,
             .to_pitch = copy.to_pitch,
             .from_rows = copy.from_rows,
             .batch = core.registers<SumsBatch>(),
             .mode = copy.mode,
             .relu = copy.relu,
             .unit_flag = copy.unit_flag,
             .split_channels = copy.split_channels,
             .row_major = copy.row_major},
            0, copy.cols);
}

void issue_raw_mad(Mad mad, bool from_bias, bool from_zero) {
  if (from_bias && !from_zero) device::fail_constraint(fmt::format("{} with a bias is not implemented", mad.name));
  mad.start = from_zero ? Mad::kZero : Mad::kSums;
  issue_mad(mad);
}

}  // namespace tilehost::ascend
