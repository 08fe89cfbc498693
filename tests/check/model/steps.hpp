// Short ways to write a kernel against the device itself.
#pragma once

#include <cstring>
#include <initializer_list>

#include "fixture.hpp"

namespace tilehost::check {

using device::Arch;
using device::Core;
using device::Dataflow;
using device::Operand;
using device::Pipe;
using device::Space;
using device::Use;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

inline Core& core() { return Core::current(); }

inline Operand global(const void* first, std::int64_t bytes, Use use) {
  return {engine::View::dense(first, engine::DType::kU8, bytes), Space::kGlobal, use};
}

inline Operand unified(int offset, std::initializer_list<engine::Axis> axes, Use use) {
  return {{core().address(Space::kUnified, offset), engine::DType::kU8, axes}, Space::kUnified, use, false, 1};
}

inline Operand unified(int offset, std::int64_t bytes, Use use) { return unified(offset, {{bytes, 1}}, use); }

// An instruction that only declares what it touches.
inline void issue(const char* name, Pipe pipe, std::initializer_list<Operand> operands,
                  Dataflow dataflow = Dataflow::kLanewise, device::Interlock interlock = {}) {
  core().issue({name, pipe, dataflow, device::Overlap::kAny, interlock}, std::span(operands.begin(), operands.size()),
               [](const Operand* /*operands*/) {});
}

inline void fill(const char* name, Pipe pipe, const Operand& to, int value) {
  const Operand operands[] = {to};
  core().issue({name, pipe, Dataflow::kLanewise}, operands,
               [value](const Operand* all) { std::memset(all[0].view.base, value, all[0].view.count()); });
}

inline int load(const int* address, bool cached = true) {
  core().access_scalar(Space::kGlobal, address, sizeof(int), Use::kRead, cached);
  return __atomic_load_n(address, __ATOMIC_SEQ_CST);
}

inline void store(int* address, int value, bool cached = true) {
  core().access_scalar(Space::kGlobal, address, sizeof(int), Use::kWrite, cached);
  __atomic_store_n(address, value, __ATOMIC_SEQ_CST);
}

// Every core waits for all the earlier work of every other.
inline void meet() {
  const device::CoreRange all = core().launch_cores(device::CoreKind::kEither);
  core().full_barrier();
  core().signal(Pipe::kScalar, {all, all, 0});
  core().wait_signal(Pipe::kScalar, 0);
}

template <typename Kernel>
void on_cores(int blocks, const Kernel& kernel) {
  testing::launch(Arch::kA2A3, device::kVectorBlock, blocks, kernel);
}

// A checker, on the number of threads that is the test's parameter, and 64 KiB of zeros in global memory.
class Checked : public ::testing::TestWithParam<int> {
 protected:
  Session session{GetParam()};
  testing::DeviceArray<int> array{std::vector<int>(1 << 14)};
  int* const data = array.data();
};

}  // namespace tilehost::check
