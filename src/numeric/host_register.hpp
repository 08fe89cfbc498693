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

// Copies past the caches where it can. `to` is aligned to the largest power of two, up to 64, that divides kBytes.
template <int kBytes>
[[gnu::always_inline]] inline void stream_bytes(void* to, const void* from) {
#ifdef __AVX__
  if constexpr (kBytes % 16 == 0) {
    constexpr int kWidth = (kBytes | kHostRegisterBytes) & -(kBytes | kHostRegisterBytes);
    using Piece [[gnu::vector_size(kWidth), gnu::may_alias, gnu::aligned(1)]] = float;
    for (int at = 0; at < kBytes / kWidth; ++at) {
      __asm__("vmovntps{ %1, %0| %0, %1}"
              : "=m"(static_cast<Piece*>(to)[at])
              : "v"(static_cast<const Piece*>(from)[at]));
    }
    return;
  }
#endif
  __builtin_memcpy(to, from, kBytes);
}

}  // namespace tilehost::numeric
