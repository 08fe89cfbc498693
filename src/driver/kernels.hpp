// Kernel definitions, and the two forms that the driver gives each: a stub in host code, an entry in device code.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tilehost/driver/edits.hpp"
#include "tilehost/driver/tokens.hpp"

namespace tilehost::driver {

// The assembly line that marks a kernel in device code, followed by the two halves of its id.
inline constexpr std::string_view kKernelMarker = ".tilehost_kernel";
inline constexpr int kIdHalfBits = 31;
// The label of a host object's device::EmbeddedImages.
inline constexpr std::string_view kImagesLabel = "tilehost_embedded_images";

// Cores per block. Both 0 means "not said".
struct Cores {
  int cube = 0;
  int vector = 0;
  bool operator==(const Cores&) const = default;
};

inline constexpr Cores kCubeCores = {1, 0};
inline constexpr Cores kVectorCores = {0, 1};
inline constexpr Cores kMixedCores = {1, 2};

// Token indices.
struct KernelDefinition {
  std::size_t keyword;
  std::size_t parameters;  // The '('.
  std::size_t body;        // The '{'.
  Cores cores = {};
};

// The definition that `keyword` introduces; nothing if that is only a declaration.
std::optional<KernelDefinition> kernel_at(const Tokens& tokens, std::size_t keyword);

// Host code, given the dialect's edits: each kernel's body becomes a call that launches it.
std::string host_text(const Tokens& tokens, Edits edits, const std::vector<KernelDefinition>& kernels);

// Device code: each kernel is marked and kept whole, and `main` is made unreachable so that the compiler drops it.
std::string device_text(const Tokens& tokens, Edits edits, const std::vector<KernelDefinition>& kernels);

}  // namespace tilehost::driver
