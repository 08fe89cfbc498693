// Which bytes of a memory are initialized: a tag for each byte, stored as one for each 32 bytes that agree.
//
// If it is shared, threads may use it at once for different bytes.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <vector>

#include "tilehost/check/geometry/footprint.hpp"
#include "tilehost/check/zeroed.hpp"

namespace tilehost::check {

// Tags between kValid and kMixed say where uninitialized data came from; see origins.hpp.
using Tag = std::uint8_t;
inline constexpr Tag kUnwritten = 0;
inline constexpr Tag kValid = 1;
inline constexpr Tag kMixed = 255;

// Calls `visit(begin, end, tag)` for each run of equal tags that are not valid.
template <typename Visit>
void for_each_invalid_run(const Tag* tags, std::int64_t count, const Visit& visit) {
  for (std::int64_t begin = 0, end = 0; begin < count; begin = end) {
    const Tag tag = tags[begin];
    const std::uint64_t eight = tag * std::uint64_t{0x0101010101010101};
    while (end + 8 <= count && std::memcmp(tags + end, &eight, 8) == 0) end += 8;
    while (end < count && tags[end] == tag) ++end;
    if (tag != kValid) visit(begin, end, tag);
  }
}

class Shadow {
 public:
  Shadow(ByteRange bytes, bool is_shared);

  bool is_valid(const Footprint& footprint, Address base) {
    return is_plainly_valid(footprint, base) || rows_hold(footprint, base, kValid);
  }
  bool is_valid(ByteRange range);
  // Whether all of the aligned 32 bytes around the address are.
  bool is_cell_valid(Address address) const {
    return address + kCell <= valid_end() || tag_of(cell_of(address - base_)) == kValid;
  }
  bool is_cell_unwritten(Address address) const { return tag_of(cell_of(address - base_)) == kUnwritten; }
  // Exact to the 32 bytes only.
  bool has_any_valid(ByteRange range) const;

  void validate(const Footprint& footprint, Address base) {
    if (!is_plainly_valid(footprint, base)) fill(footprint, base, kValid);
  }
  void fill(const Footprint& footprint, Address base, Tag tag);
  void fill(ByteRange range, Tag tag);
  // Changes the valid bytes alone.
  void spoil(ByteRange range, Tag tag);

  void read(ByteRange range, Tag* tags);
  void write(ByteRange range, const Tag* tags);

  // Appends all that is known of the range, and of the bytes that share cells with it, to `image`.
  void save(ByteRange range, std::vector<Tag>& image) const;
  // For one that is not shared. Returns the end of its part of the image.
  const Tag* restore(ByteRange range, const Tag* image);

  // For one that is not shared.
  void reset();
  // For when no other thread is at work.
  void summarize();

  // Valid bytes stay so until this changes. It is never 0.
  std::uint64_t era() const { return era_.load(std::memory_order_relaxed); }
  // Every byte before it is valid.
  Address valid_end() const { return valid_end_.load(std::memory_order_relaxed); }

  bool is_shared() const { return is_shared_; }
  // Whether it may hold the tag of an origin.
  bool is_tainted() const { return tainted_; }

 private:
  static constexpr std::int64_t kCell = 32;

  static bool is_all(const Tag* tags, std::int64_t count, Tag tag) {
    return tags[0] == tag && (count == 1 || std::memcmp(tags, tags + 1, count - 1) == 0);
  }
  static bool is_uniform(const Tag* cell);
  static std::int64_t cell_of(std::int64_t offset) { return static_cast<std::uint64_t>(offset) / kCell; }

  // For a cell that may hold another thread's bytes too. Its old tag and its new one are both right for ours.
  Tag tag_of(std::int64_t cell) const { return std::atomic_ref(cells_[cell]).load(std::memory_order_relaxed); }
  void set_tag(std::int64_t cell, Tag tag) { std::atomic_ref(cells_[cell]).store(tag, std::memory_order_relaxed); }

  bool are_cells_valid(ByteRange range) const {
    const std::int64_t first = cell_of(range.begin - base_);
    const std::int64_t last = cell_of(range.end - base_ - 1);
    return tag_of(first) == kValid && tag_of(std::max(first, last)) == kValid &&
           (last - first < 2 || is_all(&cells_[first + 1], last - first - 1, kValid));
  }
  // Looks at the whole span, unless most of that is gaps, or its gaps may be another thread's.
  bool is_plainly_valid(const Footprint& footprint, Address base) const {
    const ByteRange span = footprint.span().moved(base);
    return span.end <= valid_end() ||
           (span.size() <= (is_shared_ ? 1 : 16) * footprint.bytes() && are_cells_valid(span));
  }
  bool rows_hold(const Footprint& footprint, Address base, Tag tag);
  bool rows_hold(ByteRange row, Repeat rows, Tag tag);

  class Part;
  // Stops, and returns false, when `whole(first cell, count)` or `some(cell, Part)` does.
  template <typename Whole, typename Some>
  bool all_cells(ByteRange row, Repeat rows, const Whole& whole, const Some& some) const;
  // Calls `visit(cell, offsets)` for the part of the range in each cell.
  template <typename Visit>
  void for_each_cell(ByteRange range, const Visit& visit) const;
  // Calls `visit(tags)` for the bytes of each mixed cell in [first, end).
  template <typename Visit>
  void for_each_mixed(std::int64_t first, std::int64_t end, const Visit& visit) const;
  std::unique_lock<std::mutex> lock_mixed_cells() {
    return is_shared_ ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
  }
  void note_write(ByteRange range, Tag tag);
  void fill_rows(ByteRange row, Repeat rows, Tag tag);
  void fill_part(std::int64_t cell, const Part& part, Tag tag);
  // The tags of a mixed cell from this offset on.
  Tag* tags_at(std::int64_t offset) const {
    return &bytes_[is_shared_ ? (blocks_[cell_of(offset)] - 1) * kCell + offset % kCell : offset];
  }
  Tag* make_tags(std::int64_t cell);
  void unify(std::int64_t cell, Tag tag);
  void split(std::int64_t cell);
  void merge(std::int64_t cell);

  Address base_;
  std::atomic<Address> valid_end_;
  std::atomic<std::uint64_t> era_ = 1;
  Zeroed<Tag> cells_;
  std::int64_t cell_count_;
  ByteRange written_;  // Only if it is not shared.
  std::atomic<bool> tainted_ = false;
  bool is_shared_;
  std::mutex mutex_;
  Zeroed<Tag> bytes_;  // Made at the first mixed cell; only their pages are ever touched.
  // If it is shared, it may be large, and its mixed cells take turns at blocks of those bytes, numbered from 1.
  Zeroed<std::uint32_t> blocks_;
  std::uint32_t block_count_ = 0;
  std::vector<std::uint32_t> free_blocks_;
};

}  // namespace tilehost::check
