// The checker's races against those of an explicit happens-before graph and explicit sets of bytes.
#include <bitset>
#include <map>
#include <set>

#include "random_program.hpp"

namespace tilehost::check {
namespace {

using Kind = Op::Kind;
using Races = std::set<std::pair<std::string, std::string>>;

// Three nodes for each operation that runs: it is issued, it starts, it ends.
class Oracle {
 public:
  explicit Oracle(const RandomProgram& program) : chip_(device::chip_of(program.arch)) {
    for (int core = 0; core < std::ssize(program.bodies); ++core) add_core(core, program);
    for (const auto& [key, waits] : waits_) {
      for (std::size_t nth = 0; nth < waits.size(); ++nth) {
        for (const auto& [sender, sets] : sets_[key]) before_[start(waits[nth])].push_back(end(sets.at(nth)));
      }
    }
  }

  Races races() {
    ancestors_.resize(before_.size());
    Races races;
    for (const Touch& one : touches_) {
      for (const Touch& other : touches_) {
        if (one.event >= other.event || one.memory != other.memory) continue;
        if ((!writes(one.use) && !writes(other.use)) || (one.use == Use::kAtomic && other.use == Use::kAtomic))
          continue;
        if (is_ordered(one, other) || (one.bytes & other.bytes).none()) continue;
        races.insert(std::minmax(events_[one.event].op->name, events_[other.event].op->name));
      }
    }
    return races;
  }

 private:
  struct Event {
    int core;
    const Op* op;
  };
  struct Touch {
    int event;
    int memory;
    Use use;
    std::bitset<kMemoryBytes / 2> bytes;
  };
  using Key = std::pair<int, int>;  // The waiting core, and a number for the flag.

  static int issue(int event) { return 3 * event; }
  static int start(int event) { return 3 * event + 1; }
  static int end(int event) { return 3 * event + 2; }
  static int number_of(device::Flag flag) { return 100 * (index_of(flag.from) + 1) + 10 * index_of(flag.to) + flag.id; }

  void add_core(int core, const RandomProgram& program) {
    const int first = std::ssize(events_);
    for (int round = 0; round < program.rounds; ++round) {
      for (const Op& op : program.bodies[core]) {
        const int event = std::ssize(events_);
        events_.push_back({core, &op});
        before_.insert(before_.end(), {{}, {issue(event)}, {start(event)}});
        add_program_order(first, event);
        add_pairing(event);
        for (const Reach& reach : op.reaches) {
          Touch& touch = touches_.emplace_back(Touch{event, reach.memory, reach.use, {}});
          for (const std::int64_t offset : offsets_of(reach.view)) touch.bytes.set(reach.offset_in(round) + offset);
        }
      }
    }
  }

  void add_program_order(int first, int event) {
    const Op& op = *events_[event].op;
    const bool drains_pipe =
        op.kind == Kind::kSet || op.kind == Kind::kSignal || (op.kind == Kind::kBarrier && op.pipe != Pipe::kScalar);
    const bool in_order = (chip_.ordered_pipes & bit_of(op.pipe)) != 0 && op.pipe != Pipe::kScalar;
    if (event > first) before_[issue(event)].push_back(issue(event - 1));
    // Anything before the previous round's copy of this operation is reached through that.
    for (int earlier = event - 1; earlier >= first && (earlier + 1 == event || events_[earlier + 1].op != &op);
         --earlier) {
      const Op& old = *events_[earlier].op;
      const bool same_pipe = old.pipe == op.pipe && old.kind != Kind::kFullBarrier;
      if (op.kind == Kind::kFullBarrier || (same_pipe && drains_pipe)) before_[end(event)].push_back(end(earlier));
      if (same_pipe && op.kind != Kind::kFullBarrier)
        before_[start(event)].push_back(in_order || old.kind == Kind::kBarrier ? end(earlier) : start(earlier));
    }
    if (event == first) return;
    const Op& last = *events_[event - 1].op;
    const bool scalar_waited =
        last.pipe == Pipe::kScalar && (last.kind == Kind::kWait || last.kind == Kind::kWaitSignal);
    if (last.kind == Kind::kFullBarrier || scalar_waited) before_[issue(event)].push_back(end(event - 1));
  }

  void add_pairing(int event) {
    const auto [core, op] = events_[event];
    if (op->kind == Kind::kSet) sets_[{core, number_of(op->flag)}][core].push_back(event);
    if (op->kind == Kind::kWait) waits_[{core, number_of(op->flag)}].push_back(event);
    if (op->kind == Kind::kWaitSignal) waits_[{core, op->channel.flag}].push_back(event);
    for (int receiver = 0; op->kind == Kind::kSignal && receiver < op->channel.receivers.count; ++receiver) {
      sets_[{op->channel.receivers.first + receiver, op->channel.flag}][core].push_back(event);
    }
  }

  const std::vector<bool>& ancestors_of(int node) {
    std::vector<bool>& seen = ancestors_[node];
    if (!seen.empty()) return seen;
    seen.resize(before_.size());
    for (std::vector<int> open = {node}; !open.empty();) {
      const int next = open.back();
      open.pop_back();
      for (const int earlier : before_[next]) {
        if (!seen[earlier]) open.push_back(earlier);
        seen[earlier] = true;
      }
    }
    return seen;
  }

  // The scalar pipe has read by the time it issues anything else.
  bool precedes(const Touch& one, const Touch& other) {
    const bool is_scalar_read = events_[one.event].op->pipe == Pipe::kScalar && !writes(one.use);
    return ancestors_of(start(other.event))[is_scalar_read ? issue(one.event) : end(one.event)];
  }

  bool is_ordered(const Touch& one, const Touch& other) {
    const Event& a = events_[one.event];
    const Event& b = events_[other.event];
    const bool both_scalar = a.core == b.core && a.op->pipe == Pipe::kScalar && b.op->pipe == Pipe::kScalar;
    return both_scalar || precedes(one, other) || precedes(other, one);
  }

  const device::Chip& chip_;
  std::vector<Event> events_;
  std::vector<Touch> touches_;
  std::vector<std::vector<int>> before_;
  std::vector<std::vector<bool>> ancestors_;
  std::map<Key, std::map<int, std::vector<int>>> sets_;
  std::map<Key, std::vector<int>> waits_;
};

void perform(const Op& op, int round, std::byte* global) {
  device::Core& core = device::Core::current();
  std::vector<device::Operand> operands;
  for (const Reach& reach : op.reaches) {
    const bool is_global = reach.memory == kGlobalMemory;
    device::Core* owner = is_global ? nullptr : &core.peer(reach.memory);
    operands.push_back({reach.view, is_global ? device::Space::kGlobal : device::Space::kUnified, reach.use, false, 1,
                        owner == &core ? nullptr : owner});
    operands.back().view.base =
        (is_global ? global : owner->address(device::Space::kUnified, 0)) + reach.offset_in(round);
  }
  switch (op.kind) {
    case Kind::kInstruction:
      return core.issue({op.name.c_str(), op.pipe, device::Dataflow::kGather, device::Overlap::kAny},
                        std::span<const device::Operand>(operands), [](const device::Operand* /*operands*/) {});
    case Kind::kScalar:
      return core.access_scalar(device::Space::kUnified, operands[0].view.base, 8, operands[0].use);
    case Kind::kSet:
      return core.set_flag(op.flag);
    case Kind::kWait:
      return core.wait_flag(op.flag);
    case Kind::kBarrier:
      return core.barrier(op.pipe);
    case Kind::kFullBarrier:
      return core.full_barrier();
    case Kind::kSignal:
      return core.signal(op.pipe, op.channel);
    case Kind::kWaitSignal:
      return core.wait_signal(op.pipe, op.channel.flag);
  }
}

Races checked_races(const RandomProgram& program, int threads) {
  const Session session(threads);
  const testing::DeviceArray<std::byte> global(kMemoryBytes);
  testing::launch(program.arch, program.shape, program.blocks, [&] {
    for (int round = 0; round < program.rounds; ++round) {
      for (const Op& op : program.bodies[device::Core::current().index()]) perform(op, round, global.data());
    }
  });
  Races races;
  const auto name_in = [](const std::string& text) { return text.substr(0, text.find(' ')); };
  for (const device::Finding& finding : session.findings()) {
    if (finding.kind == device::FindingKind::kRace)
      races.insert(std::minmax(name_in(finding.text), name_in(finding.notes[0].text)));
  }
  return races;
}

TEST(HappensBefore, RacesEqualTheOraclesAtAnyThreadCount) {
  std::size_t races = 0;
  int clean_programs = 0;
  for (unsigned seed = 1; seed <= 400; ++seed) {
    const RandomProgram program(seed);
    const Races expected = Oracle(program).races();
    races += expected.size();
    clean_programs += static_cast<int>(expected.empty());
    for (const int threads : {1, 2, 3})
      ASSERT_EQ(checked_races(program, threads), expected) << "seed " << seed << ", " << threads << " threads";
  }
  EXPECT_GT(races, 4000);
  EXPECT_GT(clean_programs, 10);
}

}  // namespace
}  // namespace tilehost::check
