#include "tilehost/check/report/console.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cctype>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <memory>

#include "tilehost/check/report/format.hpp"
#include "tilehost/check/report/stack.hpp"
#include "tilehost/device/settings.hpp"

namespace tilehost::check {
namespace {

constexpr int kUsageStatus = 2;
constexpr int kErrorStatus = 66;

// The last finding of this thread, if it was suppressed: should the run stop for it, the user must see why.
thread_local std::unique_ptr<device::Finding> withheld;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

[[noreturn]] void refuse(std::string_view why) {
  fmt::print(stderr, "tilehost: error: {}\n", why);
  _exit(kUsageStatus);
}

Suppressions read_suppressions(const std::string& path) {
  if (path.empty()) return {};
  std::ifstream file(path);
  if (file.peek(); file.fail()) refuse(fmt::format("cannot read suppressions from {}: {}", path, std::strerror(errno)));
  try {
    return {file, path};
  } catch (const std::runtime_error& error) {
    refuse(error.what());
  }
}

bool wants_colour() { return isatty(STDERR_FILENO) != 0 && variable("NO_COLOR").empty() && variable("TERM") != "dumb"; }

std::string count_of(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace

std::string fold_key(const device::Finding& finding) {
  std::string key = finding.text;
  std::erase_if(key, [](unsigned char letter) { return std::isdigit(letter) != 0; });
  key += fmt::format("{}{}", name_of(finding.kind), name_of(finding.severity));
  const auto add = [&](device::Site site) {
    for (const Frame& frame : user_frames(site)) key += fmt::format("|{}:{}", frame.file, frame.line);
  };
  add(finding.site);
  if (!finding.notes.empty()) add(finding.notes.front().site);
  return key;
}

Console::Console()
    : suppressions_(read_suppressions(variable("TILEHOST_SUPPRESSIONS"))),
      report_path_(variable("TILEHOST_REPORT")),
      halt_on_error_(device::environment_switch("TILEHOST_HALT_ON_ERROR", false)) {
  if (report_path_.empty()) return;
  report_path_ = std::filesystem::absolute(report_path_);  // The program may change directory.
  if (!write_report()) refuse(fmt::format("cannot write the report to {}: {}", report_path_, std::strerror(errno)));
}

void Console::report(const device::Finding& finding) {
  const std::lock_guard lock(mutex_);
  withheld = suppressions_.covers(finding) ? std::make_unique<device::Finding>(finding) : nullptr;
  if (withheld != nullptr || !seen_.insert(fold_key(finding)).second) return;
  show(finding);
  if (halt_on_error_ && errors_ > 0) exit_failed();
}

void Console::stop() {
  const std::lock_guard lock(mutex_);
  if (withheld != nullptr) show(*withheld);
  exit_failed();
}

void Console::finish() {
  const std::lock_guard lock(mutex_);
  if (errors_ > 0) exit_failed();
  summarize();
}

// The report is rewritten each time, so that it is whole however the program ends.
void Console::show(const device::Finding& finding) {
  std::fflush(stdout);
  std::fputs(format_text(finding, wants_colour()).c_str(), stderr);
  shown_.push_back(finding);
  errors_ += static_cast<int>(finding.severity == device::Severity::kError);
  if (!report_path_.empty() && !write_report()) fmt::print(stderr, "tilehost: cannot write {}\n", report_path_);
}

bool Console::write_report() const { return (std::ofstream(report_path_) << format_json(shown_) << std::flush).good(); }

void Console::summarize() const {
  if (shown_.empty()) return;
  fmt::print(stderr, "tilehost: {}, {}\n", count_of(errors_, "error"), count_of(shown_.size() - errors_, "warning"));
}

void Console::exit_failed() const {
  std::cout.flush();
  std::fflush(nullptr);
  summarize();
  _exit(kErrorStatus);
}

}  // namespace tilehost::check
