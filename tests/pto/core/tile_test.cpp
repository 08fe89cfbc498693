#include <gmock/gmock.h>

#include "pto/support.hpp"

using namespace pto;
using namespace tilehost::testing;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

namespace {

// Boxes in the tile's order, then elements in the box's order.
template <typename T>
void expect_boxed_offsets() {
  for (int row = 0; row < T::Rows; ++row) {
    for (int col = 0; col < T::Cols; ++col) {
      const int down = row / T::InnerRows, across = col / T::InnerCols;
      const int i = row % T::InnerRows, j = col % T::InnerCols;
      const int box =
          T::isRowMajor ? down * (T::Cols / T::InnerCols) + across : across * (T::Rows / T::InnerRows) + down;
      const int inside = T::isInnerColMajor ? j * T::InnerRows + i : i * T::InnerCols + j;
      ASSERT_EQ(GetTileOffset<T>(row, col), box * T::InnerNumel + inside) << row << ", " << col;
    }
  }
}

TEST(Tile, EveryLayoutPlacesElementsBoxByBox) {
  expect_boxed_offsets<Tile<TileType::Vec, float, 3, 8>>();
  expect_boxed_offsets<Tile<TileType::Vec, half, 16, 3, BLayout::ColMajor>>();
  expect_boxed_offsets<TileLeft<half, 32, 48>>();
  expect_boxed_offsets<TileRight<int8_t, 64, 48>>();
  expect_boxed_offsets<TileAcc<float, 48, 32>>();
  expect_boxed_offsets<Tile<TileType::Mat, float, 32, 24, BLayout::ColMajor, 32, 24, SLayout::RowMajor>>();
  expect_boxed_offsets<TileLeftScale<float8_e8m0_t, 32, 6>>();
  expect_boxed_offsets<TileRightScale<float8_e8m0_t, 6, 32>>();
}

TEST(Tile, CompactFractalsFollowTheValidShape) {
  EXPECT_EQ(detail::axes_of(TileAccCompact<float, 64, 32, 20, 32>().ref()).cols.offset(16), 32 * 16 * 4);
  EXPECT_EQ(detail::axes_of(TileAcc<float, 64, 32, 20, 32>().ref()).cols.offset(16), 64 * 16 * 4);
}

TEST(Tile, ViewsShareStorageWithScalarCode) {
  run_pto([] {
    auto whole = placed<Tile<TileType::Vec, int32_t, 4, 16>>(64);
    Tile<TileType::Vec, int32_t, 1, 64> flat;
    VecTile<int32_t, 4, 16> part(2, 8), by_pointer(1, 8);
    TRESHAPE(flat, whole);
    TSUBVIEW(part, whole, 1, 8);
    TASSIGN(by_pointer, reinterpret_cast<uint64_t>(whole.data()) + 96);
    flat.SetValue(24, -7);
    EXPECT_EQ(part.GetValue(0), -7);
    EXPECT_EQ(by_pointer.GetValue(0), -7);
    EXPECT_EQ(whole.data()[24], -7);
    EXPECT_EQ(static_cast<uint32_t>(reinterpret_cast<uint64_t>(whole.data())), 64U);
  });
}

TEST(Tile, UseWithoutAnAddressIsReported) {
  const Findings findings;
  launch(detail::kArch, [] { Tile<TileType::Vec, float, 1, 8>().SetValue(0, 1); });
  EXPECT_THAT(findings.errors(), ElementsAre(HasSubstr("before TASSIGN")));
}

TEST(Tile, AHugeAddressStaysOutOfBounds) {
  expect_stop([] { launch(detail::kArch, [] { placed<Tile<TileType::Vec, float, 1, 8>>(1U << 24).SetValue(0, 1); }); },
              "out-of-bounds");
}

TEST(Tile, PadValuesAreEachTypesExtremes) {
  EXPECT_EQ((PadValueMap<half, PadValue::Min>::value), 0xfc00U);
  EXPECT_EQ((PadValueMap<int8_t, PadValue::Min>::value), 0x80U);
  EXPECT_EQ((PadValueMap<uint16_t, PadValue::Max>::value), 0xffffU);
  EXPECT_EQ((PadValueMap<float, PadValueCustom(-1.0F)>::value), 0xbf800000U);
  EXPECT_EQ((PadValueMap<int16_t, PadCustom<-2>>::value), 0xfffeU);
}

TEST(GlobalTensor, DynamicDimensionsTakeTheirValuesInOrder) {
  using Extents = Shape<1, DYNAMIC, 3, DYNAMIC, 5>;
  EXPECT_THAT(Extents(2, 4).shape, ElementsAre(1, 2, 3, 4, 5));
  EXPECT_THAT(Extents(9, 2, 9, 4, 9).shape, ElementsAre(1, 2, 3, 4, 5));
  GlobalTensor<float, Extents, Stride<>> tensor(nullptr, {2, 4});
  tensor.SetShape<3, 1>(7, 6);
  EXPECT_THAT(tensor.ref().shape, ElementsAre(1, 6, 3, 7, 5));
  EXPECT_THAT(tensor.ref().stride, ElementsAre(1, 1, 1, 1, 1));
}

TEST(GlobalTensor, MatrixHelpersSpellOutFractals) {
  EXPECT_THAT((TileShape2D<half, DYNAMIC, DYNAMIC, Layout::NZ>(32, 48).shape), ElementsAre(1, 3, 2, 16, 16));
  EXPECT_THAT((BaseShape2D<half, 32, 48, Layout::NZ>().stride), ElementsAre(1536, 512, 256, 16, 1));
  EXPECT_THAT((BaseShape2D<float, DYNAMIC, 8, Layout::DN>(4, 8).stride), ElementsAre(32, 32, 32, 1, 4));
}

TEST(ConvTile, TakesItsDynamicExtents) {
  const ConvTile<TileType::Mat, half, 512, Layout::NC1HWC0, ConvTileShape<1, DYNAMIC, 4, DYNAMIC, 16>> tile(2, 3);
  EXPECT_THAT(tile.ref().shape, ElementsAre(1, 2, 4, 3, 16, 0));
}

}  // namespace
