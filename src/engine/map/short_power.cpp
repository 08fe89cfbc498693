// pow on f16 and bf16 in half the steps of f32's. It rounds the same way unless it is next to a tie, and those lanes
// are done again.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/map/short_power.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/power_rows-inl.hpp"
#include "tilehost/engine/reduce/strips-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
#if TILEHOST_AVX512
namespace {

using Floats = Elements<float>;
using V = Floats::V;
using Bits = hn::RebindToSigned<Floats::D>;

// Up to this size of exponent, a normal result is less than kDoubt ULP of f32 from paired_power()'s.
constexpr float kLargestExponent = 8;
constexpr std::uint32_t kDoubt = 4;
constexpr int kCount = 4;

// log2(x) as a sum. An x that is not positive and finite leads to no normal result.
struct ShortLog {
  V coarse;
  V fine;
};

HWY_INLINE ShortLog short_log(V x) {
  const V fraction = {_mm512_getmant_ps(x.raw, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_nan)};
  const auto index = hn::ShiftRight<PowerTables::kIndexShift>(hn::BitCast(Bits(), fraction));
  const V r = fused(fraction, look_up(kPowerTables.short_inverse, index), like(x, -1));
  // log2(1 + r) / r on [-1/64, 1/64].
  return {V{_mm512_getexp_ps(x.raw)} + look_up(kPowerTables.short_log2, index),
          r * polynomial(r, 0.33337F / kLn2, -0.500051F / kLn2, 1 / kLn2)};
}

HWY_INLINE V short_power(ShortLog log, V y) {
  const V rounder = like(y, 0x1.8p18);
  const V shifted = fused(y, log.coarse + log.fine, rounder);
  const V twos = shifted - rounder;
  const V rest = fused(y, log.fine, hn::MulSub(y, log.coarse, twos));
  const V root = look_up(kPowerTables.root, hn::BitCast(Bits(), shifted));
  // (2^rest - 1) / rest on [-1/64, 1/64].
  return scale(fused(root * rest, polynomial(rest, 0.500004F * kLn2 * kLn2, 1.0000147F * kLn2), root), twos);
}

// Those of `lanes` that are normal in the element type, and not next to a tie.
template <typename Element>
HWY_INLINE __mmask16 sure_lanes(V result, __mmask16 lanes) {
  constexpr bool kIsF16 = std::is_same_v<Element, hwy::float16_t>;
  constexpr std::uint32_t kLastKept = Elements<Element>::kLastKept;
  constexpr std::uint32_t kFirstDoubt = numeric::bits_of(kIsF16 ? 0x1p-14F : 0x1p-126F) + kLastKept / 2 - kDoubt;
  const __m512i above = (hn::BitCast(Bits(), result) - hn::Set(Bits(), kFirstDoubt)).raw;
  const __mmask16 normal = _mm512_mask_cmplt_epu32_mask(lanes, above, hn::Set(Bits(), 0x7f800000 - kFirstDoubt).raw);
  return _mm512_mask_test_epi32_mask(normal, above, hn::Set(Bits(), kLastKept - 2 * kDoubt).raw);
}

// Rounds with a lane in doubt wait in a list, since a branch for them could not be predicted.
struct Doubt {
  std::int64_t at;
  std::uint64_t sure;
};
constexpr std::size_t kMostDoubts = 16;

// Gathers the lanes in doubt, so that they share vectors.
template <typename E>
HWY_NOINLINE HWY_FLATTEN void settle_doubts(const Doubt* doubts, std::size_t count, std::byte* out, Source base,
                                            Source exponent, RowKernel exact) {
  HWY_ALIGN std::byte operands[2][(kMostDoubts * kCount + 1) * sizeof(V)];
  const auto for_each_doubt = [&](const auto& visit) HWY_ATTR {
    std::int64_t place = 0;
    for (std::size_t index = 0; index < count; ++index) {
      for (std::uint64_t left = ~doubts[index].sure; left != 0;) {
        const int first = std::countr_zero(left) & -Floats::kLanes;
        const auto lanes = static_cast<__mmask16>(left >> first);
        visit(doubts[index].at + first * E::kSize, lanes, place);
        place += std::popcount(lanes) * Floats::kSize;
        left ^= std::uint64_t{lanes} << first;
      }
    }
    return place;
  };
  const std::int64_t bytes = for_each_doubt([&](std::int64_t at, __mmask16 lanes, std::int64_t place) HWY_ATTR {
    const V one = hn::Set(Floats::D(), 1);
    Floats::store({_mm512_mask_compress_ps(one.raw, lanes, E::load(base.at(at)).raw)}, operands[0] + place);
    Floats::store({_mm512_mask_compress_ps(one.raw, lanes, E::load(exponent.at(at)).raw)}, operands[1] + place);
  });
  for (std::byte* ones : operands) Floats::store(hn::Set(Floats::D(), 1), ones + bytes);
  const std::int64_t length = (bytes / Floats::kSize + Floats::kLanes - 1) / Floats::kLanes * Floats::kLanes;
  exact({1,
         length,
         nullptr,
         operands[0],
         0,
         {{operands[0], 0, RowInput::kAdjacent}, {operands[1], 0, RowInput::kAdjacent}}});
  for_each_doubt([&](std::int64_t at, __mmask16 lanes, std::int64_t place) HWY_ATTR {
    E::store({_mm512_maskz_expand_ps(lanes, Floats::load(operands[0] + place).raw)}, out + at, lanes);
  });
}

// Each stage is a long chain, so it works on the vectors that the stage before took a round earlier.
template <typename Element>
HWY_INLINE void short_power_row(std::byte* out, Source base, Source exponent, std::int64_t bytes, RowKernel exact) {
  using E = Elements<Element>;
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  constexpr std::int64_t kRound = kCount * kStep;
  constexpr int kLargerMagnitude = 11;
  const auto load = [last = bytes - kRound](Source from, std::int64_t round, int k)
                        HWY_ATTR { return E::load(from.at(std::min(round, last) + k * kStep)); };
  Doubt doubts[kMostDoubts];
  for (std::int64_t at = 0; at < bytes;) {
    V x[kCount];
    V y[kCount];
    ShortLog logs[kCount];
    V results[kCount];
    unrolled<kCount>([&](int k) HWY_ATTR {
      logs[k] = short_log(load(base, at, k));
      x[k] = load(base, at + kRound, k);
      results[k] = y[k] = load(exponent, at, k);
    });
    // The round that `results` belong to, and its lanes whose exponents are small enough. At first there is none.
    std::int64_t previous = at;
    __mmask16 modest = 0;
    __mmask16 sure[kCount];
    std::size_t waiting = 0;
    const auto store_result = [&](int k) HWY_ATTR {
      sure[k] = sure_lanes<Element>(results[k], modest);
      // The other lanes may be inputs too.
      _mm256_mask_storeu_epi16(out + previous + k * kStep, sure[k], E::narrow(results[k]).raw);
    };
    const auto note_doubts = [&]() HWY_ATTR {
      const std::uint64_t all = _mm512_kunpackd(_mm512_kunpackw(sure[3], sure[2]), _mm512_kunpackw(sure[1], sure[0]));
      doubts[waiting] = {previous, all};
      waiting += static_cast<std::size_t>(~all != 0) & static_cast<std::size_t>(previous != at);
    };
    for (; at < bytes && waiting + 1 < kMostDoubts; at += kRound) {
      V largest = y[0];
      unrolled<kCount>([&](int k) HWY_ATTR __attribute__((always_inline)) {
        store_result(k);
        if (k > 0) largest = V{_mm512_range_ps(largest.raw, y[k].raw, kLargerMagnitude)};
        results[k] = short_power(logs[k], y[k]);
        y[k] = load(exponent, at + kRound, k);
        logs[k] = short_log(x[k]);
        x[k] = load(base, at + 2 * kRound, k);
      });
      note_doubts();
      modest = (largest <= like(largest, kLargestExponent)).raw;
      previous = at;
    }
    unrolled<kCount>(store_result);
    note_doubts();
    if (waiting > 0) settle_doubts<E>(doubts, waiting, out, base, exponent, exact);
  }
}

}  // namespace

template <typename Element>
HWY_FLATTEN std::int64_t short_power_rows(const Rows& rows, RowKernel exact) {
  const Rows job = rows;
  const std::int64_t length = job.whole_vectors(kCount * Floats::kLanes) * kCount * Floats::kLanes;
  for (std::int64_t row = 0; row < job.rows && length > 0; ++row) {
    const auto input = [&](const RowInput& in) { return Source{in.base + row * in.row_stride, in.wrap}; };
    short_power_row<Element>(job.out + row * job.out_row_stride, input(job.in[0]), input(job.in[1]),
                             length * sizeof(Element), exact);
  }
  return length;
}

template std::int64_t short_power_rows<hwy::float16_t>(const Rows&, RowKernel);
template std::int64_t short_power_rows<hwy::bfloat16_t>(const Rows&, RowKernel);

#endif
}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
