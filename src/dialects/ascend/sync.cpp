#include "tilehost/dialects/ascend/sync.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tilehost/device/finding.hpp"
#include "tilehost/dialects/ascend/sync_builtins.hpp"

namespace tilehost::ascend {

using device::Core;
using device::CoreKind;
using device::CoreRange;
using device::Pipe;

namespace {

constexpr int kEventIds = 8;
constexpr int kCrossCoreFlags = 16;

[[noreturn, gnu::cold]] void fail_range(const char* call, const char* what, std::int64_t value, int count) {
  device::fail({.kind = device::FindingKind::kFlag,
                .text = fmt::format("{} is given {} {}; the range is 0 to {}", call, what, value, count - 1)});
}

[[noreturn, gnu::cold]] void fail_pipe(const char* call, pipe_t pipe) {
  device::fail_constraint(
      fmt::format("{} needs one pipe, and {} is not one", call, pipe == PIPE_ALL ? "PIPE_ALL" : std::to_string(pipe)));
}

int in_range(const char* call, const char* what, std::int64_t value, int count) {
  if (value < 0 || value >= count) fail_range(call, what, value, count);
  return static_cast<int>(value);
}

device::Flag flag_of(const char* call, pipe_t from, pipe_t to, std::int64_t id) {
  return {pipe_of(call, from), pipe_of(call, to), event_id(call, id)};
}

CoreRange partners_of(const Core& core) {
  if (core.launch().shape.cube == 0 || core.launch().shape.vector == 0) {
    device::fail({.kind = device::FindingKind::kConstraint,
                  .text = "a signal between cube and vector cores, in a kernel that runs on one kind only",
                  .fix = "build the kernel for both kinds (--core mix)"});
  }
  return core.block_cores(core.kind() == CoreKind::kCube ? CoreKind::kVector : CoreKind::kCube);
}

}  // namespace

Pipe pipe_of(const char* call, pipe_t pipe) {
  static_assert(PIPE_MTE3 == static_cast<int>(Pipe::kMte3), "the pipes up to MTE3 share their numbers");
  if (pipe == PIPE_FIX) return Pipe::kFix;
  if (static_cast<unsigned>(pipe) > PIPE_MTE3) fail_pipe(call, pipe);
  return static_cast<Pipe>(pipe);
}

std::uint8_t event_id(const char* call, std::int64_t id) {
  return static_cast<std::uint8_t>(in_range(call, "event id", id, kEventIds));
}

void signal_across(Core& core, Pipe pipe, CrossCoreMode mode, int flag) {
  if (mode == CrossCoreMode::kOtherKind)
    return core.signal(pipe, {core.block_cores(core.kind()), partners_of(core), flag});
  CoreRange cores = core.launch_cores(core.kind());
  if (mode == CrossCoreMode::kBlockVectors) {
    const int first = core.index() - (core.index() - cores.first) % 2;
    cores = {first, std::min(2, cores.first + cores.count - first)};
  }
  core.signal(pipe, {cores, cores, flag});
}

namespace builtins {

void set_any_flag(pipe_t from, pipe_t to, std::int64_t id) {
  Core::current().set_flag(flag_of("set_flag", from, to, id));
}

void wait_any_flag(pipe_t from, pipe_t to, std::int64_t id) {
  Core::current().wait_flag(flag_of("wait_flag", from, to, id));
}

void any_pipe_barrier(pipe_t pipe) {
  if (pipe == PIPE_ALL) return Core::current().full_barrier();
  Core::current().barrier(pipe_of("pipe_barrier", pipe));
}

void set_ffts_base_addr(std::uint64_t address) { Core::current().registers<FftsRegister>().base_address = address; }

void ffts_cross_core_sync(pipe_t pipe, std::uint64_t message) {
  constexpr const char* kCall = "ffts_cross_core_sync";
  const auto mode = static_cast<CrossCoreMode>(in_range(kCall, "mode", message >> 4 & 3, 3));
  signal_across(Core::current(), pipe_of(kCall, pipe), mode, static_cast<int>(message >> 8 & 15));
}

void wait_flag_dev(std::int64_t flag) { wait_flag_dev(PIPE_S, flag); }

void wait_flag_dev(pipe_t pipe, std::int64_t flag) {
  constexpr const char* kCall = "wait_flag_dev";
  Core::current().wait_signal(pipe_of(kCall, pipe), in_range(kCall, "flag", flag, kCrossCoreFlags));
}

void set_intra_block(pipe_t pipe, std::int64_t flag) {
  constexpr const char* kCall = "set_intra_block";
  Core& core = Core::current();
  const CoreRange partners = partners_of(core);
  const int id = in_range(kCall, "flag", flag, partners.count * kCrossCoreFlags);
  const CoreRange receiver = {partners.first + id / kCrossCoreFlags, 1};
  core.signal(pipe_of(kCall, pipe),
              {{core.index(), 1}, receiver, id % kCrossCoreFlags + core.sub_block() * kCrossCoreFlags});
}

void wait_intra_block(pipe_t pipe, std::int64_t flag) {
  constexpr const char* kCall = "wait_intra_block";
  Core& core = Core::current();
  core.wait_signal(pipe_of(kCall, pipe), in_range(kCall, "flag", flag, partners_of(core).count * kCrossCoreFlags));
}

}  // namespace builtins
}  // namespace tilehost::ascend
