#include "tilehost/numeric/dtype.hpp"

#include <iterator>

namespace tilehost::numeric {

const char* name_of(DType type) {
  static constexpr const char* kNames[] = {"i8",   "u8",       "f8e4m3",   "f8e5m2", "f8e8m0", "hif8",
                                           "i4x2", "f4e2m1x2", "f4e1m2x2", "i16",    "u16",    "f16",
                                           "bf16", "i32",      "u32",      "f32",    "i64",    "u64"};
  static_assert(std::size(kNames) == static_cast<int>(DType::kU64) + 1);
  return kNames[static_cast<int>(type)];
}

}  // namespace tilehost::numeric
