// Where templates end: the plain data that stands for a tensor in a library call. Pass them by value.
#pragma once

#include <cstdint>

#include "tilehost/device/units.hpp"
#include "tilehost/dialects/ascendc/core/types.hpp"

namespace tilehost::ascendc {

using AscendC::TPosition;

// For every position that five bits can hold. A table local to a function would be built at each call.
inline constexpr struct SpacesByPosition {
  device::Space spaces[32] = {};

  constexpr SpacesByPosition() {
    using device::Space;
    constexpr Space kByHardware[] = {Space::kGlobal, Space::kUnified, Space::kL1,   Space::kL0A,
                                     Space::kL0B,    Space::kL0C,     Space::kBias, Space::kScaling};
    for (int position = 0; position < static_cast<int>(TPosition::MAX); ++position) {
      spaces[position] = kByHardware[static_cast<int>(AscendC::GetPhyType(static_cast<TPosition>(position)))];
    }
  }
} kSpacesByPosition;

constexpr device::Space space_of(TPosition position) {
  return kSpacesByPosition.spaces[static_cast<int>(position) & 31];
}

// A LocalTensor in one register. All zeros is a tensor that was never given memory, or an absent operand.
class LocalRef {
 public:
  // Larger addresses and lengths become this, which is as far out of bounds.
  static constexpr std::uint32_t kLimit = (1U << 22) - 1024;

  constexpr LocalRef() = default;
  // `buffer` numbers a TPipe buffer, from 1.
  TILEHOST_ASC_INLINE constexpr LocalRef(TPosition position, std::uint32_t address, std::uint64_t bytes,
                                         std::uint8_t buffer = 0)
      : bits_(limit(address) | limit(bytes) << kBytesAt | static_cast<std::uint64_t>(position) << kPositionAt |
              std::uint64_t{buffer} << kBufferAt) {}

  constexpr explicit operator bool() const { return position() != TPosition::GM; }
  TILEHOST_ASC_INLINE constexpr std::uint32_t address() const { return bits_ & kField; }
  // From `address` to the end of the tensor.
  TILEHOST_ASC_INLINE constexpr std::uint32_t bytes() const { return bits_ >> kBytesAt & kField; }
  TILEHOST_ASC_INLINE constexpr TPosition position() const { return static_cast<TPosition>(bits_ >> kPositionAt & 31); }
  constexpr device::Space space() const { return space_of(position()); }
  // kI4x2 for int4b_t, whose counts and offsets are in values, two to a byte.
  constexpr DType type() const { return static_cast<DType>(bits_ >> kTypeAt & 31); }
  constexpr int element_size() const { return numeric::size_of(type()); }
  // Whether the call was compiled with the vendor compiler's automatic synchronisation.
  constexpr bool auto_sync() const { return (bits_ >> kAutoSyncAt & 1) != 0; }
  constexpr std::uint8_t buffer() const { return bits_ >> kBufferAt; }

  TILEHOST_ASC_INLINE constexpr LocalRef as(DType type) const {
    return LocalRef((bits_ & ~(std::uint64_t{31} << kTypeAt)) | static_cast<std::uint64_t>(type) << kTypeAt);
  }
  TILEHOST_ASC_INLINE constexpr LocalRef for_call(DType type, bool auto_sync) const {
    return LocalRef(bits_ | static_cast<std::uint64_t>(type) << kTypeAt | std::uint64_t{auto_sync} << kAutoSyncAt);
  }
  TILEHOST_ASC_INLINE constexpr LocalRef placed(std::uint32_t address, std::uint64_t bytes) const {
    return LocalRef(bits_ >> kPositionAt << kPositionAt | limit(address) | limit(bytes) << kBytesAt);
  }
  // What is left from `offset` bytes in. The sum wraps, as the device's does, so an offset may be negative.
  TILEHOST_ASC_INLINE constexpr LocalRef from(std::uint32_t offset) const {
    const auto left = static_cast<std::int32_t>(bytes() - offset);
    return placed(address() + offset, left < 0 ? 0 : left);
  }

 private:
  static constexpr std::uint64_t kField = (1U << 22) - 1;
  static constexpr int kBytesAt = 22, kPositionAt = 44, kTypeAt = 49, kAutoSyncAt = 54, kBufferAt = 56;

  TILEHOST_ASC_INLINE constexpr explicit LocalRef(std::uint64_t bits) : bits_(bits) {}
  TILEHOST_ASC_INLINE static constexpr std::uint64_t limit(std::uint64_t value) {
    return value < kLimit ? value : kLimit;
  }

  std::uint64_t bits_ = 0;
};

TILEHOST_ASC_INLINE constexpr bool is_unified(LocalRef tensor) {
  return tensor.position() >= TPosition::VECIN && tensor.position() <= TPosition::VECCALC;
}

// A GlobalTensor. Its allocation bounds it, so it needs no size.
struct GlobalRef {
  void* data;
  DType type;
  bool auto_sync;
};

// The type that a tensor's elements move as. A struct, which only copies take, moves as bytes.
template <typename T, typename = void>
inline constexpr DType kStoredAs = DType::kU8;
template <typename T>
inline constexpr DType kStoredAs<T, std::void_t<decltype(T::kDType)>> = T::kDType;
template <typename T>
inline constexpr DType kStoredAs<T, std::enable_if_t<std::is_integral_v<T> || kIsOneOf<T, float>>> = dtype_of<T>;
template <>
inline constexpr DType kStoredAs<double> = DType::kU64;

#ifdef TILEHOST_NO_AUTO_SYNC
constexpr bool kAutoSync = false;
#else
constexpr bool kAutoSync = true;
#endif

}  // namespace tilehost::ascendc
