// Highway helpers that give the same bits on every target: partial vectors, f16 and bf16 as f32 lanes, and a fused
// multiply-add. Include it after hwy/foreach_target.h, and call numeric::HWY_NAMESPACE::name.
//
// Loads and stores take unaligned addresses. Those with a `count` (at most Lanes(d)) touch no byte past it, and load
// zeros into the other lanes. Passing kAllLanes instead costs nothing.
#if defined(TILEHOST_NUMERIC_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_NUMERIC_LANES_INL
#undef TILEHOST_NUMERIC_LANES_INL
#else
#define TILEHOST_NUMERIC_LANES_INL
#endif

#include <hwy/highway.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "tilehost/numeric/floats.hpp"

#undef TILEHOST_AVX512
#undef TILEHOST_AVX2
#define TILEHOST_AVX512 (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3)
#define TILEHOST_AVX2 (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2)  // Or better.

// An x86 intrinsic that has one name at both widths.
#undef TILEHOST_WIDEST
#if TILEHOST_AVX512
#define TILEHOST_WIDEST(name) _mm512_##name
#else
#define TILEHOST_WIDEST(name) _mm256_##name
#endif

HWY_BEFORE_NAMESPACE();
namespace tilehost::numeric::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

struct AllLanes {};
inline constexpr AllLanes kAllLanes;

template <class D>
inline constexpr std::size_t kVectorBytes = hn::MaxLanes(D()) * sizeof(hn::TFromD<D>);

template <class D>
HWY_INLINE hn::Vec<D> load(D d, const void* from, AllLanes = {}) {
  return hn::LoadU(d, static_cast<const hn::TFromD<D>*>(from));
}

template <class D>
HWY_INLINE void store(hn::Vec<D> value, D d, void* to, AllLanes = {}) {
  hn::StoreU(value, d, static_cast<hn::TFromD<D>*>(to));
}

// Copies whole vectors to aligned memory, past the caches.
HWY_INLINE void stream_vectors(void* to, const void* from, std::int64_t bytes) {
  const hn::CappedTag<std::uint8_t, 64> d;
#pragma GCC unroll 4
  for (std::int64_t at = 0; at < bytes; at += hn::MaxLanes(d)) {
    hn::Stream(load(d, static_cast<const std::uint8_t*>(from) + at), d, static_cast<std::uint8_t*>(to) + at);
  }
}

#if !TILEHOST_AVX512
// With no masks, part of a vector moves in halves, quarters and so on. A trip through memory would stall the next load,
// and AMD's masked stores take longer still.
template <class D>
HWY_INLINE hn::Vec<D> load_in_pieces(D d, const std::byte* from, std::size_t count) {
  if (count == hn::MaxLanes(d)) return load(d, from);
  if constexpr (hn::MaxLanes(D()) == 1) {
    return hn::Zero(d);
  } else {
    const hn::Half<D> half;
    const bool has_lower = count >= hn::MaxLanes(half);
    const auto last =
        load_in_pieces(half, has_lower ? from + kVectorBytes<D> / 2 : from, count & (hn::MaxLanes(half) - 1));
    return has_lower ? hn::Combine(d, last, load(half, from)) : hn::Combine(d, hn::Zero(half), last);
  }
}

template <class D>
HWY_INLINE void store_in_pieces(hn::Vec<D> value, D d, std::byte* to, std::size_t count) {
  if (count == hn::MaxLanes(d)) return store(value, d, to);
  if constexpr (hn::MaxLanes(D()) > 1) {
    const hn::Half<D> half;
    auto last = hn::LowerHalf(half, value);
    if (count >= hn::MaxLanes(half)) {
      store(last, half, to);
      last = hn::UpperHalf(half, value);
      to += kVectorBytes<D> / 2;
    }
    store_in_pieces(last, half, to, count & (hn::MaxLanes(half) - 1));
  }
}
#endif

template <class D>
HWY_INLINE hn::Vec<D> load(D d, const void* from, std::size_t count) {
#if TILEHOST_AVX512
  const std::size_t bytes = count * sizeof(hn::TFromD<D>);
  using Bytes = hn::Vec<hn::Repartition<std::uint8_t, D>>;
  const std::uint64_t mask = _bzhi_u64(~std::uint64_t{0}, bytes);
  if constexpr (kVectorBytes<D> == 64) {
    return hn::BitCast(d, Bytes{_mm512_maskz_loadu_epi8(mask, from)});
  } else if constexpr (kVectorBytes<D> == 32) {
    return hn::BitCast(d, Bytes{_mm256_maskz_loadu_epi8(static_cast<__mmask32>(mask), from)});
  } else {
    return hn::BitCast(d, Bytes{_mm_maskz_loadu_epi8(static_cast<__mmask16>(mask), from)});
  }
#else
  if constexpr (TILEHOST_AVX2 && kVectorBytes<D> == 32 && sizeof(hn::TFromD<D>) >= 4) {
    return hn::MaskedLoad(hn::FirstN(d, count), d, static_cast<const hn::TFromD<D>*>(from));
  } else {
    return hn::BitCast(d, load_in_pieces(hn::RebindToUnsigned<D>(), static_cast<const std::byte*>(from), count));
  }
#endif
}

template <class D>
HWY_INLINE void store(hn::Vec<D> value, D d, void* to, std::size_t count) {
#if TILEHOST_AVX512
  const std::size_t bytes = count * sizeof(hn::TFromD<D>);
  const auto raw = hn::BitCast(hn::Repartition<std::uint8_t, decltype(d)>(), value).raw;
  const std::uint64_t mask = _bzhi_u64(~std::uint64_t{0}, bytes);
  if constexpr (kVectorBytes<D> == 64) {
    _mm512_mask_storeu_epi8(to, mask, raw);
  } else if constexpr (kVectorBytes<D> == 32) {
    _mm256_mask_storeu_epi8(to, static_cast<__mmask32>(mask), raw);
  } else {
    _mm_mask_storeu_epi8(to, static_cast<__mmask16>(mask), raw);
  }
  static_cast<void>(d);
#else
  const hn::RebindToUnsigned<decltype(d)> bits;
  store_in_pieces(hn::BitCast(bits, value), bits, static_cast<std::byte*>(to), count);
#endif
}

// Integers of type `Stored` into lanes that are at least as wide, extended by Stored's own sign.
template <typename Stored, class D, typename Count = AllLanes>
HWY_INLINE hn::Vec<D> load_widened(D d, const void* from, Count count = {}) {
  using Lane = hn::TFromD<D>;
  if constexpr (sizeof(Stored) == sizeof(Lane)) {
    return load(d, from, count);
  } else {
    using Wide = std::conditional_t<std::is_signed_v<Stored>, hwy::MakeSigned<Lane>, hwy::MakeUnsigned<Lane>>;
    const hn::Rebind<Wide, D> wide;
    if constexpr (sizeof(Lane) == 8 && sizeof(Stored) < 4) {
      return hn::BitCast(
          d, hn::PromoteTo(wide, load_widened<Stored>(hn::Rebind<hwy::MakeNarrow<Wide>, D>(), from, count)));
    } else {
      return hn::BitCast(d, hn::PromoteTo(wide, load(hn::Rebind<Stored, D>(), from, count)));
    }
  }
}

// The low sizeof(Stored) bytes of each integer lane.
template <typename Stored, class D, typename Count = AllLanes>
HWY_INLINE void store_truncated(hn::Vec<D> value, D d, void* to, Count count = {}) {
  constexpr std::size_t kLaneSize = sizeof(hn::TFromD<D>);
  const hn::Rebind<hwy::MakeUnsigned<Stored>, D> narrow;
  [[maybe_unused]] const auto bits = hn::BitCast(hn::RebindToUnsigned<D>(), value);
  if constexpr (sizeof(Stored) == kLaneSize) {
    store(value, d, to, count);
#if TILEHOST_AVX512
  } else if constexpr (kVectorBytes<D> == 64 && kLaneSize == 4 && sizeof(Stored) == 1) {
    store({_mm512_maskz_cvtepi32_epi8(0xffff, bits.raw)}, narrow, to, count);
  } else if constexpr (kVectorBytes<D> == 64 && kLaneSize == 4 && sizeof(Stored) == 2) {
    store({_mm512_maskz_cvtepi32_epi16(0xffff, bits.raw)}, narrow, to, count);
#endif
  } else {
    store(hn::TruncateTo(narrow, bits), narrow, to, count);
  }
}

// numeric::encode_nearest() of each f32 lane.
template <DType kType, class D>
HWY_INLINE hn::Vec<hn::RebindToSigned<D>> encode_lanes(D d, hn::Vec<D> value) {
  constexpr FloatFormat kFormat = format_of(kType);
  constexpr int kShift = 23 - kFormat.mantissa_bits;
  const hn::RebindToSigned<D> di;
  const hn::RebindToUnsigned<D> du;
  const auto is_nan = hn::RebindMask(di, hn::IsNaN(value));
  const auto bits = hn::BitCast(di, kType == DType::kBF16 ? value : hn::Abs(value));
  const auto odd = hn::And(hn::ShiftRight<kShift>(bits), hn::Set(di, 1));
  const auto increment = hn::Add(odd, hn::Set(di, (1 << (kShift - 1)) - 1 - ((127 - kFormat.bias) << 23)));
  if constexpr (kType == DType::kBF16) {
    const auto rounded = hn::IfThenElse(is_nan, hn::Or(bits, hn::Set(di, 0x400000)), hn::Add(bits, increment));
    return hn::BitCast(di, hn::ShiftRight<16>(hn::BitCast(du, rounded)));
  } else {
    const auto normal = hn::Min(hn::ShiftRight<kShift>(hn::Add(bits, increment)), hn::Set(di, kFormat.infinity));
    const auto anchor = hn::Set(d, power_of_two(kFormat.min_exponent() + kShift));
    const auto subnormal = hn::Sub(hn::BitCast(di, hn::Add(hn::Abs(value), anchor)), hn::BitCast(di, anchor));
    const auto is_small = hn::Lt(bits, hn::Set(di, bits_of(power_of_two(kFormat.min_exponent()))));
    const auto code = hn::IfThenElse(is_small, subnormal, normal);
    const auto sign = hn::And(hn::ShiftRight<32 - kFormat.bits>(hn::BitCast(di, value)), hn::Set(di, kFormat.sign()));
    if constexpr (kFormat.nan == 0) {
      return hn::IfThenZeroElse(is_nan, hn::Or(sign, code));
    } else {
      auto nan = hn::Set(di, kFormat.nan);
      if constexpr (kFormat.bits > 8) nan = hn::Or(nan, hn::And(hn::ShiftRight<kShift>(bits), hn::Set(di, 0x3ff)));
      return hn::Or(sign, hn::IfThenElse(is_nan, nan, code));
    }
  }
}

// numeric::decode() of each lane's code.
template <DType kType, class D>
HWY_INLINE hn::Vec<D> decode_lanes(D d, hn::Vec<hn::RebindToSigned<D>> code) {
  constexpr FloatFormat kFormat = format_of(kType);
  const hn::RebindToSigned<D> di;
  const auto top = hn::ShiftLeft<32 - kFormat.bits>(code);
  if constexpr (kType == DType::kBF16) {
    return hn::BitCast(d, top);
  } else {
    const auto magnitude = hn::And(code, hn::Set(di, kFormat.sign() - 1));
    const auto aligned = hn::ShiftLeft<23 - kFormat.mantissa_bits>(magnitude);
    const auto step = hn::Set(d, power_of_two(kFormat.min_exponent() - kFormat.mantissa_bits));
    auto bits = hn::IfThenElse(hn::Lt(magnitude, hn::Set(di, 1 << kFormat.mantissa_bits)),
                               hn::BitCast(di, hn::Mul(hn::ConvertTo(d, magnitude), step)),
                               hn::Add(aligned, hn::Set(di, (127 - kFormat.bias) << 23)));
    const auto nan = hn::Set(di, 0x7fc00000);
    if constexpr (kFormat.is_ieee()) {
      const auto infinity = hn::Set(di, kFormat.infinity);
      bits = hn::IfThenElse(hn::Eq(magnitude, infinity), hn::Set(di, 0x7f800000), bits);
      bits = hn::IfThenElse(hn::Gt(magnitude, infinity), hn::Or(aligned, nan), bits);
    } else if constexpr (kFormat.nan != 0) {
      bits = hn::IfThenElse(hn::Eq(magnitude, hn::Set(di, kFormat.nan)), nan, bits);
    }
    return hn::CopySignToAbs(hn::BitCast(d, bits), hn::BitCast(d, top));
  }
}

// f16 bit patterns, in as many 16-bit lanes as `d` has f32 lanes, and back.
template <class D>
HWY_INLINE hn::Vec<D> widen_f16(D d, hn::Vec<hn::Rebind<std::uint16_t, D>> bits) {
#if TILEHOST_AVX2
  return hn::PromoteTo(d, hn::BitCast(hn::Rebind<hwy::float16_t, D>(), bits));
#else
  return decode_lanes<DType::kF16>(d, hn::PromoteTo(hn::RebindToSigned<D>(), bits));
#endif
}

#if TILEHOST_AVX2
// On AMD, a conversion to f16 that also stores takes more than twice as long as the two apart.
template <class V>
HWY_INLINE V apart_from_store(V halves) {
  asm("" : "+v"(halves.raw));
  return halves;
}
#endif

template <class D>
HWY_INLINE hn::Vec<hn::Rebind<std::uint16_t, D>> narrow_f16(D d, hn::Vec<D> value) {
  const hn::Rebind<std::uint16_t, decltype(d)> narrow;
#if TILEHOST_AVX2
  static_cast<void>(d);
  return apart_from_store(hn::BitCast(narrow, hn::DemoteTo(hn::Rebind<hwy::float16_t, D>(), value)));
#else
  return hn::DemoteTo(narrow, encode_lanes<DType::kF16>(d, value));
#endif
}

// One step with AVX2, where Highway 1.0 takes three.
template <class V>
HWY_INLINE auto is_either_nan(V a, V b) {
#if TILEHOST_AVX2 && !TILEHOST_AVX512
  return hn::MaskFromVec(V{_mm256_cmp_ps(a.raw, b.raw, _CMP_UNORD_Q)});
#else
  return hn::Or(hn::IsNaN(a), hn::IsNaN(b));
#endif
}

// The lanes of `among` in which neither is a NaN. All three are whole vectors of f32.
template <class Mask, class V>
HWY_INLINE Mask both_numbers(Mask among, V a, V b) {
#if TILEHOST_AVX512
  return {_mm512_mask_cmp_ps_mask(among.raw, a.raw, b.raw, _CMP_ORD_Q)};
#else
  return hn::AndNot(is_either_nan(a, b), among);
#endif
}

template <class V>
HWY_INLINE auto both_numbers(V a, V b) {
  const hn::DFromV<V> d;
  return both_numbers(hn::FirstN(d, hn::Lanes(d)), a, b);
}

// Elements of type T (float, Half or BFloat16) as f32 lanes.
template <typename T, class D, typename Count = AllLanes>
HWY_INLINE hn::Vec<D> load_f32(D d, const void* from, Count count = {}) {
  if constexpr (std::is_same_v<T, float>) {
    return load(d, from, count);
  } else if constexpr (std::is_same_v<T, Half>) {
    return widen_f16(d, load(hn::Rebind<std::uint16_t, D>(), from, count));
  } else {
    return decode_lanes<dtype_of<T>>(d, load_widened<typename T::Bits>(hn::RebindToSigned<D>(), from, count));
  }
}

// Rounds to nearest even.
template <typename T, class D, typename Count = AllLanes>
HWY_INLINE void store_f32(hn::Vec<D> value, D d, void* to, Count count = {}) {
  if constexpr (std::is_same_v<T, float>) {
    store(value, d, to, count);
  } else if constexpr (std::is_same_v<T, Half>) {
    store(narrow_f16(d, value), hn::Rebind<std::uint16_t, D>(), to, count);
  } else {
    store_truncated<typename T::Bits>(encode_lanes<dtype_of<T>>(d, value), hn::RebindToSigned<D>(), to, count);
  }
}

// a * b + c in double lanes, rounded to odd, which a later rounding to f32 cannot tell from the exact result.
template <class V>
HWY_INLINE V multiply_add_to_odd(V a, V b, V c) {
  const hn::DFromV<V> d;
  const hn::RebindToSigned<decltype(d)> di;
  const V product = hn::Mul(a, b);  // Exact, for factors that were f32.
  const V sum = hn::Add(product, c);
  const V c_kept = hn::Sub(sum, product);
  const V error = hn::Add(hn::Sub(product, hn::Sub(sum, c_kept)), hn::Sub(c, c_kept));
  const auto toward_zero = hn::Add(hn::BitCast(di, sum), hn::BroadcastSignBit(hn::BitCast(di, hn::Xor(sum, error))));
  return hn::IfThenElse(hn::Gt(hn::Abs(error), hn::Zero(d)), hn::BitCast(d, hn::Or(toward_zero, hn::Set(di, 1))), sum);
}

template <class V>
HWY_NOINLINE V multiply_add_in_doubles(V a, V b, V c) {
  const hn::DFromV<V> d;
  if constexpr (hn::MaxLanes(hn::DFromV<V>()) > hn::MaxLanes(hn::ScalableTag<double>())) {
    const hn::Half<decltype(d)> half;
    const hn::Rebind<double, decltype(half)> wide;
    const auto lower = [&](V value) HWY_ATTR { return hn::PromoteTo(wide, hn::LowerHalf(half, value)); };
    const auto upper = [&](V value) HWY_ATTR { return hn::PromoteTo(wide, hn::UpperHalf(half, value)); };
    return hn::Combine(d, hn::DemoteTo(half, multiply_add_to_odd(upper(a), upper(b), upper(c))),
                       hn::DemoteTo(half, multiply_add_to_odd(lower(a), lower(b), lower(c))));
  } else {
    const hn::Rebind<double, decltype(d)> wide;
    return hn::DemoteTo(d, multiply_add_to_odd(hn::PromoteTo(wide, a), hn::PromoteTo(wide, b), hn::PromoteTo(wide, c)));
  }
}

// a * b + c on f32 lanes with one rounding. Highway's MulAdd rounds twice where there is no instruction for it.
template <class V>
HWY_INLINE V fused_multiply_add(V a, V b, V c) {
#if TILEHOST_AVX2 || HWY_ARCH_ARM_A64
  return hn::MulAdd(a, b, c);
#else
  return multiply_add_in_doubles(a, b, c);
#endif
}

}  // namespace tilehost::numeric::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
