#include "tilehost/dialects/pto/move/rearrange.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "tilehost/device/settings.hpp"
#include "tilehost/dialects/ascend/transfer.hpp"
#include "tilehost/dialects/pto/core/operands.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::pto {
namespace {

using ascend::Mover;
using engine::View;

// A2/A3 transposes into the temporary in bands of this many rows, and then copies that out.
std::int64_t band_of(TileRef tile) { return tile.layout().element_size() == 1 ? 32 : 16; }

bool suits_vector_transpose(TileRef to, TileRef from) {
  return to.layout().cols % band_of(to) == 0 &&
         from.layout().cols * from.layout().element_size() <= REPEAT_STRIDE_MAX * ascend::kBlockBytes;
}

// The two sides of an interleaved stream, both as [row, half, pair, phase].
struct Stream {
  Operand joined;
  Operand apart;
};

Stream stream_of(const Core& core, TileRef head, TileRef tail, TileRef even, TileRef odd, TileRef shape) {
  const std::int64_t size = head.layout().element_size();
  const std::int64_t pairs = shape.cols() / 2;
  const std::int64_t halves = tail ? 2 : 1;
  Stream stream = {operand_of(core, head, Use::kRead, shape.rows(), 0),
                   operand_of(core, even, Use::kRead, shape.rows(), 0)};
  View& joined = stream.joined.view;
  View& apart = stream.apart.view;
  joined = {joined.base,
            joined.type,
            {joined.axes[0], {halves, tail ? base_of(core, tail) - joined.base : 0}, {pairs, 2 * size}, {2, size}}};
  apart = {apart.base,
           apart.type,
           {apart.axes[0], {halves, pairs * size}, {pairs, size}, {2, base_of(core, odd) - apart.base}}};
  return stream;
}

// Where A2/A3 reads a source with scalar code, it waits for loads first.
void await_loads(Core& core) {
  core.order(Pipe::kMte2, Pipe::kScalar);
  core.order(Pipe::kScalar, Pipe::kVector);
}

std::byte* row_of(const View& matrix, std::int64_t row) { return matrix.base + row * matrix.axes[0].stride; }

// Counts are in bytes of their own type, whatever the size of the data.
std::int64_t count_at(const View& counts, std::int64_t row) {
  const auto* const count = row_of(counts, row);
  switch (counts.element_size()) {
    case 1:
      return *reinterpret_cast<const std::uint8_t*>(count);
    case 2:
      return *reinterpret_cast<const std::uint16_t*>(count) / 2;
    default:
      return *reinterpret_cast<const std::uint32_t*>(count) / 4;
  }
}

// The operands are the destination, both sources, their counts, and the destination's counts if wanted.
void join_rows(const Operand* all, bool counted) {
  const View& to = all[0].view;
  for (std::int64_t row = 0; row < to.axes[0].extent; ++row) {
    std::int64_t length = 0;
    for (const int side : {1, 2}) {
      const View& from = all[side].view;
      const std::int64_t count =
          std::min({count_at(all[side + 2].view, row), from.axes[1].extent, to.axes[1].extent - length});
      std::memmove(row_of(to, row) + length * to.element_size(), row_of(from, row), count * to.element_size());
      length += count;
    }
    if (!counted) continue;
    const std::int64_t total = length * all[5].view.element_size();
    std::memcpy(row_of(all[5].view, row), &total, all[5].view.element_size());
  }
}

Operand transposed_target(const Core& core, TileRef to, TileRef from) {
  Operand target = operand_of(core, to, Use::kWrite, from.cols(), from.rows());
  std::swap(target.view.axes[0], target.view.axes[1]);
  return target;
}

Operand staged_in(const Core& core, TileRef scratch, TileRef from, Use use) {
  const std::int64_t size = from.layout().element_size();
  const std::int64_t pitch = ascend::round_up(from.rows(), band_of(from)) * size;
  return {{base_of(core, scratch), from.type(), {{from.rows(), size}, {from.cols(), pitch}}}, Space::kUnified, use};
}

void issue_direct_transpose(TileRef to, TileRef from) {
  Core& core = Core::current();
  Mover(core, "TTRANS", Pipe::kVector)
      .copy({transposed_target(core, to, from), operand_of(core, from, Use::kRead)}, Overlap::kNone);
}

void issue_both_steps(TileRef to, TileRef from, TileRef scratch) {
  Core& core = Core::current();
  const Operand operands[] = {transposed_target(core, to, from), operand_of(core, from, Use::kRead),
                              staged_in(core, scratch, from, Use::kScratch)};
  core.issue({"TTRANS", Pipe::kVector, Dataflow::kMove}, operands,
             [](const Operand* all) { engine::copy(all[0].view, all[1].view); });
}

void issue_first_step(TileRef from, TileRef scratch) {
  Core& core = Core::current();
  Mover(core, "TTRANS", Pipe::kVector)
      .copy({staged_in(core, scratch, from, Use::kWrite), operand_of(core, from, Use::kRead)}, Overlap::kNone);
}

void issue_second_step(TileRef to, TileRef from, TileRef scratch) {
  Core& core = Core::current();
  Mover(core, "TTRANS", Pipe::kVector)
      .copy({transposed_target(core, to, from), staged_in(core, scratch, from, Use::kRead)});
}

}  // namespace

void transpose_tile(TileRef to, TileRef from, TileRef scratch) {
  Core& core = Core::current();
  if (is_a5(core)) return issue_cached<issue_direct_transpose>(to, from);
  if (!suits_vector_transpose(to, from)) {
    issue_cached<issue_direct_transpose>(to, from);
    return core.order(Pipe::kVector, Pipe::kScalar);
  }
  if (!device::settings().check) return issue_cached<issue_both_steps>(to, from, scratch);
  // Only the checker can tell the two steps apart: the barrier between them orders other vector work too.
  issue_cached<issue_first_step>(from, scratch);
  core.barrier(Pipe::kVector);
  issue_cached<issue_second_step>(to, from, scratch);
}

void concatenate(TileRef to, TileRef left, TileRef right) {
  Core& core = Core::current();
  if (left.cols() + right.cols() > to.layout().cols) {
    device::report_constraint(fmt::format("TCONCAT: {} and {} columns do not fit in a tile of {}", left.cols(),
                                          right.cols(), to.layout().cols));
  }
  const Mover mover(core, "TCONCAT", Pipe::kVector);
  const auto append = [&](TileRef from, std::int64_t first) {
    mover.copy({ascend::slice(operand_of(core, to, Use::kWrite), 1, first, from.cols()),
                operand_of(core, from, Use::kRead, to.rows(), from.cols())});
  };
  append(left, 0);
  const bool scalar = !is_a5(core) && left.cols() * to.layout().element_size() % ascend::kBlockBytes != 0;
  if (scalar) {
    core.order(Pipe::kVector, Pipe::kScalar);
    await_loads(core);
  }
  append(right, left.cols());
  if (scalar) core.order(Pipe::kVector, Pipe::kScalar);
}

void concatenate_rows(TileRef to, TileRef left, TileRef right, TileRef to_counts, TileRef left_counts,
                      TileRef right_counts) {
  Core& core = Core::current();
  const std::int64_t rows = to.rows();
  Operand operands[] = {operand_of(core, to, Use::kWrite),
                        operand_of(core, left, Use::kRead, rows, left.layout().cols),
                        operand_of(core, right, Use::kRead, rows, right.layout().cols),
                        operand_of(core, left_counts, Use::kIndex, rows, 1),
                        operand_of(core, right_counts, Use::kIndex, rows, 1),
                        to_counts ? operand_of(core, to_counts, Use::kWrite, rows, 1) : Operand()};
  for (const int data : {0, 1, 2}) operands[data].sparse = true;
  if (!is_a5(core)) await_loads(core);
  const bool counted = static_cast<bool>(to_counts);
  core.issue({"TCONCAT", Pipe::kVector, Dataflow::kGather}, std::span<const Operand>(operands, counted ? 6 : 5),
             [counted](const Operand* all) { join_rows(all, counted); });
}

void interleave(TileRef head, TileRef tail, TileRef even, TileRef odd) {
  Core& core = Core::current();
  Stream stream = stream_of(core, head, tail, even, odd, head);
  stream.joined.use = Use::kWrite;
  const Mover mover(core, "TINTERLEAVE", Pipe::kVector);
  mover.copy({stream.joined, stream.apart}, Overlap::kNone);
  if (head.cols() % 2 == 0) return;
  // A row of odd length ends with half a pair.
  const auto last = [&](const Operand& side) {
    return ascend::slice(ascend::slice(side, 2, head.cols() / 2, 1), 3, 0, 1);
  };
  mover.copy({last(stream.joined), last(stream.apart)}, Overlap::kNone);
}

void deinterleave(TileRef even, TileRef odd, TileRef head, TileRef tail) {
  Core& core = Core::current();
  const TileRef shape = tail ? even : head;
  if (shape.cols() % 2 != 0) {
    device::report_constraint(fmt::format("TDEINTERLEAVE: the valid columns, {}, must be even", shape.cols()));
  }
  Stream stream = stream_of(core, head, tail, even, odd, shape);
  stream.apart.use = Use::kWrite;
  Mover(core, "TDEINTERLEAVE", Pipe::kVector).copy({stream.apart, stream.joined}, Overlap::kNone);
}

}  // namespace tilehost::pto
