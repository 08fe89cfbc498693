#include "tilehost/engine/gather.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>
#include <utility>

#include "tilehost/engine/contiguity.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::engine {
namespace {

constexpr std::int64_t kBatch = 256;
constexpr std::int64_t kSkipped = INT64_MIN;

// One batch of indices, as byte offsets into the table.
using Offsets = std::span<const std::int64_t>;

template <typename Index>
void load_indices(std::uint32_t* to, const std::byte* row, const Axis& axis, std::int64_t first, std::int64_t count) {
  if (axis.tile == 0 && axis.stride == sizeof(Index)) {
    std::copy_n(reinterpret_cast<const Index*>(row) + first, count, to);
  } else {
    for (std::int64_t i = 0; i < count; ++i) to[i] = *reinterpret_cast<const Index*>(row + axis.offset(first + i));
  }
}

class Locator {
 public:
  Locator(const View& table, bool by_row, Stray stray)
      : rows_(table.axes[0]), cols_(table.axes[table.rank - 1]), stray_(stray) {
    if (by_row) cols_ = {1, 0};
    if (table.rank == 3) pieces_ = table.axes[1];
    capacity_ = rows_.extent * pieces_.extent * cols_.extent;
    if (table.rank == 3) return;
    if (by_row && rows_.tile == 0) {
      even_stride_ = rows_.stride;
    } else if ((rows_.tile | cols_.tile) == 0 && (rows_.extent == 1 || rows_.stride == cols_.extent * cols_.stride)) {
      even_stride_ = cols_.stride;
    }
  }

  std::int64_t even_stride() const { return even_stride_; }

  // Returns the index that stops the work.
  std::optional<std::uint32_t> locate(std::int64_t* offsets, std::span<const std::uint32_t> indices) const {
    std::uint32_t largest = 0;
    for (const std::uint32_t index : indices) largest = std::max(largest, index);
    if (largest < capacity_ && even_stride_ != 0) {
      for (const std::uint32_t index : indices) *offsets++ = index * even_stride_;
      return {};
    }
    for (std::int64_t index : indices) {
      if (index >= capacity_ && stray_ == Stray::kSkip) {
        *offsets++ = kSkipped;
        continue;
      }
      if (index >= capacity_) {
        if (stray_ == Stray::kStop || capacity_ == 0) return index;
        index = stray_ == Stray::kClamp ? capacity_ - 1 : index % capacity_;
      }
      const std::int64_t piece = index / cols_.extent;
      const std::int64_t start = pieces_.extent == 1
                                     ? rows_.offset(piece)
                                     : rows_.offset(piece / pieces_.extent) + pieces_.offset(piece % pieces_.extent);
      *offsets++ = start + cols_.offset(index % cols_.extent);
    }
    return {};
  }

 private:
  Axis rows_;
  Axis pieces_ = {1, 0};
  Axis cols_;
  Stray stray_;
  std::int64_t capacity_;
  std::int64_t even_stride_ = 0;  // If every index is this far from the next.
};

// The values and the table entries that one batch joins.
struct Batch {
  std::byte* table;
  Offsets offsets;
  std::byte* value_row;
  Axis value_axis;
  std::int64_t first;
};

template <bool kGather, typename Bytes>
void move_entries(const Batch batch, Bytes bytes) {
  const auto move = [&](std::byte* value, std::int64_t offset) {
    if (offset == kSkipped) [[unlikely]] {
      if constexpr (kGather) std::memset(value, 0, bytes);
    } else if constexpr (kGather) {
      std::memmove(value, batch.table + offset, bytes);
    } else {
      std::memmove(batch.table + offset, value, bytes);
    }
  };
  std::int64_t position = batch.first;
  if (batch.value_axis.tile == 0) {
    for (const std::int64_t offset : batch.offsets)
      move(batch.value_row + position++ * batch.value_axis.stride, offset);
  } else {
    for (const std::int64_t offset : batch.offsets) move(batch.value_row + batch.value_axis.offset(position++), offset);
  }
}

template <std::size_t kBytes>
constexpr std::integral_constant<std::size_t, kBytes> kFixed;

template <bool kGather>
void move_dense(const Batch& batch, std::size_t bytes) {
  switch (bytes) {
    case 1:
      return move_entries<kGather>(batch, kFixed<1>);
    case 2:
      return move_entries<kGather>(batch, kFixed<2>);
    case 4:
      return move_entries<kGather>(batch, kFixed<4>);
    case 8:
      return move_entries<kGather>(batch, kFixed<8>);
    case 32:
      return move_entries<kGather>(batch, kFixed<32>);
    default:
      return move_entries<kGather>(batch, bytes);
  }
}

// The common case in one pass: single elements, 32-bit indices, and nothing strided. Returns how many it moved before
// an index that needs more thought.
template <bool kGather, typename Element>
std::int64_t move_plain(std::byte* values, std::byte* table, const std::uint32_t* indices, std::int64_t count,
                        std::int64_t capacity) {
  auto* value = reinterpret_cast<Element*>(values);
  auto* entry = reinterpret_cast<Element*>(table);
  std::int64_t done = 0;
#pragma GCC unroll 4
  for (; done < count; ++done) {
    const std::uint32_t index = indices[done];
    if (index >= capacity) [[unlikely]]
      break;
    kGather ? value[done] = entry[index] : entry[index] = value[done];
  }
  return done;
}

// Entries that are strided, or that combine.
template <bool kGather>
void move_views(const Batch& batch, View value, View entry, Combiner combine) {
  std::int64_t position = batch.first;
  for (const std::int64_t offset : batch.offsets) {
    value.base = batch.value_row + batch.value_axis.offset(position++);
    if (offset == kSkipped) {
      if constexpr (kGather) fill(value, 0);
      continue;
    }
    entry.base = batch.table + offset;
    if constexpr (kGather) {
      copy(value, entry);
    } else if (combine != nullptr) {
      combine(entry, value);
    } else {
      copy(entry, value);
    }
  }
}

template <bool kGather>
std::optional<std::uint32_t> exchange(const View& values, const View& table, const View& indices, Stray stray,
                                      Combiner combine) {
  const bool by_row = values.rank == 3;
  const std::int64_t size = values.element_size();
  const View value(nullptr, values.type, {by_row ? values.axes[2] : Axis(1, size)});
  View entry(nullptr, values.type, {by_row ? table.axes[1] : Axis(1, size)});
  entry.axes[0].extent = value.axes[0].extent;
  const auto is_dense = [&](const Axis& axis) { return axis.tile == 0 && axis.stride == size; };
  const bool dense = combine == nullptr && is_dense(value.axes[0]) && is_dense(entry.axes[0]);
  const auto load = indices.element_size() == 2 ? load_indices<std::uint16_t> : load_indices<std::uint32_t>;
  const Locator locator(table, by_row, stray);

  constexpr decltype(&move_plain<kGather, std::uint8_t>) kPlainMoves[] = {
      move_plain<kGather, std::uint8_t>, move_plain<kGather, std::uint16_t>, move_plain<kGather, std::uint32_t>,
      move_plain<kGather, std::uint64_t>};
  const bool plain = dense && !by_row && is_dense(values.axes[1]) && locator.even_stride() == size &&
                     indices.element_size() == 4 && indices.axes[1].tile == 0 && indices.axes[1].stride == 4;

  std::uint32_t loaded[kBatch];
  std::int64_t offsets[kBatch];
  for (std::int64_t row = 0; row < indices.axes[0].extent; ++row) {
    std::byte* const value_row = values.base + values.axes[0].offset(row);
    const std::byte* const index_row = indices.base + indices.axes[0].offset(row);
    std::int64_t first = 0;
    if (plain) {
      first = kPlainMoves[std::countr_zero<std::uint64_t>(size)](value_row, table.base,
                                                                 reinterpret_cast<const std::uint32_t*>(index_row),
                                                                 indices.axes[1].extent, table.count());
    }
    for (; first < indices.axes[1].extent; first += kBatch) {
      const std::int64_t count = std::min(kBatch, indices.axes[1].extent - first);
      load(loaded, index_row, indices.axes[1], first, count);
      if (const auto stopped = locator.locate(offsets, std::span(loaded, count))) return stopped;
      const Batch batch{table.base, Offsets(offsets, count), value_row, values.axes[1], first};
      dense ? move_dense<kGather>(batch, value.count() * size) : move_views<kGather>(batch, value, entry, combine);
    }
  }
  return {};
}

bool has_adjoining_rows(const View& view) {
  const Axis& cols = view.axes[1];
  return cols.tile == 0 && steps_by(view.axes[0], cols.extent * cols.stride);
}

View in_one_row(View view) {
  view.axes[1].extent *= std::exchange(view.axes[0].extent, 1);
  return view;
}

// Whole rows move one piece at a time.
template <bool kGather>
std::optional<std::uint32_t> exchange_pieces(const View& values, const View& table, const View& indices, Stray stray,
                                             Combiner combine) {
  if (values.rank != 3 || table.rank != 3) {
    if (!has_adjoining_rows(values) || !has_adjoining_rows(indices))
      return exchange<kGather>(values, table, indices, stray, combine);
    return exchange<kGather>(in_one_row(values), table, in_one_row(indices), stray, combine);
  }
  const Axis& cols = values.axes[2];
  const std::int64_t width = table.axes[2].extent;
  for (std::int64_t piece = 0; piece < table.axes[1].extent && piece * width < cols.extent; ++piece) {
    View part = values;
    part.base += cols.offset(piece * width);
    part.axes[2].extent = std::min(width, cols.extent - piece * width);
    const View entries(table.base + table.axes[1].offset(piece), table.type, {table.axes[0], table.axes[2]});
    if (const auto stopped = exchange<kGather>(part, entries, indices, stray, combine)) return stopped;
  }
  return {};
}

}  // namespace

std::optional<std::uint32_t> gather(const View& values, const View& table, const View& indices, Stray stray) {
  return exchange_pieces<true>(values, table, indices, stray, nullptr);
}

std::optional<std::uint32_t> scatter(const View& table, const View& values, const View& indices, Stray stray,
                                     Combiner combine) {
  return exchange_pieces<false>(values, table, indices, stray, combine);
}

}  // namespace tilehost::engine
