// The scalar definition of every conversion against MPFR. The engine is tested against that definition, on the same
// inputs and on every SIMD target.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>

#define MPFR_USE_INTMAX_T
#include <mpfr.h>

#include "support/number_samples.hpp"

namespace tilehost::testing {
namespace {

using numeric::Overflow;
using numeric::Rounding;

class Real {
 public:
  Real() { mpfr_init2(value_, 128); }
  Real(const Real&) = delete;
  ~Real() { mpfr_clear(value_); }
  operator mpfr_ptr() { return value_; }
  mpfr_ptr operator->() { return value_; }

 private:
  mpfr_t value_;
};

// Stated apart from the library's own tables.
struct Grid {
  DType type;
  int min_exponent;
  int mantissa_bits;
  double largest;
  double beyond;
};
constexpr Grid kGrids[] = {
    {DType::kF32, -126, 23, 0x1.fffffep127, INFINITY},
    {DType::kF16, -14, 10, 65504, INFINITY},
    {DType::kBF16, -126, 7, 0x1.fep127, INFINITY},
    {DType::kF8E5M2, -14, 2, 57344, INFINITY},
    {DType::kF8E4M3, -6, 3, 448, NAN},
    {DType::kF4E2M1x2, 0, 1, 6, 6},
    {DType::kF4E1M2x2, 0, 2, 1.75, 1.75},
    {DType::kHiF8, -22, -1, 32768, INFINITY},
};

void round_to_whole(mpfr_ptr result, mpfr_ptr value, Rounding mode, std::uint32_t random) {
  if (mode == Rounding::kNearestEven) mpfr_rint(result, value, MPFR_RNDN);
  if (mode == Rounding::kHalfAway) mpfr_round(result, value);
  if (mode == Rounding::kTowardZero) mpfr_trunc(result, value);
  if (mode == Rounding::kUp) mpfr_ceil(result, value);
  if (mode == Rounding::kDown) mpfr_floor(result, value);
  if (mode == Rounding::kOdd) {
    mpfr_trunc(result, value);
    mpfr_div_2ui(result, result, 1, MPFR_RNDN);
    mpfr_rint(result, value, mpfr_integer_p(result) != 0 ? MPFR_RNDA : MPFR_RNDZ);
  }
  if (mode == Rounding::kStochastic) {
    mpfr_frac(result, value, MPFR_RNDN);
    mpfr_abs(result, result, MPFR_RNDN);
    mpfr_rint(result, value, mpfr_cmp_ui_2exp(result, random, -32) >= 0 ? MPFR_RNDA : MPFR_RNDZ);
  }
}

void set(mpfr_ptr real, DType type, std::uint64_t bits) {
  if (!is_integer(type)) {
    mpfr_set_flt(real, numeric::decode(type, bits), MPFR_RNDN);
  } else if (type == DType::kU64) {
    mpfr_set_uj(real, bits, MPFR_RNDN);
  } else {
    mpfr_set_sj(real, as_signed(type, bits), MPFR_RNDN);
  }
}

// With no upper limit on the exponent.
double round_to_grid(const Grid& grid, mpfr_ptr value, Rounding mode, std::uint32_t random) {
  if (mpfr_regular_p(value) == 0) return mpfr_get_d(value, MPFR_RNDN);
  static Real steps;
  static Real whole;
  const long exponent = std::max<long>(mpfr_get_exp(value) - 1, grid.min_exponent);
  const long distance = std::abs(exponent);
  const int tapered = distance <= 3 ? 3 : distance <= 7 ? 2 : distance <= 15 ? 1 : 0;
  const long step = exponent - (grid.type == DType::kHiF8 ? tapered : grid.mantissa_bits);
  mpfr_div_2si(steps, value, step, MPFR_RNDN);
  round_to_whole(whole, steps, mode, random);
  return std::ldexp(mpfr_get_d(whole, MPFR_RNDN), static_cast<int>(step));
}

double limit_to_grid(const Grid& grid, double value, Rounding mode, Overflow overflow) {
  if (std::isnan(value) && is_packed_pair(grid.type)) return 0;
  if (value == 0 && grid.type == DType::kHiF8) return 0;
  if (!(std::abs(value) > grid.largest)) return value;
  const bool inward =
      mode == Rounding::kTowardZero || mode == Rounding::kOdd || mode == (value < 0 ? Rounding::kUp : Rounding::kDown);
  const bool stops = overflow == Overflow::kSaturate || (inward && std::isfinite(value));
  return std::copysign(stops ? grid.largest : grid.beyond, value);
}

std::uint64_t limit_to_integer(DType to, DType from, mpfr_ptr whole, Overflow overflow) {
  if (mpfr_nan_p(whole) != 0) return 0;
  if (overflow == Overflow::kWrap) {
    return (from == DType::kU64 ? mpfr_get_uj(whole, MPFR_RNDZ) : mpfr_get_sj(whole, MPFR_RNDZ)) & value_mask(to);
  }
  if (is_unsigned(to)) return std::min<std::uint64_t>(mpfr_get_uj(whole, MPFR_RNDZ), value_mask(to));
  const auto high = static_cast<std::int64_t>(value_mask(to) / 2);
  return std::clamp<std::int64_t>(mpfr_get_sj(whole, MPFR_RNDZ), -high - 1, high) & value_mask(to);
}

bool same(double a, double b) { return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b); }

class FromEachType : public ::testing::TestWithParam<DType> {};

TEST_P(FromEachType, AgreesWithMpfrInEveryMode) {
  const DType from = GetParam();
  std::vector<DType> integers = all_dtypes();
  std::erase_if(integers, [](DType type) { return !is_integer(type); });
  std::mt19937 generator(1);
  Real value;
  Real whole;
  for (const std::uint64_t bits : samples_of(from)) {
    set(value, from, bits);
    const numeric::Exact exact = exact_of(from, bits);
    const auto random = static_cast<std::uint32_t>(generator() >> bits % 3 * 14);
    for (const Rounding mode : kAllRoundings) {
      const auto fail = [&](DType to, Overflow overflow) {
        FAIL() << name_of(from) << " 0x" << std::hex << bits << " to " << name_of(to) << ", rounding "
               << static_cast<int>(mode) << ", overflow " << static_cast<int>(overflow);
      };
      for (const Grid& grid : kGrids) {
        const double unlimited = round_to_grid(grid, value, mode, random);
        for (const Overflow overflow : {Overflow::kNatural, Overflow::kSaturate}) {
          const float ours = numeric::decode(grid.type, rounded_to(grid.type, exact, {mode, overflow, random}));
          if (!same(ours, limit_to_grid(grid, unlimited, mode, overflow))) return fail(grid.type, overflow);
        }
      }
      round_to_whole(whole, value, mode, random);
      for (const DType to : integers) {
        for (const Overflow overflow : {Overflow::kSaturate, Overflow::kWrap}) {
          const std::uint64_t ours = rounded_to(to, exact, {mode, overflow, random});
          if (ours != limit_to_integer(to, from, whole, overflow)) return fail(to, overflow);
        }
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Rounding, FromEachType, ::testing::ValuesIn(all_dtypes()),
                         [](const auto& info) { return name_of(info.param); });

}  // namespace
}  // namespace tilehost::testing
