// Gathers, scatters, sorts and generators. Only the pattern forms and the fills are held to the cost of a copy.
#define __NPU_ARCH__ 3101
#include "sweep.hpp"
#include "tilehost/dialects/pto/index/instructions.hpp"

namespace {

using namespace pto;
using detail::kArch;
using sweep::bytes;
using sweep::in_slot;
using sweep::kNoLimit;
using sweep::Row;
using sweep::Size;
using sweep::Timer;
using sweep::vec;

template <typename T, int Count>
using Line = Tile<TileType::Vec, T, 1, Count>;

// Multiples of `step`, in no order, below `count * step`.
template <typename Indices>
Indices shuffled(Indices tile, std::uint32_t count, std::uint32_t step = 1) {
  for (std::uint32_t i = 0; i < Indices::Numel; ++i) tile.SetValue(i, (i * 2654435761U >> 12) % count * step);
  return tile;
}

template <bool Gathers>
constexpr auto kByIndex = [](auto size, Timer& timer) {
  auto dst = vec<float>(size, 0), src = vec<float>(size, 1);
  auto indices = shuffled(vec<std::uint32_t>(size, 2), src.Numel);
  timer.run(bytes(dst, src, indices),
            [&] { Gathers ? TGATHER(dst, src, indices, indices) : TSCATTER(dst, src, indices); });
};

template <typename T, MaskPattern Pattern, bool Gathers>
constexpr auto kByPattern = []<int Rows, int Cols>(Size<Rows, Cols> size, Timer& timer) {
  auto wide = vec<T>(size, 0);
  auto narrow =
      in_slot<Tile<TileType::Vec, T, Rows, Cols, BLayout::RowMajor, Rows, Cols / GetTimesByMask<Pattern>()>>(1);
  timer.run(bytes(wide, narrow), [&] {
    Gathers ? TGATHER<decltype(narrow), decltype(wide), Pattern>(narrow, wide) : TSCATTER<Pattern>(wide, narrow);
  });
};

constexpr auto kMatches = [](auto size, Timer& timer) {
  auto src = shuffled(vec<std::uint32_t>(size, 0), 64);
  using Words = decltype(src);
  auto dst = in_slot<Words>(1), limits = shuffled(in_slot<Words>(2), 64), counts = in_slot<Words>(3);
  timer.run(bytes(src),
            [&] { TGATHER<Words, Words, Words, Words, Words, CmpMode::EQ>(dst, src, limits, counts, counts, 0); });
};

constexpr auto kBlocks = []<int Rows, int Cols>(Size<Rows, Cols>, Timer& timer) {
  constexpr int kCount = Rows * Cols;
  auto dst = in_slot<Line<float, kCount>>(0), src = in_slot<Line<float, kCount>>(1);
  auto offsets = shuffled(in_slot<Line<std::uint32_t, kCount / 8>>(2), kCount / 8, 32);
  timer.run(bytes(dst, src, offsets), [&] { TGATHERB(dst, src, offsets); });
};

template <Coalesce Unit, bool Gathers>
constexpr auto kTable = []<int Rows, int Cols>(Size<Rows, Cols> size, Timer& timer) {
  GlobalTensor<float, TileShape2D<float, Rows, Cols>, BaseShape2D<float, Rows, Cols>> table(
      timer.global<float>(Rows * Cols));
  auto values = vec<float>(size, 0);
  auto indices = shuffled(vec<std::uint32_t>(size, 1), Unit == Coalesce::Row ? Rows : Rows * Cols);
  timer.run((Unit == Coalesce::Row ? 2 : 3) * bytes(values),
            [&] { Gathers ? MGATHER<Unit>(values, table, indices) : MSCATTER<Unit>(table, values, indices); });
};

template <bool Merges>
constexpr auto kSort = []<int Rows, int Cols>(Size<Rows, Cols>, Timer& timer) {
  constexpr int kCount = Rows * Cols / 2;
  auto keys = shuffled(in_slot<Line<float, kCount>>(0), 1 << 16);
  auto indices = in_slot<Line<std::uint32_t, kCount>>(1);
  auto runs = in_slot<Line<float, 2 * kCount>>(2), merged = in_slot<Line<float, 2 * kCount>>(3);
  TSORT32(runs, keys, indices);
  timer.run(2 * bytes(runs), [&] { Merges ? TMRGSORT(merged, runs, 64) : TSORT32(runs, keys, indices); });
};

constexpr auto kSequence = []<int Rows, int Cols>(Size<Rows, Cols>, Timer& timer) {
  auto dst = in_slot<Line<std::int32_t, Rows * Cols>>(0);
  timer.run(bytes(dst), [&] { TCI<decltype(dst), std::int32_t, 0>(dst, 5); });
};

constexpr auto kTriangle = [](auto size, Timer& timer) {
  auto dst = vec<float>(size, 0);
  timer.run(bytes(dst), [&] { TTRI<decltype(dst), 1>(dst, 1); });
};

constexpr auto kRandom = [](auto size, Timer& timer) {
  auto dst = vec<std::uint32_t>(size, 0);
  TRandomKey key = {1, 2};
  TRandomCounter counter = {};
  timer.run(bytes(dst), [&] { TRANDOM(dst, key, counter); });
};

constexpr auto kHistogram = []<int Rows, int Cols>(Size<Rows, Cols>, Timer& timer) {
  auto src = shuffled(in_slot<Line<std::uint16_t, Rows * Cols>>(0), 1 << 16);
  auto dst = in_slot<Line<std::uint32_t, 256>>(1);
  auto filter = in_slot<Line<std::uint8_t, 32>>(2);
  timer.run(bytes(dst, src), [&] { THISTOGRAM<HistByte::BYTE_1>(dst, src, filter); });
};

const Row kRows[] = {
    {"TGATHER/index/f32", kArch, kByIndex<true>, kNoLimit},
    {"TSCATTER/index/f32", kArch, kByIndex<false>, kNoLimit},
    {"TGATHER/P1010/f32", kArch, kByPattern<float, MaskPattern::P1010, true>},
    {"TGATHER/P0001/f16", kArch, kByPattern<half, MaskPattern::P0001, true>},
    {"TSCATTER/P1010/f32", kArch, kByPattern<float, MaskPattern::P1010, false>},
    {"TSCATTER/P0001/f16", kArch, kByPattern<half, MaskPattern::P0001, false>},
    {"TGATHER/compare/u32", kArch, kMatches, kNoLimit},
    {"TGATHERB/f32", kArch, kBlocks, kNoLimit},
    {"MGATHER/rows/f32", kArch, kTable<Coalesce::Row, true>},
    {"MSCATTER/rows/f32", kArch, kTable<Coalesce::Row, false>},
    {"MGATHER/elements/f32", kArch, kTable<Coalesce::Elem, true>, kNoLimit},
    {"MSCATTER/elements/f32", kArch, kTable<Coalesce::Elem, false>, kNoLimit},
    {"TSORT32/f32", kArch, kSort<false>, kNoLimit},
    {"TMRGSORT/f32", kArch, kSort<true>, kNoLimit},
    {"TCI/i32", kArch, kSequence},
    {"TTRI/f32", kArch, kTriangle},
    {"TRANDOM/u32", kArch, kRandom, kNoLimit},
    {"THISTOGRAM/u16", kArch, kHistogram, kNoLimit},
};

}  // namespace
