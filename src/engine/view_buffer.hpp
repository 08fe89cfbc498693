// Memory for one temporary view.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "tilehost/engine/view.hpp"

namespace tilehost::engine {

// Each call ends the view of the one before.
class ViewBuffer {
 public:
  // A dense view with the extents of `shape`.
  View shaped_like(const View& shape, DType type);
  // The same, with its mask too.
  View masked_like(const View& shape, DType type);
  View row(DType type, std::int64_t count);
  // A bit for each element of a matrix, as compare.hpp packs them.
  View bits_for(const View& matrix);

 private:
  std::unique_ptr<std::byte[]> large_;
  alignas(64) std::byte small_[2048];
};

}  // namespace tilehost::engine
