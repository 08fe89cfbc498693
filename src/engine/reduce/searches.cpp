// The loops that turn an extreme into its index.
#include <algorithm>
#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/reduce/searches.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/map/mask_bits-inl.hpp"
#include "tilehost/engine/reduce/kernels.hpp"
#include "tilehost/engine/reduce/strips-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {
namespace {

// Searches compare bits, so that 16-bit floats need no widening.
template <typename Element>
struct Matching {
  using Bits = hwy::UnsignedFromSize<sizeof(Element)>;
  static constexpr Bits kMagnitude = hwy::LimitsMax<Bits>() >> 1;
  static constexpr std::uint32_t kInfinity = kInfinityOf<Element>;

  // Zero and NaN are the extremes that other bits match too.
  template <typename V>
  static HWY_INLINE auto is_ambiguous(V extreme) {
    return hn::And(extreme, like(extreme, kMagnitude)) - like(extreme, 1) > like(extreme, kInfinity - 1);
  }

  // Calls `search(matches)` with the cheapest test for elements that equal their extreme.
  template <typename Function>
  static HWY_INLINE void with_test(bool ambiguous, const Function& search) {
    if constexpr (!std::is_integral_v<Element>) {
      if (HWY_UNLIKELY(ambiguous)) {
        return search([](auto v, auto extreme) HWY_ATTR {
          const auto both_zero = hn::And(hn::Or(v, extreme), like(v, kMagnitude)) == like(v, 0);
          return hn::Or(hn::Or(v == extreme, both_zero), hn::And(v, like(v, kMagnitude)) > like(v, kInfinity));
        });
      }
    }
    search([](auto v, auto extreme) HWY_ATTR { return v == extreme; });
  }
};

#if TILEHOST_AVX512
// Which of 64 words equal `wanted`. Masks are slow to make and read, and packing keeps a difference from becoming 0.
HWY_INLINE std::uint64_t equal_words(const std::byte* in, __m512i wanted) {
  const auto difference = [&](int k) HWY_ATTR { return _mm512_xor_si512(_mm512_loadu_si512(in + 64 * k), wanted); };
  const __m512i packed = _mm512_packs_epi16(_mm512_packs_epi32(difference(0), difference(1)),
                                            _mm512_packs_epi32(difference(2), difference(3)));
  const __m512i order = _mm512_setr_epi32(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
  const __m512i bytes = _mm512_maskz_permutexvar_epi32(0xffff, order, packed);
  return _mm512_testn_epi8_mask(bytes, bytes);
}

HWY_INLINE std::uint64_t equal_halves(const std::byte* in, __m512i wanted) {
  const auto equal = [&](int k) HWY_ATTR { return _mm512_cmpeq_epi16_mask(wanted, _mm512_loadu_si512(in + 64 * k)); };
  return _mm512_kunpackd(equal(1), equal(0));
}
#endif

template <typename Element>
HWY_FLATTEN void row_search_kernel(const Rows& rows) {
  using M = Matching<Element>;
  using E = Elements<typename M::Bits>;
  // Where a match is cannot be predicted, so a step takes two words of lanes and branches once.
  constexpr std::int64_t kWordLanes = TILEHOST_AVX2 ? 64 : 4 * E::kLanes;
  const typename E::D d;
  // Member by member: a wider load of what was just stored would stall.
  const volatile Rows& given = rows;
  const Rows job = {given.rows,           given.length,
                    given.mask,           given.out,
                    given.out_row_stride, {{given.in[0].base, given.in[0].row_stride, 0}, {given.in[1].base, 0, 0}}};
  const std::int64_t whole = job.whole_vectors(2 * kWordLanes) * 2 * kWordLanes;
  bool ambiguous = false;
  for (std::int64_t row = 0; !std::is_integral_v<Element> && row < job.rows; row += E::kLanes) {
    const std::uint64_t lanes = low_bits(job.rows - row);
    ambiguous |= (lanes & bits_of(d, M::is_ambiguous(E::load(job.in[1].base + row * E::kSize, lanes)))) != 0;
  }
  M::with_test(ambiguous, [&](const auto& matches) HWY_ATTR {
    const auto search = [&](const std::byte* in, typename E::V extreme, bool one_step) HWY_ATTR {
      const auto word_at = [&](std::int64_t first) HWY_ATTR {
#if TILEHOST_AVX512
        if (E::kSize == 4 && !ambiguous) return equal_words(in + first * E::kSize, extreme.raw);
        if (E::kSize == 2 && !ambiguous) return equal_halves(in + first * E::kSize, extreme.raw);
#endif
        return bits_of_masks<kWordLanes>(
            d, first, [&](std::int64_t at) HWY_ATTR { return matches(E::load(in + at * E::kSize), extreme); });
      };
      std::int64_t first = 0;
      for (; one_step || first < whole; first += 2 * kWordLanes) {
        const std::uint64_t low = word_at(first);
        const std::uint64_t high = word_at(first + kWordLanes);
        if (!one_step && HWY_UNLIKELY((low | high) == 0)) continue;
        const std::uint32_t in_low = std::countr_zero(low);
        return first + (kWordLanes == 64 ? in_low : std::min<std::uint32_t>(in_low, kWordLanes)) +
               in_low / 64 * std::countr_zero(high);
      }
      for (; !TILEHOST_AVX512 && first < job.whole_vectors(E::kLanes) * E::kLanes; first += E::kLanes) {
        const std::uint64_t found = bits_of(d, matches(E::load(in + first * E::kSize), extreme));
        if (found != 0) return first + std::countr_zero(found);
      }
      for (; first < job.length; first += E::kLanes) {
        const std::uint64_t lanes = job.lanes_from(first);
        const std::uint64_t found = lanes & bits_of(d, matches(E::load(in + first * E::kSize, lanes), extreme));
        if (found == 0) continue;
        return first + std::countr_zero(found);
      }
      return std::int64_t{0};
    };
    const auto search_rows = [&](bool one_step) HWY_ATTR {
      for (std::int64_t row = 0; row < job.rows; ++row) {
        typename M::Bits stored;
        std::memcpy(&stored, job.in[1].base + row * E::kSize, sizeof stored);
        const std::byte* const in = job.in[0].base + row * job.in[0].row_stride;
        const auto index = static_cast<std::uint32_t>(search(in, hn::Set(d, stored), one_step));
        std::memcpy(job.out + row * job.out_row_stride, &index, sizeof index);
      }
    };
    // A row of one step needs no branch at all.
    if (!ambiguous && whole == job.length && whole == 2 * kWordLanes) return search_rows(true);
    search_rows(false);
  });
}

// `Index` is the lane that counts rows.
template <typename Element, typename Index>
HWY_INLINE void search_columns(const Rows& rows) {
  using M = Matching<Element>;
  using E = Elements<typename M::Bits, Index>;
  using Indices = Elements<Index, std::uint32_t>;
  using Results = Elements<std::uint32_t>;
  constexpr std::int64_t kStep = E::kLanes * E::kSize;
  const typename E::D d;
  const Rows job = rows;
  for_each_strip<4>(job.length, E::kLanes, [&](auto vectors, std::int64_t first, auto... lanes) HWY_ATTR {
    constexpr int kVectors = decltype(vectors)::value;
    typename E::V extreme[kVectors];
    typename E::V index[kVectors];
    bool ambiguous = false;
    unrolled<kVectors>([&](int k) HWY_ATTR {
      extreme[k] = E::load(job.in[1].base + first * E::kSize + k * kStep, lanes...);
      index[k] = hn::Zero(d);
      ambiguous |= !hn::AllFalse(d, M::is_ambiguous(extreme[k]));
    });
    M::with_test(ambiguous, [&](const auto& matches) HWY_ATTR {
      for (std::int64_t row = job.rows - 1; row >= 0; --row) {
        const std::byte* in = job.in[0].base + row * job.in[0].row_stride + first * E::kSize;
        unrolled<kVectors>([&](int k) HWY_ATTR {
          index[k] = hn::IfThenElse(matches(E::load(in + k * kStep, lanes...), extreme[k]), hn::Set(d, row), index[k]);
        });
      }
    });
    HWY_ALIGN std::byte found[sizeof index];
    unrolled<kVectors>([&](int k) HWY_ATTR { Elements<Index>::store(index[k], found + k * sizeof index[k]); });
    for (std::int64_t lane = 0; lane < kVectors * E::kLanes; lane += Results::kLanes) {
      Results::store(Indices::load(found + lane * sizeof(Index)), job.out + (first + lane) * Results::kSize,
                     (lanes >> lane)...);
    }
  });
}

template <typename Element>
HWY_FLATTEN void column_search_kernel(const Rows& rows) {
  if constexpr (sizeof(Element) == 1) {
    if (rows.rows <= UINT8_MAX) return search_columns<Element, std::uint8_t>(rows);
  }
  if constexpr (sizeof(Element) < 4) {
    if (rows.rows <= UINT16_MAX) return search_columns<Element, std::uint16_t>(rows);
  }
  search_columns<Element, std::uint32_t>(rows);
}

struct Table {
  AxisKernels kernels[kTypeCount] = {};

  constexpr Table() {
    for_each_type<kFloats | kBits>([this](DType type, auto element) {
      using Element = decltype(element);
      if constexpr (sizeof element < 8)
        kernels[static_cast<int>(type)] = {&row_search_kernel<Element>, &column_search_kernel<Element>};
    });
  }
};
constexpr Table kTable;

}  // namespace

AxisKernels searches(DType type) { return kTable.kernels[static_cast<int>(type)]; }

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {

HWY_EXPORT(searches);

AxisKernels find_searches(DType type) { return HWY_DYNAMIC_DISPATCH(searches)(type); }

}  // namespace tilehost::engine
#endif
