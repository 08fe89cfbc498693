#include "tilehost/check/slots.hpp"

#include "tilehost/device/core.hpp"
#include "tilehost/device/overtaking.hpp"

namespace tilehost::check {
namespace {

using device::Pipe;
using device::Use;

std::size_t lane_of(Pipe pipe, Use use, Route route) {
  if (pipe != Pipe::kScalar) return index_of(pipe);
  // A line is written back before the scalar pipe goes on.
  return writes(use) && route <= Route::kCached ? kStoreLane : kLoadLane;
}

ListSet rivals_of(const device::Chip& chip, const device::Traits& traits, Use use) {
  const Pipe pipe = traits.pipe;
  // The core's own write-backs are judged while their lines are dirty.
  ListSet lists = (writes(use) ? kAllLists : kWriteLists) & ~(1U << list_of(kLoadLane, Use::kWrite));
  if (use == Use::kAtomic) lists &= ~(1U << list_of(index_of(pipe), use));
  const bool overtakes = (traits.interlock.follows & device::kOvertakes) != 0;
  if ((chip.ordered_pipes & bit_of(pipe)) != 0 && !overtakes) lists &= ~lists_of_lane(index_of(pipe));
  return pipe == Pipe::kScalar ? lists & ~lists_of_lane(kLoadLane) : lists;
}

}  // namespace

Slots::Entry& Slots::find_slowly(const device::Traits& traits, const device::Operand& operand, std::size_t number,
                                 Route route, device::Site site) {
  const Key key = {traits, operand, route, site};
  const engine::View& view = operand.view;
  std::uint64_t hash = mix(mix(address_of(key.name), key.statement), number);
  if (view.masked) hash = mix(mix(hash, view.mask.low), view.mask.high);
  for (const engine::Axis& axis : std::span(view.axes, view.rank)) {
    hash = mix(mix(hash, axis.extent), axis.stride);
  }
  for (auto [entry, end] = entries_.equal_range(hash); entry != end; ++entry) {
    if (entry->second.number != number || !entry->second.matches(key, view)) continue;
    entry->second.slot.base = Slot::kNowhere;  // Its instruction's other operands may have changed.
    return entry->second;
  }

  const Use use = operand.use;
  const auto lane = static_cast<std::uint8_t>(lane_of(traits.pipe, use, route));
  Source source = {Footprint(view),
                   traits.name,
                   &core_,
                   site,
                   static_cast<std::uint32_t>(entries_.size()),
                   traits.pipe,
                   use,
                   route,
                   operand.sparse,
                   traits.interlock,
                   lane,
                   static_cast<std::uint8_t>(list_of(lane, use))};
  const bool is_scratch = source.is_scratch();
  const Address alignment = operand.alignment != 0 ? operand.alignment : core_.chip().buffer(operand.space).alignment;
  Slot slot = {std::move(source), rivals_of(core_.chip(), traits, use), alignment - 1,
               use != Use::kWrite && !is_scratch, writes(use) && !is_scratch};
  return entries_.emplace(hash, Entry{std::move(slot), key, number, view})->second;
}

}  // namespace tilehost::check
