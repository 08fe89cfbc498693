#include "tilehost/dialects/pto/move/load_store.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tilehost/dialects/ascend/transfer.hpp"
#include "tilehost/dialects/pto/core/operands.hpp"
#include "tilehost/dialects/pto/move/tensor_sides.hpp"

namespace tilehost::pto {
namespace {

using ascend::Mover;
using engine::Axis;
using engine::View;

// The dimension of an ND or DN tensor whose elements are adjacent. Hardware ignores its stride.
int adjacent_dim(const TileLayout& tile, Layout tensor) {
  return (tile.boxed() ? tensor == Layout::DN : !tile.row_major) ? 3 : 4;
}

void count_bytes(GlobalRef& tensor, int adjacent) {
  for (std::int64_t& stride : tensor.stride) stride /= 2;
  tensor.shape[adjacent] = (tensor.shape[adjacent] + 1) / 2;
}

// Puts the tensor's first three dimensions in front; in the tile they stack whole matrices along `lines`.
void stack(View& tile, View& memory, const GlobalRef& tensor, int lines) {
  std::int64_t stride = tile.axes[lines].extent * tile.axes[lines].stride;
  for (View* view : {&tile, &memory}) {
    std::copy_n(view->axes, 2, view->axes + 3);
    view->rank = 5;
  }
  for (int dim = 2; dim >= 0; --dim) {
    tile.axes[dim] = {tensor.shape[dim], stride};
    memory.axes[dim] = {tensor.shape[dim], tensor.stride[dim] * memory.element_size()};
    stride *= tensor.shape[dim];
  }
}

// The tensor says how many lines there are. The tile says how long they are, except for fractals on A2/A3.
[[gnu::always_inline]] inline void match_lines(View& tile, View& memory, const TileLayout& layout,
                                               const GlobalRef& tensor) {
  const std::int64_t size = memory.element_size();
  const int along = adjacent_dim(layout, tensor.layout) - 3;
  const int lines = 1 - along;
  const bool a5 = is_a5(Core::current());
  if (layout.boxed() && !a5) tile.axes[along].extent = tensor.shape[3 + along];
  tile.axes[lines].extent = tensor.shape[3 + lines];
  memory.rank = 2;
  memory.axes[along] = {tile.axes[along].extent, size};
  // A2/A3 skips the tensor's gap after each line, so lines of another length than the tensor's have another pitch.
  const std::int64_t shift = a5 ? 0 : tile.axes[along].extent - tensor.shape[3 + along];
  memory.axes[lines] = {tile.axes[lines].extent, (tensor.stride[3 + lines] + shift) * size};
  if (tensor.shape[0] != 1 || tensor.shape[1] != 1 || tensor.shape[2] != 1) stack(tile, memory, tensor, lines);
}

// A tensor in fractals is [batch, strip, ...], and a strip is one burst: a column of fractals, or a row of scales.
void match_strips(View& tile, View& memory, const GlobalRef& tensor, std::int64_t pitch, std::int64_t length) {
  const std::int64_t size = memory.element_size();
  tile = {tile.base, tile.type, {{tensor.shape[0], tensor.shape[1] * pitch}, {tensor.shape[1], pitch}, {length, size}}};
  memory = {memory.base,
            memory.type,
            {{tensor.shape[0], tensor.stride[0] * size}, {tensor.shape[1], tensor.stride[1] * size}, {length, size}}};
}

// Scales that are not yet in fractals come in pairs along K: [1, 1, outer, inner, 2]. The tile gives the extents.
void match_scales(View& tile, View& memory, const GlobalRef& tensor) {
  const bool left = tensor.layout == Layout::MX_A_ND || tensor.layout == Layout::MX_A_DN;
  const bool k_inside = tensor.layout == Layout::MX_A_ND || tensor.layout == Layout::MX_B_DN;
  const int k = left ? 1 : 0;
  memory.rank = 2;
  const std::int64_t along = tile.axes[k].extent;
  memory.axes[k] = k_inside ? Axis(along, 1) : Axis(along, 1, 2, tensor.stride[2]);
  memory.axes[1 - k] = {tile.axes[1 - k].extent, k_inside ? tensor.stride[2] : 2};
}

void match_fractals(View& tile, View& memory, const TileLayout& layout, const GlobalRef& tensor) {
  if (tensor.layout == Layout::NZ) {
    const std::int64_t pitch = tile.axes[1].tile == 0 ? ascend::kBlockBytes : tile.axes[1].tile_stride;
    return match_strips(tile, memory, tensor, pitch, tile.axes[0].extent * layout.box_cols);
  }
  if (tensor.layout != Layout::MX_A_ZZ && tensor.layout != Layout::MX_B_NN) return match_scales(tile, memory, tensor);
  const std::int64_t pitch = tile.axes[layout.row_major ? 0 : 1].tile_stride;
  match_strips(tile, memory, tensor, pitch, tensor.shape[2] * MX_BLOCK_SIZE);
}

// Gives both sides the extents of the transfer. False if it moves whole fractals.
[[gnu::always_inline]] inline bool match(View& tile, View& memory, const TileLayout& layout, GlobalRef& tensor) {
  if (numeric::is_packed_pair(layout.type)) {
    count_bytes(tensor, tensor.layout == Layout::NZ ? 4 : adjacent_dim(layout, tensor.layout));
  }
  const bool plain = tensor.layout == Layout::ND || tensor.layout == Layout::DN;
  plain ? match_lines(tile, memory, layout, tensor) : match_fractals(tile, memory, layout, tensor);
  return plain;
}

void issue_load(GlobalRef tensor, TileRef tile, const char* name) {
  Core& core = Core::current();
  const TileLayout& layout = tile.layout();
  if (layout.space == Space::kL1 && ascend::leaves_l1_to_cube(core)) return;
  if (numeric::is_packed_pair(layout.type) && tensor.layout == Layout::DN && layout.box == SLayout::RowMajor) {
    device::fail_constraint(fmt::format("{}: 4-bit values cannot be loaded from DN into NZ", name));
  }
  ascend::Sides sides = {operand_of(core, tile, Use::kWrite), start_of(name, tensor, Use::kRead)};
  const bool lines = match(sides[0].view, sides[1].view, layout, tensor);
  const Mover mover(core, name, Pipe::kMte2);
  mover.copy(sides);
  if (!lines || (layout.space == Space::kUnified && layout.pad == PadValue::Null)) return;
  const int along = sides[0].view.rank - (layout.rows_contiguous() ? 1 : 2);
  if (layout.boxed())
    return mover.pad(sides[0], along, layout.rows_contiguous() ? layout.box_cols : layout.box_rows, 0);
  mover.pad(sides[0], along, ascend::kBlockBytes / layout.element_size(), pad_bits(layout.type, layout.pad));
}

void issue_store(GlobalRef tensor, TileRef tile, AtomicType atomic, const char* name) {
  Core& core = Core::current();
  ascend::Sides sides = {start_of(name, tensor, Use::kWrite), operand_of(core, tile, Use::kRead)};
  match(sides[1].view, sides[0].view, tile.layout(), tensor);
  store_sides(core, name, sides, atomic);
}

template <auto Call, typename... Leading>
void call_assembled(Leading... leading, GlobalStart start, WordPair d0, WordPair d1, WordPair d2, WordPair d3,
                    WordPair d4) {
  const auto type = static_cast<DType>(start.type_and_layout & 0xff);
  const auto layout = static_cast<Layout>(start.type_and_layout >> 8);
  Call({start.data, type, layout, {d0[0], d1[0], d2[0], d3[0], d4[0]}, {d0[1], d1[1], d2[1], d3[1], d4[1]}},
       leading...);
}

}  // namespace

inline const void* anchor_of(const GlobalStart& start) { return start.data; }

template <typename Visit>
[[gnu::always_inline]] inline void for_each_word(const GlobalStart& start, const Visit& visit) {
  visit(start.type_and_layout);
}

void report_negative_shape(const char* name, const GlobalRef& tensor) {
  device::fail_constraint(
      fmt::format("{}: the tensor's shape, [{}], is negative", name, fmt::join(tensor.shape, ", ")));
}

void load_in_pieces(TileRef tile, const char* name, GlobalStart start, WordPair d0, WordPair d1, WordPair d2,
                    WordPair d3, WordPair d4) {
  issue_cached<call_assembled<issue_load, TileRef, const char*>>(tile, name, start, d0, d1, d2, d3, d4);
}

void store_in_pieces(TileRef tile, AtomicType atomic, const char* name, GlobalStart start, WordPair d0, WordPair d1,
                     WordPair d2, WordPair d3, WordPair d4) {
  issue_cached<call_assembled<issue_store, TileRef, AtomicType, const char*>>(tile, atomic, name, start, d0, d1, d2, d3,
                                                                              d4);
}

void prefetch_tile(TileRef tile, GlobalRef tensor) {
  Core& core = Core::current();
  const Operand source = operand_of(tensor, Use::kRead);
  const std::int64_t bytes = std::min(tile.layout().bytes(), source.view.bytes());
  const Operand operands[] = {flat_operand(core, tile, Use::kScratch, bytes / tile.layout().element_size()), source};
  core.issue({"TPREFETCH", Pipe::kMte2, Dataflow::kGather}, operands, [](const Operand* /*operands*/) {});
}

}  // namespace tilehost::pto
