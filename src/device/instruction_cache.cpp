#include "tilehost/device/instruction_cache.hpp"

#include <algorithm>
#include <bit>
#include <new>

namespace tilehost::device {
namespace {

// When the cache is full, this many show that the kernel has gone on to another loop.
constexpr int kSightingsToClear = 31;
// A loop over a tile's rows makes each of its calls once for each row.
constexpr std::size_t kMaxEntries = 1024;
constexpr std::size_t kMostHastyEntries = 32;
constexpr std::uint16_t kNoEntry = 2047;
constexpr int kMostSetBits = 12;
constexpr int kStrangersToWiden = 96;

}  // namespace

void CachedInstruction::note(const Instruction& issued, const Places& where) {
  const std::size_t count = issued.operands.size();
  is_spoiled |= is_usable || count > std::size(operands) || issued.body_size > sizeof body ||
                (barrier_before && instruction.traits.pipe != issued.traits.pipe);
  if (is_spoiled) return;
  is_usable = true;
  std::memcpy(body, issued.body, issued.body_size);
  instruction = issued;
  instruction.operands = {operands, count};
  instruction.body = body;
  instruction.memo = &memo;
  for (std::size_t index = 0; index < count; ++index) {
    const Operand& operand = operands[index] = issued.operands[index];
    places.allocations[index] = where.allocations[index];
    places.bounds[index] = where.bounds[index];
    if (operand.space != Space::kGlobal) continue;
    is_spoiled |= global != nullptr || where.allocations[index] == nullptr || operand.sparse;
    if (is_spoiled) return;
    global = &operands[index];
    writes_global = writes(operand.use);
    base_from_anchor = operand.view.base - first_anchor;
    rows = Prefetcher::rows_of(operand.view);
    const Bounds bounds = where.bounds[index];
    // A load may have reached into the padding.
    is_spoiled |= !where.allocations[index]->holds(bounds.first, bounds.end);
    settle_in(*where.allocations[index]);
  }
}

void CachedInstruction::settle_in(const Allocation& within) {
  const Bounds bounds = places.bounds[global - operands];
  places.allocations[global - operands] = allocation = &within;
  lowest_anchor = reinterpret_cast<std::uintptr_t>(within.base) - (bounds.first - first_anchor);
  anchor_range = within.granted - bounds.size();
}

void CachedInstruction::note_barrier(Pipe pipe) {
  is_spoiled |= (is_usable || barrier_before) && pipe != instruction.traits.pipe;
  instruction.traits.pipe = pipe;
  (is_usable ? barrier_after : barrier_before) = true;
}

void InstructionCache::clear() {
  ++salt_;
  if (used_ == 0) return;
  used_ = 0;
  last_ = none_.successor = none_.other_successor = &none_;
}

// Most launches make few different calls, and their slots then stay in the host's cache.
void InstructionCache::widen() {
  set_bits_ = kMostSetBits;
  sets_.resize(1 << kMostSetBits);
  clear();
}

CachedInstruction* InstructionCache::find(std::span<const std::uint64_t> key, bool& is_new) {
  if (strangers_ == kStrangersToWiden && set_bits_ != kMostSetBits) widen();
  std::uint64_t hash = salt_;
  for (const std::uint64_t word : key) hash = std::rotl(hash, 13) + word;
  hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15;
  const auto tag = static_cast<std::uint16_t>(hash >> 32);
  auto& [recent, older] = sets_[hash >> (64 - set_bits_)];
  if (recent.tag != tag) std::swap(recent, older);
  if (recent.tag != tag) {
    recent = {tag, 0, kNoEntry};
    strangers_ += strangers_ < kStrangersToWiden ? 1 : 0;
  }

  if (recent.entry == kNoEntry) {
    if (++recent.sightings == kSightingsToClear) clear();
    // Calls that come only once must not fill it.
    const int needed = used_ < kMostHastyEntries ? sightings_to_record_ : kSightingsToRecord;
    if (used_ == kMaxEntries || recent.sightings < needed || recent.sightings >= kSightingsToClear) {
      return nullptr;
    }
    if (used_ == entries_.size()) entries_.emplace_back();
    recent.entry = used_++;
    new (&entries_[recent.entry]) CachedInstruction;  // Not cleared: most of it is never used.
    std::copy(key.begin(), key.end(), entries_[recent.entry].key);
    is_new = true;
  }
  if (recent.entry >= used_ || !std::equal(key.begin(), key.end(), entries_[recent.entry].key)) return nullptr;
  return last_ = last_->successor = &entries_[recent.entry];
}

}  // namespace tilehost::device
