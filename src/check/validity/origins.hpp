// Where uninitialized data came from. Any thread may call it.
#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "tilehost/check/memory.hpp"
#include "tilehost/device/finding.hpp"

namespace tilehost::check {

// Each origin has two tags: one for its bytes as they were, and a higher one for anything computed from them. So the
// worse of two tags is the greater.
inline constexpr Tag kFirstCarried = 2;
inline constexpr Tag kOriginCount = 126;
inline constexpr Tag kFirstComputed = kFirstCarried + kOriginCount;

constexpr bool is_computed(Tag tag) { return tag >= kFirstComputed; }
constexpr Tag as_computed(Tag tag) { return tag < kFirstCarried || is_computed(tag) ? tag : tag + kOriginCount; }

// Ends "bytes ..., which".
constexpr const char* describe_state(Tag tag) {
  if (tag == kUnwritten) return "nothing has written";
  return is_computed(tag) ? "were computed from uninitialized data" : "hold uninitialized data";
}

struct Origin {
  enum class Kind : std::uint8_t { kUnknown, kUnwritten, kScratch, kHiddenScratch };

  Kind kind = Kind::kUnknown;
  const char* name = nullptr;
  device::Site site = device::Site::kUnknown;
  const char* buffer = nullptr;
  std::string bytes = {};  // At the first occasion.

  device::Note note() const;
};

class Origins {
 public:
  Tag tag_for(Origin::Kind kind, const char* name, device::Site site, const Memory& memory, ByteRange bytes);
  Origin origin_of(Tag tag);

  bool is_crowded() const { return origins_.size() > kOriginCount / 2; }
  // For when no shadow holds a tag.
  void clear() { origins_.resize(1); }

 private:
  std::mutex mutex_;
  std::vector<Origin> origins_{1};  // The first stands for all that find no room.
};

}  // namespace tilehost::check
