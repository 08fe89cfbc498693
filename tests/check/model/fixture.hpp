#pragma once

#include <gmock/gmock.h>

#include <map>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "support/device_test.hpp"
#include "tilehost/check/checker.hpp"
#include "tilehost/device/core.hpp"
#include "tilehost/device/settings.hpp"

namespace tilehost::check {

// For each kind of finding and the instructions that it names, whether any is an error.
using Summary = std::map<std::string, bool>;

// A fresh checker, whose findings are collected, while it lives.
class Session {
 public:
  explicit Session(int threads = 2) { device::settings() = {.check = true, .threads = threads, .timeout_seconds = 0}; }
  ~Session() { device::settings() = saved_; }

  const std::vector<device::Finding>& findings() const { return findings_.all(); }

  std::vector<std::string> lines() const { return testing::texts_of(findings()); }

  Summary summary(std::span<const char* const> names) const {
    Summary summary;
    for (const device::Finding& finding : findings()) {
      std::string subject = std::to_string(static_cast<int>(finding.kind));
      for (const char* name : names) {
        if (finding.text.find(name) != std::string::npos) subject.append(" ").append(name);
      }
      summary[subject] |= finding.severity == device::Severity::kError;
    }
    return summary;
  }

 private:
  device::Settings saved_ = device::settings();
  testing::Findings findings_;
  testing::FreshChecker checker_;
};

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  int below(int limit) { return static_cast<int>(engine_() % limit); }
  int between(int low, int high) { return low + below(high - low + 1); }
  bool one_in(int odds) { return below(odds) == 0; }

 private:
  std::mt19937 engine_;
};

// Strided, tiled or masked, and within 256 bytes of its base, which is null.
inline engine::View random_view(Dice& dice) {
  engine::View view(nullptr, numeric::bits_of_size(1 << dice.below(3)), {});
  for (int outer = dice.below(3); outer > 0; --outer) view.append({dice.between(1, 4), dice.between(-3, 3) * 8});
  engine::Axis last(dice.between(1, 8), view.element_size() * dice.between(1, 2));
  if (dice.one_in(4)) last = {last.extent, last.stride, dice.between(2, 4), 24};
  view.append(last);
  view.masked = dice.one_in(5);
  view.mask = {static_cast<std::uint64_t>(dice.below(256)), 0};
  return view;
}

// The offset of every byte, in the order of the indices, straight from the definition of a view.
inline std::vector<std::int64_t> offsets_of(const engine::View& view) {
  std::vector<std::int64_t> offsets;
  for (std::int64_t element = 0; element < view.count(); ++element) {
    if (view.masked && !view.mask.has(element % view.axes[view.rank - 1].extent)) continue;
    std::int64_t offset = 0;
    for (std::int64_t axis = view.rank - 1, rest = element; axis >= 0; rest /= view.axes[axis--].extent) {
      offset += view.axes[axis].offset(rest % view.axes[axis].extent);
    }
    for (int byte = 0; byte < view.element_size(); ++byte) offsets.push_back(offset + byte);
  }
  return offsets;
}

}  // namespace tilehost::check
