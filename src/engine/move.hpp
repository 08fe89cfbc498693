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

// `to` is [m, n / 2] and `from` is [n, m / 2], in bytes that each hold two 4-bit values along the last axis.
void transpose_nibbles(const View& to, const View& from);

// Every element takes the low bytes of `bits`.
void fill(const View& to, std::uint64_t bits);

// Orders this thread's earlier streaming stores before its later stores.
void stream_fence();

}  // namespace tilehost::engine
