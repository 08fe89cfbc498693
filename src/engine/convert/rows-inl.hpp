// The loop that every stage shares.
#if defined(TILEHOST_ENGINE_CONVERT_ROWS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_CONVERT_ROWS_INL
#undef TILEHOST_ENGINE_CONVERT_ROWS_INL
#else
#define TILEHOST_ENGINE_CONVERT_ROWS_INL
#endif

#include "tilehost/engine/convert/stages.hpp"
#include "tilehost/numeric/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
namespace lanes = numeric::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Ints = hn::ScalableTag<std::int32_t>;
using FloatVec = hn::Vec<Floats>;
using IntVec = hn::Vec<Ints>;

// Calls `body(at, count)` for each vector of a row; `count` is kAllLanes for all but a short last one.
template <class D, typename Body>
HWY_INLINE void for_each_vector(D d, std::int64_t length, const Body& body) {
  const auto step = static_cast<std::int64_t>(hn::Lanes(d));
  std::int64_t at = 0;
#pragma GCC unroll 2
  for (; at + step <= length; at += step) body(at, lanes::kAllLanes);
  if (at < length) body(at, static_cast<std::size_t>(length - at));
}

// The elements of one vector.
template <typename Count>
struct Place {
  std::byte* to;
  const std::byte* from;
  Count count;
  std::int64_t row;
  std::int64_t at;

  // The 32-bit parameter of each of them.
  template <class D>
  HWY_INLINE hn::Vec<D> fetch(D d, const Plane& parameter) const {
    if (parameter.stride != 0) return lanes::load_widened<std::int32_t>(d, parameter.row(row) + at * 4, count);
    std::int32_t word;
    std::memcpy(&word, parameter.row(row), sizeof word);
    return hn::Set(d, word);
  }
};

template <std::size_t kToSize, std::size_t kFromSize, class D, typename Body>
HWY_INLINE void for_each_place(D d, const Pass& pass, const Body& body) {
  const Plane to = pass.to;
  const Plane from = pass.from;
  const std::int64_t length = pass.length;
  for (std::int64_t row = 0, rows = pass.rows; row < rows; ++row) {
    for_each_vector(
        d, length, [&](std::int64_t at, auto count) HWY_ATTR __attribute__((always_inline)) {
          body(Place<decltype(count)>{to.row(row) + at * kToSize, from.row(row) + at * kFromSize, count, row, at});
        });
  }
}

// To a whole number: half away from zero, toward zero, up or down.
HWY_INLINE FloatVec round_directed(FloatVec value, Rounding mode) {
  if (mode == Rounding::kTowardZero) return hn::Trunc(value);
  if (mode == Rounding::kUp) return hn::Ceil(value);
  if (mode == Rounding::kDown) return hn::Floor(value);
  // Adding exactly a half would carry the float just below it up to one.
  return hn::Trunc(hn::Add(value, hn::CopySignToAbs(hn::Set(Floats(), 0x1.fffffep-2F), value)));
}

HWY_INLINE FloatVec nan_to_zero(FloatVec value) { return hn::IfThenElseZero(hn::Eq(value, value), value); }

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
