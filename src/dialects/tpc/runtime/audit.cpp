#include "tilehost/dialects/tpc/runtime/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <cmath>
#include <map>
#include <set>

#include "tilehost/device/finding.hpp"

namespace tilehost::tpc {
namespace {

using device::FindingKind;

constexpr int kElementsPerMark = 64;
constexpr std::uint32_t kOwnersPerLaunch = 128;

// Kept between launches. Owner numbers only grow, so old marks need no clearing.
std::array<std::vector<Marks>, kMaxTensors> shadow_pool;
std::uint32_t owners_used = 0;

template <typename Visit>
void for_each_mark(Marks* shadow, std::int64_t first, int count, const Visit& visit) {
  Marks* marks = shadow + first / kElementsPerMark;
  for (int bit = first % kElementsPerMark; count > 0; bit = 0) {
    const int taken = std::min(count, kElementsPerMark - bit);
    visit(*marks++, ~std::uint64_t{0} >> (kElementsPerMark - taken) << bit);
    count -= taken;
  }
}

std::string describe(const Box& box) {
  std::vector<std::string> ranges;
  for (int dim = 0; dim < kRank; ++dim) {
    const int first = box.offset[dim];
    ranges.push_back(box.size[dim] == 1 ? std::to_string(first)
                                        : fmt::format("{}-{}", first, first + box.size[dim] - 1));
  }
  return fmt::format("index-space members ({})", fmt::join(ranges, ", "));
}

int to_coordinate(double value) { return static_cast<int>(std::clamp<double>(value, INT_MIN, INT_MAX)); }

}  // namespace

CoreAudit::CoreAudit(LaunchAudit& launch, int core, const Box& box)
    : launch_(launch), box_(box), owner_(launch.first_owner_ + core) {
  for (std::size_t tensor = 0; tensor < launch.tensors_.size(); ++tensor) {
    Allowed& allowed = allowed_[tensor] = {false, INT_MIN, INT_MAX};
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
  unfenced_shadows_ |= 1U << place.shadow;
  for_each_mark(
      launch_.shadow(place.shadow), place.offset + run.first, run.count, [&](Marks& shared, std::uint64_t bits) {
        const std::atomic_ref owner(shared.owner);
        std::uint32_t seen = owner.load(std::memory_order_relaxed);
        if (seen < launch_.first_owner_ && owner.compare_exchange_strong(seen, owner_, std::memory_order_relaxed)) {
          seen = owner_;
          shared.stored = shared.epoch = 0;
        }
        Marks& marks = seen == owner_ ? shared : asides_[&shared].marks;
        (path == Path::kCombining ? asides_[&shared].combined : marks.stored) |= bits;
        marks.unfenced = std::exchange(marks.epoch, epoch_) == epoch_ ? marks.unfenced | bits : bits;
        marks.caller = reinterpret_cast<std::uintptr_t>(caller);
        marks.scalar = path == Path::kScalar;
      });
}

void CoreAudit::check_fenced(Run run, Path path, Caller caller) {
  const LaunchAudit::Place& place = launch_.places_[run.tensor];
  if ((unfenced_shadows_ >> place.shadow & 1) == 0) return;
  for_each_mark(
      launch_.shadow(place.shadow), place.offset + run.first, run.count, [&](Marks& shared, std::uint64_t bits) {
        const Marks* marks = &shared;
        if (std::atomic_ref(shared.owner).load(std::memory_order_relaxed) != owner_) {
          const auto aside = asides_.find(&shared);
          if (aside == asides_.end()) return;
          marks = &aside->second.marks;
        }
        const bool same_cache = marks->scalar && path == Path::kScalar;
        if (marks->epoch != epoch_ || (marks->unfenced & bits) == 0 || same_cache || !is_news(caller)) return;
        device::report({
            .kind = FindingKind::kRace,
            .text = fmt::format("a load from tensor {} may not see this core's earlier store to the same element",
                                run.tensor),
            .notes = {{"the store is here", device::site_at(marks->caller)}},
            .fix = marks->scalar ? "call cache_invalidate() between them" : "call aso(SW_VPU) between them",
        });
      });
}

LaunchAudit::LaunchAudit(std::span<const Tensor> tensors, std::span<const Descriptor> descriptors, const Split& split)
    : tensors_(tensors) {
  if (owners_used > UINT32_MAX - 2 * kOwnersPerLaunch) {
    shadow_pool = {};
    owners_used = 0;
  }
  first_owner_ = owners_used += kOwnersPerLaunch;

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

Marks* LaunchAudit::shadow(int number) {
  if (Marks* made = shadows_[number].load(std::memory_order_acquire)) [[likely]]
    return made;
  const std::lock_guard lock(mutex_);
  std::vector<Marks>& pooled = shadow_pool[number];
  pooled.resize(std::max<std::size_t>(pooled.size(), places_[number].elements / kElementsPerMark + 1));
  return shadows_[number] = pooled.data();
}

void LaunchAudit::report_shared_elements() {
  // Only marks that some core set aside can have two writers.
  std::map<Marks*, std::map<int, CoreAudit::Aside>> contested;
  for (const CoreAudit& core : cores_) {
    for (const auto& [shared, aside] : core.asides_)
      contested[shared][static_cast<int>(core.owner_ - first_owner_)] = aside;
  }
  std::set<std::pair<std::uintptr_t, std::uintptr_t>> reported;
  for (auto& [shared, writers] : contested) {
    writers[static_cast<int>(shared->owner - first_owner_)].marks = *shared;
    for (auto later = writers.begin(); later != writers.end(); ++later) {
      for (auto earlier = writers.begin(); earlier != later; ++earlier) {
        const auto& [a, b] = std::tie(earlier->second, later->second);
        const std::uint64_t both = (a.marks.stored & (b.marks.stored | b.combined)) | (a.combined & b.marks.stored);
        if (both == 0 || !reported.insert({+a.marks.caller, +b.marks.caller}).second) continue;
        int tensor = 0;
        while (shadows_[tensor] == nullptr || shared < shadows_[tensor] ||
               shared >= shadows_[tensor] + shadow_pool[tensor].size())
          ++tensor;
        device::report({
            .kind = FindingKind::kRace,
            .text = fmt::format("two index-space members write element {} of tensor {}",
                                (shared - shadows_[tensor]) * kElementsPerMark + std::countr_zero(both), tensor),
            .site = device::site_at(b.marks.caller),
            .place = describe(cores_[later->first].box_),
            .notes = {{describe(cores_[earlier->first].box_) + " write it here", device::site_at(a.marks.caller)}},
            .fix = "give each element to one member, or combine them with a read-modify-write store",
        });
      }
    }
  }
}

}  // namespace tilehost::tpc
