// One operand of one instruction, or one scalar load or store, as the checks see it.
#pragma once

#include <cstdint>
#include <vector>

#include "tilehost/check/memory.hpp"
#include "tilehost/check/source.hpp"

namespace tilehost::check {

// What an instruction with invalid inputs did to the tags of its operands.
struct Outcome {
  std::uint64_t setting = 0;  // A hash of the operands' slots and addresses.
  std::vector<Tag> before;
  std::vector<Tag> after;
};

// A source, with whatever can be worked out once instead of at every access.
struct Slot : Source {
  ListSet rivals;        // The lists of its own core that it can race with.
  Address misalignment;  // The address bits that must be clear.
  bool is_input;
  bool is_output;
  Tag scratch_tag = kUnwritten;
  // Where it went last, in which launch.
  const void* target = nullptr;
  std::uint64_t launch = 0;
  Memory* memory = nullptr;
  History* history = nullptr;
  Cursor cursor = {};
  std::uint64_t row = 0;  // Of scalar accesses: the last in which it stored.
  // An instruction that stays at one address need not have its operands' places or validity checked again.
  static constexpr Address kNowhere = 0;
  Address base = kNowhere;
  std::uint64_t valid_in = 0;          // The shadow's era in which the bytes there were all valid.
  std::vector<Outcome> outcomes = {};  // For the first operand, and only while inputs are invalid.
};

struct Access {
  Slot* slot;
  Address base;
  const device::Operand* operand;

  Memory& memory() const { return *slot->memory; }
  ByteRange span() const { return slot->footprint.span().moved(base); }
  Pattern pattern() const { return {&slot->footprint, base}; }
};

}  // namespace tilehost::check
