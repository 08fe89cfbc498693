// Convolution operands as views over the same six axes, so that any two layouts differ by a copy.
#pragma once

#include <array>
#include <cstdint>

#include "tilehost/engine/view.hpp"

namespace tilehost::ascend {

enum ImageAxis : std::uint8_t { kGroup, kBatch, kChannel, kDepth, kHeight, kWidth };
using ImageShape = std::array<std::int64_t, 6>;

// Stored as [G, C1, D, H, W, N, C0], where C0 is `block`, with room for `filters` along N. With `depth_first`, D comes
// before C1.
engine::View blocked_filters(void* first, engine::DType type, const ImageShape& shape, std::int64_t block,
                             std::int64_t filters, bool depth_first);

}  // namespace tilehost::ascend
