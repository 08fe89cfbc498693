#include "tilehost/device/chip.hpp"

namespace tilehost::device {
namespace {

constexpr std::uint32_t kKiB = 1024;
constexpr std::uint32_t kBlock = 32;

// Buffers are in the order of `Space`.
constexpr Chip kA2A3 = {
    .name = "a2a3",
    .cube_cores = 24,
    .vector_cores = 48,
    .buffers = {{
        {"global memory", 0, 1, CoreKind::kEither},
        {"UB", 192 * kKiB, kBlock, CoreKind::kVector},
        {"L1", 512 * kKiB, kBlock, CoreKind::kCube},
        {"L0A", 64 * kKiB, kBlock, CoreKind::kCube},
        {"L0B", 64 * kKiB, kBlock, CoreKind::kCube},
        {"L0C", 128 * kKiB, kBlock, CoreKind::kCube},
        {"the bias buffer", 1 * kKiB, kBlock, CoreKind::kCube},
        {"the scaling buffer", 2 * kKiB, kBlock, CoreKind::kCube},
        {"the left MX scale buffer", 0, kBlock, CoreKind::kCube},
        {"the right MX scale buffer", 0, kBlock, CoreKind::kCube},
    }},
    // The vendor's own kernels chain accumulating matmuls with no barrier.
    .ordered_pipes = static_cast<PipeSet>(bit_of(Pipe::kScalar) | bit_of(Pipe::kMatrix)),
    .signal_limit = 15,
    .scalar_cache_line = 64,
};

constexpr Chip kA5 = {
    .name = "a5",
    .cube_cores = 36,
    .vector_cores = 72,
    .buffers = {{
        {"global memory", 0, 1, CoreKind::kEither},
        {"UB", 256 * kKiB, kBlock, CoreKind::kVector},
        {"L1", 512 * kKiB, kBlock, CoreKind::kCube},
        {"L0A", 64 * kKiB, kBlock, CoreKind::kCube},
        {"L0B", 64 * kKiB, kBlock, CoreKind::kCube},
        {"L0C", 256 * kKiB, kBlock, CoreKind::kCube},
        {"the bias buffer", 4 * kKiB, kBlock, CoreKind::kCube},
        {"the scaling buffer", 4 * kKiB, kBlock, CoreKind::kCube},
        {"the left MX scale buffer", 4 * kKiB, kBlock, CoreKind::kCube},
        {"the right MX scale buffer", 4 * kKiB, kBlock, CoreKind::kCube},
    }},
    // PTO offers a barrier on MTE2 and MTE3 alone here, so the other pipes are taken to order themselves.
    .ordered_pipes = static_cast<PipeSet>(~(bit_of(Pipe::kMte2) | bit_of(Pipe::kMte3))),
    .signal_limit = 15,
    .scalar_cache_line = 64,
};

constexpr const Chip* kByArch[] = {&kA2A3, &kA5};
static_assert(std::size(kByArch) == kArchCount);

}  // namespace

const Chip& chip_of(Arch arch) { return *kByArch[index_of(arch)]; }

const Chip* find_chip(std::string_view name) {
  for (const Chip* chip : kByArch) {
    if (name == chip->name) return chip;
  }
  return nullptr;
}

const char* name_of(Pipe pipe) {
  constexpr const char* kNames[kPipeCount] = {"PIPE_S",    "PIPE_V",    "PIPE_M",  "PIPE_MTE1",
                                              "PIPE_MTE2", "PIPE_MTE3", "PIPE_FIX"};
  return kNames[index_of(pipe)];
}

const char* name_of(CoreKind kind) {
  return kind == CoreKind::kCube ? "cube core" : kind == CoreKind::kVector ? "vector core" : "core";
}

}  // namespace tilehost::device
