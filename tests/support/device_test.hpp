// Launching lambdas on the device from a test, with no driver.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "tilehost/check/checker.hpp"
#include "tilehost/device/finding.hpp"
#include "tilehost/device/global_memory.hpp"
#include "tilehost/device/launch.hpp"

namespace tilehost::testing {

// Runs `kernel()` on every core and waits for it.
template <typename Kernel>
void launch(device::Arch arch, device::BlockShape shape, int blocks, const Kernel& kernel) {
  device::run({.name = "test", .chip = &device::chip_of(arch), .shape = shape, .blocks = blocks}, kernel);
  device::synchronize(device::kDefaultStream);
}

// On one core that has every buffer.
template <typename Kernel>
void launch(device::Arch arch, const Kernel& kernel) {
  launch(arch, device::kEitherBlock, 1, kernel);
}

// An array in global memory.
template <typename T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t count) : count_(count), data_(static_cast<T*>(device::allocate(bytes(), bytes()))) {}
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    device::transfer("upload", device::kHost, data_, device::Side::kDevice, values.data(), device::Side::kInferred,
                     bytes());
  }
  DeviceArray(const DeviceArray&) = delete;
  ~DeviceArray() { device::release(data_); }

  T* data() const { return data_; }
  std::size_t size() const { return count_; }
  std::size_t bytes() const { return count_ * sizeof(T); }

  std::vector<T> download() const {
    std::vector<T> values(count_);
    device::transfer("download", device::kHost, values.data(), device::Side::kInferred, data_, device::Side::kDevice,
                     bytes());
    return values;
  }

 private:
  std::size_t count_;
  T* data_;
};

// Takes the findings made while it lives. One that stops the run still does: test those with `expect_stop`.
class Findings : device::Reporter {
 public:
  Findings() : previous_(device::set_reporter(this)) {}
  Findings(const Findings&) = delete;
  ~Findings() override { device::set_reporter(previous_); }

  const std::vector<device::Finding>& all() const { return findings_; }

  // The texts of the errors, so that a failed comparison with {} shows them.
  std::vector<std::string> errors() const {
    std::vector<std::string> texts;
    for (const device::Finding& finding : findings_) {
      if (finding.severity == device::Severity::kError) texts.push_back(finding.text);
    }
    return texts;
  }

 private:
  void report(const device::Finding& finding) override {
    const std::lock_guard lock(mutex_);
    findings_.push_back(finding);
  }
  [[noreturn]] void stop() override {
    previous_->report(findings_.back());
    previous_->stop();
    __builtin_unreachable();
  }

  device::Reporter* previous_;
  std::mutex mutex_;
  std::vector<device::Finding> findings_;
};

// "error: TEXT" or "warning: TEXT" for each.
inline std::vector<std::string> texts_of(const std::vector<device::Finding>& findings) {
  std::vector<std::string> texts;
  texts.reserve(findings.size());
  for (const device::Finding& finding : findings) {
    texts.push_back((finding.severity == device::Severity::kError ? "error: " : "warning: ") + finding.text);
  }
  return texts;
}

// A checker reports each fault once. While this lives, one that has seen nothing takes its place.
class FreshChecker {
 public:
  FreshChecker() = default;
  FreshChecker(const FreshChecker&) = delete;
  ~FreshChecker() { device::set_observer(previous_); }

 private:
  std::unique_ptr<device::Observer> checker_ = check::make_checker();
  device::Observer* previous_ = device::set_observer(checker_.get());
};

// `action()` must end the run with status 66 and a report that matches the regular expression.
template <typename Action>
void expect_stop(const Action& action, const char* report) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(action(), ::testing::ExitedWithCode(66), report);
}

}  // namespace tilehost::testing
