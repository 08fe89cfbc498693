// Moves vectors a host register at a time.
//
// The compiler keeps a vector in registers only if all its uses are like these. So a loop over lanes, or a call, is
// given a copy, which the compiler removes again once it has vectorized the loop.
#pragma once

#include <cstdint>
#include <utility>

#include "tilehost/numeric/host_register.hpp"

#define TILEHOST_LANES [[gnu::always_inline]] inline

namespace tilehost::tpc {

inline constexpr int kVectorBytes = 256;

using numeric::kHostRegisterBytes;
using WordRegister [[gnu::vector_size(kHostRegisterBytes), gnu::may_alias, gnu::aligned(1)]] = std::uint32_t;
using FloatRegister = numeric::HostFloats;

// Moved as words, a sum that a loop carries would take two registers, one of each type.
template <typename V>
inline constexpr bool kMovesAsFloats = false;

template <bool kFloats, bool kVolatile>
TILEHOST_LANES void move_register(void* to, const void* from, int index) {
  if constexpr (kFloats && kVolatile) {
    static_cast<FloatRegister*>(to)[index] = static_cast<const volatile FloatRegister*>(from)[index];
  } else if constexpr (kFloats) {
    static_cast<FloatRegister*>(to)[index] = static_cast<const FloatRegister*>(from)[index];
  } else if constexpr (kVolatile) {
    static_cast<WordRegister*>(to)[index] = static_cast<const volatile WordRegister*>(from)[index];
  } else {
    static_cast<WordRegister*>(to)[index] = static_cast<const WordRegister*>(from)[index];
  }
}

template <typename V>
using RegistersOf = std::make_integer_sequence<int, sizeof(V) / kHostRegisterBytes>;

template <typename V, bool kVolatile, int... kIndex>
TILEHOST_LANES void move_registers(void* to, const void* from, std::integer_sequence<int, kIndex...> /*indices*/) {
  (move_register<kMovesAsFloats<V>, kVolatile>(to, from, kIndex), ...);
}

// The bytes of a V.
template <typename V, bool kVolatile = false>
TILEHOST_LANES void move_registers(void* to, const void* from) {
  move_registers<V, kVolatile>(to, from, RegistersOf<V>());
}

template <typename V, int... kIndex>
TILEHOST_LANES void fill_registers(void* to, std::uint32_t word, std::integer_sequence<int, kIndex...> /*indices*/) {
  const WordRegister words = WordRegister{} + word;
  (move_register<kMovesAsFloats<V>, false>(static_cast<WordRegister*>(to) + kIndex, &words, 0), ...);
}

// A copy of a scalar, or of whole vectors.
template <typename V>
TILEHOST_LANES V moved(const V& value) {
  if constexpr (sizeof(V) < kVectorBytes) {
    return value;
  } else {
    V copy __attribute__((uninitialized));
    move_registers<V>(&copy, &value);
    return copy;
  }
}

}  // namespace tilehost::tpc
