#include "tilehost/dialects/pto/fifo/slots.hpp"

#include <fmt/core.h>

#include "tilehost/dialects/ascend/fixpipe.hpp"
#include "tilehost/dialects/ascend/transfer.hpp"
#include "tilehost/dialects/pto/core/operands.hpp"
#include "tilehost/dialects/pto/move/tile_move.hpp"

namespace tilehost::pto {
namespace {

// A matrix with room for `rows` by `cols`, of which the accumulator fills the start.
engine::View receiver(std::byte* base, Delivery delivery, std::int64_t rows, std::int64_t cols,
                      const engine::View& acc) {
  const std::int64_t size = numeric::size_of(delivery.type);
  const std::int64_t per_element = numeric::is_packed_pair(delivery.type) ? 2 : 1;
  const std::int64_t down = acc.axes[0].extent;
  const std::int64_t across = CeilDivision(acc.axes[1].extent, per_element);
  if (delivery.order == LayoutMode_t::NZ2DN) return {base, delivery.type, {{down, size}, {across, rows * size}}};
  if (delivery.order == LayoutMode_t::NZ2ND)
    return {base, delivery.type, {{down, cols / per_element * size}, {across, size}}};
  const std::int64_t width = size == 1 ? C0_SIZE_BYTE : ACC_C0_SIZE;
  return {base, delivery.type, {{down, width * size}, {across, size, width, rows * width * size}}};
}

}  // namespace

void deliver_to_global(void* slot, TileRef acc, Delivery delivery) {
  Core& core = Core::current();
  const engine::View sums = operand_of(core, acc, Use::kRead).view;
  const Operand to{receiver(static_cast<std::byte*>(slot), delivery, acc.rows(), acc.cols(), sums), Space::kGlobal,
                   Use::kWrite};
  ascend::issue_fixpipe(core, "TPUSH", to, sums, delivery.options);
}

void deliver_to_vectors(std::uint32_t slot, TileRef acc, TileSplitAxis split, Delivery delivery) {
  Core& core = Core::current();
  const Operand whole = operand_of(core, acc, Use::kRead);
  const auto send = [&](int vector_core, const Operand& part) {
    Core& owner = ascend::owner_of(core, Space::kUnified, vector_core);
    const std::int64_t cols = acc.layout().cols / (split == TILE_LEFT_RIGHT ? 2 : 1);
    const Operand to{
        .view = receiver(owner.address(Space::kUnified, slot), delivery, acc.layout().rows, cols, part.view),
        .space = Space::kUnified,
        .use = Use::kWrite,
        .owner = &owner};
    ascend::issue_fixpipe(core, "TPUSH", to, part.view, delivery.options);
  };
  if (split == TILE_NO_SPLIT) return send(delivery.vector_core, whole);
  const int axis = split == TILE_UP_DOWN ? 0 : 1;
  const std::int64_t extent = whole.view.axes[axis].extent;
  if (extent % (axis == 0 ? 2 : 32) != 0) {
    device::fail_constraint(
        fmt::format("TPUSH splits an even number of rows or a multiple of 32 columns, and the tile is {} by {}",
                    acc.rows(), acc.cols()));
  }
  for (const int half : {0, 1}) send(half, ascend::slice(whole, axis, half * extent / 2, extent / 2));
}

void deliver_to_matrix(std::uint32_t slot, TileRef vec, TileSplitAxis split, int part) {
  TileLayout layout = vec.layout();
  layout.space = Space::kL1;
  layout.compact = CompactMode::Null;
  if (split == TILE_UP_DOWN) layout.rows *= 2;
  if (split == TILE_LEFT_RIGHT) layout.cols *= 2;
  insert_tile(TileRef(&layout, TileRef::offset_of(slot), layout.rows, layout.cols), vec,
              split == TILE_UP_DOWN ? part * vec.rows() : 0, split == TILE_LEFT_RIGHT ? part * vec.cols() : 0, "TPUSH");
}

}  // namespace tilehost::pto
