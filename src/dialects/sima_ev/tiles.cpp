#include "tilehost/dialects/sima_ev/tiles.hpp"

#include <algorithm>

#include "tilehost/engine/move.hpp"
#include "tilehost/numeric/integers.hpp"

namespace tilehost::sima_ev {
namespace {

__extension__ using Wide = __int128;
using Extents = std::array<std::int64_t, kMaxRank>;

using numeric::round_up;

std::int64_t stored_channels(const Tiling& tiling, const Extents& tile) {
  const std::int64_t channels = tile[tiling.channel_axis];
  return tiling.channels == TILEHOST_EV_TILED_COMPACT ? channels : round_up(channels, kChannelBlock);
}

std::int64_t pixels_in(const Tensor& tensor, const Extents& tile) {
  std::int64_t pixels = 1;
  for (int axis = 0; axis < tensor.view.rank; ++axis) pixels *= axis == tensor.tiling.channel_axis ? 1 : tile[axis];
  return pixels;
}

std::int64_t unaligned_size(const Tensor& tensor, const Extents& tile) {
  return pixels_in(tensor, tile) * stored_channels(tensor.tiling, tile) * tensor.view.element_size();
}

// The bytes of all tiles along the axes from `level` inwards, given the tiles' extents along the outer ones.
Wide slab_size(const Tensor& tensor, int level, Extents tile) {
  if (level == tensor.view.rank) return round_up(unaligned_size(tensor, tile), tensor.tiling.alignment);
  const int axis = tensor.tiling.order[level];
  const std::int64_t size = tensor.view.axes[axis].extent;
  tile[axis] = tensor.tiling.sizes[axis];
  const Wide whole_tiles = size / tile[axis] * slab_size(tensor, level + 1, tile);
  tile[axis] = size % tile[axis];
  return whole_tiles + (tile[axis] == 0 ? 0 : slab_size(tensor, level + 1, tile));
}

class TileWalk {
 public:
  TileWalk(const Tensor& tensor, Side side, const Offsets* others, const TileVisitors& visit)
      : tensor_(tensor), side_(side), others_(others), visit_(visit) {}

  // `nest` has a loop over tiles for each level before this one.
  void between_tiles(int level, Extents tile, Nest nest) const {
    if (level == tensor_.view.rank) return within_tiles(tile, nest);
    const int axis = tensor_.tiling.order[level];
    const std::int64_t size = tensor_.view.axes[axis].extent;
    tile[axis] = tensor_.tiling.sizes[axis];
    const std::int64_t whole = size / tile[axis];
    const Offsets step = along(axis, tile[axis], static_cast<std::int64_t>(slab_size(tensor_, level + 1, tile)));
    between_tiles(level + 1, tile, with(nest, whole, step));
    tile[axis] = size % tile[axis];
    if (tile[axis] != 0) between_tiles(level + 1, tile, moved(nest, whole, step));
  }

 private:
  // A step of `indices` along `axis`, which is `bytes` among the tiles.
  Offsets along(int axis, std::int64_t indices, std::int64_t bytes) const {
    Offsets step = others_[axis];
    for (std::int64_t& stride : step) stride *= indices;
    step[side_] = bytes;
    return step;
  }

  Offsets by_bytes(std::int64_t bytes) const { return along(0, 0, bytes); }

  static Nest with(Nest nest, std::int64_t extent, const Offsets& step) {
    nest.add(extent, step);
    return nest;
  }

  static Nest moved(Nest nest, std::int64_t steps, const Offsets& step) {
    for (int side = 0; side < kSides; ++side) nest.origin[side] += steps * step[side];
    return nest;
  }

  // Bytes `begin` to `end` at each place of `nest`.
  void pad(const Nest& nest, std::int64_t begin, std::int64_t end) const {
    if (side_ == kOutput && begin < end)
      visit_.padding(with(moved(nest, begin, by_bytes(1)), end - begin, by_bytes(1)));
  }

  // A record is one pixel's channels, or one block of them: the low byte of each, then the next byte, and so on.
  void within_tiles(const Extents& tile, Nest nest) const {
    const Tiling& tiling = tensor_.tiling;
    const std::int64_t used = unaligned_size(tensor_, tile);
    pad(nest, used, round_up(used, tiling.alignment));

    const int element_size = tensor_.view.element_size();
    const std::int64_t width =
        tiling.channels == TILEHOST_EV_TILED_CBLOCK16 ? kChannelBlock : stored_channels(tiling, tile);
    std::int64_t stride = width * element_size;
    for (int axis = tensor_.view.rank - 1; axis >= 0; --axis) {
      if (axis == tiling.channel_axis) continue;
      nest.add(tile[axis], along(axis, 1, stride));
      stride *= tile[axis];
    }
    nest.plane_stride = element_size > 1 && width > 1 ? width : 0;

    const Offsets channel = along(tiling.channel_axis, 1, 1);
    const Offsets block = along(tiling.channel_axis, width, stride);
    const std::int64_t blocks = tile[tiling.channel_axis] / width;
    const std::int64_t rest = tile[tiling.channel_axis] % width;
    const bool is_short = width * element_size <= engine::kLongestRecord;
    if (is_short && nest.plane_stride != 0 && width < kChannelBlock)
      return visit_.records({nest, {width, channel}, width});
    if (blocks != 0) visit_.elements(with(with(nest, blocks, block), width, channel));
    if (rest == 0) return;
    nest = moved(nest, blocks, block);
    if (is_short) return visit_.records({nest, {rest, channel}, width});
    visit_.elements(with(nest, rest, channel));
    pad(with(nest, element_size, by_bytes(width)), rest, width);
  }

  const Tensor& tensor_;
  Side side_;
  const Offsets* others_;
  const TileVisitors& visit_;
};

}  // namespace

std::int64_t tiled_size(const Tensor& tensor) {
  return static_cast<std::int64_t>(std::min<Wide>(slab_size(tensor, 0, {}), INT64_MAX));
}

void for_each_tile_nest(const Tensor& tensor, Side side, const Offsets* others, const TileVisitors& visit) {
  TileWalk(tensor, side, others, visit).between_tiles(0, {}, {});
}

}  // namespace tilehost::sima_ev
