#include "tilehost/engine/chain.hpp"

#include <gtest/gtest.h>

#include <random>

#include "support/simd_targets.hpp"
#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/layouts.hpp"
#include "tilehost/engine/map.hpp"

namespace tilehost::engine {
namespace {

constexpr std::int64_t kElements = 10300;
constexpr std::int64_t kSlotBytes = 5 * kElements;

struct Place {
  std::int64_t offset;
  DType type;
  std::int64_t count;  // 0 for a scalar.

  std::int64_t end() const { return offset + std::max<std::int64_t>(count, 1) * numeric::size_of(type); }
  bool is_same_or_apart(const Place& other) const {
    return (offset == other.offset && end() == other.end()) || end() <= other.offset || other.end() <= offset;
  }
  View in(std::vector<std::byte>& memory, std::int64_t length) const {
    const View run = matrix_at(&memory[offset], type, 1, length, length);
    return count == 0 ? scalar_view(run.base, run) : run;
  }
};

// Most operands are whole slots. The rest lie across one, are shorter, or are a scalar that an earlier call may write.
void expect_bytes_of_single_calls(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<std::byte> expected(4 * kSlotBytes);
  for (std::byte& byte : expected) byte = static_cast<std::byte>(0x38 + random() % 8);
  std::vector<std::byte> got = expected;
  Chain chain;
  for (int call = 0; call < 40; ++call) {
    const std::int64_t count = random() % 16 == 0 ? kElements - 8 : kElements;
    const auto place = [&](DType type, bool is_scalar) {
      const auto shift = static_cast<std::int64_t>(is_scalar || random() % 16 == 0 ? random() % 2500 * 4 : 0);
      return Place{static_cast<std::int64_t>(random() % 4) * kSlotBytes + shift, type, is_scalar ? 0 : count};
    };
    const bool converts = random() % 8 == 0;
    const Place out = place(converts ? DType::kF16 : DType::kF32, false);
    const Place a = place(DType::kF32, false);
    const Place b = place(DType::kF32, random() % 8 == 0);
    if (!out.is_same_or_apart(a) || !out.is_same_or_apart(b)) continue;
    const MapOp op = random() % 2 == 0 ? MapOp::kSubtract : MapOp::kMax;
    const View views[] = {out.in(got, count), a.in(got, count), b.in(got, count)};
    const View* const all[] = {&views[0], &views[1], &views[2]};
    MapPlan plan;
    if (converts) {
      convert(out.in(expected, count), a.in(expected, count));
      plan_conversion(views[0], views[1], Overflow::kNatural, plan);
    } else {
      map(op, out.in(expected, count), a.in(expected, count), b.in(expected, count));
      plan_map(op, all, plan);
    }
    ASSERT_TRUE(Chain::takes(plan));
    chain.add(plan, views[0].base, {views[1].base, views[2].base, nullptr});
    ASSERT_TRUE(chain.will_write({views[0].base, views[0].base + 1}));
  }
  chain.finish();
  EXPECT_TRUE(got == expected) << "seed " << seed;
}

TEST(Chain, LeavesTheBytesOfOneCallAtATime) {
  test::for_each_simd_target([] {
    for (unsigned seed = 0; seed < 60; ++seed) expect_bytes_of_single_calls(seed);
  });
}

}  // namespace
}  // namespace tilehost::engine
