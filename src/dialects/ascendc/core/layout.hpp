// Layouts made of nested tuples, and the TensorTrait that carries one in a tensor's type.
#pragma once

#include "tilehost/dialects/ascendc/core/std.hpp"

namespace tilehost::ascendc {

template <typename Extents>
constexpr std::size_t element_count(const Extents& shape) {
  if constexpr (!AscendC::Std::is_tuple_v<Extents>) {
    return shape;
  } else if constexpr (AscendC::Std::tuple_size_v<Extents> == 0) {
    return 1;
  } else {
    return element_count(shape.first) * element_count(shape.rest);
  }
}

}  // namespace tilehost::ascendc

namespace AscendC {

template <typename... Elements>
using Shape = Std::tuple<Elements...>;
template <typename... Elements>
using Stride = Std::tuple<Elements...>;
template <typename... Elements>
using Coord = Std::tuple<Elements...>;

template <typename... Elements>
constexpr Shape<Elements...> MakeShape(const Elements&... extents) {
  return {extents...};
}
template <typename... Elements>
constexpr Stride<Elements...> MakeStride(const Elements&... strides) {
  return {strides...};
}
template <typename... Elements>
constexpr Coord<Elements...> MakeCoord(const Elements&... indices) {
  return {indices...};
}

// One number for a tuple of extents is split among them, the first varying fastest.
template <typename Where, typename Extents, typename Steps>
constexpr size_t Crd2Idx(const Where& where, const Extents& shape, const Steps& stride) {
  if constexpr (!Std::is_tuple_v<Extents>) {
    return where * stride;
  } else if constexpr (Std::tuple_size_v<Extents> == 0) {
    return 0;
  } else if constexpr (Std::is_tuple_v<Where>) {
    return Crd2Idx(where.first, shape.first, stride.first) + Crd2Idx(where.rest, shape.rest, stride.rest);
  } else if constexpr (Std::tuple_size_v<Extents> == 1) {
    return Crd2Idx(where, shape.first, stride.first);
  } else {
    const size_t inner = detail::element_count(shape.first);
    return Crd2Idx(where % inner, shape.first, stride.first) + Crd2Idx(where / inner, shape.rest, stride.rest);
  }
}

template <typename Extents, typename Steps>
class Layout {
 public:
  constexpr Layout(const Extents& shape = {}, const Steps& stride = {}) : shape_(shape), stride_(stride) {}

  constexpr Layout& layout() { return *this; }
  constexpr const Layout& layout() const { return *this; }
  constexpr Extents& GetShape() { return shape_; }
  constexpr const Extents& GetShape() const { return shape_; }
  constexpr Steps& GetStride() { return stride_; }
  constexpr const Steps& GetStride() const { return stride_; }
  constexpr size_t GetSize() const { return detail::element_count(shape_); }

  template <typename Where>
  constexpr size_t operator()(const Where& where) const {
    return Crd2Idx(where, shape_, stride_);
  }

 private:
  Extents shape_;
  Steps stride_;
};

template <typename Extents, typename Steps>
constexpr Layout<Extents, Steps> MakeLayout(const Extents& shape, const Steps& stride) {
  return {shape, stride};
}
template <typename Where, typename Extents, typename Steps>
constexpr size_t Crd2Idx(const Where& where, const Layout<Extents, Steps>& layout) {
  return layout(where);
}

template <typename T>
struct is_layout : Std::false_type {};
template <typename Extents, typename Steps>
struct is_layout<Layout<Extents, Steps>> : Std::true_type {};
template <typename T>
inline constexpr bool is_layout_v = is_layout<T>::value;

template <typename T, TPosition kPosition = TPosition::GM, typename LayoutType = Layout<Shape<>, Stride<>>>
class TensorTrait {
 public:
  using LiteType = T;
  using LiteLayoutType = LayoutType;
  static constexpr TPosition tPos = kPosition;

  constexpr TensorTrait(const LayoutType& layout = {}) : layout_(layout) {}

  constexpr LayoutType& GetLayout() { return layout_; }
  constexpr const LayoutType& GetLayout() const { return layout_; }
  void SetLayout(const LayoutType& layout) { layout_ = layout; }

 private:
  LayoutType layout_;
};

template <typename T, TPosition kPosition, typename LayoutType>
constexpr TensorTrait<T, kPosition, LayoutType> MakeTensorTrait(const LayoutType& layout) {
  return layout;
}

template <typename T>
struct is_tensorTrait : Std::bool_constant<!Std::is_same_v<PrimT<T>, T>> {};
template <typename T>
inline constexpr bool is_tensorTrait_v = is_tensorTrait<T>::value;

}  // namespace AscendC
