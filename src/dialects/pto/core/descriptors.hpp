// Where templates end: the plain data that stands for a tile or a global tensor in a library call.
//
// Pass them by value. Kernels are compiled with a hook on every store to a local whose address escapes.
#pragma once

#include <cstdint>

#include "tilehost/dialects/pto/core/enums.hpp"
#include "tilehost/dialects/pto/core/padding.hpp"

namespace tilehost::pto {

constexpr device::Space space_of(TileType location) {
  switch (location) {
    case TileType::Mat:
      return device::Space::kL1;
    case TileType::Left:
      return device::Space::kL0A;
    case TileType::Right:
      return device::Space::kL0B;
    case TileType::Acc:
      return device::Space::kL0C;
    case TileType::Bias:
      return device::Space::kBias;
    case TileType::Scaling:
      return device::Space::kScaling;
    case TileType::ScaleLeft:
      return device::Space::kScaleA;
    case TileType::ScaleRight:
      return device::Space::kScaleB;
    default:
      return device::Space::kUnified;
  }
}

// What a tile's type says.
struct TileLayout {
  device::Space space;
  DType type;
  bool row_major;  // The order of the boxes; of the elements if there are none.
  SLayout box;     // The order inside a box.
  CompactMode compact;
  std::int32_t rows;  // Capacity.
  std::int32_t cols;
  std::int32_t box_rows;  // 1 without boxes.
  std::int32_t box_cols;
  PadValue pad;

  constexpr bool boxed() const { return box != SLayout::NoneBox; }
  constexpr int element_size() const { return numeric::size_of(type); }
  constexpr std::int64_t bytes() const { return std::int64_t{rows} * cols * element_size(); }
  // Whether neighbours in a row are neighbours in memory.
  constexpr bool rows_contiguous() const { return boxed() ? box == SLayout::RowMajor : row_major; }
};

// A tile's layout, address and valid shape, in two registers.
class TileRef {
 public:
  static constexpr std::uint32_t kUnassigned = (1U << 24) - 1;
  // Larger addresses and extents become these, which are as far out of bounds.
  static constexpr std::uint32_t kMaxAddress = (1U << 24) - 1024;
  static constexpr std::uint32_t kMaxExtent = (1U << 20) - 1;

  // No tile: an optional operand that was left out.
  constexpr TileRef() = default;
  PTO_INLINE constexpr TileRef(const TileLayout* layout, std::uint32_t address, std::uint64_t rows, std::uint64_t cols)
      : layout_(layout), packed_(address | limit(rows) << 24 | limit(cols) << 44) {}

  constexpr explicit operator bool() const { return layout_ != nullptr; }
  constexpr const TileLayout& layout() const { return *layout_; }
  constexpr DType type() const { return layout_->type; }
  constexpr std::uint32_t address() const { return packed_ & kUnassigned; }
  constexpr std::int64_t rows() const { return static_cast<std::int64_t>(packed_ >> 24 & kMaxExtent); }
  constexpr std::int64_t cols() const { return static_cast<std::int64_t>(packed_ >> 44); }
  constexpr std::uint64_t place_and_shape() const { return packed_; }

  constexpr TileRef with_shape(std::int64_t rows, std::int64_t cols) const {
    return {layout_, address(), static_cast<std::uint64_t>(rows), static_cast<std::uint64_t>(cols)};
  }
  constexpr TileRef whole() const { return with_shape(layout_->rows, layout_->cols); }
  constexpr TileRef at(std::uint64_t where) const {
    return {layout_, offset_of(where), static_cast<std::uint64_t>(rows()), static_cast<std::uint64_t>(cols())};
  }

  // `where` is an offset, or a pointer into the unified buffer, whose low 32 bits are one.
  PTO_INLINE static constexpr std::uint32_t offset_of(std::uint64_t where) {
    return static_cast<std::uint32_t>(where) < kMaxAddress ? static_cast<std::uint32_t>(where) : kMaxAddress;
  }

 private:
  PTO_INLINE static constexpr std::uint64_t limit(std::uint64_t extent) {
    return extent < kMaxExtent ? extent : kMaxExtent;
  }

  const TileLayout* layout_ = nullptr;
  std::uint64_t packed_ = 0;
};

// Outermost first; strides count elements.
struct GlobalRef {
  void* data;
  DType type;
  Layout layout;
  std::int64_t shape[5];
  std::int64_t stride[5];
};

// How TIMG2COL slides a filter over a ConvTile.
struct ConvWindow {
  std::uint8_t pad[4] = {};  // Left, right, top, bottom.
  std::uint16_t fmap_h = 0, fmap_w = 0;
  std::uint16_t filter_h = 1, filter_w = 1;
  std::uint16_t dilation_h = 1, dilation_w = 1;
  std::uint16_t stride_h = 1, stride_w = 1;
  std::uint16_t channel_size = 0;
  std::uint16_t repeat_stride = 0;
  std::uint8_t repeat_time = 1, repeat_mode = 0;
  std::uint16_t dst_stride = 0, dst_m_position = 0;
  bool transpose = false;
  std::uint32_t pad_bits = 0;
};

// A ConvTile: dense, outermost first.
struct ConvRef {
  device::Space space;
  DType type;
  Layout layout;
  std::uint32_t address;
  int rank;
  std::int64_t shape[6];
};

// Scalar access to element `index` of a Vec tile.
std::uint64_t read_element(std::uint32_t address, std::uint32_t index, std::uint32_t size);
void write_element(std::uint32_t address, std::uint32_t index, std::uint32_t size, std::uint64_t bits);

// The address of element (row, col).
std::uint32_t address_in(TileRef tile, std::int64_t row, std::int64_t col);

}  // namespace tilehost::pto
