// The exact bytes of a view, kept as strided boxes so that its size never matters.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <vector>

#include "tilehost/engine/view.hpp"

namespace tilehost::check {

using Address = std::int64_t;

inline Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }
inline const std::byte* pointer_to(Address address) { return reinterpret_cast<const std::byte*>(address); }

struct ByteRange {
  Address begin = 0;
  Address end = 0;

  std::int64_t size() const { return end - begin; }
  bool meets(ByteRange other) const { return begin < other.end && other.begin < end; }
  ByteRange moved(std::int64_t bytes) const { return {begin + bytes, end + bytes}; }
  ByteRange clipped(ByteRange to) const { return {std::max(begin, to.begin), std::min(end, to.end)}; }
  ByteRange joined(ByteRange other) const {
    return size() <= 0 ? other : ByteRange{std::min(begin, other.begin), std::max(end, other.end)};
  }
};

// Calls `visit(ByteRange)` for each run of set bits, where bit 0 stands for `line`.
template <typename Visit>
void for_each_run(Address line, std::uint64_t mask, const Visit& visit) {
  while (mask != 0) {
    const int first = std::countr_zero(mask);
    visit(ByteRange{first, first + std::countr_one(mask >> first)}.moved(line));
    mask &= mask + (mask & -mask);
  }
}

// Of a mask that is not 0.
inline bool is_one_run(std::uint64_t mask) { return (mask & (mask + (mask & -mask))) == 0; }

struct Repeat {
  std::int64_t count;
  std::int64_t stride;
  friend bool operator==(const Repeat&, const Repeat&) = default;
};

// A row of contiguous bytes, repeated along each axis.
struct Box {
  std::int64_t offset;
  std::int64_t row_bytes;
  std::vector<Repeat> axes;  // By rising stride. Strides are positive and counts at least 2.
  friend bool operator==(const Box&, const Box&) = default;
};

// Relative to the view's base.
class Footprint {
 public:
  explicit Footprint(const engine::View& view);
  static const Footprint& one_byte();

  const std::vector<Box>& boxes() const { return boxes_; }
  ByteRange span() const { return span_; }
  bool empty() const { return boxes_.empty(); }
  bool is_dense() const { return dense_; }
  // Bytes that two rows share count twice.
  std::int64_t bytes() const { return bytes_; }
  bool same_as(const Footprint& other) const { return hash_ == other.hash_; }

  // Stops, and returns false, when `visit(first row, Repeat)` does. That is the rows along a box's innermost axis.
  template <typename Visit>
  bool all_row_series(Address base, const Visit& visit) const {
    return std::all_of(boxes_.begin(), boxes_.end(),
                       [&](const Box& box) { return all_row_series(box, box.axes.size(), base + box.offset, visit); });
  }

  // The same for `visit(ByteRange)`.
  template <typename Visit>
  bool all_rows(Address base, const Visit& visit) const {
    return all_row_series(base, [&](ByteRange row, Repeat rows) {
      for (; rows.count > 0; --rows.count, row = row.moved(rows.stride)) {
        if (!visit(row)) return false;
      }
      return true;
    });
  }

  template <typename Visit>
  void for_each_row(Address base, const Visit& visit) const {
    all_rows(base, [&](ByteRange row) {
      visit(row);
      return true;
    });
  }

 private:
  template <typename Visit>
  static bool all_row_series(const Box& box, std::size_t rank, Address first, const Visit& visit) {
    const Repeat axis = rank == 0 ? Repeat{1, 0} : box.axes[rank - 1];
    if (rank <= 1) return visit(ByteRange{first, first + box.row_bytes}, axis);
    for (std::int64_t index = 0; index < axis.count; ++index, first += axis.stride) {
      if (!all_row_series(box, rank - 1, first, visit)) return false;
    }
    return true;
  }

  ByteRange span_;
  std::uint64_t hash_ = 0;
  std::int64_t bytes_ = 0;
  bool dense_ = false;
  std::vector<Box> boxes_;
};

// One footprint at `count` evenly spaced addresses.
struct Pattern {
  static constexpr std::int64_t kPeriod = 64;

  const Footprint* footprint;
  Address first;
  std::int64_t step = 0;
  std::int64_t count = 1;
  // Bit i leaves out the i-th address of each period. Only for whole periods of dense footprints that lie end to end.
  std::uint64_t holes = 0;

  static Pattern of(ByteRange range) { return {&Footprint::one_byte(), range.begin, 1, range.size()}; }

  ByteRange span() const {
    const Address last = first + (count - 1) * step;
    return {std::min(first, last) + footprint->span().begin, std::max(first, last) + footprint->span().end};
  }
  // Where accesses leave gaps, the bounds of each are far tighter than those of all, and each is a piece.
  std::int64_t pieces() const { return std::abs(step) > footprint->span().size() ? count : 1; }
  template <typename Visit>
  void for_each_piece(const Visit& visit) const {
    if (pieces() == 1) return visit(*this);
    for (std::int64_t index = 0; index < count; ++index) visit(Pattern{footprint, first + index * step});
  }
  friend bool operator==(const Pattern&, const Pattern&) = default;
};

// Some contiguous bytes that both hold, if there are any.
std::optional<ByteRange> find_overlap(const Pattern& one, const Pattern& other);

inline std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  return (hash ^ (hash >> 29) ^ value) * 0x9E3779B97F4A7C15;
}

}  // namespace tilehost::check
