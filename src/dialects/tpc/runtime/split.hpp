// Dividing an index space among cores.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "tilehost/dialects/tpc/language/int5.hpp"

namespace tilehost::tpc {

struct Box {
  Int5 offset;
  Int5 size;
};

// A grid of boxes. It cuts as many dimensions as it can, since a kernel that wrongly counts on having a whole
// dimension to itself only fails when that one is cut.
class Split {
 public:
  Split(const std::array<std::uint32_t, kRank>& space, int cores) : space_(space) {
    // Part rows are slow on the host, so a large space keeps dimension 0 whole unless cores would be left idle.
    const double members = 1.0 * space[0] * space[1] * space[2] * space[3] * space[4];
    grow(cores, members > kLargeSpace ? 1 : 2);
    if (2 * count() <= cores) grow(cores, cores);
  }

  int count() const { return cuts_[0] * cuts_[1] * cuts_[2] * cuts_[3] * cuts_[4]; }

  Box box(int index) const {
    Box box = {0, 0};
    // Neighbours along dimension 0 share pages and cache lines, so a thread takes one right after the other.
    for (int dim = 0; dim < kRank; index /= cuts_[dim++]) {
      const auto edge = [&](std::int64_t cut) { return static_cast<int>(cut * space_[dim] / cuts_[dim]); };
      box.offset[dim] = edge(index % cuts_[dim]);
      box.size[dim] = edge(index % cuts_[dim] + 1) - box.offset[dim];
    }
    return box;
  }

 private:
  static constexpr int kLargeSpace = 4096;

  void grow(int cores, int most_in_rows) {
    for (bool grew = true; grew;) {
      grew = false;
      for (int dim = kRank - 1; dim >= 0; --dim) {
        const std::uint32_t most = std::min<std::uint32_t>(space_[dim], dim == 0 ? most_in_rows : cores);
        if (static_cast<std::uint32_t>(cuts_[dim]) >= most || count() / cuts_[dim] * (cuts_[dim] + 1) > cores) continue;
        ++cuts_[dim];
        grew = true;
      }
    }
  }

  std::array<std::uint32_t, kRank> space_;
  Int5 cuts_ = 1;
};

}  // namespace tilehost::tpc
