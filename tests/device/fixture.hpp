#pragma once

#include <gmock/gmock.h>

#include "support/device_test.hpp"
#include "tilehost/device/core.hpp"
#include "tilehost/device/settings.hpp"

namespace tilehost::device {

// The device alone: unchecked, on the number of threads that is the test's parameter.
class DeviceTest : public ::testing::TestWithParam<int> {
 protected:
  DeviceTest() { settings() = {.check = false, .threads = GetParam(), .timeout_seconds = 0}; }
  ~DeviceTest() override { settings() = saved_; }

 private:
  Settings saved_ = settings();
};

inline Operand bytes_at(Space space, const void* first, std::int64_t count, Use use) {
  return {engine::View::dense(first, engine::DType::kU8, count), space, use};
}

// An instruction that only says when it ran.
template <typename Body>
void issue_on(Pipe pipe, const Body& body, Interlock interlock = {}) {
  Core::current().issue({"probe", pipe, Dataflow::kLanewise, Overlap::kExact, interlock}, std::span<const Operand>(),
                        [body](const Operand* /*operands*/) { body(); });
}

}  // namespace tilehost::device
