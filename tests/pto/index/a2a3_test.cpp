#include <numeric>

#include "pto/index/checks.hpp"

namespace pto {
namespace {

TEST(IndexA2A3, GathersAndScattersByIndex) {
  check_gather<half, int32_t>();
  check_gather<float, uint32_t>();
  check_scatter<int8_t, uint16_t>();
  check_scatter<bfloat16_t, int16_t>();
  check_scatter<float, uint32_t>();
}

TEST(IndexA2A3, EveryMaskPatternWorksAlongBothAxes) {
  check_pattern<half, MaskPattern::P0101>(2, 0);
  check_pattern<float, MaskPattern::P1010>(2, 1);
  check_pattern<half, MaskPattern::P0001>(4, 0);
  check_pattern<float, MaskPattern::P0010>(4, 1);
  check_pattern<half, MaskPattern::P0100>(4, 2);
  check_pattern<float, MaskPattern::P1000>(4, 3);
  check_pattern<half, MaskPattern::P1111>(1, 0);
}

TEST(IndexA2A3, ListsMatchingPositions) {
  check_matches<float, CmpMode::GT>();
  check_matches<half, CmpMode::EQ>();
  check_matches<int32_t, CmpMode::EQ>();
}

TEST(IndexA2A3, GathersBlocksByByteOffset) {
  run_pto([] {
    Filled<VecTile<int16_t, 4, 128>> dst(0, 3, 48), src(0x1000, 4, 128);
    auto starts = random_integers<uint32_t>(32, 0, 31, 1);
    for (uint32_t& start : starts) start *= 32;
    Filled<VecTile<uint32_t, 4, 8>> offsets(0x2000, 3, 3, starts);
    TGATHERB(dst.tile, src.tile, offsets.tile);
    for (int i = 0; i < 144; ++i) dst.at(i / 48, i % 48) = src.values[offsets.at(i / 48, i % 48 / 16) / 2 + i % 16];
    dst.expect_match();
  });
}

TEST(IndexA2A3, GathersFromTables) {
  check_table_gather<half, Coalesce::Row, GatherOOB::Zero>();
  check_table_gather<int8_t, Coalesce::Elem, GatherOOB::Wrap>();
  check_table_gather<float, Coalesce::Row, GatherOOB::Clamp, true>();
  check_table_gather<half, Coalesce::Elem, GatherOOB::Zero, true>();
}

TEST(IndexA2A3, ScattersToTables) {
  check_table_scatter<half, Coalesce::Row, ScatterAtomicOp::Add, ScatterOOB::Wrap>();
  check_table_scatter<int8_t, Coalesce::Elem, ScatterAtomicOp::None, ScatterOOB::Clamp>();
  check_table_scatter<float, Coalesce::Row, ScatterAtomicOp::None, ScatterOOB::Skip, true>();
  check_table_scatter<half, Coalesce::Elem, ScatterAtomicOp::Add, ScatterOOB::Skip, true>();
}

TEST(IndexA2A3, GathersIntoAMatTile) {
  Table<half, false> table;
  const std::vector<int32_t> indices = stray_indices(Coalesce::Row);
  const DeviceArray<int32_t> device_indices(indices);
  const DeviceArray<half> device_scratch(1024);
  run_pto([&] {
    Table<half, false>::Tensor tensor(table.device.data()), scratch(device_scratch.data());
    GlobalTensor<int32_t, TileShape2D<int32_t, 16, 64>, BaseShape2D<int32_t, 16, 64>> picks(device_indices.data());
    Filled<Tile<TileType::Mat, half, 16, 64, BLayout::ColMajor, DYNAMIC, DYNAMIC, SLayout::RowMajor>> dst(0, 13, 64);
    MGATHER<Coalesce::Row, GatherOOB::Clamp>(dst.tile, tensor, picks);
    for (int i = 0; i < 13 * 64; ++i) dst.values[i] = *table.find(indices[i / 64], i % 64, Coalesce::Row, true, false);
    dst.expect_match();
    MGATHER<Coalesce::Elem, GatherOOB::Wrap>(dst.tile, tensor, picks, scratch);
    dst.values.assign(1024, half{});
    for (int i = 0; i < 13 * 64; ++i) dst.values[i] = *table.find(indices[i], 0, Coalesce::Elem, false, true);
    dst.expect_match();
  });
}

TEST(IndexA2A3, AnIndexPastTheTableStopsTheRun) {
  expect_stop(check_table_gather<half, Coalesce::Row, GatherOOB::Undefined>,
              "MGATHER meets index [0-9]+ in a table of 32 rows");
}

TEST(IndexA2A3, Generates) {
  check_triangle<half, 0>();
  check_triangle<float, 1>();
  check_sequence<int16_t>();
  check_sequence<uint32_t>();
  check_sequence<half>();
}

// Two lists from TSORT32 and one pass of TMRGSORT, then their merge.
template <typename T>
void check_top_k() {
  run_pto([] {
    constexpr int kPair = 8 / sizeof(T);
    using Pairs = VecTile<T, 1, 512 * kPair>;
    std::vector<uint32_t> order(256);
    std::iota(order.begin(), order.end(), 0);
    Filled<VecTile<T, 1, 256>> values(0, 1, 250, random_integers<T>(256, -40, 40, 1));
    Filled<VecTile<uint32_t, 1, 256>> indices(0x1000, 1, 250, order);
    auto runs = placed<Pairs>(0x2000, 1, 256 * kPair), merged = placed<Pairs>(0x4000, 1, 256 * kPair);
    auto tmp = placed<Pairs>(0x6000, 1, 256 * kPair), top = placed<Pairs>(0x8000, 1, 100 * kPair);
    auto first = placed<Pairs>(0x4000, 1, 128 * kPair), second = placed<Pairs>(0x4400, 1, 128 * kPair);
    MrgSortExecutedNumList taken = {};
    TSORT32(runs, values.tile, indices.tile, tmp);
    pipe_barrier(PIPE_V);
    TMRGSORT(merged, runs, 32 * kPair);
    pipe_barrier(PIPE_V);
    TMRGSORT<Pairs, Pairs, Pairs, Pairs, true>(top, taken, tmp, first, second);

    std::stable_sort(order.begin(), order.begin() + 250,
                     [&](auto a, auto b) { return values.values[a] > values.values[b]; });
    const auto words = get(placed<VecTile<uint32_t, 1, 200>>(0x8000, 1, 200));
    for (int rank = 0; rank < 100; ++rank) {
      ASSERT_EQ(words[2 * rank], detail::bits_of(values.values[order[rank]]));
      ASSERT_EQ(words[2 * rank + 1], order[rank]);
    }
    // The second list ends in padding, so the first runs out before it.
    EXPECT_EQ(taken.mrgSortList0, 128);
    EXPECT_LE(taken.mrgSortList1, 122);
  });
}

TEST(IndexA2A3, SortsAndMergesToTheTopValues) {
  check_top_k<float>();
  check_top_k<half>();
}

// 32 rows of 32 in two batches of two fractal columns, with a gap after each. The values are 16 rows of 28.
template <Coalesce Unit>
void check_table_with_gaps() {
  const auto position = [](int index, int col) {
    const int i = Unit == Coalesce::Row ? index : index / 32, j = Unit == Coalesce::Row ? col : index % 32;
    return j / 16 * 600 + j / 8 % 2 * 256 + i * 8 + j % 8;
  };
  const auto entries = random_integers<int32_t>(1200, 0, 1 << 20, 1);
  const auto picks = random_integers<int32_t>(512, 0, Unit == Coalesce::Row ? 31 : 1023, 2);
  const DeviceArray<int32_t> memory(entries);
  auto expected = entries;
  run_pto([&] {
    GlobalTensor<int32_t, Shape<2, 2, 2, 16, 8>, Stride<600, 256, 128, 8, 1>, Layout::NZ> table(memory.data());
    auto values = placed<Tile<TileType::Vec, int32_t, 16, 32, BLayout::ColMajor, 16, 28, SLayout::RowMajor>>(0);
    auto indices = placed<VecTile<int32_t, 16, 32>>(0x4000, 16, 28);
    put(indices, picks);
    MGATHER<Unit>(values, table, indices);
    const auto gathered = get(values);
    for (int row = 0; row < 16; ++row) {
      for (int col = 0; col < 28; ++col) {
        const int at = position(picks[Unit == Coalesce::Row ? row : row * 32 + col], col);
        ASSERT_EQ(gathered[row * 32 + col], entries[at]) << row << ", " << col;
        expected[at] += entries[at];
      }
    }
    MSCATTER<Unit, ScatterAtomicOp::Add>(table, values, indices);
  });
  EXPECT_EQ(memory.download(), expected);
}

TEST(IndexA2A3, AnNzTableMayHaveGapsBetweenItsBatches) {
  check_table_with_gaps<Coalesce::Row>();
  check_table_with_gaps<Coalesce::Elem>();
}

}  // namespace
}  // namespace pto
