#include "tilehost/dialects/ascendc/host/platform.hpp"

#include <fmt/core.h>

#include <string_view>

#include "tilehost/dialects/ascendc/core/operands.hpp"
#include "tilehost/dialects/ascendc/core/system.hpp"
#include "tilehost/numeric/integers.hpp"

namespace platform_ascendc {
namespace {

namespace device = tilehost::device;
using device::Space;

const device::Chip& chip() { return device::chip_of(device::Arch::kA2A3); }

Space space_of(CoreMemType type) {
  switch (type) {
    case CoreMemType::L0_A:
      return Space::kL0A;
    case CoreMemType::L0_B:
      return Space::kL0B;
    case CoreMemType::L0_C:
      return Space::kL0C;
    case CoreMemType::L1:
      return Space::kL1;
    case CoreMemType::UB:
      return Space::kUnified;
    case CoreMemType::FB:
      return Space::kScaling;
    case CoreMemType::BT:
      return Space::kBias;
    default:
      device::fail_constraint("GetCoreMemSize is implemented for a core's own buffers, not for L2 or HBM");
  }
}

}  // namespace

uint32_t PlatformAscendC::GetCoreNumAic() const { return chip().cube_cores; }

uint32_t PlatformAscendC::GetCoreNumAiv() const { return chip().vector_cores; }

uint32_t PlatformAscendC::CalcTschNumBlocks(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
  if (cube_cores == 0 || vector_cores < cube_cores) return slices;
  return tilehost::numeric::divide_up(slices, vector_cores / cube_cores);
}

void PlatformAscendC::GetCoreMemSize(CoreMemType type, uint64_t& bytes) const {
  bytes = chip().buffer(space_of(type)).bytes - (type == CoreMemType::UB ? reserved_ : 0);
}

uint32_t PlatformAscendC::GetLibApiWorkSpaceSize() const { return AscendC::RESERVED_WORKSPACE; }

PlatformAscendC* PlatformAscendCManager::GetInstance(const char* soc) {
  const std::string_view name = soc == nullptr ? "Ascend910B" : soc;
  if (!name.starts_with("Ascend910B") && !name.starts_with("Ascend910_93")) {
    device::fail_constraint(fmt::format("Ascend C is implemented for Ascend910B* and Ascend910_93*, not for {}", name));
  }
  static PlatformAscendC platform;
  return &platform;
}

}  // namespace platform_ascendc
