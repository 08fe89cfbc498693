// The rows of pow on floats, which take a shorter way where there is one.
#if defined(TILEHOST_ENGINE_MAP_POWER_ROWS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_MAP_POWER_ROWS_INL_HPP
#undef TILEHOST_ENGINE_MAP_POWER_ROWS_INL_HPP
#else
#define TILEHOST_ENGINE_MAP_POWER_ROWS_INL_HPP
#endif

#include <hwy/highway.h>

#include <cmath>
#include <cstring>

#include "tilehost/engine/map/kernel-inl.hpp"
#include "tilehost/engine/math/power-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

struct Pow : Settled {
  static constexpr bool kRepairs = true;
  static constexpr int kSideBySide = TILEHOST_AVX512 ? 4 : 1;

  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return usual_power(a, b);
  }
  template <typename E, typename V>
  static HWY_INLINE auto ordinary(V result, V a, V b) {
    return usual_power_holds(result, a, b);
  }
  template <typename E, typename V>
  static HWY_INLINE V repair(V result, V a, V b) {
    return any_power(result, a, b);
  }
};

struct WholePow : Functor {
  template <typename E, typename V>
  static HWY_INLINE V apply(V a, V b) {
    return whole_power(a, static_cast<int>(hn::GetLane(b)));
  }
};

template <typename Op, typename Element>
HWY_NOINLINE void run_power_rows(const Rows& job) {
  map_kernel<Op, Element, 2>(job);
}

// Whether the exponent is one number that suits whole_power().
template <typename E>
HWY_INLINE bool has_whole_exponent(const RowInput& exponents) {
  if (exponents.wrap != RowInput::kRepeating || exponents.row_stride != 0) return false;
  const float exponent = hn::GetLane(E::load(exponents.base));
  return exponent != 0 && std::abs(exponent) <= kLargestWholeExponent && exponent == std::trunc(exponent) &&
         std::memcmp(exponents.base, exponents.base + E::kSize, kPatternBytes - E::kSize) == 0;
}

#if TILEHOST_AVX512
// Gives 16-bit floats the bits that Pow does: short_power() rounds the same way unless it is next to a tie. The few
// vectors with a lane in doubt wait in a list, since a branch for them could not be predicted. Returns how many
// elements of each row it did.
template <typename Element>
HWY_NOINLINE HWY_FLATTEN std::int64_t short_power_rows(const Rows& rows) {
  using E = Elements<Element>;
  using V = typename E::V;
  constexpr bool kIsF16 = std::is_same_v<Element, hwy::float16_t>;
  constexpr std::uint32_t kLastKept = kIsF16 ? 1 << 13 : 1 << 16;
  constexpr std::uint32_t kLeastNormal = numeric::bits_of(kIsF16 ? 0x1p-14F : 0x1p-126F);
  constexpr std::uint32_t kDoubt = 4;
  constexpr std::uint32_t kShift = kLastKept / 2 + kDoubt - kLeastNormal - kLastKept;
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  constexpr int kCount = 4;
  constexpr int kLargerMagnitude = 11;
  const typename E::D d;
  const hn::RebindToUnsigned<typename E::D> bits;
  const Rows job = rows;
  const std::int64_t length = job.whole_vectors(kCount * E::kLanes) * kCount * E::kLanes;
  for (std::int64_t row = 0; row < job.rows && length > 0; ++row) {
    const Source base = {job.in[0].base + row * job.in[0].row_stride, job.in[0].wrap};
    const Source exponent = {job.in[1].base + row * job.in[1].row_stride, job.in[1].wrap};
    std::byte* const out = job.out + row * job.out_row_stride;
    for (std::int64_t at = 0; at < length * E::kSize;) {
      // A vector's offset, and below that its sure lanes.
      std::uint64_t doubts[64];
      std::size_t waiting = 0;
      for (const std::int64_t end = length * E::kSize; at < end && waiting + kCount <= std::size(doubts);
           at += kCount * kStep) {
        V y[kCount];
        V results[kCount];
#pragma GCC unroll 4
        for (int k = 0; k < kCount; ++k) {
          y[k] = E::load(exponent.at(at + k * kStep));
          results[k] = short_power(E::load(base.at(at + k * kStep)), y[k]);
        }
        const V largest = {_mm512_range_ps(_mm512_range_ps(y[0].raw, y[1].raw, kLargerMagnitude),
                                           _mm512_range_ps(y[2].raw, y[3].raw, kLargerMagnitude), kLargerMagnitude)};
        const __mmask16 modest = (largest <= hn::Set(d, kLargestShortExponent)).raw;
#pragma GCC unroll 4
        for (int k = 0; k < kCount; ++k) {
          // From the first tie among normal results.
          const auto shifted = hn::BitCast(bits, results[k]) + hn::Set(bits, kShift);
          const __mmask16 normal =
              _mm512_mask_cmplt_epu32_mask(modest, shifted.raw, hn::Set(bits, 0x7f800000 + kShift).raw);
          const __mmask16 sure =
              _mm512_mask_test_epi32_mask(normal, shifted.raw, hn::Set(bits, kLastKept - 2 * kDoubt).raw);
          // The other lanes may be inputs too.
          _mm256_mask_storeu_epi16(out + at + k * kStep, sure, E::narrow(results[k]).raw);
          doubts[waiting] = static_cast<std::uint64_t>(at + k * kStep) << 16 | sure;
          waiting += sure != 0xffff ? 1 : 0;
        }
      }
      for (std::size_t index = 0; index < waiting; ++index) {
        const auto place = static_cast<std::int64_t>(doubts[index] >> 16);
        E::store(evaluate<Pow, E>(E::load(base.at(place)), E::load(exponent.at(place))), out + place, ~doubts[index]);
      }
    }
  }
  return length;
}
#endif

template <typename Element>
void power_kernel(const Rows& job) {
  using E = Elements<Element>;
  if (has_whole_exponent<E>(job.in[1])) return run_power_rows<WholePow, Element>(job);
  Rows rest = job;
#if TILEHOST_AVX512
  if constexpr (E::kSize == 2) {
    const std::int64_t done = short_power_rows<Element>(job);
    if (done == job.length) return;
    rest.length -= done;
    rest.out += done * E::kSize;
    for (int input = 0; input < 2; ++input) rest.in[input].base += done * E::kSize & job.in[input].wrap;
  }
#endif
  run_power_rows<Pow, Element>(rest);
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
