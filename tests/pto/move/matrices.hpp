// Tile and tensor types for the move tests, and comparison with a definition given element by element.
#pragma once

#include "pto/support.hpp"
#include "tilehost/dialects/ascend/cce.hpp"
#include "tilehost/dialects/pto/move/instructions.hpp"

namespace tilehost::testing {

using namespace ::pto;

template <TileType Where, typename T, int Rows, int Cols, PadValue Pad = PadValue::Null>
using Nd = Tile<Where, T, Rows, Cols, BLayout::RowMajor, DYNAMIC, DYNAMIC, SLayout::NoneBox, 512, Pad>;
template <TileType Where, typename T, int Rows, int Cols>
using Dn = Tile<Where, T, Rows, Cols, BLayout::ColMajor, DYNAMIC, DYNAMIC>;
template <TileType Where, typename T, int Rows, int Cols, CompactMode Mode = CompactMode::Null>
using Nz =
    Tile<Where, T, Rows, Cols, BLayout::ColMajor, DYNAMIC, DYNAMIC, SLayout::RowMajor, 512, PadValue::Null, Mode>;
template <TileType Where, typename T, int Rows, int Cols>
using Zn = Tile<Where, T, Rows, Cols, BLayout::RowMajor, DYNAMIC, DYNAMIC, SLayout::ColMajor>;

inline constexpr TileType kVec = TileType::Vec;
inline constexpr TileType kMat = TileType::Mat;
using Byte = std::uint8_t;
using Word = std::uint16_t;

using AnyShape = Shape<DYNAMIC, DYNAMIC, DYNAMIC, DYNAMIC, DYNAMIC>;
using AnyStride = Stride<DYNAMIC, DYNAMIC, DYNAMIC, DYNAMIC, DYNAMIC>;
template <typename T, Layout Order = Layout::ND>
using Tensor = GlobalTensor<T, AnyShape, AnyStride, Order>;

template <typename T>
struct Matrix {
  std::vector<T> values;
  int cols;

  T operator()(int row, int col) const { return values.at(row * cols + col); }
};

// Fills the whole tile with random bits.
template <typename Tile>
Matrix<typename Tile::DType> scramble(const Tile& tile) {
  Matrix<typename Tile::DType> matrix = {random_bits<typename Tile::DType>(Tile::Numel, tile.address() + Tile::Numel),
                                         Tile::Cols};
  put(tile, matrix.values);
  return matrix;
}

template <typename T, typename Definition>
void expect_values(const std::vector<T>& values, int cols, const Definition& definition) {
  for (int at = 0; at < static_cast<int>(values.size()); ++at) {
    const T expected = definition(at / cols, at % cols);
    ASSERT_EQ(pto::bits_of(values[at]), pto::bits_of(expected)) << "row " << at / cols << ", column " << at % cols;
  }
}

// Over the tile's whole capacity, so that a write outside the valid region shows.
template <typename Tile, typename Definition>
void expect_tile(const Tile& tile, const Definition& definition) {
  expect_values(get(tile), Tile::Cols, definition);
}

// The first Rows by Cols elements at a tile's address, in storage order.
template <typename T, int Rows, int Cols, typename Placed>
auto storage_of(const Placed& tile) {
  return placed<Tile<Placed::Loc, T, Rows, Cols>>(tile.address());
}

template <typename Conv>
Conv conv_at(std::uint32_t address) {
  Conv tile;
  TASSIGN(tile, address);
  return tile;
}

// A 4-bit value of bytes that hold two each.
inline int nibble(const std::vector<Byte>& bytes, int index) { return bytes.at(index / 2) >> index % 2 * 4 & 15; }

}  // namespace tilehost::testing
