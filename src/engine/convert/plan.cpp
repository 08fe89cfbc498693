#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "tilehost/engine/convert/stages.hpp"

namespace tilehost::engine::conversion {
namespace {

using numeric::is_integer;
using numeric::size_of;

// Far enough from the ends of i32 to leave room for a zero point, and too far out to be pulled into a 16-bit range.
constexpr Limits kNarrowHeadroom = {-2 * std::int64_t{kMaxNarrowZeroPoint}, 2 * std::int64_t{kMaxNarrowZeroPoint}};
constexpr Limits kWideHeadroom = {INT64_MIN / 2, INT64_MAX / 2};

constexpr Limits range_of(DType type) {
  if (type == DType::kU64) return {0, INT64_MAX};
  const int bits = type == DType::kI4x2 ? 4 : 8 * size_of(type);
  const std::int64_t high = INT64_MAX >> (64 - bits);
  return numeric::is_unsigned(type) ? Limits{0, 2 * high + 1} : Limits{-high - 1, high};
}

// Clamping to `first` and then to `second`, as one clamp.
constexpr Limits then(Limits first, Limits second) {
  return {std::clamp(first.low, second.low, second.high), std::clamp(first.high, second.low, second.high)};
}

constexpr bool is_set(Limits limits) { return limits.low != INT64_MIN || limits.high != INT64_MAX; }

[[noreturn, gnu::noinline]] void refuse(DType to, DType from, const char* why) {
  throw std::invalid_argument(fmt::format("cannot convert {} to {}: {}", name_of(from), name_of(to), why));
}

class Planner {
 public:
  Planner(DType to, DType from, const Conversion& conversion, Plan& plan)
      : to_(to), now_(from), conversion_(conversion), plan_(plan) {}

  void choose() {
    if (conversion_.shift.given) shift();
    if (conversion_.source_zero_point.given) {
      const bool to_f32 = has_arithmetic() && lanes_for(now_) == DType::kI32;
      widen_to(to_f32 ? DType::kI32 : DType::kI64);
      const DType difference = to_f32 ? DType::kF32 : DType::kI64;
      add(source_zero_point_stage(difference), difference);
    }
    if (is_integer(now_) && is_integer(to_) && !has_arithmetic()) {
      between_integers();
    } else {
      if (is_integer(now_) && size_of(now_) >= 4 && !leave_wide_integer()) return;
      through_f32();
    }
  }

 private:
  bool has_arithmetic() const { return conversion_.bias.given || conversion_.scale.given || conversion_.offset.given; }
  bool wraps() const { return conversion_.overflow == Overflow::kWrap; }
  bool has_limits() const { return !wraps() && (is_set(conversion_.rounded_limits) || is_set(conversion_.limits)); }

  void add(Stage stage, DType result) { add(stage, result, conversion_.rounding); }
  void add(Stage stage, DType result, Rounding rounding) {
    plan_.steps[plan_.count++] = {stage, result, rounding};
    now_ = result;
  }

  void widen(DType type) { add(widen_stage(type, now_), type); }

  void widen_to(DType lanes) {
    if (size_of(now_) < 4) widen(DType::kI32);
    if (now_ != lanes) widen(DType::kI64);
  }

  DType lanes_for(DType type) const { return size_of(type) < 4 || type == DType::kI32 ? DType::kI32 : DType::kI64; }

  void shift() {
    widen_to(lanes_for(now_));
    add(shift_stage(now_), now_);
  }

  void between_integers() {
    const DType from = now_;
    const bool adjusts = conversion_.relu || conversion_.zero_point.given || has_limits();
    if (from == DType::kU64 && to_ == from) return add(narrow_stage(to_, DType::kI64), to_);
    const bool fits_16_bits = from == DType::kU8 || (from == DType::kI8 && to_ == DType::kI16);
    if (size_of(to_) == 2 && fits_16_bits && !adjusts) return widen(to_);
    const bool sum_may_overflow = size_of(to_) == 4 && conversion_.zero_point.given;
    const bool wide = size_of(to_) == 8 || sum_may_overflow || (to_ == DType::kU32 && has_limits());
    widen_to(wide ? DType::kI64 : lanes_for(from));
    if (now_ != to_ || adjusts || plan_.count == 0) add(narrow_stage(to_, now_), to_);
  }

  // Deals with a source that f32 may not hold. False if that finishes the conversion.
  bool leave_wide_integer() {
    const Rounding rounding = has_arithmetic() ? Rounding::kNearestEven : conversion_.rounding;
    // Every i32 that f32 rounds is beyond f16 anyway.
    const bool one_rounding = has_arithmetic() || (to_ == DType::kF32 && rounding == Rounding::kNearestEven);
    if (now_ == DType::kI32 && (one_rounding || to_ == DType::kF16)) return true;
    if (now_ == DType::kU32 || (now_ == DType::kI32 && rounding == Rounding::kStochastic)) widen(DType::kI64);
    if (rounding == Rounding::kStochastic) {
      add(scalar_stage, to_);
      return false;
    }
    // Rounding to odd first leaves the second rounding as if it were the only one.
    const bool last = has_arithmetic() || to_ == DType::kF32;
    add(now_ == DType::kU64 ? scalar_stage : integer_to_f32_stage(now_), DType::kF32, last ? rounding : Rounding::kOdd);
    return to_ != DType::kF32 || has_arithmetic() || conversion_.relu;
  }

  bool is_exact() const {
    if (to_ == DType::kF32) return true;
    return !has_arithmetic() && size_of(now_) == 1 && now_ != DType::kF8E8M0 && !is_integer(to_) && size_of(to_) == 2;
  }

  void through_f32() {
    const bool zero_point = conversion_.zero_point.given;
    const bool affine = has_arithmetic() || conversion_.relu;
    const bool directed = conversion_.rounding != Rounding::kNearestEven && !is_exact();
    const bool narrow = is_integer(to_) && size_of(to_) < 4;
    const bool stores_directly =
        !is_integer(to_) || narrow || (to_ == DType::kI32 && !wraps() && !zero_point && !has_limits());
    const bool has_own_grid = !is_integer(to_) && (directed || to_ == DType::kHiF8);
    const bool rounds_apart = has_own_grid && !is_fused_for_float(to_, conversion_.rounding);
    const bool fuses = is_integer(to_) ? is_fused_for_integers(conversion_.rounding) : !rounds_apart;
    if (fuses && !conversion_.integral && stores_directly) {
      if (const Stage fused = float_stage(to_, now_, affine || zero_point)) {
        plan_.is_one_float_stage = plan_.count == 0;
        return add(fused, to_);
      }
    }

    if (now_ != DType::kF32 && !(affine && float_stage(DType::kF32, now_, true) != nullptr)) {
      add(float_stage(DType::kF32, now_, false), DType::kF32);
    }
    if (affine) add(float_stage(DType::kF32, now_, true), DType::kF32);
    const bool through_i64 = !stores_directly || (zero_point && wraps());
    if (conversion_.integral || (is_integer(to_) && directed && (!fuses || through_i64))) {
      add(rounding_stage(conversion_.rounding, DType::kI32), now_);
    }
    if (to_ == DType::kF8E8M0 || to_ == DType::kU64) return add(scalar_stage, to_);
    if (rounds_apart) add(rounding_stage(conversion_.rounding, to_), now_);

    const Rounding last = fuses ? conversion_.rounding : Rounding::kNearestEven;
    if (stores_directly && !zero_point) return add(float_stage(to_, now_, false), to_, last);
    if (!through_i64) {
      add(float_stage(DType::kI32, now_, false), DType::kI32, last);
    } else {
      widen(DType::kI64);
    }
    if (now_ != to_) add(narrow_stage(to_, now_), to_);
  }

  const DType to_;
  DType now_;
  const Conversion& conversion_;
  Plan& plan_;
};

void validate(DType to, DType from, const Conversion& conversion) {
  if (conversion.shift.given && (!is_integer(from) || from == DType::kU64)) {
    refuse(to, from, "a shift needs an integer source that fits i64");
  }
  if (conversion.source_zero_point.given && (!is_integer(from) || size_of(from) == 8)) {
    refuse(to, from, "a source's zero point needs an integer of up to 32 bits");
  }
  if (conversion.zero_point.given || is_set(conversion.rounded_limits) || is_set(conversion.limits)) {
    if (!is_integer(to) || size_of(to) == 8)
      refuse(to, from, "limits and zero points need an integer of up to 32 bits");
    if (conversion.limits.low > conversion.limits.high ||
        conversion.rounded_limits.low > conversion.rounded_limits.high) {
      refuse(to, from, "a lower limit is above its upper one");
    }
  }
  if (conversion.rounding == Rounding::kStochastic && !conversion.random.given) {
    refuse(to, from, "stochastic rounding needs random words");
  }
}

void set_limits(DType to, DType from, const Conversion& conversion, Pass& pass) {
  const bool copies_u64 = from == DType::kU64 && to == from;
  pass.rounded_limits = {conversion.relu && from != DType::kU64 ? 0 : INT64_MIN, INT64_MAX};
  pass.limits = {};
  if (conversion.overflow == Overflow::kWrap || copies_u64) return;
  pass.limits = then(conversion.limits, range_of(to));
  const Limits headroom = size_of(to) < 4 ? kNarrowHeadroom : kWideHeadroom;
  pass.rounded_limits =
      then(then(pass.rounded_limits, conversion.rounded_limits), conversion.zero_point.given ? headroom : pass.limits);
}

}  // namespace

[[gnu::flatten]] void make_plan(DType to, DType from, const Conversion& conversion, Plan& plan, Pass& pass) {
  validate(to, from, conversion);
  Planner(to, from, conversion, plan).choose();
  pass.from_type = from;
  pass.to_type = pass.final_type = to;
  pass.is_last = true;
  pass.writes_pairs = false;
  pass.divide = conversion.divide;
  pass.relu = conversion.relu;
  pass.prefetch = conversion.prefetch;
  const bool limits_do_relu =
      from != DType::kU64 && is_integer(to) && size_of(to) < 4 && conversion.overflow != Overflow::kWrap;
  pass.float_relu = conversion.relu && !limits_do_relu;
  pass.has_bias = conversion.bias.given;
  pass.has_offset = conversion.offset.given;
  pass.source_gap = 0;
  pass.has_zero_point = conversion.zero_point.given;
  pass.rounding = plan.steps[0].rounding;
  pass.overflow = conversion.overflow;
  if (is_integer(to)) set_limits(to, from, conversion, pass);
}

}  // namespace tilehost::engine::conversion
