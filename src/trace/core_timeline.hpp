// Gives one core's events the times that they would have if its pipes ran side by side.
#pragma once

#include <array>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <tuple>
#include <vector>

#include "tilehost/device/observer.hpp"
#include "tilehost/trace/trace_file.hpp"

namespace tilehost::trace {

// A set or a signal that a wait may follow.
struct Release {
  Time done;
  std::optional<Point> drawn;  // Where its arrow starts.
};

// The signals of one launch. Cores on any thread use it.
struct Signals {
  std::mutex mutex;
  std::map<std::pair<int, std::uint64_t>, Release> sent;
};

class CoreTimeline final : public device::CoreObserver {
 public:
  // It keeps the first `room` slices and arrows.
  CoreTimeline(const device::Core& core, Signals& signals, Time start, std::size_t room);

  // Any thread may call these three. `write` adds what is new, and returns how many events that was.
  std::size_t write(TraceFile& file);
  std::optional<Point> latest_at(device::Site site);
  Time end();

  Point frontier() { return point(Point::kBlocks, end()); }
  bool is_cut_short() const { return is_cut_short_; }

  void on_block_begin() override;
  void on_block_end() override;
  void on_queued(device::Pipe pipe) override;
  void on_instruction(const device::Instruction& instruction, const device::Allocation* const* allocations,
                      device::Site site) override;
  void on_scalar(const device::ScalarAccess& access, device::Site site) override;
  void on_set_flag(device::Flag flag, device::Site site) override;
  void on_wait_flag(device::Flag flag, device::Site site) override;
  void on_barrier(device::Pipe pipe, device::Site site) override;
  void on_full_barrier(device::Site site) override;
  void on_signal(device::Pipe pipe, const device::Channel& channel, device::SignalId id, device::Site site) override;
  void on_wait_signal(device::Pipe pipe, int flag, std::span<const device::SignalId> signals,
                      device::Site site) override;

 private:
  struct Access {
    const std::byte* first;
    const std::byte* end;
    bool writes;
    std::uint8_t interlock = 0;
    Time done = 0;
  };

  Time& clock_of(device::Pipe pipe) { return clocks_[device::index_of(pipe)]; }
  Time issue();
  Time take_turn(device::Pipe pipe);
  Time drain();
  Time after_conflicts(const Access& access, device::Interlock interlock) const;
  Point point(int row, Time time) const { return {kind_, number_, row, time}; }
  bool has_room();
  bool add(Slice slice);
  Release synchronize(device::Pipe pipe, std::string name, device::Site site, std::span<const Release> awaited = {});

  const device::Core& core_;
  device::CoreKind kind_;
  int number_;
  Signals& signals_;
  std::array<Time, device::kPipeCount> clocks_;              // When each pipe is free.
  std::array<std::deque<Time>, device::kPipeCount> queued_;  // When its waiting work was issued.
  std::map<std::tuple<device::Pipe, device::Pipe, int>, std::deque<Release>> flags_;
  std::deque<Access> interlocked_;  // The latest accesses that an interlock may follow.
  Time block_start_;

  std::mutex mutex_;  // For the rest.
  std::size_t room_;
  bool is_cut_short_ = false;
  Time end_;
  std::vector<Slice> slices_;
  std::size_t written_ = 0;
  std::vector<Arrow> arrows_;
};

}  // namespace tilehost::trace
