#include <algorithm>

#include "pto/move/matrices.hpp"

namespace tilehost::testing {
namespace {

template <typename T>
void check_plain_round_trip() {
  const auto values = random_bits<T>(2000, 1);
  const auto background = random_bits<T>(2000, 2);
  const DeviceArray<T> in(values), out(background);
  const AnyShape shape(2, 1, 3, 2, 21);
  const AnyStride stride(900, 0, 100, 30, 1);
  const auto offset = [](int row) { return row / 6 * 900 + row / 2 % 3 * 100 + row % 2 * 30; };
  run_pto([&] {
    auto tile = placed<Nd<kVec, T, 14, 64>>(64, 12, 21);
    const auto old = scramble(tile);
    Tensor<T> from(in.data(), shape, stride), to(out.data(), shape, stride);
    TLOAD(tile, from);
    expect_tile(tile,
                [&](int row, int col) { return row < 12 && col < 21 ? values[offset(row) + col] : old(row, col); });
    TSTORE(to, tile);
  });
  auto expected = background;
  for (int row = 0; row < 12; ++row) std::copy_n(&values[offset(row)], 21, &expected[offset(row)]);
  EXPECT_EQ(bit_patterns(out.download()), bit_patterns(expected));
}

TEST(LoadStore, RowsComeFromFourDimensions) {
  check_plain_round_trip<std::int8_t>();
  check_plain_round_trip<half>();
  check_plain_round_trip<float>();
  check_plain_round_trip<std::int64_t>();
}

TEST(LoadStore, ColumnsComeFromFourDimensions) {
  const auto values = random_bits<Word>(400, 1);
  const DeviceArray<Word> in(values), out(std::vector<Word>(120));
  run_pto([&] {
    auto tile = placed<Dn<kMat, Word, 32, 6>>(0, 20, 6);
    Tensor<Word, Layout::DN> from(in.data(), {1, 2, 1, 20, 3}, {0, 200, 0, 1, 50});
    Tensor<Word, Layout::DN> to(out.data(), {1, 1, 1, 20, 6}, {0, 0, 0, 1, 20});
    Event<Op::TLOAD, Op::TSTORE_MAT> loaded;
    loaded = TLOAD(tile, from);
    TSTORE(to, tile, loaded);
  });
  expect_values(out.download(), 20, [&](int col, int row) { return values[col / 3 * 200 + col % 3 * 50 + row]; });
}

template <typename T, PadValue Pad>
void check_padding(std::uint64_t bits) {
  const auto values = random_bits<T>(15, 1);
  const DeviceArray<T> in(values);
  run_pto([&] {
    auto tile = placed<Nd<kVec, T, 4, 64, Pad>>(0, 3, 5);
    const auto old = scramble(tile);
    Tensor<T> from(in.data(), {1, 1, 1, 3, 5}, {0, 0, 0, 5, 1});
    TLOAD(tile, from);
    expect_tile(tile, [&](int row, int col) {
      if (row >= 3 || col * sizeof(T) >= 32) return old(row, col);
      return col < 5 ? values[row * 5 + col] : pto::from_bits<T>(bits);
    });
  });
}

TEST(Load, PadsEachRowToItsBlock) {
  check_padding<float, PadValue::Min>(0xFF800000);
  check_padding<std::int16_t, PadValue::Max>(0x7FFF);
  check_padding<Byte, PadValue::Zero>(0);
}

template <typename T>
void check_fractal_loads() {
  constexpr int kRun = 32 / sizeof(T);
  const auto values = random_bits<T>(1000, 1);
  const DeviceArray<T> in(values);
  run_pto([&] {
    auto nz = placed<Nz<kMat, T, 32, 96>>(0, 19, 37);
    auto zn = placed<Zn<kMat, T, 96, 32>>(0, 37, 19);
    const auto bytes = storage_of<T, 96 / kRun * 32, kRun>(nz);
    Tensor<T> rows(in.data(), {1, 1, 1, 19, 37}, {0, 0, 0, 41, 1});
    Tensor<T, Layout::DN> columns(in.data(), {1, 1, 1, 37, 19}, {0, 0, 0, 1, 41});
    for (const bool by_rows : {true, false}) {
      const auto old = scramble(bytes);
      by_rows ? TLOAD(nz, rows) : TLOAD(zn, columns);
      expect_tile(bytes, [&](int run, int at) {
        const int line = run % 32;
        const int first = run / 32 * kRun;
        if (line >= 19 || first >= 37) return old(run, at);
        return first + at < 37 ? values[line * 41 + first + at] : T{0};
      });
    }
  });
}

TEST(Load, MakesFractalsAndZeroesTheLastRun) {
  check_fractal_loads<Byte>();
  check_fractal_loads<Word>();
  check_fractal_loads<std::uint32_t>();
}

TEST(LoadStore, MoveStripsOfFractals) {
  const auto values = random_bits<Word>(4096, 1);
  const DeviceArray<Word> in(values), out(std::vector<Word>(2048));
  run_pto([&] {
    auto tile = placed<Nz<kVec, Word, 48, 64>>(0, 32, 64);
    const auto old = scramble(tile);
    Tensor<Word, Layout::NZ> from(in.data(), {2, 2, 2, 16, 16}, {2048, 768, 256, 16, 1});
    Tensor<Word, Layout::NZ> to(out.data(), {1, 4, 2, 16, 16}, {0, 512, 256, 16, 1});
    TLOAD(tile, from);
    expect_tile(tile, [&](int row, int col) {
      return row < 32 ? values[col / 32 * 2048 + col / 16 % 2 * 768 + row * 16 + col % 16] : old(row, col);
    });
    TSTORE(to, tile);
  });
  expect_values(out.download(), 512,
                [&](int strip, int at) { return values[strip / 2 * 2048 + strip % 2 * 768 + at]; });
}

TEST(Store, KeepsTheTensorsGapAfterShortRowsOnA2A3) {
  const DeviceArray<Byte> out(std::vector<Byte>(256));
  Matrix<Byte> values;
  run_pto([&] {
    auto tile = placed<Nd<kVec, Byte, 4, 32>>(0, 4, 8);
    values = scramble(tile);
    Tensor<Byte> to(out.data(), {1, 1, 1, 4, 32}, {0, 0, 0, 34, 1});
    TSTORE(to, tile);
  });
  expect_values(out.download(), 10, [&](int row, int col) { return row < 4 && col < 8 ? values(row, col) : 0; });
}

TEST(Store, WritesAColumnTileContiguously) {
  const DeviceArray<float> out(11);
  Matrix<float> values;
  run_pto([&] {
    auto tile = placed<Dn<kVec, float, 16, 1>>(0, 11, 1);
    values = scramble(tile);
    Tensor<float> to(out.data(), {1, 1, 1, 11, 1}, {0, 0, 0, 1, 1});
    TSTORE(to, tile);
  });
  expect_values(out.download(), 1, values);
}

template <typename T>
void check_atomic_add() {
  const DeviceArray<T> out(std::vector<T>(60, T(3)));
  const Findings findings;
  launch(pto::kArch, device::kVectorBlock, 10, [&] {
    auto tile = placed<Nd<kVec, T, 3, 32>>(0, 3, 19);
    Tensor<T> to(out.data(), {1, 1, 1, 3, 19}, {0, 0, 0, 20, 1});
    TEXPANDS(tile, T(static_cast<int>(get_block_idx())));
    pipe_barrier(PIPE_ALL);
    TSTORE<decltype(tile), Tensor<T>, AtomicType::AtomicAdd>(to, tile);
  });
  expect_values(out.download(), 20, [](int /*row*/, int col) { return T(col < 19 ? 48 : 3); });
  EXPECT_EQ(findings.errors(), std::vector<std::string>{});
}

TEST(Store, AddsAtomicallyFromEveryCore) {
  check_atomic_add<std::int8_t>();
  check_atomic_add<std::int32_t>();
  check_atomic_add<half>();
  check_atomic_add<bfloat16_t>();
  check_atomic_add<float>();
}

TEST(Load, IntoL1IsLeftToTheCubeOfAMixedBlock) {
  const DeviceArray<Word> in(std::vector<Word>(256, 7));
  const Findings findings;
  launch(pto::kArch, device::kMixedBlock, 1, [&] {
    auto tile = placed<Nz<kMat, Word, 32, 16>>(0, 16, 16);
    Tensor<Word> from(in.data(), {1, 1, 1, 16, 16}, {0, 0, 0, 16, 1});
    TFILLPAD(tile, tile);
    TLOAD(tile, from);
    if (device::Core::current().kind() != device::CoreKind::kCube) return;
    expect_tile(tile, [](int row, int /*col*/) { return row < 16 ? 7 : 0; });
  });
  EXPECT_EQ(findings.errors(), std::vector<std::string>{});
}

TEST(Load, StopsAtTheEndOfAnAllocationOrANegativeShape) {
  const auto load = [](int rows) {
    const DeviceArray<float> in(63);
    launch(pto::kArch, [&] {
      auto tile = placed<Nd<kVec, float, 8, 8>>(0, 8, 8);
      Tensor<float> from(in.data(), {1, 1, 1, rows, 8}, {0, 0, 0, 8, 1});
      rows == 9 ? TPREFETCH(tile, from) : TLOAD(tile, from);
    });
  };
  expect_stop([&] { load(8); }, "TLOAD reads.*out-of-bounds");
  expect_stop([&] { load(9); }, "TPREFETCH reads.*out-of-bounds");
  expect_stop([&] { load(-2); }, "shape.*is negative");
}

}  // namespace
}  // namespace tilehost::testing
