// Products with a right matrix that keeps two of every four values along k.
#pragma once

#include <cstdint>

#include "tilehost/engine/view.hpp"

namespace tilehost::engine {

// C[m,n] = start[m,n] + A[m,k] B[k,n], from i8 to i32, with `start` as in matmul.hpp. `kept` is [2 * ceil(k / 4), n].
// `places` has two bits for each byte of `kept`, at the same offsets, lowest first: the first of a pair is that far
// into its four, and the second is one further than its bits say.
void sparse_matmul(const View& c, const View& a, const View& kept, const std::uint8_t* places, const View* start);

}  // namespace tilehost::engine
