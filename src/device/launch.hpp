// Running a kernel over a grid of blocks.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tilehost/device/chip.hpp"
#include "tilehost/device/stream.hpp"

namespace tilehost::device {

// The cores that run one block.
struct BlockShape {
  int cube;
  int vector;
};
inline constexpr BlockShape kCubeBlock = {1, 0};
inline constexpr BlockShape kVectorBlock = {0, 1};
inline constexpr BlockShape kMixedBlock = {1, 2};
inline constexpr BlockShape kEitherBlock = {0, 0};  // One core of CoreKind::kEither.

inline constexpr std::int64_t kMaxBlocks = 65535;

using Entry = void (*)(const void* arguments);

// A kernel's code. Each core may have a copy of its own, so that static variables are per core.
class Program {
 public:
  virtual ~Program() = default;
  // `number` counts the chip's cores of that kind. Called on the launching thread, before any core runs.
  virtual Entry entry(CoreKind kind, int number) const = 0;
};

struct Launch {
  const char* name;  // Lasts as long as the process.
  const Chip* chip;
  BlockShape shape;
  std::int64_t blocks;
  StreamId stream = kDefaultStream;
  const Program* program = nullptr;
  const void* arguments = nullptr;
  std::size_t argument_bytes = 0;
  // Whether copies may be put off. Then the kernel must announce each access to on-chip memory to its core.
  bool late_copies = false;
};

// Returns when every block has finished. Block i runs on the chip's core group i mod N.
void run(const Launch& launch);

// Runs `kernel()` on every core.
template <typename Kernel>
void run(Launch launch, const Kernel& kernel) {
  struct Shared final : Program {
    Entry entry(CoreKind /*kind*/, int /*number*/) const override {
      return [](const void* arguments) { (*static_cast<const Kernel*>(arguments))(); };
    }
  } const program;
  launch.program = &program;
  launch.arguments = &kernel;
  launch.argument_bytes = sizeof kernel;
  run(launch);
}

}  // namespace tilehost::device
