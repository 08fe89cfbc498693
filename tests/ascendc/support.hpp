// Running Ascend C in a launched lambda, and moving values in and out of tensors without the calls under test.
#pragma once

#include <cstring>
#include <vector>

#include "kernel_operator.h"
#include "support/device_test.hpp"
#include "tilehost/dialects/ascendc/core/operands.hpp"

namespace tilehost::testing {

// Runs `kernel()` on every core of the launch, and returns what the checker found.
template <typename Kernel>
std::vector<device::Finding> findings_of(device::BlockShape shape, int blocks, const Kernel& kernel) {
  const Findings findings;
  launch(device::Arch::kA2A3, shape, blocks, kernel);
  return findings.all();
}

// On one core that has every buffer.
template <typename Kernel>
std::vector<device::Finding> findings_of(const Kernel& kernel) {
  return findings_of(device::kEitherBlock, 1, kernel);
}

// The same, expecting no finding at all.
template <typename... Launch>
void run_ascendc(const Launch&... launch) {
  EXPECT_EQ(texts_of(findings_of(launch...)), std::vector<std::string>{});
}

// `put` and `get` work on any buffer, between full barriers.
template <typename T>
void put(const AscendC::LocalTensor<T>& tensor, const std::vector<T>& values) {
  device::Core& core = device::Core::current();
  const auto bytes = static_cast<std::int64_t>(values.size() * sizeof(T));
  device::Operand to =
      ascendc::operand_of(core, "put", tensor.ref().as(numeric::DType::kU8), device::Use::kWrite, {{bytes, 1}});
  to.alignment = 1;
  core.full_barrier();
  // The scalar pipe never queues, and the checker takes an instruction with no input for a fill.
  core.issue({"put", device::Pipe::kScalar, device::Dataflow::kLanewise}, std::span(&to, 1),
             [&](const device::Operand* all) {
               if (bytes != 0) std::memcpy(all[0].view.base, values.data(), bytes);
             });
  core.full_barrier();
}

template <typename T>
std::vector<T> get(const AscendC::LocalTensor<T>& tensor, std::size_t count) {
  device::Core& core = device::Core::current();
  core.full_barrier();
  const auto* first = reinterpret_cast<const T*>(core.address(tensor.ref().space(), tensor.ref().address()));
  return {first, first + count};
}

template <typename T>
AscendC::GlobalTensor<T> tensor_of(const DeviceArray<T>& array) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(array.data(), array.size());
  return tensor;
}

}  // namespace tilehost::testing
