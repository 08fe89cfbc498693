// Device code as a shared object in memory, loaded once per core so that its static variables are per core.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tilehost/device/elf.hpp"
#include "tilehost/device/kernel.hpp"

namespace tilehost::device {

// Copies are never unloaded: sites refer to their code for the life of the process. The loader knows each by a path
// under /proc that opens the whole file, debug information included.
class Image {
 public:
  // `file` must last as long as this is used.
  explicit Image(std::string_view file) : file_(file), segments_(segments_of(file)) {}

  // Null if the table has no such kernel. An image with no mutable data serves every `copy` from one.
  KernelCode kernel(const char* table, std::uint64_t id, std::size_t copy);

 private:
  void* load(std::size_t copy);

  std::string_view file_;
  ElfSegments segments_;
  int descriptor_ = -1;
  std::vector<void*> copies_;
};

// A descriptor of a new file that holds these bytes; -1, with errno set, if the machine refuses.
int memory_file(std::string_view bytes);
// As dlopen. The descriptor must stay open, since findings read their source lines from it.
void* open_library(int descriptor, std::size_t copy = 0);

bool under_debugger();

}  // namespace tilehost::device
