// The tags of an operand's elements, in the order of their indices whatever the layout.
#pragma once

#include <cstdint>
#include <vector>

#include "tilehost/check/validity/shadow.hpp"

namespace tilehost::check {

// One for each byte. Lanes that the view masks off are valid when read, and left alone when written.
std::vector<Tag> read_tags(Shadow& shadow, const engine::View& view);
void write_tags(Shadow& shadow, const engine::View& view, const std::vector<Tag>& tags);

// One for each element.
struct TagGrid {
  std::vector<std::int64_t> extents;
  std::vector<Tag> tags;

  // All valid.
  explicit TagGrid(std::vector<std::int64_t> extents);
  static std::vector<std::int64_t> extents_of(const engine::View& view);
  // The worst byte of each element.
  static TagGrid of_bytes(const engine::View& view, const std::vector<Tag>& bytes, bool computed);
  // Makes each byte at least as bad as its element. Missing bytes start valid.
  void spread_to(std::vector<Tag>& bytes, int element_size) const;

  // Each element takes the worst of itself and those that correspond to it. An axis that is shorter on one side is
  // reduced, broadcast or packed. Where the shapes do not correspond, only a source with no valid element counts.
  void absorb(const TagGrid& source);
  void absorb(Tag tag);
};

}  // namespace tilehost::check
