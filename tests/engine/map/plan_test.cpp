#include "engine/map/array.hpp"
#include "support/simd_targets.hpp"
#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/map.hpp"
#include "tilehost/engine/map_plan.hpp"

namespace tilehost::definition {
namespace {

using engine::MapOp;

// Whether there was a plan. `map` is held to the scalar definitions by the other tests.
bool expect_bits_of_map(MapOp op, DType type, unsigned seed) {
  Choices choices(seed);
  const std::int64_t rows = choices.up_to(5);
  const std::int64_t cols = choices.up_to(seed % 3 == 0 ? 300 : 128);
  const bool dense = seed % 2 == 0;
  const Layout layouts[] = {dense ? Layout::kDense : choices.writable(), dense ? Layout::kDense : choices.layout(),
                            seed % 5 == 0 ? Layout::kScalar
                            : dense       ? Layout::kDense
                                          : choices.layout()};
  // The plan is made on one set of arrays, and run on another.
  Array expected(type, rows, cols, layouts[0]);
  const Array planned_a(type, rows, cols, layouts[1]);
  const Array planned_b(type, rows, cols, layouts[2]);
  if (!dense) choices.mask(expected.view);
  const engine::View* const views[] = {&expected.view, &planned_a.view, &planned_b.view, &planned_a.view};
  engine::MapPlan plan;
  engine::plan_map(op, std::span(views, 1 + input_count(op)), plan);
  if (plan.run == nullptr) return false;

  const Array got(type, rows, cols, layouts[0]);
  Array a(type, rows, cols, layouts[1]);
  Array b(type, rows, cols, layouts[2]);
  a.randomize(seed);
  b.randomize(seed + 1);
  Array c(type, rows, cols, layouts[1]);
  c.randomize(seed + 2);
  if (input_count(op) == 1) engine::map(op, expected.view, a.view);
  if (input_count(op) == 2) engine::map(op, expected.view, a.view, b.view);
  if (input_count(op) == 3) engine::map(op, expected.view, a.view, b.view, c.view);
  plan.run(got.view.base, a.view.base, b.view.base, c.view.base, nullptr, plan);
  EXPECT_EQ(got.bytes(), expected.bytes()) << "operation " << static_cast<int>(op) << ", seed " << seed;
  return true;
}

int count_plans(MapOp op, DType type) {
  int planned = 0;
  for (unsigned seed = 0; seed < 150; ++seed) planned += expect_bits_of_map(op, type, seed) ? 1 : 0;
  return planned;
}

TEST(MapPlan, GivesTheBitsOfMapAndWritesNothingElse) {
  test::for_each_simd_target([] {
    for (const MapOp op : {MapOp::kAdd, MapOp::kSubtract, MapOp::kMultiply, MapOp::kMin, MapOp::kMax, MapOp::kRelu}) {
      for (const DType type : {DType::kF32, DType::kF16, DType::kI32}) EXPECT_GT(count_plans(op, type), 0);
    }
    for (const MapOp op :
         {MapOp::kDivide, MapOp::kExpOfSum, MapOp::kExpOfDifference, MapOp::kAddRelu, MapOp::kSubtractRelu,
          MapOp::kMultiplyAdd, MapOp::kAddAdd, MapOp::kSubtractAdd, MapOp::kAddMultiply, MapOp::kMultiplyMultiply}) {
      EXPECT_GT(count_plans(op, DType::kF32), 0);
      EXPECT_GT(count_plans(op, DType::kF16), 0);
    }
  });
}

void expect_bits_of_convert(DType to, DType from, engine::Overflow overflow, std::int64_t count) {
  const Array expected(to, 1, count);
  const Array got(to, 1, count);
  Array source(from, 1, count);
  source.randomize(count);
  engine::convert(expected.view, source.view, {.overflow = overflow});
  engine::MapPlan plan;
  engine::plan_conversion(got.view, source.view, overflow, plan);
  ASSERT_NE(plan.run, nullptr);
  alignas(engine::kStreamAlignment) std::array<std::byte, 8192> stream = {};
  plan.run(got.view.base, source.view.base, nullptr, nullptr, plan.can_stream ? stream.data() : nullptr, plan);
  EXPECT_EQ(got.bytes(), expected.bytes()) << count;
  decltype(stream) streamed = {};
  if (plan.can_stream) std::copy_n(expected.view.base, expected.view.bytes(), streamed.begin());
  EXPECT_EQ(stream, streamed) << count;
}

// Whether there was a plan.
bool expect_blocks_of_convert(DType to, DType from, unsigned seed) {
  Choices choices(seed);
  const std::int64_t rows = choices.up_to(12);
  const std::int64_t cols = choices.up_to(128);
  const Layout layout = choices.writable();
  Array expected(to, rows, cols, layout);
  Array got(to, rows, cols, layout);
  Array source(from, rows, cols, choices.layout());
  source.randomize(seed);
  choices.mask(expected.view);
  got.view.masked = expected.view.masked;
  got.view.mask = expected.view.mask;
  engine::MapPlan plan;
  engine::plan_conversion(got.view, source.view, engine::Overflow::kNatural, plan);
  if (plan.run == nullptr) return false;
  engine::convert(expected.view, source.view);
  plan.run(got.view.base, source.view.base, nullptr, nullptr, nullptr, plan);
  EXPECT_EQ(got.bytes(), expected.bytes()) << "seed " << seed;
  return true;
}

TEST(ConversionPlan, TakesSpacedBlocksAndMasks) {
  test::for_each_simd_target([] {
    int planned = 0;
    for (unsigned seed = 0; seed < 600; ++seed) {
      const DType half = seed % 2 == 0 ? DType::kF16 : DType::kBF16;
      planned += expect_blocks_of_convert(DType::kF32, half, seed) ? 1 : 0;
      planned += expect_blocks_of_convert(half, DType::kF32, seed) ? 1 : 0;
    }
    EXPECT_GT(planned, 300);
  });
}

TEST(ConversionPlan, GivesTheBitsOfConvertAndStreamsThemOnce) {
  using enum engine::Overflow;
  test::for_each_simd_target([] {
    for (const auto& [wide, narrow] :
         {std::pair(DType::kF32, DType::kF16), {DType::kF32, DType::kBF16}, {DType::kF16, DType::kI8}}) {
      for (const std::int64_t count : {1, 15, 32, 64, 97, 512, 544, 1000, 1120, 1984, 2016}) {
        expect_bits_of_convert(wide, narrow, kNatural, count);
        for (const auto overflow : {kNatural, kSaturate, kWrap}) expect_bits_of_convert(narrow, wide, overflow, count);
      }
    }
  });
}

TEST(ConversionPlan, NarrowsInPlaceButDoesNotWiden) {
  const Array floats(DType::kF32, 1, 256);
  const engine::View halves = engine::matrix_at(floats.view.base, DType::kF16, 1, 256, 256);
  engine::MapPlan plan;
  engine::plan_conversion(halves, floats.view, engine::Overflow::kNatural, plan);
  EXPECT_NE(plan.run, nullptr);
  engine::plan_conversion(floats.view, halves, engine::Overflow::kNatural, plan);
  EXPECT_EQ(plan.run, nullptr);
}

}  // namespace
}  // namespace tilehost::definition
