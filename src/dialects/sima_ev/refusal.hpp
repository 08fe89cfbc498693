// Turning a config down, with the name of the field at fault.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>
#include <string>

namespace tilehost::sima_ev {

class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A member of the config, such as "input" or "inputs.desc[3]". It is spelled out only for a refusal.
struct Scope {
  const char* name = nullptr;
  int index = -1;

  std::string spelled() const { return index < 0 ? name : fmt::format("{}[{}]", name, index); }

  template <typename... Arguments>
  [[noreturn, gnu::cold]] void refuse(const std::string& field, fmt::format_string<Arguments...> why,
                                      Arguments&&... arguments) const {
    const std::string path = name == nullptr ? field : spelled() + "." + field;
    throw Refusal(path + ": " + fmt::format(why, std::forward<Arguments>(arguments)...));
  }

  template <typename Field>
  void require_zero(const char* field, const Field& value) const {
    bool zero = true;
    if constexpr (std::is_array_v<Field>) {
      zero = std::ranges::all_of(value, [](auto each) { return each == 0; });
    } else {
      zero = value == 0;
    }
    if (!zero) refuse(field, "must be zero");
  }
};

inline std::string indexed(const char* field, int index) { return Scope{field, index}.spelled(); }

}  // namespace tilehost::sima_ev
