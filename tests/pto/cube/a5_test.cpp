// What A5 adds: small floats, MX scales, more tensor layouts, and transfers into the vector cores.
#define __NPU_ARCH__ 3101
#include <cmath>
#include <optional>

#include "products.hpp"

namespace tilehost::testing {
namespace {

TEST(CubeA5, MultipliesEveryType) {
  expect_common_types();
  expect_matmul_forms<float8_e4m3_t, float8_e5m2_t>();
  expect_matmul_forms<hifloat8_t>();
}

TEST(CubeA5, ShortensToTf32) { expect_shortened_inputs(0x1p-11F); }

// Fills `bytes` and `scales`, and gives their scaled values, with k along the rows or along the columns.
template <typename T, typename Bytes, typename Scales>
Plain scaled_values(const Bytes& bytes, const Scales& scales, bool left) {
  constexpr int kPerByte = detail::kIsFloat4<T> ? 2 : 1;
  std::vector<std::uint8_t> codes = random_bits<std::uint8_t>(Bytes::Numel, Bytes::Rows);
  if constexpr (kPerByte == 1) {
    for (std::uint8_t& code : codes) code = T(static_cast<float>(code % 9 - 4)).bits;
  }
  const auto exponents = random_integers<std::uint8_t>(Scales::Numel, 126, 128, Bytes::Cols);
  put(bytes, codes);
  put(scales, exponents);
  Plain plain{std::vector<float>(Bytes::Numel * kPerByte), Bytes::Cols * (left ? kPerByte : 1)};
  for (int at = 0; at < Bytes::Numel * kPerByte; ++at) {
    const int row = at / plain.cols, col = at % plain.cols;
    const int code = left ? codes[at / kPerByte] >> col % kPerByte * 4
                          : codes[row / kPerByte * plain.cols + col] >> row % kPerByte * 4;
    const int exponent = exponents[left ? row * Scales::Cols + col / 32 : row / 32 * Scales::Cols + col];
    plain.values[at] =
        std::ldexp(numeric::decode(detail::dtype_of<T>(), code & (kPerByte == 2 ? 15 : 255)), exponent - 127);
  }
  return plain;
}

template <typename A, typename B, int M>
void expect_mx_forms() {
  constexpr int kRows = M == 1 ? 1 : 32, kK = 128, kN = 35;
  constexpr int kBytes = detail::kIsFloat4<A> ? kK / 2 : kK;
  EXPECT_EQ("", findings_of([] {
              auto a = placed<TileLeft<A, kRows, kK, M>>(4096);
              auto b = placed<TileRight<B, kK, 48, kK, kN>>(8192);
              TileLeftScale<std::uint8_t, kRows, 4> a_scales;
              TileRightScale<std::uint8_t, 4, 48> b_scales;
              TGET_SCALE_ADDR(a_scales, a);
              TASSIGN(b_scales, GetScaleAddr(b.data()));
              EXPECT_EQ(a_scales.address(), 256);
              const Plain left = scaled_values<A>(placed<TileLeft<std::uint8_t, kRows, kBytes>>(4096), a_scales, true);
              const Plain right = scaled_values<B>(placed<TileRight<std::uint8_t, kBytes, 48>>(8192), b_scales, false);
              auto c = filled<TileAcc<float, M == 1 ? 16 : 32, 48, M, kN>>(0, 3);
              auto bias = filled<Tile<TileType::Bias, float, 1, 48>>(0, 4);
              Plain expected = read(c);
              const auto expect_added = [&](auto&... tiles) {
                M == 1 ? TGEMV_MX(c, tiles...) : TMATMUL_MX(c, tiles...);
                add_product(expected, left, right, M, kK, kN);
                EXPECT_EQ(read(c).values, expected.values);
              };
              expect_added(c, a, a_scales, b, b_scales);
              start_from(expected, read(bias).values, M, kN);
              expect_added(a, a_scales, b, b_scales, bias);
              start_from(expected, std::vector<float>(kN), M, kN);
              expect_added(a, a_scales, b, b_scales);
              if constexpr (M != 1) {
                mad_mx(c.data(), a.data(), b.data(), M, kK, kN, 0, false, false, false);
                add_product(expected, left, right, M, kK, kN);
                EXPECT_EQ(read(c).values, expected.values);
              }
            }));
}

TEST(CubeA5, MultipliesWithBlockScales) {
  expect_mx_forms<float8_e4m3_t, float8_e5m2_t, 19>();
  expect_mx_forms<float4_e2m1x2_t, float4_e1m2x2_t, 19>();
  expect_mx_forms<float8_e5m2_t, float8_e4m3_t, 1>();
  expect_mx_forms<float4_e1m2x2_t, float4_e2m1x2_t, 1>();
}

TEST(CubeA5, AssigningANewShapeKeepsATilesAddress) {
  using Left = TileLeftCompact<half, 64, 64, DYNAMIC, DYNAMIC>;
  auto tile = placed<Left>(512, 64, 64);
  tile = Left(20, 32);
  EXPECT_EQ(tile.address(), 512);
  EXPECT_EQ(tile.GetValidRow(), 20);
  tile = placed<Left>(1024, 1, 1);
  EXPECT_EQ(tile.address(), 1024);
}

using Sums = TileAcc<float, 32, 64>;

template <typename Tensor>
void expect_store(int row_stride, int col_stride) {
  DeviceArray<float> out(std::vector<float>(4096, 99));
  std::vector<float> expected(4096, 99);
  run_pto([&] {
    auto sums = filled<Sums>(0, 1);
    Tensor tensor(out.data());
    TSTORE(tensor, sums);
    const std::vector<float> values = get(sums);
    for (int at = 0; at < Sums::Numel; ++at) expected[at / 64 * row_stride + at % 64 * col_stride] = values[at];
  });
  EXPECT_EQ(out.download(), expected);
}

TEST(CubeA5, StoresImageLayouts) {
  expect_store<GlobalTensor<float, Shape<1, 2, 4, 4, 64>, Stride<2240, 1120, 280, 70, 1>, Layout::NHWC>>(70, 1);
  expect_store<GlobalTensor<float, Shape<1, 1, 64, 4, 8>, Stride<2560, 2560, 40, 8, 1>, Layout::NCHW>>(1, 40);
  expect_store<GlobalTensor<float, Shape<1, 64, 1, 4, 8>, Stride<4096, 64, 32, 8, 1>, Layout::NCDHW>>(1, 64);
}

TEST(CubeA5, StoresSeveralNhwcMatrices) {
  DeviceArray<float> out(std::vector<float>(4096, 99));
  std::vector<float> expected(4096, 99);
  run_pto([&] {
    const std::vector<float> values = get(filled<Sums>(0, 1));
    auto first = placed<TileAcc<float, 32, 64, 30, 32>>(0);
    GlobalTensor<float, Shape<2, 1, 5, 6, 32>, Stride<2000, 1200, 240, 40, 1>, Layout::NHWC> tensor(out.data());
    TSTORE(tensor, first);
    for (int at = 0; at < 30 * 64; ++at) expected[at % 64 / 32 * 2000 + at / 64 * 40 + at % 32] = values[at];
  });
  EXPECT_EQ(out.download(), expected);
}

struct Origin {
  int row;
  int col;
};

// The cube core runs `transfer(dst, sums)`. Each vector core must then hold the sums from its origin, if it has one.
template <typename Dst, typename Transfer>
void expect_in_vector_cores(std::optional<Origin> first, std::optional<Origin> second, Transfer transfer) {
  const Findings findings;
  launch(detail::kArch, device::kMixedBlock, 1, [&] {
    auto dst = placed<Dst>(512);
    if (device::Core::current().kind() == device::CoreKind::kCube) {
      auto sums = filled<Sums>(0, 1);
      for (const int flag : {0, 16}) wait_intra_block(PIPE_FIX, flag);
      transfer(dst, sums);
      for (const int flag : {1, 17}) set_intra_block(PIPE_FIX, flag);
      return;
    }
    Plain expected = read(filled<Dst>(512, 2));
    set_intra_block(PIPE_V, 0);
    wait_intra_block(PIPE_V, 1);
    Plain sums{random_integers<float>(Sums::Numel, -7, 7, 1), Sums::Cols};
    if (const std::optional<Origin> origin = get_subblockid() == 0 ? first : second) {
      for (int at = 0; at < Dst::Numel; ++at) {
        const int row = origin->row + at / Dst::Cols, col = origin->col + at % Dst::Cols;
        if (row >= 0 && col >= 0) expected.values[at] = sums.at(row, col);
      }
    }
    EXPECT_EQ(read(dst).values, expected.values);
  });
  EXPECT_EQ(findings.errors(), std::vector<std::string>());
}

template <typename T, int Rows, int Cols, BLayout Order = BLayout::RowMajor, SLayout Box = SLayout::NoneBox>
using Vec = Tile<TileType::Vec, T, Rows, Cols, Order, Rows, Cols, Box>;

TEST(CubeA5, MovesIntoEitherVectorCore) {
  const auto to_first = [](auto& dst, Sums& sums) { TMOV(dst, sums); };
  expect_in_vector_cores<Vec<half, 32, 64>>(Origin{}, {}, to_first);
  expect_in_vector_cores<Vec<float, 32, 64, BLayout::ColMajor>>(Origin{}, {}, to_first);
  expect_in_vector_cores<Vec<float, 32, 64, BLayout::ColMajor, SLayout::RowMajor>>(Origin{}, {}, to_first);
  expect_in_vector_cores<Vec<bfloat16_t, 8, 16>>({}, Origin{3, 32}, []<typename Dst>(Dst& dst, Sums& sums) {
    TEXTRACT<Dst, Sums, AccToVecMode::SingleModeVec1>(dst, sums, 3, 32);
  });
  expect_in_vector_cores<Vec<float, 35, 72>>({}, Origin{-3, -8}, []<typename Dst>(Dst& dst, Sums& sums) {
    TINSERT<Dst, Sums, AccToVecMode::SingleModeVec1>(dst, sums, 3, 8);
  });
}

TEST(CubeA5, SplitsBetweenTheVectorCores) {
  expect_in_vector_cores<Vec<float, 16, 64>>(Origin{}, Origin{16, 0}, []<typename Dst>(Dst& dst, Sums& sums) {
    TMOV<Dst, Sums, AccToVecMode::DualModeSplitM>(dst, sums);
  });
  expect_in_vector_cores<Vec<float, 32, 32>>(Origin{}, Origin{0, 32}, []<typename Dst>(Dst& dst, Sums& sums) {
    TMOV<STPhase::Final, Dst, Sums, AccToVecMode::DualModeSplitN>(dst, sums);
  });
}

}  // namespace
}  // namespace tilehost::testing
