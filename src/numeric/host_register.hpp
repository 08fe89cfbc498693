// The widest vector register of the CPU that a kernel's own code is compiled for.
#pragma once

namespace tilehost::numeric {

#if defined(__AVX512F__)
inline constexpr int kHostRegisterBytes = 64;
#elif defined(__AVX__)
inline constexpr int kHostRegisterBytes = 32;
#else
inline constexpr int kHostRegisterBytes = 16;
#endif

inline constexpr int kHostFloats = kHostRegisterBytes / 4;
using HostFloats [[gnu::vector_size(kHostRegisterBytes), gnu::may_alias, gnu::aligned(1)]] = float;

// Stores `function` of each kHostFloats of `kLanes` lanes. `From` holds that many.
template <typename From, int kLanes, typename Function>
[[gnu::always_inline]] inline void map_registers(void* to, const void* from, const Function& function) {
  using In [[gnu::may_alias, gnu::aligned(1)]] = From;
  using Out [[gnu::may_alias, gnu::aligned(1)]] = decltype(function(In()));
#pragma GCC unroll 32
  for (int index = 0; index < kLanes / kHostFloats; ++index)
    static_cast<Out*>(to)[index] = function(static_cast<const In*>(from)[index]);
}

}  // namespace tilehost::numeric
