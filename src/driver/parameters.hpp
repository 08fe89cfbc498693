// Reading a function's parameter list.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tilehost/driver/edits.hpp"
#include "tilehost/driver/tokens.hpp"

namespace tilehost::driver {

// Whether the '(' belongs to a specifier, and not to a declarator.
bool is_specifier_group(const Tokens& tokens, std::size_t open);

// The next token outside brackets and template arguments.
std::size_t next_outside(const Tokens& tokens, std::size_t at);

struct Parameter {
  std::string name;
  bool pack = false;
};

// The parameters of the list that `open` begins. Those without a name are given one.
std::vector<Parameter> name_parameters(const Tokens& tokens, std::size_t open, Edits& edits);

}  // namespace tilehost::driver
