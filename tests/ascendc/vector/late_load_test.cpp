// Calls that look at a tensor as they are issued must find there what a load that was put off would have brought.
#include "ascendc/vector/vector_support.hpp"

namespace tilehost::testing {
namespace {

TEST(LateLoads, GatherMaskCountsTheLoadedPattern) {
  constexpr int kWords = 2048;
  const DeviceArray<uint32_t> input(std::vector<uint32_t>(kWords, 0x0f0f0f0f));
  uint64_t kept = 0;
  const auto kernel = [&] {
    const auto values = holding(0, tabulate<uint32_t>(64, [](int at) { return at; }));
    const auto pattern = holding(1, std::vector<uint32_t>(kWords, 0));
    const auto picked = in_slot<uint32_t>(2, 64);
    DataCopy(pattern, tensor_of(input), kWords);
    PipeBarrier<PIPE_ALL>();
    GatherMask(picked, values, pattern, false, 0, {1, 1, 8, 0}, kept);
    expect_each("picked", picked, 32, [](int at) { return at / 4 * 8 + at % 4; });
  };
  const device::Chip& chip = device::chip_of(device::Arch::kA2A3);
  device::run({.name = "test", .chip = &chip, .shape = device::kVectorBlock, .blocks = 1, .late_copies = true}, kernel);
  device::synchronize(device::kDefaultStream);
  EXPECT_EQ(kept, 32);
}

}  // namespace
}  // namespace tilehost::testing
