#include "tilehost/check/validity/shadow.hpp"

#include <array>
#include <bit>
#include <utility>

namespace tilehost::check {

Shadow::Shadow(ByteRange bytes, bool is_shared)
    : base_(bytes.begin), valid_end_(bytes.begin), cell_count_(cell_of(bytes.size()) + 1), is_shared_(is_shared) {
  cells_ = make_zeroed<Tag>(cell_count_);
}

// A fixed size lets the comparison be inlined.
bool Shadow::is_uniform(const Tag* cell) {
  return std::memcmp(cell, cell + 1, kCell / 2) == 0 && std::memcmp(cell, cell + kCell / 2, kCell / 2) == 0;
}

template <typename Visit>
void Shadow::for_each_cell(ByteRange range, const Visit& visit) const {
  for (ByteRange left = range.moved(-base_); left.size() > 0;) {
    const std::int64_t cell = cell_of(left.begin);
    const std::int64_t end = std::min(left.end, (cell + 1) * kCell);
    visit(cell, ByteRange{left.begin, end});
    left.begin = end;
  }
}

bool Shadow::is_valid(ByteRange range) {
  if (range.end <= valid_end_ || are_cells_valid(range)) return true;
  // Only the cells at the ends can be partly in the range.
  const ByteRange offsets = range.moved(-base_);
  const std::int64_t first = cell_of(offsets.begin);
  const std::int64_t last = cell_of(offsets.end - 1);
  if (last - first > 1 && !is_all(&cells_[first + 1], last - first - 1, kValid)) return false;
  const auto lock = lock_mixed_cells();
  const auto is_part_valid = [&](std::int64_t cell) {
    const ByteRange part = offsets.clipped({cell * kCell, (cell + 1) * kCell});
    return cells_[cell] == kMixed ? is_all(tags_at(part.begin), part.size(), kValid) : cells_[cell] == kValid;
  };
  return is_part_valid(first) && is_part_valid(last);
}

bool Shadow::are_rows_valid(const Footprint& footprint, Address base) {
  return footprint.all_rows(base, [&](ByteRange row) { return is_valid(row); });
}

bool Shadow::has_any_valid(ByteRange range) const {
  const auto has_valid = [](Tag tag) { return tag == kValid || tag == kMixed; };
  const std::int64_t first = cell_of(range.begin - base_);
  const std::int64_t last = cell_of(range.end - 1 - base_);
  if (has_valid(tag_of(first)) || has_valid(tag_of(last))) return true;
  return last - first > 1 && !is_all(&cells_[first + 1], last - first - 1, tag_of(first)) &&
         std::any_of(&cells_[first + 1], &cells_[last], has_valid);
}

void Shadow::note_write(ByteRange range, Tag tag) {
  if (!is_shared_) written_ = written_.joined(range);
  if (tag == kValid) return;
  if (!tainted_) tainted_ = true;
  // A loop spoils its scratch in every round, and a new era would have all its operands looked at again.
  if (!is_shared_ && !has_any_valid(range)) return;
  ++era_;
  for (Address end = valid_end_; range.begin < end && !valid_end_.compare_exchange_weak(end, range.begin);) {
  }
}

// A cell that was overwritten whole still has its block.
inline Tag* Shadow::make_tags(std::int64_t cell) {
  if (bytes_ == nullptr) {
    bytes_ = make_zeroed<Tag>(cell_count_ * kCell);
    if (is_shared_) blocks_ = make_zeroed<std::uint32_t>(cell_count_);
  }
  if (is_shared_ && blocks_[cell] == 0) {
    if (free_blocks_.empty()) free_blocks_.push_back(++block_count_);
    blocks_[cell] = free_blocks_.back();
    free_blocks_.pop_back();
  }
  return tags_at(cell * kCell);
}

inline void Shadow::unify(std::int64_t cell, Tag tag) {
  if (is_shared_ && tag_of(cell) == kMixed) free_blocks_.push_back(std::exchange(blocks_[cell], 0));
  set_tag(cell, tag);
}

void Shadow::split(std::int64_t cell) {
  if (cells_[cell] == kMixed) return;
  std::memset(make_tags(cell), cells_[cell], kCell);
  set_tag(cell, kMixed);
}

void Shadow::merge(std::int64_t cell) {
  const Tag* tags = tags_at(cell * kCell);
  if (is_uniform(tags)) unify(cell, tags[0]);
}

// In registers: a load of the whole cell would wait for a store to part of it.
inline void Shadow::fill_part(std::int64_t cell, ByteRange part, Tag tag) {
  using Half = Tag __attribute__((vector_size(kCell / 2)));
  constexpr Half kPlaces = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const Tag before = tag_of(cell);
  Half halves[] = {Half() + before, Half() + before};
  if (before == kMixed) std::memcpy(halves, tags_at(cell * kCell), kCell);
  const Tag first = part.begin % kCell;
  const Tag count = part.size();
  Half places = kPlaces - first;
  for (Half& half : halves) {
    half = places < count ? Half() + tag : half;
    places += kCell / 2;
  }
  const auto others = std::bit_cast<std::array<std::uint64_t, 2>>((halves[0] ^ tag) | (halves[1] ^ tag));
  if ((others[0] | others[1]) == 0) return unify(cell, tag);
  std::memcpy(make_tags(cell), halves, kCell);
  set_tag(cell, kMixed);
}

inline void Shadow::fill_row(ByteRange range, Tag tag, std::unique_lock<std::mutex>& lock) {
  const ByteRange offsets = range.moved(-base_);
  const std::int64_t first_whole = cell_of(offsets.begin + kCell - 1);
  const std::int64_t end_whole = std::max(first_whole, cell_of(offsets.end));
  std::memset(&cells_[first_whole], tag, end_whole - first_whole);
  for (const ByteRange part :
       {offsets.clipped({0, first_whole * kCell}), offsets.clipped({end_whole * kCell, offsets.end})}) {
    const std::int64_t cell = cell_of(part.begin);
    if (part.size() <= 0 || tag_of(cell) == tag) continue;
    if (!lock) lock = lock_mixed_cells();
    fill_part(cell, part, tag);
  }
}

void Shadow::fill(ByteRange range, Tag tag) {
  if (tag == kValid && range.end <= valid_end_) return;
  note_write(range, tag);
  std::unique_lock<std::mutex> lock;
  fill_row(range, tag, lock);
}

void Shadow::fill(const Footprint& footprint, Address base, Tag tag) {
  note_write(footprint.span().moved(base), tag);
  std::unique_lock<std::mutex> lock;
  footprint.for_each_row(base, [&](ByteRange row) { fill_row(row, tag, lock); });
}

void Shadow::spoil(ByteRange range, Tag tag) {
  if (!has_any_valid(range)) return;
  note_write(range, tag);
  const auto lock = lock_mixed_cells();
  for_each_cell(range, [&](std::int64_t cell, ByteRange part) {
    if (cells_[cell] != kValid && cells_[cell] != kMixed) return;
    split(cell);
    std::replace(tags_at(part.begin), tags_at(part.begin) + part.size(), kValid, tag);
    merge(cell);
  });
}

void Shadow::read(ByteRange range, Tag* tags) {
  for_each_cell(range, [&](std::int64_t cell, ByteRange part) {
    std::unique_lock<std::mutex> lock;
    Tag tag = tag_of(cell);
    if (tag == kMixed) {
      lock = lock_mixed_cells();
      tag = tag_of(cell);  // Another thread may have merged it.
    }
    if (tag != kMixed && part.size() == kCell) {
      std::memset(tags, tag, kCell);
    } else if (tag != kMixed) {
      std::memset(tags, tag, part.size());
    } else {
      std::memcpy(tags, tags_at(part.begin), part.size());
    }
    tags += part.size();
  });
}

void Shadow::write(ByteRange range, const Tag* tags) {
  if (is_all(tags, range.size(), tags[0])) return fill(range, tags[0]);
  note_write(range, kMixed);
  const auto lock = lock_mixed_cells();
  for_each_cell(range, [&](std::int64_t cell, ByteRange part) {
    if (part.size() == kCell && is_uniform(tags)) {
      cells_[cell] = tags[0];
    } else {
      split(cell);
      std::memcpy(tags_at(part.begin), tags, part.size());
      merge(cell);
    }
    tags += part.size();
  });
}

template <typename Visit>
void Shadow::for_each_mixed(std::int64_t first, std::int64_t end, const Visit& visit) const {
  for (; const void* found = std::memchr(&cells_[first], kMixed, end - first); ++first) {
    first = static_cast<const Tag*>(found) - cells_.get();
    visit(tags_at(first * kCell));
  }
}

void Shadow::save(ByteRange range, std::vector<Tag>& image) const {
  const std::int64_t first = cell_of(range.begin - base_);
  const std::int64_t end = cell_of(range.end - base_ + kCell - 1);
  image.insert(image.end(), &cells_[first], &cells_[end]);
  for_each_mixed(first, end, [&](const Tag* tags) { image.insert(image.end(), tags, tags + kCell); });
}

const Tag* Shadow::restore(ByteRange range, const Tag* image) {
  note_write(range, kMixed);
  const std::int64_t first = cell_of(range.begin - base_);
  const std::int64_t end = cell_of(range.end - base_ + kCell - 1);
  std::memcpy(&cells_[first], image, end - first);
  image += end - first;
  for_each_mixed(first, end, [&](Tag* tags) { std::memcpy(tags, std::exchange(image, image + kCell), kCell); });
  return image;
}

void Shadow::reset() {
  if (written_.size() == 0) return;
  const std::int64_t first = cell_of(written_.begin - base_);
  std::memset(&cells_[first], kUnwritten, cell_of(written_.end - base_ + kCell - 1) - first);
  era_.store(era() + 1, std::memory_order_relaxed);
  valid_end_.store(base_, std::memory_order_relaxed);
  written_ = {};
  tainted_.store(false, std::memory_order_relaxed);
}

// The last cell is never wholly valid, so both searches end.
void Shadow::summarize() {
  constexpr std::int64_t kLeap = 256;
  std::int64_t cell = cell_of(valid_end_ - base_);
  while (cell + kLeap < cell_count_ && is_all(&cells_[cell], kLeap, kValid)) cell += kLeap;
  while (cells_[cell] == kValid) ++cell;
  std::int64_t end = cell * kCell;
  while (cells_[cell] == kMixed && *tags_at(end) == kValid) ++end;
  valid_end_.store(base_ + end, std::memory_order_relaxed);
}

}  // namespace tilehost::check
