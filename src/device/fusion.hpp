// Finds the element-wise instructions that can share one pass with the next, which only carries on with their result:
// by another such operation, or by streaming it to global memory.
//
// A pair is found when the instruction cache records its second half.
//
// The first half may also be a *series*: one operation on each row of the second half's tile in turn, each with its own
// scalar. Every row but the last then pairs with the next.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tilehost/device/instruction.hpp"
#include "tilehost/device/places.hpp"
#include "tilehost/engine/map_plan.hpp"

namespace tilehost::device {

struct alignas(64) Fusion {
  // In place of an operand's number.
  static constexpr int kScalar = 0;
  enum class Second : std::uint8_t { kNone, kOperation, kStore, kNextRow };

  // Each sets the first instruction's `fusion` to this: if a chain takes it, and if the two make a pair. Both must
  // outlive its use.
  void prepare(Instruction& one, const Places& places);
  void pair(const Instruction& second, const Places& second_places);
  void unpair();
  bool has_met_none() const { return first != nullptr && second_body == nullptr; }

  Instruction* first = nullptr;  // Null if it has no plan.
  const void* second_body = nullptr;
  Second second_is = Second::kNone;
  bool is_in_place;
  Bounds written;          // By the first half.
  const std::byte* taken;  // Where the bytes that the second half carries on with begin.
  int b;                   // The first half's second input.
  int c;                   // The second half's other input.
  engine::MapPlan alone;
  engine::MapPlan both;

 private:
  bool is_followed_by_row(const Instruction& second) const;
  bool can_end_series(Bounds tile) const;
  bool plan_both(const Instruction& second, const Places& second_places);
};

inline bool is_paired(const Instruction& first) {
  return first.fusion != nullptr && first.fusion->second_is != Fusion::Second::kNone;
}

}  // namespace tilehost::device
