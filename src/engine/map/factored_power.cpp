// pow on bf16 with one exponent, as the power of the base's binade times the power of its fraction.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "tilehost/engine/map/exponent_tables.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/map/factored_power.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/power_rows-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
#if TILEHOST_AVX512
namespace {

using Codes = Elements<Code>;
using V = Codes::V;

constexpr int kFractionBits = 7;
constexpr int kFractions = 1 << kFractionBits;
constexpr int kBinades = 64;
constexpr int kBias = 127;
constexpr std::uint32_t kHalfPlace = 0x8000;

// Floats in two planes, so that a look-up takes 32 lanes.
template <int kCount>
struct Planes {
  alignas(64) Code halves[2][kCount] = {};

  void set(int at, std::uint32_t bits) {
    halves[0][at] = static_cast<Code>(bits);
    halves[1][at] = static_cast<Code>(bits >> 16);
  }
  float operator[](int at) const { return numeric::float_of(std::uint32_t{halves[1][at]} << 16 | halves[0][at]); }
  HWY_INLINE __m512i part(int plane, int first) const { return _mm512_load_si512(&halves[plane][first]); }
};

// Each product is tried against the exact power when the tables are made, so the loop has no ties to doubt.
class FactoredPower {
 public:
  FactoredPower(const RowInput& exponent, RowKernel exact) {
    const double y = numeric::float_of(std::uint32_t{code_at(exponent.base)} << 16);
    // The binades whose powers are all normal.
    const int reach = static_cast<int>(std::min(kBinades / 2.0, (kBias - 2) / std::abs(y)));
    const int lowest = kBias - reach;
    Code powers[kBinades * kFractions + 1] = {};
    first_ = static_cast<Code>(lowest << kFractionBits);
    count_ = static_cast<Code>(2 * reach * kFractions);
    std::iota(powers, powers + count_, first_);
    raise_codes(powers, count_ + 1, exponent, exact);
    of_zero_ = powers[count_];
    for (int field = lowest; field < kBias + reach; ++field)
      binades_.set(field % kBinades, numeric::bits_of(static_cast<float>(std::exp2(y * (field - kBias)))));
    for (int fraction = 0; fraction < kFractions; ++fraction) {
      if (!fit(fraction, static_cast<float>(std::pow(1 + 1.0 * fraction / kFractions, y)), powers)) count_ = 0;
    }
  }

  bool is_usable() const { return count_ != 0; }

  // False, with nothing stored, if the tables leave out one of the bases.
  HWY_INLINE bool map(const std::byte* in, std::byte* out) const {
    const V bases = Codes::load(in);
    const auto zero = bases == like(bases, 0);
    if (HWY_UNLIKELY(!hn::AllTrue(Codes::D(), hn::Or(zero, bases - like(bases, first_) < like(bases, count_)))))
      return false;
    const __mmask32 upper = _mm512_test_epi16_mask(bases.raw, like(bases, kFractions / 2).raw);
    const auto of_fraction = [&](int plane) HWY_ATTR {
      const __m512i some =
          _mm512_mask2_permutex2var_epi16(fractions_.part(plane, 64), bases.raw, upper, fractions_.part(plane, 96));
      return _mm512_mask2_permutex2var_epi16(fractions_.part(plane, 0), some, _knot_mask32(upper),
                                             fractions_.part(plane, 32));
    };
    const auto of_binade = [&](int plane) HWY_ATTR {
      return _mm512_permutex2var_epi16(binades_.part(plane, 0), hn::ShiftRight<kFractionBits>(bases).raw,
                                       binades_.part(plane, 32));
    };
    const auto rounded_product = [](__m512i a, __m512i b) HWY_ATTR {
      const __m512i bits = _mm512_castps_si512(_mm512_mul_ps(_mm512_castsi512_ps(a), _mm512_castsi512_ps(b)));
      return hn::ShiftRight<16>(Elements<std::uint32_t>::V{_mm512_add_epi32(bits, _mm512_set1_epi32(kHalfPlace))}).raw;
    };
    const __m512i a[] = {of_fraction(0), of_fraction(1)};
    const __m512i b[] = {of_binade(0), of_binade(1)};
    const V powers = {
        _mm512_packus_epi32(rounded_product(_mm512_unpacklo_epi16(a[0], a[1]), _mm512_unpacklo_epi16(b[0], b[1])),
                            rounded_product(_mm512_unpackhi_epi16(a[0], a[1]), _mm512_unpackhi_epi16(b[0], b[1])))};
    Codes::store(hn::IfThenElse(zero, like(bases, of_zero_), powers), out);
    return true;
  }

 private:
  // Moves a fraction's power by a few ULP, until its products round the right way in every binade.
  bool fit(int fraction, float power, const Code* expected) {
    const auto agrees = [&] {
      for (int at = fraction; at < count_; at += kFractions) {
        const float product = fractions_[fraction] * binades_[((first_ + at) >> kFractionBits) % kBinades];
        if ((numeric::bits_of(product) + kHalfPlace) >> 16 != expected[at]) return false;
      }
      return true;
    };
    return std::ranges::any_of(std::array{0, 1, -1, 2, -2, 3, -3}, [&](int nudge) {
      fractions_.set(fraction, numeric::bits_of(power) + nudge);
      return agrees();
    });
  }

  Planes<kFractions> fractions_;
  Planes<kBinades> binades_;
  Code first_;
  Code count_;
  Code of_zero_;
};

}  // namespace

void factored_power_rows(const Rows& rows, RowKernel exact) {
  constexpr std::int64_t kStep = Codes::kLanes * Codes::kSize;
  // One unusual base suggests more, and `exact` is slow to start.
  constexpr std::int64_t kDetour = 16 * kStep;
  const Rows job = rows;
  const auto* const tables = job.length < Codes::kLanes ? nullptr : tables_once_they_pay<FactoredPower>(job, exact);
  if (tables == nullptr || !tables->is_usable()) return exact(job);
  // A copy, which no store can alias.
  const FactoredPower power = *tables;
  const std::int64_t bytes = job.length * Codes::kSize;
  for (std::int64_t row = 0; row < job.rows; ++row) {
    const std::byte* const in = job.in[0].base + row * job.in[0].row_stride;
    std::byte* const out = job.out + row * job.out_row_stride;
    for (std::int64_t at = 0; at < bytes; at += kDetour) {
      while (at + kStep <= bytes && power.map(in + at, out + at)) at += kStep;
      const std::int64_t length = std::min(kDetour, bytes - at) / Codes::kSize;
      if (length > 0) exact({1, length, nullptr, out + at, 0, {{in + at, 0, RowInput::kAdjacent}, job.in[1]}});
    }
  }
}

#endif
}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
