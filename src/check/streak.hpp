// Scalar accesses that one place in a kernel makes again and again, with no other event of its core between them.
//
// Within bytes that no unfinished work touches, such an access cannot race with its own core. So it only leaves a mark,
// and the marks enter the history together, as the scalar accesses between two events share a time anyway.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "tilehost/check/tracker.hpp"
#include "tilehost/check/zeroed.hpp"

namespace tilehost::check {

class Streak {
 public:
  // `quiet` holds the access, whose size is a power of two.
  void begin(std::uint64_t key, const Access& access, ByteRange quiet);
  // It keeps its key, and takes no more accesses.
  void shut() { places_ = 0; }
  void end() { key_ = places_ = 0; }

  std::uint64_t key() const { return key_; }
  Slot& slot() const { return *slot_; }
  Memory& memory() const { return *memory_; }
  std::int64_t bytes() const { return std::int64_t{1} << shift_; }

  // Which of its aligned places this is; `places()` or more if none.
  std::uint64_t place_of(Address address) const { return std::rotr<std::uint64_t>(address - first_, shift_); }
  std::uint64_t places() const { return places_; }

  void mark(std::uint64_t place) {
    std::uint64_t& word = marks_[place / 64];
    if (word == 0) [[unlikely]] {
      note_word(place / 64);
    }
    word |= std::uint64_t{1} << place % 64;
  }

  void record_marks(Tracker& tracker, Stamp stamp, const Remote& remote);

 private:
  void note_word(std::size_t word);

  std::uint64_t key_ = 0;
  Address first_ = 0;
  std::uint64_t places_ = 0;
  int shift_ = 0;
  Slot* slot_ = nullptr;
  Memory* memory_ = nullptr;
  Zeroed<std::uint64_t> marks_;  // Only the pages with marks are ever touched.
  std::size_t word_count_ = 0;
  std::vector<std::size_t> marked_words_;
};

}  // namespace tilehost::check
