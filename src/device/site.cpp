#include "tilehost/device/site.hpp"

#include <execinfo.h>
#include <pthread.h>
#include <ucontext.h>

#include <array>
#include <atomic>
#include <bit>
#include <mutex>
#include <unordered_map>

#include "tilehost/device/running.hpp"

namespace tilehost::device {
namespace {

constexpr int kMaxDepth = 32;

// What looks like a frame may be any bytes of the stack.
struct [[gnu::packed]] Frame {
  const Frame* caller;
  std::uintptr_t return_address;
};

// Host code may have been built without frame pointers, so the walk trusts only a chain that climbs the stack.
template <typename Visit>
[[gnu::no_sanitize_address]] void walk(const Frame* frame, Visit visit) {
  if (!running.on_stack(frame)) return;
  // The frames that lead to a kernel are the same for all its sites.
  const std::uintptr_t end = running.on_stack(running.outer_frame)
                                 ? reinterpret_cast<std::uintptr_t>(running.outer_frame)
                                 : running.stack_low + running.stack_bytes;
  const std::uintptr_t last = end - sizeof(Frame);
  for (int depth = 0; depth < kMaxDepth; ++depth) {
    visit(frame->return_address);
    if (frame->caller <= frame || reinterpret_cast<std::uintptr_t>(frame->caller) > last) return;
    frame = frame->caller;
  }
}

// The multiplication is off the chain from frame to frame.
std::uint64_t mix(std::uint64_t hash, std::uintptr_t address) {
  return std::rotl(hash, 23) ^ (address * 0x9E3779B97F4A7C15);
}

struct Registry {
  std::mutex mutex;
  std::unordered_map<std::uint64_t, Site> by_hash;
  std::vector<std::vector<std::uintptr_t>> stacks{1};
};

Registry& registry() {
  static auto& instance = *new Registry;  // Reports may come during exit.
  return instance;
}

// In front of the registry: the slot is a hash's top bits, and holds its low bits above the site.
constexpr int kSlotBits = 14;
constexpr int kSiteBits = 24;
std::array<std::atomic<std::uint64_t>, 1 << kSlotBits> recent;

std::atomic<std::uint64_t>& slot_of(std::uint64_t hash) { return recent[hash >> (64 - kSlotBits)]; }

[[gnu::noinline]] Site intern(std::vector<std::uintptr_t> frames, const Frame* rest) {
  walk(rest, [&](std::uintptr_t address) { frames.push_back(address); });
  std::uint64_t hash = 0;
  for (const std::uintptr_t address : frames) hash = mix(hash, address);

  Registry& all = registry();
  const std::lock_guard lock(all.mutex);
  const auto [entry, added] = all.by_hash.try_emplace(hash, static_cast<Site>(all.stacks.size()));
  if (added) all.stacks.push_back(std::move(frames));
  const auto number = static_cast<std::uint64_t>(entry->second);
  if (number >> kSiteBits == 0) slot_of(hash).store(hash << kSiteBits | number, std::memory_order_relaxed);
  return entry->second;
}

[[gnu::noinline, gnu::cold]] void find_host_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  void* low = nullptr;
  pthread_attr_getstack(&attributes, &low, &running.stack_bytes);
  running.stack_low = reinterpret_cast<std::uintptr_t>(low);
  pthread_attr_destroy(&attributes);
}

[[gnu::noinline, gnu::cold]] Site intern_stack(const Frame* frame) {
  if (running.stack_bytes == 0) find_host_stack();
  return intern({}, frame);
}

}  // namespace

Site current_site() {
  const auto* frame = static_cast<const Frame*>(__builtin_frame_address(0));
  std::uint64_t hash = 0;
  walk(frame, [&](std::uintptr_t address) { hash = mix(hash, address); });
  const std::uint64_t number = slot_of(hash).load(std::memory_order_relaxed) ^ (hash << kSiteBits);
  if (number >> kSiteBits == 0 && hash != 0) return static_cast<Site>(number);
  const Site site = intern_stack(frame);
  asm volatile("");  // A tail call would take this frame away.
  return site;
}

Site interrupted_site(const void* context) {
  const mcontext_t& machine = static_cast<const ucontext_t*>(context)->uc_mcontext;
#ifdef __x86_64__
  const std::uintptr_t counter = machine.gregs[REG_RIP];
  const std::uintptr_t frame = machine.gregs[REG_RBP];
#else
  const std::uintptr_t counter = machine.pc;
  const std::uintptr_t frame = machine.regs[29];
#endif
  // Readers step back from a return address into its call, so the instruction itself is stored one byte on.
  return intern({counter + 1}, reinterpret_cast<const Frame*>(frame));
}

Site unwound_site() {
  std::array<void*, 2 * kMaxDepth> addresses = {};
  std::vector<std::uintptr_t> frames(backtrace(addresses.data(), addresses.size()));
  for (std::size_t at = 0; at < frames.size(); ++at) frames[at] = reinterpret_cast<std::uintptr_t>(addresses[at]);
  return intern(std::move(frames), nullptr);
}

Site site_at(std::uintptr_t return_address) { return intern({return_address}, nullptr); }

std::vector<std::uintptr_t> frames_of(Site site) {
  Registry& all = registry();
  const std::lock_guard lock(all.mutex);
  return all.stacks.at(static_cast<std::size_t>(site));
}

}  // namespace tilehost::device
