// The work that a core has issued to stalled pipes.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <limits>

#include "tilehost/device/observer.hpp"

namespace tilehost::device {

// What must hold before a pipe can take its next step.
struct Wait {
  enum class Kind : std::uint8_t { kNothing, kFlag, kSignal };
  Kind kind = Kind::kNothing;
  Flag flag = {};
  int signal = 0;
};

struct Step {
  Wait wait;
  Interlock interlock;
  Site site;
  std::function<void(Site)> action;
  std::uint64_t order = 0;
};

class Backlog {
 public:
  // A core that is this far ahead of a pipe waits for it, as a full hardware queue makes it.
  static constexpr std::size_t kDepth = 4096;

  std::deque<Step>& of(Pipe pipe) { return queues_[index_of(pipe)]; }

  void push(Pipe pipe, Step step) {
    step.order = ++issued_;
    of(pipe).push_back(std::move(step));
  }

  // Whether a step issued before `order` is one that this interlock must follow.
  bool holds_back(Interlock interlock, std::uint64_t order = std::numeric_limits<std::uint64_t>::max()) const {
    if (interlock.follows == 0) return false;
    for (const auto& queue : queues_) {
      for (const Step& step : queue) {
        if (step.order >= order) break;
        if ((step.interlock.is & interlock.follows) != 0) return true;
      }
    }
    return false;
  }

  std::uint64_t oldest() const {
    std::uint64_t order = issued_;
    for (const auto& queue : queues_) {
      if (!queue.empty()) order = std::min(order, queue.front().order);
    }
    return order;
  }

  // Whether another core could set a stalled pipe going.
  bool awaits_signal() const {
    for (const auto& queue : queues_) {
      if (!queue.empty() && queue.front().wait.kind == Wait::Kind::kSignal) return true;
    }
    return false;
  }

 private:
  std::array<std::deque<Step>, kPipeCount> queues_;
  std::uint64_t issued_ = 0;
};

}  // namespace tilehost::device
