// What a shared object in memory says of its variables. Each call throws std::invalid_argument if it is cut short.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace tilehost::device {

struct ElfSegments {
  std::size_t mapped_bytes;  // How much of the file the loader needs.
  bool has_mutable_data;
};

ElfSegments segments_of(std::string_view file);

struct ElfVariable {
  std::size_t bytes;
  std::size_t section_alignment;
};

// Those that can change.
std::vector<ElfVariable> variables_of(std::string_view file);

}  // namespace tilehost::device
