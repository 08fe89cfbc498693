// Moving bytes unchanged between layouts.
#pragma once

#include <cstdint>

#include "tilehost/engine/view.hpp"

namespace tilehost::engine {

// Streaming stores go past the caches, and other threads may not see them until `stream_fence`.
enum class Stores : std::uint8_t { kCached, kStreaming };

// The views have equal extents and element sizes, and any layouts: this also transposes, broadcasts and interleaves.
// Where they overlap, the result is as if all of `from` had been read first.
void copy(const View& to, const View& from, Stores stores = Stores::kCached);

inline constexpr int kLongestRecord = 64;

// Where each byte of a record comes from, in a record of another size.
struct RecordShuffle {
  static constexpr std::int8_t kZero = -1;

  int to_bytes;
  int from_bytes;
  std::int8_t sources[kLongestRecord];
};

// For arrays that are apart. It may also read or write the kLongestRecord bytes after each.
void shuffle_records(std::byte* to, const std::byte* from, std::int64_t count, const RecordShuffle& shuffle);

// For sides that do not overlap. A caller that copies small runs keeps the function, which saves choosing a target.
using ByteCopier = void (*)(std::byte* to, const std::byte* from, std::int64_t count);
ByteCopier byte_copier(Stores stores = Stores::kCached);

// For an array of a few cache lines, such as a register, that reaches past the ends of a row. A caller keeps these too.
struct Clipper {
  // Bytes [begin, end) of the array come from `part`, and the rest repeat `pad`. `bytes` is whole lines.
  void (*load)(std::byte* array, int bytes, const std::byte* part, int begin, int end, std::uint32_t pad);
  void (*store)(std::byte* part, const std::byte* first, int bytes);
};
Clipper clipper();

// The last axis has extent 2, and its two bytes are the rows of a 2 x 2 square of 4-bit values. Each square is
// transposed on the way; with the other axes exchanged too, so is a whole packed matrix. The views do not overlap.
void transpose_nibbles(const View& to, const View& from);

// Every element takes the low bytes of `bits`.
void fill(const View& to, std::uint64_t bits);

// Orders this thread's earlier streaming stores before its later stores.
void stream_fence();

}  // namespace tilehost::engine
