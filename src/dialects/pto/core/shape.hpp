// The extents and strides of a global tensor, each fixed by its type or given at run time.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tilehost/dialects/pto/core/chip.hpp"
#include "tilehost/dialects/pto/core/constants.hpp"
#include "tilehost/dialects/pto/core/enums.hpp"

namespace tilehost::pto {

template <std::int64_t... Fixed>
inline constexpr int kDynamicCount = ((Fixed == DYNAMIC) + ... + 0);

// The value of dimension `Dim`, given either one value for each dimension or one for each dynamic dimension.
template <int Dim, std::int64_t... Fixed, typename... Values>
PTO_INLINE constexpr std::int64_t resolve_dim(Values... values) {
  constexpr std::int64_t kFixed[] = {Fixed...};
  if constexpr (kFixed[Dim] != DYNAMIC) {
    return kFixed[Dim];
  } else if constexpr (sizeof...(Values) == 0) {
    return 1;
  } else {
    static_assert(sizeof...(Values) == sizeof...(Fixed) || sizeof...(Values) == kDynamicCount<Fixed...>,
                  "give one value for each DYNAMIC dimension, or one for every dimension");
    int wanted = 0;
    int dim = 0;
    ((wanted += dim++ < Dim && (Fixed == DYNAMIC || sizeof...(Values) == sizeof...(Fixed))), ...);
    std::int64_t chosen = 0;
    ((chosen = wanted-- == 0 ? static_cast<std::int64_t>(values) : chosen), ...);
    return chosen;
  }
}

}  // namespace tilehost::pto

namespace pto {

template <std::int64_t N1 = DYNAMIC, std::int64_t N2 = DYNAMIC, std::int64_t N3 = DYNAMIC, std::int64_t N4 = DYNAMIC,
          std::int64_t N5 = DYNAMIC>
struct Shape {
  static constexpr std::int64_t staticShape[5] = {N1, N2, N3, N4, N5};
  std::int64_t shape[5];

  template <typename... Values, typename = std::enable_if_t<(std::is_convertible_v<Values, std::int64_t> && ...)>>
  PTO_INLINE constexpr Shape(Values... values)
      : shape{detail::resolve_dim<0, N1, N2, N3, N4, N5>(values...),
              detail::resolve_dim<1, N1, N2, N3, N4, N5>(values...),
              detail::resolve_dim<2, N1, N2, N3, N4, N5>(values...),
              detail::resolve_dim<3, N1, N2, N3, N4, N5>(values...),
              detail::resolve_dim<4, N1, N2, N3, N4, N5>(values...)} {}
};

template <std::int64_t N1 = DYNAMIC, std::int64_t N2 = DYNAMIC, std::int64_t N3 = DYNAMIC, std::int64_t N4 = DYNAMIC,
          std::int64_t N5 = DYNAMIC>
struct Stride {
  static constexpr std::int64_t staticStride[5] = {N1, N2, N3, N4, N5};
  std::int64_t stride[5];

  template <typename... Values, typename = std::enable_if_t<(std::is_convertible_v<Values, std::int64_t> && ...)>>
  PTO_INLINE constexpr Stride(Values... values)
      : stride{detail::resolve_dim<0, N1, N2, N3, N4, N5>(values...),
               detail::resolve_dim<1, N1, N2, N3, N4, N5>(values...),
               detail::resolve_dim<2, N1, N2, N3, N4, N5>(values...),
               detail::resolve_dim<3, N1, N2, N3, N4, N5>(values...),
               detail::resolve_dim<4, N1, N2, N3, N4, N5>(values...)} {}
};

}  // namespace pto

namespace tilehost::pto {

struct Dims {
  std::int64_t at[5];
};

constexpr std::int64_t dim_times(std::int64_t a, std::int64_t b) {
  return a == DYNAMIC || b == DYNAMIC ? DYNAMIC : a * b;
}
constexpr std::int64_t dim_over(std::int64_t a, std::int64_t b) { return a == DYNAMIC ? DYNAMIC : a / b; }

// The five dimensions of a matrix in each layout; `c0` elements make 32 bytes.
constexpr Dims matrix_shape(Layout layout, std::int64_t rows, std::int64_t cols, std::int64_t c0) {
  switch (layout) {
    case Layout::NZ:
      return {{1, dim_over(cols, c0), dim_over(rows, 16), 16, c0}};
    case Layout::MX_A_ZZ:
      return {{1, dim_over(rows, 16), dim_over(cols, 2), 16, 2}};
    case Layout::MX_B_NN:
      return {{1, dim_over(cols, 16), dim_over(rows, 2), 16, 2}};
    case Layout::MX_A_ND:
      return {{1, 1, rows, dim_over(cols, 2), 2}};
    case Layout::MX_B_DN:
      return {{1, 1, cols, dim_over(rows, 2), 2}};
    case Layout::MX_A_DN:
      return {{1, 1, dim_over(cols, 2), rows, 2}};
    case Layout::MX_B_ND:
      return {{1, 1, dim_over(rows, 2), cols, 2}};
    case Layout::HIF4_A_ZZ:
      return {{1, dim_over(rows, 16), cols, 16, 4}};
    case Layout::HIF4_B_NN:
      return {{1, dim_over(cols, 16), rows, 16, 4}};
    default:
      return {{1, 1, 1, rows, cols}};
  }
}

constexpr Dims matrix_strides(Layout layout, std::int64_t rows, std::int64_t cols, std::int64_t c0) {
  const std::int64_t all = dim_times(rows, cols);
  switch (layout) {
    case Layout::DN:
      return {{all, all, all, 1, rows}};
    case Layout::NZ:
      return {{all, dim_times(rows, c0), 16 * c0, c0, 1}};
    case Layout::MX_A_ZZ:
      return {{all, dim_times(cols, 16), 32, 2, 1}};
    case Layout::MX_B_NN:
      return {{all, dim_times(rows, 16), 32, 2, 1}};
    case Layout::MX_A_ND:
      return {{all, all, cols, 2, 1}};
    case Layout::MX_B_DN:
      return {{all, all, rows, 2, 1}};
    case Layout::MX_A_DN:
      return {{all, all, dim_times(rows, 2), 2, 1}};
    case Layout::MX_B_ND:
      return {{all, all, dim_times(cols, 2), 2, 1}};
    case Layout::HIF4_A_ZZ:
      return {{all, dim_times(cols, 16), 64, 4, 1}};
    case Layout::HIF4_B_NN:
      return {{all, dim_times(rows, 16), 64, 4, 1}};
    default:
      return {{all, all, all, cols, 1}};
  }
}

// A Shape or Stride whose dimensions are `Rule(layout, rows, cols)`.
template <template <std::int64_t, std::int64_t, std::int64_t, std::int64_t, std::int64_t> class Base, auto Rule,
          typename T, std::int64_t Rows, std::int64_t Cols, Layout Order>
struct MatrixDims {
  static constexpr std::int64_t kC0 = C0_SIZE_BYTE / sizeof(T);
  static_assert(Order <= Layout::HIF4_B_NN && Order != Layout::SCALE, "this layout is not a two-dimensional one");
  static_assert(Order != Layout::NZ || ((Rows == DYNAMIC || Rows % 16 == 0) && (Cols == DYNAMIC || Cols % kC0 == 0)),
                "an NZ matrix needs a multiple of 16 rows and of 32 bytes a row");
  static constexpr Dims kFixed = Rule(Order, Rows, Cols, kC0);
  using Type = Base<kFixed.at[0], kFixed.at[1], kFixed.at[2], kFixed.at[3], kFixed.at[4]>;

  PTO_INLINE static constexpr Type make(std::int64_t rows, std::int64_t cols) {
    const Dims dims = Rule(Order, rows, cols, kC0);
    return {dims.at[0], dims.at[1], dims.at[2], dims.at[3], dims.at[4]};
  }
};

template <typename Matrix>
struct MatrixOf : Matrix::Type {
  using Parent = typename Matrix::Type;
  static constexpr int C0Size = Matrix::kC0;

  // Two values are rows and columns.
  template <typename... Values, typename = std::enable_if_t<(std::is_convertible_v<Values, std::int64_t> && ...)>>
  PTO_INLINE constexpr MatrixOf(Values... values) : Parent(make(values...)) {}

 private:
  template <typename... Values>
  PTO_INLINE static constexpr Parent make(Values... values) {
    if constexpr (sizeof...(Values) == 2)
      return Matrix::make(values...);
    else
      return Parent(values...);
  }
};

}  // namespace tilehost::pto

namespace pto {

template <typename T, std::int64_t Rows = DYNAMIC, std::int64_t Cols = DYNAMIC, Layout Order = Layout::ND>
struct TileShape2D : detail::MatrixOf<detail::MatrixDims<Shape, detail::matrix_shape, T, Rows, Cols, Order>> {
  using TileShape2D::MatrixOf::MatrixOf;
};

// The strides of a whole matrix of this size.
template <typename T, std::int64_t Rows = DYNAMIC, std::int64_t Cols = DYNAMIC, Layout Order = Layout::ND>
struct BaseShape2D : detail::MatrixOf<detail::MatrixDims<Stride, detail::matrix_strides, T, Rows, Cols, Order>> {
  using BaseShape2D::MatrixOf::MatrixOf;
};

}  // namespace pto
