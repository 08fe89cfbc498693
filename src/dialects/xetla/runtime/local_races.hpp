// Finds races on one work-group's shared local memory, to the byte.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "tilehost/device/site.hpp"
#include "tilehost/dialects/xetla/runtime/services.hpp"

namespace tilehost::xetla {

// For each sub-group, the last of its epochs that barriers order before now. An epoch ends at each arrival.
using Clock = std::array<std::uint32_t, kMaxSubGroups>;

struct LocalAccess {
  int sub_group;
  std::uint32_t epoch;
  bool writes;
  device::Site site;

  friend bool operator==(const LocalAccess&, const LocalAccess&) = default;
};

class LocalRaces {
 public:
  struct Race {
    LocalAccess earlier;
    std::uint32_t offset;
  };

  void forget();
  // Records the access, and returns a conflicting one that `clock` does not order before it.
  std::optional<Race> record(const LocalAccess& access, const Clock& clock, std::uint32_t offset, std::uint32_t bytes);

 private:
  static constexpr std::uint32_t kLineBytes = 64;

  struct Entry {
    LocalAccess access;
    std::uint64_t bytes;  // Those of the line that no later access stands in for.
  };

  // A read meets only the writes, however many sub-groups have read before it.
  struct Line {
    std::vector<Entry> writes;
    std::vector<Entry> reads;
  };

  static void add_read(std::vector<Entry>& reads, const Entry& read);

  std::vector<Line> lines_;
  std::uint32_t lines_in_use_ = 0;
};

}  // namespace tilehost::xetla
