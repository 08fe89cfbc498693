// LocalTensor and GlobalTensor.
#pragma once

#include "tilehost/device/element_hooks.hpp"
#include "tilehost/device/shortcuts.hpp"
#include "tilehost/dialects/ascendc/core/descriptors.hpp"
#include "tilehost/dialects/ascendc/core/shape_info.hpp"

namespace tilehost::ascendc {

// Scalar access to an element of `bits` bits, at most 64. Out of line, so that a polling loop is never optimised away.
std::uint64_t read_element(LocalRef tensor, std::uint32_t index, std::uint32_t bits);
void write_element(LocalRef tensor, std::uint32_t index, std::uint32_t bits, std::uint64_t value);
std::uint64_t read_element(GlobalRef tensor, std::uint64_t index, std::uint32_t bits);
void write_element(GlobalRef tensor, std::uint64_t index, std::uint32_t bits, std::uint64_t value);

template <bool kHasAutoSync>
void announce_element(const void* address, std::uint32_t bytes, bool writes, const void* caller);

// Beyond every buffer, unless the element is whole bytes of the unified one.
template <typename T>
TILEHOST_ASC_INLINE std::uint64_t unified_offset(LocalRef tensor, std::uint32_t index) {
  const std::uint64_t start = kBitsIn<T> >= 8 && is_unified(tensor) ? tensor.address() : LocalRef::kLimit;
  return start + std::uint64_t{index} * sizeof(T);
}

template <typename T>
TILEHOST_ASC_INLINE std::uint64_t read_local(LocalRef tensor, std::uint32_t index) {
  const std::uint64_t offset = unified_offset<T>(tensor, index);
  if (device::is_unified_readable_at(offset)) return device::load_unified<ascend::BitsOf<T>>(offset);
  return read_element(tensor, index, kBitsIn<T>);
}

template <typename T>
TILEHOST_ASC_INLINE void write_local(LocalRef tensor, std::uint32_t index, std::uint64_t bits) {
  const std::uint64_t offset = unified_offset<T>(tensor, index);
  if (device::is_unified_open_at(offset)) return device::store_unified<ascend::BitsOf<T>>(offset, bits);
  write_element(tensor, index, kBitsIn<T>, bits);
}

// An element that the kernel is about to reach through a reference.
void* lend_element(LocalRef tensor, std::uint32_t index, std::uint32_t bytes);
void* lend_element(GlobalRef tensor, std::uint64_t index, std::uint32_t bytes);

void set_user_tag(LocalRef tensor, std::int32_t tag);
std::int32_t user_tag(LocalRef tensor);

void warn_of_unsized_tensor();
void print_tensor(LocalRef tensor, std::uint32_t count);

template <typename T>
inline constexpr bool kFitsRegister = sizeof(T) <= 8 && (sizeof(T) & (sizeof(T) - 1)) == 0;
template <typename T>
inline constexpr bool kHasElementHook = device::kCanGoUnseen&& kFitsRegister<T>&& kBitsIn<T> >= 8;

}  // namespace tilehost::ascendc

namespace AscendC {

using TBufHandle = uint8_t*;

struct TBuffAddr {
  uint32_t dataLen = 0;
  uint32_t bufferAddr = 0;
  TBufHandle bufferHandle = nullptr;
  uint8_t logicPos = 0;
};

template <typename T>
class LocalTensor {
 public:
  using PrimType = PrimT<T>;

  LocalTensor() = default;
  TILEHOST_ASC_INLINE LocalTensor(TPosition position, uint32_t address, uint32_t count)
      : place_(position, address, bytes_in(count)) {}
  // These two take the position, and the first the size, from a TensorTrait.
  template <typename Trait = T, typename = typename Trait::LiteType>
  LocalTensor(uint32_t address) : LocalTensor(Trait::tPos, address, Trait().GetLayout().GetSize()) {}
  template <typename Layout>
  LocalTensor(uint32_t address, const Layout& layout) : LocalTensor(T::tPos, address, layout.GetSize()) {}
  TILEHOST_ASC_INLINE explicit LocalTensor(detail::LocalRef place, detail::ShapeId shape = {})
      : place_(place), shape_(shape) {}

  // `dst = a + b` and the like.
  template <typename Expression, typename = typename Expression::IsTensorExpression>
  void operator=(const Expression& expression) {  // NOLINT(misc-unconventional-assign-operator)
    expression.evaluate_into(*this);
  }

  TILEHOST_ASC_INLINE detail::LocalRef ref() const {
    return place_.for_call(detail::kStoredAs<std::remove_cv_t<PrimType>>, detail::kAutoSync);
  }

  TILEHOST_ASC_INLINE LocalTensor operator[](uint32_t offset) const {
    return LocalTensor(place_.from(bytes_in(offset)), shape_);
  }
  template <typename U>
  TILEHOST_ASC_INLINE LocalTensor<U> ReinterpretCast() const {
    return LocalTensor<U>(place_, shape_);
  }

  TILEHOST_ASC_INLINE PrimType GetValue(uint32_t index) const {
    if constexpr (detail::kFitsRegister<PrimType>) {
      return detail::from_bits<PrimType>(detail::read_local<PrimType>(ref(), index));
    } else {
      return (*this)(index);
    }
  }
  template <typename Value>
  TILEHOST_ASC_INLINE void SetValue(uint32_t index, Value value) const {
    if constexpr (detail::kFitsRegister<PrimType>) {
      detail::write_local<PrimType>(ref(), index, detail::bits_of(static_cast<PrimType>(value)));
    } else {
      (*this)(index) = value;
    }
  }
  TILEHOST_ASC_INLINE PrimType& operator()(uint32_t index) const {
    return *static_cast<PrimType*>(detail::lend_element(ref(), index, sizeof(PrimType)));
  }

  uint64_t GetPhyAddr(uint32_t offset = 0) const { return (*this)[offset].place_.address(); }
  int32_t GetPosition() const { return static_cast<int32_t>(place_.position()); }
  uint32_t GetSize() const { return place_.bytes() * 8 / kBits; }
  uint32_t GetLength() const { return place_.bytes(); }
  void SetSize(uint32_t count) { SetBufferLen(bytes_in(count)); }
  void SetBufferLen(uint32_t bytes) { place_ = place_.placed(place_.address(), bytes); }

  void SetAddr(const TBuffAddr& where) {
    place_ = {static_cast<TPosition>(where.logicPos), where.bufferAddr, where.dataLen};
  }
  void InitBuffer(uint32_t address, uint32_t count) { place_ = place_.placed(address, bytes_in(count)); }
  template <typename U>
  void SetAddrWithOffset(const LocalTensor<U>& source, uint32_t offset) {
    place_ = source[offset].place_;
  }

  void SetUserTag(TTagType tag) { detail::set_user_tag(place_, tag); }
  TTagType GetUserTag() const { return detail::user_tag(place_); }
  void SetShapeInfo(const ShapeInfo& info) { shape_ = detail::remember_shape(info); }
  ShapeInfo GetShapeInfo() const { return detail::recall_shape(shape_); }

  void Print(uint32_t count) const { detail::print_tensor(ref(), count); }
  void Print() const { Print(GetSize()); }
  template <typename Name>
  int32_t ToFile(const Name& /*name*/) const {
    static_assert(detail::kNever<Name>, "ToFile belongs to the vendor's CPU debugger, and is not implemented");
    return -1;
  }

 private:
  template <typename>
  friend class LocalTensor;

  static constexpr uint32_t kBits = detail::kBitsIn<PrimType>;
  TILEHOST_ASC_INLINE static constexpr uint64_t bytes_in(uint64_t count) { return count * kBits / 8; }

  detail::LocalRef place_;  // With no element type.
  // With no mutable member, GCC would keep a const tensor in memory.
  mutable detail::ShapeId shape_ = {};
};

template <typename T>
class GlobalTensor {
 public:
  using PrimType = PrimT<T>;

  TILEHOST_ASC_INLINE void SetGlobalBuffer(PrimType* buffer, uint64_t count = kUnsized) {
    data_ = buffer;
    count_ = count;
  }

  TILEHOST_ASC_INLINE detail::GlobalRef ref() const {
    using Element = std::remove_cv_t<PrimType>;
    return {const_cast<Element*>(data_), detail::kStoredAs<Element>, detail::kAutoSync};
  }

  TILEHOST_ASC_INLINE GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor rest;
    rest.SetGlobalBuffer(GetPhyAddr(offset), count_ == kUnsized ? kUnsized : count_ - offset);
    rest.shape_ = shape_;
    return rest;
  }

  TILEHOST_ASC_INLINE PrimType GetValue(uint64_t index) const {
    if constexpr (detail::kHasElementHook<PrimType>) {
      using Element = std::remove_cv_t<PrimType>;
      // A float goes straight to a register of its own kind.
      using Loaded = std::conditional_t<std::is_same_v<Element, float>, float, tilehost::ascend::BitsOf<Element>>;
      const Loaded* element = static_cast<const Loaded*>(ref().data) + index;
      return __builtin_bit_cast(Element,
                                tilehost::device::load_element(element, detail::announce_element<detail::kAutoSync>));
    } else if constexpr (detail::kFitsRegister<PrimType>) {
      return detail::from_bits<std::remove_cv_t<PrimType>>(detail::read_element(ref(), index, kBits));
    } else {
      return (*this)(index);
    }
  }
  TILEHOST_ASC_INLINE void SetValue(uint64_t index, PrimType value) const {
    if constexpr (detail::kHasElementHook<PrimType>) {
      using Bits = tilehost::ascend::BitsOf<PrimType>;
      tilehost::device::store_element<Bits>(static_cast<Bits*>(ref().data) + index, detail::bits_of(value),
                                            detail::announce_element<detail::kAutoSync>);
    } else if constexpr (detail::kFitsRegister<PrimType>) {
      detail::write_element(ref(), index, kBits, detail::bits_of(value));
    } else {
      (*this)(index) = value;
    }
  }
  TILEHOST_ASC_INLINE PrimType& operator()(uint64_t index) const {
    return *static_cast<PrimType*>(detail::lend_element(ref(), index, sizeof(PrimType)));
  }

  const PrimType* GetPhyAddr() const { return data_; }
  TILEHOST_ASC_INLINE PrimType* GetPhyAddr(uint64_t offset) const { return data_ + (kBits == 4 ? offset / 2 : offset); }
  uint64_t GetSize() const {
    if (count_ != kUnsized) return count_;
    detail::warn_of_unsized_tensor();
    return 0;
  }

  void SetShapeInfo(const ShapeInfo& info) { shape_ = detail::remember_shape(info); }
  ShapeInfo GetShapeInfo() const { return detail::recall_shape(shape_); }

  // The L2 cache is coherent, so a hint changes no result.
  template <CacheRwMode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode /*mode*/) {}

 private:
  static constexpr uint32_t kBits = detail::kBitsIn<PrimType>;
  static constexpr uint64_t kUnsized = uint64_t{1} << 63;

  PrimType* data_ = nullptr;
  uint64_t count_ = kUnsized;
  mutable detail::ShapeId shape_ = {};  // As in LocalTensor.
};

}  // namespace AscendC
