// Seeded random instruction streams for several cores, which never deadlock.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "fixture.hpp"

namespace tilehost::check {

using device::Pipe;
using device::Use;

struct Reach {
  engine::View view;
  int memory;  // The core whose unified buffer it is, or kGlobalMemory.
  Use use;
  std::int64_t offset;
  std::int64_t step;  // For each round of the loop...
  int period;         // ...until it starts again.

  std::int64_t offset_in(int round) const { return offset + round % period * step; }
};
inline constexpr int kGlobalMemory = -1;
inline constexpr int kMemoryBytes = 8192;

struct Op {
  enum class Kind { kInstruction, kScalar, kSet, kWait, kBarrier, kFullBarrier, kSignal, kWaitSignal };

  Kind kind;
  Pipe pipe = Pipe::kScalar;
  device::Flag flag = {};
  device::Channel channel = {};
  std::string name = {};
  std::vector<Reach> reaches = {};
};

// Each core runs its body `rounds` times.
struct RandomProgram {
  device::Arch arch;
  device::BlockShape shape;
  int blocks;
  int rounds;
  std::vector<std::vector<Op>> bodies;

  explicit RandomProgram(unsigned seed) : dice_(seed) {
    arch = dice_.one_in(2) ? device::Arch::kA2A3 : device::Arch::kA5;
    // A long loop fills a history enough to have it compacted.
    const bool is_long = seed % 50 == 0;
    shape = {0, dice_.between(1, 2)};
    blocks = is_long ? 1 : dice_.between(1, 3);
    rounds = is_long ? 150 : dice_.one_in(2) ? 1 : dice_.between(2, 7);
    bodies.resize(shape.vector * blocks);
    const int synchrony = dice_.between(2, 8);
    for (int left = std::ssize(bodies) * (is_long ? 16 : dice_.between(5, 40)); left > 0; --left) {
      const int core = dice_.below(std::ssize(bodies));
      dice_.below(10) < synchrony ? add_synchronization(core) : add_access(core);
    }
    while (!owed_.empty()) pay(0);
  }

 private:
  using Kind = Op::Kind;

  Pipe roll_pipe() { return std::array{Pipe::kVector, Pipe::kMte2, Pipe::kMte3, Pipe::kScalar}[dice_.below(4)]; }

  Reach roll_reach(int memory, Use use) {
    return {random_view(dice_), memory, use, 1024 + dice_.below(48) * 8, dice_.between(-4, 8) * 16,
            dice_.between(1, 7)};
  }

  void add_access(int core) {
    const Pipe pipe = roll_pipe();
    if (pipe == Pipe::kScalar && !dice_.one_in(4)) {
      Reach reach = roll_reach(core, dice_.one_in(2) ? Use::kRead : Use::kWrite);
      reach.view = engine::View::dense(nullptr, engine::DType::kU64, 1);
      return bodies[core].push_back({.kind = Kind::kScalar, .name = "scalar", .reaches = {reach}});
    }
    Op op = {.kind = Kind::kInstruction, .pipe = pipe, .name = "op" + std::to_string(named_++)};
    for (int operand = dice_.between(1, 3); operand > 0; --operand) {
      const int sibling = core - core % shape.vector + dice_.below(shape.vector);
      const int memory = dice_.one_in(2) ? kGlobalMemory : dice_.one_in(4) ? sibling : core;
      constexpr Use kUses[] = {Use::kRead,  Use::kRead,   Use::kRead,  Use::kWrite,
                               Use::kWrite, Use::kUpdate, Use::kAtomic};
      op.reaches.push_back(roll_reach(memory, kUses[dice_.below(std::size(kUses))]));
    }
    bodies[core].push_back(op);
  }

  // Every wait comes after its set in one order common to all cores, so none can wait for ever.
  void add_synchronization(int core) {
    std::vector<Op>& body = bodies[core];
    const int choice = dice_.below(20);
    const device::Flag flag = {roll_pipe(), roll_pipe(), static_cast<std::uint8_t>(dice_.below(2))};
    const Op set = {.kind = Kind::kSet, .pipe = flag.from, .flag = flag};
    const Op wait = {.kind = Kind::kWait, .pipe = flag.to, .flag = flag};
    if (choice < 8 && !owed_.empty()) {
      pay(dice_.below(std::ssize(owed_)));
    } else if (choice < 13 && flag.from != flag.to) {
      body.push_back(set);
      owed_.emplace_back(core, wait);
    } else if (choice == 13 && flag.from != flag.to && flag.to != Pipe::kScalar) {
      // Except here, where a pipe stalls while the core goes on to the set.
      body.push_back(wait);
      for (int between = dice_.below(4); between > 0; --between) add_access(core);
      body.push_back(set);
    } else if (choice < 16) {
      body.push_back(
          {.kind = choice == 14 && dice_.one_in(2) ? Kind::kFullBarrier : Kind::kBarrier, .pipe = flag.from});
    } else {
      add_signal();
    }
  }

  void add_signal() {
    if (signals_ == device::kSignalFlags) return;
    const auto roll_cores = [&] {
      const int first = dice_.below(std::ssize(bodies));
      return device::CoreRange{first, dice_.between(1, std::ssize(bodies) - first)};
    };
    const device::Channel channel = {roll_cores(), roll_cores(), signals_++};
    for (int sender = 0; sender < channel.senders.count; ++sender) {
      bodies[channel.senders.first + sender].push_back(
          {.kind = Kind::kSignal, .pipe = roll_pipe(), .channel = channel});
    }
    for (int receiver = 0; receiver < channel.receivers.count; ++receiver) {
      owed_.emplace_back(channel.receivers.first + receiver,
                         Op{.kind = Kind::kWaitSignal, .pipe = roll_pipe(), .channel = channel});
    }
  }

  void pay(int debt) {
    bodies[owed_[debt].first].push_back(owed_[debt].second);
    owed_.erase(owed_.begin() + debt);
  }

  Dice dice_;
  int named_ = 0;
  int signals_ = 0;
  std::vector<std::pair<int, Op>> owed_;
};

}  // namespace tilehost::check
