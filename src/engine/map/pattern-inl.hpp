// Builds the pattern that stands for a broadcast row.
#if defined(TILEHOST_ENGINE_MAP_PATTERN_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_MAP_PATTERN_INL_HPP
#undef TILEHOST_ENGINE_MAP_PATTERN_INL_HPP
#else
#define TILEHOST_ENGINE_MAP_PATTERN_INL_HPP
#endif

#include <hwy/highway.h>

#include <cstring>

#include "tilehost/engine/map/elements-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

struct alignas(kPatternBytes) Pattern {
  std::byte bytes[kPatternBytes];
};

template <typename Word>
HWY_INLINE void spread_words(Pattern* to, std::int64_t count, const std::byte* from, std::int64_t stride) {
  using E = Elements<Word>;
  for (std::int64_t row = 0; row < count; ++row) {
    Word word;
    std::memcpy(&word, from + row * stride, sizeof word);
    for (std::int64_t at = 0; at < kPatternBytes; at += E::kLanes * E::kSize) {
      E::store(hn::Set(typename E::D(), word), to[row].bytes + at);
    }
  }
}

// Pattern i repeats the `period` bytes at from + i * stride. The period is a power of two up to kPatternBytes.
HWY_INLINE void spread(Pattern* to, std::int64_t count, const std::byte* from, std::int64_t stride,
                       std::int64_t period) {
  if (period == 4) return spread_words<std::uint32_t>(to, count, from, stride);
  if (period == 2) return spread_words<std::uint16_t>(to, count, from, stride);
  if (period == 1) return spread_words<std::uint8_t>(to, count, from, stride);
  if (period == 8) return spread_words<std::uint64_t>(to, count, from, stride);
#if TILEHOST_AVX512
  // A load can take its bytes from a recent store only if that was as wide.
  if (period == kPatternBytes / 2) {
    using E = Elements<std::uint8_t>;
    for (std::int64_t row = 0; row < count; ++row) {
      const auto half = hn::LoadU(hn::Half<E::D>(), reinterpret_cast<const std::uint8_t*>(from + row * stride));
      E::store(hn::Combine(E::D(), half, half), to[row].bytes);
    }
    return;
  }
#endif
  for (std::int64_t row = 0; row < count; ++row) {
    for (std::int64_t at = 0; at < kPatternBytes; at += 16) {
      std::memcpy(to[row].bytes + at, from + row * stride + (at & (period - 1)), 16);
    }
  }
}

// Reads an input of compare or select, which is often one scalar.
class ScalarOrRows {
 public:
  explicit ScalarOrRows(const View& view, const LaneMask* mask = nullptr) {
    bool scalar = true;
    for (int axis = 0; axis < view.rank; ++axis) scalar &= steps_by(view.axes[axis], 0);
    if (scalar) {
      spread(&pattern_, 1, view.base, 0, view.element_size());
      input_ = {pattern_.bytes, 0, RowInput::kRepeating};
    } else {
      rows_.attach(view);
      input_ = rows_.read(mask);
    }
  }

  const RowInput& input() const { return input_; }

 private:
  Pattern pattern_;
  AdjacentRows rows_;
  RowInput input_;
};

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
