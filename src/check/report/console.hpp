// The reporter that a program gets by default: standard error, the report file and the exit status.
#pragma once

#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "tilehost/check/report/suppressions.hpp"
#include "tilehost/device/finding.hpp"

namespace tilehost::check {

// Repeats come from the same lines, and differ in numbers alone: the core, the block, the bytes.
std::string fold_key(const device::Finding& finding);

class Console final : public device::Reporter {
 public:
  // Takes its options from the environment, and ends the process with status 2 if one is wrong.
  Console();

  void report(const device::Finding& finding) override;
  [[noreturn]] void stop() override;

  // For the end of the process. Returns unless there was an error.
  void finish();

 private:
  void show(const device::Finding& finding);
  bool write_report() const;
  void summarize() const;
  [[noreturn]] void exit_failed() const;

  std::mutex mutex_;
  Suppressions suppressions_;
  std::string report_path_;
  bool halt_on_error_;
  std::set<std::string> seen_;
  std::vector<device::Finding> shown_;
  int errors_ = 0;
};

}  // namespace tilehost::check
