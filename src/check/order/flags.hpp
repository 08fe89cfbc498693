// One core's flags: the knowledge that each carries from its set to its wait, and their misuse.
#pragma once

#include <array>
#include <deque>
#include <memory>

#include "tilehost/check/findings.hpp"
#include "tilehost/check/order/pipes.hpp"
#include "tilehost/device/observer.hpp"

namespace tilehost::check {

// A flag is set twice if the program issues a second set before the wait for the first. That goes by program order,
// not by when the pipes get there, so it is the same in every run.
class Flags {
 public:
  Flags(Pipes& pipes, Findings& findings) : pipes_(pipes), findings_(findings) {}

  [[gnu::always_inline]] void set(const device::Flag& flag, device::Site site) {
    const Knowledge& known = pipes_.enter(flag.from);
    State& state = state_of(flag);
    Token& token = state.is_set || state.wait_serial > pipes_.serial() ? set_early(state, site) : state.first;
    const Stamp stamp = pipes_.seal(flag.from);
    token.site = site;
    token.serial = pipes_.serial();
    token.known.assign(known);
    token.known.local.raise(index_of(flag.from), stamp);
    state.is_set = true;
    ++unanswered_;
  }

  [[gnu::always_inline]] void wait(const device::Flag& flag) {
    Knowledge& known = pipes_.enter(flag.to);
    State& state = state_of(flag);
    known.join(state.first.known);
    pipes_.learned(flag.to);
    state.wait_serial = pipes_.serial();
    state.is_set = !state.further.empty();
    --unanswered_;
    if (state.is_set) take_further(state);
  }

  // How often a flag has been set before the wait for its last set.
  std::uint64_t early_sets() const { return early_sets_; }

  void end_block();
  void reset();

 private:
  struct Token {
    Knowledge known;
    device::Site site;
    std::uint64_t serial;
  };
  struct State {
    Token first;
    bool is_set;
    device::Flag flag;
    std::uint64_t wait_serial;
    std::deque<Token> further;
  };

  [[gnu::always_inline]] State& state_of(const device::Flag& flag) {
    State* const state = states_[number_of(flag)].get();
    return state != nullptr ? *state : make_state(flag);
  }
  State& make_state(device::Flag flag);
  Token& set_early(State& state, device::Site site);
  void take_further(State& state);
  void report_set_twice(device::Flag flag, device::Site first, device::Site second);

  Pipes& pipes_;
  Findings& findings_;
  std::int64_t unanswered_ = 0;
  std::uint64_t early_sets_ = 0;
  std::array<std::unique_ptr<State>, device::kPipeCount * device::kPipeCount * device::kFlagIds> states_;
};

}  // namespace tilehost::check
