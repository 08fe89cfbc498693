// The instructions that a core's loops issue again and again, kept as their dialect built them.
//
// On a small tile, building and bounding the operands takes longer than the work. An entry is found by the arguments
// of the dialect's call, and lasts for one launch.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <deque>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "tilehost/device/fusion.hpp"
#include "tilehost/device/instruction.hpp"
#include "tilehost/device/places.hpp"
#include "tilehost/device/prefetcher.hpp"
#include "tilehost/numeric/traits.hpp"

namespace tilehost::device {

// Calls `visit(word)` for the words that tell an argument from others. A type with padding has its own overload.
template <typename Argument, typename Visit>
[[gnu::always_inline]] inline void for_each_word(const Argument& argument, const Visit& visit) {
  constexpr std::size_t kBytes = sizeof(Argument);  // NOLINT(bugprone-sizeof-expression): a pointer is its address.
  static_assert(std::has_unique_object_representations_v<Argument> && (kBytes < 8 || kBytes % 8 == 0));
#pragma GCC unroll 8
  for (std::size_t at = 0; at < kBytes; at += 8) {
    std::uint64_t word = 0;
    std::memcpy(&word, reinterpret_cast<const std::byte*>(&argument) + at, kBytes < 8 ? kBytes : 8);
    visit(word);
  }
}

template <typename Visit>
[[gnu::always_inline]] inline void for_each_word(WordPair pair, const Visit& visit) {
  visit(pair[0]);
  visit(pair[1]);
}

// For such an overload.
template <typename... Fields>
[[gnu::always_inline]] inline std::uint64_t bytes_in_word(Fields... fields) {
  static_assert((sizeof(Fields) + ...) <= sizeof(std::uint64_t));
  std::uint64_t word = 0;
  ((word = word << 8 * sizeof fields | std::bit_cast<numeric::Unsigned<sizeof fields>>(fields)), ...);
  return word;
}

// An argument that may differ each time without making another instruction, such as the scalar of an addition. The
// call must use it for nothing but to make, with `bind`, the instruction's body or that body's first member.
struct Immediate {
  template <typename Body>
  struct Bound {
    std::uint64_t bits;
    Body body;

    void operator()(const Operand* operands) const { body(operands, bits); }
    template <typename Inner = Body>
    auto call() const -> decltype(std::declval<Inner>().call()) {
      return body.call();
    }
  };

  template <typename Body>
  Bound<Body> bind(const Body& body) const {
    return {bits, body};
  }

  std::uint64_t bits;
};

template <typename Visit>
void for_each_word(const Immediate& /*immediate*/, const Visit& /*visit*/) {}

// An argument with a pointer to global memory. Its `for_each_word` leaves the pointer out.
template <typename Argument>
concept HasAnchor = requires(const Argument& argument) {
  anchor_of(argument);
};

template <typename... Arguments>
[[gnu::always_inline]] inline const void* anchor_among(const Arguments&... arguments) {
  const void* anchor = nullptr;
  const auto take = [&]<typename Argument>(const Argument& argument) {
    if constexpr (HasAnchor<Argument>) anchor = anchor_of(argument);
  };
  (take(arguments), ...);
  return anchor;
}

struct CachedInstruction {
  static constexpr std::size_t kKeyWords = 16;

  template <typename... Arguments>
  [[gnu::always_inline]] bool is_for(const Arguments&... arguments) const {
    bool same = true;
    const std::uint64_t* kept = key;
    WordPair difference = {};
    const auto compare = [&]<typename Argument>(const Argument& argument) __attribute__((always_inline)) {
      if constexpr (std::is_same_v<Argument, WordPair>) {
        WordPair pair;
        std::memcpy(&pair, std::exchange(kept, kept + 2), sizeof pair);
        difference |= pair ^ argument;
      } else {
        for_each_word(argument, [&](std::uint64_t word) {
          same = same && word == *kept;
          ++kept;
        });
      }
    };
    (compare(arguments), ...);
    return same && (difference[0] | difference[1]) == 0;
  }

  template <typename Argument>
  [[gnu::always_inline]] void take(const Argument& argument) {
    if constexpr (std::is_same_v<Argument, Immediate>) std::memcpy(body, &argument.bits, sizeof argument.bits);
  }

  // Lets the global operand move within this allocation.
  void settle_in(const Allocation& allocation);
  bool stays_within(const void* anchor) const {
    return reinterpret_cast<std::uintptr_t>(anchor) - lowest_anchor <= anchor_range;
  }
  std::byte* global_base_at(const void* anchor) const {
    return static_cast<std::byte*>(const_cast<void*>(anchor)) + base_from_anchor;
  }

  // What the dialect's call does, while it is recorded.
  void note(const Instruction& issued, const Places& where);
  void note_barrier(Pipe pipe);

  std::uint64_t key[kKeyWords] = {};
  CachedInstruction* successor = this;        // What came next last time.
  CachedInstruction* other_successor = this;  // The one before that: with two buffers, they take turns.
  bool is_usable = false;                     // The call issued one instruction, and did nothing else that is not kept.
  bool is_spoiled = false;
  bool barrier_before = false;  // On its own pipe.
  bool barrier_after = false;
  bool writes_global = false;
  // The operand that is in global memory. It moves with the call's anchor; its bounds stay those of the first.
  Operand* global = nullptr;
  const Allocation* allocation = nullptr;
  const std::byte* first_anchor = nullptr;
  std::ptrdiff_t base_from_anchor = 0;
  std::uintptr_t lowest_anchor = 0;
  std::uintptr_t anchor_range = 0;
  Prefetcher::Rows rows = {};
  Prefetcher::Walk* walk = nullptr;  // The one that its loads last belonged to.
  void* memo = nullptr;
  Instruction instruction = {};
  alignas(std::max_align_t) std::byte body[192];
  Places places;
  Operand operands[4];
  Fusion fusion;
};

class InstructionCache {
 public:
  void begin() {
    calls_ = 0;
    sightings_to_record_ = kSightingsToRecord;
    set_bits_ = kFewestSetBits;
    strangers_ = 0;
    clear();
  }

  CachedInstruction& expected() const { return *last_->successor; }
  // The other call that has come at this point, which is then the one expected.
  CachedInstruction& expect_other() {
    std::swap(last_->successor, last_->other_successor);
    return expected();
  }
  CachedInstruction& last() const { return *last_; }
  void follow(CachedInstruction& entry) { last_ = &entry; }

  // A launch's first calls on a core are not looked up: it may have few.
  bool is_warm() { return calls_ == kColdCalls || ++calls_ == kColdCalls; }
  // The launch has work enough to pay for recording every call.
  void warm_up() {
    calls_ = kColdCalls;
    sightings_to_record_ = 1;
  }
  // The entry with this key; a new one if the key has come often enough, and then `is_new` is set; or null.
  CachedInstruction* find(std::span<const std::uint64_t> key, bool& is_new);

 private:
  static constexpr int kColdCalls = 16;
  // Recording takes as long as several small instructions, which a short loop would not win back.
  static constexpr int kSightingsToRecord = 3;

  static constexpr int kFewestSetBits = 7;

  struct Slot {
    std::uint16_t tag;
    std::uint16_t sightings : 5;
    std::uint16_t entry : 11;
  };

  void clear();
  void widen();

  CachedInstruction* last_ = &none_;
  int calls_ = 0;
  int sightings_to_record_ = kSightingsToRecord;
  std::uint64_t salt_ = 0;  // Makes the slots of other launches, and of entries that were dropped, miss.
  std::size_t used_ = 0;
  std::deque<CachedInstruction> entries_;
  int set_bits_ = kFewestSetBits;
  int strangers_ = 0;  // Calls that no slot knew.
  std::vector<std::array<Slot, 2>> sets_{1 << kFewestSetBits};
  CachedInstruction none_;
};

}  // namespace tilehost::device
