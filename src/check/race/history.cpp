#include "tilehost/check/race/history.hpp"

#include <tuple>
#include <utility>

namespace tilehost::check {
namespace {

constexpr std::size_t kLeastCrowded = 256;
constexpr std::uint32_t kFewestHinted = 32;
constexpr std::size_t kHints = 1 << 13;
constexpr int kMostRunsAroundGap = 64;
// In steps of a walk along a list.
constexpr std::size_t kStepsPerIndexedPiece = 48;
constexpr std::size_t kStepsPerComparison = 16;

auto identity_of(const Run& run) { return std::tie(run.source, run.remote, run.last, run.step, run.count, run.digest); }

std::uint64_t hash_of(const Run& run) {
  return mix(mix(mix(address_of(run.source), address_of(run.remote)), run.last), run.step + run.count + run.digest);
}

}  // namespace

void History::reset(Memory& memory, int core) {
  memory_ = &memory;
  core_ = core;
  runs_.clear();
  indexes_.clear();
  remotes_.clear();
  size_ = used_ = 0;
  crowded_ = kLeastCrowded;
}

// Indexing pays once the walks that it would have saved have cost as much.
void History::update_index(std::size_t list, Stamp seen) const {
  Indexed& indexed = indexes_[list];
  const bool starts_anew = seen < indexed.after || seen >= indexed.until || indexed.index.size() > indexed.crowded;
  const Stamp from = starts_anew ? seen : indexed.until;
  std::size_t pieces = 0;
  walk(newest_[list], from, [&](std::uint32_t run) { pieces += runs_[run].pattern_after(from).pieces(); });
  indexed.steps_due = kStepsPerIndexedPiece * pieces;
  if (indexed.steps < indexed.steps_due) return;
  if (starts_anew) indexed = {.after = seen, .crowded = 3 * pieces};
  indexed.until = latest_[list] - 1;  // More scalar accesses may yet get the latest stamp.
  indexed.steps = 0;
  indexed.steps_due = kStepsPerIndexedPiece * kFewRuns;
  walk(newest_[list], from, [&](std::uint32_t run) { indexed.index.add(runs_[run].pattern_after(from), run); });
}

std::vector<const Run*> History::find_many(std::size_t list, std::uint32_t at, Stamp seen, ByteRange span) const {
  indexes_.resize(kLists);
  Indexed& indexed = indexes_[list];
  if (indexed.steps > indexed.steps_due) update_index(list, seen);
  std::vector<const Run*> found;
  const Stamp until = indexed.after <= seen ? std::max(indexed.until, seen) : seen;
  if (until != seen) {
    indexed.index.for_each_near(span, [&](std::uint32_t run) {
      if (runs_[run].stamp > seen && runs_[run].stamp <= until) found.push_back(&runs_[run]);
    });
    std::sort(found.begin(), found.end());
    found.erase(std::unique(found.begin(), found.end()), found.end());
  }
  walk(at, until, [&](std::uint32_t run) {
    const bool meets = runs_[run].pattern().span().meets(span);
    if (meets) found.push_back(&runs_[run]);
    indexed.steps += meets ? kStepsPerComparison : 1;
  });
  return found;
}

void History::add_irregular(const Source& source, Cursor& cursor, const Remote& remote, const Entry& entry) {
  // Two accesses make a run only at a step that the source has taken before: chance pairs would never repeat.
  if (Run* run = find(cursor.latest, source, remote)) {
    const std::int64_t jump = entry.address - run->last;
    const bool is_next_element = source.route != Route::kPipe && jump == source.footprint.bytes();
    const bool is_step = jump == std::exchange(cursor.last_jump, jump) || jump == cursor.last_step || is_next_element;
    if (is_step && jump != 0 && run->count == 1 && run->stamp <= entry.stamp) {
      run->step = cursor.last_step = jump;
      run->stamp_step = entry.stamp - run->stamp;
      return extend(cursor.latest, *run, entry);
    }
  }
  // Double buffering.
  std::swap(cursor.latest, cursor.previous);
  if (Run* run = find(cursor.latest, source, remote); run != nullptr && repeats(*run, entry)) {
    return renew(cursor.latest, *run, entry);
  }
  // A table that scalar code reads or counts in.
  const bool is_hinted = source.route != Route::kPipe && size_ >= kFewestHinted;
  const auto low_address = static_cast<std::uint32_t>(entry.address);
  if (const Hint hint = is_hinted ? hint_for(source, entry.address) : Hint(); hint.low_address == low_address) {
    cursor.latest = hint.run;
    if (Run* run = find(cursor.latest, source, remote); run != nullptr && repeats(*run, entry)) {
      return renew(cursor.latest, *run, entry);
    }
  }
  make_room(remote);
  cursor.latest = size_;
  if (is_hinted) hint_for(source, entry.address) = {size_, low_address};
  append({&source, remote.get(), entry.address, 0, entry.digest, 0, 1, entry.stamp, 0, 0, 0, entry.block, entry.block});
}

// Neighbours take neighbouring places, so that a table of up to as many elements has no clash.
inline History::Hint& History::hint_for(const Source& source, Address address) {
  if (hints_.empty()) hints_.resize(kHints);
  const auto element = address >> std::countr_zero<std::uint64_t>(source.footprint.bytes());
  return hints_[(element + (mix(0, source.id) >> 32)) % kHints];
}

void History::add_series(const Source& source, const Remote& remote, const Entry& entry, std::int64_t step,
                         std::uint32_t count, std::uint64_t holes) {
  make_room(remote);
  append({&source, remote.get(), entry.address + (count - 1) * step, step, entry.digest, holes, count, entry.stamp, 0,
          0, 0, entry.block, entry.block});
}

ByteRange History::gap_in_unfinished(ListSet lists, const Clock& known, ByteRange around, Address address) const {
  int budget = kMostRunsAroundGap;
  for (ListSet left = lists & used_; left != 0; left &= left - 1) {
    const int list = std::countr_zero(left);
    const Stamp seen = known[list % kLanes];
    for (auto at = newest_[list]; at != Run::kNone && runs_[at].stamp > seen; at = runs_[at].older) {
      const ByteRange span = runs_[at].pattern_after(seen).span();
      if (budget-- == 0 || span.meets({address, address + 1})) return {};
      around = around.clipped(span.end <= address ? ByteRange{span.end, INT64_MAX} : ByteRange{0, span.begin});
    }
  }
  return around;
}

void History::make_room(const Remote& remote) {
  if (size_ >= crowded_) drop_repeats();
  if (remote != nullptr && (remotes_.empty() || remotes_.back() != remote)) remotes_.push_back(remote);
}

void History::append(const Run& run) {
  const std::size_t list = run.source->list;
  const bool is_first = (used_ >> list & 1) == 0;
  runs_.push_back(run);
  runs_.back().older = is_first ? Run::kNone : newest_[list];
  if (!is_first) runs_[newest_[list]].newer = size_;
  newest_[list] = size_++;
  latest_[list] = run.stamp;
  used_ |= 1U << list;
}

// Keeps a history as small as its set of distinct accesses.
void History::drop_repeats() {
  const int bits = static_cast<int>(std::bit_width(runs_.size())) + 1;
  std::vector<std::uint32_t> table(std::size_t{1} << bits, Run::kNone);
  std::vector<Run> kept;
  std::vector<std::uint64_t> uncovered;  // For each, the holes that it shares with the later runs of its identity.
  for (ListSet left = used_; left != 0; left &= left - 1) {
    for (std::uint32_t at = newest_[std::countr_zero(left)]; at != Run::kNone; at = runs_[at].older) {
      const Run& run = runs_[at];
      std::size_t slot = hash_of(run) >> (64 - bits);
      while (table[slot] != Run::kNone && identity_of(kept[table[slot]]) != identity_of(run)) {
        slot = (slot + 1) & (table.size() - 1);
      }
      const bool is_older = table[slot] != Run::kNone && kept[table[slot]].stamp >= run.stamp;
      const std::uint64_t open = is_older ? uncovered[table[slot]] : ~std::uint64_t{0};
      if ((open & ~run.holes) == 0) continue;
      table[slot] = kept.size();
      kept.push_back(run);
      uncovered.push_back(open & run.holes);
    }
  }
  runs_.clear();
  indexes_.clear();
  size_ = used_ = 0;
  std::for_each(kept.rbegin(), kept.rend(), [&](const Run& run) { append(run); });
  crowded_ = std::max(kLeastCrowded, 3 * runs_.size());
}

}  // namespace tilehost::check
