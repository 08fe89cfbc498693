// Copies against their address formulas, and the faults that users make with them.
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "ascendc/support.hpp"

namespace tilehost::testing {
namespace {

using namespace AscendC;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Words = std::vector<uint16_t>;

constexpr int kCount = 8192;
constexpr uint16_t kUntouched = 0xffff;

Words counting(std::size_t count = kCount) {
  Words values(count);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

int pick(int low, int high) {
  static std::mt19937 generator(1);
  return std::uniform_int_distribution(low, high)(generator);
}

// What `copy(local, global)` leaves on chip, given counting values in global memory.
template <typename Copy>
Words loaded(const Copy& copy, TPosition position = TPosition::VECIN) {
  const DeviceArray<uint16_t> source(counting());
  Words result;
  run_ascendc([&] {
    const LocalTensor<uint16_t> local(position, 64, kCount);
    put(local, Words(kCount, kUntouched));
    copy(local, tensor_of(source));
    result = get(local, kCount);
  });
  return result;
}

// What `copy(global, local)` leaves in global memory, given counting values on chip.
template <typename Copy>
Words stored(const Copy& copy, TPosition position = TPosition::VECOUT) {
  const DeviceArray<uint16_t> destination(Words(kCount, kUntouched));
  run_ascendc([&] {
    const LocalTensor<uint16_t> local(position, 64, kCount);
    put(local, counting());
    copy(tensor_of(destination), local);
  });
  return destination.download();
}

TEST(DataCopy, BurstsSkipTheirGapsOnEveryPath) {
  for (int trial = 0; trial < 20; ++trial) {
    const DataCopyParams params(pick(0, 9), pick(0, 9), pick(0, 9), pick(0, 9));
    Words expected(kCount, kUntouched);
    for (int burst = 0; burst < params.blockCount; ++burst) {
      std::iota(&expected[burst * (params.blockLen + params.dstGap) * 16],
                &expected[(burst * (params.blockLen + params.dstGap) + params.blockLen) * 16],
                1 + burst * (params.blockLen + params.srcGap) * 16);
    }
    const auto copy = [&](auto to, auto from) { DataCopy(to, from, params); };
    EXPECT_EQ(loaded(copy), expected);
    EXPECT_EQ(stored(copy), expected);
    EXPECT_EQ(loaded(copy, TPosition::A1), expected);
    EXPECT_EQ(stored(copy, TPosition::A1), expected);
    EXPECT_EQ(loaded([&](auto to, auto /*global*/) {
                const LocalTensor<uint16_t> from(TPosition::VECCALC, 32768, kCount);
                put(from, counting());
                copy(to, from);
              }),
              expected);
  }
}

TEST(DataCopy, ACountRoundsDownWithAWarning) {
  const DeviceArray<uint16_t> source(counting());
  EXPECT_THAT(texts_of(findings_of([&] {
                const LocalTensor<uint16_t> local(TPosition::VECIN, 0, 32);
                put(local, Words(32, 0));
                DataCopy(local, tensor_of(source), 21);
                EXPECT_EQ(get(local, 32)[15], 16);
                EXPECT_EQ(get(local, 32)[16], 0);
              })),
              ElementsAre(HasSubstr("warning: DataCopy moves 32 of the 42 bytes")));
}

TEST(DataCopy, NdToNzPlacesEachBlockAndZeroesTheLast) {
  for (int trial = 0; trial < 20; ++trial) {
    const int matrices = pick(1, 2), rows = pick(1, 9), cols = pick(1, 50), pitch = cols + pick(0, 9);
    const int row_step = pick(1, 2), block_step = rows * row_step + pick(0, 3);
    const Nd2NzParams params(matrices, rows, cols, 1000, pitch, block_step, row_step, 2048);
    Words expected(kCount, kUntouched);
    for (int matrix = 0; matrix < matrices; ++matrix) {
      for (int row = 0; row < rows; ++row) {
        for (int col = 0; col < (cols + 15) / 16 * 16; ++col) {
          expected[matrix * 2048 + (col / 16 * block_step + row * row_step) * 16 + col % 16] =
              col < cols ? 1 + matrix * 1000 + row * pitch + col : 0;
        }
      }
    }
    const auto copy = [&](auto to, auto from) { DataCopy(to, from, params); };
    EXPECT_EQ(loaded(copy, trial % 2 == 0 ? TPosition::VECIN : TPosition::B1), expected);
  }
}

TEST(DataCopy, NzToNdGathersEachRow) {
  Words expected(kCount, kUntouched);
  for (int matrix = 0; matrix < 2; ++matrix) {
    for (int row = 0; row < 5; ++row) {
      for (int col = 0; col < 48; ++col) {
        expected[matrix * 50 + row * 110 + col] = 1 + matrix * 3 * 256 + col / 16 * 7 * 16 + row * 16 + col % 16;
      }
    }
  }
  EXPECT_EQ(stored([](auto to, auto from) { DataCopy(to, from, Nz2NdParamsFull(2, 5, 48, 3, 7, 110, 50)); }), expected);
}

TEST(DataCopy, SlicesTakeTheirExtentsFromEitherSource) {
  Words expected(kCount, kUntouched);
  for (int row = 0; row < 3; ++row) {
    for (int col = 0; col < 32; ++col)
      expected[row * 32 + col] = 1 + (1 + 2 * row) * 100 + 5 + col / 16 * 19 + col % 16;
  }
  const SliceInfo dense[] = {{0, 31, 0, 1, 32}, {0, 2, 0, 1, 3}};
  const SliceInfo sparse[] = {{5, 39, 3, 1, 100}, {1, 5, 1, 1, 7}};
  const SliceInfo unshaped[] = {{5, 39, 3, 1}, {1, 5, 1, 1}};
  EXPECT_EQ(loaded([&](auto to, auto from) { DataCopy(to, from, dense, sparse, 2); }), expected);
  EXPECT_EQ(loaded([&](auto to, auto from) {
              const uint32_t shape[] = {100, 7};
              from.SetShapeInfo(ShapeInfo(2, shape));
              DataCopy(to, from, dense, unshaped, 2);
            }),
            expected);
}

TEST(DataCopyPad, LoadsPadBothSidesOfEachRow) {
  for (int trial = 0; trial < 30; ++trial) {
    const int rows = pick(1, 6), cols = pick(1, 40), src_gap = pick(0, 5), dst_gap = pick(0, 2);
    const int left = trial % 3 == 0 ? 0 : pick(0, 16), right = trial % 3 == 0 ? 0 : pick(1, 16);
    const int width = (left + cols + right + 15) / 16 * 16;
    Words expected(kCount, kUntouched);
    for (int row = 0; row < rows; ++row) {
      const int first = 1 + row * (cols + src_gap);
      uint16_t* line = &expected[row * (width + dst_gap * 16)];
      std::fill_n(line, width, left + right == 0 ? first : 7777);
      std::iota(line + left, line + left + cols, first);
    }
    EXPECT_EQ(loaded([&](auto to, auto from) {
                const bool by_register = trial % 2 == 0;
                if (by_register) SetPadValue<uint16_t>(7777);
                DataCopyPad(to, from, DataCopyExtParams(rows, 2 * cols, 2 * src_gap, dst_gap, 0),
                            DataCopyPadExtParams<uint16_t>(!by_register, left, right, by_register ? 1 : 7777));
              }),
              expected);
  }
}

TEST(DataCopyPad, StoresDropTheFiller) {
  for (int trial = 0; trial < 20; ++trial) {
    const int rows = pick(0, 6), cols = pick(0, 40), src_gap = pick(0, 2), dst_gap = pick(0, 5);
    Words expected(kCount, kUntouched);
    for (int row = 0; row < rows; ++row) {
      uint16_t* line = &expected[row * (cols + dst_gap)];
      std::iota(line, line + cols, 1 + row * ((cols + 15) / 16 + src_gap) * 16);
    }
    EXPECT_EQ(stored([&](auto to, auto from) {
                DataCopyPad(to, from, DataCopyParams(rows, 2 * cols, src_gap, 2 * dst_gap));
              }),
              expected);
  }
}

std::vector<std::string> findings_of_compact_rows(uint32_t tensor_size) {
  const DeviceArray<float> output(24);
  const Findings findings;
  launch(device::Arch::kA2A3, [&] {
    const LocalTensor<float> rows(TPosition::VECOUT, 0, tensor_size);
    put(rows, std::vector<float>(24, 1));
    DataCopyPad(tensor_of(output), rows, DataCopyExtParams(8, 3 * sizeof(float), 0, 0, 0));
  });
  output.download();
  std::vector<std::string> texts = texts_of(findings.all());
  for (const device::Finding& finding : findings.all()) {
    for (const device::Note& note : finding.notes) texts.push_back(note.text);
  }
  return texts;
}

TEST(DataCopyPad, CompactRowsAreNamed) {
  EXPECT_THAT(findings_of_compact_rows(24), Contains(HasSubstr("reads 8 rows of 12 bytes at a step of 32")));
  EXPECT_THAT(findings_of_compact_rows(1024), Contains(HasSubstr("starts each row at a multiple of 32 bytes")));
}

TEST(AtomicStores, CombineAcrossCoresUntilTurnedOff) {
  const DeviceArray<float> sums(std::vector<float>(8, 100)), maxima(std::vector<float>(8, 3)), plain(8 * 6);
  run_ascendc(device::kVectorBlock, 6, [&] {
    const LocalTensor<float> local(TPosition::VECOUT, 0, 8);
    put(local, std::vector<float>(8, static_cast<float>(GetBlockIdx())));
    SetAtomicAdd<float>();
    DataCopy(tensor_of(sums), local, 8);
    SetAtomicMax<float>();
    DataCopyPad(tensor_of(maxima), local, DataCopyParams(1, 12, 0, 0));
    SetAtomicNone();
    DataCopy(tensor_of(plain)[8 * GetBlockIdx()], local, 8);
  });
  EXPECT_EQ(sums.download(), std::vector<float>(8, 115));
  EXPECT_THAT(maxima.download(), ElementsAre(5, 5, 5, 3, 3, 3, 3, 3));
  EXPECT_EQ(plain.download()[16], 2);
}

TEST(AtomicStores, FollowTheModeOfEachTurnOfALoop) {
  constexpr int kTurns = 400;
  const DeviceArray<float> out(std::vector<float>(8 * kTurns, 5));
  run_ascendc(device::kVectorBlock, 1, [&] {
    const LocalTensor<float> local(TPosition::VECOUT, 0, 8);
    put(local, std::vector<float>(8, 2));
    for (int turn = 0; turn < kTurns; ++turn) {
      if (turn % 3 == 0) SetAtomicAdd<float>();
      if (turn % 3 == 1) SetAtomicMax<float>();
      if (turn % 3 == 2) SetAtomicNone();
      DataCopy(tensor_of(out)[8 * turn], local, 8);
    }
    SetAtomicNone();
  });
  const std::vector<float> result = out.download();
  for (int turn = 0; turn < kTurns; ++turn) ASSERT_EQ(result[8 * turn + 7], (std::array{7, 5, 2}[turn % 3])) << turn;
}

TEST(DataCopy, APathThatDoesNotExistStopsTheRun) {
  expect_stop([] { loaded([](auto to, auto from) { DataCopy(to, from, 16); }, TPosition::CO1); },
              "DataCopy has no path from global memory to CO1");
}

}  // namespace
}  // namespace tilehost::testing
