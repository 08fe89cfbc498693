#include "tilehost/dialects/sima_ev/records.hpp"

#include <algorithm>

#include "tilehost/dialects/sima_ev/pieces.hpp"
#include "tilehost/engine/layouts.hpp"
#include "tilehost/engine/move.hpp"
#include "tilehost/engine/per_thread.hpp"

namespace tilehost::sima_ev {
namespace {

using engine::RecordShuffle;

// Few enough elements that their transfer stays on one thread.
constexpr std::int64_t kStagedBytes = 48 << 10;

struct Buffers {
  alignas(64) std::byte records[kStagedBytes + engine::kLongestRecord];
  alignas(64) std::byte elements[kStagedBytes + engine::kLongestRecord];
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

// The piece's elements, with those of the tiled side one after another in `buffer`.
Nest staged_in(std::byte* buffer, Nest piece, Loop channels, std::int64_t element_size, Side side) {
  piece.staged = buffer;
  piece.plane_stride = 0;
  piece.origin[side] = 0;
  channels.strides[side] = element_size;
  std::int64_t stride = channels.extent * element_size;
  for (int level = 0; level < piece.count; stride *= piece.loops[level++].extent)
    piece.loops[level].strides[side] = stride;
  piece.add(channels.extent, channels.strides);
  return piece;
}

}  // namespace

void stage_records(const Records& records, const View& tiled, Side side, engine::Visitor<const Nest&> transfer) {
  const int size = tiled.element_size();
  const std::int64_t record_bytes = records.width * size;
  const RecordShuffle shuffle = shuffle_of(records, size, side == kOutput);
  const Nest pixels = ordered_by(records.pixels, side == kInput ? kOutput : kInput);
  for_each_piece(pixels, kStagedBytes / record_bytes, 0, [&](const Nest& piece) {
    Buffers& buffers = engine::of_this_thread<Buffers>();
    View in_tiles = view_of(piece, side, tiled.base, DType::kU8);
    in_tiles.append({record_bytes, 1});
    const View in_buffer = engine::packed_like(buffers.records, DType::kU8, in_tiles);
    const Nest elements = staged_in(buffers.elements, piece, records.channels, size, side);
    if (side == kInput) {
      engine::copy(in_buffer, in_tiles);
      engine::shuffle_records(buffers.elements, buffers.records, piece.elements(), shuffle);
      transfer(elements);
    } else {
      transfer(elements);
      engine::shuffle_records(buffers.records, buffers.elements, piece.elements(), shuffle);
      engine::copy(in_tiles, in_buffer);
    }
  });
}

}  // namespace tilehost::sima_ev
