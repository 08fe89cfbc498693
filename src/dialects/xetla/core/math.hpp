// Conversions and functions of vectors.
#pragma once

#include "tilehost/dialects/xetla/core/operators.hpp"
#include "tilehost/numeric/nearest.hpp"

namespace tilehost::xetla {

// Up to this many lanes take less time than a call of the engine takes to begin.
inline constexpr int kMostInlineLanes = 256;

template <typename To, typename From, int kLength>
inline constexpr bool kQuantizesRegisters = kIsOneOf<From, float>&& std::is_integral_v<To> &&
                                            sizeof(To) < 4 && kLength % numeric::kHostFloats == 0;

// Rounds to nearest even. A float saturates to an integer type, and an integer wraps.
template <typename To, typename From, int kLength>
void round_lanes(Vector<To, kLength>& to, const Vector<From, kLength>& from) {
  constexpr bool kIsFloatCast = kIsOneOf<To, float> || (kIsOneOf<From, float> && kIsOneOf<To, bf16, fp16>);
  // At any length, the engine has no quicker way than these.
  constexpr bool kIsOneStep = (kIsOneOf<To, float> && HasHostHalves<Vector<From, kLength>>) ||
                              (kIsOneOf<From, float> && HasHostHalves<Vector<To, kLength>>);
  if constexpr (kIsOneOf<From, double> && std::is_integral_v<To>) {
    for (int lane = 0; lane < kLength; ++lane) to[lane] = numeric::round_to_integer<To>(numeric::exact(from[lane]));
  } else if constexpr (kIsOneOf<To, From, double, tf32> || kIsOneOf<From, double> || kIsOneStep ||
                       (kLength <= kMostInlineLanes && kIsFloatCast)) {
    to = from;
  } else if constexpr (kLength <= kMostInlineLanes && kQuantizesRegisters<To, From, kLength>) {
    Vector<std::int32_t, kLength> words;
    numeric::quantize_registers<To, kLength>(words.data(), from.data());
    to = words;
  } else {
    convert_lanes(to.data(), numeric::dtype_of<To>, from.data(), numeric::dtype_of<From>, kLength);
  }
}

template <typename To, typename From, int kLength>
Vector<To, kLength> rounded(const Vector<From, kLength>& from) {
  Vector<To, kLength> to;
  round_lanes(to, from);
  return to;
}

template <engine::MapOp kOp, typename T, int kLength>
[[gnu::always_inline]] inline Vector<T, kLength> mapped(const Vector<T, kLength>& lanes) {
  using engine::MapOp;
  static_assert(kIsOneOf<T, float, fp16, bf16>, "this function takes float, fp16 or bf16");
  constexpr bool kIsQuotientOrRoot = kOp == MapOp::kReciprocal || kOp == MapOp::kSqrt || kOp == MapOp::kRsqrt;
  if constexpr (kIsQuotientOrRoot && kIsOneOf<T, float> && kLength <= kMostInlineLanes) {
    return combine_lanes(lanes, 0, [](float x, int) {
      const float root = kOp == MapOp::kReciprocal ? x : __builtin_sqrtf(x);
      return kOp == MapOp::kSqrt ? root : 1 / root;
    });
  } else {
    Vector<T, kLength> result;
    map_lanes(kOp, result.data(), lanes.data(), numeric::dtype_of<T>, kLength);
    return result;
  }
}

template <reduce_op kOp, typename T>
[[gnu::always_inline]] inline T reduced(T a, T b) {
  if constexpr (kOp == reduce_op::sum) return a + b;
  if constexpr (kOp == reduce_op::prod) return a * b;
  // A NaN loses to a number.
  const bool takes_b = kOp == reduce_op::max ? a < b : b < a;
  return takes_b | (a != a) ? b : a;  // NOLINT(misc-redundant-expression)
}

// Some lanes, and then zeros. The host converts f16 only a register at a time.
template <int kCount, typename T, int kLength>
[[gnu::always_inline]] inline auto in_whole_registers(const Vector<T, kLength>& lanes, int first) {
  Vector<T, div_round_up(kCount, numeric::kHostFloats)* numeric::kHostFloats> padded = 0;
  padded.template select<kCount, 1>() = lanes.template select<kCount, 1>(first);
  return padded;
}

}  // namespace tilehost::xetla

namespace gpu::xetla {

// As a C++ cast does: a float is cut toward zero.
template <typename To, typename From, int kLength>
xetla_vector<To, kLength> xetla_cvt(const host::Vector<From, kLength>& from) {
  if constexpr (is_floating_point<To>::value) {
    return host::rounded<To>(from);
  } else {
    return from;
  }
}

template <typename To, typename From, int kLength>
xetla_vector<To, kLength> xetla_cvt(const host::Vector<From, kLength>& from, float scale) {
  return host::rounded<To>(host::rounded<float>(from) * scale);
}

template <typename To, typename From, int kLength>
xetla_vector<To, kLength> xetla_sat(const host::Vector<From, kLength>& from) {
  static_assert(std::is_integral_v<To>, "xetla_sat to a floating type is not implemented");
  namespace numeric = tilehost::numeric;
  using Wide = std::conditional_t<std::is_integral_v<From>, From, double>;
  if constexpr (host::kIsOneOf<From, fp16, bf16>) {
    return xetla_sat<To>(host::rounded<float>(from));
  } else if constexpr (host::kQuantizesRegisters<To, From, kLength>) {
    return host::rounded<To>(host::combine_lanes(from, 0, [](float x, int) { return __builtin_truncf(x); }));
  } else {
    xetla_vector<To, kLength> to;
    for (int lane = 0; lane < kLength; ++lane) {
      if constexpr (sizeof(To) < 4 && std::is_integral_v<From>) {
        to[lane] = numeric::clamp_to<To>(+from[lane]);
      } else if constexpr (sizeof(To) <= 4 && std::is_same_v<From, float>) {
        to[lane] = numeric::nearest_integer<To>(__builtin_truncf(from[lane]));
      } else {
        to[lane] = numeric::round_to_integer<To>(numeric::exact(static_cast<Wide>(from[lane])),
                                                 {numeric::Rounding::kTowardZero});
      }
    }
    return to;
  }
}

template <typename T, int kLength>
host::Vector<T, kLength> xetla_rnde(const host::Vector<T, kLength>& lanes) {
  return host::combine_lanes(lanes, 0, [](float x, int) { return __builtin_rintf(x); });
}

template <typename T, int kLength>
host::Vector<T, kLength> xetla_abs(const host::Vector<T, kLength>& lanes) {
  return host::combine_lanes(lanes, 0, [](auto x, int) { return static_cast<decltype(x)>(x <= 0 ? 0 - x : +x); });
}

#define TILEHOST_XETLA_FUNCTION(name, op)                                \
  template <typename T, int kLength>                                     \
  host::Vector<T, kLength> name(const host::Vector<T, kLength>& lanes) { \
    return host::mapped<tilehost::engine::MapOp::op>(lanes);             \
  }                                                                      \
  template <host::IsScalar T>                                            \
  T name(T value) {                                                      \
    return name(host::Vector<T, 1>(value))[0];                           \
  }
TILEHOST_XETLA_FUNCTION(xetla_exp, kExp)
TILEHOST_XETLA_FUNCTION(xetla_tanh, kTanh)
TILEHOST_XETLA_FUNCTION(xetla_inv, kReciprocal)
TILEHOST_XETLA_FUNCTION(xetla_sqrt, kSqrt)
TILEHOST_XETLA_FUNCTION(xetla_sqrt_ieee, kSqrt)
TILEHOST_XETLA_FUNCTION(xetla_rsqrt, kRsqrt)
#undef TILEHOST_XETLA_FUNCTION

template <reduce_op kOp, typename T, int kLength>
host::Vector<T, kLength> reduce_helper(const host::Vector<T, kLength>& a, const host::Vector<T, kLength>& b) {
  return host::combine_lanes(a, b, [](auto x, auto y) { return host::reduced<kOp>(x, y); });
}

template <typename T, int kLength>
host::Vector<T, kLength> xetla_max(const host::Vector<T, kLength>& a,
                                   const std::type_identity_t<host::Vector<T, kLength>>& b) {
  return reduce_helper<reduce_op::max>(a, b);
}
template <typename T, int kLength>
host::Vector<T, kLength> xetla_min(const host::Vector<T, kLength>& a,
                                   const std::type_identity_t<host::Vector<T, kLength>>& b) {
  return reduce_helper<reduce_op::min>(a, b);
}

// The upper half of the lanes joins the lower, until one is left.
template <typename Result, typename T, int kLength, reduce_op kOp>
[[gnu::always_inline]] inline Result xetla_reduce(const host::Vector<T, kLength>& lanes) {
  if constexpr (kLength == 1) {
    return static_cast<Result>(lanes[0]);
  } else {
    constexpr int kLeft = kLength - kLength / 2;
    host::Vector<T, kLeft> lower;
    lower[kLeft - 1] = lanes[kLeft - 1];
    if constexpr (std::is_same_v<T, fp16>) {
      const auto joined = reduce_helper<kOp>(host::in_whole_registers<kLength / 2>(lanes, 0),
                                             host::in_whole_registers<kLength / 2>(lanes, kLeft));
      lower.template select<kLength / 2, 1>() = joined.template select<kLength / 2, 1>();
    } else {
#pragma GCC unroll 1
      for (int lane = 0; lane < kLength / 2; ++lane) lower[lane] = host::reduced<kOp>(lanes[lane], lanes[lane + kLeft]);
    }
    return xetla_reduce<Result, T, kLeft, kOp>(lower);
  }
}

}  // namespace gpu::xetla
