// From a vector call's arguments to its instructions. For the library's own sources.
#pragma once

#include <optional>
#include <span>

#include "tilehost/dialects/ascendc/vector/sweep.hpp"
#include "tilehost/engine/view_buffer.hpp"
#include "tilehost/engine/walk.hpp"

namespace tilehost::ascendc {

[[gnu::always_inline]] inline void place(Operand& operand, const Core& core, const Track& track, const RepeatRun& run) {
  operand.view.base = core.address(Space::kUnified, track.tensor.address());
  operand.view.type = track.tensor.type();
  operand.space = Space::kUnified;
  operand.use = track.use;
  operand.alignment = run.first == 0 ? track.alignment : 1;  // Only the start of the whole is held to a rule.
  ascend::lay_out(operand.view, track.layout, run);
}

inline Operand operand_of(const Core& core, const Track& track, const RepeatRun& run) {
  Operand operand;
  place(operand, core, track, run);
  return operand;
}

// `count` adjacent elements as one row. It reports a tensor that is too short.
void place_row(Operand& operand, const Core& core, const char* call, LocalRef tensor, Use use, std::int64_t count);

inline Operand row_of(const Core& core, const char* call, LocalRef tensor, Use use, std::int64_t count) {
  Operand operand;
  place_row(operand, core, call, tensor, use, count);
  return operand;
}

// Overlaps are judged repeat by repeat here, so the checker is told to allow any.
inline device::Traits vector_traits(const Core& core, const char* name, LocalRef tensor, Dataflow dataflow,
                                    Overlap overlap = Overlap::kAny) {
  return traits_of(core, name, Pipe::kVector, tensor, dataflow, overlap);
}

// Calls `issue(run)` for the body and the tail. They are one instruction on the device, so they never race.
template <typename Issue>
void for_each_run(Core& core, const Sweep& sweep, const Issue& issue) {
  const auto& [body, tail] = sweep.runs;
  if (!body.empty()) issue(body);
  if (tail.empty()) return;
  if (!body.empty() && !sweep.tracks[0].tensor.auto_sync()) core.barrier(Pipe::kVector);
  issue(tail);
}

// A call that has strides for its destination alone, which it inspects. Without a vector core it is empty.
class DestinationCall {
 public:
  DestinationCall(const char* name, LocalRef dst, const Repeats& repeats);
  DestinationCall(const DestinationCall&) = delete;

  bool empty() const { return !sweep_ || sweep_->empty(); }
  const Sweep& sweep() const { return *sweep_; }
  Operand operand(const RepeatRun& run) const { return operand_of(core, track_, run); }
  Operand operand() const { return operand(sweep_->runs.body); }
  device::Traits traits(Dataflow dataflow, Overlap overlap = Overlap::kAny) const {
    return vector_traits(core, rules_.name, track_.tensor, dataflow, overlap);
  }

  Core& core = Core::current();

 private:
  CallRules rules_;
  Track track_;
  std::optional<Sweep> sweep_;
};

// For the calls that take a destination block stride of 0 as 1.
inline Repeats with_moving_blocks(Repeats repeats) {
  repeats.strides.block[0] = std::max<std::uint16_t>(repeats.strides.block[0], 1);
  return repeats;
}

// Runs `body` on one repeat at a time, with copies of the sources.
void run_stepwise(std::span<const Operand> operands, engine::Visitor<const Operand*> body);

template <std::size_t kCount, typename Body>
[[gnu::always_inline]] inline void issue_run(Core& core, const Sweep& sweep, const RepeatRun& run, const Body& body) {
  Operand operands[kCount];
#pragma GCC unroll 4
  for (std::size_t index = 0; index < kCount; ++index) place(operands[index], core, sweep.tracks[index], run);
  core.issue(vector_traits(core, sweep.rules.name, sweep.tracks[0].tensor, sweep.rules.dataflow), operands, body);
}

// The inner body comes first, where an immediate's bits must be.
template <std::size_t kCount, typename Body>
struct PerhapsStepwise {
  Body body;
  bool stepwise;

  void operator()(const Operand* all) const { stepwise ? run_stepwise({all, kCount}, body) : body(all); }
};

template <std::size_t kCount, typename Body>
[[gnu::noinline]] void issue_runs(Core& core, const Sweep& sweep, bool stepwise, const Body& body) {
  for_each_run(core, sweep, [&](const RepeatRun& run) {
    issue_run<kCount>(core, sweep, run, PerhapsStepwise<kCount, Body>{body, stepwise});
  });
}

template <std::size_t kCount, typename Body>
[[gnu::always_inline]] inline void issue_repeats(Core& core, const Sweep& sweep, const Repeats& repeats,
                                                 const Body& body) {
  const bool stepwise = !sweep.empty() && sweep.is_tangled();
  const bool one_run = !stepwise && !sweep.runs.body.empty() && sweep.runs.tail.empty();
  sweep.inspect(core, repeats);
  one_run ? issue_run<kCount>(core, sweep, sweep.runs.body, body) : issue_runs<kCount>(core, sweep, stepwise, body);
}

// Issues a call whose lanes are independent. `body` gets the operands as matrices of any shape.
template <std::size_t kCount, typename Body>
[[gnu::always_inline]] inline void issue_lanewise(Core& core, const CallRules& rules, const Track (&tracks)[kCount],
                                                  const Repeats& repeats, std::int64_t lanes, const Body& body) {
  if (!runs_on(core, rules.name, CoreKind::kVector)) return;

  // Most calls are one faultless row, which needs no inspection.
  bool dense = true;
#pragma GCC unroll 4
  for (std::size_t index = 0; index < kCount; ++index) dense &= tracks[index].layout.is_dense(lanes);
  const std::int64_t count = dense ? Sweep::unbroken_count(core, repeats, lanes) : 0;
  const std::int64_t to = tracks[0].tensor.address();
  const std::int64_t written = tracks[0].layout.bytes_of(count);
  bool simple = count > 0;
#pragma GCC unroll 4
  for (std::size_t index = 0; index < kCount; ++index) {
    const Track& track = tracks[index];
    const std::int64_t from = track.tensor.address();
    const std::int64_t bytes = track.layout.bytes_of(count);
    const bool in_place = from == to && bytes == written;
    simple = simple && bytes <= track.tensor.bytes() && is_unified(track.tensor) &&
             (in_place || from >= to + written || to >= from + bytes);
  }
  if (simple) [[likely]] {
    Operand operands[kCount];
#pragma GCC unroll 4
    for (std::size_t index = 0; index < kCount; ++index) {
      const Track& track = tracks[index];
      place(operands[index], core, {track.role, track.tensor, track.use, {track.layout.lane_bits, 0, 0, 0}},
            {0, 1, count});
    }
    return core.issue(vector_traits(core, rules.name, tracks[0].tensor, rules.dataflow), operands, body);
  }
  issue_repeats<kCount>(core, Sweep(core, rules, tracks, repeats, lanes), repeats, body);
}

}  // namespace tilehost::ascendc
