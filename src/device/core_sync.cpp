// Flags, barriers and signals, and the backlog that builds up behind a wait.
#include <fmt/core.h>

#include <cstring>

#include "tilehost/device/backlog.hpp"
#include "tilehost/device/core.hpp"
#include "tilehost/device/finding.hpp"
#include "tilehost/device/switchboard.hpp"

namespace tilehost::device {
namespace {

// A step that runs at once has no site until someone wants it: it is the caller's.
Site known(Site site) { return site == Site::kUnknown ? current_site() : site; }

}  // namespace

bool Core::is_met(const Wait& wait) const {
  switch (wait.kind) {
    case Wait::Kind::kFlag:
      return flags_[number_of(wait.flag)] != 0;
    case Wait::Kind::kSignal:
      return assignment_.switchboard->has(index(), wait.signal);
    default:
      return true;
  }
}

void Core::drain() {
  for (bool moved = true; moved && stalled_ != 0;) {
    moved = false;
    for (std::size_t number = 0; number < kPipeCount; ++number) {
      const auto pipe = static_cast<Pipe>(number);
      if (!is_stalled(pipe)) continue;
      auto& queue = backlog_->of(pipe);
      while (!queue.empty() && is_met(queue.front().wait) &&
             !backlog_->holds_back(queue.front().interlock, queue.front().order)) {
        queue.front().action(queue.front().site);
        queue.pop_front();
        advanced_ = moved = true;
      }
      if (queue.empty()) stalled_ &= ~bit_of(pipe);
    }
  }
}

template <typename Condition>
void Core::wait_until(Condition condition) {
  advanced_ = true;
  for (drain(); !condition(); drain()) {
    if (!backlog_->awaits_signal()) {
      Finding finding = {.kind = FindingKind::kDeadlock, .text = "the core waits for a flag that it never sets"};
      explain_waits(finding);
      fail(std::move(finding));
    }
    pause(advanced_ ? Pause::kAdvanced : Pause::kBlocked);
  }
  advanced_ = true;
}

void Core::drain_all() {
  if (stalled_ != 0) wait_until([this] { return stalled_ == 0; });
}

void Core::await_interlock(Interlock interlock) {
  wait_until([&] { return !backlog_->holds_back(interlock); });
}

void Core::enqueue(Pipe pipe, Step step) {
  // Letting the block's other cores run usually brings the signal, and is cheaper than queueing what follows.
  const bool worth_a_pause = step.wait.kind == Wait::Kind::kSignal;
  if (observer_ != nullptr) observer_->on_queued(pipe);
  close_shortcuts();
  backlog_->push(pipe, std::move(step));
  stalled_ |= bit_of(pipe);
  if (worth_a_pause) pause(Pause::kAdvanced);
  const std::size_t room = pipe == Pipe::kScalar ? 1 : Backlog::kDepth;
  wait_until([&] { return backlog_->of(pipe).size() < room; });
}

void Core::defer(const Instruction& instruction, const Places& places) {
  std::vector<std::max_align_t> body(instruction.body_size / sizeof(std::max_align_t) + 1);
  std::memcpy(body.data(), instruction.body, instruction.body_size);
  auto action = [this, held = instruction, body = std::move(body),
                 operands = std::vector(instruction.operands.begin(), instruction.operands.end()),
                 places](Site site) mutable {
    held.operands = operands;
    held.body = body.data();
    perform(held, places, site);
  };
  enqueue(instruction.traits.pipe, {{}, instruction.traits.interlock, current_site(), std::move(action)});
}

template <typename Action>
[[gnu::always_inline]] inline void Core::submit(Pipe pipe, const Wait& wait, Action action) {
  if (stalled_ == 0 && is_met(wait)) [[likely]]
    return action(Site::kUnknown);
  submit_behind_stall(pipe, wait, action);
}

template <typename Action>
[[gnu::noinline]] void Core::submit_behind_stall(Pipe pipe, Wait wait, Action action) {
  if (is_stalled(pipe) || !is_met(wait)) return enqueue(pipe, {wait, {}, current_site(), action});
  action(Site::kUnknown);
  drain();
}

void Core::submit_set(Flag flag) {
  submit(flag.from, {}, [this, flag](Site site) {
    ++count_of(flag);
    if (observer_ != nullptr) observer_->on_set_flag(flag, flag.id == kImpliedFlag ? site : known(site));
  });
}

void Core::submit_wait(Flag flag) {
  submit(flag.to, {.kind = Wait::Kind::kFlag, .flag = flag}, [this, flag](Site site) {
    --count_of(flag);
    if (observer_ != nullptr) observer_->on_wait_flag(flag, site);
  });
}

void Core::order(Pipe from, Pipe to) {
  spoil_recording();
  if (stalled_ == 0 && observer_ == nullptr) return;
  set_flag({from, to, kImpliedFlag});
  wait_flag({from, to, kImpliedFlag});
}

void Core::submit_barrier(Pipe pipe) {
  if (recording_ != nullptr) recording_->note_barrier(pipe);
  if (observer_ != nullptr) submit(pipe, {}, [this, pipe](Site site) { observer_->on_barrier(pipe, site); });
}

void Core::full_barrier() {
  drain_all();
  if (observer_ != nullptr) observer_->on_full_barrier(Site::kUnknown);
}

void Core::signal(Pipe pipe, const Channel& channel) {
  submit(pipe, {}, [this, pipe, channel](Site site) {
    const SignalId id = {index(), signals_sent_++};
    fence();
    if (observer_ != nullptr) observer_->on_signal(pipe, channel, id, known(site));
    assignment_.switchboard->send(channel, id);
  });
}

void Core::wait_signal(Pipe pipe, int flag) {
  submit(pipe, {.kind = Wait::Kind::kSignal, .signal = flag}, [this, pipe, flag](Site site) {
    const Switchboard::Round round = assignment_.switchboard->take(index(), flag);
    if (observer_ != nullptr) observer_->on_wait_signal(pipe, flag, *round, site);
  });
}

void Core::explain_waits(Finding& finding) const {
  for (std::size_t number = 0; number < kPipeCount; ++number) {
    const auto pipe = static_cast<Pipe>(number);
    if (!is_stalled(pipe)) continue;
    const Step& step = backlog_->of(pipe).front();
    const Flag flag = step.wait.flag;
    std::string what = "earlier work on a stalled pipe";
    if (step.wait.kind == Wait::Kind::kSignal) {
      what = fmt::format("cross-core flag {}", step.wait.signal);
    } else if (step.wait.kind == Wait::Kind::kFlag && flag.id != kImpliedFlag) {
      what = fmt::format("set_flag({}, {}, EVENT_ID{})", name_of(flag.from), name_of(flag.to), flag.id);
    }
    finding.notes.push_back({fmt::format("{} of {} waits for {}", name_of(pipe), describe(), what), step.site});
    // The wait that was issued first is the cause; the others are stuck behind it.
    if (finding.site == Site::kUnknown && step.order == backlog_->oldest()) finding.site = step.site;
  }
}

}  // namespace tilehost::device
