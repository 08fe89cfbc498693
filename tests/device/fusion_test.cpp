#include <cstring>
#include <random>

#include "device/fixture.hpp"
#include "support/simd_targets.hpp"
#include "tilehost/device/shortcuts.hpp"
#include "tilehost/dialects/ascend/map_body.hpp"

namespace tilehost::device {
namespace {

using engine::DType;
using engine::MapOp;
using engine::View;
using testing::DeviceArray;
using Bytes = std::vector<std::uint8_t>;

constexpr std::int64_t kTileBytes = 24 << 10;  // Enough for a chain.
constexpr std::int64_t kUsedBytes = 4 * kTileBytes;
constexpr std::int64_t kStreamedBytes = 4 << 20;
constexpr int kTurns = 24;

struct Step {
  enum Kind { kLoad, kStore, kMap, kMapScalar, kMapRows, kLook, kPause, kSeries } kind;
  MapOp op = MapOp::kAdd;
  std::int64_t to = 0;
  std::int64_t a = 0;
  std::int64_t b = 0;
  int skipped_turn = -1;
  std::int64_t first_row = 0;   // Of a series.
  std::int64_t stray_row = -1;  // It reads the series' first result.
};

struct Program {
  DType type;
  std::int64_t rows;
  std::int64_t row_bytes;
  std::int64_t store_shift;  // In bytes, so that some stores are not aligned.
  std::vector<Step> steps;
  std::int64_t gap = 0;  // The bytes at the end of each row that no step uses.
};

// Counts how often a map runs by itself.
int lone_runs = 0;

template <std::size_t kSources, bool kScalar = false>
struct CountedMap : ascend::MapBody<kSources, kScalar> {
  void operator()(const Operand* all, std::uint64_t scalar = 0) const {
    ++lone_runs;
    ascend::MapBody<kSources, kScalar>::operator()(all, scalar);
  }
};

struct Anchor {
  std::uint8_t* data;
};
const void* anchor_of(const Anchor& anchor) { return anchor.data; }
template <typename Visit>
void for_each_word(const Anchor& /*anchor*/, const Visit& /*visit*/) {}

Operand matrix(const Program& program, const void* first, Space space, Use use) {
  const std::int64_t size = numeric::size_of(program.type);
  return {
      View(first, program.type, {{program.rows, program.row_bytes}, {(program.row_bytes - program.gap) / size, size}}),
      space, use};
}

Operand tile(const Program& program, std::int64_t at, Use use) {
  return matrix(program, Core::current().address(Space::kUnified, at), Space::kUnified, use);
}

void issue_transfer(const Program* program, const Step* step, Anchor anchor) {
  const bool loads = step->kind == Step::kLoad;
  const Operand global = matrix(*program, anchor.data, Space::kGlobal, loads ? Use::kRead : Use::kWrite);
  const Operand on_chip = tile(*program, step->to, loads ? Use::kWrite : Use::kRead);
  Core::current().issue_copy({"copy", Pipe::kMte2, Dataflow::kMove},
                             {loads ? on_chip : global, loads ? global : on_chip});
}

void issue_map(const Program* program, const Step* step, Immediate scalar) {
  Core& core = Core::current();
  const Traits map = {"map", Pipe::kVector, Dataflow::kLanewise, Overlap::kExact, {}, Purity::kPure};
  const Operand out = tile(*program, step->to, Use::kWrite);
  const Operand a = tile(*program, step->a, Use::kRead);
  if (engine::input_count(step->op) == 1)
    return core.issue(map, {out, a}, scalar.bind(CountedMap<1>{ascend::MapBody<1>(step->op)}));
  if (step->kind == Step::kMapScalar) {
    return core.issue(map, {out, a}, scalar.bind(CountedMap<1, true>{ascend::MapBody<1, true>(step->op)}));
  }
  Operand b = tile(*program, step->b, Use::kRead);
  if (step->kind == Step::kMapRows) {
    b.view.base = core.address(Space::kUnified, kUsedBytes - kTileBytes);
    b.view.axes[0].stride = b.view.element_size();
    b.view.axes[1].stride = 0;
  }
  core.issue(map, {out, a, b}, scalar.bind(CountedMap<2>{ascend::MapBody<2>(step->op)}));
}

void issue_row(const Program* program, const Step* step, std::int64_t row, Immediate scalar) {
  const Program one_row = {program->type, 1, program->row_bytes, 0, {}};
  const std::int64_t at = row * program->row_bytes;
  const Step moved = {Step::kMapScalar, step->op, step->to + at, row == step->stray_row ? step->to : step->a + at};
  issue_map(&one_row, &moved, scalar);
}

std::uint8_t read_as_a_kernel_does(std::int64_t offset) {
  if (is_unified_readable_at(offset)) return load_unified<std::uint8_t>(offset);
  const std::byte* address = Core::current().address(Space::kUnified, offset);
  Core::current().access_scalar(Space::kUnified, address, 1, Use::kRead);
  return std::to_integer<std::uint8_t>(*address);
}

// Each row's scalar depends on a byte from `b` on. Now and then a row is left out.
void issue_series(const Program& program, const Step& step, int turn) {
  for (std::int64_t row = step.first_row; row < program.rows; ++row) {
    if (turn - row == step.skipped_turn + 1) continue;
    const Immediate scalar = {0x3fc03e00U + read_as_a_kernel_does(step.b + 32 * row) * 0x1001U};
    Core::current().issue_cached<issue_row>(&program, &step, row, scalar);
  }
}

// Global memory, the unified buffer, and what scalar code saw.
Bytes run_program(const Program& program, const Bytes& data, bool late) {
  const DeviceArray input(data);
  const DeviceArray<std::uint8_t> output(kStreamedBytes);
  Bytes result;
  const std::byte* unified = nullptr;
  const auto kernel = [&] {
    Core& core = Core::current();
    unified = core.address(Space::kUnified, 0);
    std::memcpy(core.address(Space::kUnified, 0), data.data(), kUsedBytes);
    for (int turn = 0; turn < kTurns; ++turn) {
      for (const Step& step : program.steps) {
        if (turn == step.skipped_turn) continue;
        if (step.kind == Step::kPause) {
          if (turn % 11 == 10) core.flush_cache(nullptr);
        } else if (step.kind == Step::kSeries) {
          issue_series(program, step, turn);
        } else if (step.kind == Step::kLook) {
          if (turn % 9 != 8) continue;
          core.access_scalar(Space::kUnified, unified + step.a, 1, Use::kRead);
          result.push_back(std::to_integer<std::uint8_t>(unified[step.a]));
        } else if (step.kind <= Step::kStore) {
          std::uint8_t* global = step.kind == Step::kLoad ? input.data() : output.data() + program.store_shift;
          core.issue_cached<issue_transfer>(&program, &step, Anchor{global + turn * kTileBytes});
        } else {
          core.issue_cached<issue_map>(&program, &step, Immediate{0x3fc03e00U + turn * 0x10001U});
        }
      }
    }
  };
  run({.name = "test", .chip = &chip_of(Arch::kA2A3), .shape = kVectorBlock, .blocks = 1, .late_copies = late}, kernel);
  synchronize(kDefaultStream);
  const auto append = [&](const void* first, std::int64_t count) {
    result.insert(result.end(), static_cast<const std::uint8_t*>(first),
                  static_cast<const std::uint8_t*>(first) + count);
  };
  append(unified, kUsedBytes);
  append(output.data(), (kTurns + 1) * kTileBytes);
  return result;
}

// Mostly numbers near 1 in both types, with some of any bits.
Bytes random_data(std::mt19937& random) {
  std::vector<std::uint16_t> words(kTurns * kTileBytes / 2);
  for (std::uint16_t& word : words) word = random() % 16 == 0 ? random() : 0x3c00 + (random() & 0x83ff);
  Bytes bytes(2 * words.size());
  std::memcpy(bytes.data(), words.data(), bytes.size());
  return bytes;
}

// Few tiles, so that most steps carry on with the last result.
Program random_program(std::mt19937& random) {
  const auto pick = [&](std::int64_t count) { return static_cast<std::int64_t>(random() % count); };
  constexpr MapOp kOps[] = {MapOp::kMultiply, MapOp::kAdd,    MapOp::kAdd, MapOp::kSubtract,
                            MapOp::kRelu,     MapOp::kDivide, MapOp::kExp};
  constexpr Step::Kind kKinds[] = {Step::kLoad, Step::kStore,     Step::kMap,     Step::kMap,  Step::kMapScalar,
                                   Step::kMap,  Step::kMapScalar, Step::kMapRows, Step::kLook, Step::kPause};
  Program program = {pick(4) == 0 ? DType::kF16 : DType::kF32,
                     pick(3) == 0 ? kTileBytes / 1024 : 1 << pick(4),
                     pick(4) == 0 ? 1000 : 1024,
                     pick(6) == 0 ? 32 : 0,
                     {{Step::kLoad}}};
  if (pick(5) == 0) program.gap = 4 * (1 + pick(240));
  const auto tile = [&] { return pick(4) == 0 ? pick(3) * kTileBytes + (pick(8) == 0 ? 1024 : 0) : 0; };
  for (std::int64_t count = 2 + pick(5); count > 0; --count) {
    program.steps.push_back(
        {kKinds[pick(10)], kOps[pick(7)], tile(), tile(), pick(3) * kTileBytes, static_cast<int>(pick(4 * kTurns))});
  }
  program.steps.push_back({Step::kStore});
  return program;
}

// The same with series, some of which read other rows or take their scalars from the tile.
Program random_program_with_series(std::mt19937& random) {
  const auto pick = [&](std::int64_t count) { return static_cast<std::int64_t>(random() % count); };
  constexpr MapOp kOps[] = {MapOp::kMultiply, MapOp::kAdd, MapOp::kSubtract};
  constexpr MapOp kSecondOps[] = {MapOp::kExp, MapOp::kAdd, MapOp::kRelu};
  Program program = random_program(random);
  program.rows = 2 << pick(3);
  if (pick(2) == 0) program.steps.erase(program.steps.begin() + 1, program.steps.end() - 1);
  for (std::int64_t count = 1 + pick(2); count > 0; --count) {
    const std::int64_t to = pick(4) == 0 ? kTileBytes : 0;
    const std::int64_t sources[] = {to, to, to, kTileBytes - to, std::abs(to - program.row_bytes * (1 + pick(3)))};
    const std::int64_t scalars = pick(3) == 0 ? to + pick(kTileBytes) : 3 * kTileBytes;
    auto place = program.steps.end() - 1 - (pick(3) == 0 ? pick(std::ssize(program.steps)) : 0);
    if (pick(3) != 0) place = program.steps.insert(place, {Step::kMapScalar, kSecondOps[pick(3)], to, to});
    program.steps.insert(place, {Step::kSeries, kOps[pick(3)], to, sources[pick(5)], scalars,
                                 static_cast<int>(pick(4 * kTurns)), pick(6) == 0 ? 1 : 0, pick(24)});
  }
  return program;
}

using FusionTest = DeviceTest;

TEST_P(FusionTest, RandomLoopsLeaveTheBytesOfOneInstructionAtATime) {
  test::for_each_simd_target([] {
    std::mt19937 random(1);
    const Bytes data = random_data(random);
    for (int trial = 0; trial < 1000; ++trial) {
      const Program program = trial % 2 == 0 ? random_program(random) : random_program_with_series(random);
      ASSERT_TRUE(run_program(program, data, true) == run_program(program, data, false)) << "trial " << trial;
    }
  });
}

TEST_P(FusionTest, AProductASumAndAStoreAreOnePass) {
  std::mt19937 random(2);
  const Program program = {
      DType::kF32, 8, 1024, 0, {{Step::kLoad}, {Step::kMapRows, MapOp::kMultiply}, {Step::kMapScalar}, {Step::kStore}}};
  lone_runs = 0;
  run_program(program, random_data(random), true);
  EXPECT_LE(lone_runs, 8);
}

TEST_P(FusionTest, OperationsOnLongRunsJoinAChain) {
  std::mt19937 random(5);
  const Step quotient = {Step::kMap, MapOp::kDivide, kTileBytes, 0, 2 * kTileBytes};
  const Step product = {Step::kMap, MapOp::kMultiply, 0, kTileBytes, 0};
  const Program program = {DType::kF32, kTileBytes / 1024, 1024, 0, {{Step::kLoad}, quotient, product, {Step::kStore}}};
  lone_runs = 0;
  run_program(program, random_data(random), true);
  EXPECT_LE(lone_runs, 8);
}

TEST_P(FusionTest, RowsWithGapsShareAPassToo) {
  std::mt19937 random(4);
  const Step sum = {Step::kMap, MapOp::kAdd, 0, 0, kTileBytes};
  const Program program = {DType::kF32, 8, 160, 0, {{Step::kLoad}, sum, {Step::kMap, MapOp::kRelu}, {Step::kStore}},
                           12};
  lone_runs = 0;
  run_program(program, random_data(random), true);
  EXPECT_LE(lone_runs, 16);
}

TEST_P(FusionTest, ASeriesJoinsTheNextOperationOrStore) {
  std::mt19937 random(3);
  const Step sums = {Step::kSeries, MapOp::kAdd, 0, 0, kTileBytes, kTurns};
  const Step products = {Step::kSeries, MapOp::kMultiply, 0, 0, kTileBytes, kTurns};
  const Program program = {
      DType::kF32, 8, 1024, 0, {{Step::kLoad}, sums, {Step::kMap, MapOp::kExp}, products, {Step::kStore}}};
  lone_runs = 0;
  run_program(program, random_data(random), true);
  EXPECT_LE(lone_runs, 4 * (2 * program.rows + 1));
}

INSTANTIATE_TEST_SUITE_P(Threads, FusionTest, ::testing::Values(1));

}  // namespace
}  // namespace tilehost::device
