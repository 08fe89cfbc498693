#include "tilehost/check/order/flags.hpp"

#include <fmt/core.h>

#include <utility>

namespace tilehost::check {
namespace {

std::string arguments_of(device::Flag flag) {
  return fmt::format("({}, {}, EVENT_ID{})", name_of(flag.from), name_of(flag.to), flag.id);
}

}  // namespace

Flags::State& Flags::make_state(device::Flag flag) {
  State& state = *(states_[number_of(flag)] = std::make_unique<State>());
  state.flag = flag;
  return state;
}

// The wait for the last set has not run, or comes later in the program.
Flags::Token& Flags::set_early(State& state, device::Site site) {
  ++early_sets_;
  if (state.is_set) return state.further.emplace_back();
  report_set_twice(state.flag, state.first.site, site);
  return state.first;
}

void Flags::take_further(State& state) {
  Token& next = state.further.front();
  if (next.serial < state.wait_serial) report_set_twice(state.flag, state.first.site, next.site);
  state.first = std::move(next);
  state.further.pop_front();
}

void Flags::report_set_twice(device::Flag flag, device::Site first, device::Site second) {
  if (!findings_.is_new({"set twice", {nullptr, second}, {nullptr, first}})) return;
  device::report({.kind = device::FindingKind::kFlag,
                  .text = fmt::format("set_flag{} sets a flag that is still set", arguments_of(flag)),
                  .site = second,
                  .notes = {{"it was set here, and not waited for since", first}},
                  .fix = fmt::format("add wait_flag{} between the two, or give each its own id", arguments_of(flag))});
}

void Flags::end_block() {
  if (unanswered_ == 0) return;
  for (const auto& state : states_) {
    if (state == nullptr || !state->is_set) continue;
    if (!state->further.empty()) report_set_twice(state->flag, state->first.site, state->further.front().site);
    const device::Site site = (state->further.empty() ? state->first : state->further.back()).site;
    if (!findings_.is_new({"left set", {nullptr, site}})) continue;
    device::report(
        {.kind = device::FindingKind::kFlag,
         .severity = device::Severity::kWarning,
         .text = fmt::format("the flag of set_flag{} is still set when the kernel ends", arguments_of(state->flag)),
         .site = site,
         .fix = fmt::format("add wait_flag{} before the end", arguments_of(state->flag))});
  }
}

void Flags::reset() {
  if (std::exchange(unanswered_, 0) != 0) states_ = {};
}

}  // namespace tilehost::check
