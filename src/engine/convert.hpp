// The one quantizer: every change of number format, with its scale, offsets, rounding and saturation.
#pragma once

#include <cstdint>

#include "tilehost/engine/view.hpp"
#include "tilehost/numeric/rounding.hpp"

namespace tilehost::engine {

using numeric::Overflow;
using numeric::Rounding;

// Absent, one value, or a view of T with the source's extents and stride 0 along the axes that share a value.
template <typename T>
struct Parameter {
  const View* view = nullptr;
  T value = {};
  bool given = false;

  constexpr Parameter() = default;
  constexpr Parameter(T value) : value(value), given(true) {}
  constexpr Parameter(const View& view) : view(&view), given(true) {}
  Parameter(View&&) = delete;
};

struct Limits {
  std::int64_t low = INT64_MIN;
  std::int64_t high = INT64_MAX;
};

// The steps, in order. With a bias, scale or offset the value is first made an f32, and each of the three is one f32
// operation, rounded to nearest even. Without them the source is rounded exactly once.
struct Conversion {
  Parameter<std::int32_t> shift = {};              // Integer sources: an arithmetic shift right, by 0 to 31.
  Parameter<std::int32_t> source_zero_point = {};  // Integer sources of up to 32 bits: subtracted exactly.
  Parameter<float> bias = {};                      // Subtracted.
  Parameter<float> scale = {};
  bool divide = false;           // By the scale, instead of multiplying.
  Parameter<float> offset = {};  // Added.
  bool relu = false;             // Anything at or below zero becomes +0.

  Rounding rounding = Rounding::kNearestEven;
  Parameter<std::uint32_t> random = {};  // For Rounding::kStochastic.
  bool integral = false;                 // Round to a whole number although the destination is a float.

  // These three are for integer destinations of at most 32 bits.
  Limits rounded_limits = {};
  Parameter<std::int32_t> zero_point = {};  // Added. At most kMaxNarrowZeroPoint in magnitude below 32 bits.
  Limits limits = {};

  Overflow overflow = Overflow::kNatural;  // Overflow::kWrap ignores both Limits.

  // A hint for scaled conversions of data far from the caches: fetch up to kPrefetchedElements ahead in both views.
  bool prefetch = false;
};

inline constexpr std::int64_t kPrefetchedElements = 4096;
inline constexpr std::int32_t kMaxNarrowZeroPoint = 1 << 29;

// `dst` may be masked. It may lie over `src` if both start together and its elements are no wider.
//
// A view of packed pairs counts bytes along its last axis, which must have stride 1, and the other views count
// values. With an odd number of values, the last byte keeps its high nibble.
//
// Throws std::invalid_argument for a step that the types do not allow.
void convert(const View& dst, const View& src, const Conversion& conversion = {});

struct ArrayConversion {
  DType to;
  DType from;
  Rounding rounding = Rounding::kNearestEven;
  Overflow overflow = Overflow::kNatural;
  bool integral = false;

  friend bool operator==(const ArrayConversion&, const ArrayConversion&) = default;
};

// The same for arrays, such as registers, which are too short to pay for views and a plan. Neither type is packed.
// `random` has a word for each element, if the rounding is stochastic.
void convert_arrays(ArrayConversion conversion, void* to, const void* from, std::int64_t count,
                    const std::uint32_t* random = nullptr);

}  // namespace tilehost::engine
