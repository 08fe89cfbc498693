// Which bytes the repeats of a vector call touch. For the library's own sources.
#pragma once

#include <span>

#include "tilehost/dialects/ascend/repeats.hpp"
#include "tilehost/dialects/ascendc/vector/state.hpp"

namespace tilehost::ascendc {

using ascend::kRepeatBlocks;
using ascend::kRepeatBytes;
using ascend::RepeatLayout;
using ascend::RepeatRun;
using engine::View;

// An operand that moves on with each repeat.
struct Track {
  const char* role;
  LocalRef tensor;
  Use use;
  RepeatLayout layout;
  std::uint16_t alignment = 0;  // As in Operand.
};

// `slot` is the operand's place in `strides`.
inline Track track_of(const char* role, LocalRef tensor, Use use, const Strides& strides, int slot) {
  return {role, tensor, use, RepeatLayout::of(tensor.type(), strides.block[slot], strides.repeat[slot])};
}

// An operand that takes no strides: each repeat has `lanes` lanes of `bits` bits, after those of the one before.
inline Track dense_track(const char* role, LocalRef tensor, Use use, std::int64_t bits, std::int64_t lanes) {
  return {role, tensor, use, {bits, kBlockBytes, kBlockBytes, lanes * bits / 8}};
}

inline std::int64_t lanes_of(LocalRef tensor) {
  return kRepeatBytes >> std::countr_zero(static_cast<unsigned>(tensor.element_size()));
}

// Operands of unequal widths have as many lanes as the wider.
inline std::int64_t lanes_of(LocalRef one, LocalRef other) { return std::min(lanes_of(one), lanes_of(other)); }

// A count form is dense whatever the widths.
[[gnu::always_inline]] inline Track track_of(const char* role, LocalRef tensor, Use use, const Repeats& repeats,
                                             int slot, std::int64_t lanes) {
  Track track = track_of(role, tensor, use, repeats.strides, slot);
  if (repeats.form == Repeats::kCount) track.layout.repeat_step = track.layout.bytes_of(lanes);
  return track;
}

struct CallRules {
  const char* name;
  Dataflow dataflow = Dataflow::kLanewise;
  bool keeps_order = false;     // The body takes untiled or accumulating repeats in order by itself.
  bool may_accumulate = false;  // A repeat may read, as its second source, what the one before wrote.
};

// A call's repeats, once the mask register has had its say; making one sets that register. The destination, if it is
// among the tracks, comes first.
struct Sweep {
  const CallRules& rules;
  std::span<const Track> tracks;
  std::int64_t lanes;  // In a whole repeat.
  ascend::RepeatRuns runs;

  [[gnu::always_inline]] Sweep(Core& core, const CallRules& rules, std::span<const Track> tracks,
                               const Repeats& repeats, std::int64_t lanes)
      : rules(rules), tracks(tracks), lanes(lanes), runs(resolve(core, repeats, lanes)) {}

  // How many elements a call takes if it leaves out no lane before its last, and has no count or stride that wraps.
  // Otherwise 0. This too sets the mask register.
  [[gnu::always_inline]] static std::int64_t unbroken_count(Core& core, const Repeats& repeats, std::int64_t lanes) {
    if (repeats.form == Repeats::kCount) {
      core.registers<ascend::MaskRegister>() = {};
      return repeats.times;
    }
    if (repeats.form == Repeats::kMasked && repeats.mask.leading == static_cast<std::uint64_t>(lanes)) {
      auto& mask = core.registers<ascend::MaskRegister>();
      if (!mask.counts && fits(core, repeats)) {
        mask.lanes = ascend::leading_lanes(lanes);
        return repeats.times * lanes;
      }
    }
    const auto [body, tail] = resolve(core, repeats, lanes);
    const bool unbroken = (body.lanes == lanes || body.count == 1) && !body.masked;
    return unbroken && fits(core, repeats) ? body.count * body.lanes + tail.lanes : 0;
  }

  std::int64_t count() const { return runs.body.count + (runs.tail.empty() ? 0 : 1); }
  bool empty() const { return runs.body.empty() && runs.tail.empty(); }
  const RepeatRun& run_of(std::int64_t repeat) const { return repeat < runs.body.count ? runs.body : runs.tail; }

  // Stops the run if an operand is not in the unified buffer, and reports faults if checking is on.
  [[gnu::always_inline]] void inspect(Core& core, const Repeats& repeats) const {
#pragma GCC unroll 4
    for (const Track& track : tracks) {
      if (!is_unified(track.tensor)) require_space(rules.name, track.role, track.tensor, Space::kUnified);
    }
    if (checking()) report_faults(core, repeats);
  }
  // Whether the result depends on the order of the repeats, or on each reading before it writes.
  [[gnu::always_inline]] bool is_tangled() const {
    const Track& target = tracks[0];
    bool tangled = revisits();
    bool untiled = target.layout.block_step == target.layout.block_bytes;
    bool starts_together = true;
    bool accumulates = target.layout.repeat_step == 0 && target.layout.block_step != 0;
#pragma GCC unroll 3
    for (const Track& source : tracks.subspan(1)) {
      untiled &= source.layout.block_step == source.layout.block_bytes;
      if (!crosses(source)) continue;
      tangled = true;
      starts_together &= source.tensor.address() == target.tensor.address();
      accumulates &= source.layout == target.layout;
    }
    return tangled && !(rules.keeps_order && starts_together && (untiled || accumulates));
  }
  // How far a track reaches from its tensor's start.
  [[gnu::always_inline]] std::int64_t reach(const Track& track) const {
    const RepeatLayout& layout = track.layout;
    const auto end_of = [&](const RepeatRun& run) -> std::int64_t {
      if (run.empty()) return 0;
      const std::int64_t last_lane = layout.offset_of(run.lanes - 1) + layout.bytes_of(1);
      const std::int64_t first_block = std::min(layout.block_bytes, layout.bytes_of(run.lanes));
      return (run.first + run.count - 1) * layout.repeat_step + std::max(last_lane, first_block);
    };
    return std::max(end_of(runs.body), end_of(runs.tail));
  }
  // Whether two repeats write one block.
  [[gnu::always_inline]] bool revisits() const {
    const RepeatLayout& layout = tracks[0].layout;
    if (count() <= 1 || layout.repeat_step > layout.offset_of(runs.body.lanes - 1)) return false;
    return layout.repeat_step == 0 || (layout.block_step < count() * layout.repeat_step && blocks_meet());
  }
  // Whether a source has bytes of the destination, other than lane for lane.
  [[gnu::always_inline]] bool crosses(const Track& source) const {
    const Track& target = tracks[0];
    const std::int64_t to = target.tensor.address();
    const std::int64_t from = source.tensor.address();
    if (from == to && source.layout == target.layout) return revisits();
    return from < to ? to < from + reach(source) : from < to + reach(target);
  }

  // What the call leaves in the mask register. Doing it again changes nothing.
  [[gnu::always_inline]] static const ascend::MaskRegister& set_mask(Core& core, const Repeats& repeats,
                                                                     std::int64_t lanes) {
    auto& mask = core.registers<ascend::MaskRegister>();
    if (repeats.form == Repeats::kCount) {
      mask = {};
    } else if (repeats.form == Repeats::kMasked && repeats.mask.bits != nullptr) {
      mask.lanes = {repeats.mask.bits[0], lanes > 64 ? repeats.mask.bits[1] : 0};
    } else if (repeats.form == Repeats::kMasked) {
      const std::uint64_t leading = repeats.mask.leading;
      mask.lanes = mask.counts ? engine::LaneMask{leading, 0} : ascend::leading_lanes(leading);
    }
    return mask;
  }

 private:
  [[gnu::always_inline]] static bool fits(Core& core, const Repeats& repeats) {
    return repeats.times >> 8 == 0 && core.registers<VectorState>().wraps.empty();
  }
  bool blocks_meet() const;
  void report_faults(Core& core, const Repeats& repeats) const;

  [[gnu::always_inline]] static ascend::RepeatRuns resolve(Core& core, const Repeats& repeats, std::int64_t lanes) {
    const std::int64_t times = repeats.any_times ? std::max<std::int64_t>(repeats.times, 0) : repeats.times & 255;
    if (repeats.form == Repeats::kUnmasked) return {{0, times, lanes}, {}};
    const ascend::MaskRegister& mask = set_mask(core, repeats, lanes);
    return repeats.form == Repeats::kCount ? ascend::counted_runs(times, lanes) : ascend::runs_of(mask, times, lanes);
  }
};

}  // namespace tilehost::ascendc
