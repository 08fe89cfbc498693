// Cuts a nest into pieces that each fit a View and a cache, and shares them among threads.
#pragma once

#include "tilehost/dialects/sima_ev/nest.hpp"
#include "tilehost/engine/walk.hpp"

namespace tilehost::sima_ev {

// The loops in the order of `lead`'s memory, innermost first, and joined where every side allows.
Nest ordered_by(const Nest& nest, Side lead);

// The loop with the shortest step on `side`, among those that move there; 0 if none does.
int innermost_on(const Nest& nest, Side side);

// Each piece has at most `budget` elements, and leaves a View one axis to spare. Where the loop `also_inner` is not the
// first, pieces are blocks that are long in both.
void for_each_piece(const Nest& ordered, std::int64_t budget, int also_inner, engine::Visitor<const Nest&> visit);

View view_of(const Nest& piece, Side side, const void* base, DType type);

}  // namespace tilehost::sima_ev
