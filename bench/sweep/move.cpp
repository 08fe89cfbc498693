// Loads, stores and changes of layout.
#define __NPU_ARCH__ 3101
#include "sweep.hpp"
#include "tilehost/dialects/pto/move/instructions.hpp"

namespace {

using namespace pto;
using detail::kArch;
using sweep::bytes;
using sweep::in_slot;
using sweep::Row;
using sweep::Size;
using sweep::Timer;
using sweep::vec;

template <TileType Where, typename T, int Rows, int Cols>
using Nz = Tile<Where, T, Rows, Cols, BLayout::ColMajor, Rows, Cols, SLayout::RowMajor>;

// A window of a matrix whose lines are a little more than twice as long.
template <typename T, int Rows, int Cols, Layout Order = Layout::ND>
auto window(Timer& timer) {
  constexpr bool kRowMajor = Order == Layout::ND;
  constexpr int kPitch = 2 * (kRowMajor ? Cols : Rows) + 64;
  using Strides = Stride<1, 1, 1, kRowMajor ? kPitch : 1, kRowMajor ? 1 : kPitch>;
  return GlobalTensor<T, Shape<1, 1, 1, Rows, Cols>, Strides, Order>(timer.global<T>((Rows + Cols) * kPitch));
}

template <typename T>
constexpr auto kLoad = []<int Rows, int Cols>(Size<Rows, Cols> size, Timer& timer) {
  auto tile = vec<T>(size, 0);
  auto tensor = window<T, Rows, Cols>(timer);
  timer.run(bytes(tile, tile), [&] { TLOAD(tile, tensor); });
};

constexpr auto kPrefetch = []<int Rows, int Cols>(Size<Rows, Cols> size, Timer& timer) {
  auto tile = vec<float>(size, 0);
  auto tensor = window<float, Rows, Cols>(timer);
  timer.run(bytes(tile, tile), [&] { TPREFETCH(tile, tensor); });
};

template <typename T, Layout Order>
constexpr auto kLoadFractals = []<int Rows, int Cols>(Size<Rows, Cols>, Timer& timer) {
  auto tile = in_slot<Nz<TileType::Mat, T, Rows, Cols>>(0);
  auto tensor = window<T, Rows, Cols, Order>(timer);
  timer.run(bytes(tile, tile), [&] { TLOAD(tile, tensor); });
};

template <AtomicType Atomic>
constexpr auto kStore = []<int Rows, int Cols>(Size<Rows, Cols> size, Timer& timer) {
  auto tile = vec<float>(size, 0);
  auto tensor = window<float, Rows, Cols>(timer);
  timer.run(bytes(tile, tile), [&] { TSTORE<decltype(tile), decltype(tensor), Atomic>(tensor, tile); });
};

template <typename T, bool Right>
constexpr auto kFeed = []<int Rows, int Cols>(Size<Rows, Cols>, Timer& timer) {
  constexpr int kPerByte = tilehost::numeric::is_packed_pair(detail::dtype_of<T>()) ? 2 : 1;
  constexpr int kRows = 2 * Rows * kPerByte;
  auto to = in_slot<std::conditional_t<Right, TileRight<T, kRows, Cols * kPerByte>, TileLeft<T, kRows, Cols>>>(0);
  auto from = in_slot<Nz<TileType::Mat, T, kRows, Cols * kPerByte>>(0);
  timer.run(bytes(to, from) / kPerByte, [&] { TMOV(to, from); });
};

template <typename T>
constexpr auto kTranspose = []<int Rows, int Cols>(Size<Rows, Cols>, Timer& timer) {
  constexpr int kRows = sizeof(T) == 1 ? 2 * Rows : Rows;
  auto to = vec<T>(Size<Cols, kRows>(), 0), scratch = vec<T>(Size<Cols, kRows>(), 2);
  auto from = vec<T>(Size<kRows, Cols>(), 1);
  timer.run(bytes(to, from), [&] { TTRANS(to, from, scratch); });
};

constexpr auto kBlockChannels = []<int Rows, int Cols>(Size<Rows, Cols> size, Timer& timer) {
  auto to = in_slot<ConvTile<TileType::Vec, half, 0, Layout::NC1HWC0, ConvTileShape<1, Rows / 16, 4, Cols / 4, 16>>>(0);
  auto from = in_slot<ConvTile<TileType::Vec, half, 0, Layout::NCHW, ConvTileShape<1, Rows, 4, Cols / 4>>>(1);
  auto scratch = vec<half>(size, 2);
  timer.run(bytes(scratch, scratch), [&] { TTRANS(to, from, scratch); });
};

constexpr auto kCopy = [](auto size, Timer& timer) {
  auto to = vec<float>(size, 0), from = vec<float>(size, 1);
  timer.run(bytes(to, from), [&] { TMOV(to, from); });
};

constexpr auto kMakeNz = []<int Rows, int Cols>(Size<Rows, Cols> size, Timer& timer) {
  auto to = in_slot<Nz<TileType::Vec, half, Rows, Cols>>(0);
  auto from = vec<half>(size, 1);
  timer.run(bytes(to, from), [&] { TMOV(to, from); });
};

template <bool Insert>
constexpr auto kWindow = []<int Rows, int Cols>(Size<Rows, Cols> size, Timer& timer) {
  auto part = vec<half>(size, 0);
  auto whole = vec<half>(Size<Rows + 8, Cols + 32>(), 1);
  timer.run(bytes(part, part), [&] { Insert ? TINSERT(whole, part, 3, 16) : TEXTRACT(part, whole, 3, 16); });
};

constexpr auto kFill = [](auto size, Timer& timer) {
  auto tile = vec<float>(size, 0);
  timer.run(bytes(tile), [&] { TEXPANDS(tile, 1.5F); });
};

template <TFillPadMode Mode>
constexpr auto kPad = []<int Rows, int Cols>(Size<Rows, Cols>, Timer& timer) {
  auto to = in_slot<
      Tile<TileType::Vec, float, Rows, Cols, BLayout::RowMajor, Rows, Cols, SLayout::NoneBox, 512, PadValue::Min>>(0);
  auto from = in_slot<Tile<TileType::Vec, float, Rows, Cols, BLayout::RowMajor, Rows - 3, Cols - 5>>(
      Mode == TFillPadMode::InPlace ? 0 : 1);
  timer.run(bytes(to, from), [&] { TFILLPAD<Mode>(to, from); });
};

constexpr auto kConcatenate = []<int Rows, int Cols>(Size<Rows, Cols> size, Timer& timer) {
  auto to = vec<float>(size, 0);
  auto left = vec<float>(Size<Rows, Cols / 2>(), 1), right = vec<float>(Size<Rows, Cols / 2>(), 2);
  timer.run(bytes(to, left, right), [&] { TCONCAT(to, left, right); });
};

constexpr auto kConcatenateRows = []<int Rows, int Cols>(Size<Rows, Cols> size, Timer& timer) {
  auto to = vec<float>(size, 0);
  auto left = vec<float>(Size<Rows, Cols / 2>(), 1), right = vec<float>(Size<Rows, Cols / 2>(), 2);
  auto counts = vec<std::int32_t>(Size<Rows, 8>(), 3);
  TEXPANDS(counts, Cols / 2 * 4);
  timer.run(bytes(to, left, right), [&] { TCONCAT(to, left, right, counts, counts); });
};

template <typename T, bool Join>
constexpr auto kInterleave = [](auto size, Timer& timer) {
  auto a = vec<T>(size, 0), b = vec<T>(size, 1), c = vec<T>(size, 2), d = vec<T>(size, 3);
  timer.run(bytes(a, b, c, d), [&] { Join ? TINTERLEAVE(a, b, c, d) : TDEINTERLEAVE(a, b, c, d); });
};

constexpr auto kUnfold = []<int Rows, int Cols>(Size<Rows, Cols>, Timer& timer) {
  auto to = in_slot<TileLeft<half, Rows, Cols>>(0);
  auto from = in_slot<ConvTile<TileType::Mat, half, 0, Layout::NC1HWC0, ConvTileShape<1, 2, 28, 28, 16>>>(0);
  const std::uint8_t pads[] = {1, 1, 1, 1};
  from.SetFmapH(28);
  from.SetFmapW(28);
  from.SetFilterH(3);
  from.SetFilterW(3);
  from.SetChannelSize(32);
  from.SetPadListArray(pads);
  SETFMATRIX(from);
  timer.run(bytes(to, to), [&] { TIMG2COL(to, from); });
};

const Row kRows[] = {
    {"TLOAD f32", kArch, kLoad<float>},
    {"TLOAD i8", kArch, kLoad<std::int8_t>},
    {"TLOAD ND>NZ f16", kArch, kLoadFractals<half, Layout::ND>},
    {"TLOAD ND>NZ i8", kArch, kLoadFractals<std::int8_t, Layout::ND>},
    {"TLOAD DN>NZ f16", kArch, kLoadFractals<half, Layout::DN>},
    {"TPREFETCH f32", kArch, kPrefetch},
    {"TSTORE f32", kArch, kStore<AtomicType::AtomicNone>},
    {"TSTORE f32 atomic", kArch, kStore<AtomicType::AtomicAdd>},
    {"TMOV f32", kArch, kCopy},
    {"TMOV ND>NZ f16", kArch, kMakeNz},
    {"TMOV Mat>Left f16", kArch, kFeed<half, false>},
    {"TMOV Mat>Right i8", kArch, kFeed<std::int8_t, true>},
    {"TMOV Mat>Right f16", kArch, kFeed<half, true>},
    {"TMOV Mat>Right f32", kArch, kFeed<float, true>},
    {"TMOV Mat>Right e2m1", kArch, kFeed<float4_e2m1x2_t, true>},
    {"TEXTRACT f16", kArch, kWindow<false>},
    {"TINSERT f16", kArch, kWindow<true>},
    {"TTRANS i8", kArch, kTranspose<std::int8_t>},
    {"TTRANS f16", kArch, kTranspose<half>},
    {"TTRANS f32", kArch, kTranspose<float>},
    {"TTRANS NCHW>NC1HWC0 f16", kArch, kBlockChannels},
    {"TEXPANDS f32", kArch, kFill},
    {"TFILLPAD f32", kArch, kPad<TFillPadMode::Normal>},
    {"TFILLPAD_EXPAND f32", kArch, kPad<TFillPadMode::Expand>},
    {"TFILLPAD_INPLACE f32", kArch, kPad<TFillPadMode::InPlace>},
    {"TCONCAT f32", kArch, kConcatenate},
    {"TCONCAT f32 counted", kArch, kConcatenateRows},
    {"TINTERLEAVE i8", kArch, kInterleave<std::int8_t, true>},
    {"TINTERLEAVE f32", kArch, kInterleave<float, true>},
    {"TDEINTERLEAVE i8", kArch, kInterleave<std::int8_t, false>},
    {"TDEINTERLEAVE f16", kArch, kInterleave<half, false>},
    {"TIMG2COL f16", kArch, kUnfold},
};

}  // namespace
