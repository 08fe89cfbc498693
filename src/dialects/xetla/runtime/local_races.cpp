#include "tilehost/dialects/xetla/runtime/local_races.hpp"

#include <algorithm>
#include <bit>

#include "tilehost/engine/lane_runs.hpp"

namespace tilehost::xetla {

void LocalRaces::forget() {
  for (std::uint32_t line = 0; line < lines_in_use_; ++line) lines_[line].clear();
  lines_in_use_ = 0;
}

std::optional<LocalRaces::Race> LocalRaces::record(const LocalAccess& access, const Clock& clock, std::uint32_t offset,
                                                   std::uint32_t bytes) {
  lines_.resize(kMaxLocalBytes / kLineBytes);
  std::optional<Race> race;
  engine::for_each_word_of(offset, bytes, [&](std::uint32_t line, std::uint64_t mask) {
    for (Entry& entry : lines_[line]) {
      const LocalAccess& earlier = entry.access;
      const bool ordered = earlier.epoch <= clock[earlier.sub_group];
      if (!race && !ordered && (entry.bytes & mask) != 0 && (access.writes || earlier.writes)) {
        race = {earlier, line * kLineBytes + std::countr_zero(entry.bytes & mask)};
      }
      if (access.writes || (ordered && !earlier.writes)) entry.bytes &= ~mask;
    }
    std::erase_if(lines_[line], [](const Entry& entry) { return entry.bytes == 0; });
    lines_[line].push_back({access, mask});
    lines_in_use_ = std::max(lines_in_use_, line + 1);
  });
  return race;
}

}  // namespace tilehost::xetla
