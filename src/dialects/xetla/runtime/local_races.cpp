#include "tilehost/dialects/xetla/runtime/local_races.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "tilehost/engine/lane_runs.hpp"

namespace tilehost::xetla {

void LocalRaces::forget() {
  for (Line& line : std::span(lines_).first(std::exchange(lines_in_use_, 0))) {
    line.writes.clear();
    line.reads.clear();
  }
}

// What races with a sub-group's read also races with its later one of the same bytes, so a full list sheds those.
inline void LocalRaces::add_read(std::vector<Entry>& reads, const Entry& read) {
  if (!reads.empty() && reads.back().access == read.access) {
    reads.back().bytes |= read.bytes;
    return;
  }
  if (reads.size() == reads.capacity()) [[unlikely]] {
    std::array<std::uint64_t, kMaxSubGroups> read_later = {};
    for (auto entry = reads.rbegin(); entry != reads.rend(); ++entry) {
      std::uint64_t& later = read_later[entry->access.sub_group];
      entry->bytes &= ~std::exchange(later, later | entry->bytes);
    }
    std::erase_if(reads, [](const Entry& entry) { return entry.bytes == 0; });
    reads.reserve(2 * reads.size());
  }
  reads.push_back(read);
}

std::optional<LocalRaces::Race> LocalRaces::record(const LocalAccess& access, const Clock& clock, std::uint32_t offset,
                                                   std::uint32_t bytes) {
  std::optional<Race> race;
  engine::for_each_word_of(offset, bytes, [&](std::uint32_t number, std::uint64_t mask) {
    const auto meet = [&](const Entry& entry) {
      if ((entry.bytes & mask) != 0 && entry.access.epoch > clock[entry.access.sub_group] && !race) [[unlikely]] {
        race = {entry.access, number * kLineBytes + std::countr_zero(entry.bytes & mask)};
      }
    };
    if (number >= lines_in_use_) {
      lines_in_use_ = number + 1;
      if (lines_.size() < lines_in_use_) lines_.resize(lines_in_use_);
    }
    Line& line = lines_[number];
    if (!access.writes) {
      std::ranges::for_each(line.writes, meet);
      return add_read(line.reads, {access, mask});
    }
    for (std::vector<Entry>* entries : {&line.writes, &line.reads}) {
      for (Entry& entry : *entries) {
        meet(entry);
        entry.bytes &= ~mask;
      }
      std::erase_if(*entries, [](const Entry& entry) { return entry.bytes == 0; });
    }
    line.writes.push_back({access, mask});
  });
  return race;
}

}  // namespace tilehost::xetla
