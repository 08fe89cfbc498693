// Converts between f16 and f32 with the CPU's own instructions, for lane loops that inline into a kernel. The compiler
// would only vectorize the long way of formats.hpp, which gives the same bits.
#pragma once

#include <cstdint>

#include "tilehost/numeric/host_register.hpp"

namespace tilehost::numeric {

#ifdef __F16C__
inline constexpr bool kHostConvertsHalves = true;
#else
inline constexpr bool kHostConvertsHalves = false;
#endif

// As many as HostFloats holds.
using HostHalves [[gnu::vector_size(kHostRegisterBytes / 2), gnu::may_alias, gnu::aligned(1)]] = std::uint16_t;

// These two need kHostConvertsHalves. They are assembly because the header of the intrinsics takes long to compile.
[[gnu::always_inline]] inline HostFloats widen_halves([[maybe_unused]] HostHalves halves) {
  HostFloats floats = {};
#ifdef __F16C__
  __asm__("vcvtph2ps{ %1, %0| %0, %1}" : "=v"(floats) : "vm"(halves));
#endif
  return floats;
}

[[gnu::always_inline]] inline HostHalves narrow_to_halves([[maybe_unused]] HostFloats floats) {
  HostHalves halves = {};
#ifdef __F16C__
  __asm__("vcvtps2ph{ $0, %1, %0| %0, %1, 0}" : "=v"(halves) : "v"(floats));
#endif
  return halves;
}

}  // namespace tilehost::numeric
