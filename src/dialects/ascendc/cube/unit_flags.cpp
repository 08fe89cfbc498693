#include "tilehost/dialects/ascendc/cube/unit_flags.hpp"

#include <fmt/core.h>

#include <bitset>

namespace tilehost::ascendc {
namespace {

constexpr std::uint8_t kKeep = 2;
constexpr std::uint8_t kFlip = 3;

using Fractals = std::bitset<AscendC::TOTAL_L0C_SIZE / kSumFractalBytes>;

struct UnitFlags {
  Fractals readable;
};

Fractals fractals_of(const SumRegion& region) {
  Fractals fractals;
  for (std::int64_t column = 0; column * kFractalRows < region.cols; ++column) {
    const std::int64_t begin = region.address + column * region.pitch;
    const std::int64_t end = std::min<std::int64_t>(begin + region.rows * kSumRowBytes, AscendC::TOTAL_L0C_SIZE);
    for (std::int64_t index = begin / kSumFractalBytes; index * kSumFractalBytes < end; ++index) fractals.set(index);
  }
  return fractals;
}

}  // namespace

void pass_unit_flags(Core& core, const char* call, Use use, std::uint8_t mode, const SumRegion& region) {
  if (!checking()) return;
  if (mode != kKeep && mode != kFlip) {
    return device::report_constraint(fmt::format("{} is given a unitFlag of {}, not 0, 2 or 3", call, mode));
  }
  Fractals& readable = core.registers<UnitFlags>().readable;
  const Fractals touched = fractals_of(region);
  const bool writes = device::writes(use);
  if ((touched & (writes ? readable : ~readable)).any()) {
    device::report(
        {.kind = device::FindingKind::kFlag,
         .severity = device::Severity::kWarning,
         .text = fmt::format("{} waits for unit flags that no earlier {} with unitFlag 3 has {}", call,
                             writes ? "Fixpipe" : "Mmad", writes ? "cleared" : "set"),
         .fix = "give unitFlag 3 to the last Mmad and the last Fixpipe of each part of L0C, and 2 to the rest"});
  }
  if (mode == kFlip) readable = writes ? readable | touched : readable & ~touched;
}

void clear_unit_flags(Core& core) { core.registers<UnitFlags>().readable.reset(); }

}  // namespace tilehost::ascendc
