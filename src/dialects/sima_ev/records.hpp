// A pixel's channels within tiles, and their way through a buffer in which pixels make long rows.
#pragma once

#include <span>

#include "tilehost/dialects/sima_ev/nest.hpp"
#include "tilehost/engine/move.hpp"
#include "tilehost/engine/walk.hpp"

namespace tilehost::sima_ev {

// Channels that lie alike. A pixel has a record of them for each step of `tiles` and `blocks`: a plane of `width` bytes
// for each byte of an element.
struct Records {
  Nest pixels;
  Loop tiles;
  Loop blocks;
  Loop channels;  // The rest of a plane is padding.
  std::int64_t width;
  std::int64_t tile_channels;
  std::int64_t first_channel;

  // One place for each record.
  Nest places() const { return pixels.with(tiles).with(blocks); }
  // As if each record were a pixel of its own.
  Records apart() const { return {places(), {1, {}}, {1, {}}, channels, width, channels.extent, 0}; }
  // Whether a vector would hold several, and copying them is not enough.
  bool need_shuffling(int element_size) const {
    const bool has_short_planes = pixels.plane_stride != 0 && width < kChannelBlock;
    return width * element_size <= engine::kLongestRecord && (has_short_planes || channels.extent < width);
  }
  Nest padding(Side side, int element_size) const;
};

// What one pixel takes in the tiles.
std::int64_t pixel_bytes(std::span<const Records> all, int element_size);
inline constexpr std::int64_t kMostStagedPixelBytes = 2048;

// Moves all the records of some pixels between the tensor on the tiled side and a buffer of plain elements, a piece at
// a time. `transfer` gets a nest between that buffer and the other side, whose rows are many pixels long.
void stage_records(std::span<const Records> all, const View& tiled, Side side, engine::Visitor<const Nest&> transfer);

// Gives both views an axis along the bytes of an element, which are `plane_stride` apart on the tiled side, unless 0.
void split_planes(View& tiled, View& plain, std::int64_t plane_stride);

}  // namespace tilehost::sima_ev
