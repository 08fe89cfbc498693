#include "tilehost/check/race/across_cores.hpp"

#include <tuple>
#include <unordered_map>

#include "tilehost/check/geometry/neighbours.hpp"
#include "tilehost/check/race/digest.hpp"
#include "tilehost/check/race/race.hpp"
#include "tilehost/engine/per_thread.hpp"
#include "tilehost/numeric/integers.hpp"

namespace tilehost::check {
namespace {

// The runs of one source over the same bytes, such as a FIFO's slot, by rising stamp.
struct Chain {
  int core;
  std::span<const Run* const> runs;

  const Source& source() const { return *runs.front()->source; }
  // How much of this chain's lane `run` knew to be finished.
  Stamp seen_by(const Run& run) const { return clock_of(run.remote, core)[source().lane]; }
};

auto place_of(const Run* run) { return std::tie(run->source->id, run->last, run->step, run->count, run->holes); }

// Which access the report leads with: the one that comes to harm, or else does it.
auto blame_of(const Chain& chain) {
  const Source& source = chain.source();
  return std::tuple(source.route == Route::kCarried, source.route != Route::kUnflushed, !source.writes(), chain.core);
}

Hazard hazard_between(const Source& subject, const Source& other) {
  if (subject.route == Route::kCarried) return Hazard::kSharedLine;
  return other.route == Route::kUnflushed && !subject.writes() ? Hazard::kUnpublished : Hazard::kCores;
}

constexpr std::size_t kFewRunsOfACore = 8;
// Comparing a run in detail takes as long as this many looks at two outlines.
constexpr std::size_t kLooksPerRun = 64;

// Each core's runs, or its outlines, in the order of the memory's histories.
using Sides = std::vector<std::span<const Run>>;

std::size_t total_of(const Sides& sides) {
  std::size_t total = 0;
  for (const auto side : sides) total += side.size();
  return total;
}

// Whether each core has a stretch of the memory to itself, which spares sorting their runs.
bool keep_apart(const Sides& sides) {
  std::vector<ByteRange> stretches;
  for (const auto side : sides) {
    ByteRange stretch;
    for (const Run& run : side) stretch = stretch.joined(run.pattern().span());
    if (std::ranges::any_of(stretches, [&](ByteRange other) { return other.meets(stretch); })) return false;
    stretches.push_back(stretch);
  }
  return true;
}

// The same accesses and more, in fewer runs: one over the bounds of all that a scalar loop made at one time.
std::vector<Run> outlines_of(std::span<const Run> runs) {
  const auto moment_of = [](const Run& run) { return std::tie(run.source, run.remote, run.stamp, run.stamp_step); };
  std::vector<Run> outlines;
  for (const Run& run : runs) {
    if (outlines.empty() || run.source->route == Route::kPipe || run.stamp_step != 0 ||
        moment_of(run) != moment_of(outlines.back())) {
      outlines.push_back(run);
      continue;
    }
    Run& outline = outlines.back();
    const ByteRange bounds = outline.pattern().span().joined(run.pattern().span());
    const std::int64_t step = run.source->footprint.bytes();
    const std::int64_t count = numeric::divide_up(bounds.size(), step);
    if (count > UINT32_MAX) {
      outlines.push_back(run);
      continue;
    }
    outline.last = bounds.end - step;
    outline.step = step;
    outline.count = count;
    outline.holes = 0;
  }
  return outlines;
}

class Comparison {
 public:
  // With no findings, it only tells whether there is a race.
  Comparison(const Memory& memory, Findings* findings) : memory_(memory), findings_(findings) {}

  bool run(const Sides& sides) {
    runs_.reserve(total_of(sides));
    for (std::size_t side = 0; side < sides.size(); ++side) add_chains(memory_.histories[side]->core(), sides[side]);
    std::vector<Claim> claims;
    claims.reserve(chains_.size());
    for (const Chain& chain : chains_) {
      claims.push_back({chain.runs.front()->pattern(), chain.core, chain.source().writes(), claims.size()});
    }
    for_each_neighbour(claims, [&](const Claim& one, const Claim& other) {
      const Chain& first = chains_[one.id];
      const Chain& second = chains_[other.id];
      if (!conflict(first.source(), second.source()) || (first.source().sparse && second.source().sparse)) return;
      if (!find_overlap(one.pattern, other.pattern)) return;
      blame_of(first) > blame_of(second) ? compare(first, second) : compare(second, first);
    });
    return has_race_;
  }

 private:
  void add_chains(int core, std::span<const Run> runs) {
    const auto start = static_cast<std::ptrdiff_t>(runs_.size());
    for (const Run& run : runs) runs_.push_back(&run);
    std::sort(runs_.begin() + start, runs_.end(), [](const Run* a, const Run* b) {
      return std::pair(place_of(a), a->stamp) < std::pair(place_of(b), b->stamp);
    });
    for (auto first = runs_.begin() + start; first != runs_.end();) {
      const auto end =
          std::find_if(first, runs_.end(), [&](const Run* run) { return place_of(run) != place_of(*first); });
      chains_.push_back({core, {first, end}});
      first = end;
    }
  }

  // Knowledge only grows along a chain, so the runs that are not ordered with a given one are consecutive.
  void compare(const Chain& subject, const Chain& other) {
    for (const Run* run : subject.runs) {
      const Stamp seen = other.seen_by(*run);
      auto rival = std::partition_point(other.runs.begin(), other.runs.end(),
                                        [&](const Run* each) { return each->stamp <= seen; });
      for (; rival != other.runs.end() && subject.seen_by(**rival) < run->stamp; ++rival) {
        const auto bytes = find_overlap(run->pattern_after(subject.seen_by(**rival)), (*rival)->pattern_after(seen));
        if (bytes && report(*run, **rival, *bytes) != Doubt::kSameValues) return;
      }
    }
  }

  Doubt report(const Run& run, const Run& rival, ByteRange bytes) {
    has_race_ = true;
    if (findings_ == nullptr) return Doubt::kNone;
    const Race race = {hazard_between(*run.source, *rival.source), &memory_, bytes, Party::of(run), Party::of(rival)};
    if (race.is_known_error(*findings_)) return Doubt::kNone;
    const Doubt doubt = agree(run, rival) ? Doubt::kSameValues : doubt_between(*run.source, *rival.source, memory_);
    race.report(*findings_, doubt);
    return doubt;
  }

  bool agree(const Run& one, const Run& other) {
    if (!may_agree(*one.source, *other.source) || one.source->route == Route::kCarried) return false;
    const bool same_bytes = one.source->footprint.same_as(other.source->footprint) && one.last == other.last &&
                            one.step == other.step && one.count == other.count && one.holes == other.holes;
    return same_bytes ? one.digest == other.digest : survives(one) && survives(other);
  }

  // Whether memory still holds all that the run wrote. Two writes that both survive agree where they overlap.
  bool survives(const Run& run) {
    const auto [entry, added] = survivors_.try_emplace(&run);
    if (added) entry->second = digest_of(run.pattern()) == run.digest;
    return entry->second;
  }

  const Memory& memory_;
  Findings* findings_;
  bool has_race_ = false;
  std::vector<const Run*> runs_;
  std::vector<Chain> chains_;
  std::unordered_map<const Run*, bool> survivors_;
};

// Scalar loops that read all over a table between barriers leave many runs, which their outlines may show to be
// ordered.
bool are_outlines_ordered(const Memory& memory, const Sides& sides) {
  std::vector<std::vector<Run>> outlines(sides.size());
  std::ranges::transform(sides, outlines.begin(), outlines_of);
  const Sides coarse(outlines.begin(), outlines.end());
  const std::size_t count = total_of(coarse);
  std::size_t writers = 0;
  for (const auto side : coarse)
    writers += std::ranges::count_if(side, [](const Run& run) { return run.source->writes(); });
  return writers * count < kLooksPerRun * total_of(sides) && 2 * count < total_of(sides) &&
         !Comparison(memory, nullptr).run(coarse);
}

}  // namespace

void compare_cores(const Memory& memory, Findings& findings) {
  ListSet lists = 0;
  for (const History* history : memory.histories) lists |= history->lists();
  if (memory.histories.size() <= 1 || (lists & kWriteLists) == 0 || (lists & ~kAtomicLists) == 0) return;
  Sides& sides = engine::of_this_thread<Sides>();
  sides.clear();
  for (const History* history : memory.histories) sides.emplace_back(history->runs());
  const bool are_many = total_of(sides) > kFewRunsOfACore * sides.size();
  if (are_many && (keep_apart(sides) || are_outlines_ordered(memory, sides))) return;
  Comparison(memory, &findings).run(sides);
}

}  // namespace tilehost::check
