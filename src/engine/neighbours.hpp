// One level of a reduction tree whose leaves are neighbours. Arithmetic is that of map.hpp.
#pragma once

#include "tilehost/engine/map/op.hpp"
#include "tilehost/engine/view.hpp"

namespace tilehost::engine {

// out[i] joins in[2i] and in[2i + 1]. Both are dense and of rank 1, and they may start together. Throws
// std::invalid_argument unless this is a sum or an extreme of f16 or f32.
void join_neighbours(Reduction reduction, const View& out, const View& in);

}  // namespace tilehost::engine
