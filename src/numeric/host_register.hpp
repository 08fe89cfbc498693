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

}  // namespace tilehost::numeric
