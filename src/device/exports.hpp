// How a shared library describes its kernels and C functions to a caller that was not compiled with it. The driver
// adds the table (driver/exports.cpp), and Python reads it. Kernel files include this, so it stays C++17 and small.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tilehost/numeric/dtype.hpp"

namespace tilehost::device {

// A parameter or a result. For a pointer, all but the spelling are of what it points to.
struct ExportedType {
  enum class Kind : std::uint8_t { kUnsupported, kVoid, kBool, kElement, kDouble, kStruct };

  const char* (*spell)();  // The compiler's words, which end with "T = NAME]".
  Kind kind;
  numeric::DType element;
  bool is_pointer;
  bool is_const;
  std::size_t size;  // 0 for a pointer.
};

enum class Calling : std::uint8_t { kPlain, kOverBlocks, kOverIndexSpace };

// The table ends with one that has no name.
struct ExportedFunction {
  const char* name;
  Calling calling;
  const ExportedType* types;  // The result, then each parameter. Null for a template or an overloaded name.
  std::size_t parameter_count;
  void (*call)(void* const* arguments, void* result);  // Null if a type is unsupported.
};

namespace exporting {

using Kind = ExportedType::Kind;

template <typename T>
const char* spell() {
  return __PRETTY_FUNCTION__;
}

template <typename T, typename = void>
inline constexpr bool kIsElement = (std::is_integral_v<T> && !std::is_same_v<T, bool>) || std::is_same_v<T, float>;
template <typename T>
inline constexpr bool kIsElement<T, std::void_t<decltype(T::kDType)>> = true;

template <typename T>
constexpr numeric::DType element_of() {
  using numeric::DType;
  if constexpr (std::is_class_v<T>) {
    return T::kDType;
  } else if constexpr (std::is_same_v<T, float>) {
    return DType::kF32;
  } else if constexpr (std::is_signed_v<T>) {
    return sizeof(T) == 1 ? DType::kI8 : sizeof(T) == 2 ? DType::kI16 : sizeof(T) == 4 ? DType::kI32 : DType::kI64;
  } else {
    return numeric::bits_of_size(sizeof(T));
  }
}

template <typename T>
constexpr void classify(ExportedType& type) {
  if constexpr (std::is_enum_v<T>) {
    classify<std::underlying_type_t<T>>(type);
  } else if constexpr (kIsElement<T>) {
    type.kind = Kind::kElement;
    type.element = element_of<T>();
  } else {
    type.kind = std::is_void_v<T>                          ? Kind::kVoid
                : std::is_same_v<T, bool>                  ? Kind::kBool
                : std::is_same_v<T, double>                ? Kind::kDouble
                : std::is_class_v<T> || std::is_union_v<T> ? Kind::kStruct
                                                           : Kind::kUnsupported;
  }
}

template <typename T>
constexpr ExportedType describe() {
  using Value = std::remove_reference_t<T>;
  ExportedType type = {spell<T>, Kind::kUnsupported, {}, std::is_pointer_v<Value>, false, 0};
  if constexpr (std::is_reference_v<T> && !std::is_const_v<Value>) {
    return type;
  } else if constexpr (std::is_pointer_v<Value>) {
    using Target = std::remove_all_extents_t<std::remove_pointer_t<Value>>;
    type.is_const = std::is_const_v<Target>;
    classify<std::remove_cv_t<Target>>(type);
  } else if constexpr (std::is_void_v<T>) {
    type.kind = Kind::kVoid;
  } else if constexpr (std::is_trivially_copy_constructible_v<Value>) {
    type.size = sizeof(Value);
    classify<std::remove_cv_t<Value>>(type);
  }
  return type;
}

template <typename... Types>
inline constexpr ExportedType kTypes[] = {describe<Types>()...};

template <auto kFunction, typename Result, typename... Parameters>
struct Caller {
  static void call(void* const* arguments, void* result) {
    // Braces evaluate from left to right.
    Caller{result, *static_cast<std::remove_reference_t<Parameters>*>(*arguments++)...};
  }

  Caller([[maybe_unused]] void* result, std::remove_reference_t<Parameters>&... arguments) {
    if constexpr (std::is_void_v<Result>) {
      kFunction(arguments...);
    } else {
      const auto value = kFunction(arguments...);
      __builtin_memcpy(result, &value, sizeof value);
    }
  }
};

template <typename Result, typename... Parameters>
constexpr ExportedFunction signature(const char* name, Calling calling, Result (* /*function*/)(Parameters...)) {
  return {name, calling, kTypes<Result, Parameters...>, sizeof...(Parameters), nullptr};
}

template <auto kFunction, typename Result, typename... Parameters>
constexpr ExportedFunction callable(const char* name, Calling calling, Result (*function)(Parameters...)) {
  ExportedFunction exported = signature(name, calling, function);
  if constexpr (((describe<Parameters>().kind != Kind::kUnsupported) && ... &&
                 (describe<Result>().kind != Kind::kUnsupported))) {
    exported.call = Caller<kFunction, Result, Parameters...>::call;
  }
  return exported;
}

}  // namespace exporting
}  // namespace tilehost::device
