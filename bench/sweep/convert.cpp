// Conversions and quantization.
#define __NPU_ARCH__ 3101
#include "sweep.hpp"
#include "tilehost/dialects/pto/convert/instructions.hpp"

namespace {

using namespace pto;
using detail::kArch;
using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::uint8_t;
using sweep::Row;
using sweep::Timer;
using sweep::vec;

// A 64-bit tile takes two slots.
template <typename To, typename From, RoundMode kMode = RoundMode::CAST_RINT,
          SaturationMode kClamp = SaturationMode::ON>
constexpr auto kCast = [](auto size, Timer& timer) {
  auto src = vec<From>(size, 0);
  auto dst = vec<To>(size, 2);
  const int per_byte = tilehost::numeric::is_packed_pair(detail::dtype_of<To>()) ? 2 : 1;
  timer.run(sweep::bytes(dst) / per_byte + sweep::bytes(src), [&] { TCVT(dst, src, kMode, kClamp); });
};

template <int Rows>
auto column(int slot) {
  return sweep::in_slot<Tile<TileType::Vec, float, Rows, 1, BLayout::ColMajor>>(slot);
}

template <typename From, int kAxis, MxQuantAlg kAlgorithm>
constexpr auto kMx = []<int Rows, int Cols>(sweep::Size<Rows, Cols> size, Timer& timer) {
  constexpr sweep::Size<1, 256> kGroups;
  auto src = vec<From>(size, 0);
  auto dst = vec<uint8_t>(size, 1);
  auto exponents = vec<uint8_t>(kGroups, 2);
  auto maxima = vec<From>(kGroups, 3), scaling = vec<From>(kGroups, 4);
  timer.run(sweep::bytes(dst, src), [&] { TQUANT<kAxis, kAlgorithm>(dst, src, &exponents, &maxima, &scaling); });
};

template <typename To, typename From>
constexpr auto kAddReluConvert = [](auto size, Timer& timer) {
  auto a = vec<From>(size, 0), b = vec<From>(size, 1);
  auto dst = vec<To>(size, 2);
  timer.run(sweep::bytes(dst, a, b), [&] { TADDRELUCONV(dst, a, b); });
};

const Row kRows[] = {
    {"TCVT f32 to f16", kArch, kCast<half, float>},
    {"TCVT f32 to f16 floor", kArch, kCast<half, float, RoundMode::CAST_FLOOR>},
    {"TCVT f32 to bf16", kArch, kCast<bfloat16_t, float>},
    {"TCVT f32 to f32", kArch, kCast<float, float>},
    {"TCVT f32 to i32", kArch, kCast<int32_t, float>},
    {"TCVT f32 to i32 round", kArch, kCast<int32_t, float, RoundMode::CAST_ROUND>},
    {"TCVT f32 to i64", kArch, kCast<int64_t, float>},
    {"TCVT f32 to e4m3", kArch, kCast<float8_e4m3_t, float>},
    {"TCVT f32 to hif8", kArch, kCast<hifloat8_t, float>},
    {"TCVT f16 to f32", kArch, kCast<float, half>},
    {"TCVT f16 to i8", kArch, kCast<int8_t, half>},
    {"TCVT f16 to i8 wrap", kArch, kCast<int8_t, half, RoundMode::CAST_RINT, SaturationMode::OFF>},
    {"TCVT f16 to i8 trunc", kArch, kCast<int8_t, half, RoundMode::CAST_TRUNC>},
    {"TCVT bf16 to f32", kArch, kCast<float, bfloat16_t>},
    {"TCVT bf16 to e2m1", kArch, kCast<float4_e2m1x2_t, bfloat16_t>},
    {"TCVT e4m3 to f32", kArch, kCast<float, float8_e4m3_t>},
    {"TCVT hif8 to f32", kArch, kCast<float, hifloat8_t>},
    {"TCVT i8 to f16", kArch, kCast<half, int8_t>},
    {"TCVT i8 to i16", kArch, kCast<int16_t, int8_t>},
    {"TCVT i32 to f32", kArch, kCast<float, int32_t>},
    {"TCVT i32 to i16", kArch, kCast<int16_t, int32_t>},
    {"TCVT i64 to f32", kArch, kCast<float, int64_t>},
    {"TQUANT int8", kArch,
     [](auto size, Timer& timer) {
       auto src = vec<float>(size, 0);
       auto dst = vec<int8_t>(size, 1);
       auto scale = column<decltype(size)::kRows>(2);
       timer.run(sweep::bytes(dst, src), [&] { TQUANT<QuantType::INT8_SYM>(dst, src, scale); });
     }},
    {"TQUANT mxfp8 f32", kArch, kMx<float, 1, MxQuantAlg::OcpMxFp8E4M3>},
    {"TQUANT mxfp8 bf16 DN", kArch, kMx<bfloat16_t, 0, MxQuantAlg::OcpMxFp8E4M3>},
    {"TDEQUANT i8", kArch,
     [](auto size, Timer& timer) {
       auto src = vec<int8_t>(size, 0);
       auto dst = vec<float>(size, 1);
       auto scale = column<decltype(size)::kRows>(2), offset = column<decltype(size)::kRows>(3);
       timer.run(sweep::bytes(dst, src), [&] { TDEQUANT(dst, src, scale, offset); });
     }},
    {"TADDRELUCONV f32", kArch, kAddReluConvert<half, float>},
    {"TADDRELUCONV f16", kArch, kAddReluConvert<int8_t, half>},
    {"TADDDEQRELU", kArch,
     [](auto size, Timer& timer) {
       auto a = vec<int32_t>(size, 0), b = vec<int32_t>(size, 1), tmp = vec<int32_t>(size, 2);
       auto dst = vec<half>(size, 3);
       timer.run(sweep::bytes(dst, a, b), [&] { TADDDEQRELU(dst, a, b, 1e-6F, tmp); });
     }},
};

}  // namespace
