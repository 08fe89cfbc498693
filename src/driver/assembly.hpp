// Changes to the compiler's assembly output: the table of kernels in an image, and the images in a host object.
#pragma once

#include <string>
#include <string_view>

#include "tilehost/driver/files.hpp"
#include "tilehost/driver/kernels.hpp"

namespace tilehost::driver {

// Device code that exports its kernels as `tilehost_kernels` (device::KernelEntry) and runs no static constructor.
std::string image_assembly(std::string_view compiled);

struct Images {
  std::string chip;
  Path cube;  // Empty for none. Both may be the same file.
  Path vector;
  Cores cores;
};

// Defines a device::EmbeddedImages; to be appended to the host's assembly.
std::string embedding_assembly(const Images& images);

}  // namespace tilehost::driver
