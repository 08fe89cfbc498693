// How a compiled kernel lies in an object file. The driver writes it and the runtime finds it, linked or not.
#pragma once

namespace tilehost::tpc {

// Then come the chip's name, the kernel's name and the image's size in decimal, each ended by a NUL; then the image.
inline constexpr char kPackageMark[] = "tilehost TPC-C kernel 1";
inline constexpr char kKernelTable[] = "tilehost_kernels_tpc";

}  // namespace tilehost::tpc

// A linked object announces its package before main.
extern "C" void tilehost_tpc_register(const char* begin, const char* end);
