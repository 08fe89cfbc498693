#include "tilehost/device/recorder.hpp"

#include <utility>
#include <vector>

#include "tilehost/device/core.hpp"

namespace tilehost::device {
namespace {

// Tells two observers of each event. The second is the one that runs an instruction.
struct Relay final : CoreObserver {
  CoreObserver* first = nullptr;
  CoreObserver* second = nullptr;

  template <typename Event, typename... Arguments>
  void tell(Event event, const Arguments&... arguments) {
    (first->*event)(arguments...);
    (second->*event)(arguments...);
  }

  void on_instruction(const Instruction& instruction, const Allocation* const* allocations, Site site) override {
    Instruction inert = instruction;
    inert.execute = [](const void* /*body*/, const Operand* /*operands*/) {};
    first->on_instruction(inert, allocations, site);
    second->on_instruction(instruction, allocations, site);
  }
  void on_block_begin() override { tell(&CoreObserver::on_block_begin); }
  void on_block_end() override { tell(&CoreObserver::on_block_end); }
  void on_queued(Pipe pipe) override { tell(&CoreObserver::on_queued, pipe); }
  void on_scalar(const ScalarAccess& access, Site site) override { tell(&CoreObserver::on_scalar, access, site); }
  void on_cache_flush(const std::byte* address, Site site) override {
    tell(&CoreObserver::on_cache_flush, address, site);
  }
  void on_set_flag(Flag flag, Site site) override { tell(&CoreObserver::on_set_flag, flag, site); }
  void on_wait_flag(Flag flag, Site site) override { tell(&CoreObserver::on_wait_flag, flag, site); }
  void on_barrier(Pipe pipe, Site site) override { tell(&CoreObserver::on_barrier, pipe, site); }
  void on_full_barrier(Site site) override { tell(&CoreObserver::on_full_barrier, site); }
  void on_signal(Pipe pipe, const Channel& channel, SignalId id, Site site) override {
    tell(&CoreObserver::on_signal, pipe, channel, id, site);
  }
  void on_wait_signal(Pipe pipe, int flag, std::span<const SignalId> signals, Site site) override {
    tell(&CoreObserver::on_wait_signal, pipe, flag, signals, site);
  }
};

Recorder* the_recorder = nullptr;

// By core. Never destroyed, as a static destructor may launch.
std::vector<Relay>& relays() {
  static auto& all = *new std::vector<Relay>;
  return all;
}

}  // namespace

Recorder* set_recorder(Recorder* recorder) { return std::exchange(the_recorder, recorder); }

Recorder* active_recorder() { return the_recorder; }

void attach(Core& core, CoreObserver& observer) {
  if (the_recorder == nullptr) return core.observe(&observer);
  Relay& relay = relays()[core.index()];
  (relay.first == nullptr ? relay.first : relay.second) = &observer;
  core.observe(relay.second == nullptr ? relay.first : &relay);
}

void forget_attachments(std::size_t cores) { relays().assign(cores, {}); }

}  // namespace tilehost::device
