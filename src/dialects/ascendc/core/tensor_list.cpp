#include "tilehost/dialects/ascendc/core/tensor_list.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tilehost/device/finding.hpp"

namespace AscendC {

using tilehost::device::fail_constraint;

uint64_t ListTensorDesc::word(uint64_t index) const {
  return detail::read_element(detail::GlobalRef{list_, detail::DType::kU64, false}, index, 64);
}

void ListTensorDesc::Init(void* list, uint32_t bytes, uint32_t count) {
  list_ = list;
  pointers_ = word(0) / sizeof(uint64_t);
  // Every tensor has the rank of the first, and a scalar still takes one extent.
  step_ = 1 + std::max(static_cast<uint32_t>(word(1)), uint32_t{1});
  count_ = pointers_ == 0 ? 0 : (pointers_ - 1) / step_;
  if (count != kUnchecked && count != count_) {
    fail_constraint(fmt::format("ListTensorDesc is told of {} tensors, and the list has {}", count, count_));
  }
  const uint64_t needed = (pointers_ + count_) * sizeof(uint64_t);
  if (bytes != kUnchecked && bytes < needed) {
    fail_constraint(fmt::format("ListTensorDesc is told of {} bytes, and the list takes {}", bytes, needed));
  }
}

void* ListTensorDesc::data_of(uint32_t index) const {
  // A list whose ranks differ has more pointers than `count_` says, so only its allocation bounds the index.
  return reinterpret_cast<void*>(word(pointers_ + index));  // NOLINT(performance-no-int-to-ptr)
}

uint64_t ListTensorDesc::read_shape(uint32_t index, uint64_t* extents) const {
  if (extents == nullptr) fail_constraint("GetDesc comes before SetShapeAddr");
  if (index >= count_) fail_constraint(fmt::format("GetDesc is given index {} in a list of {}", index, count_));
  const uint64_t first = 1 + uint64_t{index} * step_;
  const uint64_t head = word(first);
  for (uint32_t dim = 0; dim < static_cast<uint32_t>(head); ++dim) extents[dim] = word(first + 1 + dim);
  return head;
}

}  // namespace AscendC
