#include "tilehost/dialects/pto/core/event.hpp"

#include "tilehost/dialects/pto/core/operands.hpp"

namespace tilehost::pto {
namespace {

struct EventCounters {
  std::uint8_t next[PIPE_FIX + 1][PIPE_FIX + 1];
};

// On A5 the cube core reaches its second vector core through the upper flags.
constexpr int kSecondCore = 16;

}  // namespace

event_t next_event_id(pipe_t from, pipe_t to) {
  return static_cast<event_t>(Core::current().registers<EventCounters>().next[from][to]++ % 8);
}

void record_cross_core(pipe_t pipe, int flag, Partners partners) {
  const Core& core = Core::current();
  if (!is_a5(core)) return ffts_cross_core_sync(pipe, getFFTSMsg(CV_CORE_SYNC, flag));
  if (core.kind() != device::CoreKind::kCube) return set_intra_block(pipe, flag);
  if (partners != Partners::kSecond) set_intra_block(pipe, flag);
  if (partners != Partners::kFirst) set_intra_block(pipe, flag + kSecondCore);
}

void wait_cross_core(pipe_t pipe, int flag, Partners partners) {
  const Core& core = Core::current();
  if (!is_a5(core)) return wait_flag_dev(flag);
  if (core.kind() != device::CoreKind::kCube) return wait_intra_block(pipe, flag);
  if (partners != Partners::kSecond) wait_intra_block(pipe, flag);
  if (partners != Partners::kFirst) wait_intra_block(pipe, flag + kSecondCore);
}

}  // namespace tilehost::pto
