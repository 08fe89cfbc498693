#include "tilehost/device/settings.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <charconv>
#include <cstdlib>
#include <string_view>

namespace tilehost::device {
namespace {

constexpr int kUsageStatus = 2;
constexpr int kMaxThreads = 1024;
constexpr double kMaxSeconds = 1e9;

template <typename Number>
Number environment_number(const char* name, Number if_unset, Number least, Number most) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return if_unset;
  const std::string_view text = value;
  Number number = {};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || !(number >= least && number <= most)) {
    fmt::print(stderr, "tilehost: error: {} must be a number from {} to {}, not '{}'\n", name, least, most, text);
    std::fflush(nullptr);
    std::_Exit(kUsageStatus);
  }
  return number;
}

int usable_cpus() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : 1;
}

}  // namespace

bool environment_switch(const char* name, bool if_unset) {
  return environment_number(name, static_cast<int>(if_unset), 0, 1) != 0;
}

Settings& settings() {
  static Settings current = {
      .check = environment_switch("TILEHOST_CHECK", true),
      .threads = environment_number("TILEHOST_THREADS", usable_cpus(), 1, kMaxThreads),
      .timeout_seconds = environment_number("TILEHOST_TIMEOUT", 0.0, 0.0, kMaxSeconds),
  };
  return current;
}

}  // namespace tilehost::device
