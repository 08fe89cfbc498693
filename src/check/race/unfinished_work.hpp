// The launches and copies that have touched one allocation, and that the host has not waited for.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "tilehost/check/findings.hpp"
#include "tilehost/check/geometry/footprint.hpp"
#include "tilehost/device/instruction.hpp"
#include "tilehost/device/stream.hpp"

namespace tilehost::check {

struct Memory;

struct Touch {
  Pattern pattern;
  const char* name;
  device::Site site;
  device::Use use;
  bool sparse = false;
  friend bool operator==(const Touch&, const Touch&) = default;
};

struct Work {
  device::Ticket ticket;
  std::vector<Touch> touches;
  const char* kernel = nullptr;  // Null for a host call.
  device::Site launch = device::Site::kUnknown;
};

class UnfinishedWork {
 public:
  // Reports the races of `work` with whatever `after` does not cover, then remembers it.
  void add(Work work, const device::StreamClock& after, const Memory& memory, Findings& findings);

 private:
  struct Stream {
    std::deque<Work> works;
    // Bounds of them all, so that streams that keep apart never look at each other's work.
    ByteRange read;
    ByteRange written;

    bool may_race_with(const Work& work) const;
    void append(Work work);
  };

  std::map<device::StreamId, Stream> streams_;
};

}  // namespace tilehost::check
