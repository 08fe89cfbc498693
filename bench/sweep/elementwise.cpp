// Element-wise, broadcast, compare and reduce instructions.
#define __NPU_ARCH__ 3101
#include "sweep.hpp"
#include "tilehost/dialects/pto/elementwise/instructions.hpp"
#include "tilehost/dialects/pto/reduce/instructions.hpp"

namespace {

using namespace pto;
using sweep::in_slot;

constexpr double kSlow = sweep::kTranscendental;

template <typename T, int Rows, int Cols>
struct Tiles {
  template <typename Element, int R = Rows, int C = Cols, int ValidCols = C>
  using Vec = Tile<TileType::Vec, Element, R, C, C == 1 ? BLayout::ColMajor : BLayout::RowMajor, R, ValidCols>;

  template <typename Instruction, typename... Moved>
  void time(const Instruction& instruction, const Moved&... moved) {
    timer.run(sweep::bytes(moved...), instruction);
  }

  sweep::Timer& timer;
  // A large tile of 64-bit elements takes two slots.
  static constexpr int kStep = sizeof(T) == 8 ? 2 : 1;
  Vec<T> dst = in_slot<Vec<T>>(0);
  Vec<T> a = in_slot<Vec<T>>(kStep);
  Vec<T> b = in_slot<Vec<T>>(2 * kStep);
  Vec<T> c = in_slot<Vec<T>>(3);
  Vec<T> tmp = in_slot<Vec<T>>(4);
  Vec<T, 1> row = in_slot<Vec<T, 1>>(3);
  Vec<T, 64, 1> column = in_slot<Vec<T, 64, 1>>(3);
  Vec<T, Rows, 32 / sizeof(T)> blocks = in_slot<Vec<T, Rows, 32 / sizeof(T)>>(3);
  Vec<std::uint8_t, Rows, 32, Cols / 8> mask = in_slot<Vec<std::uint8_t, Rows, 32, Cols / 8>>(3);
  Vec<std::uint32_t> index = in_slot<Vec<std::uint32_t>>(3);
  Vec<std::uint32_t> indices = in_slot<Vec<std::uint32_t>>(4);
  Vec<std::uint32_t, Rows, 1> row_index = in_slot<Vec<std::uint32_t, Rows, 1>>(3);
  Vec<std::uint32_t, 1> column_index = in_slot<Vec<std::uint32_t, 1>>(3);
  T scalar = static_cast<T>(3);
};

template <typename T, typename Body>
sweep::Row row(const std::string& name, Body body, double limit = sweep::kPlain) {
  const auto on_tiles = [body]<int Rows, int Cols>(sweep::Size<Rows, Cols>, sweep::Timer& timer) {
    Tiles<T, Rows, Cols> tiles = {timer};
    body(tiles);
  };
  return {name + " " + tilehost::numeric::name_of(detail::dtype_of<T>()), detail::kArch, on_tiles, limit};
}

const sweep::Row kRows[] = {
    row<float>("TABS", [](auto& t) { t.time([&] { TABS(t.dst, t.a); }, t.dst, t.a); }),
    row<half>("TABS", [](auto& t) { t.time([&] { TABS(t.dst, t.a); }, t.dst, t.a); }),
    row<float>("TNEG", [](auto& t) { t.time([&] { TNEG(t.dst, t.a); }, t.dst, t.a); }),
    row<half>("TNEG", [](auto& t) { t.time([&] { TNEG(t.dst, t.a); }, t.dst, t.a); }),
    row<float>("TRELU", [](auto& t) { t.time([&] { TRELU(t.dst, t.a); }, t.dst, t.a); }),
    row<half>("TRELU", [](auto& t) { t.time([&] { TRELU(t.dst, t.a); }, t.dst, t.a); }),
    row<std::int16_t>("TNOT", [](auto& t) { t.time([&] { TNOT(t.dst, t.a); }, t.dst, t.a); }),
    row<float>(
        "TEXP", [](auto& t) { t.time([&] { TEXP(t.dst, t.a); }, t.dst, t.a); }, kSlow),
    row<half>(
        "TEXP", [](auto& t) { t.time([&] { TEXP(t.dst, t.a); }, t.dst, t.a); }, kSlow),
    row<float>(
        "TLOG", [](auto& t) { t.time([&] { TLOG(t.dst, t.a); }, t.dst, t.a); }, kSlow),
    row<half>(
        "TLOG", [](auto& t) { t.time([&] { TLOG(t.dst, t.a); }, t.dst, t.a); }, kSlow),
    row<float>(
        "TSQRT", [](auto& t) { t.time([&] { TSQRT(t.dst, t.a); }, t.dst, t.a); }, kSlow),
    row<half>(
        "TSQRT", [](auto& t) { t.time([&] { TSQRT(t.dst, t.a); }, t.dst, t.a); }, kSlow),
    row<float>(
        "TRSQRT", [](auto& t) { t.time([&] { TRSQRT(t.dst, t.a); }, t.dst, t.a); }, kSlow),
    row<half>(
        "TRSQRT", [](auto& t) { t.time([&] { TRSQRT(t.dst, t.a); }, t.dst, t.a); }, kSlow),
    row<float>(
        "TRECIP", [](auto& t) { t.time([&] { TRECIP(t.dst, t.a); }, t.dst, t.a); }, kSlow),
    row<half>(
        "TRECIP", [](auto& t) { t.time([&] { TRECIP(t.dst, t.a); }, t.dst, t.a); }, kSlow),
    row<float>("TADD", [](auto& t) { t.time([&] { TADD(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<half>("TADD", [](auto& t) { t.time([&] { TADD(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<bfloat16_t>("TADD", [](auto& t) { t.time([&] { TADD(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<std::int8_t>("TADD", [](auto& t) { t.time([&] { TADD(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<std::int32_t>("TADD", [](auto& t) { t.time([&] { TADD(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<float>("TMUL", [](auto& t) { t.time([&] { TMUL(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<half>("TMUL", [](auto& t) { t.time([&] { TMUL(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<std::int16_t>("TMUL", [](auto& t) { t.time([&] { TMUL(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<std::int64_t>("TMUL", [](auto& t) { t.time([&] { TMUL(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<float>("TSUB", [](auto& t) { t.time([&] { TSUB(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<float>("TMIN", [](auto& t) { t.time([&] { TMIN(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<float>("TMAX", [](auto& t) { t.time([&] { TMAX(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<half>("TMAX", [](auto& t) { t.time([&] { TMAX(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<float>("TSUBRELU", [](auto& t) { t.time([&] { TSUBRELU(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<float>("TFUSEDMULADD", [](auto& t) { t.time([&] { TFUSEDMULADD(t.dst, t.a, t.b); }, t.dst, t.a, t.b, t.dst); }),
    row<float>("TFUSEDMULADDRELU",
               [](auto& t) { t.time([&] { TFUSEDMULADDRELU(t.dst, t.a, t.b); }, t.dst, t.a, t.b, t.dst); }),
    row<half>("TFUSEDMULADDRELU",
              [](auto& t) { t.time([&] { TFUSEDMULADDRELU(t.dst, t.a, t.b); }, t.dst, t.a, t.b, t.dst); }),
    row<float>("TMULADDDST", [](auto& t) { t.time([&] { TMULADDDST(t.dst, t.a, t.b); }, t.dst, t.a, t.b, t.dst); }),
    row<half>("TMULADDDST", [](auto& t) { t.time([&] { TMULADDDST(t.dst, t.a, t.b); }, t.dst, t.a, t.b, t.dst); }),
    row<float>("TPARTADD", [](auto& t) { t.time([&] { TPARTADD(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<float>("TPARTMUL", [](auto& t) { t.time([&] { TPARTMUL(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<float>("TPARTMIN", [](auto& t) { t.time([&] { TPARTMIN(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<float>("TPARTMAX", [](auto& t) { t.time([&] { TPARTMAX(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<std::int16_t>("TAND", [](auto& t) { t.time([&] { TAND(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<std::int16_t>("TANDS", [](auto& t) { t.time([&] { TANDS(t.dst, t.a, t.scalar); }, t.dst, t.a); }),
    row<std::int16_t>("TOR", [](auto& t) { t.time([&] { TOR(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<std::int16_t>("TORS", [](auto& t) { t.time([&] { TORS(t.dst, t.a, t.scalar); }, t.dst, t.a); }),
    row<std::int8_t>("TSHL", [](auto& t) { t.time([&] { TSHL(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<std::int32_t>("TSHL", [](auto& t) { t.time([&] { TSHL(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<std::int16_t>("TSHLS", [](auto& t) { t.time([&] { TSHLS(t.dst, t.a, t.scalar); }, t.dst, t.a); }),
    row<std::int8_t>("TSHR", [](auto& t) { t.time([&] { TSHR(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<std::int32_t>("TSHR", [](auto& t) { t.time([&] { TSHR(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }),
    row<std::int16_t>("TSHRS", [](auto& t) { t.time([&] { TSHRS(t.dst, t.a, t.scalar); }, t.dst, t.a); }),
    row<std::int16_t>("TXOR", [](auto& t) { t.time([&] { TXOR(t.dst, t.a, t.b, t.tmp); }, t.dst, t.a, t.b); }),
    row<std::int16_t>("TXORS", [](auto& t) { t.time([&] { TXORS(t.dst, t.a, t.scalar, t.tmp); }, t.dst, t.a); }),
    row<float>("TPRELU", [](auto& t) { t.time([&] { TPRELU(t.dst, t.a, t.b, t.tmp); }, t.dst, t.a, t.b); }),
    row<half>("TPRELU", [](auto& t) { t.time([&] { TPRELU(t.dst, t.a, t.b, t.tmp); }, t.dst, t.a, t.b); }),
    row<float>(
        "TDIV", [](auto& t) { t.time([&] { TDIV(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }, kSlow),
    row<half>(
        "TDIV", [](auto& t) { t.time([&] { TDIV(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }, kSlow),
    row<std::int16_t>(
        "TDIV", [](auto& t) { t.time([&] { TDIV(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }, kSlow),
    row<std::int32_t>(
        "TDIV", [](auto& t) { t.time([&] { TDIV(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }, kSlow),
    row<std::int64_t>(
        "TDIV", [](auto& t) { t.time([&] { TDIV(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }, kSlow),
    row<float>(
        "TDIVS", [](auto& t) { t.time([&] { TDIVS(t.dst, t.a, t.scalar); }, t.dst, t.a); }, kSlow),
    row<half>(
        "TDIVS", [](auto& t) { t.time([&] { TDIVS(t.dst, t.a, t.scalar); }, t.dst, t.a); }, kSlow),
    row<float>(
        "TFMOD", [](auto& t) { t.time([&] { TFMOD(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }, kSlow),
    row<half>(
        "TFMOD", [](auto& t) { t.time([&] { TFMOD(t.dst, t.a, t.b); }, t.dst, t.a, t.b); }, kSlow),
    row<float>(
        "TFMODS", [](auto& t) { t.time([&] { TFMODS(t.dst, t.a, t.scalar); }, t.dst, t.a); }, kSlow),
    row<half>(
        "TFMODS", [](auto& t) { t.time([&] { TFMODS(t.dst, t.a, t.scalar); }, t.dst, t.a); }, kSlow),
    row<float>(
        "TREM", [](auto& t) { t.time([&] { TREM(t.dst, t.a, t.b, t.tmp); }, t.dst, t.a, t.b); }, kSlow),
    row<half>(
        "TREM", [](auto& t) { t.time([&] { TREM(t.dst, t.a, t.b, t.tmp); }, t.dst, t.a, t.b); }, kSlow),
    row<std::int32_t>(
        "TREM", [](auto& t) { t.time([&] { TREM(t.dst, t.a, t.b, t.tmp); }, t.dst, t.a, t.b); }, kSlow),
    row<float>(
        "TREMS", [](auto& t) { t.time([&] { TREMS(t.dst, t.a, t.scalar, t.tmp); }, t.dst, t.a); }, kSlow),
    row<half>(
        "TREMS", [](auto& t) { t.time([&] { TREMS(t.dst, t.a, t.scalar, t.tmp); }, t.dst, t.a); }, kSlow),
    row<float>(
        "TPOW", [](auto& t) { t.time([&] { TPOW(t.dst, t.a, t.b, t.tmp); }, t.dst, t.a, t.b); }, kSlow),
    row<half>(
        "TPOW", [](auto& t) { t.time([&] { TPOW(t.dst, t.a, t.b, t.tmp); }, t.dst, t.a, t.b); }, kSlow),
    row<float>(
        "TPOWS", [](auto& t) { t.time([&] { TPOWS(t.dst, t.a, t.scalar, t.tmp); }, t.dst, t.a); }, kSlow),
    row<float>(
        "TPOWS fractional", [](auto& t) { t.time([&] { TPOWS(t.dst, t.a, 1.5F, t.tmp); }, t.dst, t.a); }, kSlow),
    row<float>(
        "TPOWS large fractional", [](auto& t) { t.time([&] { TPOWS(t.dst, t.a, 5.5F, t.tmp); }, t.dst, t.a); }, kSlow),
    row<half>(
        "TPOWS fractional", [](auto& t) { t.time([&] { TPOWS(t.dst, t.a, half(1.5F), t.tmp); }, t.dst, t.a); }, kSlow),
    row<half>(
        "TPOWS large fractional", [](auto& t) { t.time([&] { TPOWS(t.dst, t.a, half(5.5F), t.tmp); }, t.dst, t.a); },
        kSlow),
    row<half>(
        "TPOWS", [](auto& t) { t.time([&] { TPOWS(t.dst, t.a, t.scalar, t.tmp); }, t.dst, t.a); }, kSlow),
    row<std::int32_t>(
        "TPOWS", [](auto& t) { t.time([&] { TPOWS(t.dst, t.a, t.scalar, t.tmp); }, t.dst, t.a); }, kSlow),
    row<float>("TADDS", [](auto& t) { t.time([&] { TADDS(t.dst, t.a, t.scalar); }, t.dst, t.a); }),
    row<float>("TSUBS", [](auto& t) { t.time([&] { TSUBS(t.dst, t.a, t.scalar); }, t.dst, t.a); }),
    row<float>("TMULS", [](auto& t) { t.time([&] { TMULS(t.dst, t.a, t.scalar); }, t.dst, t.a); }),
    row<half>("TMULS", [](auto& t) { t.time([&] { TMULS(t.dst, t.a, t.scalar); }, t.dst, t.a); }),
    row<float>("TMINS", [](auto& t) { t.time([&] { TMINS(t.dst, t.a, t.scalar); }, t.dst, t.a); }),
    row<float>("TMAXS", [](auto& t) { t.time([&] { TMAXS(t.dst, t.a, t.scalar); }, t.dst, t.a); }),
    row<float>("TLRELU", [](auto& t) { t.time([&] { TLRELU(t.dst, t.a, t.scalar); }, t.dst, t.a); }),
    row<float>("TAXPY", [](auto& t) { t.time([&] { TAXPY(t.dst, t.a, t.scalar); }, t.dst, t.a, t.dst); }),
    row<float>("TADDC", [](auto& t) { t.time([&] { TADDC(t.dst, t.a, t.b, t.c); }, t.dst, t.a, t.b, t.c); }),
    row<half>("TADDC", [](auto& t) { t.time([&] { TADDC(t.dst, t.a, t.b, t.c); }, t.dst, t.a, t.b, t.c); }),
    row<float>("TSUBC", [](auto& t) { t.time([&] { TSUBC(t.dst, t.a, t.b, t.c); }, t.dst, t.a, t.b, t.c); }),
    row<float>("TADDSC", [](auto& t) { t.time([&] { TADDSC(t.dst, t.a, t.scalar, t.b); }, t.dst, t.a, t.b); }),
    row<half>("TADDSC", [](auto& t) { t.time([&] { TADDSC(t.dst, t.a, t.scalar, t.b); }, t.dst, t.a, t.b); }),
    row<float>("TSUBSC", [](auto& t) { t.time([&] { TSUBSC(t.dst, t.a, t.scalar, t.b); }, t.dst, t.a, t.b); }),
    row<half>("TSUBSC", [](auto& t) { t.time([&] { TSUBSC(t.dst, t.a, t.scalar, t.b); }, t.dst, t.a, t.b); }),
    row<float>("TCMP", [](auto& t) { t.time([&] { TCMP(t.mask, t.a, t.b, CmpMode::LT); }, t.mask, t.a, t.b); }),
    row<half>("TCMP", [](auto& t) { t.time([&] { TCMP(t.mask, t.a, t.b, CmpMode::LT); }, t.mask, t.a, t.b); }),
    row<float>("TCMPS", [](auto& t) { t.time([&] { TCMPS(t.mask, t.a, t.scalar, CmpMode::LT); }, t.mask, t.a); }),
    row<half>("TCMPS", [](auto& t) { t.time([&] { TCMPS(t.mask, t.a, t.scalar, CmpMode::LT); }, t.mask, t.a); }),
    row<float>("TSEL", [](auto& t) { t.time([&] { TSEL(t.dst, t.mask, t.a, t.b, t.tmp); }, t.dst, t.mask, t.a, t.b); }),
    row<half>("TSEL", [](auto& t) { t.time([&] { TSEL(t.dst, t.mask, t.a, t.b, t.tmp); }, t.dst, t.mask, t.a, t.b); }),
    row<float>("TSELS",
               [](auto& t) { t.time([&] { TSELS(t.dst, t.mask, t.a, t.tmp, t.scalar); }, t.dst, t.mask, t.a); }),
    row<half>("TSELS",
              [](auto& t) { t.time([&] { TSELS(t.dst, t.mask, t.a, t.tmp, t.scalar); }, t.dst, t.mask, t.a); }),
    row<float>("TPARTARGMIN",
               [](auto& t) {
                 t.time([&] { TPARTARGMIN(t.dst, t.a, t.b, t.index, t.indices, t.indices); }, t.dst, t.a, t.b, t.index,
                        t.indices, t.indices);
               }),
    row<float>("TPARTARGMAX",
               [](auto& t) {
                 t.time([&] { TPARTARGMAX(t.dst, t.a, t.b, t.index, t.indices, t.indices); }, t.dst, t.a, t.b, t.index,
                        t.indices, t.indices);
               }),
    row<float>("TROWEXPAND", [](auto& t) { t.time([&] { TROWEXPAND(t.dst, t.column); }, t.dst, t.column); }),
    row<half>("TROWEXPAND", [](auto& t) { t.time([&] { TROWEXPAND(t.dst, t.column); }, t.dst, t.column); }),
    row<float>("TCOLEXPAND", [](auto& t) { t.time([&] { TCOLEXPAND(t.dst, t.row); }, t.dst, t.row); }),
    row<half>("TCOLEXPAND", [](auto& t) { t.time([&] { TCOLEXPAND(t.dst, t.row); }, t.dst, t.row); }),
    row<float>("TROWEXPANDADD",
               [](auto& t) { t.time([&] { TROWEXPANDADD(t.dst, t.a, t.column); }, t.dst, t.a, t.column); }),
    row<float>("TCOLEXPANDADD", [](auto& t) { t.time([&] { TCOLEXPANDADD(t.dst, t.a, t.row); }, t.dst, t.a, t.row); }),
    row<float>("TROWEXPANDSUB",
               [](auto& t) { t.time([&] { TROWEXPANDSUB(t.dst, t.a, t.column); }, t.dst, t.a, t.column); }),
    row<half>("TROWEXPANDSUB",
              [](auto& t) { t.time([&] { TROWEXPANDSUB(t.dst, t.a, t.column); }, t.dst, t.a, t.column); }),
    row<float>("TCOLEXPANDSUB", [](auto& t) { t.time([&] { TCOLEXPANDSUB(t.dst, t.a, t.row); }, t.dst, t.a, t.row); }),
    row<half>("TCOLEXPANDSUB", [](auto& t) { t.time([&] { TCOLEXPANDSUB(t.dst, t.a, t.row); }, t.dst, t.a, t.row); }),
    row<float>("TROWEXPANDMUL",
               [](auto& t) { t.time([&] { TROWEXPANDMUL(t.dst, t.a, t.column); }, t.dst, t.a, t.column); }),
    row<float>("TCOLEXPANDMUL", [](auto& t) { t.time([&] { TCOLEXPANDMUL(t.dst, t.a, t.row); }, t.dst, t.a, t.row); }),
    row<float>(
        "TROWEXPANDDIV", [](auto& t) { t.time([&] { TROWEXPANDDIV(t.dst, t.a, t.column); }, t.dst, t.a, t.column); },
        kSlow),
    row<float>(
        "TCOLEXPANDDIV", [](auto& t) { t.time([&] { TCOLEXPANDDIV(t.dst, t.a, t.row); }, t.dst, t.a, t.row); }, kSlow),
    row<float>("TROWEXPANDMIN",
               [](auto& t) { t.time([&] { TROWEXPANDMIN(t.dst, t.a, t.column); }, t.dst, t.a, t.column); }),
    row<float>("TCOLEXPANDMIN", [](auto& t) { t.time([&] { TCOLEXPANDMIN(t.dst, t.a, t.row); }, t.dst, t.a, t.row); }),
    row<float>("TROWEXPANDMAX",
               [](auto& t) { t.time([&] { TROWEXPANDMAX(t.dst, t.a, t.column); }, t.dst, t.a, t.column); }),
    row<float>("TCOLEXPANDMAX", [](auto& t) { t.time([&] { TCOLEXPANDMAX(t.dst, t.a, t.row); }, t.dst, t.a, t.row); }),
    row<float>(
        "TROWEXPANDEXPDIF",
        [](auto& t) { t.time([&] { TROWEXPANDEXPDIF(t.dst, t.a, t.column); }, t.dst, t.a, t.column); }, kSlow),
    row<half>(
        "TROWEXPANDEXPDIF",
        [](auto& t) { t.time([&] { TROWEXPANDEXPDIF(t.dst, t.a, t.column); }, t.dst, t.a, t.column); }, kSlow),
    row<float>(
        "TCOLEXPANDEXPDIF", [](auto& t) { t.time([&] { TCOLEXPANDEXPDIF(t.dst, t.a, t.row); }, t.dst, t.a, t.row); },
        kSlow),
    row<half>(
        "TCOLEXPANDEXPDIF", [](auto& t) { t.time([&] { TCOLEXPANDEXPDIF(t.dst, t.a, t.row); }, t.dst, t.a, t.row); },
        kSlow),
    row<float>("TROWEXPANDSUB blocks",
               [](auto& t) { t.time([&] { TROWEXPANDSUB(t.dst, t.a, t.blocks); }, t.dst, t.a, t.blocks); }),
    row<half>("TROWEXPANDSUB blocks",
              [](auto& t) { t.time([&] { TROWEXPANDSUB(t.dst, t.a, t.blocks); }, t.dst, t.a, t.blocks); }),
    row<float>("TROWSUM", [](auto& t) { t.time([&] { TROWSUM(t.column, t.a, t.tmp); }, t.column, t.a); }),
    row<half>("TROWSUM", [](auto& t) { t.time([&] { TROWSUM(t.column, t.a, t.tmp); }, t.column, t.a); }),
    row<std::int32_t>("TROWSUM", [](auto& t) { t.time([&] { TROWSUM(t.column, t.a, t.tmp); }, t.column, t.a); }),
    row<float>("TCOLSUM", [](auto& t) { t.time([&] { TCOLSUM(t.row, t.a); }, t.row, t.a); }),
    row<half>("TCOLSUM", [](auto& t) { t.time([&] { TCOLSUM(t.row, t.a); }, t.row, t.a); }),
    row<std::int32_t>("TCOLSUM", [](auto& t) { t.time([&] { TCOLSUM(t.row, t.a); }, t.row, t.a); }),
    row<float>("TROWPROD",
               [](auto& t) {
                 TDIV(t.a, t.b, t.b);  // Ones, whose product does not sink into subnormals.
                 t.time([&] { TROWPROD(t.column, t.a, t.tmp); }, t.column, t.a);
               }),
    row<float>("TCOLPROD", [](auto& t) { t.time([&] { TCOLPROD(t.row, t.a); }, t.row, t.a); }),
    row<half>("TCOLPROD", [](auto& t) { t.time([&] { TCOLPROD(t.row, t.a); }, t.row, t.a); }),
    row<float>("TROWMIN", [](auto& t) { t.time([&] { TROWMIN(t.column, t.a, t.tmp); }, t.column, t.a); }),
    row<float>("TCOLMIN", [](auto& t) { t.time([&] { TCOLMIN(t.row, t.a); }, t.row, t.a); }),
    row<float>("TROWMAX", [](auto& t) { t.time([&] { TROWMAX(t.column, t.a, t.tmp); }, t.column, t.a); }),
    row<half>("TROWMAX", [](auto& t) { t.time([&] { TROWMAX(t.column, t.a, t.tmp); }, t.column, t.a); }),
    row<std::int32_t>("TROWMAX", [](auto& t) { t.time([&] { TROWMAX(t.column, t.a, t.tmp); }, t.column, t.a); }),
    row<float>("TCOLMAX", [](auto& t) { t.time([&] { TCOLMAX(t.row, t.a); }, t.row, t.a); }),
    row<half>("TCOLMAX", [](auto& t) { t.time([&] { TCOLMAX(t.row, t.a); }, t.row, t.a); }),
    row<std::int32_t>("TCOLMAX", [](auto& t) { t.time([&] { TCOLMAX(t.row, t.a); }, t.row, t.a); }),
    row<float>("TCOLSUM pairwise", [](auto& t) { t.time([&] { TCOLSUM(t.row, t.a, t.tmp, true); }, t.row, t.a); }),
    row<half>("TCOLSUM pairwise", [](auto& t) { t.time([&] { TCOLSUM(t.row, t.a, t.tmp, true); }, t.row, t.a); }),
    row<float>("TROWARGMIN", [](auto& t) { t.time([&] { TROWARGMIN(t.row_index, t.a, t.tmp); }, t.row_index, t.a); }),
    row<half>("TROWARGMIN", [](auto& t) { t.time([&] { TROWARGMIN(t.row_index, t.a, t.tmp); }, t.row_index, t.a); }),
    row<float>("TCOLARGMIN",
               [](auto& t) { t.time([&] { TCOLARGMIN(t.column_index, t.a, t.tmp); }, t.column_index, t.a); }),
    row<float>("TROWARGMAX", [](auto& t) { t.time([&] { TROWARGMAX(t.row_index, t.a, t.tmp); }, t.row_index, t.a); }),
    row<half>("TROWARGMAX", [](auto& t) { t.time([&] { TROWARGMAX(t.row_index, t.a, t.tmp); }, t.row_index, t.a); }),
    row<float>("TCOLARGMAX",
               [](auto& t) { t.time([&] { TCOLARGMAX(t.column_index, t.a, t.tmp); }, t.column_index, t.a); }),
    row<half>("TCOLARGMAX",
              [](auto& t) { t.time([&] { TCOLARGMAX(t.column_index, t.a, t.tmp); }, t.column_index, t.a); }),
    row<float>("TPAIRREDUCESUM", [](auto& t) { t.time([&] { TPAIRREDUCESUM(t.dst, t.a); }, t.dst, t.a); }),
    row<half>("TPAIRREDUCESUM", [](auto& t) { t.time([&] { TPAIRREDUCESUM(t.dst, t.a); }, t.dst, t.a); }),
};

}  // namespace
