#include "tilehost/dialects/pto/convert/microscale.hpp"

#include <algorithm>

#include "tilehost/dialects/pto/convert/operands.hpp"
#include "tilehost/engine/layouts.hpp"
#include "tilehost/engine/microscale.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::pto {
namespace {

using engine::kMxGroup;
using engine::View;

std::int64_t groups_in(std::int64_t count) { return numeric::divide_up(count, kMxGroup); }

// The instruction takes only its address from an output tile; the source's shape decides most row pitches.
PTO_INLINE Operand matrix_at(const Core& core, TileRef tile, DType type, std::int64_t rows, std::int64_t cols,
                             std::int64_t pitch) {
  Operand operand;
  operand.space = tile.layout().space;
  operand.use = Use::kWrite;
  engine::lay_out_matrix(operand.view, base_of(core, tile), type, rows, pitch * size_of(type), cols, size_of(type));
  return operand;
}

}  // namespace

void quantize_microscaled(TileRef dst, TileRef src, TileRef exponents, TileRef maxima, TileRef scaling, TileRef zigzag,
                          MxQuantAlg algorithm, MxExponents order) {
  Core& core = Core::current();
  const bool fp4 = gives_fp4(algorithm);
  const bool ocp = algorithm == MxQuantAlg::OcpMxFp8E4M3 || algorithm == MxQuantAlg::OcpMxFp4E2M1;
  const int axis = order == MxExponents::kAlongRows ? 1 : 0;
  const std::int64_t group_rows = axis == 0 ? groups_in(src.rows()) : src.rows();
  const std::int64_t group_cols = axis == 1 ? groups_in(src.cols()) : src.cols();
  const std::int64_t width = src.layout().cols;
  const bool flat = exponents.layout().rows == 1;
  const std::int64_t group_pitch = axis == 0 ? width : flat ? groups_in(width) : group_cols;
  const auto per_group = [&](TileRef tile, DType type) __attribute__((always_inline)) {
    return matrix_at(core, tile, type, group_rows, group_cols, group_pitch);
  };

  // A row's last group is completed with zeros.
  const std::int64_t cols = axis == 1 ? std::min<std::int64_t>(group_cols * kMxGroup, width) : src.cols();
  const auto bytes_for = [&](std::int64_t values) { return fp4 ? (values + 1) / 2 : values; };
  const DType element_type = fp4 ? DType::kF4E2M1x2 : DType::kF8E4M3;
  // Exponents are taken from bf16 bit patterns, so those are what a 16-bit source leaves behind.
  const DType scaling_type = src.type() == DType::kF32 ? DType::kF32 : DType::kBF16;
  const std::int64_t pitch = axis == 0 && !fp4 ? dst.layout().cols : bytes_for(width);
  Operand operands[6] = {matrix_at(core, dst, element_type, src.rows(), bytes_for(cols), pitch),
                         operand_of(core, src, Use::kRead),
                         per_group(exponents, DType::kF8E8M0),
                         per_group(maxima, ocp ? scaling_type : src.type()),
                         per_group(scaling, scaling_type),
                         per_group(zigzag ? zigzag : exponents, DType::kF8E8M0)};
  if (axis == 1 && !flat) operands[2].view.axes[0].stride = exponents.layout().cols;
  if (order == MxExponents::kDownColumnsInPairs) {
    if (src.rows() % 64 != 0) device::report_constraint("TQUANT: interleaving needs a multiple of 64 valid rows");
    operands[2].view.axes[0] = {group_rows, 1, 2, exponents.layout().cols};
    operands[2].view.axes[1].stride = 2;
  }
  if (zigzag) {
    operands[5].view.axes[0] = {group_rows, 2, 16, 32 * ((group_cols + 1) / 2)};
    operands[5].view.axes[1] = {group_cols, 1, 2, 32};
  }

  const auto body = [axis, ocp, valid_bytes = bytes_for(src.cols()), copies = bool(zigzag)](const Operand* all) {
    const View& rows = all[0].view;
    const auto bytes = [&](std::int64_t first, std::int64_t count) {
      return engine::matrix_at(rows.base + first, rows.type, rows.axes[0].extent, count, rows.axes[0].stride);
    };
    engine::quantize_mx({bytes(0, valid_bytes), all[2].view, all[3].view, all[4].view}, all[1].view, axis,
                        ocp ? engine::MxScale::kFloor : engine::MxScale::kCeiling);
    if (rows.axes[1].extent > valid_bytes) engine::fill(bytes(valid_bytes, rows.axes[1].extent - valid_bytes), 0);
    if (copies) engine::copy(all[5].view, all[2].view);
  };
  core.issue({"TQUANT", Pipe::kVector, Dataflow::kGather, Overlap::kAny}, std::span(operands, zigzag ? 6 : 5), body);
}

}  // namespace tilehost::pto
