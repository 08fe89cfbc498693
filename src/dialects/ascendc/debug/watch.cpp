#include "tilehost/dialects/ascendc/debug/watch.hpp"

#include <fmt/core.h>

#include "tilehost/device/watchpoint.hpp"
#include "tilehost/dialects/ascendc/core/operands.hpp"

namespace tilehost::ascendc {
namespace {

constexpr const char* kCall = "CheckLocalMemoryIA";
constexpr std::uint32_t kLastBlock = 65535;

device::PipeSet pipes_of(bool scalar, bool vector, bool copies) {
  return (scalar ? bit_of(Pipe::kScalar) : 0) | (vector ? bit_of(Pipe::kVector) : 0) |
         (copies ? bit_of(Pipe::kMte2) | bit_of(Pipe::kMte3) : 0);
}

void watch(const AscendC::CheckLocalMemoryIAParam& params) {
  Core& core = Core::current();
  if (!runs_on(core, kCall, CoreKind::kVector)) return;
  if (params.enableBit >= device::kWatchpoints) {
    device::fail_constraint(fmt::format("{} takes an enableBit of 0 to 3, not {}", kCall, params.enableBit));
  }
  if (params.startAddr > kLastBlock || params.endAddr > kLastBlock) {
    device::fail_constraint(fmt::format("{} takes addresses in 32-byte blocks, up to {}; they are {} and {}", kCall,
                                        kLastBlock, params.startAddr, params.endAddr));
  }
  const device::Watchpoint watchpoint = {kCall,
                                         {(params.startAddr + 1) * kBlockBytes, (params.endAddr + 1) * kBlockBytes},
                                         pipes_of(params.isScalarRead, params.isVectorRead, params.isMteRead),
                                         pipes_of(params.isScalarWrite, params.isVectorWrite, params.isMteWrite)};
  device::set_watchpoint(core, params.enableBit, params.isEnable ? watchpoint : device::Watchpoint{});
}

}  // namespace
}  // namespace tilehost::ascendc

void AscendC::CheckLocalMemoryIA(const CheckLocalMemoryIAParam& params) { detail::watch(params); }
