#include <array>
#include <bit>
#include <cstring>

#include "tilehost/engine/gather.hpp"
#include "tilehost/engine/lane_runs.hpp"
#include "tilehost/engine/map/rows.hpp"

namespace tilehost::engine {
namespace {

template <typename T>
T& element(const View& view, std::int64_t row, std::int64_t col) {
  return *reinterpret_cast<T*>(view.base + view.axes[0].offset(row) + view.axes[1].offset(col));
}

// Calls `visit(first lane, bits)` for each 64 of a row's lanes.
template <typename Visit>
void for_each_word(const std::byte* row, std::int64_t lanes, const Visit& visit) {
  for (std::int64_t lane = 0; lane < lanes; lane += 64) {
    std::uint64_t word = 0;
    lanes - lane >= 64 ? std::memcpy(&word, row + lane / 8, 8)
                       : std::memcpy(&word, row + lane / 8, (lanes - lane + 7) / 8);
    visit(lane, word & low_bits(lanes - lane));
  }
}

template <typename T>
std::array<std::uint32_t, 256> tally(const View& values, std::int64_t row, int byte, std::uint64_t prefix) {
  std::array<std::uint32_t, 256> bins = {};
  const std::byte* first = values.base + values.axes[0].offset(row);
  const Axis axis = values.axes[1];
  for (std::int64_t col = 0; col < axis.extent; ++col) {
    const std::uint64_t digits = *reinterpret_cast<const T*>(first + axis.offset(col)) >> 8 * byte;
    bins[digits & 255] += digits >> 8 == prefix;
  }
  return bins;
}

}  // namespace

void list_set_bits(const View& positions, const View& counts, const View& mask, std::uint32_t first,
                   std::uint32_t row_step) {
  AdjacentRows rows(mask);
  const RowInput bits = rows.read();
  const Axis list = positions.axes[1];
  for (std::int64_t row = 0; row < mask.axes[0].extent; ++row, first += row_step) {
    std::byte* const start = positions.base + positions.axes[0].offset(row);
    std::uint32_t found = 0;
    for_each_word(bits.base + row * bits.row_stride, 8 * mask.axes[1].extent,
                  [&](std::int64_t lane, std::uint64_t word) {
                    for (; word != 0; word &= word - 1, ++found) {
                      const std::uint32_t position = first + lane + std::countr_zero(word);
                      if (found < list.extent) std::memcpy(start + list.offset(found), &position, sizeof position);
                    }
                  });
    std::memcpy(counts.base + counts.axes[0].offset(row), &found, sizeof found);
  }
}

std::int64_t count_set_bits(const View& mask, std::int64_t lanes) {
  AdjacentRows rows(mask);
  const RowInput bits = rows.read();
  std::int64_t count = 0;
  for (std::int64_t row = 0; row < mask.axes[0].extent; ++row) {
    for_each_word(bits.base + row * bits.row_stride, lanes,
                  [&](std::int64_t /*lane*/, std::uint64_t word) { count += std::popcount(word); });
  }
  return count;
}

void count_digits(const View& counts, const View& values, int byte, const View& prefixes) {
  const auto count = values.element_size() == 2 ? tally<std::uint16_t> : tally<std::uint32_t>;
  for (std::int64_t row = 0; row < values.axes[0].extent; ++row) {
    std::uint64_t prefix = 0;
    for (std::int64_t digit = 0; digit < prefixes.axes[1].extent; ++digit) {
      prefix = prefix << 8 | element<std::uint8_t>(prefixes, row, digit);
    }
    std::uint32_t total = 0;
    std::int64_t bin = 0;
    for (const std::uint32_t in_bin : count(values, row, byte, prefix))
      element<std::uint32_t>(counts, row, bin++) = total += in_bin;
  }
}

}  // namespace tilehost::engine
