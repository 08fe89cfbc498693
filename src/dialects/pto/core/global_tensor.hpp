// A five-dimensional view of global memory.
#pragma once

#include "tilehost/dialects/pto/core/descriptors.hpp"
#include "tilehost/dialects/pto/core/shape.hpp"

namespace pto {

template <typename T>
using remove_gm_t = std::remove_cv_t<T>;

template <typename Element, typename ShapeType, typename StrideType, Layout Order = Layout::ND>
struct GlobalTensor {
  using Shape = ShapeType;
  using Stride = StrideType;
  using RawDType = remove_gm_t<Element>;
  using DType = RawDType;
  static constexpr Layout layout = Order;
  static constexpr const std::int64_t (&staticShape)[5] = Shape::staticShape;
  static constexpr const std::int64_t (&staticStride)[5] = Stride::staticStride;

  PTO_INLINE GlobalTensor() = default;
  PTO_INLINE GlobalTensor(DType* data, const Shape& shape = {}, const Stride& stride = {})
      : data_(data), shape_(shape), stride_(stride) {}

  PTO_INLINE DType* data() const { return data_; }
  PTO_INLINE void bind(DType* data) { data_ = data; }

  PTO_INLINE std::int64_t GetShape(int dim) const { return dim < 0 || dim > 4 ? -1 : shape_.shape[dim]; }
  PTO_INLINE std::int64_t GetStride(int dim) const { return dim < 0 || dim > 4 ? -1 : stride_.stride[dim]; }

  template <int Dim>
  static constexpr std::int64_t GetShape() {
    static_assert(staticShape[Dim] != DYNAMIC, "GetShape<dim>() needs a static dimension; call GetShape(dim)");
    return staticShape[Dim];
  }
  template <int Dim>
  static constexpr std::int64_t GetStride() {
    static_assert(staticStride[Dim] != DYNAMIC, "GetStride<dim>() needs a static stride; call GetStride(dim)");
    return staticStride[Dim];
  }

  template <int... Dims, typename... Values>
  PTO_INLINE void SetShape(Values... values) {
    static_assert(((staticShape[Dims] == DYNAMIC) && ...), "SetShape: only a DYNAMIC dimension can be set");
    ((shape_.shape[Dims] = values), ...);
  }
  template <int... Dims, typename... Values>
  PTO_INLINE void SetStride(Values... values) {
    static_assert(((staticStride[Dims] == DYNAMIC) && ...), "SetStride: only a DYNAMIC stride can be set");
    ((stride_.stride[Dims] = values), ...);
  }

  PTO_INLINE detail::GlobalRef ref() const {
    constexpr detail::DType kType = detail::dtype_of<DType>();
    return {data_,
            kType,
            Order,
            {shape_.shape[0], shape_.shape[1], shape_.shape[2], shape_.shape[3], shape_.shape[4]},
            {stride_.stride[0], stride_.stride[1], stride_.stride[2], stride_.stride[3], stride_.stride[4]}};
  }

 private:
  DType* data_ = nullptr;
  Shape shape_;
  Stride stride_;
};

template <typename T>
struct is_global : std::false_type {};
template <typename Element, typename ShapeType, typename StrideType, Layout Order>
struct is_global<GlobalTensor<Element, ShapeType, StrideType, Order>> : std::true_type {};
template <typename T>
constexpr bool is_global_data_v = is_global<T>::value;

}  // namespace pto
