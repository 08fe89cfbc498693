// The chip that this file is compiled for, and the two namespaces of the dialect.
//
// `pto` holds the vendor's names. `tilehost::pto` holds descriptors and library functions; templates reach it as
// `detail::`. A template whose body depends on the chip goes in `inline namespace TILEHOST_PTO_CHIP`, so that files
// compiled for different chips can share a program.
#pragma once

#include "tilehost/device/units.hpp"

#if !defined(__NPU_ARCH__) || __NPU_ARCH__ == 2201
#define PTO_NPU_ARCH_A2A3
#define TILEHOST_PTO_CHIP chip_a2a3
#elif __NPU_ARCH__ == 3101 || __NPU_ARCH__ == 3510
#define PTO_NPU_ARCH_A5
#define TILEHOST_PTO_CHIP chip_a5
#else
#error "tilehost runs PTO for __NPU_ARCH__ 2201 (A2/A3) and 3101 or 3510 (A5)"
#endif

#ifdef __PTO_AUTO__
#error "tilehost does not implement PTO auto mode: place tiles with TASSIGN and synchronise by hand"
#endif

#ifndef AICORE
#define AICORE
#endif
#define PTO_INLINE inline __attribute__((always_inline))
#define PTO_INST PTO_INLINE
#define PTO_INTERNAL PTO_INLINE

namespace pto {}

namespace tilehost::pto {
using namespace ::pto;

#ifdef PTO_NPU_ARCH_A5
constexpr device::Arch kArch = device::Arch::kA5;
#else
constexpr device::Arch kArch = device::Arch::kA2A3;
#endif
constexpr bool kIsA5 = kArch == device::Arch::kA5;
}  // namespace tilehost::pto

namespace pto::detail {
using namespace ::tilehost::pto;
}
