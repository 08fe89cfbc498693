#include "tilehost/check/validity/shadow.hpp"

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
    return cells_[cell] == kMixed ? is_all(&bytes_[part.begin], part.size(), kValid) : cells_[cell] == kValid;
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
  return has_valid(tag_of(first)) || has_valid(tag_of(last)) ||
         (last - first > 1 && std::any_of(&cells_[first + 1], &cells_[last], has_valid));
}

void Shadow::note_write(ByteRange range, Tag tag) {
  if (!is_shared_) written_ = written_.joined(range);
  if (tag == kValid) return;
  if (!tainted_) tainted_ = true;
  ++era_;
  for (Address end = valid_end_; range.begin < end && !valid_end_.compare_exchange_weak(end, range.begin);) {
  }
}

Tag* Shadow::split(std::int64_t cell) {
  if (bytes_ == nullptr) bytes_ = make_zeroed<Tag>(cell_count_ * kCell);
  if (cells_[cell] != kMixed) std::memset(&bytes_[cell * kCell], cells_[cell], kCell);
  set_tag(cell, kMixed);
  return bytes_.get();
}

void Shadow::merge(std::int64_t cell) {
  const Tag* tags = &bytes_[cell * kCell];
  if (is_uniform(tags)) set_tag(cell, tags[0]);
}

inline void Shadow::fill_row(ByteRange range, Tag tag) {
  const ByteRange offsets = range.moved(-base_);
  const std::int64_t first_whole = cell_of(offsets.begin + kCell - 1);
  const std::int64_t end_whole = std::max(first_whole, cell_of(offsets.end));
  std::memset(&cells_[first_whole], tag, end_whole - first_whole);
  for (const ByteRange part :
       {offsets.clipped({0, first_whole * kCell}), offsets.clipped({end_whole * kCell, offsets.end})}) {
    const std::int64_t cell = cell_of(part.begin);
    if (part.size() <= 0 || tag_of(cell) == tag) continue;
    const auto lock = lock_mixed_cells();
    std::memset(split(cell) + part.begin, tag, part.size());
    merge(cell);
  }
}

void Shadow::fill(ByteRange range, Tag tag) {
  if (tag == kValid && range.end <= valid_end_) return;
  note_write(range, tag);
  fill_row(range, tag);
}

void Shadow::fill(const Footprint& footprint, Address base, Tag tag) {
  note_write(footprint.span().moved(base), tag);
  footprint.for_each_row(base, [&](ByteRange row) { fill_row(row, tag); });
}

void Shadow::spoil(ByteRange range, Tag tag) {
  if (!has_any_valid(range)) return;
  note_write(range, tag);
  const auto lock = lock_mixed_cells();
  for_each_cell(range, [&](std::int64_t cell, ByteRange part) {
    if (cells_[cell] != kValid && cells_[cell] != kMixed) return;
    Tag* tags = split(cell);
    std::replace(tags + part.begin, tags + part.end, kValid, tag);
    merge(cell);
  });
}

void Shadow::read(ByteRange range, Tag* tags) {
  for_each_cell(range, [&](std::int64_t cell, ByteRange part) {
    if (const Tag tag = tag_of(cell); tag != kMixed && part.size() == kCell) {
      std::memset(tags, tag, kCell);
    } else if (tag != kMixed) {
      std::memset(tags, tag, part.size());
    } else {
      const auto lock = lock_mixed_cells();
      std::memcpy(tags, &bytes_[part.begin], part.size());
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
      std::memcpy(split(cell) + part.begin, tags, part.size());
      merge(cell);
    }
    tags += part.size();
  });
}

template <typename Visit>
void Shadow::for_each_mixed(std::int64_t first, std::int64_t end, const Visit& visit) const {
  for (; const void* found = std::memchr(&cells_[first], kMixed, end - first); ++first) {
    first = static_cast<const Tag*>(found) - cells_.get();
    visit(&bytes_[first * kCell]);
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
  while (cells_[cell] == kMixed && bytes_[end] == kValid) ++end;
  valid_end_.store(base_ + end, std::memory_order_relaxed);
}

}  // namespace tilehost::check
