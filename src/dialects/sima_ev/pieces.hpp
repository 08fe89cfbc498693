// Cuts a nest into pieces that each fit a View and a cache, and shares them among threads.
#pragma once

#include <span>

#include "tilehost/dialects/sima_ev/nest.hpp"
#include "tilehost/engine/walk.hpp"

namespace tilehost::sima_ev {

// Nests that are given together have loops of the same extents, and the same strides on the side that leads.
inline constexpr int kMostNests = 4;

// Puts the loops in the order of `lead`'s memory, innermost first, and joins them where every side allows.
void order_by(std::span<Nest> nests, Side lead);
inline Nest ordered_by(Nest nest, Side lead) {
  order_by({&nest, 1}, lead);
  return nest;
}

// The loop with the shortest step on `side`, among those that move there; 0 if none does.
int innermost_on(const Nest& nest, Side side);

struct PieceShape {
  std::int64_t most_places;
  std::int64_t elements_per_place = 1;
  int most_loops = View::kMaxRank - 2;  // Besides `also_inner`.
  int also_inner = 0;                   // Where this loop is not the first, pieces are blocks that are long in both.
};

// Cuts ordered nests alike.
void for_each_piece(std::span<const Nest> nests, const PieceShape& shape, engine::Visitor<std::span<const Nest>> visit);

// Each piece has at most `budget` elements, and leaves a View one axis to spare.
template <typename Visit>
void for_each_piece(const Nest& ordered, std::int64_t budget, int also_inner, const Visit& visit) {
  for_each_piece({&ordered, 1}, {.most_places = budget, .also_inner = also_inner},
                 [&](std::span<const Nest> pieces) { visit(pieces[0]); });
}

View view_of(const Nest& piece, Side side, const void* base, DType type);

}  // namespace tilehost::sima_ev
