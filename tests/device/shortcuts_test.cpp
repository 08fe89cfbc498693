#include "tilehost/device/shortcuts.hpp"

#include "device/fixture.hpp"

namespace tilehost::device {
namespace {

using testing::DeviceArray;
using testing::launch;

constexpr Flag kFlag = {Pipe::kMte2, Pipe::kVector, 0};
constexpr Flag kOther = {Pipe::kVector, Pipe::kMte3, 1};

void read_unified() {
  Core& core = Core::current();
  core.access_scalar(Space::kUnified, core.address(Space::kUnified, 0), 4, Use::kRead);
}

class ShortcutsTest : public DeviceTest {
  void SetUp() override {
#ifndef __x86_64__
    GTEST_SKIP() << "shortcuts are for x86-64";
#endif
  }
};

TEST_P(ShortcutsTest, AKernelCountsFlagsUntilAPipeStalls) {
  launch(Arch::kA2A3, [] {
    Core& core = Core::current();
    EXPECT_FALSE(count_flag<1>(number_of(kFlag)));
    core.set_flag(kFlag);
    EXPECT_TRUE(count_flag<1>(number_of(kFlag)));
    EXPECT_TRUE(count_flag<-1>(number_of(kFlag)));
    EXPECT_TRUE(count_flag<-1>(number_of(kFlag)));
    EXPECT_FALSE(count_flag<-1>(number_of(kFlag)));

    core.wait_flag(kFlag);
    core.set_flag(kOther);
    EXPECT_FALSE(are_flags_open());
    core.set_flag(kFlag);
    core.wait_flag(kOther);
    EXPECT_TRUE(are_flags_open());
  });
  EXPECT_FALSE(are_flags_open());
}

TEST_P(ShortcutsTest, TheUnifiedBufferIsOpenToItsLastWholeWord) {
  launch(Arch::kA2A3, kVectorBlock, 1, [] {
    const std::uint64_t bytes = Core::current().chip().buffer(Space::kUnified).bytes;
    EXPECT_FALSE(is_unified_open_at(0));
    read_unified();
    ASSERT_TRUE(is_unified_open_at(bytes - 8));
    EXPECT_FALSE(is_unified_open_at(bytes - 7));
    store_unified<std::uint16_t>(6, 0x1234);
    EXPECT_EQ(*Core::current().address(Space::kUnified, 7), std::byte{0x12});
    EXPECT_EQ(load_unified<std::uint8_t>(6), 0x34);
  });
}

TEST_P(ShortcutsTest, ALateCopyClosesTheUnifiedBuffer) {
  const DeviceArray input(std::vector<std::uint8_t>(LateCopies::kSmallest, 5));
  run({.name = "test", .chip = &chip_of(Arch::kA2A3), .shape = kVectorBlock, .blocks = 1, .late_copies = true}, [&] {
    Core& core = Core::current();
    read_unified();
    // A core whose late copies have not paid makes some at once.
    for (int turn = 0; turn < 100 && is_unified_open_at(0); ++turn) {
      core.issue_copy({"copy", Pipe::kMte2, Dataflow::kMove},
                      {bytes_at(Space::kUnified, core.address(Space::kUnified, 0), LateCopies::kSmallest, Use::kWrite),
                       bytes_at(Space::kGlobal, input.data(), LateCopies::kSmallest, Use::kRead)});
    }
    EXPECT_FALSE(is_unified_open_at(0));
    read_unified();
    ASSERT_TRUE(is_unified_open_at(0));
    EXPECT_EQ(load_unified<std::uint8_t>(100), 5);
  });
  synchronize(kDefaultStream);
}

TEST_P(ShortcutsTest, TheUnifiedBufferStaysClosedBesideACubeCore) {
  launch(Arch::kA5, kMixedBlock, 1, [] {
    if (Core::current().kind() == CoreKind::kVector) read_unified();
    EXPECT_FALSE(is_unified_open_at(0));
  });
}

INSTANTIATE_TEST_SUITE_P(Threads, ShortcutsTest, ::testing::Values(1));

}  // namespace
}  // namespace tilehost::device
