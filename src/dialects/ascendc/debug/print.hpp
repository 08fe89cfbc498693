// printf and assert.
#pragma once

#include "tilehost/dialects/ascendc/core/types.hpp"

namespace tilehost::ascendc {

#if defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0
constexpr bool kPrints = false;
#else
constexpr bool kPrints = true;
#endif

// An argument with its type, because on the device `%d` takes an integer of any width and `%f` a float of any.
struct Printed {
  enum class Kind : std::uint8_t { kNone, kSigned, kUnsigned, kReal, kPointer };
  Kind kind = Kind::kNone;
  std::uint8_t size = 0;
  std::uint64_t bits = 0;
};

template <typename T>
Printed printed(T value) {
  if constexpr (std::is_enum_v<T>) {
    return printed(static_cast<std::underlying_type_t<T>>(value));
  } else if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>) {
    return {Printed::Kind::kPointer, sizeof value, reinterpret_cast<std::uint64_t>(value)};
  } else if constexpr (std::is_integral_v<T>) {
    return {std::is_signed_v<T> ? Printed::Kind::kSigned : Printed::Kind::kUnsigned, sizeof value,
            static_cast<std::uint64_t>(value)};
  } else {
    return {Printed::Kind::kReal, sizeof(double), bits_of(static_cast<double>(value))};
  }
}

// `values` ends with one of no kind. Host code that uses the namespace gets here too, and always prints.
int print_formatted(bool on_device_too, const char* format, const Printed* values);
[[noreturn]] void fail_assertion(const char* condition, const char* format, const Printed* values);

template <typename... Values>
[[noreturn]] void assertion_failed(const char* condition, const char* format = "", Values... values) {
  const Printed all[] = {printed(values)..., {}};
  fail_assertion(condition, format, all);
}

template <typename... Values>
int print_values(const char* format, Values... values) {
  const Printed all[] = {printed(values)..., {}};
  return print_formatted(kPrints, format, all);
}

// The C library's printf cannot take a half, so this one joins it in the global namespace.
template <typename... Values, std::enable_if_t<(std::is_class_v<Values> || ...), int> = 0>
int printf(const char* format, Values... values) {
  return print_values(format, values...);
}

}  // namespace tilehost::ascendc

extern "C" int printf(const char* __restrict format, ...);  // NOLINT(readability-redundant-declaration)
using tilehost::ascendc::printf;

namespace AscendC {

using detail::printf;
template <typename... Values, std::enable_if_t<!(std::is_class_v<Values> || ...), int> = 0>
int printf(const char* format, Values... values) {
  return detail::print_values(format, values...);
}
template <typename... Values>
void PRINTF(const char* format, Values... values) {
  detail::print_values(format, values...);
}

[[noreturn]] inline void Trap() { trap(); }

}  // namespace AscendC

using AscendC::PRINTF;

#define ascendc_assert(condition, ...) \
  ((condition) ? void() : ::tilehost::ascendc::assertion_failed(#condition, ##__VA_ARGS__))
#undef assert
#ifdef NDEBUG
#define assert(...) void()
#else
#define assert(...) ascendc_assert(__VA_ARGS__)
#endif

// These act only in the vendor's CPU debugger.
#define ASCENDC_ASSERT(...)
#define KERNEL_LOG(...)
#ifndef ASSERT
#define ASSERT(...)
#endif
