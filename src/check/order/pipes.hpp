// What each pipe of one core knows to be finished, and what it inherits from the scalar pipe that issues its work.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "tilehost/check/order/clock.hpp"

namespace tilehost::check {

class Pipes {
 public:
  using Pipe = device::Pipe;

  void reset();

  // Starts the pipe's next event, and returns what precedes it.
  Knowledge& enter(Pipe pipe) {
    serial_ = ++issued_;
    if (versions_[index_of(pipe)] != version_) [[unlikely]] {
      catch_up(pipe);
    }
    return known_[index_of(pipe)];
  }
  // The place in program order of the event last entered.
  std::uint64_t serial() const { return serial_; }
  // Whether that event waited in a queue while the program went on to issue this work.
  bool was_overtaken_by(std::size_t lane, Stamp stamp) const {
    return serial_ != issued_ && stamp > issued_before_[lane];
  }

  void queue(Pipe pipe);

  // A stamp for new work. Scalar accesses share one until anything could tell them apart.
  Stamp tick(Pipe pipe) {
    if (pipe != Pipe::kScalar) {
      const Stamp stamp = latest_[index_of(pipe)] + 1;
      latest_.raise(index_of(pipe), stamp);
      return stamp;
    }
    if (!scalar_stamp_open_) {
      scalar_stamp_open_ = true;
      ++version_;
      latest_.raise(kStoreLane, ++scalar_stamp_);
      latest_.raise(kLoadLane, scalar_stamp_);
    }
    return scalar_stamp_;
  }
  // A bit for each lane with work that `known` does not cover.
  unsigned unfinished_lanes(const Knowledge& known) const { return known.local.behind(latest_); }
  void close_scalar_stamp() {
    scalar_stamp_open_ = false;
    scalar().local.raise(kLoadLane, scalar_stamp_);
  }
  // The stamp that covers all of the pipe's work so far, and none to come.
  Stamp seal(Pipe pipe) {
    if (pipe == Pipe::kScalar) close_scalar_stamp();
    return latest_[index_of(pipe)];
  }

  const Knowledge& known(Pipe pipe) const { return known_[index_of(pipe)]; }
  Knowledge& scalar() { return known_[kStoreLane]; }
  // Call after adding to what a pipe knows.
  void learned(Pipe pipe) {
    if (pipe != Pipe::kScalar) return;
    ++version_;
    scalar_offer_stands_ = false;
  }
  // Changes whenever the scalar pipe's knowledge or stamp does.
  std::uint64_t version() const { return version_; }

  void barrier(Pipe pipe) {
    Knowledge& known = enter(pipe);
    if (pipe != Pipe::kScalar) known.local.raise(index_of(pipe), latest_[index_of(pipe)]);
  }
  void full_barrier();

  // Notes what preceded work that an interlock may later wait for.
  void offer_interlock(Pipe pipe, Stamp stamp) {
    if (pipe != Pipe::kScalar) return keep_offer(pipe, stamp);
    close_scalar_stamp();
    offer_open_interlock(stamp);
  }
  // The same for a scalar access whose stamp later ones may share, until `close_offered_stamp`.
  void offer_open_interlock(Stamp stamp) {
    offered_stamp_ = stamp;
    if (!std::exchange(scalar_offer_stands_, true)) keep_offer(Pipe::kScalar, stamp);
  }
  void close_offered_stamp() {
    if (scalar_stamp_open_ && offered_stamp_ == scalar_stamp_) close_scalar_stamp();
  }
  void follow_interlock(Pipe pipe, std::size_t lane, Stamp stamp);

 private:
  struct Issue {
    Knowledge known;
    Clock issued_before;
    std::uint64_t serial;
  };
  struct Offer {
    Stamp stamp;
    Knowledge known;
  };

  // An interlock nearly always waits for recent work. For older work it orders that work's own lane alone.
  struct Offers {
    static constexpr std::size_t kKept = 64;

    std::size_t count = 0;
    std::vector<Offer> ring;  // Made at the first.
  };

  void catch_up(Pipe pipe);
  void keep_offer(Pipe pipe, Stamp stamp);

  std::uint64_t version_ = 1;
  std::uint64_t issued_ = 0;
  std::uint64_t serial_ = 0;
  bool scalar_stamp_open_ = false;
  bool scalar_offer_stands_ = false;  // The scalar pipe has learned nothing since its last.
  Stamp scalar_stamp_ = 0;
  Stamp offered_stamp_ = 0;
  Clock latest_;
  std::array<std::uint64_t, device::kPipeCount> versions_ = {};
  std::array<Knowledge, device::kPipeCount> known_;
  Clock issued_before_;
  std::array<std::deque<Issue>, device::kPipeCount> queues_;
  std::array<Offers, device::kPipeCount> offers_;
};

}  // namespace tilehost::check
