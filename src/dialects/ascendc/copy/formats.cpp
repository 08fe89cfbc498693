// Copies that change the layout: to and from fractals, and between slices.
#include <fmt/core.h>

#include "tilehost/dialects/ascendc/copy/cached_transfer.hpp"

namespace tilehost::ascendc {
namespace {

constexpr const char* kCall = "DataCopy";

// Appends an axis for each dimension, and moves to the first element.
void select(engine::View& view, const Slices& slices, std::uint32_t rank) {
  const std::int64_t size = view.element_size();
  std::int64_t step = size;
  view.rank = static_cast<int>(rank);
  for (std::uint32_t dim = 0; dim < rank; ++dim) {
    const AscendC::SliceInfo& slice = slices.dims[dim];
    const std::int64_t run = dim == 0 ? slice.burstLen * kBlockBytes / size : slice.burstLen;
    const std::int64_t period = run + slice.stride;
    const std::int64_t covered = std::int64_t{slice.endIndex} - slice.startIndex + 1 + slice.stride;
    if (run == 0 || covered < period || (dim > 0 && run != 1)) {
      device::fail_constraint(fmt::format("DataCopy: the slice of dimension {} {}", dim,
                                          covered < period ? "ends before its first burst does"
                                          : dim == 0       ? "has a burstLen of 0"
                                                           : "needs a burstLen of 1"));
    }
    if (dim == 0 && covered % period != 0) {
      device::report_constraint("DataCopy: the slice of dimension 0 does not end where a burst does");
    }
    view.base += slice.startIndex * step;
    view.axes[rank - 1 - dim] = dim == 0 ? engine::Axis(covered / period * run, size, run, period * size)
                                         : engine::Axis(covered / period, period * step);
    const std::int64_t extent = slice.shapeValue != 0 ? slice.shapeValue : slices.shape.shape[dim];
    if (extent == 0 && dim + 1 < rank) {
      device::fail_constraint(fmt::format("DataCopy: dimension {} has neither a shapeValue nor a ShapeInfo", dim));
    }
    step *= extent;
  }
}

void issue_fractals(LocalRef to, GlobalRef from, AscendC::Nd2NzParams params) {
  const Dma dma(kCall, Direction::kLoad, to);
  if (!dma.runs_here()) return;
  dma.limit("ndNum", params.ndNum, kMaxBursts);
  dma.limit("nValue", params.nValue, 16384);
  dma.limit("dstNzC0Stride", params.dstNzC0Stride, 16384);
  dma.limit("dstNzNStride", params.dstNzNStride, 16384);
  const std::int64_t size = to.element_size();
  const std::int64_t per_block = kBlockBytes / size;
  const DType type = numeric::bits_of_size(to.element_size());
  const Operand fractals = dma.on_chip(type, {{params.ndNum, params.dstNzMatrixStride * size},
                                              {params.nValue, params.dstNzNStride * kBlockBytes},
                                              {params.dValue, size, per_block, params.dstNzC0Stride * kBlockBytes}});
  if (fractals.view.count() == 0) return;
  dma.move(fractals, dma.in_global(from.data, type,
                                   {{params.ndNum, params.srcNdMatrixStride * size},
                                    {params.nValue, params.srcDValue * size},
                                    {params.dValue, size}}));
  if (const std::int64_t used = params.dValue % per_block; used != 0) {
    dma.fill(ascend::slice(fractals, 2, params.dValue, per_block - used), 0);
  }
}

}  // namespace

void load_as_fractals(LocalRef to, GlobalRef from, AscendC::Nd2NzParams params) {
  Core::current().issue_cached<issue_fractals>(to, from, params);
}

void store_from_fractals(GlobalRef to, LocalRef from, AscendC::Nz2NdParamsFull params) {
  const Dma dma(kCall, Direction::kStore, from);
  if (!dma.runs_here()) return;
  // Whatever the element type, these fractals are 16 elements wide.
  constexpr std::int64_t kWidth = 16;
  dma.limit("ndNum", params.ndNum, kMaxBursts);
  if (params.dValue % kWidth != 0) {
    device::report_constraint(fmt::format("DataCopy is given a dValue of {}, not a multiple of 16", params.dValue));
  }
  const std::int64_t size = from.element_size();
  const std::int64_t cols = params.dValue / kWidth * kWidth;
  dma.move(
      dma.on_chip(from.type(), {{params.ndNum, params.srcNdMatrixStride * kWidth * kWidth * size},
                                {params.nValue, kWidth * size},
                                {cols, size, kWidth, params.srcNStride * kWidth * size}}),
      dma.in_global(
          to.data, from.type(),
          {{params.ndNum, params.dstNdMatrixStride * size}, {params.nValue, params.dstDStride * size}, {cols, size}}));
}

void copy_slices(Direction direction, LocalRef local, GlobalRef global, const Slices& on_chip, const Slices& in_global,
                 std::uint32_t rank) {
  const Dma dma(kCall, direction, local);
  if (!dma.runs_here()) return;
  if (rank == 0 || rank > AscendC::K_MAX_DIM) {
    device::fail_constraint(fmt::format("DataCopy is given slices of {} dimensions; the range is 1 to 8", rank));
  }
  Operand near = dma.on_chip(local.type(), {});
  Operand far = dma.in_global(global.data, local.type(), {});
  select(near.view, on_chip, rank);
  select(far.view, in_global, rank);
  for (std::uint32_t axis = 0; axis < rank; ++axis) {
    if (near.view.axes[axis].extent == far.view.axes[axis].extent) continue;
    device::fail_constraint(fmt::format("DataCopy: in dimension {}, the slices pick {} on chip and {} in global memory",
                                        rank - 1 - axis, near.view.axes[axis].extent, far.view.axes[axis].extent));
  }
  dma.move(near, far);
}

}  // namespace tilehost::ascendc
