// Element-wise, broadcast, compare and reduce instructions, in each float and each width of integer that A5 allows.
#define __NPU_ARCH__ 3101
#include "sweep.hpp"
#include "tilehost/dialects/pto/elementwise/instructions.hpp"
#include "tilehost/dialects/pto/reduce/instructions.hpp"

namespace {

using namespace pto;
using namespace tilehost::pto::types;
using sweep::in_slot;
using sweep::kPlain;

constexpr double kSlow = sweep::kTranscendental;

template <typename T, int Rows, int Cols>
struct Tiles {
  using Scalar = T;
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
  Vec<T> c = in_slot<Vec<T>>(3 * kStep);
  Vec<T> tmp = in_slot<Vec<T>>(kStep == 1 ? 4 : 6);
  Vec<T, 1> row = in_slot<Vec<T, 1>>(3 * kStep);
  Vec<T, 64, 1> column = in_slot<Vec<T, 64, 1>>(3 * kStep);
  Vec<T, Rows, 32 / sizeof(T)> blocks = in_slot<Vec<T, Rows, 32 / sizeof(T)>>(3 * kStep);
  Vec<std::uint8_t, Rows, 32, Cols / 8> mask = in_slot<Vec<std::uint8_t, Rows, 32, Cols / 8>>(3 * kStep);
  Vec<std::uint32_t> index = in_slot<Vec<std::uint32_t>>(3 * kStep);
  Vec<std::uint32_t> indices = in_slot<Vec<std::uint32_t>>(4);
  Vec<std::uint32_t, Rows, 1> row_index = in_slot<Vec<std::uint32_t, Rows, 1>>(3 * kStep);
  Vec<std::uint32_t, 1> column_index = in_slot<Vec<std::uint32_t, 1>>(3 * kStep);
  T scalar = static_cast<T>(3);
};

template <Set kTypes, typename T, typename Body>
void add_row(const std::string& name, Body body, double limit) {
  if constexpr ((kTypes & of(detail::dtype_of<T>())) != 0) {
    const auto on_tiles = [body]<int Rows, int Cols>(sweep::Size<Rows, Cols>, sweep::Timer& timer) {
      Tiles<T, Rows, Cols> tiles = {timer};
      body(tiles);
    };
    const sweep::Row row(name + " " + tilehost::numeric::name_of(detail::dtype_of<T>()), detail::kArch, on_tiles,
                         limit);
  }
}

template <Set kTypes, typename Body>
bool add_rows(const std::string& name, double limit, Body body) {
  [&]<typename... T>(T...) { (add_row<kTypes, T>(name, body, limit), ...); }(
      float(), half(), bfloat16_t(), std::int8_t(), std::int16_t(), std::int32_t(), std::int64_t());
  return true;
}

// The tiles after the call are those whose bytes count.
#define ROWS(name, types, limit, call, ...) \
  add_rows<(types)>(name, limit, [](auto& t) { t.time([&] { call; }, __VA_ARGS__); })

template <typename AnyTiles>
auto number(const AnyTiles& /*tiles*/, float value) {
  return static_cast<typename AnyTiles::Scalar>(value);
}

const bool kRows[] = {
    ROWS("TABS", kBasic | kI8, kPlain, TABS(t.dst, t.a), t.dst, t.a),
    ROWS("TNEG", kWords | kBF16, kPlain, TNEG(t.dst, t.a), t.dst, t.a),
    ROWS("TRELU", kFloats | kI32, kPlain, TRELU(t.dst, t.a), t.dst, t.a),
    ROWS("TNOT", kInts, kPlain, TNOT(t.dst, t.a), t.dst, t.a),
    ROWS("TEXP", kFloats, kSlow, TEXP(t.dst, t.a), t.dst, t.a),
    ROWS("TLOG", kFloats, kSlow, TLOG(t.dst, t.a), t.dst, t.a),
    ROWS("TSQRT", kFloats, kSlow, TSQRT(t.dst, t.a), t.dst, t.a),
    ROWS("TRSQRT", kFloats, kSlow, TRSQRT(t.dst, t.a), t.dst, t.a),
    ROWS("TRECIP", kBasic, kSlow, TRECIP(t.dst, t.a), t.dst, t.a),
    ROWS("TADD", kAll, kPlain, TADD(t.dst, t.a, t.b), t.dst, t.a, t.b),
    ROWS("TSUB", kAll, kPlain, TSUB(t.dst, t.a, t.b), t.dst, t.a, t.b),
    ROWS("TMIN", kAll, kPlain, TMIN(t.dst, t.a, t.b), t.dst, t.a, t.b),
    ROWS("TMAX", kAll, kPlain, TMAX(t.dst, t.a, t.b), t.dst, t.a, t.b),
    ROWS("TPARTADD", kAll, kPlain, TPARTADD(t.dst, t.a, t.b), t.dst, t.a, t.b),
    ROWS("TPARTMIN", kAll, kPlain, TPARTMIN(t.dst, t.a, t.b), t.dst, t.a, t.b),
    ROWS("TPARTMAX", kAll, kPlain, TPARTMAX(t.dst, t.a, t.b), t.dst, t.a, t.b),
    ROWS("TMUL", kAll & ~kI8, kPlain, TMUL(t.dst, t.a, t.b), t.dst, t.a, t.b),
    ROWS("TPARTMUL", kUpTo32, kPlain, TPARTMUL(t.dst, t.a, t.b), t.dst, t.a, t.b),
    ROWS("TSUBRELU", kFloats, kPlain, TSUBRELU(t.dst, t.a, t.b), t.dst, t.a, t.b),
    ROWS("TFUSEDMULADD", kFloats, kPlain, TFUSEDMULADD(t.dst, t.a, t.b), t.dst, t.a, t.b, t.dst),
    ROWS("TFUSEDMULADDRELU", kFloats, kPlain, TFUSEDMULADDRELU(t.dst, t.a, t.b), t.dst, t.a, t.b, t.dst),
    ROWS("TMULADDDST", kFloats, kPlain, TMULADDDST(t.dst, t.a, t.b), t.dst, t.a, t.b, t.dst),
    ROWS("TAND", kUpTo32, kPlain, TAND(t.dst, t.a, t.b), t.dst, t.a, t.b),
    ROWS("TOR", kUpTo32, kPlain, TOR(t.dst, t.a, t.b), t.dst, t.a, t.b),
    ROWS("TANDS", kInts, kPlain, TANDS(t.dst, t.a, t.scalar), t.dst, t.a),
    ROWS("TORS", kInts, kPlain, TORS(t.dst, t.a, t.scalar), t.dst, t.a),
    ROWS("TXOR", kInts, kPlain, TXOR(t.dst, t.a, t.b, t.tmp), t.dst, t.a, t.b),
    ROWS("TXORS", kInts, kPlain, TXORS(t.dst, t.a, t.scalar, t.tmp), t.dst, t.a),
    ROWS("TSHL", kInts | kInt64s, kPlain, TSHL(t.dst, t.a, t.b), t.dst, t.a, t.b),
    ROWS("TSHR", kInts | kInt64s, kPlain, TSHR(t.dst, t.a, t.b), t.dst, t.a, t.b),
    ROWS("TSHLS", kInts | kInt64s, kPlain, TSHLS(t.dst, t.a, t.scalar), t.dst, t.a),
    ROWS("TSHRS", kInts | kInt64s, kPlain, TSHRS(t.dst, t.a, t.scalar), t.dst, t.a),
    ROWS("TPRELU", kFloats, kPlain, TPRELU(t.dst, t.a, t.b, t.tmp), t.dst, t.a, t.b),
    ROWS("TDIV", kWords | kInt64s, kSlow, TDIV(t.dst, t.a, t.b), t.dst, t.a, t.b),
    ROWS("TFMOD", kWords | kInt64s, kSlow, TFMOD(t.dst, t.a, t.b), t.dst, t.a, t.b),
    ROWS("TDIVS", kWords | kInt64s, kSlow, TDIVS(t.dst, t.a, t.scalar), t.dst, t.a),
    ROWS("TFMODS", kWords | kBF16, kSlow, TFMODS(t.dst, t.a, t.scalar), t.dst, t.a),
    ROWS("TREM", kWords | kInt64s, kSlow, TREM(t.dst, t.a, t.b, t.tmp), t.dst, t.a, t.b),
    ROWS("TREMS", kWords | kInt64s, kSlow, TREMS(t.dst, t.a, t.scalar, t.tmp), t.dst, t.a),
    ROWS("TPOW", kFloats | kBF16, kSlow, TPOW(t.dst, t.a, t.b, t.tmp), t.dst, t.a, t.b),
    add_rows<kInts>("TPOW", kSlow,
                    [](auto& t) {
                      TANDS(t.b, t.b, number(t, 7));  // Few higher powers fit.
                      t.time([&] { TPOW(t.dst, t.a, t.b, t.tmp); }, t.dst, t.a, t.b);
                    }),
    ROWS("TPOWS", kUpTo32, kSlow, TPOWS(t.dst, t.a, t.scalar, t.tmp), t.dst, t.a),
    ROWS("TPOWS fractional", kFloats | kBF16, kSlow, TPOWS(t.dst, t.a, number(t, 1.5F), t.tmp), t.dst, t.a),
    ROWS("TPOWS large fractional", kFloats | kBF16, kSlow, TPOWS(t.dst, t.a, number(t, 5.5F), t.tmp), t.dst, t.a),
    ROWS("TADDS", kAll, kPlain, TADDS(t.dst, t.a, t.scalar), t.dst, t.a),
    ROWS("TSUBS", kAll, kPlain, TSUBS(t.dst, t.a, t.scalar), t.dst, t.a),
    ROWS("TMINS", kAll, kPlain, TMINS(t.dst, t.a, t.scalar), t.dst, t.a),
    ROWS("TMAXS", kAll, kPlain, TMAXS(t.dst, t.a, t.scalar), t.dst, t.a),
    ROWS("TMULS", kAll & ~kI8, kPlain, TMULS(t.dst, t.a, t.scalar), t.dst, t.a),
    ROWS("TLRELU", kFloats, kPlain, TLRELU(t.dst, t.a, t.scalar), t.dst, t.a),
    ROWS("TAXPY", kFloats, kPlain, TAXPY(t.dst, t.a, t.scalar), t.dst, t.a, t.dst),
    ROWS("TADDC", kAll, kPlain, TADDC(t.dst, t.a, t.b, t.c), t.dst, t.a, t.b, t.c),
    ROWS("TSUBC", kAll, kPlain, TSUBC(t.dst, t.a, t.b, t.c), t.dst, t.a, t.b, t.c),
    ROWS("TADDSC", kBasic, kPlain, TADDSC(t.dst, t.a, t.scalar, t.b), t.dst, t.a, t.b),
    ROWS("TSUBSC", kBasic, kPlain, TSUBSC(t.dst, t.a, t.scalar, t.b), t.dst, t.a, t.b),
    ROWS("TCMP", kAll, kPlain, TCMP(t.mask, t.a, t.b, CmpMode::LT), t.mask, t.a, t.b),
    ROWS("TCMPS", kAll, kPlain, TCMPS(t.mask, t.a, t.scalar, CmpMode::LT), t.mask, t.a),
    ROWS("TSEL", kAll, kPlain, TSEL(t.dst, t.mask, t.a, t.b, t.tmp), t.dst, t.mask, t.a, t.b),
    ROWS("TSELS", kAll, kPlain, TSELS(t.dst, t.mask, t.a, t.tmp, t.scalar), t.dst, t.mask, t.a),
    ROWS("TPARTARGMIN", kF32, kPlain, TPARTARGMIN(t.dst, t.a, t.b, t.index, t.indices, t.indices), t.dst, t.a, t.b,
         t.index, t.indices, t.indices),
    ROWS("TPARTARGMAX", kF32, kPlain, TPARTARGMAX(t.dst, t.a, t.b, t.index, t.indices, t.indices), t.dst, t.a, t.b,
         t.index, t.indices, t.indices),
    ROWS("TROWEXPAND", kAll, kPlain, TROWEXPAND(t.dst, t.column), t.dst, t.column),
    ROWS("TCOLEXPAND", kAll, kPlain, TCOLEXPAND(t.dst, t.row), t.dst, t.row),
    ROWS("TROWEXPANDADD", kUpTo32, kPlain, TROWEXPANDADD(t.dst, t.a, t.column), t.dst, t.a, t.column),
    ROWS("TCOLEXPANDADD", kUpTo32, kPlain, TCOLEXPANDADD(t.dst, t.a, t.row), t.dst, t.a, t.row),
    ROWS("TROWEXPANDSUB", kUpTo32, kPlain, TROWEXPANDSUB(t.dst, t.a, t.column), t.dst, t.a, t.column),
    ROWS("TCOLEXPANDSUB", kUpTo32, kPlain, TCOLEXPANDSUB(t.dst, t.a, t.row), t.dst, t.a, t.row),
    ROWS("TROWEXPANDMUL", kUpTo32, kPlain, TROWEXPANDMUL(t.dst, t.a, t.column), t.dst, t.a, t.column),
    ROWS("TCOLEXPANDMUL", kUpTo32, kPlain, TCOLEXPANDMUL(t.dst, t.a, t.row), t.dst, t.a, t.row),
    ROWS("TROWEXPANDMIN", kUpTo32, kPlain, TROWEXPANDMIN(t.dst, t.a, t.column), t.dst, t.a, t.column),
    ROWS("TCOLEXPANDMIN", kUpTo32, kPlain, TCOLEXPANDMIN(t.dst, t.a, t.row), t.dst, t.a, t.row),
    ROWS("TROWEXPANDMAX", kUpTo32, kPlain, TROWEXPANDMAX(t.dst, t.a, t.column), t.dst, t.a, t.column),
    ROWS("TCOLEXPANDMAX", kUpTo32, kPlain, TCOLEXPANDMAX(t.dst, t.a, t.row), t.dst, t.a, t.row),
    ROWS("TROWEXPANDDIV", kUpTo32, kSlow, TROWEXPANDDIV(t.dst, t.a, t.column), t.dst, t.a, t.column),
    ROWS("TCOLEXPANDDIV", kUpTo32, kSlow, TCOLEXPANDDIV(t.dst, t.a, t.row), t.dst, t.a, t.row),
    ROWS("TROWEXPANDEXPDIF", kFloats, kSlow, TROWEXPANDEXPDIF(t.dst, t.a, t.column), t.dst, t.a, t.column),
    ROWS("TCOLEXPANDEXPDIF", kFloats, kSlow, TCOLEXPANDEXPDIF(t.dst, t.a, t.row), t.dst, t.a, t.row),
    ROWS("TROWEXPANDSUB blocks", kUpTo32, kPlain, TROWEXPANDSUB(t.dst, t.a, t.blocks), t.dst, t.a, t.blocks),
    ROWS("TROWSUM", kBasic | kInt64s, kPlain, TROWSUM(t.column, t.a, t.tmp), t.column, t.a),
    ROWS("TROWMIN", kBasic | kI8 | kInt64s, kPlain, TROWMIN(t.column, t.a, t.tmp), t.column, t.a),
    ROWS("TROWMAX", kBasic | kI8 | kInt64s, kPlain, TROWMAX(t.column, t.a, t.tmp), t.column, t.a),
    add_rows<kBasic>("TROWPROD", kPlain,
                     [](auto& t) {
                       TDIV(t.a, t.b, t.b);  // Ones, whose product does not sink into subnormals.
                       t.time([&] { TROWPROD(t.column, t.a, t.tmp); }, t.column, t.a);
                     }),
    ROWS("TCOLSUM", kAll, kPlain, TCOLSUM(t.row, t.a), t.row, t.a),
    ROWS("TCOLMIN", kAll, kPlain, TCOLMIN(t.row, t.a), t.row, t.a),
    ROWS("TCOLMAX", kAll, kPlain, TCOLMAX(t.row, t.a), t.row, t.a),
    ROWS("TCOLPROD", kWords | kBF16, kPlain, TCOLPROD(t.row, t.a), t.row, t.a),
    add_rows<kBF16>("TCOLPROD in range", kPlain,
                    [](auto& t) {
                      TMULS(t.a, t.a, number(t, 96));  // Around 1. The row above sinks to 0.
                      t.time([&] { TCOLPROD(t.row, t.a); }, t.row, t.a);
                    }),
    ROWS("TCOLSUM pairwise", kAll, kPlain, TCOLSUM(t.row, t.a, t.tmp, true), t.row, t.a),
    ROWS("TROWARGMIN", kWords | kBF16, kPlain, TROWARGMIN(t.row_index, t.a, t.tmp), t.row_index, t.a),
    ROWS("TROWARGMAX", kWords | kBF16, kPlain, TROWARGMAX(t.row_index, t.a, t.tmp), t.row_index, t.a),
    ROWS("TCOLARGMIN", kFloats | kInts, kPlain, TCOLARGMIN(t.column_index, t.a, t.tmp), t.column_index, t.a),
    ROWS("TCOLARGMAX", kFloats | kInts, kPlain, TCOLARGMAX(t.column_index, t.a, t.tmp), t.column_index, t.a),
    ROWS("TPAIRREDUCESUM", kFloats, kPlain, TPAIRREDUCESUM(t.dst, t.a), t.dst, t.a),
};

}  // namespace
