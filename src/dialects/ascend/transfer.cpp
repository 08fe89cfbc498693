#include "tilehost/dialects/ascend/transfer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tilehost/device/atomic_store.hpp"
#include "tilehost/device/finding.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::ascend {

using device::Dataflow;
using device::Operand;
using device::Space;
using engine::Axis;

namespace {

// How many of `count` indices from `first` one slice can hold.
std::int64_t slice_length(const Axis& axis, std::int64_t first, std::int64_t count) {
  return axis.tile == 0 || first % axis.tile == 0 ? count : std::min(count, axis.tile - first % axis.tile);
}

// slice() in place.
void cut(Operand& operand, int axis, std::int64_t first, std::int64_t count) {
  const std::int64_t offset = first == 0 ? 0 : operand.view.axes[axis].offset(first);
  operand.view.base += offset;
  operand.view.axes[axis].extent = count;
  // Only the start of the whole is held to its buffer's rule.
  if (offset != 0 && operand.alignment != 1) operand.alignment = offset % kBlockBytes == 0 ? kBlockBytes : 1;
  if (operand.space == Space::kGlobal) operand.alignment = 0;
}

// Rows, columns, then the two bytes of a 2 x 2 square of 4-bit values.
void divide_into_squares(Operand& matrix, bool pairs_cols, Origin origin) {
  const std::int64_t firsts[] = {origin.row, origin.col};
  const int paired = pairs_cols ? 1 : 0;
  const int other = 1 - paired;
  cut(matrix, paired, firsts[paired] / 2, (matrix.view.axes[paired].extent + 1) / 2);
  cut(matrix, other, firsts[other], matrix.view.axes[other].extent);
  const Axis lines = matrix.view.axes[other];
  matrix.view.axes[other] = {(lines.extent + 1) / 2, 2 * lines.stride, lines.tile / 2, lines.tile_stride};
  matrix.view.append({2, lines.stride});
}

}  // namespace

Operand slice(Operand operand, int axis, std::int64_t first, std::int64_t count) {
  cut(operand, axis, first, count);
  return operand;
}

Operand retyped(Operand operand, numeric::DType type) {
  Axis& last = operand.view.axes[operand.view.rank - 1];
  const int before = operand.view.element_size();
  const int after = numeric::size_of(type);
  last = {last.extent * before / after, after, last.tile * before / after, last.tile_stride};
  operand.view.type = type;
  return operand;
}

device::Pipe pipe_between(Space to, Space from) {
  using enum device::Pipe;
  if (from == Space::kGlobal) return kMte2;
  if (from == Space::kUnified && to == from) return kVector;
  if (from == Space::kUnified || to == Space::kGlobal) return kMte3;
  return to == Space::kScaling ? kFix : kMte1;
}

device::Core& owner_of(device::Core& core, Space space, int sub_block) {
  const device::CoreKind kind = core.chip().buffer(space).owner;
  if (core.kind() == kind || core.kind() == device::CoreKind::kEither) return core;
  const device::CoreRange owners = core.block_cores(kind);
  if (sub_block < 0 || sub_block >= owners.count) {
    device::fail_constraint(fmt::format("the transfer needs the {} of {} {}, which this block does not have",
                                        core.chip().buffer(space).name, device::name_of(kind), sub_block));
  }
  return core.peer(owners.first + sub_block);
}

void Mover::copy(const Sides& sides, device::Overlap overlap) const {
  core_.issue_copy(traits(Dataflow::kMove, overlap), sides);
}

void Mover::combine(engine::MapOp op, const Sides& sides) const {
  core_.issue(traits(Dataflow::kLanewise), sides,
              [op](const Operand* all) { device::combine_atomically(op, all[0].view, all[1].view); });
}

void Mover::fill(const Operand& to, std::uint64_t bits) const {
  core_.issue(
      traits(Dataflow::kLanewise), std::span(&to, 1),
      device::Immediate{bits}.bind([](const Operand* all, std::uint64_t value) { engine::fill(all[0].view, value); }));
}

void Mover::pad(const Operand& to, int axis, std::int64_t granule, std::uint64_t bits) const {
  const std::int64_t extent = to.view.axes[axis].extent;
  if (extent % granule != 0) fill(slice(to, axis, extent, granule - extent % granule), bits);
}

void Mover::fill_margins(const Operand& to, Origin kept, std::uint64_t bits) const {
  const auto fill_from = [&](const Operand& part, int axis, std::int64_t first) {
    const Axis& along = part.view.axes[axis];
    while (first < along.extent && part.view.count() > 0) {
      const std::int64_t count = slice_length(along, first, along.extent - first);
      fill(slice(part, axis, first, count), bits);
      first += count;
    }
  };
  fill_from(slice(to, 0, 0, std::min(kept.row, to.view.axes[0].extent)), 1, kept.col);
  fill_from(to, 0, kept.row);
}

void Mover::copy_window(const Sides& sides, Origin to, Origin from) const {
  if ((to.row | to.col | from.row | from.col) == 0) return copy(sides);
  const Axis* const written = sides[0].view.axes;
  const Axis* const read = sides[1].view.axes;
  for (std::int64_t row = 0, rows = 0; row < written[0].extent; row += rows) {
    rows = slice_length(read[0], from.row + row, slice_length(written[0], to.row + row, written[0].extent - row));
    for (std::int64_t col = 0, cols = 0; col < written[1].extent; col += cols) {
      cols = slice_length(read[1], from.col + col, slice_length(written[1], to.col + col, written[1].extent - col));
      copy({slice(slice(sides[0], 0, to.row + row, rows), 1, to.col + col, cols),
            slice(slice(sides[1], 0, from.row + row, rows), 1, from.col + col, cols)});
    }
  }
}

void Mover::turn_nibbles(const Sides& sides, bool to_pairs_cols, Origin to, Origin from) const {
  if (((to.row | to.col | from.row | from.col) & (2 * kBlockBytes - 1)) != 0) {
    device::fail_constraint(
        fmt::format("{}: a transposed window of 4-bit values must start at multiples of 64", name_));
  }
  Sides squares = {sides[0], sides[1]};
  divide_into_squares(squares[0], to_pairs_cols, to);
  divide_into_squares(squares[1], !to_pairs_cols, from);
  core_.issue(traits(Dataflow::kMove), squares,
              [](const Operand* all) { engine::transpose_nibbles(all[0].view, all[1].view); });
}

}  // namespace tilehost::ascend
