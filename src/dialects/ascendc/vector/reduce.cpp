#include "tilehost/dialects/ascendc/vector/reduce.hpp"

#include <cstring>

#include "tilehost/dialects/ascendc/vector/cached_call.hpp"
#include "tilehost/dialects/ascendc/vector/call.hpp"
#include "tilehost/engine/move.hpp"
#include "tilehost/engine/neighbours.hpp"
#include "tilehost/engine/reduce.hpp"

namespace tilehost::ascendc {
namespace {

using engine::Reduction;
using engine::Roots;

// Room for the first level over 255 dense repeats.
constexpr std::int64_t kStackedBytes = 32 * 1024;

Reduction reduction_of(ReduceType type) {
  return type == ReduceType::SUM ? Reduction::kSum : type == ReduceType::MAX ? Reduction::kMax : Reduction::kMin;
}

// -0 for a sum, and the losing infinity for an extreme.
std::uint32_t neutral_of(Reduction reduction, DType type) {
  const std::uint32_t sign = numeric::format_of(type).sign();
  const std::uint32_t infinity = numeric::format_of(type).infinity;
  return reduction == Reduction::kSum ? sign : reduction == Reduction::kMin ? infinity : sign | infinity;
}

// Whether a matrix is rows of `length` elements, end to end.
bool is_dense(const View& view, std::int64_t length) {
  return !view.masked && view.axes[1].extent == length && view.axes[1].tile == 0 &&
         engine::steps_by(view.axes[0], length * view.element_size());
}

// Each element of a row of `out` is a tree over `group` neighbours in that row of `in`.
void fold_trees(Reduction reduction, const View& out, const View& in, std::int64_t group, bool saturating) {
  const std::int64_t rows = in.axes[0].extent;
  const std::int64_t lanes = in.axes[1].extent;
  const std::int64_t results = out.axes[1].extent;
  group = std::min<std::int64_t>(group, std::bit_ceil(static_cast<std::uint64_t>(std::max<std::int64_t>(lanes, 2))));
  const std::int64_t width = results * group;
  engine::ViewBuffer buffer;
  const std::byte* leaves = in.base;
  const bool staged = !is_dense(in, width);
  const std::int64_t room = staged ? rows * width : rows * width / 2;
  alignas(64) std::byte on_stack[kStackedBytes];
  std::byte* const work = room * in.element_size() <= kStackedBytes ? on_stack : buffer.row(in.type, room).base;
  if (staged) {
    engine::pack_leaves(work, width, in, neutral_of(reduction, in.type));
    leaves = work;
  }
  if (!saturating) {
    std::byte* const roots = is_dense(out, results) ? out.base : work;
    engine::join_neighbours(reduction, in.type, roots, work, leaves, rows * results, group);
    if (roots == out.base) return;
  }
  for (; saturating && group > 1; group /= 2, leaves = work) {
    const std::int64_t count = rows * results * group / 2;
    engine::join_neighbours(reduction, in.type, work, work, leaves, count, 2);
    saturate(matrix_at(work, in.type, 1, count, count));
  }
  engine::copy(out, matrix_at(work, in.type, rows, results, results));
}

// Leaves in the result registers the extreme of all repeats, given that of each. With `runs`, which hold the repeats,
// it finds its lane too, counted from the very first.
void record_extreme(Reduction reduction, const View& extremes, std::span<const Operand> runs, std::int64_t lanes,
                    VectorState& state) {
  const View candidates = matrix_at(extremes.base, extremes.type, 1, extremes.count(), 0);
  state.extreme = state.extreme_index = 0;
  state.contest.count = 0;
  if (runs.empty()) return engine::reduce(reduction, matrix_at(&state.extreme, extremes.type, 1, 1, 1), candidates, 1);
  const auto find = [&](const View& row, void* value) {
    std::uint32_t index = 0;
    const View result = matrix_at(value, row.type, 1, 1, 1);
    engine::arg_reduce(reduction, matrix_at(&index, DType::kU32, 1, 1, 1), &result, row, 1);
    return index;
  };
  const std::int64_t repeat = find(candidates, &state.extreme);
  const bool in_first = repeat < runs[0].view.axes[0].extent;
  const Operand winner = in_first ? ascend::slice(runs[0], 0, repeat, 1) : runs[1];
  state.extreme_index = static_cast<std::uint32_t>(repeat * lanes + find(winner.view, &state.extreme));
}

// The same for dense extremes, whose winner is found only if the kernel asks.
void keep_candidates(Reduction reduction, const View& extremes, VectorState& state) {
  const std::int64_t count = extremes.axes[0].extent;
  const std::int64_t bytes = count * extremes.element_size();
  if (bytes > std::ssize(state.candidates)) return record_extreme(reduction, extremes, {}, 0, state);
  engine::byte_copier()(state.candidates.data(), extremes.base, bytes);
  state.contest = {reduction, extremes.type, count};
}

// `out` is [repeats, 1], with an element as wide as all that a repeat gives.
void find_extremes(Reduction reduction, ReduceOrder order, const Operand* all, std::int64_t lanes, VectorState& state) {
  const View& out = all[0].view;
  const View& in = all[1].view;
  if (order == ReduceOrder::ORDER_ONLY_VALUE && is_dense(out, 1)) {
    engine::reduce(reduction, out, in, 1);
    return keep_candidates(reduction, out, state);
  }
  engine::ViewBuffer buffers[2];
  const View values = buffers[0].shaped_like(out, in.type);
  const bool index_alone = order == ReduceOrder::ORDER_ONLY_INDEX;
  const View indices =
      buffers[1].shaped_like(out, index_alone ? DType::kU32 : numeric::bits_of_size(in.element_size()));
  if (order == ReduceOrder::ORDER_ONLY_VALUE) {
    engine::reduce(reduction, values, in, 1);
  } else {
    engine::arg_reduce(reduction, indices, &values, in, 1);
  }
  record_extreme(reduction, values, {all + 1, order == ReduceOrder::ORDER_ONLY_VALUE ? 0U : 1U}, lanes, state);
  const auto write = [&](const View& part, bool is_second) {
    const std::int64_t size = part.element_size();
    engine::copy({out.base + (is_second ? size : 0), part.type, {out.axes[0], {1, size}}}, part);
  };
  if (!index_alone) write(values, order == ReduceOrder::ORDER_INDEX_VALUE);
  if (order != ReduceOrder::ORDER_ONLY_VALUE) write(indices, order == ReduceOrder::ORDER_VALUE_INDEX);
}

void store(std::byte* to, std::uint32_t bits, std::size_t size) {
  size == 4 ? std::memcpy(to, &bits, 4) : std::memcpy(to, &bits, 2);
}

bool is_one_row(std::span<const Operand> runs) {
  const std::byte* next = runs[0].view.base;
  for (const Operand& run : runs) {
    if (run.view.base != next || !is_dense(run.view, run.view.axes[1].extent)) return false;
    next += run.view.bytes();
  }
  return true;
}

struct Total {
  Reduction reduction;
  bool count_form;
  bool saturating;
  std::size_t run_count;
  std::int64_t repeats;
  std::int64_t lanes;
  VectorState* state;

  void operator()(const Operand* all) const {
    const View& out = all[0].view;
    const std::span<const Operand> runs(all + 1, run_count);
    const std::size_t size = out.element_size();
    const bool with_index = out.axes[1].extent == 2;
    const bool has_whole_trees = !saturating && (repeats == 1 || runs[0].view.axes[1].extent == lanes);
    if ((reduction == Reduction::kSum ? has_whole_trees : !with_index) && is_one_row(runs)) {
      const std::int64_t count = runs[0].view.count() + (run_count == 2 ? runs[1].view.count() : 0);
      if (reduction == Reduction::kSum) {
        state->sum =
            engine::sum_of_trees(out.type, runs[0].view.base, count, count_form ? Roots::kInOrder : Roots::kAsTree);
        return store(out.base, state->sum, size);
      }
      // An extreme is the same in any order.
      record_extreme(reduction, matrix_at(runs[0].view.base, out.type, 1, count, count), {}, lanes, *state);
      return store(out.base, state->extreme, size);
    }
    engine::ViewBuffer buffer;
    const View partial = buffer.row(out.type, repeats);
    std::byte* next = partial.base;
    for (const Operand& run : runs) {
      const View column = matrix_at(next, out.type, run.view.axes[0].extent, 1, 1);
      reduction == Reduction::kSum ? fold_trees(reduction, column, run.view, lanes, saturating)
                                   : engine::reduce(reduction, column, run.view, 1);
      next += column.count() * size;
    }
    if (reduction == Reduction::kSum) {
      add_up(partial);
      return store(out.base, state->sum, size);
    }
    record_extreme(reduction, partial, runs.first(with_index ? run_count : 0), lanes, *state);
    store(out.base, state->extreme, size);
    if (with_index) store(out.base + size, state->extreme_index, size);
  }

  void add_up(const View& partial) const {
    if (!count_form && !saturating) {
      state->sum = engine::sum_of_trees(partial.type, partial.base, repeats, Roots::kAsTree);
      return;
    }
    state->sum = 0;
    const View sum = matrix_at(&state->sum, partial.type, 1, 1, 1);
    if (!count_form) {
      return fold_trees(reduction, sum, matrix_at(partial.base, partial.type, 1, repeats, 0), INT64_MAX, saturating);
    }
    engine::reduce(reduction, sum, matrix_at(partial.base, partial.type, repeats, 1, 1), 0);
    if (saturating) saturate(sum);
  }
};

void issue_groups(const char* name, ReduceType type, Group group, ReduceOrder order, LocalRef dst, LocalRef src,
                  Repeats repeats) {
  Core& core = Core::current();
  if (!runs_on(core, name, CoreKind::kVector)) return;
  const CallRules rules = {name};
  const Track tracks[] = {track_of("src", src, Use::kRead, repeats.strides, 1)};
  const Sweep sweep(core, rules, tracks, repeats, lanes_of(src));
  sweep.inspect(core, repeats);
  if (!is_unified(dst)) require_space(name, "dst", dst, Space::kUnified);

  const bool searches = type != ReduceType::SUM && group == Group::kRepeat;
  if (searches && order != ReduceOrder::ORDER_ONLY_VALUE) {
    dst = dst.as(numeric::bits_of_size(order == ReduceOrder::ORDER_ONLY_INDEX ? 4 : 2 * dst.element_size()));
  }
  const std::int64_t size = dst.element_size();
  const std::int64_t leaves = group == Group::kPair    ? 2
                              : group == Group::kBlock ? sweep.lanes / kRepeatBlocks
                                                       : sweep.lanes;
  const std::int64_t unit = ascend::divided(sweep.lanes, leaves) * size;
  const Track results = {"dst",
                         dst,
                         Use::kWrite,
                         {8 * size, kBlockBytes, kBlockBytes, repeats.strides.repeat[0] * unit},
                         static_cast<std::uint16_t>(std::min(unit, kBlockBytes))};
  VectorState& state = core.registers<VectorState>();
  for_each_run(core, sweep, [&](const RepeatRun& run) {
    RepeatRun groups = {run.first, run.count, ascend::divided(run.lanes + leaves - 1, leaves),
                        run.masked && group != Group::kRepeat};
    if (groups.masked) groups.mask = ascend::grouped(run.mask, leaves);
    const Operand operands[] = {operand_of(core, results, groups), operand_of(core, tracks[0], run)};
    if (checking()) check_extent(name, dst, operands[0]);
    const device::Traits traits = vector_traits(core, name, dst, Dataflow::kReduce);
    const Reduction reduction = reduction_of(type);
    const std::int64_t group_lanes = std::min(leaves, run.lanes);
    const std::int64_t count = run.count * groups.lanes;
    // Most calls are whole trees, end to end.
    if ((searches ? order == ReduceOrder::ORDER_ONLY_VALUE : !state.saturates_floats) && group_lanes > 1 &&
        std::has_single_bit(static_cast<std::uint64_t>(group_lanes)) && is_dense(operands[0].view, groups.lanes) &&
        is_dense(operands[1].view, groups.lanes * group_lanes) && count * group_lanes * size <= 2 * kStackedBytes) {
      return core.issue(traits, operands, [=, state = &state](const Operand* all) {
        alignas(64) std::byte work[kStackedBytes];
        const View& out = all[0].view;
        engine::join_neighbours(reduction, out.type, out.base, work, all[1].view.base, count, group_lanes);
        if (searches) keep_candidates(reduction, out, *state);
      });
    }
    core.issue(traits, operands, [=, saturating = state.saturates_floats, state = &state](const Operand* all) {
      searches ? find_extremes(reduction, order, all, leaves, *state)
               : fold_trees(reduction, all[0].view, all[1].view, leaves, saturating);
    });
  });
}

void issue_total(ReduceType type, LocalRef dst, LocalRef src, LocalRef tmp, bool count_form, bool with_index,
                 Repeats repeats) {
  Core& core = Core::current();
  const CallRules rules = {type == ReduceType::SUM ? "ReduceSum" : type == ReduceType::MAX ? "ReduceMax" : "ReduceMin"};
  if (!runs_on(core, rules.name, CoreKind::kVector)) return;
  const Track tracks[] = {track_of("src", src, Use::kRead, repeats.strides, 1)};
  const Sweep sweep(core, rules, tracks, repeats, lanes_of(src));
  sweep.inspect(core, repeats);
  if (sweep.empty()) return;

  Operand operands[4];
  std::size_t count = 0;
  place_row(operands[count++], core, rules.name, dst, Use::kWrite, with_index ? 2 : 1);
  operands[0].alignment = dst.element_size();
  for (const RepeatRun* run : {&sweep.runs.body, &sweep.runs.tail}) {
    if (!run->empty()) place(operands[count++], core, tracks[0], *run);
  }
  VectorState& state = core.registers<VectorState>();
  const Total total = {reduction_of(type), count_form, state.saturates_floats, count - 1, sweep.count(),
                       sweep.lanes,        &state};
  // The first pass leaves there a sum for each repeat, or an extreme and its index.
  const std::int64_t per_repeat = type != ReduceType::SUM ? 2 : count_form ? 0 : 1;
  if (per_repeat * sweep.runs.body.count > 0) {
    place_row(operands[count++], core, rules.name, tmp, Use::kScratch, per_repeat * sweep.runs.body.count);
  }
  device::Traits traits = vector_traits(core, rules.name, dst, Dataflow::kGather);
  traits.purity = device::Purity::kPure;
  core.issue(traits, std::span<const Operand>(operands, count), total);
}

}  // namespace

void reduce_groups(const char* name, ReduceType type, Group group, ReduceOrder order, LocalRef dst, LocalRef src,
                   Repeats repeats) {
  issue_cached<issue_groups>(lanes_of(src), repeats, name, type, group, order, dst, src);
}

void reduce_all(ReduceType type, LocalRef dst, LocalRef src, LocalRef tmp, bool count_form, bool with_index,
                Repeats repeats) {
  issue_cached<issue_total>(lanes_of(src), repeats, type, dst, src, tmp, count_form, with_index);
}

std::uint32_t last_sum(bool auto_sync) { return results(auto_sync).sum; }

std::uint64_t last_extreme(bool auto_sync) {
  VectorState& state = results(auto_sync);
  if (const auto [reduction, type, count] = state.contest; count != 0) {
    record_extreme(reduction, matrix_at(state.candidates.data(), type, 1, count, count), {}, 0, state);
  }
  return std::uint64_t{state.extreme_index} << 32 | state.extreme;
}

}  // namespace tilehost::ascendc
