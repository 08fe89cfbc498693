// Scalar accesses that one place in a kernel makes again and again, with no other event of its core between them.
//
// Within bytes that no unfinished work touches, such an access cannot race with its own core. So it only leaves a mark,
// and the marks enter the history together, as the scalar accesses between two events share a time anyway.
#pragma once

#include <cstdint>
#include <vector>

#include "tilehost/check/tracker.hpp"
#include "tilehost/check/zeroed.hpp"
#include "tilehost/device/scalar_journal.hpp"

namespace tilehost::check {

class Streak {
 public:
  using Permit = device::ScalarJournal::Permit;

  // Lets the permit admit the aligned places in `quiet`. That holds the access, whose size is a power of two.
  void begin(Permit& permit, const Access& access, ByteRange quiet);
  // Its permit keeps its key, and admits no more accesses.
  void shut() { permit_->offsets = 0; }
  void end() { *permit_ = {}; }

  Slot& slot() const { return *slot_; }
  Memory& memory() const { return *memory_; }
  std::int64_t bytes() const { return std::int64_t{1} << shift_; }

  void mark(Address address) {
    const std::uint64_t place = static_cast<std::uint64_t>(address - first_) >> shift_;
    std::uint64_t& word = marks_[place / 64];
    if (word == 0) [[unlikely]] {
      note_word(place / 64);
    }
    word |= std::uint64_t{1} << place % 64;
  }

  // Stores that fill unwritten bytes in order make them valid together, as part of a cell takes far longer than all.
  void note_first_store(Address address) {
    if (address != filled_.end) [[unlikely]] {
      validate_filled();
      filled_.begin = address;
    }
    filled_.end = address + bytes();
  }
  void validate_filled();

  void record_marks(Tracker& tracker, Stamp stamp, const Remote& remote);

 private:
  void note_word(std::size_t word);

  Permit* permit_ = nullptr;
  Address first_ = 0;
  int shift_ = 0;
  Slot* slot_ = nullptr;
  Memory* memory_ = nullptr;
  ByteRange filled_;
  Zeroed<std::uint64_t> marks_;  // Only the pages with marks are ever touched.
  std::size_t word_count_ = 0;
  std::vector<std::size_t> marked_words_;
};

}  // namespace tilehost::check
