#include "tilehost/check/validity/origins.hpp"

#include <fmt/core.h>

namespace tilehost::check {

device::Note Origin::note() const {
  switch (kind) {
    case Kind::kUnwritten:
      return {fmt::format("the data comes from {}, which {} reads here before anything has written them", bytes, name),
              site};
    case Kind::kScratch:
      return {fmt::format("the data comes from {}, which {} uses here as scratch", bytes, name), site};
    case Kind::kHiddenScratch:
      return {fmt::format("{} uses {} as hidden scratch here", name, bytes), site};
    default:
      return {"too many places give uninitialized data to tell which this is"};
  }
}

Tag Origins::tag_for(Origin::Kind kind, const char* name, device::Site site, const Memory& memory, ByteRange bytes) {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(origins_.begin(), origins_.end(), [&](const Origin& origin) {
    return origin.site == site && origin.name == name && origin.kind == kind && origin.buffer == memory.name;
  });
  if (found != origins_.end()) return kFirstCarried + (found - origins_.begin());
  if (origins_.size() == kOriginCount) return kFirstCarried;
  origins_.push_back({kind, name, site, memory.name, memory.describe(bytes)});
  return kFirstCarried + origins_.size() - 1;
}

Origin Origins::origin_of(Tag tag) {
  const std::lock_guard lock(mutex_);
  return origins_.at((tag - kFirstCarried) % kOriginCount);
}

}  // namespace tilehost::check
