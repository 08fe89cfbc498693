#include "tilehost/check/checker.hpp"

#include <map>

#include "tilehost/check/core_checker.hpp"
#include "tilehost/check/operand_rules.hpp"
#include "tilehost/check/race/across_cores.hpp"
#include "tilehost/device/core.hpp"
#include "tilehost/device/recorder.hpp"

namespace tilehost::check {
namespace {

using device::Site;
using device::Use;

class Checker final : public device::Observer {
 public:
  void on_allocate(const device::Allocation& allocation) override { shared_.add(allocation); }

  void on_free(const device::Allocation& allocation, Site site) override {
    if (!allocation.borrowed) {
      Memory& memory = shared_.memory_of(allocation);
      const Touch touch = {Pattern::of(memory.bytes), kFreeing, site, Use::kWrite};
      memory.unfinished.add({{}, {touch}}, device::host_clock(), memory, shared_.findings);
    }
    shared_.remove(allocation);
  }

  void on_transfer(const device::Transfer& transfer) override {
    Memory* from = touch(transfer, transfer.from_allocation, transfer.from, Use::kRead);
    Memory* to = touch(transfer, transfer.to_allocation, transfer.to, Use::kWrite);
    shared_.validity.follow(transfer, to, from);
  }

  void on_launch_begin(const device::Launch& launch, const device::Turn& turn, std::span<device::Core* const> cores,
                       Site site) override {
    launch_ = {turn.ticket, {}, launch.name, site};
    after_ = *turn.after;
    shared_.begin_launch(cores.size());
    for (device::Core* core : cores) {
      CoreChecker& checker = checkers_.try_emplace(core, *core, shared_).first->second;
      checker.begin_launch();
      attach(*core, checker);
      shared_.cores.push_back(&checker);
    }
  }

  void on_launch_end() override {
    touched_.clear();
    for (CoreChecker* checker : shared_.cores) checker->tracker().end_launch(touched_);
    for (Memory* memory : touched_) {
      compare_cores(*memory, shared_.findings);
      memory->unfinished.add(work_on(*memory), after_, *memory, shared_.findings);
      memory->histories.clear();
      memory->bulletin.clear();
      memory->shadow.summarize();
    }
  }

 private:
  Memory* touch(const device::Transfer& transfer, const device::Allocation* allocation, const std::byte* first,
                Use use) {
    if (allocation == nullptr) return nullptr;
    Memory& memory = shared_.memory_of(*allocation);
    const ByteRange bytes = {address_of(first), address_of(first + transfer.bytes)};
    if (bytes.end > memory.bytes.end)
      report_padding({transfer.name, transfer.site, use}, memory, bytes, shared_.findings);
    const Touch touch = {Pattern::of(bytes), transfer.name, transfer.site, use};
    memory.unfinished.add({transfer.turn.ticket, {touch}}, *transfer.turn.after, memory, shared_.findings);
    return &memory;
  }

  Work work_on(const Memory& memory) const {
    Work work = launch_;
    std::size_t runs = 0;
    for (const History* history : memory.histories) runs += history->runs().size();
    work.touches.reserve(runs);
    for (const History* history : memory.histories) {
      for (const Run& run : history->runs()) {
        const Source& source = *run.source;
        if (source.route == Route::kCarried) continue;
        work.touches.push_back({run.pattern(), source.name, source.site, source.use, source.sparse});
      }
    }
    return work;
  }

  Shared shared_;
  std::map<const device::Core*, CoreChecker> checkers_;
  Work launch_;
  device::StreamClock after_;
  std::vector<Memory*> touched_;
};

}  // namespace

std::unique_ptr<device::Observer> make_checker() { return std::make_unique<Checker>(); }

}  // namespace tilehost::check
