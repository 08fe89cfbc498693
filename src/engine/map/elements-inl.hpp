// Loads and stores of one element type as the lanes that compute with it, whole or in part.
#if defined(TILEHOST_ENGINE_MAP_ELEMENTS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_MAP_ELEMENTS_INL_HPP
#undef TILEHOST_ENGINE_MAP_ELEMENTS_INL_HPP
#else
#define TILEHOST_ENGINE_MAP_ELEMENTS_INL_HPP
#endif

#include <hwy/highway.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "tilehost/engine/map/rows.hpp"
#include "tilehost/numeric/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename V>
inline constexpr bool kIsFloat = hwy::IsFloat<hn::TFromV<V>>();

// A constant with the type of another vector.
template <typename V, typename Number>
HWY_INLINE V like(V /*other*/, Number value) {
  return hn::Set(hn::DFromV<V>(), static_cast<hn::TFromV<V>>(value));
}

template <typename V>
HWY_INLINE V quiet_nan() {
  const hn::DFromV<V> d;
  return hn::BitCast(d, hn::Set(hn::RebindToUnsigned<decltype(d)>(), 0x7fc00000));
}

// Which NaN the hardware passes on depends on an operand order that the compiler is free to choose.
template <typename V>
HWY_INLINE V with_one_nan(V v) {
  if constexpr (!kIsFloat<V>) {
    return v;
  } else {
#if TILEHOST_AVX512
    constexpr int kNaNsTakeFirstOperand = 0x11111100;
    return V{_mm512_fixupimm_ps(quiet_nan<V>().raw, v.raw, _mm512_set1_epi32(kNaNsTakeFirstOperand), 0)};
#else
    return hn::IfThenElse(hn::IsNaN(v), quiet_nan<V>(), v);
#endif
  }
}

using numeric::HWY_NAMESPACE::is_either_nan;

// The lanes in which none of the four is a NaN.
template <typename V>
HWY_INLINE auto all_numbers(V a, V b, V c, V d) {
  return numeric::HWY_NAMESPACE::both_numbers(numeric::HWY_NAMESPACE::both_numbers(a, b), c, d);
}

// Lane i is true if bit i is set.
template <typename D>
HWY_INLINE auto mask_of(D d, std::uint64_t bits) {
  return hn::LoadMaskBits(d, reinterpret_cast<const std::uint8_t*>(&bits));
}

template <typename D, typename Mask>
HWY_INLINE std::uint64_t bits_of(D d, Mask mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

constexpr bool are_leading(std::uint64_t lanes) { return (lanes & (lanes + 1)) == 0; }

// Whether a vector that is only partly wanted can be loaded whole: it lies within one page, so it cannot fault. A
// sanitizer would report the other lanes, although they are dropped.
HWY_INLINE bool may_read_whole([[maybe_unused]] const std::byte* from, [[maybe_unused]] std::uintptr_t bytes) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  return false;
#else
  constexpr std::uintptr_t kLeastPage = 4096;
  return reinterpret_cast<std::uintptr_t>(from) % kLeastPage <= kLeastPage - bytes;
#endif
}

// For targets with no quick masked moves. These touch only the lanes whose bits are set, and load the others as 0.
template <typename D>
HWY_NOINLINE hn::Vec<D> load_lanes(D d, const std::byte* from, std::uint64_t lanes) {
  if (are_leading(lanes)) return numeric::HWY_NAMESPACE::load(d, from, static_cast<std::size_t>(std::bit_width(lanes)));
  hn::Vec<D> loaded = hn::Zero(d);
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    hn::TFromD<D> value;
    std::memcpy(&value, from + lane * sizeof value, sizeof value);
    loaded = hn::Or(loaded, hn::IfThenElseZero(hn::Iota(d, 0) == like(loaded, lane), hn::Set(d, value)));
  }
  return loaded;
}

template <typename Lane>
HWY_NOINLINE void copy_lanes(std::byte* to, const Lane* from, std::uint64_t lanes) {
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = std::countr_zero(lanes);
    std::memcpy(to + lane * sizeof(Lane), from + lane, sizeof(Lane));
  }
}

// Inlined: after a call that takes a vector and returns none, GCC leaves the upper halves of the registers in use, and
// the next SSE instruction stalls for a hundred cycles.
template <typename D>
HWY_INLINE void store_lanes(hn::Vec<D> v, D d, std::byte* to, std::uint64_t lanes) {
  if (are_leading(lanes))
    return numeric::HWY_NAMESPACE::store(v, d, to, static_cast<std::size_t>(std::bit_width(lanes)));
  HWY_ALIGN hn::TFromD<D> values[hn::MaxLanes(D())];
  hn::Store(v, d, values);
  copy_lanes(to, values, lanes);
}

template <typename Element>
inline constexpr bool kIsHalf = std::is_same_v<Element, hwy::float16_t> || std::is_same_v<Element, hwy::bfloat16_t>;

// The bits of a float's infinity.
template <typename Element>
inline constexpr std::uint32_t kInfinityOf = numeric::format_of(sizeof(Element) == 4 ? DType::kF32
                                                                : std::is_same_v<Element, hwy::float16_t>
                                                                    ? DType::kF16
                                                                    : DType::kBF16)
                                                 .infinity;

// Rounds away the low `kDropped` bits of each lane, and leaves anything there. A NaN here came from a float that short
// or from the hardware, so those bits are 0 and rounding leaves it alone.
template <int kDropped = 16, typename V>
HWY_INLINE auto rounded_on_top(V floats) {
  constexpr std::uint32_t kHalf = 1U << (kDropped - 1);
  const auto bits = hn::BitCast(hn::RebindToUnsigned<hn::DFromV<V>>(), floats);
  if constexpr (TILEHOST_AVX512) {
    // These two differ only for a tie, which then loses its last bit. Three-way logic makes this the shorter way.
    const auto up = bits + like(bits, kHalf);
    return hn::And(up, hn::Or(bits + like(bits, kHalf - 1), like(bits, ~(4 * kHalf - 1))));
  } else {
    return bits + like(bits, kHalf - 1) + hn::And(hn::ShiftRight<kDropped>(bits), like(bits, 1));
  }
}

// Rounds two vectors to bf16, which take turns in the result.
template <typename V>
HWY_INLINE auto bf16_in_turns(V even, V odd) {
  // The halves of both are gathered first, so that each step of the rounding serves twice as many lanes.
#if TILEHOST_AVX512
  using Words = hn::Vec<hn::Repartition<std::uint16_t, hn::DFromV<V>>>;
  const __m512i swap = _mm512_set4_epi32(0x0d0c0f0e, 0x09080b0a, 0x05040706, 0x01000302);
  const __m512i first = _mm512_castps_si512(even.raw);
  const __m512i second = _mm512_castps_si512(odd.raw);
  const Words kept = {_mm512_mask_shuffle_epi8(second, 0x3333333333333333, first, swap)};
  const Words dropped = {_mm512_mask_shuffle_epi8(first, 0xcccccccccccccccc, second, swap)};
  const auto goes_up = hn::OrAnd(dropped, kept, like(kept, 1)) > like(kept, 0x8000);
  return Words{_mm512_mask_add_epi16(kept.raw, goes_up.raw, kept.raw, like(kept, 1).raw)};
#else
  const hn::RebindToUnsigned<hn::DFromV<V>> bits;
  const hn::Repartition<std::uint16_t, hn::DFromV<V>> words;
  const auto first = hn::BitCast(bits, even);
  const auto second = hn::BitCast(bits, odd);
  const auto kept = hn::OddEven(hn::BitCast(words, second), hn::BitCast(words, hn::ShiftRight<16>(first)));
  const auto dropped = hn::OddEven(hn::BitCast(words, hn::ShiftLeft<16>(second)), hn::BitCast(words, first));
  return kept + hn::ShiftRight<15>(hn::SaturatedSub(dropped, hn::AndNot(kept, like(kept, 1))));
#endif
}

template <int kDropped = 16, typename V>
HWY_INLINE auto tops(V bits) {
  return hn::BitCast(hn::Rebind<float, hn::DFromV<V>>(), hn::And(bits, like(bits, ~0U << kDropped)));
}

// An integer's `Lane` may be wider than it, for loading only.
template <typename Element, typename Lane = std::conditional_t<kIsHalf<Element>, float, Element>>
struct Elements {
  using Stored = std::conditional_t<kIsHalf<Element>, std::uint16_t, Element>;
  using D = hn::ScalableTag<Lane>;
  using V = hn::Vec<D>;
  using StoredD = hn::Rebind<Stored, D>;
  using StoredV = hn::Vec<StoredD>;

  static constexpr std::int64_t kSize = sizeof(Stored);
  static constexpr std::int64_t kLanes = hn::MaxLanes(D());
  // For a 16-bit float: the bit of an f32 that is its last.
  static constexpr int kLastKept = std::is_same_v<Element, hwy::float16_t> ? 1 << 13 : 1 << 16;
  static constexpr bool kHasMaskedMoves = TILEHOST_AVX512 || (TILEHOST_AVX2 && kSize >= 4 && kLanes * kSize == 32);
  static_assert(!HWY_HAVE_SCALABLE && kLanes * sizeof(Lane) <= kPatternBytes);

  static HWY_INLINE V widen(StoredV stored) {
    if constexpr (std::is_same_v<Element, hwy::float16_t>) {
      return numeric::HWY_NAMESPACE::widen_f16(D(), stored);
    } else if constexpr (std::is_same_v<Element, hwy::bfloat16_t>) {
      return numeric::HWY_NAMESPACE::decode_lanes<DType::kBF16>(D(), hn::PromoteTo(hn::RebindToSigned<D>(), stored));
    } else if constexpr (std::is_same_v<Element, Lane>) {
      return stored;
    } else {
      return hn::PromoteTo(D(), stored);
    }
  }

  static HWY_INLINE StoredV narrow(V v) {
    if constexpr (std::is_same_v<Element, hwy::float16_t>) {
      return numeric::HWY_NAMESPACE::narrow_f16(D(), v);
    } else if constexpr (std::is_same_v<Element, hwy::bfloat16_t>) {
#if TILEHOST_AVX512
      const hn::Repartition<std::uint16_t, D> words;
      const auto upper = hn::ShiftLeft<1>(hn::Iota(words, 0)) + hn::Set(words, 1);
      return {_mm512_castsi512_si256(_mm512_permutexvar_epi16(upper.raw, rounded_on_top(v).raw))};
#else
      return hn::TruncateTo(StoredD(), hn::ShiftRight<16>(rounded_on_top(v)));
#endif
    } else {
      return v;
    }
  }

  static HWY_INLINE V rounded(V v) {
    if constexpr (std::is_same_v<Element, hwy::bfloat16_t>) {
      return tops(rounded_on_top(v));
    } else {
      return widen(narrow(v));
    }
  }

  // The same in two steps, for a value that is exact or normal in the element type; -0 becomes +0. The first product
  // rounds at the element's last place. The second is exact, so targets that do not fuse agree.
  static HWY_INLINE V rounded_in_range(V v) {
    constexpr float kDropped = kLastKept;
    return kIsHalf<Element> ? hn::MulSub(v, like(v, kDropped), v * like(v, kDropped - 1)) : v;
  }

  static HWY_INLINE V load(const std::byte* from) {
    return widen(hn::LoadU(StoredD(), reinterpret_cast<const Stored*>(from)));
  }

  static HWY_INLINE void store(V v, std::byte* to) { hn::StoreU(narrow(v), StoredD(), reinterpret_cast<Stored*>(to)); }

  // These two use only the lanes whose bits are set. The others load as 0.
  static HWY_INLINE V load(const std::byte* from, std::uint64_t lanes) {
    if constexpr (kHasMaskedMoves) {
      return widen(hn::MaskedLoad(mask_of(StoredD(), lanes), StoredD(), reinterpret_cast<const Stored*>(from)));
    } else {
      lanes &= low_bits(kLanes);
      if (HWY_UNLIKELY(lanes == 0 || !may_read_whole(from, kLanes * kSize)))
        return widen(load_lanes(StoredD(), from, lanes));
      return widen(hn::IfThenElseZero(mask_of(StoredD(), lanes), numeric::HWY_NAMESPACE::load(StoredD(), from)));
    }
  }

  static HWY_INLINE void store(V v, std::byte* to, std::uint64_t lanes) {
    if constexpr (TILEHOST_AVX512) {
      hn::BlendedStore(narrow(v), mask_of(StoredD(), lanes), StoredD(), reinterpret_cast<Stored*>(to));
    } else {
      store_lanes(narrow(v), StoredD(), to, lanes & low_bits(kLanes));
    }
  }
};

// Adjacent vectors, for work that takes each lane alone. Two of bf16 take turns at the elements, which needs no
// shuffles.
template <typename E, int kVectors>
struct Adjacent {
  using V = typename E::V;
  using Pairs = hn::RebindToUnsigned<typename E::D>;

  static constexpr std::int64_t kStep = E::kLanes * E::kSize;
  static constexpr bool kTakeTurns = std::is_same_v<E, Elements<hwy::bfloat16_t>> && kVectors % 2 == 0;

  // Only a single vector may have `lanes`.
  template <typename... Lanes>
  static HWY_INLINE V load(const std::byte* first, int k, Lanes... lanes) {
    if constexpr (kTakeTurns) {
      const auto pairs = numeric::HWY_NAMESPACE::load(Pairs(), first + (k & -2) * kStep);
      return k % 2 == 0 ? hn::BitCast(typename E::D(), hn::ShiftLeft<16>(pairs)) : tops(pairs);
    } else {
      return E::load(first + k * kStep, lanes...);
    }
  }

  // Stores `vector(k)` for each k.
  template <typename Function, typename... Lanes>
  static HWY_INLINE void store(const Function& vector, std::byte* first, Lanes... lanes) {
#pragma GCC unroll 8
    for (int k = 0; k < kVectors; k += kTakeTurns ? 2 : 1) {
      if constexpr (kTakeTurns) {
        const auto pairs = hn::BitCast(Pairs(), bf16_in_turns(vector(k), vector(k + 1)));
        numeric::HWY_NAMESPACE::store(pairs, Pairs(), first + k * kStep);
      } else {
        E::store(vector(k), first + k * kStep, lanes...);
      }
    }
  }
};

// Calls `visit(DType, Element())` for each type of a class. kBits gives signed types their unsigned Element.
enum TypeClass : unsigned { kFloats = 1, kSigned = 2, kUnsigned = 4, kIntegers = kSigned | kUnsigned, kBits = 8 };

template <unsigned kClasses, typename Function>
constexpr void for_each_type(const Function& visit) {
  if constexpr ((kClasses & kFloats) != 0) {
    visit(DType::kF32, float());
    visit(DType::kF16, hwy::float16_t());
    visit(DType::kBF16, hwy::bfloat16_t());
  }
  if constexpr ((kClasses & (kUnsigned | kBits)) != 0) {
    visit(DType::kU8, std::uint8_t());
    visit(DType::kU16, std::uint16_t());
    visit(DType::kU32, std::uint32_t());
    visit(DType::kU64, std::uint64_t());
  }
  if constexpr ((kClasses & (kSigned | kBits)) != 0) {
    constexpr bool kAsBits = (kClasses & kBits) != 0;
    visit(DType::kI8, std::conditional_t<kAsBits, std::uint8_t, std::int8_t>());
    visit(DType::kI16, std::conditional_t<kAsBits, std::uint16_t, std::int16_t>());
    visit(DType::kI32, std::conditional_t<kAsBits, std::uint32_t, std::int32_t>());
    visit(DType::kI64, std::conditional_t<kAsBits, std::uint64_t, std::int64_t>());
  }
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
