// A conversion is a short chain of stages, each one SIMD pass over dense rows. The common conversions are a single
// stage; the others meet in f32, i32 or i64, so that types and rounding modes add up instead of multiplying.
#pragma once

#include <cstdint>

#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/walk.hpp"

namespace tilehost::engine::conversion {

enum Slot : std::uint8_t { kShift, kSourceZeroPoint, kBias, kScale, kOffset, kRandom, kZeroPoint, kSlots };

// The width of an accumulator's fractal.
inline constexpr int kRunShift = 4;
inline constexpr std::int64_t kRun = 1 << kRunShift;

// Within a stage a 4-bit value has a byte to itself.
struct Pass {
  std::int64_t rows;
  std::int64_t length;
  Plane to;
  Plane from;
  std::int64_t source_gap;   // Bytes skipped after each kRun elements. Only for a float stage from 32 bits.
  Plane parameters[kSlots];  // Each has stride 0 or 4. An absent one holds a value that changes nothing.

  DType from_type;
  DType to_type;
  DType final_type;
  bool is_last;
  bool writes_pairs;  // `to` holds two 4-bit values in each byte. See can_write_pairs().
  bool prefetch;
  bool divide;
  bool relu;
  bool float_relu;  // Unless the limits bring it about.
  bool has_bias;
  bool has_offset;
  bool has_zero_point;
  Rounding rounding;
  Overflow overflow;
  Limits rounded_limits;  // With no zero point, these alone keep a result within its type.
  Limits limits;
};

// Member by member: a wider load of what was just stored would wait for every earlier store.
inline Plane copy_of(const volatile Plane& plane) { return {plane.base, plane.row_stride, plane.stride}; }

using Stage = void (*)(const Pass&);

// The modes that a float stage can round to an integer type in.
constexpr bool is_fused_for_integers(Rounding rounding) { return rounding <= Rounding::kDown; }

// Whether this target's float stages round to HiF8 themselves, or to a 16-bit float in a directed mode.
bool is_fused_for_float(DType to, Rounding rounding);

// Whether they can pack results of this type themselves, in rows of even length.
bool can_write_pairs(DType to);

// Through f32. If `affine`, with bias, scale, offset, ReLU and zero point. Null for a pair
// that is not fused; every type of up to 16 bits and i32 go to f32 and, E8M0 apart, come from it.
Stage float_stage(DType to, DType from, bool affine);

// f32 to the f32 that is a whole number if `type` is an integer, or else a value of the final type, so that the next
// stage has nothing to round.
Stage rounding_stage(Rounding rounding, DType type);

// To 16 bits from i8 and u8; to i32 from narrower integers; to i64 from i32, u32, u64 and, saturating, f32.
Stage widen_stage(DType to, DType from);
// These two start from i32 or i64. The second applies the limits and the zero point.
Stage shift_stage(DType lanes);
Stage narrow_stage(DType to, DType lanes);
Stage source_zero_point_stage(DType to);  // In i64, or from i32 to the nearest f32.
// From i32 or i64. Rounds by the pass's mode, which is not stochastic.
Stage integer_to_f32_stage(DType lanes);

// One element at a time, from f32, i64 or u64 to u64 or any float.
void scalar_stage(const Pass& pass);

// Between rows of `length` packed pairs and two bytes for each.
Stage nibble_stage(bool packs);

struct Step {
  Stage stage;
  DType to_type;
  Rounding rounding;
};

struct Plan {
  static constexpr int kMaxSteps = 10;

  int count = 0;
  bool is_one_float_stage = false;
  Step steps[kMaxSteps];
};

// Chooses the stages, and sets the members of `pass` that hold for the whole conversion.
void make_plan(DType to, DType from, const Conversion& conversion, Plan& plan, Pass& pass);

}  // namespace tilehost::engine::conversion
