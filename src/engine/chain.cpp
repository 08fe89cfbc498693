#include "tilehost/engine/chain.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "tilehost/engine/lane_runs.hpp"

namespace tilehost::engine {
namespace {

constexpr std::int64_t kStripElements = 2048;

}  // namespace

bool Chain::will_write(Bounds bounds) const {
  return std::ranges::any_of(std::span(regions_).first(region_count_),
                             [=](const Region& region) { return region.is_written && region.bounds.meets(bounds); });
}

inline bool Chain::claim(Region region) {
  bool is_new = true;
  for (Region& earlier : std::span(regions_).first(region_count_)) {
    if (earlier.bounds == region.bounds) {
      earlier.is_written |= region.is_written;
      is_new = false;
    } else if (earlier.bounds.meets(region.bounds) && (earlier.is_written || region.is_written)) {
      return false;
    }
  }
  if (is_new) regions_[region_count_++] = region;
  return true;
}

// False if bytes that are written lie over another operand other than exactly.
inline bool Chain::claim(const MapPlan& plan, std::byte* out, const std::byte* const (&inputs)[3]) {
  for (int input = 0; input < plan.input_count; ++input) {
    auto* const first = const_cast<std::byte*>(inputs[input]);
    const std::int64_t size = plan.sizes[input + 1];
    if (size == 0 ? will_write({first, first + plan.sizes[0]}) : !claim({{first, first + elements_ * size}, false})) {
      return false;
    }
  }
  return claim({{out, out + plan.bytes}, true});
}

void Chain::add(const MapPlan& plan, std::byte* out, const std::byte* const (&inputs)[3]) {
  const std::int64_t elements = quotient(plan.bytes, plan.sizes[0]);
  if (elements != elements_ || link_count_ == kMostLinks) finish();
  elements_ = elements;
  if (!claim(plan, out, inputs)) {
    finish();
    claim(plan, out, inputs);
  }
  Link& link = links_[link_count_++];
  link.run = plan.run;
  link.sizes = plan.sizes;
  link.out = out;
  for (int input = 0; input < 3; ++input) {
    link.inputs[input] = inputs[input];
    if (input >= plan.input_count || plan.sizes[input + 1] != 0) continue;
    plan.sizes[0] == 4 ? std::memcpy(&link.scalars[input], inputs[input], 4)
                       : std::memcpy(&link.scalars[input], inputs[input], 2);
    link.inputs[input] = reinterpret_cast<const std::byte*>(&link.scalars[input]);
  }
}

void Chain::finish(std::byte* stream) {
  const std::span links = std::span(links_).first(link_count_);
  const std::int64_t strip = links.size() == 1 ? elements_ : kStripElements;
  clear();
  if (links.empty()) return;
  MapPlan plan;
  for (std::int64_t at = 0; at < elements_; at += strip) {
    for (const Link& link : links) {
      const auto input = [&](int number) { return link.inputs[number] + at * link.sizes[number + 1]; };
      const std::int64_t offset = at * link.sizes[0];
      plan.bytes = std::min(strip, elements_ - at) * link.sizes[0];
      link.run(link.out + offset, input(0), input(1), input(2),
               stream != nullptr && &link == &links.back() ? stream + offset : nullptr, plan);
    }
  }
}

}  // namespace tilehost::engine
