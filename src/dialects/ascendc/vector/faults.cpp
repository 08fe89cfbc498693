// What can be wrong with a call's repeat count, strides and overlaps.
#include <fmt/core.h>

#include <cstring>

#include "tilehost/dialects/ascendc/vector/drawing.hpp"

namespace tilehost::ascendc {
namespace {

using device::FindingKind;
using device::Severity;

constexpr std::size_t kWrapsKept = 12;

bool are_equal(const Strides& one, const Strides& other) { return std::memcmp(&one, &other, sizeof one) == 0; }

std::string blocks_not_elements(const Track& track, std::int64_t stride) {
  return fmt::format("strides count 32-byte blocks, not elements: {} elements of {} are {} blocks", stride,
                     numeric::name_of(track.tensor.type()), stride * track.layout.lane_bits / 8 / kBlockBytes);
}

// Whether a repeat stride, taken as a number of elements, would step over a whole repeat and stay in the tensor.
bool looks_like_elements(const Sweep& sweep, const Track& track, std::int64_t stride) {
  Track meant = track;
  meant.layout.repeat_step = stride * track.layout.lane_bits / 8;
  return stride > kRepeatBlocks && meant.layout.repeat_step % kBlockBytes == 0 &&
         meant.layout.repeat_step >= track.layout.bytes_of(sweep.runs.body.lanes) &&
         (track.tensor.bytes() == 0 || sweep.reach(meant) <= track.tensor.bytes());
}

void check_times(const Sweep& sweep, const Repeats& repeats, bool counts) {
  if (repeats.form == Repeats::kCount && repeats.times < 0) {
    device::report_constraint(fmt::format("{} is given a count of {}", sweep.rules.name, repeats.times));
  }
  if (!repeats.any_times && !counts) wrapped_times(sweep.rules.name, repeats.times);
}

// True if any was reported.
bool check_wraps(const Sweep& sweep, const Strides& strides, const std::vector<WrappedStride>& wraps) {
  bool found = false;
  for (const WrappedStride& wrap : wraps) {
    const bool of_repeats = wrap.slot >= 3;
    const int place = std::max(wrap.slot % 3 - (writes(sweep.tracks[0].use) ? 0 : 1), 0);
    const Track& track = sweep.tracks[std::min<std::size_t>(place, sweep.tracks.size() - 1)];
    const bool matters = of_repeats ? sweep.count() > 1 : track.layout.bytes_of(sweep.run_of(0).lanes) > kBlockBytes;
    if (!matters || !are_equal(wrap.kept, strides)) continue;
    found = true;
    device::report({.kind = FindingKind::kConstraint,
                    .text = fmt::format("{} is given a {} of {}, which wraps to {}", sweep.rules.name, wrap.name,
                                        wrap.given, (of_repeats ? strides.repeat : strides.block)[wrap.slot % 3]),
                    .notes = draw(sweep),
                    .fix = of_repeats && looks_like_elements(sweep, track, wrap.given)
                               ? blocks_not_elements(track, wrap.given)
                               : "no stride is this long: make a call for each repeat"});
  }
  return found;
}

void check_reach(const Core& core, const Sweep& sweep, const Track& track) {
  const LocalRef tensor = track.tensor;
  const std::int64_t reach = sweep.reach(track);
  const std::int64_t capacity = core.chip().buffer(Space::kUnified).bytes;
  const bool leaves_buffer = tensor.address() + reach > capacity;
  const bool has_size = tensor.buffer() != 0 || tensor.bytes() != 0;
  if (!leaves_buffer && (!has_size || reach <= round_up(tensor.bytes(), kBlockBytes))) return;

  const bool writes = device::writes(track.use);
  const std::int64_t stride = track.layout.repeat_step / kBlockBytes;
  const bool in_elements = sweep.count() > 1 && looks_like_elements(sweep, track, stride);
  device::Finding finding = {.kind = leaves_buffer ? FindingKind::kOutOfBounds : FindingKind::kConstraint,
                             .text = fmt::format("{} {} ", sweep.rules.name, writes ? "writes" : "reads")};
  finding.text += leaves_buffer
                      ? fmt::format("bytes [{}, {}) of UB, which has {} bytes", tensor.address(),
                                    tensor.address() + reach, capacity)
                      : fmt::format("{} bytes past the end of {}, a {} tensor of {} bytes", reach - tensor.bytes(),
                                    track.role, name_of(tensor.position()), tensor.bytes());
  if (!track.layout.is_dense(sweep.lanes)) finding.notes = draw(sweep);
  if (in_elements) {
    finding.text += fmt::format(", with a repeat stride of {} blocks", stride);
    finding.fix = blocks_not_elements(track, stride);
  }
  if (leaves_buffer) device::fail(std::move(finding));
  if (!in_elements && (!writes || tensor.buffer() == 0)) finding.severity = Severity::kWarning;
  device::report(std::move(finding));
}

void report_overlap(const Sweep& sweep, const Track& source, std::int64_t block, std::int64_t writer,
                    std::int64_t reader) {
  const char* name = sweep.rules.name;
  device::report(
      {.kind = FindingKind::kOverlap,
       .text = writer == reader
                   ? fmt::format("dst and {} of {} partly overlap in repeat {}, at block {} of UB", source.role, name,
                                 reader, block)
                   : fmt::format("repeat {} of {} reads block {} of UB through {}, after repeat {} has written it",
                                 reader, name, block, source.role, writer),
       .notes = draw(sweep, {writer, reader}),
       .fix = writer != reader && sweep.rules.may_accumulate
                  ? "to accumulate, pass the sum as src1, with a dstRepStride or src1RepStride of 0"
                  : "give them exactly the same blocks in each repeat, or none in common"});
}

void check_overlap(const Sweep& sweep, const Track& source) {
  const Track& target = sweep.tracks[0];
  const bool accumulates = sweep.rules.may_accumulate && &source == &sweep.tracks[2] &&
                           (target.layout.repeat_step == 0 || source.layout.repeat_step == 0);
  if (accumulates && source.tensor.address() == target.tensor.address() && source.layout == target.layout) return;
  // A repeat reads before it writes, and operands of unequal widths cannot coincide.
  const bool must_coincide = source.layout.lane_bits == target.layout.lane_bits;
  const std::int64_t first = target.tensor.address() / kBlockBytes;
  std::vector<std::int64_t> writers(sweep.reach(target) / kBlockBytes + 2, -1);
  for (std::int64_t repeat = 0; repeat < sweep.count(); ++repeat) {
    const std::vector<std::int64_t> written = blocks_of(sweep, target, repeat);
    const std::vector<std::int64_t> read = blocks_of(sweep, source, repeat);
    for (const std::int64_t block : read) {
      if (block < first || block - first >= std::ssize(writers)) continue;
      const std::int64_t writer = writers[block - first];
      if (writer >= 0 && !accumulates) return report_overlap(sweep, source, block, writer, repeat);
      if (must_coincide && read != written && std::count(written.begin(), written.end(), block) != 0) {
        return report_overlap(sweep, source, block, repeat, repeat);
      }
    }
    for (const std::int64_t block : written) writers[block - first] = repeat;
  }
}

void check_destination(const Sweep& sweep) {
  const Track& target = sweep.tracks[0];
  if (target.layout.block_step == 0 && blocks_of(sweep, target, 0).size() == 1 &&
      target.layout.bytes_of(sweep.run_of(0).lanes) > target.layout.block_bytes) {
    device::report({.kind = FindingKind::kConstraint,
                    .text = fmt::format("{} is given a destination block stride of 0, whose result is undefined",
                                        sweep.rules.name),
                    .notes = draw(sweep)});
  }
  bool feeds_back = target.use == Use::kUpdate;
  for (const Track& source : sweep.tracks.subspan(1)) {
    if (!sweep.crosses(source)) continue;
    feeds_back = true;
    check_overlap(sweep, source);
  }
  if (feeds_back || sweep.count() <= 1 || target.layout.repeat_step != 0) return;
  device::report({.kind = FindingKind::kConstraint,
                  .severity = Severity::kWarning,
                  .text = fmt::format("all {} repeats of {} write the same blocks, so only the last has any effect",
                                      sweep.count(), sweep.rules.name),
                  .notes = draw(sweep),
                  .fix = "the destination's repeat stride is 0; a multiple of 256 becomes 0 in an 8-bit field"});
}

}  // namespace

std::int64_t wrapped_times(const char* call, std::int64_t times) {
  if (times >> 8 != 0 && checking()) {
    device::report(
        {.kind = FindingKind::kConstraint,
         .text = fmt::format("{} is given a repeat count of {}, which wraps to {} in 8 bits", call, times, times & 255),
         .fix = "split the call into pieces of at most 255 repeats, or use a count form"});
  }
  return times & 255;
}

void note_wrap(const char* name, int slot, std::int64_t given, Strides kept) {
  if (!checking() || device::running.core == nullptr) return;
  auto& wraps = Core::current().registers<VectorState>().wraps;
  std::erase_if(wraps, [&](const WrappedStride& wrap) { return wrap.slot == slot && are_equal(wrap.kept, kept); });
  if (wraps.size() == kWrapsKept) wraps.erase(wraps.begin());
  wraps.push_back({name, slot, given, kept});
}

void Sweep::report_faults(Core& core, const Repeats& repeats) const {
  check_times(*this, repeats, repeats.form != Repeats::kUnmasked && core.registers<ascend::MaskRegister>().counts);
  if (empty()) return;
  const bool wrapped =
      repeats.form != Repeats::kCount && check_wraps(*this, repeats.strides, core.registers<VectorState>().wraps);
  for (const Track& track : tracks) check_reach(core, *this, track);
  if (!wrapped && writes(tracks[0].use)) check_destination(*this);
}

}  // namespace tilehost::ascendc
