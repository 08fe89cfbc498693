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

// Some of a cell's tags, in registers: a load of the whole cell would wait for a store to part of it.
class Shadow::Part {
 public:
  using Half = Tag __attribute__((vector_size(kCell / 2)));
  using Cell = std::array<Half, 2>;

  explicit Part(ByteRange offsets) {
    constexpr Half kPlaces = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const Tag first = offsets.begin % kCell;
    const Tag count = offsets.size();
    Half places = kPlaces - first;
    for (Half& half : chosen_) {
      half = reinterpret_cast<Half>(places < count);
      places += kCell / 2;
    }
  }

  static Cell uniform(Tag tag) { return {Half() + tag, Half() + tag}; }
  static Cell load(const Tag* tags) {
    Cell cell;
    std::memcpy(&cell, tags, kCell);
    return cell;
  }
  static bool is_all(const Cell& cell, Tag tag) { return is_zero((cell[0] ^ tag) | (cell[1] ^ tag)); }

  bool holds(const Cell& cell, Tag tag) const {
    return is_zero(((cell[0] ^ tag) & chosen_[0]) | ((cell[1] ^ tag) & chosen_[1]));
  }
  Cell filled(const Cell& cell, Tag tag) const {
    return {cell[0] ^ ((cell[0] ^ tag) & chosen_[0]), cell[1] ^ ((cell[1] ^ tag) & chosen_[1])};
  }

 private:
  static bool is_zero(Half half) {
    const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(half);
    return (words[0] | words[1]) == 0;
  }

  Cell chosen_;
};

template <typename Whole, typename Some>
inline bool Shadow::all_cells(ByteRange row, Repeat rows, const Whole& whole, const Some& some) const {
  // Rows that are whole cells apart have the same parts, which are then worked out once.
  const std::int64_t alike = rows.stride % kCell == 0 ? rows.count : 1;
  const std::int64_t step = rows.stride / kCell;
  for (ByteRange offsets = row.moved(-base_); rows.count > 0;
       rows.count -= alike, offsets = offsets.moved(rows.stride)) {
    const std::int64_t first_whole = cell_of(offsets.begin + kCell - 1);
    const std::int64_t end_whole = std::max(first_whole, cell_of(offsets.end));
    for (std::int64_t index = 0; end_whole > first_whole && index < alike; ++index) {
      if (!whole(first_whole + index * step, end_whole - first_whole)) return false;
    }
    for (const ByteRange end :
         {offsets.clipped({0, first_whole * kCell}), offsets.clipped({end_whole * kCell, offsets.end})}) {
      if (end.size() <= 0) continue;
      const Part part(end);
      for (std::int64_t index = 0; index < alike; ++index) {
        if (!some(cell_of(end.begin) + index * step, part)) return false;
      }
    }
  }
  return true;
}

bool Shadow::rows_hold(ByteRange row, Repeat rows, Tag tag) {
  std::unique_lock<std::mutex> lock;
  return all_cells(
      row, rows, [&](std::int64_t first, std::int64_t count) { return is_all(&cells_[first], count, tag); },
      [&](std::int64_t cell, const Part& part) {
        if (is_shared_ && tag_of(cell) == kMixed && !lock) lock = lock_mixed_cells();
        return tag_of(cell) == kMixed ? part.holds(Part::load(tags_at(cell * kCell)), tag) : tag_of(cell) == tag;
      });
}

bool Shadow::is_valid(ByteRange range) {
  return range.end <= valid_end_ || are_cells_valid(range) || rows_hold(range, {1, 0}, kValid);
}

bool Shadow::rows_hold(const Footprint& footprint, Address base, Tag tag) {
  return footprint.all_row_series(base, [&](ByteRange row, Repeat rows) { return rows_hold(row, rows, tag); });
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

inline void Shadow::fill_part(std::int64_t cell, const Part& part, Tag tag) {
  const Tag before = tag_of(cell);
  const Part::Cell tags =
      part.filled(before == kMixed ? Part::load(tags_at(cell * kCell)) : Part::uniform(before), tag);
  if (Part::is_all(tags, tag)) return unify(cell, tag);
  std::memcpy(make_tags(cell), &tags, kCell);
  set_tag(cell, kMixed);
}

void Shadow::fill_rows(ByteRange row, Repeat rows, Tag tag) {
  std::unique_lock<std::mutex> lock;
  all_cells(
      row, rows,
      [&](std::int64_t first, std::int64_t count) {
        count == 1 ? set_tag(first, tag) : void(std::memset(&cells_[first], tag, count));
        return true;
      },
      [&](std::int64_t cell, const Part& part) {
        if (tag_of(cell) == tag) return true;
        if (is_shared_ && !lock) lock = lock_mixed_cells();
        fill_part(cell, part, tag);
        return true;
      });
}

void Shadow::fill(ByteRange range, Tag tag) {
  if (tag == kValid && range.end <= valid_end_) return;
  note_write(range, tag);
  fill_rows(range, {1, 0}, tag);
}

void Shadow::fill(const Footprint& footprint, Address base, Tag tag) {
  // Filler between valid rows is spoiled again in every round of a loop, and need not start a new era.
  if (tag != kValid && !is_shared_ && !footprint.is_dense() && rows_hold(footprint, base, tag)) return;
  note_write(footprint.span().moved(base), tag);
  footprint.all_row_series(base, [&](ByteRange row, Repeat rows) {
    fill_rows(row, rows, tag);
    return true;
  });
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
  static_assert(kMixed == 0xff && std::endian::native == std::endian::little);
  constexpr std::uint64_t kEach = 0x0101010101010101;
  for (; first < end; first += 8) {
    const void* const found =
        cells_[first] == kMixed ? &cells_[first] : std::memchr(&cells_[first], kMixed, end - first);
    if (found == nullptr) return;
    first = static_cast<const Tag*>(found) - cells_.get();
    // More usually follow closely, so the next eight are taken together.
    std::uint64_t tags = 0;
    end - first >= 8 ? std::memcpy(&tags, &cells_[first], 8) : std::memcpy(&tags, &cells_[first], end - first);
    // Adding 1 to a tag's low seven bits reaches its top bit only if they are all set.
    for (std::uint64_t mixed = ((tags & 0x7f * kEach) + kEach) & tags & 0x80 * kEach; mixed != 0; mixed &= mixed - 1) {
      visit(tags_at((first + std::countr_zero(mixed) / 8) * kCell));
    }
  }
}

void Shadow::save(ByteRange range, std::vector<Tag>& image) const {
  const std::int64_t first = cell_of(range.begin - base_);
  const std::int64_t end = cell_of(range.end - base_ + kCell - 1);
  std::size_t mixed_bytes = 0;
  for_each_mixed(first, end, [&](const Tag* /*tags*/) { mixed_bytes += kCell; });
  image.insert(image.end(), &cells_[first], &cells_[end]);
  image.resize(image.size() + mixed_bytes);
  Tag* next = image.data() + image.size() - mixed_bytes;
  for_each_mixed(first, end, [&](const Tag* tags) { std::memcpy(std::exchange(next, next + kCell), tags, kCell); });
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
