// What `tilehost info` asks of the library. The command finds it by name, so as not to link the engine.
#include <fmt/core.h>

#include <string>

#include "tilehost/device/chip.hpp"
#include "tilehost/device/settings.hpp"
#include "tilehost/engine/simd.hpp"

// `chips` ends with a null.
extern "C" void tilehost_print_machine(const char* const* chips) {
  using namespace tilehost;
  std::string targets;
  for (const char* target : engine::simd_targets()) (targets += targets.empty() ? "" : ", ") += target;
  fmt::print("simd:      {} (available: {})\nthreads:   {}\n", engine::simd_target(), targets,
             device::settings().threads);
  for (; *chips != nullptr; ++chips) {
    if (device::find_chip(*chips) == nullptr) {
      // Its dialect keeps the description, and its page gives the sizes.
      fmt::print("chip:      {}\n", *chips);
      continue;
    }
    const device::Chip& chip = *device::find_chip(*chips);
    std::string buffers;
    for (const device::Buffer& buffer : chip.buffers) {
      if (buffer.bytes != 0)
        buffers += fmt::format("{}{} {}", buffers.empty() ? "" : ", ", buffer.name, buffer.bytes / 1024);
    }
    fmt::print("chip:      {}: {} cube and {} vector cores; KiB: {}\n", chip.name, chip.cube_cores, chip.vector_cores,
               buffers);
  }
}
