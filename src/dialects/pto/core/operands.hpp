// Descriptors as device operands. For the library's own sources; kernels never include this.
#pragma once

#include <cstdint>

#include "tilehost/device/core.hpp"
#include "tilehost/device/finding.hpp"
#include "tilehost/dialects/ascend/transfer.hpp"
#include "tilehost/dialects/pto/core/descriptors.hpp"

namespace tilehost::pto {

using ascend::is_a5;
using device::Core;
using device::Dataflow;
using device::Operand;
using device::Overlap;
using device::Pipe;
using device::Space;
using device::Use;

// `Call(arguments...)` through the core's instruction cache. A tile is known there
// by the address of its layout, so that must be its type's own and not a temporary.
template <auto Call, typename... Arguments>
[[gnu::always_inline]] inline void issue_cached(Arguments... arguments) {
  Core::current().issue_cached<Call>(arguments...);
}

struct TileAxes {
  engine::Axis rows;
  engine::Axis cols;
};

TileAxes boxed_axes(TileRef tile);

// The valid region. Fractals are tiled axes; those of a compact tile are as far apart as its valid shape needs.
inline TileAxes axes_of(TileRef tile) {
  const TileLayout& layout = tile.layout();
  if (layout.boxed()) return boxed_axes(tile);
  const std::int64_t size = layout.element_size();
  if (layout.row_major) return {{tile.rows(), layout.cols * size}, {tile.cols(), size}};
  return {{tile.rows(), size}, {tile.cols(), layout.rows * size}};
}

// Reports a tile that never met TASSIGN, and places it at 0.
std::uint32_t report_unassigned();

inline std::byte* base_of(const Core& core, Space space, std::uint32_t address) {
  return core.address(space, address == TileRef::kUnassigned ? report_unassigned() : address);
}

inline std::byte* base_of(const Core& core, TileRef tile) { return base_of(core, tile.layout().space, tile.address()); }

// `rows` by `cols` elements from the tile's first, whatever its valid shape.
inline Operand operand_of(const Core& core, TileRef tile, Use use, std::int64_t rows, std::int64_t cols) {
  Operand operand;
  operand.space = tile.layout().space;
  operand.use = use;
  operand.view.base = base_of(core, tile);
  operand.view.type = tile.type();
  operand.view.rank = 2;
  const TileAxes axes = axes_of(tile);
  operand.view.axes[0] = {rows, axes.rows.stride, axes.rows.tile, axes.rows.tile_stride};
  operand.view.axes[1] = {cols, axes.cols.stride, axes.cols.tile, axes.cols.tile_stride};
  return operand;
}

// The valid region, as [rows, cols].
inline Operand operand_of(const Core& core, TileRef tile, Use use) {
  return operand_of(core, tile, use, tile.rows(), tile.cols());
}

// The first `count` elements in storage order.
inline Operand flat_operand(const Core& core, TileRef tile, Use use, std::int64_t count) {
  return {engine::View::dense(base_of(core, tile), tile.type(), count), tile.layout().space, use};
}

// All five dimensions.
inline Operand operand_of(const GlobalRef& tensor, Use use) {
  Operand operand;
  operand.space = Space::kGlobal;
  operand.use = use;
  operand.view.base = static_cast<std::byte*>(tensor.data);
  operand.view.type = tensor.type;
  for (int dim = 0; dim < 5; ++dim)
    operand.view.append({tensor.shape[dim], tensor.stride[dim] * numeric::size_of(tensor.type)});
  return operand;
}

Operand operand_of(const Core& core, const ConvRef& tile, Use use);

}  // namespace tilehost::pto
