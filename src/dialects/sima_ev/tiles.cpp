#include "tilehost/dialects/sima_ev/tiles.hpp"

#include <algorithm>

#include "tilehost/dialects/sima_ev/pieces.hpp"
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
  // Tiles of one shape.
  struct Box {
    Extents tile = {};
    Nest nest;  // Over the tiles, but for those along the channels.
    Loop along_channels = {1, {}};
    std::int64_t first_channel = 0;
  };

  TileWalk(const Tensor& tensor, Side side, const Offsets* others, const TileVisitors& visit)
      : tensor_(tensor), side_(side), others_(others), visit_(visit) {}

  // The boxes have the same pixels, and a loop over tiles for each level before this one.
  void between_tiles(int level, std::span<const Box> boxes) const {
    if (level == tensor_.view.rank) return within_tiles(boxes);
    const int axis = tensor_.tiling.order[level];
    const std::int64_t length = tensor_.tiling.sizes[axis];
    const std::int64_t whole = tensor_.view.axes[axis].extent / length;
    const std::int64_t rest = tensor_.view.axes[axis].extent % length;
    const bool is_channel = axis == tensor_.tiling.channel_axis;
    // The whole tiles of each box, and then the last.
    Box next[4];
    for (std::size_t index = 0; index < boxes.size(); ++index) {
      Box& box = next[index] = boxes[index];
      box.tile[axis] = length;
      const Offsets step = along(axis, length, static_cast<std::int64_t>(slab_size(tensor_, level + 1, box.tile)));
      if (rest != 0) {
        Box& last = next[boxes.size() + index] = box;
        last.tile[axis] = rest;
        move(last.nest, whole, step);
        if (is_channel) last.first_channel = whole * length;
      }
      if (is_channel) box.along_channels = {whole, step};
      if (!is_channel) box.nest.add(whole, step);
    }
    if (is_channel) return between_tiles(level + 1, {next, rest == 0 ? 1U : 2U});
    between_tiles(level + 1, {next, boxes.size()});
    if (rest != 0) between_tiles(level + 1, {next + boxes.size(), boxes.size()});
  }

 private:
  // A step of `indices` along `axis`, which is `bytes` among the tiles.
  Offsets along(int axis, std::int64_t indices, std::int64_t bytes) const {
    Offsets step = others_[axis];
    for (std::int64_t& stride : step) stride *= indices;
    step[side_] = bytes;
    return step;
  }

  static void move(Nest& nest, std::int64_t steps, const Offsets& step) {
    for (int side = 0; side < kSides; ++side) nest.origin[side] += steps * step[side];
  }

  void pad(const Box& box) const {
    const std::int64_t used = unaligned_size(tensor_, box.tile);
    const std::int64_t bytes = round_up(used, tensor_.tiling.alignment) - used;
    if (side_ != kOutput || bytes == 0) return;
    Nest nest = box.nest.with(box.along_channels).with(bytes_along(side_, bytes, 1));
    nest.origin[side_] += used;
    visit_.padding(nest);
  }

  void within_tiles(std::span<const Box> boxes) const {
    Records all[kMostNests];
    std::size_t count = 0;
    for (const Box& box : boxes) {
      pad(box);
      Records records = whole_records_of(box);
      if (records.blocks.extent != 0) all[count++] = records;
      records.channels.extent = records.tile_channels % records.width;
      if (records.channels.extent == 0) continue;
      move(records.pixels, records.blocks.extent, records.blocks.strides);
      records.first_channel += records.blocks.extent * records.width;
      records.blocks.extent = 1;
      all[count++] = records;
    }
    visit_.records({all, count});
  }

  Records whole_records_of(const Box& box) const {
    const Tiling& tiling = tensor_.tiling;
    const int element_size = tensor_.view.element_size();
    const std::int64_t channels = box.tile[tiling.channel_axis];
    const std::int64_t width =
        tiling.channels == TILEHOST_EV_TILED_CBLOCK16 ? kChannelBlock : stored_channels(tiling, box.tile);
    Nest pixels = box.nest;
    std::int64_t stride = width * element_size;
    for (int axis = tensor_.view.rank - 1; axis >= 0; --axis) {
      if (axis == tiling.channel_axis) continue;
      pixels.add(box.tile[axis], along(axis, 1, stride));
      stride *= box.tile[axis];
    }
    pixels.plane_stride = element_size > 1 && width > 1 ? width : 0;
    return {.pixels = pixels,
            .tiles = box.along_channels,
            .blocks = {channels / width, along(tiling.channel_axis, width, stride)},
            .channels = {width, along(tiling.channel_axis, 1, 1)},
            .width = width,
            .tile_channels = channels,
            .first_channel = box.first_channel};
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
  const TileWalk::Box whole = {};
  TileWalk(tensor, side, others, visit).between_tiles(0, {&whole, 1});
}

}  // namespace tilehost::sima_ev
