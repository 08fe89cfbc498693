// Products that round to f16 or bf16 at every step without leaving f32 lanes.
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

// Rounding as HalfSums does fails for subnormal products. Scaled, those that are safe have these bits of the exponent.
template <typename Element>
struct SafeProducts;

// From 2^-8 to 2^8, as the exponent fields 0111xxxx. An infinity or a NaN has those bits too, but stays until the end.
template <>
struct SafeProducts<hwy::float16_t> {
  static constexpr float kUnit = HalfSums::kUnit;
  static constexpr float kScale = 0x1p-7F;
  static constexpr std::uint32_t kBits = 0x38000000;
  static constexpr std::int64_t rows_after(std::int64_t /*done*/) { return 64; }
};

// From 2^-63 up. What is too large overflows, and stays so until the end.
template <>
struct SafeProducts<hwy::bfloat16_t> {
  static constexpr float kUnit = 0x1p16F;
  static constexpr float kScale = 0x1p64F;
  static constexpr std::uint32_t kBits = 0x40000000;
  static constexpr std::int64_t rows_after(std::int64_t done) { return done; }
};

template <typename V, int kVectors>
HWY_INLINE bool are_all_zero(const V (&products)[kVectors]) {
  V any = products[0];
  unrolled<kVectors>([&](int k) HWY_ATTR { any = hn::Or(any, products[k]); });
  return hn::AllTrue(hn::DFromV<V>(), any == like(any, 0));
}

// Multiplies a strip by groups of rows from `in` on, up to a group with a product that is not safe. Returns how many
// rows it took.
template <typename Element, typename V, int kVectors>
HWY_INLINE std::int64_t multiply_halves(V (&products)[kVectors], const std::byte* in, std::int64_t stride,
                                        std::int64_t rows) {
  using Safe = SafeProducts<Element>;
  constexpr float kUnit = Safe::kUnit;
  const hn::DFromV<V> d;
  const hn::RebindToUnsigned<decltype(d)> bits;
  V running[kVectors];
  unrolled<kVectors>([&](int k) HWY_ATTR { running[k] = products[k] * hn::Set(d, Safe::kScale); });
  const auto multiply_by = [&](const std::byte* row) HWY_ATTR {
    unrolled<kVectors>([&](int k)
                           HWY_ATTR { running[k] = running[k] * Adjacent<Elements<Element>, kVectors>::load(row, k); });
  };
  std::int64_t done = 0;
  while (done + 2 <= rows) {
    // Products that leave the range mostly do so early.
    const std::int64_t end = std::min(done + (done == 0 ? 8 : Safe::rows_after(done)), rows & -2);
    V common = hn::BitCast(d, hn::Set(bits, ~0U));
    const auto watch = [&]() HWY_ATTR {
      unrolled<kVectors / 2>([&](int k)
                                 HWY_ATTR { common = hn::And(hn::And(running[2 * k], running[2 * k + 1]), common); });
    };
    for (std::int64_t row = done; row < end; row += 2, in += 2 * stride) {
      multiply_by(in);
      watch();
      unrolled<kVectors>([&](int k) HWY_ATTR { running[k] = running[k] - running[k] * hn::Set(d, 1 - 1 / kUnit); });
      multiply_by(in + stride);
      // This rounding also undoes the scale of the last.
      unrolled<kVectors>([&](int k) HWY_ATTR {
        running[k] = hn::MulSub(running[k], hn::Set(d, kUnit * kUnit), running[k] * hn::Set(d, kUnit * (kUnit - 1)));
      });
      watch();
    }
    V not_finite = hn::Zero(d);
    unrolled<kVectors>([&](int k) HWY_ATTR { not_finite = hn::Or(not_finite, hn::Sub(running[k], running[k])); });
    const auto lacking = hn::AndNot(hn::BitCast(bits, common), hn::Set(bits, Safe::kBits));
    if (!hn::AllTrue(bits, hn::Or(lacking, hn::BitCast(bits, not_finite)) == hn::Zero(bits))) break;
    unrolled<kVectors>([&](int k) HWY_ATTR { products[k] = running[k] * hn::Set(d, 1 / Safe::kScale); });
    done = end;
  }
  return done;
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
