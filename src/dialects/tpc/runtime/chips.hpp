// The Gaudi generations.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tilehost::tpc {

struct GaudiChip {
  const char* name;
  int generation;
  int cores;
  std::uint32_t scalar_memory_bytes;
  std::uint32_t arithmetic_rounding_register;
};

inline constexpr auto kChips = std::to_array<GaudiChip>({
    {"gaudi", 1, 8, 1 << 10, 0x8FC},
    {"gaudi2", 2, 24, 16 << 10, 0xD68},
    {"gaudi3", 3, 64, 16 << 10, 0xD68},
});

inline constexpr std::uint32_t kVectorMemoryBytes = 80 << 10;
inline constexpr std::uint32_t kVectorMemoryBytesWithLookup = 16 << 10;
inline constexpr std::uint32_t kConversionRoundingRegister = 0xCA8;
inline constexpr int kMaxWords = 32;

// Null if there is none.
constexpr const GaudiChip* find_gaudi(std::string_view name) {
  for (const GaudiChip& chip : kChips) {
    if (chip.name == name) return &chip;
  }
  return nullptr;
}

}  // namespace tilehost::tpc
