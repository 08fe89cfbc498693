#include "tilehost/check/streak.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace tilehost::check {

void Streak::begin(Permit& permit, const Access& access, ByteRange quiet) {
  permit_ = &permit;
  slot_ = access.slot;
  memory_ = &access.memory();
  shift_ = std::countr_zero<std::uint64_t>(access.span().size());
  first_ = (quiet.begin + bytes() - 1) & -bytes();
  const std::size_t places = std::max<std::int64_t>(quiet.end - first_, 0) >> shift_;
  permit.holder = this;
  permit.first = first_;
  permit.offsets = places << shift_;
  permit.misalignment = bytes() - 1;
  // An abandoned launch leaves these.
  filled_ = {};
  for (const std::size_t word : marked_words_) marks_[word] = 0;
  marked_words_.clear();
  if (const std::size_t words = places / 64 + 1; words > word_count_) {
    marks_ = make_zeroed<std::uint64_t>(words);
    word_count_ = words;
  }
}

void Streak::validate_filled() {
  if (filled_.size() > 0) memory_->shadow.fill(std::exchange(filled_, {}), kValid);
}

void Streak::note_word(std::size_t word) { marked_words_.push_back(word); }

void Streak::record_marks(Tracker& tracker, Stamp stamp, const Remote& remote) {
  if (!std::is_sorted(marked_words_.begin(), marked_words_.end()))
    std::sort(marked_words_.begin(), marked_words_.end());
  ByteRange places;
  std::uint64_t holes = 0;
  const auto record = [&] {
    const Access first = {slot_, first_ + (places.begin << shift_), nullptr};
    if (places.size() == 1) tracker.record(first, stamp, remote, 0);
    if (places.size() > 1) tracker.record_series(first, bytes(), places.size(), stamp, remote, 0, holes);
  };
  const auto add = [&](ByteRange next, std::uint64_t next_holes) {
    if (next.begin != places.end || next_holes != holes || places.size() >= INT32_MAX) {
      record();
      places.begin = next.begin;
      holes = next_holes;
    }
    places.end = next.end;
  };
  for (const std::size_t word : marked_words_) {
    const auto first = static_cast<std::int64_t>(word) * Pattern::kPeriod;
    const std::uint64_t marks = std::exchange(marks_[word], 0);
    is_one_run(marks) ? for_each_run(first, marks, [&](ByteRange run) { add(run, 0); })
                      : add({first, first + Pattern::kPeriod}, ~marks);
  }
  record();
  marked_words_.clear();
}

}  // namespace tilehost::check
