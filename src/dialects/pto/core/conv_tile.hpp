// An on-chip feature map or filter of up to six dimensions.
#pragma once

#include "tilehost/dialects/pto/core/shape.hpp"
#include "tilehost/dialects/pto/core/tile.hpp"

namespace pto {

template <int... Extents>
struct ConvTileShape {
  static_assert(sizeof...(Extents) >= 1 && sizeof...(Extents) <= 6, "ConvTileShape: give one to six dimensions");
  static constexpr int totalDimCount = sizeof...(Extents);
  static constexpr int dynamicDimCount = detail::kDynamicCount<Extents...>;
  static constexpr std::int64_t staticShape[6] = {Extents...};
  std::int64_t shape[6] = {detail::resolve_dim<0, Extents>()...};

  ConvTileShape() = default;
  template <typename... Values>
  explicit ConvTileShape(Values... values) {
    static_assert(sizeof...(Values) == dynamicDimCount, "ConvTileShape: give one value for each DYNAMIC dimension");
    const std::int64_t given[] = {static_cast<std::int64_t>(values)...};
    for (int dim = 0, next = 0; dim < totalDimCount; ++dim) {
      if (staticShape[dim] == DYNAMIC) shape[dim] = given[next++];
    }
  }
};

template <TileType Location, typename Element, int BufferSize, Layout Order, typename Extents>
struct ConvTile : private Extents {
  using DType = Element;
  using ShapeType = Extents;
  using TileDType = typename MemoryQualifier<Location, Element>::type;
  static constexpr TileType Loc = Location;
  static constexpr int bufferSize = BufferSize;
  static constexpr Layout layout = Order;
  using Extents::dynamicDimCount;
  using Extents::shape;
  using Extents::staticShape;
  using Extents::totalDimCount;

  ConvTile() = default;
  template <typename... Values>
  explicit ConvTile(Values... dynamic) : Extents(dynamic...) {}

  template <typename... Values>
  void SetDynamicShape(Values... dynamic) {
    static_cast<Extents&>(*this) = Extents(dynamic...);
  }
  constexpr std::int64_t GetShape(int dim) const { return dim < 0 || dim >= totalDimCount ? -1 : shape[dim]; }

  std::uint16_t GetFmapH() const { return window_.fmap_h; }
  void SetFmapH(std::uint16_t value) { window_.fmap_h = value; }
  std::uint16_t GetFmapW() const { return window_.fmap_w; }
  void SetFmapW(std::uint16_t value) { window_.fmap_w = value; }
  std::uint16_t GetFilterH() const { return window_.filter_h; }
  void SetFilterH(std::uint16_t value) { window_.filter_h = value; }
  std::uint16_t GetFilterW() const { return window_.filter_w; }
  void SetFilterW(std::uint16_t value) { window_.filter_w = value; }
  std::uint8_t GetDilationH() const { return window_.dilation_h; }
  void SetDilationH(std::uint8_t value) { window_.dilation_h = value; }
  std::uint8_t GetDilationW() const { return window_.dilation_w; }
  void SetDilationW(std::uint8_t value) { window_.dilation_w = value; }
  std::uint8_t GetStrideH() const { return window_.stride_h; }
  void SetStrideH(std::uint8_t value) { window_.stride_h = value; }
  std::uint8_t GetStrideW() const { return window_.stride_w; }
  void SetStrideW(std::uint8_t value) { window_.stride_w = value; }
  std::uint16_t GetChannelSize() const { return window_.channel_size; }
  void SetChannelSize(std::uint16_t value) { window_.channel_size = value; }
  std::uint16_t GetRepeatStride() const { return window_.repeat_stride; }
  void SetRepeatStride(std::uint16_t value) { window_.repeat_stride = value; }
  std::uint8_t GetRepeatTime() const { return window_.repeat_time; }
  void SetRepeatTime(std::uint8_t value) { window_.repeat_time = value; }
  std::uint8_t GetRepeatMode() const { return window_.repeat_mode; }
  void SetRepeatMode(std::uint8_t value) { window_.repeat_mode = value; }
  std::uint16_t GetDstStride() const { return window_.dst_stride; }
  void SetDstStride(std::uint16_t value) { window_.dst_stride = value; }
  std::uint16_t GetDstMposition() const { return window_.dst_m_position; }
  void SetDstMposition(std::uint16_t value) { window_.dst_m_position = value; }
  bool GetTranspose() const { return window_.transpose; }
  void SetTranspose(bool value) { window_.transpose = value; }
  Element GetPadValue() const { return detail::from_bits<Element>(window_.pad_bits); }
  void SetPadValue(Element value) { window_.pad_bits = detail::bits_of(value); }
  std::uint8_t GetPadList(std::uint8_t side) const { return window_.pad[side]; }
  void SetPadList(std::uint8_t side, std::uint8_t value) { window_.pad[side] = value; }
  const std::uint8_t* GetPadListArray() const { return window_.pad; }
  void SetPadListArray(const std::uint8_t* values) { __builtin_memcpy(window_.pad, values, sizeof window_.pad); }

  TileDType data() const { return detail::pointer_to<Loc, TileDType>(address_); }
  std::uint32_t address() const { return address_; }
  void bind(std::uint32_t address) { address_ = address; }

  detail::ConvWindow window() const { return window_; }
  detail::ConvRef ref() const {
    return {detail::space_of(Loc),
            detail::dtype_of<Element>(),
            Order,
            address_,
            totalDimCount,
            {shape[0], shape[1], shape[2], shape[3], shape[4], shape[5]}};
  }

 private:
  std::uint32_t address_ = detail::TileRef::kUnassigned;
  detail::ConvWindow window_;
};

template <typename T>
struct is_conv_tile : std::false_type {};
template <TileType Loc, typename T, int BufferSize, Layout Order, typename Extents>
struct is_conv_tile<ConvTile<Loc, T, BufferSize, Order, Extents>> : std::true_type {};
template <typename T>
constexpr bool is_conv_tile_v = is_conv_tile<T>::value;

}  // namespace pto
