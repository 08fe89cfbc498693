// Lets the accesses of a long scalar loop reach an observer in batches, where each alone would cost several calls.
//
// The observer gives a permit to a kind of access from one call stack, for memory that it has seen it reach. An access
// under a permit needs no other bounds, and is only written down. The observer reads the journal before anything else
// that it is told of. On x86-64, pass_requests.cpp writes entries in assembly.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace tilehost::device {

// Has the running core's observer read the journal.
extern "C" void tilehost_hand_in_journal();

struct ScalarJournal {
  // A key's place is in its middle bits, which every low bit of a return address reaches.
  static constexpr std::uint64_t kMixer = 0x61C88647;
  static constexpr int kPlaceShift = 24;
  static constexpr std::size_t kPlaces = 128;
  static constexpr std::size_t kMostPermits = 48;
  static constexpr std::size_t kEntries = 256;

  struct Entry {
    void* holder;
    std::uintptr_t address;
  };

  struct alignas(64) Permit {
    std::uint64_t key = 0;  // 0 where there is none.
    std::uintptr_t first = 0;
    std::uintptr_t offsets = 0;       // How many, from `first` on, an access may start at.
    std::uintptr_t misalignment = 0;  // The address bits that must be clear.
    void* holder = nullptr;           // The observer's own.
    const Entry* due = nullptr;       // Once the entries reach this, the observer reads them before the access is made.

    bool admits(std::uintptr_t address) const { return address - first < offsets && (address & misalignment) == 0; }
  };

  ScalarJournal() = default;
  ScalarJournal(const ScalarJournal&) = delete;

  // The frames are those from `frame` out to `outer`, but for the last, which is always the same.
  [[gnu::always_inline]] static std::uint64_t key_of(std::uint64_t kind, const void* frame, const void* outer) {
    const auto* at = static_cast<void* const*>(frame);
    std::uint64_t key = kind;
    do {
      key = (key ^ reinterpret_cast<std::uintptr_t>(at[1])) * kMixer;
      if (at[0] <= at || at[0] >= outer) break;
      at = static_cast<void* const*>(at[0]);
    } while (at[0] < outer);
    return key;
  }

  // This key's permit, or the place for it.
  [[gnu::always_inline]] Permit& find(std::uint64_t key) {
    Permit* permit = &permits[(key >> kPlaceShift) % kPlaces];
    while (permit->key != key && permit->key != 0) ++permit;
    return *permit;
  }

  // Writes the access down if the key's permit admits it and `may_pass()`. Returns whether it did.
  template <typename MayPass>
  [[gnu::always_inline]] bool write(std::uint64_t key, const void* address, const MayPass& may_pass) {
    const Permit& permit = find(key);
    const auto at = reinterpret_cast<std::uintptr_t>(address);
    if (!permit.admits(at) || !may_pass()) [[unlikely]] {
      refused_key = key;
      return false;
    }
    *end++ = {permit.holder, at};
    if (end >= permit.due) [[unlikely]] {
      tilehost_hand_in_journal();
    }
    return true;
  }

  bool is_empty() const { return end == entries.data(); }
  // They stay until the next is added.
  std::span<const Entry> take() { return {entries.data(), std::exchange(end, entries.data())}; }

  Entry* end = entries.data();
  std::uint64_t refused_key = 0;  // Left by a hook that found no permit, so that its stack is walked only once.
  std::array<Permit, kPlaces + kMostPermits> permits;
  std::array<Entry, kEntries> entries;
};

}  // namespace tilehost::device
