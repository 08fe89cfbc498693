#include "tilehost/dialects/ascendc/vector/drawing.hpp"

#include <fmt/core.h>

#include <set>

namespace tilehost::ascendc {
namespace {

constexpr std::int64_t kColumns = 48;
constexpr std::int64_t kLeadingRepeats = 3;

// "0-3, 8, 10".
std::string list_of(std::vector<std::int64_t> blocks) {
  std::sort(blocks.begin(), blocks.end());
  std::string text;
  for (std::size_t first = 0, last = 0; first < blocks.size(); first = ++last) {
    while (last + 1 < blocks.size() && blocks[last + 1] <= blocks[last] + 1) ++last;
    text += fmt::format("{}{}", first == 0 ? "" : ", ", blocks[first]);
    if (blocks[last] != blocks[first]) text += fmt::format("-{}", blocks[last]);
  }
  return text;
}

}  // namespace

std::vector<std::int64_t> blocks_of(const Sweep& sweep, const Track& track, std::int64_t repeat) {
  const RepeatRun& run = sweep.run_of(repeat);
  const std::int64_t start = track.tensor.address() + repeat * track.layout.repeat_step;
  const std::int64_t step = run.masked ? 1 : track.layout.block_bytes * 8 / track.layout.lane_bits;
  std::vector<std::int64_t> blocks;
  blocks.reserve(kRepeatBlocks);
  for (std::int64_t lane = 0; lane < run.lanes; lane += step) {
    const std::int64_t block = (start + track.layout.offset_of(lane)) / kBlockBytes;
    if (run.has(lane) && (blocks.empty() || blocks.back() != block)) blocks.push_back(block);
  }
  return blocks;
}

std::vector<device::Note> draw(const Sweep& sweep, std::initializer_list<std::int64_t> notable) {
  if (sweep.empty()) return {};
  std::set<std::int64_t> repeats(notable);
  repeats.insert(sweep.count() - 1);
  for (std::int64_t repeat = 0; repeat < std::min(kLeadingRepeats, sweep.count()); ++repeat) repeats.insert(repeat);

  std::int64_t low = INT64_MAX;
  std::int64_t high = 0;
  for (const Track& track : sweep.tracks) {
    low = std::min<std::int64_t>(low, track.tensor.address() / kBlockBytes);
    high = std::max(high, (track.tensor.address() + sweep.reach(track) - 1) / kBlockBytes);
  }
  const std::int64_t scale = (high - low) / kColumns + 1;
  const auto column_of = [&](std::int64_t block) { return static_cast<std::size_t>((block - low) / scale); };

  std::vector<device::Note> notes = {{fmt::format(
      "32-byte blocks {} to {} of UB, {} to a column; W is written, R is read, and - is the rest of the tensor", low,
      high, scale)}};
  for (const Track& track : sweep.tracks) {
    std::string empty(column_of(high) + 1, ' ');
    const std::int64_t end = round_up(track.tensor.address() + track.tensor.bytes(), kBlockBytes) / kBlockBytes;
    for (std::int64_t block = track.tensor.address() / kBlockBytes; block < std::min(end, high + 1); ++block) {
      empty[column_of(block)] = '-';
    }
    for (const std::int64_t repeat : repeats) {
      const std::vector<std::int64_t> blocks = blocks_of(sweep, track, repeat);
      std::string line = empty;
      for (const std::int64_t block : blocks) line[column_of(std::min(block, high))] = writes(track.use) ? 'W' : 'R';
      notes.push_back({fmt::format("{:<7} repeat {:<3} |{}| {}", track.role, repeat, line, list_of(blocks))});
    }
  }
  return notes;
}

}  // namespace tilehost::ascendc
