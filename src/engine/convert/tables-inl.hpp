// Small tables that every lane looks into at once.
#if defined(TILEHOST_ENGINE_CONVERT_TABLES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_CONVERT_TABLES_INL
#undef TILEHOST_ENGINE_CONVERT_TABLES_INL
#else
#define TILEHOST_ENGINE_CONVERT_TABLES_INL
#endif

#include "tilehost/engine/convert/bf16_words-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {

#if TILEHOST_AVX512

template <int kCount>
struct alignas(64) WordTable {
  std::uint16_t entries[kCount] = {};

  WordTable() = default;
  template <typename Function>
  constexpr explicit WordTable(const Function& entry) {
    for (int at = 0; at < kCount; ++at) entries[at] = entry(at);
  }

  // By the low bits of each index.
  HWY_INLINE WordVec operator[](WordVec index) const {
    const auto part = [&](const std::uint16_t* first) HWY_ATTR {
      return WordVec{
          _mm512_permutex2var_epi16(hn::Load(Words(), first).raw, index.raw, hn::Load(Words(), first + 32).raw)};
    };
    if constexpr (kCount == 64) {
      return part(entries);
    } else {
      return hn::IfThenElse(hn::TestBit(index, hn::Set(Words(), 64)), part(entries + 64), part(entries));
    }
  }
};

#endif

#if TILEHOST_AVX2

// A look-up takes one step for each 16 entries. So that they need no choosing, each 16 hold their difference from the
// 16 before.
template <int kCount>
class alignas(16) ByteTable {
 public:
  template <typename Function>
  constexpr explicit ByteTable(const Function& entry) {
    for (int at = 0; at < kCount; ++at) differences_[at] = entry(at) ^ (at < 16 ? 0 : entry(at - 16));
  }

  HWY_INLINE ByteVec operator[](ByteVec index) const {
    ByteVec entries = hn::TableLookupBytes(hn::LoadDup128(Bytes(), differences_), index);
#pragma GCC unroll 4
    for (int first = 16; first < kCount; first += 16) {
      const ByteVec within = index - hn::Set(Bytes(), first);
      entries = hn::Xor(entries, hn::TableLookupBytesOr0(hn::LoadDup128(Bytes(), differences_ + first), within));
    }
    return entries;
  }

 private:
  std::uint8_t differences_[kCount] = {};
};

#endif

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
