// Products that round to f16 at every step without leaving f32 lanes.
#if defined(TILEHOST_ENGINE_REDUCE_HALF_PRODUCTS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_REDUCE_HALF_PRODUCTS_INL_HPP
#undef TILEHOST_ENGINE_REDUCE_HALF_PRODUCTS_INL_HPP
#else
#define TILEHOST_ENGINE_REDUCE_HALF_PRODUCTS_INL_HPP
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "tilehost/engine/reduce/half_sums-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

// Multiplies a strip of f16 by groups of rows from `in` on, rounding as HalfSums does. That fails for subnormal
// products, so it stops before a group that has one outside 2^-8 to 2^8, a range that single bits of the exponent can
// tell. Returns how many rows it took.
template <int kVectors>
HWY_INLINE std::int64_t multiply_halves(HalfSums::V (&products)[kVectors], const std::byte* in, std::int64_t stride,
                                        std::int64_t rows) {
  using E = HalfSums::E;
  using V = E::V;
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  // The range then has the exponent fields 0111xxxx.
  constexpr float kScale = 0x1p-7F;
  constexpr float kUnit = HalfSums::kUnit;
  const hn::RebindToUnsigned<E::D> bits;
  V running[kVectors];
  unrolled<kVectors>([&](int k) HWY_ATTR { running[k] = products[k] = products[k] * like(products[k], kScale); });
  const auto multiply_by = [&](const std::byte* row) HWY_ATTR {
    unrolled<kVectors>([&](int k) HWY_ATTR { running[k] = running[k] * E::load(row + k * kStep); });
  };
  std::int64_t done = 0;
  while (done + 2 <= rows) {
    // Products that leave the range mostly do so early.
    const std::int64_t end = std::min(done + (done == 0 ? 8 : 64), rows & -2);
    V common = hn::BitCast(E::D(), hn::Set(bits, ~0U));
    const auto watch = [&]() HWY_ATTR {
      unrolled<kVectors / 2>([&](int k)
                                 HWY_ATTR { common = hn::And(hn::And(running[2 * k], running[2 * k + 1]), common); });
    };
    for (std::int64_t row = done; row < end; row += 2, in += 2 * stride) {
      multiply_by(in);
      watch();
      unrolled<kVectors>([&](int k) HWY_ATTR { running[k] = HalfSums::rounded(running[k]); });
      multiply_by(in + stride);
      // This rounding also undoes the scale of the last.
      unrolled<kVectors>([&](int k) HWY_ATTR {
        running[k] =
            hn::MulSub(running[k], like(common, kUnit * kUnit), running[k] * like(common, kUnit * (kUnit - 1)));
      });
      watch();
    }
    // An infinity or a NaN has those bits too, but stays until the end.
    V any = running[0];
    unrolled<kVectors>([&](int k) HWY_ATTR { any = hn::Or(any, running[k]); });
    const auto wrong = hn::Or(hn::AndNot(hn::BitCast(bits, common), hn::Set(bits, 0x38000000)),
                              hn::And(hn::BitCast(bits, any), hn::Set(bits, 0x40000000)));
    if (!hn::AllTrue(bits, wrong == hn::Zero(bits))) break;
    unrolled<kVectors>([&](int k) HWY_ATTR { products[k] = running[k]; });
    done = end;
  }
  unrolled<kVectors>([&](int k) HWY_ATTR { products[k] = products[k] * like(products[k], 1 / kScale); });
  return done;
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
