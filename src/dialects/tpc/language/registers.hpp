// Moves vectors a host register at a time.
//
// The compiler keeps a vector in registers only if all its uses are like these. So a loop over lanes, or a call, is
// given a copy, which the compiler removes again once it has vectorized the loop.
#pragma once

#include <cstdint>
#include <utility>

#define TILEHOST_LANES [[gnu::always_inline]] inline

namespace tilehost::tpc {

inline constexpr int kVectorBytes = 256;

#if defined(__AVX512F__)
inline constexpr int kHostRegisterBytes = 64;
#elif defined(__AVX__)
inline constexpr int kHostRegisterBytes = 32;
#else
inline constexpr int kHostRegisterBytes = 16;
#endif
using HostRegister [[gnu::vector_size(kHostRegisterBytes), gnu::may_alias, gnu::aligned(1)]] = std::uint32_t;

template <int... kIndex>
TILEHOST_LANES void move_registers(void* to, const void* from, std::integer_sequence<int, kIndex...> /*indices*/) {
  ((static_cast<HostRegister*>(to)[kIndex] = static_cast<const HostRegister*>(from)[kIndex]), ...);
}

template <int kBytes>
TILEHOST_LANES void move_registers(void* to, const void* from) {
  move_registers(to, from, std::make_integer_sequence<int, kBytes / kHostRegisterBytes>());
}

template <int... kIndex>
TILEHOST_LANES void fill_registers(void* to, std::uint32_t word, std::integer_sequence<int, kIndex...> /*indices*/) {
  ((static_cast<HostRegister*>(to)[kIndex] = HostRegister{} + word), ...);
}

template <int kBytes>
TILEHOST_LANES void fill_registers(void* to, std::uint32_t word) {
  fill_registers(to, word, std::make_integer_sequence<int, kBytes / kHostRegisterBytes>());
}

// A copy of a scalar, or of whole vectors.
template <typename V>
TILEHOST_LANES V moved(const V& value) {
  if constexpr (sizeof(V) < kVectorBytes) {
    return value;
  } else {
    V copy __attribute__((uninitialized));
    move_registers<sizeof(V)>(&copy, &value);
    return copy;
  }
}

}  // namespace tilehost::tpc
