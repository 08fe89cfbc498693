// Scalar definitions of the indexed instructions, run for the chip that the including file is compiled for.
#pragma once

#include <algorithm>
#include <pto/pto-inst.hpp>

#include "pto/support.hpp"

namespace pto {
inline namespace TILEHOST_PTO_CHIP {

using namespace tilehost::testing;

// A tile of random bits, and a copy of them.
template <typename Tile>
struct Filled {
  Tile tile;
  std::vector<typename Tile::DType> values;

  Filled(std::uint32_t address, int rows, int cols)
      : Filled(address, rows, cols, random_bits<typename Tile::DType>(Tile::Numel, address)) {}
  Filled(std::uint32_t address, int rows, int cols, std::vector<typename Tile::DType> start)
      : tile(placed<Tile>(address, rows, cols)), values(std::move(start)) {
    put(tile, values);
  }

  auto& at(int row, int col) { return values[row * Tile::Cols + col]; }
  void expect_match() const { EXPECT_EQ(bit_patterns(get(tile)), bit_patterns(values)); }
};

template <typename T, typename Index>
void check_gather() {
  run_pto([] {
    Filled<VecTile<T, 4, 320>> dst(0, 3, 300), src(0x4000, 4, 320);
    Filled<VecTile<Index, 4, 320>> indices(0x8000, 3, 300, random_integers<Index>(1280, 0, 1279, 1)),
        tmp(0xc000, 3, 300);
    TGATHER(dst.tile, src.tile, indices.tile, tmp.tile);
    for (int i = 0; i < 900; ++i) dst.at(i / 300, i % 300) = src.values[indices.at(i / 300, i % 300)];
    dst.expect_match();
  });
}

template <typename T, typename Index>
void check_scatter() {
  run_pto([] {
    Filled<VecTile<T, 4, 32>> dst(0, 4, 32), src(0x4000, 3, 21);
    Filled<VecTile<Index, 4, 32>> indices(0x8000, 3, 21, random_integers<Index>(128, 0, 127, 1));
    TSCATTER(dst.tile, src.tile, indices.tile);
    dst.values.assign(128, T{});
    for (int i = 0; i < 63; ++i) dst.values[indices.at(i / 21, i % 21)] = src.at(i / 21, i % 21);
    dst.expect_match();
  });
}

template <typename T, MaskPattern Pattern>
void check_pattern(int period, int phase) {
  run_pto([=] {
    using Tile = VecTile<T, 8, 64>;
    Filled<Tile> dst(0, 8, 64), src(0x4000, 8, 48), small(0x8000, 2, 13);
    TGATHER<Tile, Tile, Pattern>(dst.tile, src.tile);
    const int kept = 48 / period, pitch = sizeof(T) == 8 ? 64 / period : kept;
    for (int i = 0; i < 8 * kept; ++i)
      dst.values[i / kept * pitch + i % kept] = src.at(i / kept, i % kept * period + phase);
    dst.expect_match();
    TGATHER<Tile, Tile, Pattern, GatherAxis::GATHER_COL>(dst.tile, src.tile);
    for (int i = 0; i < 8 / period * 48; ++i) dst.at(i / 48, i % 48) = src.at(i / 48 * period + phase, i % 48);
    dst.expect_match();

    TSCATTER<Pattern>(dst.tile, small.tile);
    if (period > 1) dst.values.assign(512, T{});
    for (int i = 0; i < 26; ++i) dst.at(i / 13, i % 13 * period + phase) = small.at(i / 13, i % 13);
    dst.expect_match();
    TSCATTER<Pattern, ScatterAxis::SCATTER_COL>(dst.tile, small.tile);
    if (period > 1) dst.values.assign(512, T{});
    for (int i = 0; i < 26; ++i) dst.at(i / 13 * period + phase, i % 13) = small.at(i / 13, i % 13);
    dst.expect_match();
  });
}

template <typename T, CmpMode Mode>
void check_matches() {
  run_pto([] {
    using Words = VecTile<uint32_t, 4, 64>;
    Filled<VecTile<T, 4, 128>> src(0, 3, 100, random_integers<T>(512, 0, 9, 1));
    Filled<Words> dst(0x2000, 3, 64), limits(0x3000, 1, 3, random_integers<uint32_t>(256, 5, 8, 2)),
        counts(0x4000, 1, 3), tmp(0x5000, 4, 64);
    TGATHER<Words, decltype(src.tile), Words, Words, Words, Mode>(dst.tile, src.tile, limits.tile, counts.tile,
                                                                  tmp.tile, 1000);
    for (int row = 0; row < 3; ++row) {
      int found = 0;
      for (int col = 0; col < 100; ++col) {
        const auto value = static_cast<uint32_t>(static_cast<float>(src.at(row, col)));
        if (Mode == CmpMode::GT ? value > limits.values[row] : value == limits.values[row])
          dst.at(row, found++) = 1000 + row * 128 + col;
      }
      counts.values[row] = found;
    }
    dst.expect_match();
    counts.expect_match();
  });
}

// A table of 32 rows of 64, in rows or in fractals.
template <typename T, bool Fractal>
struct Table {
  static constexpr Layout kLayout = Fractal ? Layout::NZ : Layout::ND;
  static constexpr int kWidth = 32 / sizeof(T);
  using Tensor = GlobalTensor<T, TileShape2D<T, 32, 64, kLayout>, BaseShape2D<T, 32, 64, kLayout>, kLayout>;
  using Values = Tile<TileType::Vec, T, 16, 64, Fractal ? BLayout::ColMajor : BLayout::RowMajor, DYNAMIC, DYNAMIC,
                      Fractal ? SLayout::RowMajor : SLayout::NoneBox>;

  std::vector<T> values = random_integers<T>(2048, 0, 9, 3);
  DeviceArray<T> device{values};

  // Null for an index that the policy drops.
  T* find(int index, int col, Coalesce unit, bool clamp, bool wrap) {
    const uint32_t capacity = unit == Coalesce::Row ? 32 : 2048;
    uint32_t entry = index;
    if (entry >= capacity && !clamp && !wrap) return nullptr;
    entry = clamp ? std::min(entry, capacity - 1) : entry % capacity;
    const int i = unit == Coalesce::Row ? entry : entry / 64, j = unit == Coalesce::Row ? col : entry % 64;
    return &values[Fractal ? (j / kWidth * 32 + i) * kWidth + j % kWidth : i * 64 + j];
  }
};

inline std::vector<int32_t> stray_indices(Coalesce unit) {
  return random_integers<int32_t>(1024, -3, unit == Coalesce::Row ? 40 : 2500, 4);
}

template <typename T, Coalesce Unit, GatherOOB Stray, bool Fractal = false>
void check_table_gather() {
  Table<T, Fractal> table;
  run_pto([&] {
    typename Table<T, Fractal>::Tensor tensor(table.device.data());
    Filled<typename Table<T, Fractal>::Values> dst(0, 13, 50);
    Filled<VecTile<int32_t, 16, 64>> indices(0x4000, 13, 50, stray_indices(Unit));
    MGATHER<Unit, Stray>(dst.tile, tensor, indices.tile);
    for (int i = 0; i < 650; ++i) {
      const int index = Unit == Coalesce::Row ? indices.values[i / 50] : indices.at(i / 50, i % 50);
      const T* entry = table.find(index, i % 50, Unit, Stray == GatherOOB::Clamp, Stray == GatherOOB::Wrap);
      dst.at(i / 50, i % 50) = entry != nullptr ? *entry : T{};
    }
    dst.expect_match();
  });
}

template <typename T, Coalesce Unit, ScatterAtomicOp Atomic, ScatterOOB Stray, bool Fractal = false>
void check_table_scatter() {
  Table<T, Fractal> table;
  run_pto([&] {
    typename Table<T, Fractal>::Tensor tensor(table.device.data());
    Filled<typename Table<T, Fractal>::Values> src(0, 13, 50, random_integers<T>(1024, 0, 9, 5));
    Filled<VecTile<int32_t, 16, 64>> indices(0x4000, 13, 50, stray_indices(Unit));
    MSCATTER<Unit, Atomic, Stray>(tensor, src.tile, indices.tile);
    for (int i = 0; i < 650; ++i) {
      const int index = Unit == Coalesce::Row ? indices.values[i / 50] : indices.at(i / 50, i % 50);
      T* entry = table.find(index, i % 50, Unit, Stray == ScatterOOB::Clamp, Stray == ScatterOOB::Wrap);
      if (entry == nullptr) continue;
      const auto old = static_cast<float>(*entry), value = static_cast<float>(src.at(i / 50, i % 50));
      const float results[] = {value, old + value, std::max(old, value), std::min(old, value)};
      *entry = static_cast<T>(results[static_cast<int>(Atomic)]);
    }
  });
  EXPECT_EQ(bit_patterns(table.device.download()), bit_patterns(table.values));
}

template <typename T, int Upper>
void check_triangle() {
  for (const int diagonal : {-9, -2, 0, 3, 40, INT32_MAX}) {
    run_pto([=] {
      Filled<VecTile<T, 8, 32>> dst(0, 7, 20);
      TTRI<decltype(dst.tile), Upper>(dst.tile, diagonal);
      for (int i = 0; i < 140; ++i)
        dst.at(i / 20, i % 20) = static_cast<T>(int{Upper ? i % 20 - i / 20 >= diagonal : i % 20 - i / 20 <= diagonal});
      dst.expect_match();
    });
  }
}

template <typename T>
void check_sequence() {
  run_pto([] {
    using Row = VecTile<T, 1, 64>;
    Filled<Row> dst(0, 1, 50);
    auto tmp = placed<VecTile<float, 1, 512>>(0x1000, 1, 512);
    TCI<Row, T, 0>(dst.tile, static_cast<T>(7));
    for (int k = 0; k < 50; ++k) dst.values[k] = static_cast<T>(7 + k);
    dst.expect_match();
    TCI<Row, decltype(tmp), T, 1>(dst.tile, static_cast<T>(7), tmp);
    for (int k = 0; k < 50; ++k) dst.values[k] = static_cast<T>(7 - k);
    dst.expect_match();
  });
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
