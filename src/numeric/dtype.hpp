// The element types that a view can hold.
#pragma once

#include <cstdint>

namespace tilehost::numeric {

// An "x2" type is one byte that holds two 4-bit values, the first in the low nibble.
enum class DType : std::uint8_t {
  kI8,
  kU8,
  kF8E4M3,
  kF8E5M2,
  kF8E8M0,
  kHiF8,
  kI4x2,
  kF4E2M1x2,
  kF4E1M2x2,
  kI16,
  kU16,
  kF16,
  kBF16,
  kI32,
  kU32,
  kF32,
  kI64,
  kU64,
};

constexpr int size_of(DType type) {
  return type < DType::kI16 ? 1 : type < DType::kI32 ? 2 : type < DType::kI64 ? 4 : 8;
}

constexpr bool is_packed_pair(DType type) { return type >= DType::kI4x2 && type <= DType::kF4E1M2x2; }

constexpr bool is_unsigned(DType type) {
  return type == DType::kU8 || type == DType::kU16 || type == DType::kU32 || type == DType::kU64;
}

constexpr bool is_integer(DType type) {
  return is_unsigned(type) || type == DType::kI4x2 || type == DType::kI8 || type == DType::kI16 ||
         type == DType::kI32 || type == DType::kI64;
}

// The unsigned type that moves elements of this many bytes unchanged.
constexpr DType bits_of_size(int bytes) {
  return bytes == 1 ? DType::kU8 : bytes == 2 ? DType::kU16 : bytes == 4 ? DType::kU32 : DType::kU64;
}

// "f32", "i8" and so on, for messages.
const char* name_of(DType type);

}  // namespace tilehost::numeric
