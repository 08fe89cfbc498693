// AscendC::Std, and the older type traits.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "tilehost/dialects/ascendc/core/types.hpp"

namespace AscendC::Std {

using std::add_const, std::add_const_t, std::add_cv, std::add_cv_t, std::add_lvalue_reference,
    std::add_lvalue_reference_t, std::add_pointer, std::add_pointer_t, std::add_rvalue_reference,
    std::add_rvalue_reference_t, std::add_volatile, std::add_volatile_t, std::bool_constant, std::conditional,
    std::conditional_t, std::decay, std::decay_t, std::declval, std::enable_if, std::enable_if_t, std::false_type,
    std::forward, std::index_sequence, std::integer_sequence, std::integral_constant, std::is_array, std::is_array_v,
    std::is_base_of, std::is_base_of_v, std::is_const, std::is_const_v, std::is_convertible, std::is_convertible_v,
    std::is_integral, std::is_integral_v, std::is_pointer, std::is_pointer_v, std::is_reference, std::is_reference_v,
    std::is_same, std::is_same_v, std::is_void, std::is_void_v, std::make_index_sequence, std::move, std::remove_const,
    std::remove_const_t, std::remove_cv, std::remove_cv_t, std::remove_pointer, std::remove_pointer_t,
    std::remove_reference, std::remove_reference_t, std::remove_volatile, std::remove_volatile_t, std::true_type;

template <size_t kValue>
using Int = integral_constant<size_t, kValue>;

template <typename T>
struct is_floating_point : bool_constant<std::is_floating_point_v<T> || detail::kIsOneOf<T, half, bfloat16_t>> {};
template <typename T>
inline constexpr bool is_floating_point_v = is_floating_point<T>::value;

template <typename T, typename... Choices>
inline constexpr bool is_one_of_v = (is_same_v<T, Choices> || ...);

template <typename T, typename U>
constexpr auto min(const T& a, const U& b) {
  return tilehost::ascend::least(a, b);
}
template <typename T, typename U>
constexpr auto max(const T& a, const U& b) {
  return tilehost::ascend::most(a, b);
}
template <typename T>
constexpr T abs(T value) {
  return value < T{0} ? static_cast<T>(-value) : value;
}
template <typename T>
T sqrt(T value) {
  return static_cast<T>(__builtin_sqrt(static_cast<double>(value)));
}

// Not the standard one, whose header would double the time that this one takes to compile.
template <typename... Elements>
class tuple {};

template <typename First, typename... Rest>
class tuple<First, Rest...> {
 public:
  constexpr tuple() : first(), rest() {}
  constexpr tuple(const First& head, const Rest&... tail) : first(head), rest(tail...) {}

  template <typename... Others>
  constexpr tuple& operator=(const tuple<Others...>& other) {
    first = other.first;
    rest = other.rest;
    return *this;
  }

  First first;
  tuple<Rest...> rest;
};

template <typename T>
struct is_tuple : false_type {};
template <typename... Elements>
struct is_tuple<tuple<Elements...>> : true_type {};
template <typename T>
inline constexpr bool is_tuple_v = is_tuple<decay_t<T>>::value;

template <typename Tuple>
struct tuple_size;
template <typename... Elements>
struct tuple_size<tuple<Elements...>> : Int<sizeof...(Elements)> {};
template <typename Tuple>
inline constexpr size_t tuple_size_v = tuple_size<decay_t<Tuple>>::value;

template <size_t kIndex, typename Tuple>
struct tuple_element : tuple_element<kIndex - 1, decltype(Tuple::rest)> {};
template <typename Tuple>
struct tuple_element<0, Tuple> {
  using type = decltype(Tuple::first);
};

template <size_t kIndex, typename Tuple, enable_if_t<is_tuple_v<Tuple>, int> = 0>
constexpr auto&& get(Tuple&& elements) {
  if constexpr (kIndex == 0) {
    return std::forward<Tuple>(elements).first;
  } else {
    return Std::get<kIndex - 1>(std::forward<Tuple>(elements).rest);
  }
}

template <typename... Elements>
constexpr tuple<Elements...> make_tuple(Elements... elements) {
  return {elements...};
}
template <typename... Elements>
constexpr tuple<Elements&...> tie(Elements&... elements) {
  return {elements...};
}

}  // namespace AscendC::Std

namespace AscendC {

template <typename T, typename U>
using IsSameType = std::is_same<T, U>;
template <bool kFirst, typename First, typename Second>
using Conditional = std::conditional<kFirst, First, Second>;

template <typename T, typename... Choices>
constexpr bool SupportType() {
  return Std::is_one_of_v<T, Choices...>;
}

}  // namespace AscendC
