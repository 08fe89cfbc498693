// SYCL's index spaces. One work-item is one sub-group.
#pragma once

#include <cstddef>
#include <type_traits>

#include "tilehost/dialects/xetla/runtime/services.hpp"

namespace sycl {

template <int kDims = 1>
class range {
 public:
  static_assert(kDims >= 1 && kDims <= 3, "a range has 1, 2 or 3 dimensions");

  range() = default;
  range(std::size_t first) requires(kDims == 1) : sizes_{first} {}
  range(std::size_t first, std::size_t second) requires(kDims == 2) : sizes_{first, second} {}
  range(std::size_t first, std::size_t second, std::size_t third) requires(kDims == 3) : sizes_{first, second, third} {}

  std::size_t get(int dim) const { return sizes_[dim]; }
  std::size_t operator[](int dim) const { return sizes_[dim]; }
  std::size_t& operator[](int dim) { return sizes_[dim]; }

  std::size_t size() const {
    std::size_t product = 1;
    for (const std::size_t size : sizes_) product *= size;
    return product;
  }

  friend range operator*(range left, const range& right) {
    for (int dim = 0; dim < kDims; ++dim) left[dim] *= right[dim];
    return left;
  }
  friend bool operator==(const range&, const range&) = default;

 private:
  std::size_t sizes_[kDims] = {};
};

template <typename... Sizes>
range(Sizes...) -> range<sizeof...(Sizes)>;

template <int kDims = 1>
class nd_range {
 public:
  nd_range(range<kDims> global, range<kDims> local) : global_(global), local_(local) {}

  range<kDims> get_global_range() const { return global_; }
  range<kDims> get_local_range() const { return local_; }
  range<kDims> get_group_range() const {
    range<kDims> groups;
    for (int dim = 0; dim < kDims; ++dim) groups[dim] = global_[dim] / local_[dim];
    return groups;
  }

 private:
  range<kDims> global_;
  range<kDims> local_;
};

template <int kDims = 1>
class nd_item {
 public:
  explicit nd_item(const tilehost::xetla::Position& position) : at_(&position) {}

  std::size_t get_group(int dim) const { return at_->group[dim]; }
  std::size_t get_local_id(int dim) const { return at_->sub_group[dim]; }
  std::size_t get_global_id(int dim) const { return get_group(dim) * get_local_range(dim) + get_local_id(dim); }

  std::size_t get_group_range(int dim) const { return at_->grid->groups[dim]; }
  std::size_t get_local_range(int dim) const { return at_->grid->sub_groups[dim]; }
  std::size_t get_global_range(int dim) const { return get_group_range(dim) * get_local_range(dim); }

  std::size_t get_group_linear_id() const { return flatten(&nd_item::get_group, &nd_item::get_group_range); }
  std::size_t get_local_linear_id() const { return flatten(&nd_item::get_local_id, &nd_item::get_local_range); }
  std::size_t get_global_linear_id() const { return flatten(&nd_item::get_global_id, &nd_item::get_global_range); }

  void barrier() const { tilehost::xetla::synchronize_work_group(); }

 private:
  using PerDimension = std::size_t (nd_item::*)(int) const;

  [[gnu::always_inline]] std::size_t flatten(PerDimension index, PerDimension size) const {
    std::size_t flat = 0;
#pragma GCC unroll 3
    for (int dim = 0; dim < kDims; ++dim) flat = flat * (this->*size)(dim) + (this->*index)(dim);
    return flat;
  }

  const tilehost::xetla::Position* at_;
};

}  // namespace sycl
