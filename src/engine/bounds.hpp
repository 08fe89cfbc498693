// A range of addresses.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tilehost::engine {

// Both null if it is empty.
struct Bounds {
  std::byte* first;
  std::byte* end;

  std::int64_t size() const { return end - first; }
  bool meets(Bounds other) const { return first < other.end && other.first < end; }
  bool holds(Bounds other) const { return first <= other.first && other.end <= end; }
  friend bool operator==(const Bounds&, const Bounds&) = default;
};

}  // namespace tilehost::engine
