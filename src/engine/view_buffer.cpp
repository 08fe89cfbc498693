#include "tilehost/engine/view_buffer.hpp"

#include "tilehost/engine/layouts.hpp"
#include "tilehost/numeric/integers.hpp"

namespace tilehost::engine {

View ViewBuffer::shaped_like(const View& shape, DType type) {
  View dense = packed_like(small_, type, shape);
  const std::int64_t bytes = dense.bytes();
  if (bytes > static_cast<std::int64_t>(sizeof small_)) {
    // Vectors that straddle cache lines cost twice as much.
    constexpr std::size_t kLine = 64;
    std::size_t room = bytes + kLine;
    large_ = std::make_unique_for_overwrite<std::byte[]>(room);
    void* first = large_.get();
    dense.base = static_cast<std::byte*>(std::align(kLine, bytes, first, room));
  }
  return dense;
}

View ViewBuffer::masked_like(const View& shape, DType type) {
  View view = shaped_like(shape, type);
  view.masked = shape.masked;
  view.mask = shape.mask;
  return view;
}

View ViewBuffer::row(DType type, std::int64_t count) {
  View shape;
  shape.append({count, 0});
  return shaped_like(shape, type);
}

View ViewBuffer::bits_for(const View& matrix) {
  const View shape =
      matrix_at(nullptr, DType::kU8, matrix.axes[0].extent, numeric::divide_up(matrix.axes[1].extent, 8), 0);
  return shaped_like(shape, DType::kU8);
}

}  // namespace tilehost::engine
