// Loads, stores and changes of layout for conv tiles.
#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "tilehost/dialects/ascend/image_layouts.hpp"
#include "tilehost/dialects/pto/move/load_store.hpp"
#include "tilehost/dialects/pto/move/rearrange.hpp"
#include "tilehost/dialects/pto/move/tensor_sides.hpp"

namespace tilehost::pto {
namespace {

using ascend::ImageShape;
using ascend::kBatch;
using ascend::kChannel;
using ascend::Mover;
using engine::Axis;
using engine::View;

bool is_filter(Layout layout) { return layout == Layout::FRACTAL_Z || layout == Layout::FRACTAL_Z_3D; }

// A letter for each dimension. A 0 is the channel block, whose count is then C.
std::string_view letters_of(Layout layout) {
  switch (layout) {
    case Layout::NCHW:
      return "NCHW";
    case Layout::NHWC:
      return "NHWC";
    case Layout::GNCHW:
      return "GNCHW";
    case Layout::NCDHW:
      return "NCDHW";
    case Layout::NC1HWC0:
      return "NCHW0";
    case Layout::GNC1HWC0:
      return "GNCHW0";
    default:
      return "NDCHW0";
  }
}

// Names the last dimensions of `stored` by their layout, giving the six image axes.
View as_image(const char* name, const View& stored, Layout layout) {
  const std::string_view letters = letters_of(layout);
  const int first = stored.rank - static_cast<int>(letters.size());
  if (first < 0) {
    device::fail_constraint(
        fmt::format("{}: the ConvTile has {} dimensions, and its layout needs {}", name, stored.rank, letters.size()));
  }
  View image(stored.base, stored.type, {{1, 0}, {1, 0}, {1, 0}, {1, 0}, {1, 0}, {1, 0}});
  for (int dim = first; dim < stored.rank; ++dim) {
    const Axis& axis = stored.axes[dim];
    if (letters[dim - first] == '0') {
      const Axis blocks = image.axes[kChannel];
      image.axes[kChannel] = {blocks.extent * axis.extent, axis.stride, axis.extent, blocks.stride};
    } else {
      image.axes[std::string_view("GNCDHW").find(letters[dim - first])] = axis;
    }
  }
  return image;
}

// `tile`, as the destination of an image with the extents of `source`.
Operand image_destination(const Core& core, const char* name, const ConvRef& tile, const View& source) {
  Operand operand = operand_of(core, tile, Use::kWrite);
  const std::int64_t room = operand.view.count();
  ImageShape shape;
  std::transform(source.axes, source.axes + shape.size(), shape.begin(), [](const Axis& axis) { return axis.extent; });
  bool fits = true;
  if (is_filter(tile.layout)) {
    const std::int64_t filters = filter_room(tile);
    // TTRANS and TLOAD order a 3-D filter differently.
    const bool depth_first = tile.space == Space::kUnified;
    operand.view =
        ascend::blocked_filters(operand.view.base, tile.type, shape, tile.shape[tile.rank - 1], filters, depth_first);
    fits = shape[kBatch] <= filters && operand.view.span().end <= room * operand.view.element_size();
  } else {
    operand.view = as_image(name, operand.view, tile.layout);
    for (std::size_t axis = 0; axis < shape.size(); ++axis) {
      fits &= shape[axis] <= operand.view.axes[axis].extent;
      operand.view.axes[axis].extent = shape[axis];
    }
  }
  if (!fits) {
    device::report_constraint(fmt::format("{}: an image of G, N, C, D, H, W = {} does not fit a ConvTile of [{}]", name,
                                          fmt::join(shape, ", "), fmt::join(tile.shape, tile.shape + tile.rank, ", ")));
  }
  return operand;
}

void move_image(Core& core, const char* name, Pipe pipe, const ConvRef& to, Operand from, Layout layout) {
  from.view = as_image(name, from.view, layout);
  // The groups of a filter are already as far apart as its padded batch needs.
  if (layout == Layout::GNC1HWC0 && is_filter(to.layout)) {
    from.view.axes[ascend::kGroup].stride = filter_room(to) * from.view.axes[kBatch].stride;
  }
  const ascend::Sides sides = {image_destination(core, name, to, from.view), from};
  const Mover mover(core, name, pipe);
  mover.copy(sides);
  const std::int64_t block = sides[0].view.axes[kChannel].tile;
  if (block != 0) mover.pad(sides[0], kChannel, block, 0);
}

// Pairs the tensor's dimensions with those of a tile of its layout. A sixth, the channel block, is implied.
void match_dimensions(View& tile, View& memory, const GlobalRef& tensor) {
  const std::int64_t size = memory.element_size();
  const int skipped = std::max(5 - tile.rank, 0);
  for (int dim = 0; dim < tile.rank; ++dim) {
    if (dim + skipped < 5) tile.axes[dim].extent = std::min(tile.axes[dim].extent, tensor.shape[dim + skipped]);
    memory.append({tile.axes[dim].extent, dim == tile.rank - 1 ? size : tensor.stride[dim + skipped] * size});
  }
}

}  // namespace

void load_conv_tile(ConvRef tile, GlobalRef tensor) {
  Core& core = Core::current();
  if (tile.space == Space::kL1 && ascend::leaves_l1_to_cube(core)) return;
  ascend::Sides sides = {operand_of(core, tile, Use::kWrite), start_of("TLOAD", tensor, Use::kRead)};
  if (tile.layout != tensor.layout) {
    return move_image(core, "TLOAD", Pipe::kMte2, tile, operand_of(tensor, Use::kRead), tensor.layout);
  }
  match_dimensions(sides[0].view, sides[1].view, tensor);
  Mover(core, "TLOAD", Pipe::kMte2).copy(sides);
}

void store_conv_tile(GlobalRef tensor, ConvRef tile, AtomicType atomic) {
  Core& core = Core::current();
  ascend::Sides sides = {start_of("TSTORE", tensor, Use::kWrite), operand_of(core, tile, Use::kRead)};
  match_dimensions(sides[1].view, sides[0].view, tensor);
  store_sides(core, "TSTORE", sides, atomic);
}

void transpose_conv_tile(ConvRef to, ConvRef from) {
  Core& core = Core::current();
  // A2/A3 works in steps with barriers between them.
  if (!is_a5(core)) core.barrier(Pipe::kVector);
  if (!is_a5(core) && from.layout == Layout::NCDHW) core.order(Pipe::kMte3, Pipe::kVector);
  move_image(core, "TTRANS", Pipe::kVector, to, operand_of(core, from, Use::kRead), from.layout);
}

}  // namespace tilehost::pto
