// Lets the accesses of a long scalar loop go by at the cost of one comparison.
//
// A core gives a call site a pass for the memory that it has just reached, where further accesses would need nothing
// but their bounds. Passes belong to the thread, and end with the core's turn on it or its next instruction.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace tilehost::device {

class ScalarPasses {
 public:
  // After this many accesses a site must ask again, so that a loop that polls lets other cores run.
  static constexpr int kCredit = 256;

  static constexpr std::size_t kPlaces = 256;
  static constexpr std::size_t kBytesApart = 4;  // The sites of neighbouring places.

  struct Pass {
    const void* caller;
    std::uintptr_t first;
    std::uintptr_t last_offset;
    std::int64_t credit;
  };

  // `caller` is the site's return address. The driver writes the same test in assembly (driver/hook_calls.cpp).
  [[gnu::always_inline]] bool admit(const void* caller, const void* address) const {
    Pass& pass = table_[place_of(caller)];
    return __builtin_expect(pass.caller == caller, true) &&
           __builtin_expect(reinterpret_cast<std::uintptr_t>(address) - pass.first <= pass.last_offset, true) &&
           __builtin_expect(--pass.credit > 0, true);
  }

  // For accesses of `bytes` each. Returns how many the site's last pass admitted.
  int grant(const void* caller, std::span<const std::byte> memory, std::size_t bytes);
  void end() { table_ = none_; }

 private:
  struct Storage;

  static std::size_t place_of(const void* caller) {
    return reinterpret_cast<std::uintptr_t>(caller) / kBytesApart % kPlaces;
  }

  static Pass none_[kPlaces];
  Pass* table_ = none_;
};

}  // namespace tilehost::device
