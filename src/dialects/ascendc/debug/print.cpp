#include "tilehost/dialects/ascendc/debug/print.hpp"

#include <fmt/printf.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

#include "tilehost/dialects/ascendc/core/operands.hpp"

namespace tilehost::ascendc {
namespace {

using Kind = Printed::Kind;

// `options` is the percent sign with its flags, width and precision.
std::string convert(const std::string& options, char conversion, const Printed& value) {
  const auto as = [&](const auto& argument) { return fmt::sprintf(options + conversion, argument); };
  const auto whole = static_cast<std::int64_t>(value.bits);
  if (std::strchr("fFeEgGaA", conversion) != nullptr && value.kind != Kind::kPointer) {
    return as(value.kind == Kind::kReal     ? from_bits<double>(value.bits)
              : value.kind == Kind::kSigned ? static_cast<double>(whole)
                                            : static_cast<double>(value.bits));
  }
  if (conversion == 'p') return as(from_bits<const void*>(value.bits));
  if (conversion == 's' && value.kind == Kind::kPointer) {
    return as(value.bits == 0 ? "(null)" : from_bits<const char*>(value.bits));
  }
  if (value.kind != Kind::kReal) {
    if (conversion == 'c') return as(static_cast<char>(value.bits));
    if (conversion == 'd' || conversion == 'i') return as(whole);
    if (std::strchr("uxXo", conversion) != nullptr) return as(value.size < 8 ? value.bits & 0xffffffff : value.bits);
  }
  warn(fmt::format("printf is given the wrong kind of argument for '%{}'", conversion));
  return options + conversion;
}

std::string format_all(std::string_view format, const Printed* next) {
  std::string text;
  for (std::size_t at = 0; at < format.size(); ++at) {
    const std::size_t end =
        format[at] == '%' ? format.find_first_not_of("-+ #.*0123456789hlLzjt", at + 1) : format.npos;
    if (end == format.npos || format[end] == '%') {
      text += format[at];
      if (end != format.npos) at = end;
      continue;
    }
    std::string options;
    for (const char option : format.substr(at, end - at)) {
      if (option == '*' && next->kind != Kind::kNone) {
        options += std::to_string(static_cast<int>(next++->bits));
      } else if (std::strchr("hlLzjt", option) == nullptr) {
        options += option;
      }
    }
    if (next->kind == Kind::kNone) {
      warn("printf has fewer arguments than its format asks for");
      return text.append(format.substr(at));
    }
    try {
      text += convert(options, format[end], *next++);
    } catch (const fmt::format_error&) {
      warn(fmt::format("printf does not understand '{}'", options + format[end]));
      text += options + format[end];
    }
    at = end;
  }
  return text;
}

}  // namespace

int print_formatted(bool on_device_too, const char* format, const Printed* values) {
  if (!on_device_too && device::running.core != nullptr) return 0;
  const std::string text = format_all(format, values);
  return static_cast<int>(std::fwrite(text.data(), 1, text.size(), stdout));
}

void fail_assertion(const char* condition, const char* format, const Printed* values) {
  std::string message = format_all(format, values);
  while (message.ends_with('\n')) message.pop_back();
  const std::string text = fmt::format("assertion '{}' failed{}{}", condition, message.empty() ? "" : ": ", message);
  if (device::running.core != nullptr) device::fail_constraint(text);
  fmt::print(stderr, "{}\n", text);
  std::abort();
}

}  // namespace tilehost::ascendc
