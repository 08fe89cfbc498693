// An explicit instantiation that the vendors' compilers accept and GCC does not.
#pragma once

#include "tilehost/driver/edits.hpp"
#include "tilehost/driver/tokens.hpp"

namespace tilehost::driver {

// Given `template <int N, class T> void f(T)` and `template <int N> void f(float)`, GCC finds
// `template void f<1>(float);` ambiguous, though it resolves the same call. So that becomes a function that makes the
// call.
void rewrite_ambiguous_instantiations(const Tokens& tokens, Edits& edits);

}  // namespace tilehost::driver
