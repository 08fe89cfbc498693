#include "tilehost/dialects/sima_ev/records.hpp"

#include <algorithm>

#include "tilehost/dialects/sima_ev/pieces.hpp"
#include "tilehost/engine/layouts.hpp"
#include "tilehost/engine/per_thread.hpp"

namespace tilehost::sima_ev {
namespace {

using engine::RecordShuffle;

// Few enough elements that their transfer stays on one thread.
constexpr std::int64_t kStagedBytes = 48 << 10;
// Tiles, blocks, channels and planes.
constexpr int kAxesInPixel = 4;

struct Buffers {
  using Bytes = std::byte[kStagedBytes + engine::kLongestRecord];

  alignas(64) Bytes pixels;
  alignas(64) Bytes records;
  alignas(64) Bytes elements;  // Of those records alone.
};

RecordShuffle shuffle_of(const Records& records, int element_size, bool writes_records) {
  const auto record_bytes = static_cast<int>(records.width * element_size);
  const auto plain_bytes = static_cast<int>(records.channels.extent * element_size);
  RecordShuffle shuffle = {
      writes_records ? record_bytes : plain_bytes, writes_records ? plain_bytes : record_bytes, {}};
  std::ranges::fill(shuffle.sources, RecordShuffle::kZero);
  for (int plain = 0; plain < plain_bytes; ++plain) {
    const auto in_record = static_cast<int>(plain % element_size * records.width + plain / element_size);
    shuffle.sources[writes_records ? in_record : plain] = static_cast<std::int8_t>(writes_records ? plain : in_record);
  }
  return shuffle;
}

// The piece's pixels, one after another in `buffer` on the tiled side.
Nest staged_in(std::byte* buffer, Nest piece, std::int64_t bytes_each, Side side) {
  piece.staged = buffer;
  piece.plane_stride = 0;
  piece.origin[side] = 0;
  std::int64_t stride = bytes_each;
  for (int level = 0; level < piece.count; stride *= piece.loops[level++].extent)
    piece.loops[level].strides[side] = stride;
  return piece;
}

// Moves one kind of record between its tiles and the buffer of whole pixels.
class Exchange {
 public:
  Exchange(const Records& records, const Nest& piece, const Nest& staged, const View& tiled, Side side)
      : records_(records),
        side_(side),
        size_(tiled.element_size()),
        in_tiles_(view_of(piece, side, tiled.base, tiled.type)),
        in_pixels_(view_of(staged, side, staged.staged + records.first_channel * size_, tiled.type)) {
    append(records.tiles, records.tile_channels);
    append(records.blocks, records.width);
    in_pixels_.append({records.channels.extent, size_});
  }

  void run(Buffers& buffers, bool is_only_kind) {
    records_.need_shuffling(size_) ? shuffle(buffers, is_only_kind) : copy();
  }

 private:
  void append(const Loop& loop, std::int64_t channels) {
    if (loop.extent == 1) return;
    in_tiles_.append({loop.extent, loop.strides[side_]});
    in_pixels_.append({loop.extent, channels * size_});
  }

  void copy() {
    in_tiles_.append({records_.channels.extent, records_.channels.strides[side_]});
    split_planes(in_tiles_, in_pixels_, records_.pixels.plane_stride);
    side_ == kInput ? engine::copy(in_pixels_, in_tiles_) : engine::copy(in_tiles_, in_pixels_);
  }

  void shuffle(Buffers& buffers, bool is_only_kind) {
    const std::int64_t count = in_tiles_.count();
    const RecordShuffle shuffle = shuffle_of(records_, size_, side_ == kOutput);
    in_tiles_.type = DType::kU8;
    in_tiles_.append({records_.width * size_, 1});
    const View records = engine::packed_like(buffers.records, DType::kU8, in_tiles_);
    const View elements =
        engine::packed_like(is_only_kind ? buffers.pixels : buffers.elements, in_pixels_.type, in_pixels_);
    if (side_ == kInput) {
      engine::copy(records, in_tiles_);
      engine::shuffle_records(elements.base, records.base, count, shuffle);
      if (!is_only_kind) engine::copy(in_pixels_, elements);
    } else {
      if (!is_only_kind) engine::copy(elements, in_pixels_);
      engine::shuffle_records(records.base, elements.base, count, shuffle);
      engine::copy(in_tiles_, records);
    }
  }

  const Records& records_;
  Side side_;
  int size_;
  View in_tiles_;
  View in_pixels_;
};

}  // namespace

Nest Records::padding(Side side, int element_size) const {
  Nest nest = places();
  nest.origin[side] += channels.extent;
  return nest.with(bytes_along(side, element_size, width)).with(bytes_along(side, width - channels.extent, 1));
}

std::int64_t pixel_bytes(std::span<const Records> all, int element_size) {
  std::int64_t bytes = 0;
  for (const Records& records : all)
    bytes += records.tiles.extent * records.blocks.extent * records.width * element_size;
  return bytes;
}

void stage_records(std::span<const Records> all, const View& tiled, Side side, engine::Visitor<const Nest&> transfer) {
  const int size = tiled.element_size();
  Nest nests[kMostNests];
  Loop channels = {0, all[0].channels.strides};
  channels.strides[side] = size;
  for (std::size_t kind = 0; kind < all.size(); ++kind) {
    nests[kind] = all[kind].pixels;
    channels.extent += all[kind].tiles.extent * all[kind].blocks.extent * all[kind].channels.extent;
  }
  const std::span pixels(nests, all.size());
  order_by(pixels, side == kInput ? kOutput : kInput);
  const PieceShape shape = {.most_places = kStagedBytes / pixel_bytes(all, size),
                            .elements_per_place = pixel_bytes(all, size) / size,
                            .most_loops = View::kMaxRank - kAxesInPixel};
  for_each_piece(pixels, shape, [&](std::span<const Nest> pieces) {
    Buffers& buffers = engine::of_this_thread<Buffers>();
    const Nest staged = staged_in(buffers.pixels, pieces[0], channels.extent * size, side);
    if (side == kOutput) transfer(staged.with(channels));
    for (std::size_t kind = 0; kind < all.size(); ++kind) {
      Exchange(all[kind], pieces[kind], staged, tiled, side).run(buffers, all.size() == 1);
    }
    if (side == kInput) transfer(staged.with(channels));
  });
}

void split_planes(View& tiled, View& plain, std::int64_t plane_stride) {
  if (plane_stride == 0) return;
  tiled.append({tiled.element_size(), plane_stride});
  plain.append({plain.element_size(), 1});
  tiled.type = plain.type = DType::kU8;
}

}  // namespace tilehost::sima_ev
