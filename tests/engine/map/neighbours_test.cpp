#include "tilehost/engine/neighbours.hpp"

#include <span>

#include "engine/map/array.hpp"

namespace tilehost::definition {
namespace {

std::vector<Bits> trees_of(Reduction reduction, DType type, std::vector<Bits> level, std::size_t count) {
  while (level.size() > count) {
    for (std::size_t at = 0; at < level.size() / 2; ++at) {
      level[at] = apply(step_of(reduction), type, level[2 * at], level[2 * at + 1]);
    }
    level.resize(level.size() / 2);
  }
  return level;
}

// Some of the seeds make most extremes a zero of either sign.
std::vector<Bits> leaves_of(Reduction reduction, DType type, std::size_t count, unsigned seed) {
  std::vector<Bits> leaves = sample(type, count, seed, seed % 5 == 0 ? 100 : 100'000);
  std::mt19937 random(seed);
  for (Bits& leaf : std::span(leaves).first(seed % 7 < 2 ? count : 0)) {
    leaf = reduction == Reduction::kMax ? leaf | sign_bit(type) : leaf & ~sign_bit(type);
    if (random() % 32 == 0) leaf = random() % 2 * sign_bit(type);
  }
  return leaves;
}

TEST(Neighbours, JoinLevelByLevel) {
  constexpr Reduction kReductions[] = {Reduction::kSum, Reduction::kMin, Reduction::kMax};
  for (unsigned seed = 0; seed < 600; ++seed) {
    Choices choose(seed);
    const Reduction reduction = kReductions[seed % 3];
    const DType type = seed % 2 == 0 ? DType::kF32 : DType::kF16;
    const std::int64_t leaves = std::int64_t{1} << choose.up_to(8);
    const std::int64_t count = choose.up_to(2) == 1 ? 8 * choose.up_to(4) : choose.up_to(40);
    Array in(type, 1, count * leaves);
    in.fill(leaves_of(reduction, type, count * leaves, seed));
    const std::vector<Bits> expected = trees_of(reduction, type, in.line(1, 0), count);
    test::for_each_simd_target([&] {
      const Array work(type, 1, count * leaves / 2);
      const Array out(type, 1, count);
      engine::join_neighbours(reduction, type, out.view.base, work.view.base, in.view.base, count, leaves);
      ASSERT_EQ(out.line(1, 0), expected) << "seed " << seed;
    });
  }
}

}  // namespace
}  // namespace tilehost::definition
