// Changes to the compiler's assembly output: the table of kernels in an image, and the images in a host object.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "tilehost/driver/files.hpp"
#include "tilehost/driver/kernels.hpp"

namespace tilehost::driver {

struct DeviceAssembly {
  std::string text;
  // Variables that start as zero and that a static constructor mentions: such a constructor runs only on the host.
  std::set<std::string> constructed;
};

// Exports the marked kernels as `table`, an array of device::KernelEntry, and disarms static constructors.
DeviceAssembly device_assembly(std::string_view compiled, std::string_view table);

// Appends a file's bytes to the current section.
std::string included_bytes(const Path& file);

// Defines `label` as a device::EmbeddedFile.
std::string embedded_file(std::string_view label, const Path& image);

// Defines a host object's device::EmbeddedImages. `cube` and `vector` are labels of files, or "0".
std::string embedded_images(std::string_view chip, std::string_view table, std::string_view cube,
                            std::string_view vector, Cores cores);

}  // namespace tilehost::driver
