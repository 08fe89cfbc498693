#include "tilehost/dialects/ascendc/sync/flags.hpp"

#include "tilehost/dialects/ascend/sync.hpp"
#include "tilehost/dialects/ascendc/core/operands.hpp"

namespace tilehost::ascendc {
namespace {

using device::bit_of;

constexpr device::PipeSet kCubeOnly = bit_of(Pipe::kMatrix) | bit_of(Pipe::kMte1) | bit_of(Pipe::kFix);
constexpr device::PipeSet kMissingPipes[] = {bit_of(Pipe::kVector), kCubeOnly, 0};  // By kind of core.

device::Flag flag_of(const char* call, AscendC::HardEvent event, std::int32_t id) {
  const std::size_t number = device::index_of(event);
  return {static_cast<Pipe>(number / device::kPipeCount), static_cast<Pipe>(number % device::kPipeCount),
          ascend::event_id(call, id)};
}

bool has_pipes(const Core& core, device::Flag flag) {
  return (kMissingPipes[device::index_of(core.kind())] & (bit_of(flag.from) | bit_of(flag.to))) == 0;
}

}  // namespace

void set_any_event(AscendC::HardEvent event, std::int32_t id) {
  Core& core = Core::current();
  const device::Flag flag = flag_of("SetFlag", event, id);
  if (has_pipes(core, flag)) core.set_flag(flag);
}

void wait_any_event(AscendC::HardEvent event, std::int32_t id) {
  Core& core = Core::current();
  const device::Flag flag = flag_of("WaitFlag", event, id);
  if (has_pipes(core, flag)) core.wait_flag(flag);
}

}  // namespace tilehost::ascendc
