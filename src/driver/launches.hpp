// Finding and rewriting `kernel<<<grid>>>(arguments)`.
#pragma once

#include <cstddef>
#include <string_view>

#include "tilehost/driver/edits.hpp"
#include "tilehost/driver/tokens.hpp"

namespace tilehost::driver {

// Whether "<<<" starts at this token. `operator<<<T>` is not a launch.
bool starts_launch(const Tokens& tokens, std::size_t index);

// Each launch becomes `(make_pending(grid), kernel(arguments))`; see device/kernel.hpp.
void rewrite_launches(const Tokens& tokens, std::string_view make_pending, Edits& edits);

}  // namespace tilehost::driver
