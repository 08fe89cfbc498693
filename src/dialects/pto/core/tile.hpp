// A typed, two-dimensional view of an on-chip buffer.
#pragma once

#include <cstddef>

#include "tilehost/device/shortcuts.hpp"
#include "tilehost/dialects/ascend/cce.hpp"
#include "tilehost/dialects/pto/core/constants.hpp"
#include "tilehost/dialects/pto/core/descriptors.hpp"

namespace tilehost::pto {

// How float matmul inputs are narrowed to TF32: a RoundMode, or 0 for not at all.
void set_matmul_rounding(int mode);

// A box's extent along the axis whose elements are adjacent; the other extent is 16.
constexpr int box_width(int fractal_bytes, std::size_t element_size) {
  if (fractal_bytes == TileConfig::fractalCSize) return TileConfig::fixedColSize;
  if (fractal_bytes == TileConfig::fractalMxSize) return TileConfig::fixedMxColSize;
  return static_cast<int>(TileConfig::alignedSize / element_size);
}

// The same storage, for a tile whose contiguous axis counts 4-bit values: here it counts their bytes.
constexpr TileLayout in_pairs(TileLayout layout) {
  std::int32_t& extent = layout.rows_contiguous() ? layout.cols : layout.rows;
  extent = (extent + 1) / 2;
  return layout;
}

// Only the unified buffer can be dereferenced; any other pointer is its offset.
template <TileType Loc, typename Pointer>
PTO_INLINE Pointer pointer_to(std::uint32_t address) {
  if constexpr (Loc == TileType::Vec)
    return static_cast<Pointer>(ascend::unified_pointer(address));
  else
    return (Pointer)std::uint64_t{address};
}

}  // namespace tilehost::pto

namespace pto {

template <TileType Loc, typename T>
struct MemoryQualifier {
  using type = std::conditional_t<Loc == TileType::Bias || Loc == TileType::Ctrl, std::uint64_t, T*>;
};

template <TileType Location, typename Element, int RowCount, int ColCount, BLayout Order = BLayout::RowMajor,
          int ValidRows = RowCount, int ValidCols = ColCount, SLayout BoxOrder = SLayout::NoneBox,
          int BoxBytes = TileConfig::fractalABSize, auto Pad = PadValue::Null, CompactMode Packing = CompactMode::Null>
struct Tile {
  using DType = Element;
  using TileDType = typename MemoryQualifier<Location, Element>::type;

  static constexpr TileType Loc = Location;
  static constexpr int Rows = RowCount;
  static constexpr int Cols = ColCount;
  static constexpr int Numel = Rows * Cols;
  static constexpr int ValidRow = ValidRows;
  static constexpr int ValidCol = ValidCols;
  static constexpr BLayout BFractal = Order;
  static constexpr SLayout SFractal = BoxOrder;
  static constexpr int SFractalSize = BoxBytes;
  static constexpr auto PadVal = Pad;
  static constexpr CompactMode Compact = Packing;

  static constexpr bool isRowMajor = Order == BLayout::RowMajor;
  static constexpr bool isBoxedLayout = BoxOrder != SLayout::NoneBox;
  static constexpr bool isInnerRowMajor = BoxOrder == SLayout::RowMajor;
  static constexpr bool isInnerColMajor = BoxOrder == SLayout::ColMajor;
  static constexpr int RowStride = isRowMajor ? Cols : 1;
  static constexpr int ColStride = isRowMajor ? 1 : Rows;
  static constexpr int InnerRows = !isBoxedLayout    ? 1
                                   : isInnerRowMajor ? 16
                                                     : detail::box_width(BoxBytes, sizeof(Element));
  static constexpr int InnerCols = !isBoxedLayout    ? 1
                                   : isInnerColMajor ? 16
                                                     : detail::box_width(BoxBytes, sizeof(Element));
  static constexpr int InnerNumel = InnerRows * InnerCols;

  static_assert(Rows > 0 && Cols > 0, "Tile: rows and columns must be positive");
  static_assert(ValidRow <= Rows && ValidCol <= Cols, "Tile: the valid region must fit inside the tile");
  static_assert(BoxBytes == 32 || BoxBytes == 512 || BoxBytes == 1024, "Tile: a fractal has 32, 512 or 1024 bytes");
  static_assert(isBoxedLayout || (isRowMajor ? Cols : Rows) * sizeof(Element) % 32 == 0,
                "Tile: a row (a column, if column-major) must be a multiple of 32 bytes");
  static_assert(Cols % InnerCols == 0, "Tile: the columns must fill whole fractals");
  static_assert(Rows % InnerRows == 0 || Rows == 1 || Loc == TileType::Vec || BoxBytes == TileConfig::fractalMxSize,
                "Tile: the rows must fill whole fractals");

  static constexpr detail::TileLayout kLayout = {detail::space_of(Loc),
                                                 detail::dtype_of<Element>(),
                                                 isRowMajor,
                                                 BoxOrder,
                                                 Packing,
                                                 Rows,
                                                 Cols,
                                                 InnerRows,
                                                 InnerCols,
                                                 static_cast<PadValue>(Pad)};
  static constexpr detail::TileLayout kPairLayout = detail::in_pairs(kLayout);

  // A dynamic extent that was never given is the whole tile's.
  unsigned RowMaskInternal = Rows;
  unsigned ColMaskInternal = Cols;

  PTO_INLINE Tile() = default;
  PTO_INLINE Tile(const Tile&) = default;
  // Kernels assign a fresh tile to change the valid shape, and expect the address to stay.
  PTO_INLINE Tile& operator=(const Tile& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    RowMaskInternal = other.RowMaskInternal;
    ColMaskInternal = other.ColMaskInternal;
    k_aligned_ = other.k_aligned_;
    if (other.address_ != detail::TileRef::kUnassigned) address_ = other.address_;
    return *this;
  }
  template <bool Both = (ValidRow == DYNAMIC && ValidCol == DYNAMIC), std::enable_if_t<Both, int> = 0>
  PTO_INLINE Tile(unsigned rows, unsigned cols) : RowMaskInternal(rows), ColMaskInternal(cols) {}
  template <bool One = ((ValidRow == DYNAMIC) != (ValidCol == DYNAMIC)), std::enable_if_t<One, int> = 0>
  PTO_INLINE Tile(unsigned extent) : RowMaskInternal(extent), ColMaskInternal(extent) {}

  template <int Fixed = ValidRow, std::enable_if_t<Fixed != DYNAMIC, int> = 0>
  PTO_INLINE static constexpr unsigned GetValidRow() {
    return Fixed;
  }
  template <int Fixed = ValidRow, std::enable_if_t<Fixed == DYNAMIC, int> = 0>
  PTO_INLINE unsigned GetValidRow() const {
    return RowMaskInternal;
  }
  template <int Fixed = ValidCol, std::enable_if_t<Fixed != DYNAMIC, int> = 0>
  PTO_INLINE static constexpr unsigned GetValidCol() {
    return Fixed;
  }
  template <int Fixed = ValidCol, std::enable_if_t<Fixed == DYNAMIC, int> = 0>
  PTO_INLINE unsigned GetValidCol() const {
    return ColMaskInternal;
  }

  PTO_INLINE void SetValidRow(unsigned rows) {
    static_assert(ValidRow == DYNAMIC, "SetValidRow: the tile's valid rows must be DYNAMIC");
    RowMaskInternal = rows;
  }
  PTO_INLINE void SetValidCol(unsigned cols) {
    static_assert(ValidCol == DYNAMIC, "SetValidCol: the tile's valid columns must be DYNAMIC");
    ColMaskInternal = cols;
  }
  PTO_INLINE void SetValidShape(unsigned rows, unsigned cols) {
    SetValidRow(rows);
    SetValidCol(cols);
  }

  PTO_INLINE Element GetValue(std::uint32_t index) const {
    static_assert(Loc == TileType::Vec, "GetValue: scalar code can only read a Vec tile");
    const std::uint64_t offset = address_ + std::uint64_t{index} * sizeof(Element);
    return detail::from_bits<Element>(tilehost::device::is_unified_readable_at(offset)
                                          ? tilehost::device::load_unified<tilehost::ascend::BitsOf<Element>>(offset)
                                          : detail::read_element(address_, index, sizeof(Element)));
  }
  PTO_INLINE void SetValue(std::uint32_t index, Element value) const {
    static_assert(Loc == TileType::Vec, "SetValue: scalar code can only write a Vec tile");
    const std::uint64_t offset = address_ + std::uint64_t{index} * sizeof(Element);
    if (tilehost::device::is_unified_open_at(offset)) {
      return tilehost::device::store_unified<tilehost::ascend::BitsOf<Element>>(offset, detail::bits_of(value));
    }
    detail::write_element(address_, index, sizeof(Element), detail::bits_of(value));
  }

  PTO_INLINE bool GetKAligned() const { return k_aligned_; }
  PTO_INLINE void SetKAligned(bool aligned) { k_aligned_ = aligned; }

  // These change the core's matmul mode, not the tile.
  void SetMadTF32Mode(RoundMode mode = RoundMode::CAST_ROUND) const {
    detail::set_matmul_rounding(static_cast<int>(mode));
  }
  void ResetMadMode() const { detail::set_matmul_rounding(0); }

  PTO_INLINE TileDType data() const { return detail::pointer_to<Loc, TileDType>(address_); }
  PTO_INLINE std::uint32_t address() const { return address_; }
  PTO_INLINE void bind(std::uint32_t address) { address_ = address; }

  PTO_INLINE detail::TileRef ref() const { return {&kLayout, address_, GetValidRow(), GetValidCol()}; }
  // For instructions in which a 4-bit tile's shape counts values, not bytes. The same as ref() for other types.
  PTO_INLINE detail::TileRef pair_ref() const {
    if constexpr (!tilehost::numeric::is_packed_pair(kLayout.type))
      return ref();
    else if constexpr (kLayout.rows_contiguous())
      return {&kPairLayout, address_, GetValidRow(), (GetValidCol() + 1) / 2};
    else
      return {&kPairLayout, address_, (GetValidRow() + 1) / 2, GetValidCol()};
  }

 private:
  std::uint32_t address_ = detail::TileRef::kUnassigned;
  bool k_aligned_ = false;
};

template <typename T>
struct is_tile : std::false_type {};
template <TileType Loc, typename T, int R, int C, BLayout B, int VR, int VC, SLayout S, int Bytes, auto Pad,
          CompactMode M>
struct is_tile<Tile<Loc, T, R, C, B, VR, VC, S, Bytes, Pad, M>> : std::true_type {};
template <typename T>
constexpr bool is_tile_data_v = is_tile<T>::value;

template <typename T, bool = is_tile_data_v<T>>
constexpr bool is_boxed_tile = false;
template <typename T>
inline constexpr bool is_boxed_tile<T, true> = T::isBoxedLayout;
template <typename T>
constexpr bool is_boxed_data_v = is_boxed_tile<T>;

template <typename T>
using is_Nz_layout = std::bool_constant<!T::isRowMajor && T::isInnerRowMajor>;
template <typename T>
using is_Zn_layout = std::bool_constant<T::isRowMajor && T::isInnerColMajor>;
template <typename T>
using is_Zz_layout = std::bool_constant<T::isRowMajor && T::isInnerRowMajor>;

template <typename T>
constexpr TileLayoutCustom GetTileLayoutCustom() {
  if (!T::isBoxedLayout) return T::isRowMajor ? TileLayoutCustom::ND : TileLayoutCustom::DN;
  if (T::SFractalSize != TileConfig::fractalABSize) return TileLayoutCustom::NONE;
  if (T::isRowMajor) return T::isInnerRowMajor ? TileLayoutCustom::ZZ : TileLayoutCustom::ZN;
  return T::isInnerRowMajor ? TileLayoutCustom::NZ : TileLayoutCustom::NONE;
}

// In elements.
template <typename T>
std::size_t GetTileOffset(int row, int col) {
  return detail::address_in({&T::kLayout, 0, T::Rows, T::Cols}, row, col) / sizeof(typename T::DType);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TILEHOST_TILE_ALIASES(name, location, order, box_order, box_bytes)                                          \
  template <typename T, int Rows, int Cols, int ValidRows = Rows, int ValidCols = Cols>                             \
  using name = Tile<TileType::location, T, Rows, Cols, order, ValidRows, ValidCols, SLayout::box_order, box_bytes>; \
  template <typename T, int Rows, int Cols, int ValidRows = Rows, int ValidCols = Cols>                             \
  using name##Compact = Tile<TileType::location, T, Rows, Cols, order, ValidRows, ValidCols, SLayout::box_order,    \
                             box_bytes, PadValue::Null, CompactMode::Normal>
// NOLINTEND(bugprone-macro-parentheses)

TILEHOST_TILE_ALIASES(TileLeft, Left, detail::kIsA5 ? BLayout::ColMajor : BLayout::RowMajor, RowMajor, 512);
TILEHOST_TILE_ALIASES(TileRight, Right, BLayout::RowMajor, ColMajor, 512);
TILEHOST_TILE_ALIASES(TileAcc, Acc, BLayout::ColMajor, RowMajor, 1024);
TILEHOST_TILE_ALIASES(TileLeftScale, ScaleLeft, BLayout::RowMajor, RowMajor, 32);
TILEHOST_TILE_ALIASES(TileRightScale, ScaleRight, BLayout::ColMajor, ColMajor, 32);
#undef TILEHOST_TILE_ALIASES

}  // namespace pto
