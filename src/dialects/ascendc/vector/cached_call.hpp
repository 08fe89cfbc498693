// Vector calls through the core's instruction cache. For the library's own sources.
#pragma once

#include <cstddef>
#include <cstring>

#include "tilehost/dialects/ascendc/vector/sweep.hpp"

namespace tilehost::ascendc {

using device::Immediate;

// A vector call's repeats, and the registers that it reads. A copy of the repeats would wait for the stores that made
// them.
struct CallSetting {
  const Repeats* repeats;
  const VectorState* state;
};

// The words of a bit mask are in the register.
template <typename Visit>
[[gnu::always_inline]] inline void for_each_word(const CallSetting& setting, const Visit& visit) {
  const ascend::MaskRegister& mask = *device::running.core->registers_in_use<ascend::MaskRegister>();
  const VectorState& state = *setting.state;
  const Repeats& repeats = *setting.repeats;
  visit(mask.lanes.low);
  visit(mask.lanes.high);
  visit(state.dequant);
  visit((mask.counts ? 1 : 0) | (state.saturates_floats ? 2 : 0) | (state.saturates_casts ? 4 : 0));
  static_assert(offsetof(Repeats, strides) == 2 && sizeof(Strides) == 12);
  std::uint64_t words[2];
  std::memcpy(words, &repeats, sizeof words);
  visit(words[0]);
  visit(words[1] << 16 | (repeats.mask.bits != nullptr ? 1 : 0));
  visit(repeats.times);
  visit(repeats.mask.leading);
}

template <typename Visit>
[[gnu::always_inline]] inline void for_each_word(const Row& row, const Visit& visit) {
  visit(static_cast<std::uint64_t>(row.count) << 1 | (row.in_repeats ? 1 : 0));
}

template <auto Call, typename... Arguments>
void call_in_setting(CallSetting setting, Arguments... arguments) {
  Call(arguments..., *setting.repeats);
}

// Has the effect of `Call(arguments..., repeats)`, which makes a Sweep of `lanes` lanes and sets no other register.
template <auto Call, typename... Arguments>
[[gnu::always_inline]] inline void issue_cached(std::int64_t lanes, const Repeats& repeats, Arguments... arguments) {
  Core& core = Core::current();
  const VectorState& state = core.registers<VectorState>();
  if (core.kind() == CoreKind::kCube || !state.wraps.empty()) [[unlikely]]
    return Call(arguments..., repeats);
  Sweep::set_mask(core, repeats, lanes);
  core.issue_cached<call_in_setting<Call, Arguments...>>(CallSetting{&repeats, &state}, arguments...);
}

}  // namespace tilehost::ascendc
