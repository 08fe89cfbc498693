// Special functions and table lookups.
#pragma once

#include "tilehost/dialects/tpc/intrinsics/convert.hpp"
#include "tilehost/dialects/tpc/intrinsics/float_parts.hpp"

namespace tilehost::tpc {

constexpr bool takes_two(engine::MapOp op) { return input_count(op) == 2; }
constexpr bool takes_two(engine::SpecialOp /*op*/) { return false; }

// On the device all but the Cephes forms are table lookups, which costs local memory.
template <auto kFunction, typename T, bool kLookup = true>
struct SpecialFunction {
  using V = Vector<T>;
  static constexpr bool kBinary = takes_two(kFunction);

  V operator()(const V& a) const requires(!kBinary) {
    if constexpr (std::is_same_v<decltype(kFunction), engine::MapOp>) {
      return call(moved(a), nullptr);
    } else {
      using Floats = Like<V, float>;
      // Any order of the lanes would do, and this is the quickest.
      constexpr LaneOrder kOrder = kIsWorthWidening<V> ? LaneOrder::kLinear : LaneOrder::kInterleaved;
      Floats floats = convert_to_nearest<Floats, kOrder>(a);
      special_function(kFunction, reinterpret_cast<float*>(&floats), Shape<V>::kLanes, kLookup);
      return convert_to_nearest<V, kOrder>(floats);
    }
  }
  V operator()(const V& a, const V& b) const requires kBinary {
    const V second = moved(b);
    return call(moved(a), &second);
  }

 private:
  static V call(const V& a, const V* b) {
    V result __attribute__((uninitialized));
    special_function(kFunction, numeric::dtype_of<T>, &result, &a, b, kLookup);
    return moved(result);
  }
};

template <typename T, typename Entry>
Vector<T> coefficient(const Vector<Entry>& entries, int function, int switches, int index, int count) {
  Vector<T> result = {};
  look_up(lanes_of<sizeof(Entry)>(result, 0), lanes_of<sizeof(Entry)>(entries, 0), Vector<Entry>::kLanes, function,
          switches, index, count);
  return result;
}

template <typename T>
struct Lookup {
  static Vector<T> apply(Usual<Vector<T>> tail, const uint64& entries, int function) {
    return into_lane<4>(0, coefficient<T>(entries, function, tail.switches, 0, 1), tail.income);
  }
};

// An entry has three coefficients: lookup_1c gives the first, and lookup_2c the others.
template <typename T>
struct LookupFirst {
  static Vector<T> apply(Usual<Vector<T>> tail, const Vector<Unsigned<sizeof(T)>>& entries, int function) {
    return coefficient<T>(entries, function, tail.switches, 0, 3);
  }
};

template <typename T>
struct LookupRest {
  using R = Pair<Vector<T>>;
  static R apply(Usual<R> tail, const Vector<Unsigned<sizeof(T)>>& entries, int function) {
    return {coefficient<T>(entries, function, tail.switches, 1, 3),
            coefficient<T>(entries, function, tail.switches, 2, 3)};
  }
};

// Which interval of a table a value is in, and where that interval starts.
template <typename T>
struct Interval {
  using Entries = Vector<Unsigned<sizeof(T)>>;
  using R = Pair<Entries, Vector<T>>;

  TILEHOST_LANES static R apply(Usual<R> tail, const Vector<T>& value, std::int8_t shift) {
    if (tail.switches == SW_LUT_SIN_COS) {
      const auto intervals = static_cast<float>(1 << (Fields<T>::kMantissaBits - shift));
      const auto entries = each<Entries>(
          [=](float x) { return __builtin_fabsf(x) < 1 ? static_cast<int>(__builtin_fabsf(x) * intervals) : 0; },
          value);
      return {entries, each<Vector<T>>([=](float entry) { return entry / intervals; }, entries)};
    }
    refuse_if(tail.switches != 0, "get_lut_entry_and_interval_start for the built-in tanh, sqrt and log tables");
    return {each<Entries>([=](T x) { return (bits_of(x) & Fields<T>::kMantissa) >> shift; }, value),
            each<Vector<T>>([=](T x) { return from_bits<T>(bits_of(x) >> shift << shift); }, value)};
  }
};

namespace names {

#define TILEHOST_FUNCTION_OF(T, name, kFunction)                                                \
  TILEHOST_OBJECT(name##_##T, SpecialFunction<engine::kFunction, element::T>)                   \
  TILEHOST_OBJECT(name##_fast_##T, SpecialFunction<engine::kFunction, element::T>)              \
  TILEHOST_OBJECT(v_##name##_##T, SpecialFunction<engine::kFunction, element::T>)               \
  TILEHOST_OBJECT(v_##name##_fast_##T, SpecialFunction<engine::kFunction, element::T>)          \
  TILEHOST_OBJECT(v_##name##_cephes_##T, SpecialFunction<engine::kFunction, element::T, false>) \
  TILEHOST_OBJECT(v_##name##_cephes_fast_##T, SpecialFunction<engine::kFunction, element::T, false>)
#define TILEHOST_FUNCTION(...) \
  TILEHOST_FUNCTION_OF(f32, __VA_ARGS__) TILEHOST_FUNCTION_OF(bf16, __VA_ARGS__) TILEHOST_FUNCTION_OF(f16, __VA_ARGS__)
TILEHOST_FUNCTION(exp, MapOp::kExp)
TILEHOST_FUNCTION(exp2, SpecialOp::kExp2)
TILEHOST_FUNCTION(pow2, SpecialOp::kExp2)
TILEHOST_FUNCTION(expm1, SpecialOp::kExpm1)
TILEHOST_FUNCTION(log, MapOp::kLog)
TILEHOST_FUNCTION(log2, SpecialOp::kLog2)
TILEHOST_FUNCTION(log10, SpecialOp::kLog10)
TILEHOST_FUNCTION(log1p, SpecialOp::kLog1p)
TILEHOST_FUNCTION(sqrt, MapOp::kSqrt)
TILEHOST_FUNCTION(rsqrt, MapOp::kRsqrt)
TILEHOST_FUNCTION(reciprocal, MapOp::kReciprocal)
TILEHOST_FUNCTION(sigmoid, SpecialOp::kSigmoid)
TILEHOST_FUNCTION(tanh, MapOp::kTanh)
TILEHOST_FUNCTION(sin, SpecialOp::kSin)
TILEHOST_FUNCTION(cos, SpecialOp::kCos)
TILEHOST_FUNCTION(tan, SpecialOp::kTan)
TILEHOST_FUNCTION(asin, SpecialOp::kAsin)
TILEHOST_FUNCTION(acos, SpecialOp::kAcos)
TILEHOST_FUNCTION(atan, SpecialOp::kAtan)
TILEHOST_FUNCTION(sinh, SpecialOp::kSinh)
TILEHOST_FUNCTION(cosh, SpecialOp::kCosh)
TILEHOST_FUNCTION(asinh, SpecialOp::kAsinh)
TILEHOST_FUNCTION(acosh, SpecialOp::kAcosh)
TILEHOST_FUNCTION(atanh, SpecialOp::kAtanh)
TILEHOST_FUNCTION(erf, SpecialOp::kErf)
TILEHOST_FUNCTION(div, MapOp::kDivide)
TILEHOST_FUNCTION(pow, MapOp::kPow)
TILEHOST_FUNCTION(mod, MapOp::kRemainder)

#define TILEHOST_LOOKUPS(T)                                 \
  TILEHOST_NAME(v_##T##_lookup, Lookup<element::T>)         \
  TILEHOST_NAME(v_##T##_lookup_1c, LookupFirst<element::T>) \
  TILEHOST_NAME(v_##T##_lookup_2c, LookupRest<element::T>)
TILEHOST_TYPES(TILEHOST_LOOKUPS)
TILEHOST_VECTOR_NAMES(v_f32_get_lut_entry_and_interval_start, Interval<element::f32>)
TILEHOST_VECTOR_NAMES(v_bf16_get_lut_entry_and_interval_start, Interval<element::bf16>)
TILEHOST_VECTOR_NAMES(v_f16_get_lut_entry_and_interval_start, Interval<element::f16>)

inline void set_lut_32(int tensor) { set_user_table(tensor); }
inline void set_lut_64(int tensor) { set_user_table(tensor); }
inline void set_lut_128(int tensor) { set_user_table(tensor); }
inline void set_lut_256(int tensor) { set_user_table(tensor); }

}  // namespace names
}  // namespace tilehost::tpc
