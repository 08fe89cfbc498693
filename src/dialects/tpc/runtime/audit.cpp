#include "tilehost/dialects/tpc/runtime/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <cmath>
#include <map>
#include <set>

#include "tilehost/device/finding.hpp"
#include "tilehost/engine/lane_runs.hpp"

namespace tilehost::tpc {
namespace {

using device::FindingKind;

std::string describe(const Box& box) {
  std::vector<std::string> ranges;
  for (int dim = 0; dim < kRank; ++dim) {
    const int first = box.offset[dim];
    ranges.push_back(box.size[dim] == 1 ? std::to_string(first)
                                        : fmt::format("{}-{}", first, first + box.size[dim] - 1));
  }
  return fmt::format("index-space members ({})", fmt::join(ranges, ", "));
}

device::Site site_of(Caller caller) { return device::site_at(reinterpret_cast<std::uintptr_t>(caller)); }

// Each writer's marks, at the indices where there may be more than one's.
std::map<std::int64_t, std::map<Writer, Marks>> contested(const std::vector<const Shadow*>& shadows) {
  std::map<std::int64_t, std::map<Writer, Marks>> all;
  std::vector<std::uint64_t> seen(shadows.front()->taken().size());
  for (const Shadow* shadow : shadows) {
    shadow->for_each_aside([&](std::int64_t index, const Marks& marks) { all[index][marks.writer] = marks; });
    for (std::size_t word = 0; word < seen.size(); ++word) {
      for (auto again = seen[word] & shadow->taken()[word]; again != 0; again &= again - 1) {
        all.try_emplace(static_cast<std::int64_t>(word) * 64 + std::countr_zero(again));
      }
      seen[word] |= shadow->taken()[word];
    }
  }
  for (auto& [index, writers] : all) {
    for (const Shadow* shadow : shadows) {
      if (const Marks* marks = shadow->first(index)) writers[marks->writer] = *marks;
    }
  }
  return all;
}

int to_coordinate(double value) { return static_cast<int>(std::clamp<double>(value, INT_MIN, INT_MAX)); }

}  // namespace

CoreAudit::CoreAudit(LaunchAudit& launch, int core, const Box& box) : launch_(launch), box_(box), core_(core) {
  for (std::size_t tensor = 0; tensor < launch.tensors_.size(); ++tensor) {
    Allowed& allowed = allowed_[tensor] = {false, 1U << launch.places_[tensor].shadow, INT_MIN, INT_MAX};
    for (int dim = 0; dim < launch.tensors_[tensor].sizes.rank; ++dim) {
      const std::optional<Reach>& reach = launch.tensors_[tensor].pattern[dim];
      if (!reach) continue;
      const double from = reach->a * box.offset[reach->index_dim];
      const double to = from + reach->a * (box.size[reach->index_dim] - 1);
      allowed.declared = true;
      allowed.low[dim] = to_coordinate(std::floor(std::min(from, to) + reach->start));
      allowed.high[dim] = to_coordinate(std::ceil(std::max(from, to) + reach->end));
    }
  }
}

bool CoreAudit::is_news(Caller caller) const {
  if (std::find(reported_.begin(), reported_.end(), caller) != reported_.end()) return false;
  reported_.push_back(caller);
  return true;
}

void CoreAudit::report_pattern(Int5 at, int column, Run run, bool store, Caller caller) const {
  at[0] = column;
  if (!is_news(caller)) return;
  const Allowed& allowed = allowed_[run.tensor];
  for (int dim = 0; dim < kRank; ++dim) {
    const int stray = dim == 0 && at[0] >= allowed.low[0] ? at[0] + run.count - 1 : at[dim];
    if (stray >= allowed.low[dim] && stray <= allowed.high[dim]) continue;
    return device::report({
        .kind = FindingKind::kConstraint,
        .text = fmt::format("a {} tensor {} reaches coordinate {} of dimension {}, outside the declared access pattern",
                            store ? "store to" : "load from", run.tensor, stray, dim),
        .notes = {{fmt::format("the pattern gives {} coordinates {} to {}", describe(box_), allowed.low[dim],
                               allowed.high[dim])}},
        .fix = "make the pattern cover what the kernel touches: the runtime slices and moves tensors by it",
    });
  }
}

void CoreAudit::store(Run run, Path path, Caller caller) {
  const LaunchAudit::Place& place = launch_.places_[run.tensor];
  Shadow*& shadow = shadows_[place.shadow];
  if (shadow == nullptr) [[unlikely]]
    shadow = &launch_.shadow(place.shadow);
  if (!has_unfenced_stores(run.tensor)) [[unlikely]] {
    unfenced_shadows_ |= 1U << place.shadow;
    running_state().bar_unfenced_loads();
  }
  engine::for_each_word_of(place.offset + run.first, run.count, [&](std::int64_t index, std::uint64_t bits) {
    Marks& marks = shadow->of(index, writer_of(core_, path == Path::kCombining));
    marks.stored |= bits;
    marks.unfenced = std::exchange(marks.epoch, epoch_) == epoch_ ? marks.unfenced | bits : bits;
    marks.caller = caller;
    marks.scalar = path == Path::kScalar;
  });
}

void CoreAudit::check_fenced(Run run, Path path, Caller caller) {
  const LaunchAudit::Place& place = launch_.places_[run.tensor];
  engine::for_each_word_of(place.offset + run.first, run.count, [&](std::int64_t index, std::uint64_t bits) {
    for (const bool combining : {false, true}) {
      const Marks* marks = shadows_[place.shadow]->find(index, writer_of(core_, combining));
      if (marks == nullptr || marks->epoch != epoch_ || (marks->unfenced & bits) == 0) continue;
      const bool same_cache = marks->scalar && path == Path::kScalar;
      if (same_cache || !is_news(caller)) continue;
      device::report({
          .kind = FindingKind::kRace,
          .text = fmt::format("a load from tensor {} may not see this core's earlier store to the same element",
                              run.tensor),
          .notes = {{"the store is here", site_of(marks->caller)}},
          .fix = marks->scalar ? "call cache_invalidate() between them" : "call aso(SW_VPU) between them",
      });
    }
  });
}

LaunchAudit::LaunchAudit(std::span<const Tensor> tensors, std::span<const Descriptor> descriptors, const Split& split)
    : tensors_(tensors) {
  for (std::size_t number = 0; number < descriptors.size(); ++number) {
    const Descriptor& own = descriptors[number];
    const auto holds = [&own](const Descriptor& other) {
      return other.size_shift == own.size_shift && own.base >= other.base &&
             own.address(own.elements) <= other.address(other.elements);
    };
    const Descriptor* largest = std::to_address(std::find_if(descriptors.begin(), descriptors.end(), holds));
    for (const Descriptor& other : descriptors) {
      if (holds(other) && other.elements > largest->elements) largest = &other;
    }
    places_[number] = {static_cast<int>(largest - descriptors.data()), (own.base - largest->base) >> own.size_shift,
                       own.elements};
  }
  cores_.reserve(split.count());
  for (int core = 0; core < split.count(); ++core) cores_.emplace_back(*this, core, split.box(core));
}

Shadow& LaunchAudit::shadow(int number) {
  thread_local const auto kept = std::make_unique<std::array<Shadow, kMaxTensors>>();
  Shadow& own = (*kept)[number];
  const std::lock_guard lock(mutex_);
  std::vector<const Shadow*>& used = shadows_[number];
  if (std::find(used.begin(), used.end(), &own) == used.end()) {
    own.reset(places_[number].elements);
    used.push_back(&own);
  }
  return own;
}

void LaunchAudit::report_shared_elements() const {
  for (int tensor = 0; tensor < kMaxTensors; ++tensor) {
    if (std::ranges::any_of(shadows_[tensor], &Shadow::has_plain_stores))
      report_shared_elements(tensor, shadows_[tensor]);
  }
}

void LaunchAudit::report_shared_elements(int tensor, const std::vector<const Shadow*>& shadows) const {
  std::set<std::pair<Caller, Caller>> reported;
  for (const auto& [index, writers] : contested(shadows)) {
    for (auto later = writers.begin(); later != writers.end(); ++later) {
      for (auto earlier = writers.begin(); earlier != later; ++earlier) {
        const auto& [a, b] = std::tie(earlier->second, later->second);
        if (core_of(a.writer) == core_of(b.writer) || (combines(a.writer) && combines(b.writer))) continue;
        const std::uint64_t both = a.stored & b.stored;
        if (both == 0 || !reported.emplace(a.caller, b.caller).second) continue;
        device::report({
            .kind = FindingKind::kRace,
            .text = fmt::format("two index-space members write element {} of tensor {}",
                                index * Marks::kElements + std::countr_zero(both), tensor),
            .site = site_of(b.caller),
            .place = describe(cores_[core_of(b.writer)].box_),
            .notes = {{describe(cores_[core_of(a.writer)].box_) + " write it here", site_of(a.caller)}},
            .fix = "give each element to one member, or combine them with a read-modify-write store",
        });
      }
    }
  }
}

}  // namespace tilehost::tpc
