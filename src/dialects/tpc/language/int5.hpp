// The five coordinates of a tensor element or of an index-space member.
#pragma once

#include <initializer_list>

namespace tilehost::tpc {

inline constexpr int kRank = 5;

struct Int5;

// `coordinates.zx` and the like, which the driver turns into `swizzle<2, 0>()`.
template <int... kDims>
struct Swizzle {
  int* dims;

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment)
  Swizzle& operator=(const Swizzle& other) { return operator=<kDims...>(other); }
  template <int... kOther>
  Swizzle& operator=(const Swizzle<kOther...>& other) {
    static_assert(sizeof...(kOther) == sizeof...(kDims), "both sides of a swizzle need as many coordinates");
    const int values[] = {other.dims[kOther]...};
    const int* value = values;
    ((dims[kDims] = *value++), ...);
    return *this;
  }
  Swizzle& operator=(int value) {
    ((dims[kDims] = value), ...);
    return *this;
  }
  Swizzle& operator=(Int5 other);
};

struct Int5 {
  __extension__ union {
    int dims[kRank];
    struct {
      int x, y, z, w, q;
    };
    struct {
      int s0, s1, s2, s3, s4;
    };
  };

  Int5() = default;
  constexpr Int5(int all) : dims{all, all, all, all, all} {}
  // Unlike a lone value, a short list leaves the rest zero.
  constexpr Int5(std::initializer_list<int> first)
      : dims{nth(first, 0), nth(first, 1), nth(first, 2), nth(first, 3), nth(first, 4)} {}
  template <int k0, int k1, int k2, int k3, int k4>
  Int5(Swizzle<k0, k1, k2, k3, k4> other)
      : dims{other.dims[k0], other.dims[k1], other.dims[k2], other.dims[k3], other.dims[k4]} {}

  constexpr int operator[](int dim) const { return dims[dim]; }
  constexpr int& operator[](int dim) { return dims[dim]; }

  template <int... kDims>
  Swizzle<kDims...> swizzle() const {
    return {const_cast<int*>(dims)};
  }

 private:
  static constexpr int nth(std::initializer_list<int> list, unsigned index) {
    return index < list.size() ? list.begin()[index] : 0;
  }
};

template <int... kDims>
Swizzle<kDims...>& Swizzle<kDims...>::operator=(Int5 other) {
  return *this = other.swizzle<0, 1, 2, 3, 4>();
}

}  // namespace tilehost::tpc
