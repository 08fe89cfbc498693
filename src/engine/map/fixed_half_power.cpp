// pow on f16 with one fractional exponent y from -4 to 8. Tables made for y bound the power in f32 from both sides, and
// nearly always both bounds round to one f16.
#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/map/fixed_half_power.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/power_rows-inl.hpp"
#include "tilehost/engine/math/fixed_power-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
#if TILEHOST_AVX512
namespace {

using fixed_power::kEntries;
using fixed_power::kHalfInterval;
using fixed_power::Numbers;
using fixed_power::V;
using E = Elements<hwy::float16_t>;
using Codes = Elements<std::uint16_t>;
using Indices = hn::RebindToSigned<E::D>;

constexpr int kGroup = 4;  // Vectors.
constexpr std::int64_t kStep = E::kLanes * E::kSize;

// Numbers for which 8 bits are enough. They fit one register, and steps that read only two are quicker.
struct ShortColumn {
  alignas(64) std::uint16_t upper_halves[kEntries];

  template <typename Function>
  HWY_INLINE explicit ShortColumn(const Function& number_at) {
    for (int at = 0; at < kEntries; ++at) upper_halves[at] = (numeric::bits_of(number_at(at)) + 0x8000) >> 16;
  }

  // By the low five bits of each upper half.
  HWY_INLINE V operator[](Codes::V indices) const {
    return {
        _mm512_castsi512_ps(_mm512_maskz_permutexvar_epi16(0xaaaaaaaa, indices.raw, _mm512_load_si512(upper_halves)))};
  }
};

// The bits of a normal, positive f16 are three indices: x is 2^twos * (middle + distance).
class HalfPower {
 public:
  // The power in f32 is no less than lower_bound(), and at most this many ULP more.
  static constexpr int kShortfall = 2;

  struct Factors {
    Codes::V twice;  // Each base, in both halves of its lane.
    Codes::V part;
    V linear;  // y * distance / middle
  };

  HWY_INLINE explicit HalfPower(double y)
      : HalfPower(y, powers_of_twos(y), fixed_power::powers_of<8>(fixed_power::kMiddles, y)) {}

  HWY_INLINE Factors start(const std::byte* bases) const {
    const Codes::D d;
    const Codes::V twice = {
        _mm512_permutexvar_epi16(hn::ShiftRight<1>(hn::Iota(d, 0)).raw,
                                 _mm512_castsi256_si512(numeric::HWY_NAMESPACE::load(E::StoredD(), bases).raw))};
    const Codes::V part = hn::ShiftRight<5>(twice);
    const V middle_error = middle_errors_[part];
    const V slope = slopes_[part].value;
    return {twice, part, fused(distances_[twice], slope, middle_error)};
  }

  HWY_INLINE V lower_bound(Factors factors) const {
    const auto [twice, part, linear] = factors;
    const auto binade = hn::ShiftRight<10>(twice);
    const V middle = middles_[part].value;
    const V change =
        fused(linear * linear, polynomial(linear, terms_[2], terms_[1], terms_[0]), linear + twos_errors_[binade]);
    const V twos = twos_[binade].value;
    return fused(twos, middle, twos * middle * change);
  }

 private:
  // The limits are far from every f16, and keep the products normal. The first entry is for 0.
  static HWY_INLINE Numbers powers_of_twos(double y) {
    const fixed_power::Ladder twos(fixed_power::exp_of_small<8>(y * kLn2));
    return Numbers([&](int at) HWY_ATTR {
      return std::clamp(at == 0 ? y * -kInfinity : twos.rungs[std::min(at + 1, kEntries - 1)], 0x1p-50, 0x1p50);
    });
  }

  HWY_INLINE HalfPower(double y, const Numbers& twos, const Numbers& middles)
      : twos_(twos),
        middles_(middles),
        slopes_(fixed_power::slopes_at(fixed_power::kMiddles, y)),
        distances_([](int at) { return static_cast<float>(at * 0x1p-10 - kHalfInterval); }),
        // Lowered by more than all other errors together.
        twos_errors_([&](int at) { return twos.error_at(at) - 0x1p-24F; }),
        middle_errors_([&](int at) { return middles.error_at(at); }) {
    // For infinity and NaN. Its payload passes through every step, and makes the bounds differ.
    twos_.set_exact(kEntries - 1, numeric::float_of(0x7fc01fff));
    // (1 + r)^y in y * r, from the square on. The fifth power is spread over the third.
    const auto terms = fixed_power::binomial_terms(y);
    const double reach = y * kHalfInterval;
    terms_[0] = static_cast<float>(terms[0]);
    terms_[1] = static_cast<float>(terms[1] + terms[3] * 0.87 * reach * reach);
    terms_[2] = static_cast<float>(terms[2]);
  }

  Numbers twos_;
  Numbers middles_;
  Numbers slopes_;
  ShortColumn distances_;
  ShortColumn twos_errors_;
  ShortColumn middle_errors_;
  float terms_[3];
};

// The negative and the subnormal ones.
HWY_INLINE __mmask32 unusual_bases(const std::byte* in) {
  const __m512i bases = _mm512_loadu_si512(in);
  return _mm512_mask_cmplt_epi16_mask(_mm512_test_epi16_mask(bases, bases), bases, _mm512_set1_epi16(0x400));
}

// Stops at a group in doubt, and returns how many bytes it did. Each stage is a long chain, so it works on the vectors
// that the stage before took a turn earlier.
HWY_NOINLINE HWY_FLATTEN std::int64_t map_sure(const HalfPower& tables, const std::byte* in, std::byte* out,
                                               std::int64_t bytes) {
  constexpr std::int64_t kTurn = kGroup * kStep;
  if (bytes == 0) return 0;
  const E::StoredD d;
  // A copy, which no store can alias.
  const HalfPower power = tables;
  const auto group_at = [in, last = bytes - kTurn](std::int64_t at) { return in + (at < last ? at : last); };
  V bounds[kGroup];
  HalfPower::Factors started[kGroup];
#pragma GCC unroll 4
  for (int k = 0; k < kGroup; ++k) {
    bounds[k] = power.lower_bound(power.start(in + k * kStep));
    started[k] = power.start(group_at(kTurn) + k * kStep);
  }
  std::int64_t at = 0;
  for (; at < bytes; at += kTurn) {
    E::StoredV results[kGroup];
    E::StoredV differences = hn::Zero(d);
#pragma GCC unroll 4
    for (int k = 0; k < kGroup; ++k) {
      const V upper =
          hn::BitCast(E::D(), hn::BitCast(Indices(), bounds[k]) + hn::Set(Indices(), HalfPower::kShortfall));
      results[k] = E::narrow(bounds[k]);
      differences = hn::Or(differences, hn::Xor(results[k], E::narrow(upper)));
      bounds[k] = power.lower_bound(started[k]);
      started[k] = power.start(group_at(at + 2 * kTurn) + k * kStep);
    }
    const __mmask32 unusual = _kor_mask32(unusual_bases(in + at), unusual_bases(in + at + 2 * kStep));
    if (HWY_UNLIKELY(_kortestz_mask32_u8(unusual, _mm256_test_epi8_mask(differences.raw, differences.raw)) == 0)) break;
#pragma GCC unroll 4
    for (int k = 0; k < kGroup; ++k) numeric::HWY_NAMESPACE::store(results[k], d, out + at + k * kStep);
  }
  return at;
}

}  // namespace

std::int64_t fixed_half_power_rows(const Rows& job, float exponent, RowKernel exact) {
  constexpr std::int64_t kLength = kGroup * E::kLanes;
  const std::int64_t bytes = job.whole_vectors(kLength) * kLength * E::kSize;
  if (bytes == 0) return 0;
  const auto& power = fixed_power::tables_for<HalfPower>(exponent);
  for (std::int64_t row = 0; row < job.rows; ++row) {
    const std::byte* const in = job.in[0].base + row * job.in[0].row_stride;
    std::byte* const out = job.out + row * job.out_row_stride;
    for (std::int64_t at = 0; (at += map_sure(power, in + at, out + at, bytes - at)) < bytes; at += kGroup * kStep) {
      exact({1, kLength, nullptr, out + at, 0, {{in + at, 0, RowInput::kAdjacent}, job.in[1]}});
    }
  }
  return bytes / E::kSize;
}

#endif
}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
