// Compile-time dictionaries. An update appends, and a lookup finds the last entry with the key.
#pragma once

#include <cstddef>

#include "tilehost/dialects/xetla/core/types.hpp"

namespace tilehost::xetla {

template <auto kKey, typename... Entries>
constexpr int last_index_of() {
  int found = -1;
  int index = 0;
  ((found = std::is_same_v<const decltype(kKey), decltype(Entries::key)> &&
                    static_cast<long long>(kKey) == static_cast<long long>(Entries::key)
                ? index
                : found,
    ++index),
   ...);
  return found;
}

template <int kIndex, typename First, typename... Rest>
struct TypeAt : TypeAt<kIndex - 1, Rest...> {};
template <typename First, typename... Rest>
struct TypeAt<0, First, Rest...> : std::type_identity<First> {};

template <auto kKey, typename... Entries>
struct Lookup {
  static constexpr int kIndex = last_index_of<kKey, Entries...>();
  static_assert(kIndex >= 0, "dict_t: no entry has this key");
  using Value = typename TypeAt<kIndex, Entries...>::type::value;
};

}  // namespace tilehost::xetla

namespace gpu::xetla {

template <auto... kSizes>
struct shape {
  static constexpr std::size_t size = sizeof...(kSizes);

  template <std::size_t kIndex>
  static constexpr auto dim() {
    return host::TypeAt<kIndex, std::integral_constant<decltype(kSizes), kSizes>...>::type::value;
  }
};

template <auto kKey, typename Value>
struct elem_t {
  static constexpr auto key = kKey;
  using value = Value;
};

template <auto kKey, typename T>
struct elem_t_t : elem_t<kKey, std::type_identity<T>> {};

template <auto kKey, auto kValue, typename T = decltype(kValue)>
struct elem_v_t : elem_t<kKey, std::integral_constant<std::remove_const_t<T>, static_cast<T>(kValue)>> {};

template <typename... Entries>
struct dict_t {
  template <auto kKey>
  using find_elem_t = typename host::Lookup<kKey, Entries...>::Value;
  template <auto kKey>
  static constexpr auto find_elem_v = find_elem_t<kKey>::value;

  template <typename... More>
  using update_t = dict_t<Entries..., More...>;
  template <typename Base>
  using after_t = typename Base::template update_t<Entries...>;
  template <typename Dict>
  using update_dict_t = typename Dict::template after_t<dict_t>;
};

}  // namespace gpu::xetla
