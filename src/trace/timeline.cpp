#include "tilehost/trace/timeline.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <system_error>

#include "tilehost/device/core.hpp"
#include "tilehost/trace/core_timeline.hpp"

namespace tilehost::trace {
namespace {

// Launches follow one another. Each core of one gets an equal share of the room that is left, so a timeline that is
// cut short still shows how every core began.
class Timeline final : public device::Recorder {
 public:
  Timeline(const std::string& path, std::size_t max_events) : file_(path), room_(max_events) {}

  void on_launch_begin(const device::Launch& launch, const device::Turn& /*turn*/, std::span<device::Core* const> cores,
                       device::Site site) override {
    if (is_full_) return;
    launch_ = {{.time = now_}, 0, launch.name, site};
    room_ -= std::min<std::size_t>(room_, 1);
    for (device::Core* core : cores) attach(*core, cores_.emplace_back(*core, signals_, now_, room_ / cores.size()));
  }

  void on_launch_end() override {
    if (is_full_) return;
    write_cores();
    launch_.duration = now_ - launch_.start.time;
    file_.add(launch_);
    is_full_ = std::any_of(cores_.begin(), cores_.end(), [](const auto& core) { return core.is_cut_short(); });
    if (is_full_) {
      const std::string text = fmt::format("the timeline is full, and ends during {}", launch_.name);
      file_.add_remark(text, now_);
      fmt::print(stderr, "tilehost: warning: {}\n", text);
    }
    file_.flush();
    cores_.clear();
    signals_.sent.clear();
  }

  void on_finding(const device::Finding& finding) override {
    const std::lock_guard lock(mutex_);
    // Whatever stops the run must find the file up to date.
    write_cores();
    if (marked_.emplace(finding.kind, finding.site).second) file_.add(finding, place_of(finding.site));
    file_.flush();
  }

 private:
  void write_cores() {
    for (CoreTimeline& core : cores_) {
      room_ -= core.write(file_);
      now_ = std::max(now_, core.end());
    }
  }

  // At the instruction that it names; failing that, where its core or the host has got to.
  Point place_of(device::Site site) {
    if (const device::Core* core = device::running.core; core != nullptr && !cores_.empty()) {
      return cores_[core->index()].latest_at(site).value_or(cores_[core->index()].frontier());
    }
    for (CoreTimeline& core : cores_) {
      if (const auto point = core.latest_at(site); point && site != device::Site::kUnknown) return *point;
    }
    return {.time = now_};
  }

  std::mutex mutex_;
  TraceFile file_;
  std::size_t room_;
  bool is_full_ = false;
  Time now_ = 0;
  Slice launch_ = {};
  Signals signals_;
  std::deque<CoreTimeline> cores_;
  std::set<std::pair<device::FindingKind, device::Site>> marked_;
};

[[gnu::constructor]] void install_from_environment() {
  constexpr int kUsageStatus = 2;
  const char* path = std::getenv("TILEHOST_TRACE");
  if (path == nullptr || *path == '\0') return;
  try {
    device::set_recorder(make_timeline(path).release());
  } catch (const std::system_error& error) {
    fmt::print(stderr, "tilehost: error: {}\n", error.what());
    _exit(kUsageStatus);
  }
}

}  // namespace

std::unique_ptr<device::Recorder> make_timeline(const std::string& path, std::size_t max_events) {
  return std::make_unique<Timeline>(path, max_events);
}

}  // namespace tilehost::trace
