// All that is known of one on-chip buffer, or of one allocation in global memory.
#pragma once

#include <string>
#include <vector>

#include "tilehost/check/order/bulletin.hpp"
#include "tilehost/check/race/history.hpp"
#include "tilehost/check/race/unfinished_work.hpp"
#include "tilehost/check/validity/shadow.hpp"
#include "tilehost/device/global_memory.hpp"

namespace tilehost::check {

struct Memory {
  Memory(const char* name, ByteRange bytes) : name(name), bytes(bytes), shadow(bytes, false) {}
  explicit Memory(const device::Allocation& of);

  // "bytes [0, 64) of UB".
  std::string describe(ByteRange range) const;
  // Says which allocation it is.
  void add_note(device::Finding& finding) const;

  const char* name = nullptr;
  const device::Allocation* allocation = nullptr;  // Null on chip.
  ByteRange bytes;                                 // Without an allocation's padding.
  // Of the cores that have touched it in this launch. An allocation gets them only when the launch is over.
  std::vector<const History*> histories;
  Shadow shadow;
  Bulletin bulletin;
  UnfinishedWork unfinished;
};

}  // namespace tilehost::check
