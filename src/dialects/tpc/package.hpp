// How a compiled kernel lies in an object file. The driver writes it and the runtime finds it, linked or not.
#pragma once

#include <cstddef>
#include <string_view>

namespace tilehost::tpc {

// Then come the chip's name, the kernel's name, and the image's size and checksum in decimal, each ended by a NUL;
// then the image.
inline constexpr char kPackageMark[] = "tilehost TPC-C kernel 2";
inline constexpr char kKernelTable[] = "tilehost_kernels_tpc";

// Glue code hands over bytes from anywhere, and a damaged image would be run as code.
inline std::size_t checksum_of(std::string_view image) { return std::hash<std::string_view>()(image); }

}  // namespace tilehost::tpc

// A linked object announces its package before main.
extern "C" void tilehost_tpc_register(const char* begin, const char* end);
