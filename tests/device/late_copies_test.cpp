#include <algorithm>
#include <atomic>
#include <numeric>
#include <random>

#include "device/fixture.hpp"
#include "tilehost/engine/map.hpp"

namespace tilehost::device {
namespace {

using engine::Axis;
using engine::DType;
using testing::DeviceArray;
using Bytes = std::vector<std::uint8_t>;

constexpr std::int64_t kBytes = 65536;
constexpr std::int64_t kPitch = 128;  // Of global memory as a matrix.

template <typename Kernel>
void launch_late(BlockShape shape, int blocks, const Kernel& kernel) {
  run({.name = "test", .chip = &chip_of(Arch::kA2A3), .shape = shape, .blocks = blocks, .late_copies = true}, kernel);
  synchronize(kDefaultStream);
}

Bytes random_bytes(std::mt19937& random) {
  Bytes bytes(kBytes);
  std::generate(bytes.begin(), bytes.end(), [&] { return random(); });
  return bytes;
}

Operand on_chip(Space space, std::int64_t offset, std::int64_t count, Use use) {
  return bytes_at(space, Core::current().address(space, offset), count, use);
}

void copy(const Operand& to, const Operand& from) {
  Core::current().issue_copy({"copy", Pipe::kMte2, Dataflow::kMove, Overlap::kAny}, {to, from});
}

void add(std::int64_t to, std::int64_t a, std::int64_t b, std::int64_t count) {
  Core::current().issue(
      {"add", Pipe::kVector, Dataflow::kLanewise, Overlap::kExact, {}, Purity::kPure},
      {on_chip(Space::kUnified, to, count, Use::kWrite), on_chip(Space::kUnified, a, count, Use::kRead),
       on_chip(Space::kUnified, b, count, Use::kRead)},
      [](const Operand* all) { engine::map(engine::MapOp::kAdd, all[0].view, all[1].view, all[2].view); });
}

// A place in one of the memories, and a layout there.
struct Area {
  int memory;
  std::int64_t offset;
  Axis rows;
  Axis cols;

  std::int64_t at(std::int64_t row, std::int64_t col) const { return offset + rows.offset(row) + cols.offset(col); }
};

enum Memory { kInput, kOutput, kUnified, kL1, kL0, kMemories };
constexpr Space kSpaces[] = {Space::kGlobal, Space::kGlobal, Space::kUnified, Space::kL1, Space::kL0A};

struct Step {
  enum Kind { kCopy, kAdd, kScalarRead, kScalarWrite, kOpaqueRead, kPause } kind;
  Area to;
  Area from;
  Area other;
};

// Few sizes and places, so that steps often meet: exactly, in part, or one inside the other.
Step random_step(std::mt19937& random) {
  const auto pick = [&](std::int64_t count) { return static_cast<std::int64_t>(random() % count); };
  const std::int64_t length = 2048 << pick(4);
  const auto run_in = [&](int memory) { return Area{memory, pick(5) * 4096, {1, length}, {length, 1}}; };
  const std::int64_t rows = 64 << pick(2);
  const std::int64_t cols = 64 >> pick(2);
  const auto plain = [&](int memory) { return Area{memory, pick(64) * kPitch + pick(64), {rows, kPitch}, {cols, 1}}; };
  const auto fractals = [&](int memory, std::int64_t height) {
    const std::int64_t corner = height > rows ? pick(65) * 32 : 0;
    return Area{memory, pick(2) * 8192 + corner, {rows, 32}, {cols, 1, 32, height * 32}};
  };
  switch (pick(24)) {
    case 0:
      return {Step::kCopy, run_in(pick(8) == 0 ? kInput : kOutput), run_in(kUnified), {}};
    case 1:
      return {Step::kCopy, plain(kOutput), fractals(kL0, rows), {}};
    case 2:
      return {Step::kCopy, run_in(kUnified), run_in(pick(2) == 0 ? kUnified : kL1), {}};
    case 3:
      return {static_cast<Step::Kind>(Step::kScalarRead + pick(4)),
              run_in(pick(8) == 0 ? kInput : kUnified),
              run_in(kUnified),
              {}};
    case 4 ... 7:
      return {Step::kCopy, fractals(kL1, rows), plain(kInput), {}};
    case 8 ... 11:
      return {Step::kCopy, fractals(kL0, rows), fractals(kL1, pick(2) == 0 ? rows : 128), {}};
    case 12 ... 17:
      return {Step::kCopy, run_in(kUnified), run_in(pick(8) == 0 ? kOutput : kInput), {}};
    default:
      const Area to = run_in(kUnified);
      // A sum may be in place, but not shifted.
      const auto source = [&] {
        const Area from = run_in(kUnified);
        return std::abs(from.offset - to.offset) < length ? to : from;
      };
      return {Step::kAdd, to, source(), source()};
  }
}

struct Model {
  Bytes memories[kMemories];
  Bytes seen;

  void take(const Step& step) {
    Bytes& to = memories[step.to.memory];
    const Bytes from = memories[step.from.memory];
    if (step.kind == Step::kScalarWrite) to[step.to.offset + 7] = 99;
    if (step.kind == Step::kScalarRead || step.kind == Step::kOpaqueRead) seen.push_back(from[step.from.offset + 7]);
    for (std::int64_t row = 0; row < step.to.rows.extent && step.kind <= Step::kAdd; ++row) {
      for (std::int64_t col = 0; col < step.to.cols.extent; ++col) {
        to[step.to.at(row, col)] =
            from[step.from.at(row, col)] + (step.kind == Step::kAdd ? from[step.other.at(row, col)] : 0);
      }
    }
  }
};

struct Machine {
  std::byte* bases[kMemories];
  Bytes seen;

  Operand operand_of(const Area& area, Use use) const {
    return {{bases[area.memory] + area.offset, DType::kU8, {area.rows, area.cols}}, kSpaces[area.memory], use};
  }

  static void issue(const Machine* machine, const Step* step) {
    if (step->kind == Step::kAdd)
      return add(step->to.offset, step->from.offset, step->other.offset, step->to.cols.extent);
    copy(machine->operand_of(step->to, Use::kWrite), machine->operand_of(step->from, Use::kRead));
  }

  void take(const Step& step) {
    Core& core = Core::current();
    std::byte* const written = bases[step.to.memory] + step.to.offset + 7;
    const std::byte* const read = bases[step.from.memory] + step.from.offset + 7;
    const auto look = [this, read] { seen.push_back(std::to_integer<std::uint8_t>(*read)); };
    if (step.kind <= Step::kAdd) core.issue_cached<issue>(this, &step);
    if (step.kind == Step::kOpaqueRead) issue_on(Pipe::kVector, look);
    if (step.kind == Step::kPause) core.flush_cache(nullptr);
    if (step.kind == Step::kScalarRead) {
      core.access_scalar(Space::kUnified, read, 1, Use::kRead);
      look();
    }
    if (step.kind == Step::kScalarWrite) {
      core.access_scalar(kSpaces[step.to.memory], written, 1, Use::kWrite);
      *written = std::byte{99};
    }
  }
};

using LateCopiesTest = DeviceTest;

TEST_P(LateCopiesTest, RandomLoopsLeaveTheBytesThatPromptCopiesWould) {
  std::mt19937 random(GetParam());
  for (int trial = 0; trial < 100; ++trial) {
    Model model;
    for (Bytes& memory : model.memories) memory = random_bytes(random);
    const DeviceArray input(model.memories[kInput]);
    const DeviceArray output(model.memories[kOutput]);
    std::vector<Step> steps(2 + trial % 12);
    std::generate(steps.begin(), steps.end(), [&] { return random_step(random); });
    const int turns = trial % 2 == 0 ? 1 : 9;

    Machine machine = {{reinterpret_cast<std::byte*>(input.data()), reinterpret_cast<std::byte*>(output.data())}, {}};
    launch_late(kEitherBlock, 1, [&] {
      for (const int memory : {kUnified, kL1, kL0}) {
        machine.bases[memory] = Core::current().address(kSpaces[memory], 0);
        std::memcpy(machine.bases[memory], model.memories[memory].data(), kBytes);
      }
      for (std::size_t at = 0; at < turns * steps.size(); ++at) machine.take(steps[at % steps.size()]);
    });
    for (std::size_t at = 0; at < turns * steps.size(); ++at) model.take(steps[at % steps.size()]);
    ASSERT_EQ(machine.seen, model.seen) << "trial " << trial;
    for (int memory = 0; memory < kMemories; ++memory) {
      ASSERT_EQ(std::memcmp(machine.bases[memory], model.memories[memory].data(), kBytes), 0)
          << "trial " << trial << ", memory " << memory;
    }
  }
}

TEST_P(LateCopiesTest, ALoadThatIsReadAndReplacedIsNeverMade) {
  const DeviceArray input(Bytes(kBytes, 5));
  int made = 0;
  launch_late(kVectorBlock, 1, [&] {
    for (int turn = 0; turn < 200; ++turn) {
      std::byte& first = *Core::current().address(Space::kUnified, 0) = {};
      copy(on_chip(Space::kUnified, 0, kBytes, Use::kWrite),
           bytes_at(Space::kGlobal, input.data(), kBytes, Use::kRead));
      made += turn >= 100 && first != std::byte{0} ? 1 : 0;
      add(0, 0, 0, kBytes);
      EXPECT_EQ(first, std::byte{10});
    }
  });
  EXPECT_EQ(made, 0);
}

// The reader never pauses on two threads, so the writer must make it copy.
TEST_P(LateCopiesTest, AnotherCoreMayOverwriteWhatWasLoaded) {
  for (int trial = 0; trial < 100; ++trial) {
    const DeviceArray shared(Bytes(kBytes, 5));
    const DeviceArray output(Bytes(kBytes, 0));
    std::atomic<int> stage = 0;
    launch_late(kVectorBlock, 2, [&] {
      Core& core = Core::current();
      const Operand tile = on_chip(Space::kUnified, 0, kBytes, Use::kRead);
      if (core.block() == 1) {
        while (stage == 0) core.flush_cache(nullptr);
        std::memset(tile.view.base, 1, kBytes);
        copy(bytes_at(Space::kGlobal, shared.data(), kBytes, Use::kWrite), tile);
        stage = 2;
        return;
      }
      copy(on_chip(Space::kUnified, 0, kBytes, Use::kWrite),
           bytes_at(Space::kGlobal, shared.data(), kBytes, Use::kRead));
      stage = 1;
      while (stage == 1) GetParam() == 1 ? core.flush_cache(nullptr) : add(kBytes, 0, 0, 64);
      add(0, 0, 0, kBytes);
      copy(bytes_at(Space::kGlobal, output.data(), kBytes, Use::kWrite), tile);
    });
    ASSERT_EQ(output.download(), Bytes(kBytes, 10));
  }
}

INSTANTIATE_TEST_SUITE_P(Threads, LateCopiesTest, ::testing::Values(1, 2));

}  // namespace
}  // namespace tilehost::device
