#include <atomic>

#include "device/fixture.hpp"

namespace tilehost::device {
namespace {

using testing::DeviceArray;
using testing::expect_stop;
using testing::launch;

class Passes : public ::testing::Test {
 protected:
  Passes() { settings() = {.check = false, .threads = 1, .timeout_seconds = 20}; }
  ~Passes() override { settings() = saved_; }

 private:
  Settings saved_ = settings();
};

// What a pointer hook does. Returns whether a pass let it by.
bool read(const void* address) {
  static const char site = 0;
  if (running.passes.admit(&site, address, false)) return true;
  Core::current().access_pointer(address, sizeof(int), Use::kRead, &site);
  return false;
}

TEST_F(Passes, ALongLoopIsBoundedToTheByte) {
  const DeviceArray<char> array(4000);
  const auto sweep = [&](int first, int step, int count) {
    int passed = 0;
    launch(Arch::kA2A3, [&] {
      for (int turn = 0; turn < count; ++turn) passed += static_cast<int>(read(array.data() + first + turn * step));
    });
    return passed;
  };
  EXPECT_GT(sweep(0, 1, 3997), 3900);
  expect_stop([&] { sweep(0, 1, 3998); }, "reads bytes .3997, 4001.");
  expect_stop([&] { sweep(100, -1, 102); }, "reads bytes .-1, 3.");
}

TEST_F(Passes, EndAtAnInstructionAndWithTheLaunch) {
  const DeviceArray<int> array(1);
  for (int round = 0; round < 2; ++round) {
    launch(Arch::kA2A3, [&] {
      for (int row = 0; row < 2; ++row) {
        if (row == 1) {
          Core::current().issue({"probe", Pipe::kMte2, Dataflow::kLanewise},
                                {bytes_at(Space::kGlobal, array.data(), 4, Use::kRead)}, [](const Operand* /*all*/) {});
        }
        EXPECT_FALSE(read(array.data()));
        for (int turn = 0; turn < 20; ++turn) read(array.data());
        EXPECT_TRUE(read(array.data()));
      }
    });
  }
}

TEST_F(Passes, APollingCoreStillLetsALaterOneRun) {
  const DeviceArray<int> turn(2);
  for (const int addresses : {1, 2}) {
    fill("clear", kHost, turn.data(), 0, turn.bytes());
    launch(Arch::kA2A3, kVectorBlock, 12, [&] {
      const std::atomic_ref<int> value(*turn.data());
      for (int spin = 0; value != 11 - Core::current().block(); ++spin) read(turn.data() + spin % addresses);
      ++value;
    });
    EXPECT_EQ(turn.download().front(), 12);
  }
}

}  // namespace
}  // namespace tilehost::device
