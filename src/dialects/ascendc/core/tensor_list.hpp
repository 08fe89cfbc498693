// A list of tensors, passed as one block of 64-bit words in global memory: the byte offset of the data pointers, then
// for each tensor its rank and index (32 bits each) and its extents, then the pointers.
#pragma once

#include "tilehost/dialects/ascendc/core/tensor.hpp"

namespace AscendC {

template <typename T>
class TensorDesc {
 public:
  void SetShapeAddr(uint64_t* extents) { extents_ = extents; }
  uint64_t GetDim() const { return rank_; }
  uint64_t GetIndex() const { return index_; }
  uint64_t GetShape(uint32_t dim) const { return extents_[dim]; }
  T* GetDataPtr() const { return data_; }
  GlobalTensor<T> GetDataObj() const {
    uint64_t count = 1;
    for (uint32_t dim = 0; dim < rank_; ++dim) count *= extents_[dim];
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_, count);
    return tensor;
  }

 private:
  friend class ListTensorDesc;

  uint64_t* extents_ = nullptr;
  uint32_t rank_ = 0;
  uint32_t index_ = 0;
  T* data_ = nullptr;
};

class ListTensorDesc {
 public:
  static constexpr uint32_t kUnchecked = 0xffffffff;

  ListTensorDesc() = default;
  ListTensorDesc(void* list, uint32_t bytes = kUnchecked, uint32_t count = kUnchecked) { Init(list, bytes, count); }
  void Init(void* list, uint32_t bytes = kUnchecked, uint32_t count = kUnchecked);

  uint32_t GetSize() const { return count_; }
  template <typename T>
  T* GetDataPtr(uint32_t index) const {
    return static_cast<T*>(data_of(index));
  }
  template <typename T>
  void GetDesc(TensorDesc<T>& desc, uint32_t index) const {
    const uint64_t head = read_shape(index, desc.extents_);
    desc.rank_ = static_cast<uint32_t>(head);
    desc.index_ = static_cast<uint32_t>(head >> 32);
    desc.data_ = GetDataPtr<T>(index);
  }

 private:
  uint64_t word(uint64_t index) const;
  void* data_of(uint32_t index) const;
  // Returns the word with the rank and index.
  uint64_t read_shape(uint32_t index, uint64_t* extents) const;

  void* list_ = nullptr;
  uint64_t pointers_ = 0;  // In words, as the next is.
  uint32_t step_ = 0;
  uint32_t count_ = 0;
};

}  // namespace AscendC
