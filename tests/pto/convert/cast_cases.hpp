// TCVT's test for one pair of types, shared by both chips.
#pragma once

#include <pto/pto-inst.hpp>

#include "pto/support.hpp"
#include "support/number_samples.hpp"

namespace tilehost::testing {

using numeric::Overflow;
using numeric::Rounding;
using ::pto::RoundMode;
using ::pto::SaturationMode;

struct CastResult {
  std::vector<std::uint64_t> input;
  std::vector<std::uint64_t> before;
  std::vector<std::uint64_t> after;
};

inline constexpr int kCastRows = 8, kCastCols = 128, kCastValidRows = 7, kCastValidCols = 99;

// `cast(dst, src)` on part of a tile of boundary and random values.
template <typename To, typename From, typename Cast>
static CastResult run_cast(const Cast& cast) {
  const std::vector<std::uint64_t> samples = samples_of(pto::dtype_of<From>());
  std::vector<From> input(kCastRows * kCastCols);
  for (std::size_t at = 0; at < input.size(); ++at)
    input[at] = pto::from_bits<From>(samples[at * 1031 % samples.size()]);
  const auto before = random_bits<To>(input.size(), 1);
  std::vector<To> after;
  run_pto([&] {
    auto src = placed<VecTile<From, kCastRows, kCastCols>>(0, kCastValidRows, kCastValidCols);
    auto dst = placed<VecTile<To, kCastRows, kCastCols>>(0x4000, kCastValidRows, kCastValidCols);
    put(src, input);
    put(dst, before);
    cast(dst, src);
    after = get(dst);
  });
  return {bit_patterns(input), bit_patterns(before), bit_patterns(after)};
}

inline void expect_cast(const CastResult& result, DType to, DType from, numeric::RoundingRule rule) {
  for (std::size_t at = 0; at < result.after.size(); ++at) {
    const numeric::Exact value = exact_of(from, result.input[at]);
    std::uint64_t wanted = rounded_to(to, value, rule);
    if (to == from && value.kind == numeric::Exact::kFinite) {
      wanted = rounded_to(
          to, value.exponent >= 0 ? value : numeric::Exact{round_to_steps(value, 0, rule), 0, value.negative}, {});
    }
    const bool valid = at / kCastCols < kCastValidRows && at % kCastCols < kCastValidCols;
    const std::uint64_t quiet = valid && to == DType::kF32 && value.kind == numeric::Exact::kNaN ? 0x400000 : 0;
    ASSERT_EQ(result.after[at] | quiet, valid ? wanted : result.before[at])
        << name_of(from) << " 0x" << std::hex << result.input[at] << " to " << name_of(to) << ", rounding "
        << static_cast<int>(rule.mode);
  }
}

template <typename To, typename From>
static void check_cast(RoundMode mode, SaturationMode saturation, numeric::RoundingRule rule) {
  expect_cast(run_cast<To, From>([&](auto& dst, auto& src) { ::pto::TCVT(dst, src, mode, saturation); }),
              pto::dtype_of<To>(), pto::dtype_of<From>(), rule);
}

// The five modes that every pair takes, saturating.
template <typename From, typename... To>
static void check_casts_from(Overflow overflow = Overflow::kNatural) {
  for (const auto& [mode, rounding] :
       {std::pair(RoundMode::CAST_RINT, Rounding::kNearestEven), std::pair(RoundMode::CAST_ROUND, Rounding::kHalfAway),
        std::pair(RoundMode::CAST_FLOOR, Rounding::kDown), std::pair(RoundMode::CAST_CEIL, Rounding::kUp),
        std::pair(RoundMode::CAST_TRUNC, Rounding::kTowardZero)}) {
    (check_cast<To, From>(mode, SaturationMode::ON, {rounding, overflow}), ...);
  }
}

}  // namespace tilehost::testing
