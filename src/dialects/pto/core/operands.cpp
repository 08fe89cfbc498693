#include "tilehost/dialects/pto/core/operands.hpp"

#include <fmt/core.h>

#include <cstring>

#include "tilehost/dialects/pto/core/constants.hpp"
#include "tilehost/dialects/pto/core/debug.hpp"
#include "tilehost/engine/layouts.hpp"

namespace tilehost::pto {
namespace {

std::byte* element_at(std::uint32_t address, std::uint32_t index, std::uint32_t size, Use use) {
  Core& core = Core::current();
  std::byte* element = base_of(core, Space::kUnified, address) + std::size_t{index} * size;
  core.access_scalar(Space::kUnified, element, size, use);
  return element;
}

}  // namespace

TileAxes boxed_axes(TileRef tile) {
  const TileLayout& layout = tile.layout();
  const std::int64_t size = layout.element_size();
  const std::int64_t box_rows = layout.box_rows;
  const std::int64_t box_cols = layout.box_cols;
  std::int64_t rows = layout.rows;
  std::int64_t cols = layout.cols;
  // A single row, as TGEMV takes it, is contiguous.
  if (rows == 1 && layout.box == SLayout::RowMajor && layout.space != Space::kL0C) {
    return {{tile.rows(), cols * size}, {tile.cols(), size}};
  }
  if (layout.compact == CompactMode::Normal && layout.space != Space::kL1 && layout.space != Space::kUnified) {
    rows = CeilAlignment(tile.rows(), box_rows);
    cols = CeilAlignment(tile.cols(), box_cols);
  }
  const std::int64_t box_bytes = box_rows * box_cols * size;
  if (layout.box == SLayout::RowMajor) {
    // NZ: the boxes of a column are stacked, so its rows are evenly spaced.
    if (!layout.row_major)
      return {{tile.rows(), box_cols * size}, {tile.cols(), size, box_cols, rows * box_cols * size}};
    return {{tile.rows(), box_cols * size, box_rows, cols * box_rows * size}, {tile.cols(), size, box_cols, box_bytes}};
  }
  if (layout.row_major) return {{tile.rows(), size, box_rows, cols * box_rows * size}, {tile.cols(), box_rows * size}};
  return {{tile.rows(), size, box_rows, box_bytes}, {tile.cols(), box_rows * size, box_cols, rows * box_cols * size}};
}

std::uint32_t report_unassigned() {
  device::report_constraint("a tile is used before TASSIGN gave it an address");
  return 0;
}

Operand operand_of(const Core& core, const ConvRef& tile, Use use) {
  engine::View shape;
  for (int dim = 0; dim < tile.rank; ++dim) shape.append({tile.shape[dim], 0});
  return {packed_like(base_of(core, tile.space, tile.address), tile.type, shape), tile.space, use};
}

std::uint64_t read_element(std::uint32_t address, std::uint32_t index, std::uint32_t size) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, element_at(address, index, size, Use::kRead), size);
  return bits;
}

void write_element(std::uint32_t address, std::uint32_t index, std::uint32_t size, std::uint64_t bits) {
  std::memcpy(element_at(address, index, size, Use::kWrite), &bits, size);
}

std::uint32_t address_in(TileRef tile, std::int64_t row, std::int64_t col) {
  if (tile.address() == TileRef::kUnassigned) return TileRef::kUnassigned;
  const TileAxes axes = axes_of(tile);
  return TileRef::offset_of(tile.address() + axes.rows.offset(row) + axes.cols.offset(col));
}

void fail_assertion(const char* condition, const char* message) {
  device::fail_constraint(fmt::format("PTO_ASSERT({}) failed. {}", condition, message));
}

}  // namespace tilehost::pto
