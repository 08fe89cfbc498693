// Under --gtest_repeat these go on to new seeds, which makes them a fuzzer.
#include "sima_ev/random_case.hpp"
#include "support/simd_targets.hpp"
#include "tilehost/device/settings.hpp"

namespace tilehost::testing {
namespace {

void expect_model(int seed, std::int64_t elements) {
  RandomCase test(seed, elements);
  const Bytes config = test.config();
  const Bytes before = test.output();
  const Bytes expected = test.expected_output();
  test::for_each_simd_target([&] {
    std::ranges::copy(before, test.output().begin());
    ASSERT_EQ(test.memory().run(config.data(), config.size()), 0) << "seed " << seed << ": " << tilehost_ev_error();
    ASSERT_TRUE(test.output() == expected) << "seed " << seed;
  });
}

TEST(EvRandom, SmallConfigsMatchTheModel) {
  static int seed = 0;
  for (int count = 0; count < 1400 && !HasFailure(); ++count, ++seed) expect_model(seed, 1 << seed % 13);
}

TEST(EvRandom, LargeConfigsOnSeveralThreadsMatchTheModel) {
  static int seed = 0;
  const int threads = std::exchange(device::settings().threads, 3);
  for (int count = 0; count < 14 && !HasFailure(); ++count, ++seed) expect_model(seed, 150000);
  device::settings().threads = threads;
}

// Changes one of the fields that a config of one head uses.
void mutate(Bytes& config, std::mt19937_64& generator) {
  const std::size_t width = std::size_t{1} << generator() % 4;
  std::size_t at = generator() % std::min<std::size_t>(config.size(), 840) / width * width;
  if (config.size() > 1000 && at >= 424) at += at < 824 ? 12328 - 424 : 24632 - 824;
  std::uint64_t value = 0;
  std::memcpy(&value, &config[at], width);
  const std::uint64_t power = std::uint64_t{1} << generator() % (8 * width);
  const std::uint64_t choices[] = {0,         generator() % 10, value + 1, value - 1, 0 - value, value * 2,
                                   value / 2, value ^ power,    power,     power - 1, 0 - power, generator()};
  std::memcpy(&config[at], &choices[generator() % std::size(choices)], width);
}

TEST(EvRandom, DamagedConfigsRunOrAreRefusedWithNothingWritten) {
  static int seed = 0;
  int refused = 0;
  int accepted = 0;
  for (int count = 0; count < 140; ++count, ++seed) {
    RandomCase test(seed, 1 << seed % 9);
    std::mt19937_64 generator(seed);
    Bytes config;
    for (int attempt = 0; attempt < 200; ++attempt) {
      if (attempt % 20 == 0) config = test.config();
      // A change that is accepted stays, so that later ones start further from the original.
      Bytes damaged = config;
      for (std::uint64_t changes = 1 + generator() % 2; changes > 0; --changes) mutate(damaged, generator);
      const auto before = test.memory().blocks();
      if (test.memory().run(damaged.data(), damaged.size()) == TILEHOST_EV_OK) {
        config = damaged;
        ++accepted;
        continue;
      }
      ++refused;
      ASSERT_NE(std::strchr(tilehost_ev_error(), ':'), nullptr) << "seed " << seed << ": " << tilehost_ev_error();
      ASSERT_TRUE(test.memory().blocks() == before) << "seed " << seed << ": " << tilehost_ev_error();
    }
  }
  EXPECT_GT(refused, 1000);
  EXPECT_GT(accepted, 1000);
}

}  // namespace
}  // namespace tilehost::testing
