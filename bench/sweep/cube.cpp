// Matrix products, whose cost is not in their bytes, and the transfers out of the accumulator.
#define __NPU_ARCH__ 3101
#include "sweep.hpp"
#include "tilehost/dialects/pto/cube/instructions.hpp"

namespace {

using namespace pto;
using detail::kArch;
using sweep::in_slot;
using sweep::Row;
using sweep::Timer;

template <typename T>
using SumOf = std::conditional_t<std::is_integral_v<T>, std::int32_t, float>;

enum class Onto { kZero, kSums, kBias };

// Rows by Cols by Cols.
template <typename T, Onto Start = Onto::kZero>
constexpr auto kMatmul = []<int Rows, int Cols>(sweep::Size<Rows, Cols>, Timer& timer) {
  auto c = in_slot<TileAcc<SumOf<T>, Rows, Cols>>(0);
  auto a = in_slot<TileLeft<T, Rows, Cols>>(0);
  auto b = in_slot<TileRight<T, Cols, Cols>>(0);
  auto bias = in_slot<Tile<TileType::Bias, SumOf<T>, 1, Cols>>(0);
  timer.run(sweep::bytes(c, a, b), [&] {
    if constexpr (Start == Onto::kZero) TMATMUL(c, a, b);
    if constexpr (Start == Onto::kSums) TMATMUL_ACC(c, c, a, b);
    if constexpr (Start == Onto::kBias) TMATMUL_BIAS(c, a, b, bias);
  });
};

template <typename T, Onto Start = Onto::kZero>
constexpr auto kGemv = []<int Rows, int Cols>(sweep::Size<Rows, Cols>, Timer& timer) {
  auto c = in_slot<TileAcc<SumOf<T>, 16, Cols, 1>>(0);
  auto a = in_slot<TileLeft<T, 1, Cols>>(0);
  auto b = in_slot<TileRight<T, Cols, Cols>>(0);
  auto bias = in_slot<Tile<TileType::Bias, SumOf<T>, 1, Cols>>(0);
  timer.run(sweep::bytes(c, a, b), [&] {
    if constexpr (Start == Onto::kZero) TGEMV(c, a, b);
    if constexpr (Start == Onto::kSums) TGEMV_ACC(c, c, a, b);
    if constexpr (Start == Onto::kBias) TGEMV_BIAS(c, a, b, bias);
  });
};

template <typename T, bool Vector = false>
constexpr auto kMx = []<int Rows, int Cols>(sweep::Size<Rows, Cols>, Timer& timer) {
  constexpr int kRows = Vector ? 1 : Rows;
  auto c = in_slot<TileAcc<float, Vector ? 16 : Rows, Cols, kRows>>(0);
  auto a = in_slot<TileLeft<T, kRows, 2 * Cols>>(0);
  auto b = in_slot<TileRight<T, 2 * Cols, Cols>>(0);
  auto a_scales = in_slot<TileLeftScale<float8_e8m0_t, kRows, Cols / 16>>(0);
  auto b_scales = in_slot<TileRightScale<float8_e8m0_t, Cols / 16, Cols>>(0);
  timer.run(sweep::bytes(c, a, b), [&] {
    if constexpr (Vector) TGEMV_MX(c, a, a_scales, b, b_scales);
    if constexpr (!Vector) TMATMUL_MX(c, a, a_scales, b, b_scales);
  });
};

enum class By { kNothing, kScalar, kColumn };
constexpr std::uint64_t kHalfAndSigned = 0x40003f000000;

template <typename Sum, typename Out, By How = By::kNothing, AtomicType Atomic = AtomicType::AtomicNone>
constexpr auto kStore = []<int Rows, int Cols>(sweep::Size<Rows, Cols>, Timer& timer) {
  using Acc = TileAcc<Sum, Rows, Cols>;
  using Global = GlobalTensor<Out, Shape<1, 1, 1, Rows, Cols>, Stride<1, 1, 1, Cols, 1>>;
  auto sums = in_slot<Acc>(0);
  auto scaling = in_slot<Tile<TileType::Scaling, std::uint64_t, 1, Cols>>(0);
  Global out(timer.global<Out>(Rows * Cols));
  timer.run(Rows * Cols * (sizeof(Sum) + sizeof(Out)), [&] {
    if constexpr (How == By::kNothing) TSTORE<Acc, Global, Atomic>(out, sums);
    if constexpr (How == By::kScalar) TSTORE(out, sums, kHalfAndSigned);
    if constexpr (How == By::kColumn) TSTORE_FP(out, sums, scaling);
  });
};

template <typename Out, TileType Where, BLayout Order, SLayout Box>
constexpr auto kMove = []<int Rows, int Cols>(sweep::Size<Rows, Cols>, Timer& timer) {
  auto sums = in_slot<TileAcc<float, Rows, Cols>>(0);
  auto out = in_slot<Tile<Where, Out, Rows, Cols, Order, Rows, Cols, Box>>(0);
  timer.run(sweep::bytes(out, sums), [&] { TMOV(out, sums); });
};

enum class Placing { kMove, kExtract, kInsert };

template <Placing How>
constexpr auto kQuantizedMove = []<int Rows, int Cols>(sweep::Size<Rows, Cols>, Timer& timer) {
  auto sums = in_slot<TileAcc<std::int32_t, Rows, Cols>>(0);
  auto scaling = in_slot<Tile<TileType::Scaling, std::uint64_t, 1, Cols>>(0);
  auto out = in_slot<Tile<TileType::Mat, half, Rows, Cols, BLayout::ColMajor, Rows, Cols, SLayout::RowMajor>>(0);
  timer.run(sweep::bytes(out, sums), [&] {
    if constexpr (How == Placing::kMove) TMOV_FP(out, sums, scaling);
    if constexpr (How == Placing::kExtract) TEXTRACT_FP(out, sums, scaling, 0, 0);
    if constexpr (How == Placing::kInsert) TINSERT_FP(out, sums, scaling, 0, 0);
  });
};

const Row kRows[] = {
    {"TMATMUL i8", kArch, kMatmul<std::int8_t>, sweep::kNoLimit},
    {"TMATMUL f16", kArch, kMatmul<half>, sweep::kNoLimit},
    {"TMATMUL bf16", kArch, kMatmul<bfloat16_t>, sweep::kNoLimit},
    {"TMATMUL f32", kArch, kMatmul<float>, sweep::kNoLimit},
    {"TMATMUL e4m3", kArch, kMatmul<float8_e4m3_t>, sweep::kNoLimit},
    {"TMATMUL_ACC f16", kArch, kMatmul<half, Onto::kSums>, sweep::kNoLimit},
    {"TMATMUL_BIAS f16", kArch, kMatmul<half, Onto::kBias>, sweep::kNoLimit},
    {"TMATMUL_MX e4m3", kArch, kMx<float8_e4m3_t>, sweep::kNoLimit},
    {"TMATMUL_MX e2m1", kArch, kMx<float4_e2m1x2_t>, sweep::kNoLimit},
    {"TGEMV i8", kArch, kGemv<std::int8_t>, sweep::kNoLimit},
    {"TGEMV f16", kArch, kGemv<half>, sweep::kNoLimit},
    {"TGEMV f32", kArch, kGemv<float>, sweep::kNoLimit},
    {"TGEMV_ACC f16", kArch, kGemv<half, Onto::kSums>, sweep::kNoLimit},
    {"TGEMV_BIAS f16", kArch, kGemv<half, Onto::kBias>, sweep::kNoLimit},
    {"TGEMV_MX e4m3", kArch, kMx<float8_e4m3_t, true>, sweep::kNoLimit},
    {"TSTORE Acc f32", kArch, kStore<float, float>},
    {"TSTORE Acc f32 atomic", kArch, kStore<float, float, By::kNothing, AtomicType::AtomicAdd>},
    {"TSTORE Acc f32>f16", kArch, kStore<float, half>},
    {"TSTORE Acc f32>bf16", kArch, kStore<float, bfloat16_t>},
    {"TSTORE Acc f32>i8 scalar", kArch, kStore<float, std::int8_t, By::kScalar>},
    {"TSTORE_FP i32>f16", kArch, kStore<std::int32_t, half, By::kColumn>},
    {"TSTORE_FP i32>i8", kArch, kStore<std::int32_t, std::int8_t, By::kColumn>},
    {"TMOV_FP i32>f16", kArch, kQuantizedMove<Placing::kMove>},
    {"TEXTRACT_FP i32>f16", kArch, kQuantizedMove<Placing::kExtract>},
    {"TINSERT_FP i32>f16", kArch, kQuantizedMove<Placing::kInsert>},
    {"TMOV Acc>Mat f16", kArch, kMove<half, TileType::Mat, BLayout::ColMajor, SLayout::RowMajor>},
    {"TMOV Acc>Vec f32", kArch, kMove<float, TileType::Vec, BLayout::RowMajor, SLayout::NoneBox>},
    {"TMOV Acc>Vec f32 transposed", kArch, kMove<float, TileType::Vec, BLayout::ColMajor, SLayout::NoneBox>},
};

}  // namespace
