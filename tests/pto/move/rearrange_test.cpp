#include "pto/move/matrices.hpp"
#include "tilehost/device/settings.hpp"

namespace tilehost::testing {
namespace {

template <typename T, int Pitch>
void check_transpose(int rows, int cols) {
  run_pto([=] {
    auto from = placed<Nd<kVec, T, 70, 96>>(0, rows, cols);
    auto to = placed<Nd<kVec, T, 96, Pitch>>(32768, cols, rows);
    auto scratch = placed<Nd<kVec, T, 96, 96>>(98304, 96, 96);
    const auto values = scramble(from), old = scramble(to);
    TTRANS(to, from, scratch);
    expect_tile(to, [&](int row, int col) { return row < cols && col < rows ? values(col, row) : old(row, col); });
  });
}

TEST(Transpose, TurnsTheValidRegionCheckedOrNot) {
  const bool before = device::settings().check;
  for (const bool check : {true, false}) {
    device::settings().check = check;
    for (const auto& [rows, cols] : {std::pair{64, 96}, {70, 33}, {1, 5}}) {
      check_transpose<std::int8_t, 96>(rows, cols);
      check_transpose<half, 80>(rows, cols);
      check_transpose<float, 80>(rows, cols);
      check_transpose<float, 72>(rows, cols);
    }
  }
  device::settings().check = before;
}

TEST(Transpose, WorksInPlaceThroughItsTemporary) {
  run_pto([] {
    auto tile = placed<Nd<kVec, half, 32, 32>>(0, 32, 32), scratch = placed<Nd<kVec, half, 32, 32>>(2048, 32, 32);
    const auto values = scramble(tile);
    TTRANS(tile, tile, scratch);
    expect_tile(tile, [&](int row, int col) { return values(col, row); });
  });
}

TEST(Concatenate, JoinsValidColumns) {
  for (const int width : {16, 13}) {
    run_pto([=] {
      auto to = placed<Nd<kVec, half, 4, 48>>(0, 3, width + 9);
      auto left = placed<Nd<kVec, half, 4, 16>>(1024, 3, width);
      auto right = placed<Nd<kVec, half, 4, 32>>(2048, 3, 9);
      const auto old = scramble(to), first = scramble(left), second = scramble(right);
      TCONCAT(to, left, right);
      expect_tile(to, [&](int row, int col) {
        if (row >= 3 || col >= width + 9) return old(row, col);
        return col < width ? first(row, col) : second(row, col - width);
      });
    });
  }
}

TEST(Concatenate, TakesEachRowsLengthsFromIndexTiles) {
  run_pto([] {
    using Counts = Nd<kVec, std::int16_t, 4, 16>;
    auto to = placed<Nd<kVec, float, 4, 24>>(0, 4, 20);
    auto left = placed<Nd<kVec, float, 4, 16>>(1024, 4, 16), right = placed<Nd<kVec, float, 4, 16>>(2048, 4, 16);
    auto totals = placed<Counts>(3072, 4, 1), lefts = placed<Counts>(3584, 4, 1), rights = placed<Counts>(4096, 4, 1);
    const int lengths[4][2] = {{3, 5}, {0, 16}, {16, 16}, {7, 0}};
    for (int row = 0; row < 4; ++row) {
      lefts.SetValue(row * 16, static_cast<std::int16_t>(2 * lengths[row][0]));
      rights.SetValue(row * 16, static_cast<std::int16_t>(2 * lengths[row][1]));
    }
    const auto old = scramble(to), first = scramble(left), second = scramble(right);
    const auto old_totals = scramble(totals);
    const auto total = [&](int row) { return std::min(20, lengths[row][0] + lengths[row][1]); };
    const auto joined = [&](int row, int col) {
      if (col >= total(row)) return old(row, col);
      return col < lengths[row][0] ? first(row, col) : second(row, col - lengths[row][0]);
    };
    TCONCAT(to, left, right, lefts, rights);
    expect_tile(to, joined);
    put(to, old.values);
    TCONCAT(to, left, right, totals, lefts, rights);
    expect_tile(to, joined);
    expect_tile(totals, [&](int row, int col) { return col == 0 ? 2 * total(row) : old_totals(row, col); });
  });
}

TEST(RawCopies, MoveBurstsWithGaps) {
  const auto values = random_bits<Byte>(512, 1);
  const DeviceArray<Byte> in(values), blocks(std::vector<Byte>(384)), bytes(std::vector<Byte>(30));
  run_pto([&] {
    void* const start = nullptr;
    copy_gm_to_ubuf(start, in.data(), 0, 3, 2, 1, 2);
    pipe_barrier(PIPE_ALL);
    copy_ubuf_to_cbuf(start, start, 0, 3, 2, 2, 0);
    copy_ubuf_to_gm_align_v2(bytes.data(), start, 0, 3, 7, 0, 10, 128);
    pipe_barrier(PIPE_ALL);
    create_cbuf_matrix(static_cast<Word*>(start), 2 | 1 << 16 | std::int64_t{3} << 32, 0x0909);
    pipe_barrier(PIPE_ALL);
    copy_cbuf_to_gm(blocks.data(), start, 0, 3, 2, 0, 2);
  });
  expect_values(bytes.download(), 10, [&](int burst, int at) { return at < 7 ? values[burst * 96 + at] : 0; });
  expect_values(blocks.download(), 128, [&](int burst, int at) {
    return at >= 64 ? 0 : at < 32 && burst != 1 ? 9 : values[burst * 96 + at];
  });
}

TEST(RawCopies, KeepByteBurstsInWholeBlocks) {
  const auto values = random_bits<Byte>(120, 1);
  const DeviceArray<Byte> in(values), out(std::vector<Byte>(108));
  run_pto([&] {
    copy_gm_to_ubuf_align_b8(nullptr, in.data(), 0, 3, 35, 0, 0, 5, 1);
    pipe_barrier(PIPE_ALL);
    EXPECT_EQ(get(placed<Nd<kVec, Byte, 3, 96>>(0, 3, 96))[96 + 34], values[40 + 34]);
    copy_ubuf_to_gm_align_b8(out.data(), nullptr, 0, 3, 35, 0, 0, 1, 1);
  });
  expect_values(out.download(), 36, [&](int burst, int at) { return at < 35 ? values[burst * 40 + at] : 0; });
}

TEST(RawCopies, PadEachSideOfALoadedBurst) {
  const auto values = random_bits<Word>(60, 1);
  const DeviceArray<Word> in(values);
  run_pto([&] {
    auto tile = placed<Nd<kVec, Word, 3, 48>>(0, 3, 48);
    const auto check = [&](int left, int end, const auto& load) {
      const auto old = scramble(tile);
      load();
      expect_tile(tile, [&](int row, int col) {
        return col >= end                       ? old(row, col)
               : col >= left && col < left + 13 ? values[row * 20 + col - left]
                                                : Word{0x1234};
      });
    };
    set_mov_pad_val(Word{0x1234});
    check(3, 32, [&] { copy_gm_to_ubuf_align_b16(nullptr, in.data(), 0, 3, 26, 3, 1, 14, 1); });
    check(2, 16, [&] { copy_gm_to_ubuf_align_v2(tile.data(), in.data(), 0, 3, 26, 2, 0, false, 0, 40, 96); });
    check(0, 16, [&] { copy_gm_to_ubuf_align_v2(tile.data(), in.data(), 0, 3, 26, 0, 0, true, 0, 40, 96); });
    check(0, 13, [&] { copy_gm_to_ubuf_align_v2(tile.data(), in.data(), 0, 3, 26, 0, 0, false, 0, 40, 96); });
  });
  expect_stop([&] { launch(pto::kArch, [&] { copy_ubuf_to_gm_align_b16(in.data(), nullptr, 0, 1, 8, 1, 0, 0, 0); }); },
              "no defined meaning in a store");
}

TEST(VectorDup, FollowsTheMaskRegister) {
  run_pto([] {
    auto tile = placed<Nd<kVec, Word, 3, 128>>(0, 3, 128);
    const auto old = scramble(tile);
    set_vector_mask(1, 0xAAAAAAAAAAAAAAAA);
    vector_dup(tile.data(), 5, 2, 1, 1, 16, 8);
    expect_tile(tile, [&](int row, int col) {
      return row != 1 && (col == 64 || (col < 64 && col % 2 == 1)) ? 5 : old(row, col);
    });
    put(tile, old.values);
    set_mask_count();
    set_vector_mask(0, 150);
    vector_dup(tile.data(), 6, 0, 1, 1, 8, 8);
    expect_tile(tile, [&](int row, int col) { return row * 128 + col < 150 ? 6 : old(row, col); });
  });
}

}  // namespace
}  // namespace tilehost::testing
