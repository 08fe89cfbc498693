// Products and transfers out of the accumulator on A2/A3.
#include "products.hpp"

namespace tilehost::testing {
namespace {

TEST(CubeA2A3, MultipliesEveryType) { expect_common_types(); }

TEST(CubeA2A3, ShortensToHf32) { expect_shortened_inputs(0x1p-12F); }

TEST(CubeA2A3, MultipliesInt4) {
  run_pto([] {
    const auto a_bytes = filled<TileLeft<std::int8_t, 32, 64>>(0, 1);
    const auto b_bytes = filled<TileRight<std::int8_t, 64, 32>>(0, 2);
    auto a = placed<TileLeft<int4b_t, 32, 128>>(0);
    auto b = placed<TileRight<int4b_t, 128, 32>>(0);
    auto c = placed<TileAcc<std::int32_t, 32, 32>>(0);
    TMATMUL(c, a, b);
    Plain expected{std::vector<float>(32 * 32), 32};
    for (const int shift : {0, 4}) {
      const auto nibbles = [shift](Plain bytes) {
        for (float& value : bytes.values) value = int4b_t(static_cast<int>(value) >> shift);
        return bytes;
      };
      add_product(expected, nibbles(read(a_bytes)), nibbles(read(b_bytes)), 32, 64, 32);
    }
    EXPECT_EQ(read(c).values, expected.values);
  });
}

TEST(CubeA2A3, PacksFractalsByTheValidShape) {
  run_pto([] {
    const auto tight_a = filled<TileLeft<float, 32, 32>>(0, 1);
    const auto tight_b = filled<TileRight<float, 24, 16>>(0, 2);
    auto a = placed<TileLeftCompact<float, 64, 64, 32, 24>>(0);
    auto b = placed<TileRightCompact<float, 64, 64, 24, 16>>(0);
    auto c = placed<TileAcc<float, 32, 16>>(0);
    a.SetKAligned(true);
    TMATMUL(c, a, b);
    Plain expected{std::vector<float>(32 * 16), 16};
    add_product(expected, read(tight_a), read(tight_b), 32, 24, 16);
    EXPECT_EQ(read(c).values, expected.values);
  });
}

TEST(CubeA2A3, WarnsWhereTheCubeIgnoresATilesType) {
  DeviceArray<float> out(16 * 32);
  const std::string texts = findings_of([&] {
    auto a = filled<TileLeft<half, 32, 32, 16, 32>>(0, 1);
    auto b = filled<TileRight<half, 32, 64, 32, 32>>(0, 2);
    auto c = filled<TileAcc<float, 32, 32, 16, 32>>(0, 3);
    auto elsewhere = filled<decltype(c)>(8192, 4);
    GlobalTensor<float, Shape<1, 1, 1, 16, 32>, Stride<1, 1, 1, 32, 1>> tensor(out.data());
    TMATMUL_ACC(c, elsewhere, a, b);
    pipe_barrier(PIPE_ALL);
    TSTORE(tensor, c);
  });
  EXPECT_THAT(texts, HasSubstr("the Right tile's fractals are 2048 bytes apart"));
  EXPECT_THAT(texts, HasSubstr("the Acc tile's fractals are 2048 bytes apart"));
  EXPECT_THAT(texts, HasSubstr("takes its input sums from address 0x0"));
  EXPECT_THAT(texts, ::testing::Not(HasSubstr("Left")));
}

TEST(CubeA2A3, UnitFlagsReplaceTheFlagsAroundAStore) {
  DeviceArray<float> out(2 * 256);
  const auto findings_with = [&]<AccPhase Product, STPhase Store>() {
    return findings_of([&] {
      auto a = filled<TileLeft<half, 16, 16>>(0, 1);
      auto b = filled<TileRight<half, 16, 16>>(0, 2);
      auto c = placed<TileAcc<float, 16, 16>>(0);
      for (int round = 0; round < 2; ++round) {
        GlobalTensor<float, Shape<1, 1, 1, 16, 16>, Stride<1, 1, 1, 16, 1>> tensor(out.data() + 256 * round);
        TMATMUL<Product>(c, a, b);
        TSTORE<Store>(tensor, c);
      }
    });
  };
  EXPECT_EQ((findings_with.operator()<AccPhase::Final, STPhase::Final>()), "");
  EXPECT_THAT((findings_with.operator()<AccPhase::Unspecified, STPhase::Unspecified>()), HasSubstr("TSTORE"));
}

using Sums = TileAcc<float, 32, 32>;

// `place(row, col)` is where each sum must land.
template <typename Tensor, typename Place>
void expect_store(Place place) {
  DeviceArray<float> out(std::vector<float>(2048, 99));
  std::vector<float> expected(2048, 99);
  run_pto([&] {
    auto sums = filled<Sums>(1024, 1);
    Tensor tensor(out.data());
    TSTORE(tensor, sums);
    const std::vector<float> values = get(sums);
    for (int at = 0; at < 1024; ++at) expected[place(at / 32, at % 32)] = values[at];
  });
  EXPECT_EQ(out.download(), expected);
}

TEST(CubeA2A3, StoresEveryLayout) {
  expect_store<GlobalTensor<float, Shape<1, 1, 1, 32, 32>, Stride<1, 1, 1, 41, 1>>>(
      [](int row, int col) { return row * 41 + col; });
  expect_store<GlobalTensor<float, Shape<1, 2, 2, 16, 16>, Stride<1024, 512, 256, 16, 1>, Layout::NZ>>(
      [](int row, int col) { return col / 16 * 512 + row * 16 + col % 16; });
  expect_store<GlobalTensor<float, Shape<1, 4, 2, 16, 8>, Stride<1024, 256, 128, 8, 1>, Layout::NZ>>(
      [](int row, int col) { return col / 8 * 256 + row * 8 + col % 8; });
  expect_store<GlobalTensor<float, Shape<1, 2, 4, 8, 16>, Stride<1280, 640, 128, 16, 1>, Layout::NC1HWC0>>(
      [](int row, int col) { return col / 16 * 640 + row * 16 + col % 16; });
  expect_store<GlobalTensor<float, Shape<1, 2, 2, 4, 8>, Stride<1280, 640, 320, 64, 8>, Layout::NDC1HWC0>>(
      [](int row, int col) { return col / 8 * 320 + row * 8 + col % 8; });
}

TEST(CubeA2A3, BlocksAddAtomically) {
  constexpr int kBlocks = 24;
  using Tensor = GlobalTensor<float, Shape<1, 1, 1, 32, 32>, Stride<1, 1, 1, 32, 1>>;
  DeviceArray<float> out(std::vector<float>(1024, 1));
  const Findings findings;
  launch(detail::kArch, device::kCubeBlock, kBlocks, [&] {
    auto sums = filled<Sums>(0, 1);
    Tensor tensor(out.data());
    TSTORE<Sums, Tensor, AtomicType::AtomicAdd, ReluPreMode::NormalRelu>(tensor, sums);
  });
  std::vector<float> expected = random_integers<float>(1024, -7, 7, 1);
  for (float& value : expected) value = 1 + kBlocks * std::max(value, 0.0F);
  EXPECT_EQ(out.download(), expected);
  EXPECT_EQ(findings.errors(), std::vector<std::string>());
}

template <int Rows, int Cols>
using Staged = Tile<TileType::Mat, half, Rows, Cols, BLayout::ColMajor, Rows, Cols, SLayout::RowMajor>;

TEST(CubeA2A3, MovesExtractsAndInsertsIntoL1) {
  run_pto([] {
    auto sums = filled<TileAcc<std::int32_t, 32, 32>>(0, 1);
    auto scaling = placed<Tile<TileType::Scaling, std::uint64_t, 1, 32>>(256);
    std::vector<std::uint64_t> scales(32);
    for (int col = 0; col < 32; ++col) scales[col] = detail::bits_of(static_cast<float>(col));
    put(scaling, scales);
    Plain source = read(sums);
    const std::uint64_t twice = detail::bits_of(2.0F);

    // The window starts at (row, col) of `dst` if they are positive, and of the source if negative.
    const auto expect = [&](auto dst, int row, int col, bool by_column, const auto& transfer) {
      Plain expected = read(dst);
      transfer(dst);
      for (int at = 0; at < 1024; ++at) {
        const int to_row = at / 32 + row, to_col = at % 32 + col;
        if (to_row >= 0 && to_col >= 0) expected.at(to_row, to_col) = source.values[at] * (by_column ? at % 32 : 2);
      }
      EXPECT_EQ(read(dst).values, expected.values);
    };
    expect(filled<Staged<32, 32>>(0, 2), 0, 0, false, [&](auto& dst) { TMOV(dst, sums, twice); });
    expect(filled<Staged<32, 32>>(0, 3), 0, 0, true, [&](auto& dst) { TMOV_FP(dst, sums, scaling); });
    expect(filled<Staged<16, 16>>(0, 4), -16, -16, false, [&](auto& dst) { TEXTRACT(dst, sums, twice, 16, 16); });
    expect(filled<Staged<16, 16>>(0, 5), -16, -16, true, [&](auto& dst) { TEXTRACT_FP(dst, sums, scaling, 16, 16); });
    expect(filled<Staged<64, 64>>(0, 6), 5, 16, false, [&](auto& dst) { TINSERT(dst, sums, twice, 5, 16); });
    expect(filled<Staged<64, 64>>(0, 7), 32, 32, true, [&](auto& dst) { TINSERT_FP(dst, sums, scaling, 32, 32); });
  });
}

TEST(CubeA2A3, RawCopyStoresABatchOfMatrices) {
  DeviceArray<half> out(std::vector<half>(2 * 100, half(99)));
  std::vector<float> expected(2 * 100, 99);
  run_pto([&] {
    const auto sums = filled<TileAcc<float, 16, 32>>(1024, 1);
    set_nd_para(2 | 1 << 16 | std::uint64_t{100} << 32);
    copy_matrix_cc_to_gm(out.data(), sums.data(), 0, 7, 9, 10, 16, 0, F322F16, 1, false, true);
    Plain source = read(sums);
    for (int at = 0; at < 200; ++at) {
      if (at % 10 < 7 && at % 100 < 90)
        expected[at] = std::max(source.at(at % 100 / 10, at / 100 * 16 + at % 10), 0.0F);
    }
  });
  EXPECT_EQ(as_floats(out.download()), expected);
}

}  // namespace
}  // namespace tilehost::testing
