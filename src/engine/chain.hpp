// Runs planned operations on long runs together, a strip at a time.
//
// A kernel's tiles are sized for an on-chip buffer several times as large as the host's first-level cache, so a whole
// pass for each operation would fetch them all again. Every operation still stores all its results.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tilehost/engine/bounds.hpp"
#include "tilehost/engine/map_plan.hpp"

namespace tilehost::engine {

class Chain {
 public:
  // A few shorter operands nearly fit the cache as they are, and putting them off costs more than it saves.
  static constexpr std::int64_t kFewestBytes = 20 << 10;

  static bool takes(const MapPlan& plan) { return plan.bytes >= kFewestBytes && plan.sizes[0] != 0; }

  void clear() { link_count_ = region_count_ = 0; }
  bool will_write(Bounds bounds) const;

  // Puts off a call of a plan that it takes, whose output is each input or apart from it. Earlier ones are made first,
  // unless each element of this one depends on their elements of the same index alone.
  void add(const MapPlan& plan, std::byte* out, const std::byte* const (&inputs)[3]);
  // `stream` is for the last that was added.
  void finish(std::byte* stream = nullptr);

 private:
  struct Link {
    MapPlan::Run run;
    std::array<std::uint8_t, 4> sizes;
    std::byte* out;
    const std::byte* inputs[3];
    std::uint64_t scalars[3];
  };

  struct Region {
    Bounds bounds;
    bool is_written;
  };

  bool claim(const MapPlan& plan, std::byte* out, const std::byte* const (&inputs)[3]);
  bool claim(Region region);

  static constexpr std::size_t kMostLinks = 16;

  std::size_t link_count_ = 0;
  std::size_t region_count_ = 0;
  std::int64_t elements_ = 0;
  std::array<Region, 4 * kMostLinks> regions_;
  std::array<Link, kMostLinks> links_;
};

}  // namespace tilehost::engine
