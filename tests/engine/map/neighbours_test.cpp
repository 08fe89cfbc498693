#include "tilehost/engine/neighbours.hpp"

#include <bit>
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

TEST(Neighbours, SumTreesAndThenTheirRoots) {
  for (unsigned seed = 0; seed < 120; ++seed) {
    const DType type = seed % 2 == 0 ? DType::kF32 : DType::kF16;
    const std::size_t leaves = engine::kTreeBytes / size_of(type);
    const std::size_t count = Choices(seed).up_to(seed % 3 == 0 ? 300 : 6000);
    Array in(type, 1, static_cast<std::int64_t>(count));
    // Each has a random mantissa, and a magnitude from 1/8 to 1/4.
    std::mt19937 random(seed);
    std::vector<Bits> level(count);
    for (Bits& leaf : level)
      leaf = type == DType::kF32 ? (random() & 0x807fffff) | 0x3e000000 : (random() & 0x83ff) | 0x3000;
    in.fill(level);
    level.resize(std::max(std::bit_ceil(count), leaves), sign_bit(type));
    const std::vector<Bits> roots = trees_of(Reduction::kSum, type, level, level.size() / leaves);
    Bits in_order = sign_bit(type);
    for (const Bits root : roots) in_order = apply(step_of(Reduction::kSum), type, in_order, root);
    test::for_each_simd_target([&] {
      const auto sum = [&](engine::Roots order) { return sum_of_trees(type, in.view.base, in.view.count(), order); };
      ASSERT_EQ(sum(engine::Roots::kInOrder), in_order) << "seed " << seed;
      ASSERT_EQ(sum(engine::Roots::kAsTree), trees_of(Reduction::kSum, type, roots, 1)[0]) << "seed " << seed;
    });
  }
}

}  // namespace
}  // namespace tilehost::definition
