// Device code as a shared object in memory, loaded once per core so that its static variables are per core.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tilehost/device/kernel.hpp"

namespace tilehost::device {

// Copies are never unloaded: sites refer to their code for the life of the process. The loader knows each by a path
// under /proc that opens the whole file, debug information included.
class Image {
 public:
  // `file` must last as long as this is used.
  explicit Image(std::string_view file);

  // Null if the table has no such kernel. An image with no mutable data serves every `copy` from one.
  KernelCode kernel(const char* table, std::uint64_t id, std::size_t copy);

 private:
  void* load(std::size_t copy);

  std::string_view file_;
  std::size_t mapped_bytes_ = 0;
  bool has_mutable_data_ = false;
  int descriptor_ = -1;
  std::vector<void*> copies_;
};

bool under_debugger();

}  // namespace tilehost::device
