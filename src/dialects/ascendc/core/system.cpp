#include "tilehost/dialects/ascendc/core/system.hpp"

#include "tilehost/dialects/ascendc/copy/atomics.hpp"
#include "tilehost/dialects/ascendc/core/operands.hpp"
#include "tilehost/dialects/ascendc/core/tiling.hpp"
#include "tilehost/dialects/ascendc/cube/load_3d.hpp"
#include "tilehost/dialects/ascendc/vector/registers.hpp"

namespace tilehost::ascendc {
namespace {

struct SystemWorkspace {
  std::uint8_t* address;
};

}  // namespace

bool is_core(CoreKind kind) { return Core::current().kind() == kind || Core::current().kind() == CoreKind::kEither; }

void read_tiling(void* copy, const void* tiling, std::uint32_t bytes) {
  if (!device::running.on_stack(tiling)) Core::current().access_pointer(tiling, bytes, Use::kRead);
  __builtin_memcpy(copy, tiling, bytes);
}

}  // namespace tilehost::ascendc

namespace AscendC {

using detail::Core;

int64_t GetBlockIdx() {
  const Core& core = Core::current();
  return core.block() * core.block_cores(core.kind()).count + core.sub_block();
}

int64_t GetProgramCounter() { return reinterpret_cast<int64_t>(__builtin_return_address(0)); }

void InitSocState() {
  DisableDmaAtomic();
  SetLoadDataPaddingValue(0);
  SetLoadDataBoundary(0);
  set_mask_norm();
  set_vector_mask(~uint64_t{0}, ~uint64_t{0});
}

void AscendCUtils::SetOverflow(uint64_t keeps_infinity) {
  SetSaturationFlag<SaturationMode::FLOAT>(keeps_infinity == 0);
}

void SetSysWorkspace(uint8_t* workspace) { Core::current().registers<detail::SystemWorkspace>().address = workspace; }

uint8_t* GetSysWorkSpacePtr() { return Core::current().registers<detail::SystemWorkspace>().address; }

uint8_t* GetUserWorkspace(uint8_t* workspace) {
  return workspace == nullptr ? nullptr : workspace + RESERVED_WORKSPACE;
}

}  // namespace AscendC
