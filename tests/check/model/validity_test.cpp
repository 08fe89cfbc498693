// Uninitialized data, through each class of dataflow.
#include <set>

#include "steps.hpp"

namespace tilehost::check {
namespace {

constexpr int kOutput = 4096;

// Runs `prepare()`, then gives the bytes from kOutput on that scalar code may not read.
template <typename Prepare>
std::set<int> invalid_bytes(int count, const Prepare& prepare) {
  static const auto names = [] {
    std::vector<std::string> all(1024);
    for (std::size_t index = 0; index < all.size(); ++index) all[index] = std::to_string(index);
    return all;
  }();
  const Session session;
  testing::launch(Arch::kA5, [&] {
    prepare();
    core().full_barrier();
    for (int byte = 0; byte < count; ++byte)
      issue(names[byte].c_str(), Pipe::kVector, {unified(kOutput + byte, 1, Use::kIndex)});
  });
  std::set<int> invalid;
  for (const device::Finding& finding : session.findings()) {
    EXPECT_EQ(finding.kind, device::FindingKind::kUninitialized) << finding.text;
    invalid.insert(std::stoi(finding.text));
  }
  return invalid;
}

void compute(Dataflow dataflow, std::initializer_list<Operand> operands) {
  issue("compute", Pipe::kVector, operands, dataflow);
}

// Writes 256 bytes from `offset`, all but one.
void write_all_but(int offset, int hole) {
  compute(Dataflow::kLanewise, {unified(offset, hole, Use::kWrite)});
  compute(Dataflow::kLanewise, {unified(offset + hole + 1, 255 - hole, Use::kWrite)});
}

TEST(Validity, MovesAndLanewiseWorkAgreeWithAFlagForEachByte) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    constexpr int kBytes = 512;
    std::vector<bool> valid(kBytes);
    const std::set<int> actual = invalid_bytes(kBytes, [&] {
      Dice dice(seed);
      for (int step = 0; step < 40; ++step) {
        engine::View to = random_view(dice);
        // An output that names a byte twice has no one meaning.
        const std::vector<std::int64_t> targets = offsets_of(to);
        if (std::set(targets.begin(), targets.end()).size() != targets.size()) continue;
        engine::View from = to;
        for (int axis = 0; axis < from.rank; ++axis)
          from.axes[axis] = {to.axes[axis].extent, dice.between(0, 2) * to.element_size()};
        const int offsets[] = {160 + dice.below(64), 160 + dice.below(64)};
        const std::vector<std::int64_t> sources = offsets_of(from);
        const int kind = dice.below(4);  // A move, a computation, or a fill.
        const std::vector<bool> before = valid;
        for (std::size_t byte = 0; byte < targets.size(); ++byte) {
          bool is_valid = kind > 1 || before[offsets[1] + sources[byte]];
          for (int part = 0; kind == 1 && part < to.element_size(); ++part) {
            is_valid = is_valid && before[offsets[1] + sources[byte - byte % to.element_size() + part]];
          }
          valid[offsets[0] + targets[byte]] = is_valid;
        }
        to.base = core().address(Space::kUnified, kOutput + offsets[0]);
        from.base = core().address(Space::kUnified, kOutput + offsets[1]);
        const Operand output = {to, Space::kUnified, Use::kWrite, false, 1};
        const Operand input = {from, Space::kUnified, Use::kRead, false, 1};
        kind > 1 ? compute(Dataflow::kLanewise, {output})
                 : compute(kind == 0 ? Dataflow::kMove : Dataflow::kLanewise, {output, input});
      }
    });
    for (int byte = 0; byte < kBytes; ++byte)
      ASSERT_EQ(actual.contains(byte), !valid[byte]) << seed << ", byte " << byte;
  }
}

TEST(Validity, AReductionTakesItsOwnRowOrColumn) {
  const auto reduce = [](int rows, int columns) {
    return invalid_bytes(rows * columns, [&] {
      write_all_but(0, 2 * 10 + 7);
      compute(Dataflow::kReduce, {unified(kOutput, {{rows, columns}, {columns, 1}}, Use::kWrite),
                                  unified(0, {{5, 10}, {10, 1}}, Use::kRead)});
    });
  };
  EXPECT_THAT(reduce(5, 1), ElementsAre(2));
  EXPECT_THAT(reduce(1, 10), ElementsAre(7));
}

TEST(Validity, AProductTakesOneRowOfTheLeftAndOneColumnOfTheRight) {
  const std::set<int> invalid = invalid_bytes(12, [] {
    write_all_but(0, 1 * 5 + 4);
    write_all_but(256, 3 * 4 + 2);
    compute(Dataflow::kMatmul, {unified(kOutput, {{3, 4}, {4, 1}}, Use::kWrite),
                                unified(0, {{3, 5}, {5, 1}}, Use::kRead), unified(256, {{5, 4}, {4, 1}}, Use::kRead)});
  });
  EXPECT_THAT(invalid, ElementsAre(2, 4, 5, 6, 7, 10));
}

TEST(Validity, APackedMaskTakesItsOwnLanes) {
  const std::set<int> invalid = invalid_bytes(6, [] {
    write_all_but(0, 20 + 17);
    compute(Dataflow::kLanewise,
            {unified(kOutput, {{2, 3}, {3, 1}}, Use::kWrite), unified(0, {{2, 20}, {20, 1}}, Use::kRead)});
  });
  EXPECT_THAT(invalid, ElementsAre(5));
}

TEST(Validity, AGatherIsSpoiledByPaddingOnlyIfItReadsEverything) {
  const auto gather = [](int table_offset, bool sparse) {
    return invalid_bytes(2, [&] {
      write_all_but(0, 9);
      Operand table = unified(table_offset, 256, Use::kRead);
      table.sparse = sparse;
      compute(Dataflow::kGather, {unified(kOutput, 2, Use::kWrite), table});
    });
  };
  EXPECT_THAT(gather(0, false), ElementsAre(0, 1));
  EXPECT_THAT(gather(0, true), IsEmpty());
  EXPECT_THAT(gather(1024, true), ElementsAre(0, 1));
}

TEST(Validity, ScratchIsUndefinedAfterwardsEachTime) {
  const std::set<int> invalid = invalid_bytes(4, [] {
    for (int round = 0; round < 3; ++round) {
      compute(Dataflow::kLanewise, {unified(kOutput, 4, Use::kWrite)});
      compute(Dataflow::kLanewise, {unified(0, 4, Use::kWrite), unified(kOutput + 1, 2, Use::kScratch)});
    }
  });
  EXPECT_THAT(invalid, ElementsAre(1, 2));
}

TEST(Validity, ALoopOverPaddingNoticesWhenThePaddingMoves) {
  const auto loop = [](int rounds) {
    return invalid_bytes(256, [&] {
      for (int round = 0; round < rounds; ++round) {
        compute(Dataflow::kLanewise, {unified(0, 256, Use::kWrite), unified(kOutput, 256, Use::kScratch)});
        compute(Dataflow::kLanewise, {unified(512, 1, Use::kWrite), unified(round == 8 ? 41 : 40, 1, Use::kScratch)});
        compute(Dataflow::kLanewise, {unified(kOutput, 256, Use::kWrite), unified(0, 256, Use::kRead)});
      }
    });
  };
  EXPECT_THAT(loop(8), ElementsAre(40));
  EXPECT_THAT(loop(9), ElementsAre(41));
  EXPECT_THAT(loop(10), ElementsAre(40));
}

using Lifetime = Checked;

TEST_P(Lifetime, EachBlockStartsWithNothingOnChip) {
  on_cores(49, [] {
    if (core().block() < 48) return issue("write", Pipe::kVector, {unified(0, 32, Use::kWrite)});
    issue("use", Pipe::kVector, {unified(0, 32, Use::kIndex)});
  });
  EXPECT_THAT(session.lines(),
              ElementsAre("error: use takes indices from bytes [0, 32) of UB, which nothing has written"));
}

TEST_P(Lifetime, DataKeepsItsOriginAcrossCoresLaunchesAndCopies) {
  on_cores(2, [&] {
    if (core().index() == 0)
      issue("spill", Pipe::kMte3, {global(data, 40, Use::kWrite), unified(0, 40, Use::kRead)}, Dataflow::kMove);
    meet();
    if (core().index() == 1)
      issue("pass on", Pipe::kMte3, {global(data + 16, 64, Use::kWrite), global(data, 64, Use::kRead)},
            Dataflow::kMove);
  });
  const testing::DeviceArray<int> copy(16);
  device::transfer("copy", device::kHost, copy.data(), device::Side::kDevice, data + 16, device::Side::kDevice, 64);
  copy.download();
  on_cores(1, [&] { issue("square", Pipe::kMte3, {global(copy.data(), 64, Use::kUpdate)}); });
  copy.download();
  ASSERT_THAT(session.lines(), ElementsAre(StartsWith("warning: download downloads bytes [0, 40)"),
                                           StartsWith("error: download downloads bytes [0, 40)")));
  EXPECT_THAT(session.findings()[1].notes[0].text, HasSubstr("bytes [0, 40) of UB, which spill reads here"));
}

TEST_P(Lifetime, CoresThatWriteAdjacentBytesLeaveThemAllValid) {
  const testing::DeviceArray<char> fresh(48 * 7);
  on_cores(48, [&] { issue("write", Pipe::kMte3, {global(fresh.data() + 7 * core().index(), 7, Use::kWrite)}); });
  fresh.download();
  EXPECT_THAT(session.lines(), IsEmpty());
}

INSTANTIATE_TEST_SUITE_P(Threads, Lifetime, ::testing::Values(1, 2));

}  // namespace
}  // namespace tilehost::check
