// A checksum of written bytes and their addresses, which tells later whether two racing writes agreed.
//
// It is a sum over the bytes, so it does not depend on how they are cut into rows or accesses.
#pragma once

#include <cstdint>

#include "tilehost/check/geometry/footprint.hpp"

namespace tilehost::check {

// Of `data`, as if it lay at `where`.
std::uint64_t digest_of(ByteRange where, const std::byte* data);

// Of what memory holds now.
std::uint64_t digest_of(const Pattern& pattern);

// Of what `to` holds after a copy. It reads `from` alone, as `to` may have been written past the host's caches.
std::uint64_t digest_of_copy(const engine::View& to, const engine::View& from);

}  // namespace tilehost::check
