// The conversions that do not inline: they go to the engine's quantizer.
#include <array>

#include "tilehost/dialects/tpc/language/switches.hpp"
#include "tilehost/dialects/tpc/runtime/core_state.hpp"
#include "tilehost/engine/convert.hpp"

namespace tilehost::tpc {
namespace {

using numeric::DType;
using numeric::Overflow;
using numeric::Rounding;

Rounding rounding_of(int switches) {
  constexpr Rounding kModes[] = {Rounding::kNearestEven, Rounding::kTowardZero, Rounding::kUp,
                                 Rounding::kDown,        Rounding::kStochastic, Rounding::kNearestEven,
                                 Rounding::kHalfAway,    Rounding::kStochastic};
  const int field = switches & names::SW_SR_RNE;
  return kModes[field == names::SW_CSR ? running_state().conversion_rounding & 7 : field / names::SW_RZ];
}

}  // namespace

numeric::RoundingRule rounding_rule(int switches) {
  numeric::RoundingRule rule = {.mode = rounding_of(switches)};
  if (rule.mode == Rounding::kStochastic) read_lfsr(&rule.random, false, true);
  return rule;
}

void convert_lanes(void* to, DType to_type, const void* from, DType from_type, int count, int switches, bool integral) {
  const Rounding rounding = rounding_of(switches);
  const Overflow overflow = (switches & names::SW_CLIP_FP) != 0 ? Overflow::kSaturate : Overflow::kNatural;
  std::array<std::uint32_t, 2 * kVectorBytes> words;
  if (rounding == Rounding::kStochastic) {
    for (int lane = 0; lane < count; lane += CoreState::kLfsrLanes) read_lfsr(&words[lane], count > 1, true);
  }
  engine::convert_arrays({to_type, from_type, rounding, overflow, integral}, to, from, count, words.data());
}

}  // namespace tilehost::tpc
