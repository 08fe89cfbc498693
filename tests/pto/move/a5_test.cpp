// The moves that only A5 has.
#define __NPU_ARCH__ 3101
#include "pto/move/unfold_repeats.hpp"

namespace tilehost::testing {
namespace {

using Fp4 = float4_e2m1x2_t;

TEST(A5Img2col, RepeatsAndTransposes) {
  check_repeats_and_transposes<Byte>();
  check_repeats_and_transposes<float>();
}

TEST(A5Load, TurnsColumnsIntoNzAndKeepsTheTensorsPitch) {
  const auto values = random_bits<Word>(1000, 1);
  const DeviceArray<Word> in(values);
  run_pto([&] {
    auto tile = placed<Nz<kMat, Word, 32, 32>>(0, 32, 21);
    Tensor<Word, Layout::DN> columns(in.data(), {1, 1, 1, 32, 21}, {0, 0, 0, 1, 40});
    TLOAD(tile, columns);
    expect_tile(tile, [&](int row, int col) { return col < 21 ? values[col * 40 + row] : 0; });
    Tensor<Word> rows(in.data(), {1, 1, 1, 32, 30}, {0, 0, 0, 30, 1});
    TLOAD(tile, rows);
    expect_tile(tile, [&](int row, int col) { return col < 21 ? values[row * 30 + col] : 0; });
  });
}

// `offset(line, k)` places a scale in a tensor of 32 lines by 6 along K.
template <Layout Order, typename Offset>
void check_scale_load(AnyShape shape, AnyStride stride, const Offset& offset) {
  constexpr bool kLeft = Order <= Layout::MX_A_ZZ;
  using Scales = std::conditional_t<kLeft, Tile<kMat, Byte, 32, 6, BLayout::RowMajor, 32, 6, SLayout::RowMajor, 32>,
                                    Tile<kMat, Byte, 6, 32, BLayout::ColMajor, 6, 32, SLayout::ColMajor, 32>>;
  const auto values = random_bits<Byte>(512, 1);
  const DeviceArray<Byte> in(values);
  run_pto([&] {
    auto tile = placed<Scales>(0);
    auto operand = placed<std::conditional_t<kLeft, TileLeftScale<Byte, 32, 6>, TileRightScale<Byte, 6, 32>>>(0);
    Tensor<Byte, Order> from(in.data(), shape, stride);
    TLOAD(tile, from);
    pipe_barrier(PIPE_ALL);
    TMOV(operand, tile);
    expect_tile(storage_of<Byte, 6, 32>(operand),
                [&](int box, int at) { return values[offset(box / 3 * 16 + at / 2, box % 3 * 2 + at % 2)]; });
  });
}

TEST(A5Load, PacksScalesFromEveryLayout) {
  const auto by_lines = [](int line, int k) { return line * 10 + k; };
  const auto by_pairs = [](int line, int k) { return k / 2 * 80 + line * 2 + k % 2; };
  const auto by_boxes = [](int line, int k) { return line / 16 * 160 + k / 2 * 32 + line % 16 * 2 + k % 2; };
  check_scale_load<Layout::MX_A_ND>({1, 1, 32, 3, 2}, {0, 0, 10, 2, 1}, by_lines);
  // The tensor's shape is not used.
  check_scale_load<Layout::MX_B_DN>({1, 1, 1, 6, 32}, {0, 0, 10, 2, 1}, by_lines);
  check_scale_load<Layout::MX_A_DN>({1, 1, 3, 32, 2}, {0, 0, 80, 2, 1}, by_pairs);
  check_scale_load<Layout::MX_B_ND>({1, 1, 3, 32, 2}, {0, 0, 80, 2, 1}, by_pairs);
  check_scale_load<Layout::MX_A_ZZ>({1, 2, 3, 16, 2}, {0, 160, 32, 2, 1}, by_boxes);
  check_scale_load<Layout::MX_B_NN>({1, 2, 3, 16, 2}, {0, 160, 32, 2, 1}, by_boxes);
}

TEST(A5Load, BlocksChannelsOfImagesAndFilters) {
  const auto values = random_bits<Word>(16 * 19 * 6, 1);
  const DeviceArray<Word> in(values);
  run_pto([&] {
    auto image = conv_at<ConvTile<kMat, Word, 0, Layout::NC1HWC0, ConvTileShape<1, 2, 2, 3, 16>>>(0);
    Tensor<Word, Layout::NHWC> pixels(in.data(), {1, 1, 2, 3, 19}, {0, 0, 57, 19, 1});
    TLOAD(image, pixels);
    expect_tile(storage_of<Word, 12, 16>(image), [&](int run, int lane) {
      const int channel = run / 6 * 16 + lane;
      return channel < 19 ? values[run % 6 * 19 + channel] : 0;
    });

    auto filter = conv_at<ConvTile<kMat, Word, 0, Layout::FRACTAL_Z_3D, ConvTileShape<12, 1, 16, 16>>>(0);
    Tensor<Word, Layout::NCDHW> volume(in.data(), {16, 19, 2, 1, 3}, {114, 6, 3, 3, 1});
    TLOAD(filter, volume);
    expect_tile(storage_of<Word, 192, 16>(filter), [&](int run, int lane) {
      const int channel = run / 96 * 16 + lane;
      return channel < 19 ? values[run % 16 * 114 + channel * 6 + run / 16 % 6] : 0;
    });
  });
}

TEST(A5Move, CountsAndTransposes4BitValues) {
  const auto bytes = random_bits<Byte>(128 * 64, 1);
  const DeviceArray<Byte> in(bytes);
  run_pto([&] {
    auto from = placed<Nz<kMat, Fp4, 128, 128>>(0, 128, 128);
    auto left = placed<TileLeft<Fp4, 32, 64>>(0);
    auto right = placed<TileRight<Fp4, 128, 64>>(0);
    Tensor<Fp4> tensor(reinterpret_cast<Fp4*>(in.data()), {1, 1, 1, 128, 128}, {0, 0, 0, 128, 1});
    TLOAD(from, tensor);
    pipe_barrier(PIPE_ALL);
    TEXTRACT(left, from, 16, 64);
    TEXTRACT(right, from, 0, 64);
    expect_tile(storage_of<Byte, 32, 32>(left), [&](int row, int at) { return bytes[(16 + row) * 64 + 32 + at]; });
    expect_tile(storage_of<Byte, 128, 32>(right), [&](int run, int at) {
      const int first = (run / 64 * 64 + 2 * at) * 128 + 64 + run % 64;
      return nibble(bytes, first) | nibble(bytes, first + 128) << 4;
    });
  });
}

TEST(A5Extract, CountsBytesForOne4BitElement) {
  run_pto([] {
    auto from = placed<Tile<kVec, Fp4, 16, 64, BLayout::ColMajor, 16, 64, SLayout::RowMajor>>(0);
    auto to = placed<Tile<kVec, Fp4, 16, 64, BLayout::ColMajor, 1, 1, SLayout::RowMajor>>(2048);
    const auto values = scramble(from);
    TEXTRACT(to, from, 11, 41);
    EXPECT_EQ(pto::bits_of(to.GetValue(0)), pto::bits_of(values(11, 41)));
  });
}

TEST(A5Move, MakesFractalsInTheUnifiedBuffer) {
  run_pto([] {
    auto from = placed<Nd<kVec, Word, 32, 48>>(0, 32, 48);
    auto skewed = placed<Nz<kVec, Word, 33, 48, CompactMode::RowPlusOne>>(4096, 32, 48);
    auto zn = placed<Zn<kVec, Word, 32, 48>>(8192, 32, 48);
    const auto values = scramble(from), old = scramble(storage_of<Word, 99, 16>(skewed));
    TMOV(skewed, from);
    TMOV(zn, from);
    expect_tile(storage_of<Word, 99, 16>(skewed),
                [&](int run, int at) { return run % 33 == 32 ? old(run, at) : values(run % 33, run / 33 * 16 + at); });
    expect_tile(zn, values);
  });
}

TEST(A5Move, PacksScalesAlongEitherAxis) {
  run_pto([] {
    using Packed = Tile<kVec, Byte, 32, 4, BLayout::RowMajor, DYNAMIC, DYNAMIC, SLayout::RowMajor, 32>;
    auto flat = placed<Nd<kVec, Byte, 1, 128>>(0, 1, 128);
    auto across = placed<Nd<kVec, Byte, 4, 32>>(256, 4, 32), scratch = placed<Nd<kVec, Byte, 4, 32>>(512, 4, 32);
    auto to = placed<Packed>(1024, 20, 4);
    const auto by_rows = scramble(flat), by_cols = scramble(across);
    TMOV(to, flat, scratch);
    expect_tile(to, [&](int row, int col) { return row < 20 ? by_rows(0, row * 4 + col) : 0; });
    TMOV<0>(to, across, scratch);
    expect_tile(to, [&](int row, int col) { return by_cols(col, row); });
  });
}

TEST(A5Insert, WritesTheCubesL1FromBothVectorCores) {
  const Findings findings;
  launch(pto::kArch, device::kMixedBlock, 1, [] {
    auto whole = placed<Nz<kMat, Word, 32, 32>>(0, 32, 32);
    if (device::Core::current().kind() == device::CoreKind::kVector) {
      auto part = placed<Nz<kVec, Word, 16, 32>>(0, 16, 32);
      TEXPANDS(part, 1 + get_subblockid());
      pipe_barrier(PIPE_ALL);
      TINSERT<TInsertMode::SPLIT2>(whole, part, 16 * get_subblockid(), 0);
      return set_intra_block(PIPE_MTE3, 0);
    }
    wait_intra_block(PIPE_MTE1, 0);
    wait_intra_block(PIPE_MTE1, 16);
    expect_tile(whole, [](int row, int /*col*/) { return 1 + row / 16; });
  });
  EXPECT_EQ(findings.errors(), std::vector<std::string>{});
}

TEST(A5Insert, KeepsTheSourcesLayoutInL1) {
  run_pto([] {
    auto from = placed<Nz<kVec, Word, 16, 32>>(0, 16, 32);
    auto to = placed<Zn<kMat, Word, 32, 48>>(0, 32, 48);
    const auto arrived = placed<Nz<kMat, Word, 32, 48>>(0, 32, 48);
    const auto values = scramble(from), old = scramble(arrived);
    TINSERT(to, from, 16, 16);
    expect_tile(arrived,
                [&](int row, int col) { return row >= 16 && col >= 16 ? values(row - 16, col - 16) : old(row, col); });
  });
}

template <typename T>
void check_interleaving(int cols) {
  run_pto([=] {
    using Rows = Nd<kVec, T, 3, 320>;
    auto even = placed<Rows>(8192, 2, cols), odd = placed<Rows>(0, 2, cols);
    auto head = placed<Rows>(16384, 2, cols), tail = placed<Rows>(24576, 2, cols);
    const Matrix<T> sources[] = {scramble(even), scramble(odd)};
    const Matrix<T> old[] = {scramble(head), scramble(tail)};
    TINTERLEAVE(tail, head, odd, even);
    for (const int half : {0, 1}) {
      expect_tile(half == 0 ? head : tail, [&](int row, int col) {
        return row < 2 && col < cols ? sources[col % 2](row, half * (cols / 2) + col / 2) : old[half](row, col);
      });
    }
    if (cols % 2 != 0) return;
    for (const int count : {cols, cols / 2}) {
      put(even, old[0].values);
      put(odd, old[1].values);
      count == cols ? TDEINTERLEAVE(odd, even, tail, head) : TDEINTERLEAVE(odd, even, head);
      for (const int phase : {0, 1}) {
        expect_tile(phase == 0 ? even : odd,
                    [&](int row, int col) { return (row < 2 && col < count ? sources : old)[phase](row, col); });
      }
    }
  });
}

TEST(A5Interleave, JoinsAndSplitsRowsOfAnyLength) {
  for (const int cols : {2, 63, 300}) {
    check_interleaving<Byte>(cols);
    check_interleaving<half>(cols);
    check_interleaving<float>(cols);
  }
}

}  // namespace
}  // namespace tilehost::testing
