#include "tilehost/dialects/pto/move/tile_move.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tilehost/dialects/ascend/transfer.hpp"
#include "tilehost/dialects/pto/core/operands.hpp"
#include "tilehost/dialects/pto/move/img2col.hpp"
#include "tilehost/dialects/pto/move/packing.hpp"
#include "tilehost/engine/convert.hpp"

namespace tilehost::pto {
namespace {

using ascend::Mover;
using ascend::Origin;
using ascend::round_up;

// A position or an extent that counts values, in the units of a tile that counts pairs.
Origin in_units(const TileLayout& layout, Origin values) {
  if (!numeric::is_packed_pair(layout.type)) return values;
  return layout.rows_contiguous() ? Origin{values.row, (values.col + 1) / 2} : Origin{(values.row + 1) / 2, values.col};
}

Origin in_values(const TileLayout& layout, Origin units) {
  if (!numeric::is_packed_pair(layout.type)) return units;
  return layout.rows_contiguous() ? Origin{units.row, 2 * units.col} : Origin{2 * units.row, units.col};
}

Origin valid_values(TileRef tile) { return in_values(tile.layout(), {tile.rows(), tile.cols()}); }

Origin smaller(Origin first, Origin second) {
  return {std::min(first.row, second.row), std::min(first.col, second.col)};
}

// The values from `origin` to the tile's end.
Origin room_after(const TileLayout& layout, Origin origin) {
  const Origin whole = in_values(layout, {round_up(layout.rows, layout.rows == 1 ? 1 : layout.box_rows), layout.cols});
  return {std::max<std::int64_t>(whole.row - origin.row, 0), std::max<std::int64_t>(whole.col - origin.col, 0)};
}

void check_window(const char* name, const TileLayout& layout, Origin origin, Origin extent) {
  const Origin room = room_after(layout, origin);
  if (extent.row <= room.row && extent.col <= room.col) return;
  const Origin whole = room_after(layout, {});
  device::report_constraint(fmt::format("{}: a window of {} x {} at ({}, {}) leaves its tile of {} x {}", name,
                                        extent.row, extent.col, origin.row, origin.col, whole.row, whole.col));
}

// A matmul operand is filled in whole fractals: all of them, or those that its valid region touches.
Origin fractal_extent(TileRef tile, bool all) {
  const TileLayout& layout = tile.layout();
  const Origin touched = {round_up(tile.rows(), layout.box_rows), round_up(tile.cols(), layout.box_cols)};
  return all ? room_after(layout, {}) : smaller(in_values(layout, touched), room_after(layout, {}));
}

// A5's vector unit packs the NZ that it makes by the valid rows, whatever the tile's capacity.
std::int64_t packed_pitch(TileRef tile) {
  const bool skewed = tile.layout().compact == CompactMode::RowPlusOne;
  return (round_up(tile.rows(), ascend::kFractalRows) + (skewed ? 1 : 0)) * ascend::kBlockBytes;
}

bool makes_nz(const TileLayout& to, const TileLayout& from) {
  return to.space == Space::kUnified && !from.boxed() && !to.row_major && to.box == SLayout::RowMajor;
}

// Fractals are moved in whole blocks.
Origin whole_blocks(TileRef tile) {
  const TileLayout& layout = tile.layout();
  if (!layout.boxed()) return valid_values(tile);
  return in_values(layout, layout.rows_contiguous() ? Origin{tile.rows(), round_up(tile.cols(), layout.box_cols)}
                                                    : Origin{round_up(tile.rows(), layout.box_rows), tile.cols()});
}

// Scalar code makes the copies that the vector unit cannot, and so sees their results.
void finish_on_scalar() { Core::current().order(Pipe::kVector, Pipe::kScalar); }

// A tile and a place in it. Its layout may be a temporary, so the instruction cache goes by what that holds.
struct Corner {
  TileRef tile;
  Origin at;
};

template <typename Visit>
[[gnu::always_inline]] inline void for_each_word(const Corner& corner, const Visit& visit) {
  using device::bytes_in_word;
  const TileRef tile = corner.tile;
  // A new field fails to compile here, where it would otherwise be left out of the key. A window is never padded.
  const auto& [space, type, row_major, box, compact, rows, cols, box_rows, box_cols, pad] = tile.layout();
  const auto low = [](std::int64_t number) { return static_cast<std::uint32_t>(number); };
  visit(bytes_in_word(space, type, row_major, std::uint8_t(box), std::uint8_t(compact)));
  visit(bytes_in_word(rows, cols));
  visit(bytes_in_word(box_rows, box_cols));
  visit(tile.place_and_shape());
  visit(bytes_in_word(low(corner.at.row), low(corner.at.col)));
}

void issue_window(const char* name, Corner to_corner, Corner from_corner, Origin extent) {
  const auto [to, at] = to_corner;
  const auto [from, origin] = from_corner;
  Core& core = Core::current();
  const TileLayout& written = to.layout();
  const TileLayout& read = from.layout();
  const bool turns = numeric::is_packed_pair(written.type) && written.rows_contiguous() != read.rows_contiguous();
  const Origin units = turns ? extent : in_units(written, extent);
  Core& owner = written.space == Space::kL1 ? ascend::owner_of(core, Space::kL1) : core;
  ascend::Sides sides = {operand_of(owner, to, Use::kWrite, units.row, units.col),
                         operand_of(core, from, Use::kRead, units.row, units.col)};
  if (&owner != &core) sides[0].owner = &owner;
  if (makes_nz(written, read) && is_a5(core)) sides[0].view.axes[1].tile_stride = packed_pitch(to);
  const Mover mover(core, name, ascend::pipe_between(written.space, read.space));
  if (turns) return mover.turn_nibbles(sides, written.rows_contiguous(), at, origin);
  mover.copy_window(sides, in_units(written, at), in_units(read, origin));
}

// Everything counts values.
[[gnu::always_inline]] inline void move_window(const char* name, TileRef to, Origin at, TileRef from, Origin origin,
                                               Origin extent) {
  note_packing(Core::current(), to);
  issue_cached<issue_window>(name, Corner{to, at}, Corner{from, origin}, extent);
}

void widen_bias(const char* name, TileRef to, TileRef from, std::int64_t count) {
  Core& core = Core::current();
  const ascend::Sides sides = {flat_operand(core, to, Use::kWrite, count), flat_operand(core, from, Use::kRead, count)};
  core.issue({name, Pipe::kMte1, Dataflow::kLanewise}, sides,
             [](const Operand* all) { engine::convert(all[0].view, all[1].view); });
}

}  // namespace

void move_tile(TileRef to, TileRef from, const char* name) {
  const Space space = to.layout().space;
  if (space == Space::kBias || space == Space::kScaling) {
    const std::int64_t count = std::min(to.layout().cols, from.layout().cols);
    if (to.type() != from.type()) return widen_bias(name, to, from, count);
    return move_window(name, to, {}, from, {}, {1, count});
  }
  if (space == Space::kL1) return extract_tile(to, from, 0, 0, name);
  move_window(name, to, {}, from, {}, smaller(valid_values(to), valid_values(from)));
}

void feed_cube(TileRef to, TileRef from, Feed feed) {
  const char* const name = feed.extracts ? "TEXTRACT" : "TMOV";
  const Origin origin = {feed.row, feed.col};
  check_window(name, from.layout(), origin, valid_values(to));
  const bool a5 = is_a5(Core::current());
  TileLayout layout = to.layout();
  const bool turns = from.layout().boxed() && layout.box != from.layout().box;
  const bool left = layout.space == Space::kL0A;
  if (turns && layout.element_size() == 1 && (a5 || !left || !feed.extracts)) layout.compact = CompactMode::Normal;
  const bool wide_k = !a5 && left && layout.element_size() == 4 && (turns || feed.k_aligned);
  const TileRef laid_out(&layout, to.address(), to.rows(),
                         wide_k ? round_up(to.cols(), ascend::kFractalRows) : to.cols());
  const Origin extent = fractal_extent(laid_out, layout.compact != CompactMode::Normal);
  move_window(name, laid_out, {}, from, origin, smaller(extent, room_after(from.layout(), origin)));
  // A2/A3 makes these moves with its img2col engine.
  if (a5 || !from.layout().boxed() || (turns && layout.element_size() == 1) || !(left || turns)) return;
  forget_feature_map(left ? SetFmatrixMode::FMATRIX_A_MANUAL : SetFmatrixMode::FMATRIX_B_MANUAL);
}

void extract_tile(TileRef to, TileRef from, std::uint32_t row, std::uint32_t col, const char* name) {
  const Origin origin = {row, col};
  const bool stays = to.layout().space == Space::kUnified;
  check_window(name, from.layout(), origin, valid_values(to));
  move_window(name, to, {}, from, origin,
              stays ? valid_values(to) : smaller(fractal_extent(to, false), room_after(from.layout(), origin)));
  if (stays && to.rows() * to.cols() == 1) finish_on_scalar();
}

void insert_tile(TileRef to, TileRef from, std::uint32_t row, std::uint32_t col, const char* name) {
  const Origin at = {row, col};
  const bool stays = to.layout().space == Space::kUnified;
  // A transfer to L1 cannot reorder: the source's layout arrives, whatever the destination declares.
  TileLayout layout = stays ? to.layout() : from.layout();
  if (!stays) {
    const Origin room = in_units(layout, room_after(to.layout(), {}));
    layout.space = Space::kL1;
    layout.rows = static_cast<std::int32_t>(room.row);
    layout.cols = static_cast<std::int32_t>(room.col);
  }
  check_window(name, layout, at, valid_values(from));
  move_window(name, TileRef(&layout, to.address(), to.rows(), to.cols()), at, from, {},
              stays ? valid_values(from) : whole_blocks(from));
  if (stays && from.rows() * from.cols() == 1) finish_on_scalar();
}

void extract_filter(TileRef to, ConvRef from, std::uint32_t row, std::uint32_t col, const char* name) {
  // A filter is already the right matrix in ZN order: [K / C0, N, C0].
  const auto filters = static_cast<std::int32_t>(filter_room(from));
  const auto elements = static_cast<std::int32_t>(operand_of(Core::current(), from, Use::kRead).view.count());
  TileLayout matrix = to.layout();
  matrix.space = from.space;
  matrix.compact = CompactMode::Null;
  matrix.rows = filters == 0 ? 0 : elements / filters;
  matrix.cols = filters;
  TileLayout packed = to.layout();
  packed.compact = CompactMode::Normal;
  move_window(name, TileRef(&packed, to.address(), to.rows(), to.cols()), {},
              TileRef(&matrix, from.address, matrix.rows, matrix.cols), {row, col}, fractal_extent(to, false));
}

void pack_scales(TileRef to, TileRef from, TileRef scratch, int group_axis) {
  Core& core = Core::current();
  const Origin extent = group_axis == 0 ? Origin{from.cols(), from.rows()} : Origin{to.rows(), to.cols()};
  ascend::Sides sides = {operand_of(core, to, Use::kWrite, extent.row, extent.col),
                         operand_of(core, from, Use::kRead, extent.row, extent.col)};
  engine::Axis* const read = sides[1].view.axes;
  if (group_axis == 0) {
    std::swap(read[0].stride, read[1].stride);
    // The source's shape alone decides how far apart the rows of fractals are.
    sides[0].view.axes[0].tile_stride = round_up(extent.col, 2) * ascend::kFractalRows;
  }
  // TQUANT leaves its scales packed in a single row.
  if (group_axis == 1 && from.layout().rows == 1) read[0].stride = extent.col;
  const Mover mover(core, "TMOV", Pipe::kVector);
  mover.copy(sides);
  mover.pad(sides[0], 0, ascend::kFractalRows, 0);
  if (group_axis == 0) return;
  const std::int64_t indices = round_up(extent.row, ascend::kFractalRows) / ascend::kFractalRows * extent.col;
  const Operand used[] = {flat_operand(core, scratch, Use::kScratch, indices / scratch.layout().element_size())};
  core.issue({"TMOV", Pipe::kVector, Dataflow::kLanewise}, used, [](const Operand* /*operands*/) {});
}

}  // namespace tilehost::pto
