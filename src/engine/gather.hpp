// Moves whose addresses come from data, and the tables that feed them.
#pragma once

#include <cstdint>
#include <optional>

#include "tilehost/engine/view.hpp"

namespace tilehost::engine {

// What to do with an index past the table's end. Indices are read as unsigned.
enum class Stray : std::uint8_t {
  kStop,  // Return it, and leave the rest undone.
  kClamp,
  kWrap,
  kSkip,  // A gather gives zeros.
};

// `indices` is [m, n], of 16- or 32-bit integers, and `table` has rank 2. If `values` is [m, n], an index counts the
// table's elements row by row. If it is [m, n, k], an index chooses a row, of k elements.
// A table of rank 3 has its rows in pieces: [row, piece, column].
std::optional<std::uint32_t> gather(const View& values, const View& table, const View& indices, Stray stray);

// Merges one index's value into its entry; both have rank 1.
using Combiner = void (*)(const View& entry, const View& value);

// Takes effect in the order of the indices. Without `combine`, a value replaces its entry.
std::optional<std::uint32_t> scatter(const View& table, const View& values, const View& indices, Stray stray,
                                     Combiner combine = nullptr);

// out[i, j * period + phase] = in[i, j], and the rest of each group of `period` is zero. Rows are dense, and `period`
// is 1, 2 or 4.
void spread(const View& out, const View& in, int period, int phase);

// Row i of `positions` (32-bit) lists first + i * row_step + j for each set bit j of row i of `mask` (as compare.hpp
// makes it), as far as there is room, and keeps the rest. counts[i] (32-bit) is the number of set bits.
void list_set_bits(const View& positions, const View& counts, const View& mask, std::uint32_t first,
                   std::uint32_t row_step);

// Packs those of `count` dense elements, of 2 or 4 bytes, whose bits are set, and returns how many they are. `out` has
// room for all, and may be `in` or start before it; the rest of that room may change.
std::int64_t compress(std::byte* out, const std::byte* in, const std::byte* bits, std::int64_t count, int element_size);

// Among the first `lanes` of every row of `mask`.
std::int64_t count_set_bits(const View& mask, std::int64_t lanes);

// counts[i, b] (32-bit, 256 to a row) is how many of values[i, :] (unsigned) have byte `byte` at most b, among those
// whose higher bytes equal prefixes[i, :], most significant first.
void count_digits(const View& counts, const View& values, int byte, const View& prefixes);

}  // namespace tilehost::engine
