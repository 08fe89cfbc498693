// Seeded random views, and their meaning spelled out index by index.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

#include "tilehost/engine/view.hpp"

namespace tilehost::engine {

using Extents = std::vector<std::int64_t>;

// Each element's offset, in index order. Lanes outside the mask of `masking` are left out.
inline std::vector<std::int64_t> offsets_of(const View& view, const View& masking) {
  std::vector<std::int64_t> offsets = {0};
  for (int axis = 0; axis < view.rank; ++axis) {
    const bool lanes = masking.masked && axis == view.rank - 1;
    std::vector<std::int64_t> longer;
    for (const std::int64_t outer : offsets) {
      for (std::int64_t index = 0; index < view.axes[axis].extent; ++index) {
        if (!lanes || masking.mask.has(index)) longer.push_back(outer + view.axes[axis].offset(index));
      }
    }
    offsets = std::move(longer);
  }
  return offsets;
}

class Layouts {
 public:
  int below(int limit) { return static_cast<int>(random_() % limit); }
  std::int64_t one_of(std::initializer_list<std::int64_t> values) {
    return values.begin()[below(static_cast<int>(values.size()))];
  }

  Extents extents() {
    Extents extents(one_of({0, 1, 2, 2, 2, 2, 3, 3, 4}));
    for (std::int64_t& extent : extents) {
      extent = extents.size() > 2 ? one_of({1, 2, 3, 4, 8, 17}) : one_of({0, 1, 2, 4, 7, 16, 32, 33, 70, 128});
    }
    return extents;
  }

  // No two elements share a byte unless `may_repeat`. The base is null.
  View view(const Extents& extents, DType type, bool may_repeat) {
    struct Level {
      std::int64_t count;
      std::int64_t* stride;
    };
    View view(nullptr, type, {});
    std::vector<Level> levels;
    for (const std::int64_t extent : extents) {
      view.append({extent, 0, below(3) == 0 ? one_of({2, 3, 4, 8, 16, 32}) : 0});
      Axis& axis = view.axes[view.rank - 1];
      levels.push_back({axis.tile == 0 ? extent : axis.tile, &axis.stride});
      if (axis.tile != 0) levels.push_back({(extent + axis.tile - 1) / axis.tile, &axis.tile_stride});
    }
    std::shuffle(levels.begin(), levels.end(), random_);
    std::int64_t pitch = view.element_size() * one_of({1, 1, 1, 1, 1, 2, 4});
    for (const Level& level : levels) {
      *level.stride = may_repeat && below(8) == 0 ? 0 : below(16) == 0 ? -pitch : pitch;
      pitch = pitch * level.count + view.element_size() * one_of({0, 0, 0, 3});
    }
    return view;
  }

  void mask(View& view) {
    const std::uint64_t word =
        below(2) == 0 ? random_() : one_of({0, -1, 0x5555555555555555, 0x0FF00FF00FF00FF0, 0x7F});
    view.masked = view.rank > 0;
    view.mask = {word, below(2) == 0 ? word : random_()};
  }

 private:
  std::mt19937_64 random_{1};
};

}  // namespace tilehost::engine
