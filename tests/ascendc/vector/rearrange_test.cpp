// Calls that compare, choose, copy, gather, sort and transpose.
#include <algorithm>

#include "ascendc/vector/vector_support.hpp"

namespace tilehost::testing {
namespace {

template <typename T>
LocalTensor<T> counting(int slot, int count) {
  return holding(slot, tabulate<T>(count, [](int at) { return at; }));
}

template <typename Predicate>
void expect_bits(const char* what, const LocalTensor<uint8_t>& bits, int count, const Predicate& holds) {
  expect_each(what, bits, count / 8, [&](int at) {
    int byte = 0;
    for (int bit = 0; bit < 8; ++bit) byte |= holds(8 * at + bit) << bit;
    return byte;
  });
}

TEST(VectorCompare, GivesBitsThatSelectTakes) {
  run_ascendc([] {
    const std::vector<float> a = samples<float>(256, 1, 2), b = samples<float>(256, 2, 2);
    const LocalTensor<float> x = holding(1, a), y = holding(2, b), z = in_slot<float>(0, 256);
    LocalTensor<uint8_t> bits = in_slot<uint8_t>(3, 32);
    bits = x < y, expect_bits(
                      "<", bits, 256, [&](int at) { return a[at] < b[at]; });
    bits = x > y, expect_bits(">", bits, 256, [&](int at) { return a[at] > b[at]; });
    bits = x <= y, expect_bits("<=", bits, 256, [&](int at) { return a[at] <= b[at]; });
    bits = x >= y, expect_bits(">=", bits, 256, [&](int at) { return a[at] >= b[at]; });
    bits = x != y, expect_bits("!=", bits, 256, [&](int at) { return a[at] != b[at]; });
    Compare(bits, x, y, CMPMODE::EQ, 1, 2, {1, 2, 0, 8, 16, 1});
    expect_bits("strided", bits, 128, [&](int at) { return a[at / 8 * 16 + at % 8] == b[at / 64 * 8 + at % 8]; });
    CompareScalar(bits, x, 0.0F, CMPMODE::GT, 256), expect_bits("scalar", bits, 256, [&](int at) { return a[at] > 0; });

    Select(z, bits, x, 7.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 251);
    expect_each("scalar", z, 251, [&](int at) { return a[at] > 0 ? a[at] : 7; });
    Select(z, bits, x, y, SELMODE::VSEL_CMPMASK_SPR, 251);
    expect_each("the same bits each repeat", z, 251, [&](int at) { return a[at % 64] > 0 ? a[at] : b[at]; });
    SetCmpMask(y);
    Select(z, bits, x, 4, {});
    expect_each("scalar in the register", z, 256, [&](int at) { return a[at] > 0 ? a[at] : b[0]; });
    Compare(x, y, CMPMODE::LT, 40, {});
    GetCmpMask(bits), expect_bits("register", bits, 128, [&](int at) { return at < 40 && a[at] < b[at]; });
    Select<float, SELMODE::VSEL_CMPMASK_SPR>(z, x, y, 1, {});
    expect_each("bits in the register", z, 40, [&](int at) { return std::min(a[at], b[at]); });
  });
}

TEST(VectorFill, BrcbCopyAndIndices) {
  run_ascendc([] {
    const LocalTensor<int32_t> x = counting<int32_t>(1, 1024), z = in_slot<int32_t>(0, 512);
    const auto cleared = [&] { return Duplicate(z, -1, 512), z; };
    Brcb(cleared(), x, 2, {2, 1});
    expect_each("Brcb", z, 136, [](int at) { return at >= 128 ? -1 : at / 16 + at / 8 % 2 * 8; });
    Copy(cleared(), x, 10, 3, {1, 2, 2, 8});
    expect_each("Copy", z, 48, [](int at) { return at % 16 >= 10 ? -1 : at / 16 * 64 + at % 16 / 8 * 16 + at % 8; });
    CreateVecIndex(cleared(), 5, 10, 2, 1, 2);
    expect_each("CreateVecIndex", z, 32, [](int at) { return at % 16 >= 10 ? -1 : 5 + at / 16 * 64 + at % 16; });
    cleared();
    SetMaskCount();
    SetVectorMask<int32_t, MaskMode::COUNTER>(100);
    Copy<int32_t, false>(z, x, MASK_PLACEHOLDER, 2, {1, 1, 16, 32});
    expect_each("a count for each repeat", z, 256, [](int at) { return at % 128 >= 100 ? -1 : at / 128 * 128 + at; });
  });
}

TEST(VectorGather, ByElementAndByBlock) {
  run_ascendc([] {
    const LocalTensor<uint16_t> x = counting<uint16_t>(1, 2048), z = holding(0, std::vector<uint16_t>(512));
    const auto pick = [](int at) { return at * 37 % 100; };
    const LocalTensor<uint32_t> offsets = holding(2, tabulate<uint32_t>(256, [&](int at) { return 32 * pick(at); }));
    const uint64_t even[] = {0x5555555555555555, 0x5555555555555555};
    Gather(z, x, offsets, 0, even, 2, 16);
    expect_each("masked", z, 512,
                [&](int at) { return at % 2 != 0 || at % 256 >= 128 ? 0 : 16 * pick(at / 256 * 128 + at % 256); });
    Gather(z, x, offsets, 6, 200), expect_each("count", z, 200, [&](int at) { return 3 + 16 * pick(at); });
    Gatherb(z, x, offsets, 2, {2, 1});
    expect_each("blocks", z, 256, [&](int at) { return 16 * pick(at / 32 + at / 16 % 2 * 8) + at % 16; });
  });
}

TEST(VectorGather, Interpolates) {
  run_ascendc([] {
    const std::vector<half> table = samples<half>(512, 1, 20), weights = samples<half>(32, 2, 20);
    const LocalTensor<half> z = in_slot<half>(0, 256);
    const LocalTensor<uint32_t> offsets = holding(3, tabulate<uint32_t>(32, [](int at) { return 32 * (31 - at); }));
    for (const bool by_block : {false, true}) {
      BilinearInterpolation(z, holding(1, table), offsets, holding(2, weights), 128, 2, by_block, 1, 128, 2,
                            in_slot<uint8_t>(4, 2048));
      expect_each("sums", z, 256, [&](int at) {
        const auto term = [&](int row) {
          const int block = row * 8 + at % 128 / 16;
          return table[(31 - block) * 16 + at % 16] * weights[by_block ? block : row];
        };
        return term(at / 128 * 2) + term(at / 128 * 2 + 1);
      });
    }
  });
}

TEST(VectorGather, ByPattern) {
  run_ascendc([] {
    const std::vector<uint32_t> marks = tabulate<uint32_t>(16, [](int at) { return 0x9e3779b9U * (at + 1); });
    constexpr uint32_t kPatterns[] = {0, 0x55555555, 0xaaaaaaaa, 0x11111111, 0x22222222, 0x44444444, 0x88888888, ~0U};
    for (int round = 0; round < 16; ++round) {
      const int pattern = round / 2, lanes = round % 2 == 0 ? 64 : 75;
      const LocalTensor<int32_t> x = counting<int32_t>(1, 512);
      uint64_t kept = 0;
      if (pattern == 0) GatherMask(x, x, holding(2, marks), lanes != 64, lanes, {2, 2, 24, 1}, kept);
      if (pattern != 0) GatherMask(x, x, pattern, lanes != 64, lanes, {2, 2, 24, 0}, kept);
      std::vector<int32_t> expected;
      for (int at = 0; at < 2 * lanes; ++at) {
        const int repeat = at / lanes, lane = at % lanes;
        const uint32_t word = pattern == 0 ? marks[repeat * 8 + lane / 32] : kPatterns[pattern];
        if ((word >> lane % 32 & 1) != 0) expected.push_back(repeat * 192 + lane / 8 * 16 + lane % 8);
      }
      EXPECT_EQ(get(x, kept), expected) << round;
    }
  });
}

template <typename T>
void check_sort() {
  run_ascendc([] {
    constexpr int kPer = 8 / sizeof(T);
    const std::vector<T> scores = samples<T>(256, 1, 30);
    const LocalTensor<T> runs = in_slot<T>(0, 256 * kPer), merged = in_slot<T>(3, 256 * kPer);
    const auto indices_of = [](const LocalTensor<T>& records, int count) {
      const std::vector<uint32_t> words = get(records.template ReinterpretCast<uint32_t>(), 2 * count);
      return tabulate<int>(count, [&](int at) { return words[2 * at + 1]; });
    };
    const auto sorted = [&](int count, int run) {
      std::vector<int> order = tabulate<int>(count, [](int at) { return at; });
      for (auto first = order.begin(); first != order.end(); first += run) {
        std::stable_sort(first, first + run, [&](int a, int b) { return scores[a] > scores[b]; });
      }
      return order;
    };
    Sort32(runs, holding(1, scores), counting<uint32_t>(2, 256), 8);
    EXPECT_EQ(indices_of(runs, 256), sorted(256, 32));
    const uint16_t lengths[] = {32, 32, 32, 32};
    const MrgSortSrcList<T> lists(runs, runs[32 * kPer], runs[64 * kPer], runs[96 * kPer]);
    MrgSort(merged, lists, {lengths, false, 15, 2});
    EXPECT_EQ(indices_of(merged, 256), sorted(256, 128));

    MrgSort(merged, lists, {lengths, true, 3, 1});
    uint16_t taken[4];
    GetMrgSortResult(taken[0], taken[1], taken[2], taken[3]);
    std::vector<int> expected;
    int counts[2] = {};
    for (const int index : sorted(64, 64)) {
      expected.push_back(index);
      if (++counts[index / 32] == 32) break;
    }
    EXPECT_THAT(taken, ::testing::ElementsAre(counts[0], counts[1], 0, 0));
    EXPECT_EQ(indices_of(merged, counts[0] + counts[1]), expected);
  });
}

TEST(VectorSort, Half) { check_sort<half>(); }
TEST(VectorSort, Float) { check_sort<float>(); }

TEST(VectorTranspose, SquaresAndImages) {
  run_ascendc([] {
    const LocalTensor<int16_t> square = counting<int16_t>(0, 256), x = counting<int16_t>(1, 192);
    Transpose(square, square), expect_each("in place", square, 256, [](int at) { return at % 16 * 16 + at / 16; });
    const LocalTensor<uint8_t> tmp = in_slot<uint8_t>(2, 4096);
    Transpose(square, x, tmp, {2, 3, 4, 8, TransposeType::TRANSPOSE_NCHW2NHWC});
    expect_each("to NHWC", square, 192, [](int at) { return at / 96 * 96 + at % 3 * 32 + at % 96 / 3; });
    Transpose(x, square, tmp, {2, 3, 4, 8, TransposeType::TRANSPOSE_NHWC2NCHW});
    expect_each("and back", x, 192, [](int at) { return at; });
  });
}

template <typename T>
void check_block_lists() {
  run_ascendc([] {
    constexpr int kPerBlock = 32 / sizeof(T), kCount = 64 * kPerBlock, kHalf = sizeof(T) == 1 ? 16 : 0;
    const std::vector<T> values = samples<T>(kCount, 1, 127);
    for (int round = 0; round < 4; ++round) {
      const int times = 1 + round % 2;
      const auto block_of = [&](int entry) { return round < 2 ? entry : entry * 7 % 16; };
      const LocalTensor<T> x = holding(1, values), z = holding(0, std::vector<T>(kCount));
      LocalTensor<T> to[16], from[16];
      std::vector<T> expected(kCount);
      for (int entry = 0; entry < 16; ++entry) {
        to[entry] = z[block_of(entry) * kPerBlock];
        from[entry] = x[entry * 2 * kPerBlock];
      }
      // A single repeat starts one stride in.
      for (int repeat = times == 1 ? 1 : 0; repeat < 2; ++repeat) {
        for (int at = 0; at < 16 * (kPerBlock - kHalf); ++at) {
          const int entry = at / (kPerBlock - kHalf), lane = at % (kPerBlock - kHalf) + kHalf;
          expected[(repeat * 16 + block_of(entry)) * kPerBlock + lane] =
              values[(at % 16 * 2 + repeat) * kPerBlock + at / 16];
        }
      }
      TransDataTo5HD(to, from, {true, false, times, 16, 1});
      EXPECT_EQ(get(z, kCount), expected) << round;
    }
  });
}

TEST(VectorTranspose, BlockListsOfBytes) { check_block_lists<int8_t>(); }
TEST(VectorTranspose, BlockListsOf16Bits) { check_block_lists<int16_t>(); }
TEST(VectorTranspose, BlockListsOf32Bits) { check_block_lists<float>(); }

}  // namespace
}  // namespace tilehost::testing
