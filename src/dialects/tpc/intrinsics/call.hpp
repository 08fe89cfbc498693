// How an intrinsic is called and named.
//
// A family is a class with `static R apply(Tail, operands...)`. Its first parameter says which optional arguments
// follow the operands in the vendor's signature, and Intrinsic adds them, with the predication, once for all.
#pragma once

#include "tilehost/dialects/tpc/language/halves.hpp"
#include "tilehost/dialects/tpc/language/switches.hpp"
#include "tilehost/dialects/tpc/language/types.hpp"
#include "tilehost/dialects/tpc/runtime/services.hpp"

namespace tilehost::tpc {

using namespace names;

// (switches, income, predicate, polarity)
template <typename R>
struct Usual {
  int switches;
  const R& income;
};

// (accumulator, switches, predicate, polarity)
template <typename R>
struct Accumulating {
  const R& accumulator;
  int switches;
};

// (income, predicate, polarity)
struct NoSwitches {};

// (switches, predicate, polarity), and no result.
struct Effect {
  int switches;
};

template <typename R, typename Compute>
TILEHOST_LANES R predicated(bool predicate, bool polarity, const R& income, const Compute& compute) {
  if (predicate == polarity) return income;
  return compute();
}

template <typename R, typename Compute>
TILEHOST_LANES R predicated(const Mask& predicate, bool polarity, const R& income, const Compute& compute) {
  return blend(predicate, polarity, compute(), income);
}

template <typename Predicate, typename Family, typename Signature>
struct Call;

template <typename Predicate, typename Family, typename R, typename... Operands>
struct Call<Predicate, Family, R (*)(Usual<R>, Operands...)> {
  TILEHOST_LANES R operator()(Operands... operands, int switches = 0, const R& income = {},
                              const Predicate& predicate = 1, bool polarity = false) const {
    return predicated(predicate, polarity, income, [&] { return Family::apply({switches, income}, operands...); });
  }
};

template <typename Predicate, typename Family, typename R, typename... Operands>
struct Call<Predicate, Family, R (*)(Accumulating<R>, Operands...)> {
  TILEHOST_LANES R operator()(Operands... operands, const R& accumulator, int switches = 0,
                              const Predicate& predicate = 1, bool polarity = false) const {
    return predicated(predicate, polarity, accumulator, [&] {
      return Family::apply({accumulator, switches}, operands...);
    });
  }
};

template <typename Predicate, typename Family, typename R, typename... Operands>
struct Call<Predicate, Family, R (*)(NoSwitches, Operands...)> {
  TILEHOST_LANES R operator()(Operands... operands, const R& income = {}, const Predicate& predicate = 1,
                              bool polarity = false) const {
    return predicated(predicate, polarity, income, [&] { return Family::apply({}, operands...); });
  }
};

template <typename Family, typename... Operands>
struct Call<bool, Family, void (*)(Effect, Operands...)> {
  TILEHOST_LANES void operator()(Operands... operands, int switches = 0, bool predicate = true,
                                 bool polarity = false) const {
    if (predicate != polarity) Family::apply({switches}, operands...);
  }
};

template <typename Predicate, typename Family>
struct Intrinsic : Call<Predicate, Family, decltype(&Family::apply)> {};

// An operation that on floats computes in f32, and then rounds.
struct Arithmetic {};

// The two bf16 of a word each become a float where they lie, with no shuffle.
template <typename Operation, typename... Words>
TILEHOST_LANES std::uint32_t on_bfloat_pair(int switches, Words... words) {
  constexpr std::uint32_t kUpper = 0xffff0000;
  const float lower = Operation::lane(switches, as<float>(words << 16)...);
  const float upper = Operation::lane(switches, as<float>(words & kUpper)...);
  // A NaN made of these has no low bits to round.
  return numeric::rounded_at(16, bits_of(lower)) >> 16 | (numeric::rounded_at(16, bits_of(upper)) & kUpper);
}

// `Operation::lane(switches, ...)` on each lane of a scalar, a vector, a mask or a coordinate.
template <typename Operation, typename R, typename... Values>
TILEHOST_LANES R lanewise(int switches, const Values&... values) {
  if constexpr (std::is_same_v<R, Mask>) {
    return Mask(lanewise<Operation, uint64>(switches, uint64(values.bytes)...));
  } else if constexpr (std::is_same_v<R, Int5>) {
    Int5 result = 0;
    for (int dim = 0; dim < kRank; ++dim) result[dim] = Operation::lane(switches, values[dim]...);
    return result;
  } else if constexpr (std::is_base_of_v<Arithmetic, Operation> && kIsWorthWidening<R>) {
    constexpr LaneOrder kOrder = (std::is_same_v<Values, R> && ...) ? LaneOrder::kLinear : LaneOrder::kInterleaved;
    return narrowed<kOrder>(lanewise<Operation, Like<R, float>>(switches, widened<kOrder>(values)...));
  } else if constexpr (std::is_base_of_v<Arithmetic, Operation> && (kIsWorthWidening<Values> || ...)) {
    return lanewise<Operation, R>(switches, widened<LaneOrder::kInterleaved>(values)...);
  } else if constexpr (std::is_base_of_v<Arithmetic, Operation> && std::is_same_v<R, bfloat128> &&
                       (std::is_same_v<Values, R> && ...)) {
    return each<uint64>([switches](auto... words) { return on_bfloat_pair<Operation>(switches, words...); },
                        uint64(values)...);
  } else {
    return each<R>([switches](auto... lanes) { return Operation::lane(switches, lanes...); }, values...);
  }
}

template <typename Operation, typename R, typename... Values>
struct Lanewise {
  TILEHOST_LANES static R apply(Usual<R> tail, const Values&... values) {
    return lanewise<Operation, R>(tail.switches, values...);
  }
};

template <typename Operation, typename V>
using Unary = Lanewise<Operation, V, V>;
template <typename Operation, typename V>
using Binary = Lanewise<Operation, V, V, V>;

TILEHOST_LANES Int5 merge_dims(int dims, const Int5& chosen, Int5 other) {
  for (int dim = 0; dim < kRank; ++dim) {
    if ((dims >> dim & 1) != 0) other[dim] = chosen[dim];
  }
  return other;
}

template <typename Operation, typename... Values>
struct OnCoordinates {
  TILEHOST_LANES static Int5 apply(Usual<Int5> tail, const Values&... values, int dims) {
    return merge_dims(dims, lanewise<Operation, Int5>(tail.switches, values...), tail.income);
  }
};

// A switch that changes the result and is not implemented must not be ignored.
TILEHOST_LANES void refuse_if(bool condition, const char* what) {
  if (condition) refuse(what);
}

}  // namespace tilehost::tpc

// There are thousands of names and a kernel uses a few dozen. Declared like this, a name costs nothing until it is
// called; all of them are the same empty object.
#define TILEHOST_OBJECT(name, ...) extern const __VA_ARGS__ name __asm__("tilehost_tpc_intrinsic");
#define TILEHOST_NAME(name, ...) TILEHOST_OBJECT(name, Intrinsic<bool, __VA_ARGS__>)
#define TILEHOST_VECTOR_NAMES(stem, ...) \
  TILEHOST_NAME(stem##_b, __VA_ARGS__)   \
  TILEHOST_OBJECT(stem##_vb, Intrinsic<Mask, __VA_ARGS__>)

// `Family<Operation, V>` as s_T_op, v_T_op_b and v_T_op_vb.
#define TILEHOST_SCALAR_AND_VECTOR(T, op, Family, Operation) \
  TILEHOST_NAME(s_##T##_##op, Family<Operation, element::T>) \
  TILEHOST_VECTOR_NAMES(v_##T##_##op, Family<Operation, Vector<element::T>>)

// clang-format off
#define TILEHOST_ONE(T, M, ...) M(T __VA_OPT__(,) __VA_ARGS__)
#define TILEHOST_FLOATS(...) \
  TILEHOST_ONE(f32, __VA_ARGS__) TILEHOST_ONE(bf16, __VA_ARGS__) TILEHOST_ONE(f16, __VA_ARGS__) \
  TILEHOST_ONE(f8, __VA_ARGS__) TILEHOST_ONE(h8, __VA_ARGS__)
#define TILEHOST_INTEGERS(...) \
  TILEHOST_ONE(i32, __VA_ARGS__) TILEHOST_ONE(u32, __VA_ARGS__) TILEHOST_ONE(i16, __VA_ARGS__) \
  TILEHOST_ONE(u16, __VA_ARGS__) TILEHOST_ONE(i8, __VA_ARGS__) TILEHOST_ONE(u8, __VA_ARGS__)
// `TILEHOST_TYPES(M, more...)` is `M(T, more...)` for each element type T.
#define TILEHOST_TYPES(...) TILEHOST_FLOATS(__VA_ARGS__) TILEHOST_INTEGERS(__VA_ARGS__)
// The same list again, as a macro cannot expand inside itself.
#define TILEHOST_WITH_EACH_TYPE(T, M) \
  M(T, f32) M(T, bf16) M(T, f16) M(T, f8) M(T, h8) M(T, i32) M(T, u32) M(T, i16) M(T, u16) M(T, i8) M(T, u8)
#define TILEHOST_TYPE_PAIRS(M) TILEHOST_TYPES(TILEHOST_WITH_EACH_TYPE, M)
// clang-format on
