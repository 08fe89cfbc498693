#include "tilehost/dialects/pto/cube/acc_transfer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tilehost/device/settings.hpp"
#include "tilehost/dialects/ascend/fixpipe.hpp"
#include "tilehost/dialects/ascend/transfer.hpp"
#include "tilehost/dialects/pto/core/operands.hpp"
#include "tilehost/dialects/pto/cube/surprises.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::pto {
namespace {

using engine::Axis;
using engine::View;

// Where the rows and columns of a product lie in a tensor. In an image layout a row is a pixel and a column a channel.
TileAxes axes_in_tensor(const GlobalRef& tensor, std::int64_t rows, std::int64_t cols) {
  const std::int64_t size = numeric::size_of(tensor.type);
  const auto& shape = tensor.shape;
  const auto stride = [&](int dim) { return tensor.stride[dim] * size; };
  // Groups of `width` channels, each a dense run of `pixels` rows. As on the device, a batch is one long image.
  const auto groups = [&](std::int64_t width, std::int64_t pixels) {
    return TileAxes{{rows, width * size}, {cols, size, width, pixels * width * size}};
  };
  const auto per_row = [&](int outer, int inner) {
    return tensor.stride[outer] / std::max<std::int64_t>(tensor.stride[inner], 1);
  };
  switch (tensor.layout) {
    case Layout::NZ:
      return groups(shape[4], shape[2] * shape[3]);
    case Layout::NC1HWC0:
      return groups(shape[4], shape[0] * per_row(1, 3));
    case Layout::NDC1HWC0:
      return groups(tensor.type == DType::kI32 ? 16 : 32 / size, shape[0] * per_row(2, 4));
    case Layout::NCHW:
      return {{rows, size}, {cols, stride(2)}};
    case Layout::NCDHW:
      return {{rows, size}, {cols, stride(1)}};
    default:
      return {{rows, stride(3)}, {cols, size}};
  }
}

struct Window {
  std::int64_t row;
  std::int64_t col;
  std::int64_t rows;
  std::int64_t cols;
};

Operand window_of(const Core& core, const char* name, TileRef tile, Window window, Use use) {
  Operand operand = operand_of(core, tile, use, window.rows, window.cols);
  const Axis& across = operand.view.axes[1];
  if (across.tile != 0 && window.col % across.tile != 0) {
    device::fail_constraint(
        fmt::format("{}: column {} does not start a fractal, which is {} columns wide", name, window.col, across.tile));
  }
  operand.view.base += operand.view.axes[0].offset(window.row) + across.offset(window.col);
  return operand;
}

// Whether a transfer spaces its source's fractals by the valid rows, as a product does, rather than by the capacity.
bool reads_compactly(const TileLayout& source, const TileLayout& target, Placing placing) {
  if (placing.kind == Placing::kExtract)
    return target.space == Space::kUnified && source.compact == CompactMode::Normal;
  return !target.boxed() && (placing.kind == Placing::kInsert || !placing.fixed_partial_rows);
}

// Moves a Vec operand into the unified buffer of one of this block's vector cores.
void hand_to_vector_core(Core& core, const char* name, Operand& operand, int sub_block) {
  if (core.kind() == device::CoreKind::kEither && sub_block == 0) return;
  const device::CoreRange cores = core.block_cores(device::CoreKind::kVector);
  if (core.kind() != device::CoreKind::kCube || sub_block >= cores.count) {
    device::fail_constraint(fmt::format("{} from Acc to Vec must run on the cube core of a mixed kernel", name));
  }
  operand.owner = &core.peer(cores.first + sub_block);
  operand.view.base =
      operand.owner->address(Space::kUnified, 0) + (operand.view.base - core.address(Space::kUnified, 0));
}

// The fix pipe reads whole fractals, so a part that starts inside one is copied in two steps. Nothing is converted.
void copy_columns(Core& core, const char* name, const Operand& to, const Operand& sums, std::int64_t first,
                  bool unit_flag) {
  const std::int64_t cols = to.view.axes[1].extent;
  const std::int64_t head = std::min(cols, CeilAlignment(first, ACC_C0_SIZE) - first);
  for (const auto& [col, count] : {std::pair<std::int64_t, std::int64_t>{0, head}, {head, cols - head}}) {
    if (count == 0) continue;
    const ascend::Sides sides = {ascend::slice(to, 1, col, count), ascend::slice(sums, 1, first + col, count)};
    core.issue({name, Pipe::kFix, Dataflow::kMove, Overlap::kNone, unit_flag ? device::kUnitFlag : device::Interlock()},
               sides, [](const Operand* all) { engine::copy(all[0].view, all[1].view); });
  }
}

// The same matrix `count` times, `step` bytes apart.
View repeated(const View& matrix, std::int64_t count, std::int64_t step) {
  return {matrix.base, matrix.type, {{count, step}, matrix.axes[0], matrix.axes[1]}};
}

}  // namespace

std::int64_t elements_of(DType type, std::int64_t values) {
  if (!numeric::is_packed_pair(type)) return values;
  if (values % 2 != 0)
    device::fail_constraint(fmt::format("4-bit output needs an even number of columns, not {}", values));
  return values / 2;
}

void set_quant_tile(TileRef scaling, std::uint32_t column) {
  ascend::set_quant_vector(assigned_address(scaling) + column * sizeof(std::uint64_t));
}

void store_accumulator(const char* name, GlobalRef dst, TileRef src, FixpipeOptions options) {
  Core& core = Core::current();
  if (options.quantize == Quantize::kVector && !is_a5(core)) core.barrier(Pipe::kFix);
  const TileAxes axes = axes_in_tensor(dst, src.rows(), elements_of(dst.type, src.cols()));
  View sums = operand_of(core, src, Use::kRead).view;
  if (device::settings().check) warn_of_sum_pitch(name, src, sums.axes[1]);
  View results(dst.data, dst.type, {axes.rows, axes.cols});
  if (dst.layout == Layout::NHWC && dst.shape[0] > 1) {
    // Each further matrix lies as many columns on in the accumulator as the tensor has channels.
    results = repeated(results, dst.shape[0], dst.stride[0] * results.element_size());
    sums = repeated(sums, dst.shape[0], sums.axes[1].tile_stride / ACC_C0_SIZE * dst.shape[4]);
  }
  ascend::issue_fixpipe(core, name, {results, Space::kGlobal, Use::kWrite}, sums, options);
}

void move_accumulator(const char* name, TileRef dst, TileRef src, Placing placing, AccToVecMode mode,
                      FixpipeOptions options) {
  Core& core = Core::current();
  const bool extracts = placing.kind == Placing::kExtract;
  const bool splits = mode == AccToVecMode::DualModeSplitM || mode == AccToVecMode::DualModeSplitN;
  const TileLayout& target = dst.layout();
  // Fractals move whole, and an extraction rounds its rows up to 32 bytes.
  const TileRef sized = extracts && !splits ? dst : src;
  const std::int64_t width = target.boxed()                 ? target.box_cols
                             : extracts && target.row_major ? 32 / target.element_size()
                                                            : 1;
  const std::int64_t rows = target.boxed() && !extracts ? src.layout().rows : sized.rows();
  const std::int64_t cols = CeilAlignment(elements_of(target.type, sized.cols()), width);
  Window from{extracts ? placing.row : 0, extracts ? placing.col : 0, rows,
              numeric::is_packed_pair(target.type) ? 2 * cols : cols};
  Window to{extracts ? 0 : placing.row, extracts ? 0 : placing.col, rows, cols};

  TileLayout source = src.layout();
  source.compact = reads_compactly(source, target, placing) ? CompactMode::Normal : CompactMode::Null;
  src = TileRef(&source, src.address(), src.rows(), src.cols());
  if (device::settings().check) warn_of_sum_pitch(name, src, axes_of(src).cols);

  const auto transfer = [&](int sub_block) {
    Operand destination = window_of(core, name, dst, to, Use::kWrite);
    if (destination.space == Space::kUnified) hand_to_vector_core(core, name, destination, sub_block);
    ascend::issue_fixpipe(core, name, destination, window_of(core, name, src, from, Use::kRead).view, options);
  };
  if (mode == AccToVecMode::DualModeSplitM) {
    to.rows = from.rows = (rows + 1) / 2;
    transfer(0);
    from.row += from.rows;
    to.rows = from.rows = rows / 2;
    transfer(1);
  } else if (mode == AccToVecMode::DualModeSplitN && placing.odd) {
    to.cols = from.cols = (cols + 1) / 2;
    transfer(0);
    Operand second = operand_of(core, dst, Use::kWrite, rows, cols / 2);
    hand_to_vector_core(core, name, second, 1);
    copy_columns(core, name, second, operand_of(core, src, Use::kRead), from.cols, options.unit_flag);
  } else if (mode == AccToVecMode::DualModeSplitN) {
    if (from.cols % 32 != 0) {
      device::fail_constraint(
          fmt::format("{}: DualModeSplitN needs a multiple of 32 columns, not {}", name, from.cols));
    }
    to.cols = from.cols /= 2;
    transfer(0);
    from.col += from.cols;
    transfer(1);
  } else {
    transfer(mode == AccToVecMode::SingleModeVec1 ? 1 : 0);
  }
}

}  // namespace tilehost::pto
