#include <cstring>

#include "device/fixture.hpp"

namespace tilehost::device {
namespace {

using testing::DeviceArray;
using testing::expect_stop;
using testing::launch;
using BoundsTest = DeviceTest;
INSTANTIATE_TEST_SUITE_P(Threads, BoundsTest, ::testing::Values(2));

constexpr int kUnifiedBytes = 192 << 10;

void write(Space space, const void* first, int count) {
  Core::current().issue({"probe", Pipe::kMte3, Dataflow::kLanewise}, {bytes_at(space, first, count, Use::kWrite)},
                        [count](const Operand* operands) { std::memset(operands->view.base, 7, count); });
}

void write_on_chip(BlockShape shape, Space space, int offset, int count) {
  launch(Arch::kA2A3, shape, 1, [=] { write(space, Core::current().address(space, offset), count); });
}

void write_global(const void* first, int count) {
  launch(Arch::kA2A3, [=] { write(Space::kGlobal, first, count); });
}

void dereference(const void* pointer) {
  launch(Arch::kA2A3, [=] { Core::current().access_pointer(pointer, 4, Use::kRead); });
}

TEST_P(BoundsTest, AnOnChipBufferHasItsTrueSize) {
  write_on_chip(kVectorBlock, Space::kUnified, kUnifiedBytes - 32, 32);
  expect_stop([] { write_on_chip(kVectorBlock, Space::kUnified, kUnifiedBytes - 32, 33); },
              "probe writes bytes .196576, 196609.*196608 bytes.*out-of-bounds");
  expect_stop([] { write_on_chip(kVectorBlock, Space::kL1, 0, 32); }, "which a vector core does not have");
  expect_stop([] { write_on_chip(kCubeBlock, Space::kScaleA, 0, 32); }, "does not have");
}

TEST_P(BoundsTest, GlobalAccessesStayInTheirAllocation) {
  const DeviceArray<char> array(100);
  write_global(array.data(), 100);
  EXPECT_THAT(array.download(), ::testing::Each(7));
  expect_stop([&] { write_global(array.data() + 1, 100); }, "bytes .1, 101. of a 100-byte device allocation");
  expect_stop([&] { write_global(array.data() - 8, 8); }, "bytes .-8, 0. of a 100-byte device allocation");
  expect_stop([&] { dereference(array.data() + 98); }, "scalar code reads bytes .98, 102.");
  expect_stop([&] { fill("memset", kHost, array.data(), 0, 101); }, "memset writes bytes .0, 101.");
}

TEST_P(BoundsTest, OnlyALoadThatStartsInsideMayUseTheReadableTail) {
  auto* memory = static_cast<char*>(allocate(32, 64, 512));
  const auto read = [](const char* first, int count) {
    launch(Arch::kA2A3, [=] {
      Core::current().issue(
          {"probe", Pipe::kMte2, Dataflow::kLanewise}, {bytes_at(Space::kGlobal, first, count, Use::kRead)},
          [count](const Operand* operands) { EXPECT_EQ(operands->view.base[count - 1], std::byte{0}); });
    });
  };
  read(memory, 576);
  expect_stop([&] { read(memory, 577); }, "probe reads bytes .0, 577.");
  expect_stop([&] { read(memory + 64, 8); }, "probe reads bytes .64, 72.");
  expect_stop([&] { write_global(memory, 65); }, "probe writes bytes .0, 65.");
  release(memory);
}

TEST_P(BoundsTest, NamesFreedAndHostMemory) {
  void* freed = allocate(64, 64);
  ASSERT_TRUE(release(freed));
  EXPECT_FALSE(release(freed));
  expect_stop([&] { write_global(freed, 8); }, "has been freed");
  std::vector<int> host(4);
  expect_stop([&] { write_global(host.data(), 8); }, "in no device allocation");
  expect_stop([&] { dereference(host.data()); }, "in no device allocation");
}

TEST_P(BoundsTest, KernelsMayUseBorrowedMemoryAndTheirOwnVariables) {
  std::vector<char> host(16);
  borrow(host.data(), host.size());
  write_global(host.data(), 16);
  EXPECT_TRUE(release(host.data()));
  EXPECT_THAT(host, ::testing::Each(7));
  static const int kOwn = 1;
  dereference(&kOwn);
}

TEST_P(BoundsTest, RefusesMoreMemoryThanTheMachineHas) { EXPECT_EQ(allocate(1ULL << 60, 1ULL << 60), nullptr); }

int recurse(int depth) {
  volatile char frame[4096] = {};
  return depth < 0 ? 0 : recurse(depth + 1) + frame[0];
}

TEST_P(BoundsTest, ACrashInAKernelIsAFinding) {
  expect_stop([] { launch(Arch::kA2A3, [] { *reinterpret_cast<volatile int*>(64) = 1; }); }, "address 0x40");
  expect_stop([] { launch(Arch::kA2A3, [] { recurse(0); }); }, "overflowed its 8 MiB stack");
}

}  // namespace
}  // namespace tilehost::device
