// Lets the accesses of a long scalar loop go by at the cost of one comparison.
//
// A core gives a site a pass for the memory that it has just reached, where further accesses of the same kind would
// need nothing but their bounds. Passes belong to the thread, and end with the core's turn on it or its next
// instruction.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tilehost/device/pass_table.hpp"

namespace tilehost::device {

class ScalarPasses {
 public:
  // For a site that calls the library, which `caller` returns to.
  [[gnu::always_inline]] bool admit(const void* caller, const void* address, bool writes) const {
    const Pass& pass = table_->passes[place_of(caller)];
    return __builtin_expect(pass.caller == caller, true) &&
           __builtin_expect(reinterpret_cast<std::uintptr_t>(address) - pass.first < pass.offsets, true) &&
           __builtin_expect(writes || spend_credit(address), true);
  }
  // For a read. False if the core must hear of it.
  bool spend_credit(const void* address) const { return --credit_of(address) > 0; }

  // Stands for the caller, at a site that tests its own pass.
  static const void* numbered(std::uintptr_t site) { return reinterpret_cast<const void*>(site + 1); }

  void begin_turn();
  // For accesses of `bytes` each.
  void grant(const void* caller, std::span<const std::byte> memory, std::size_t bytes);
  void end();

  void renew_all_credit();
  // True once in many reads under passes or permits.
  bool has_read_for_long(const void* address) { return credit_of(address) <= 0 && renew_credit(address); }

 private:
  struct Storage;

  static std::size_t place_of(const void* caller) {
    return PassTable::kNumbered + reinterpret_cast<std::uintptr_t>(caller) / 4 % PassTable::kCallers;
  }
  std::int32_t& credit_of(const void* address) const {
    return table_->credits[static_cast<std::uint8_t>(reinterpret_cast<std::uintptr_t>(address))];
  }
  bool renew_credit(const void* address);

  static PassTable none_;
  PassTable* table_ = &none_;
};

}  // namespace tilehost::device
