// Whole-register operations that the engine does for every dialect.
#include <fmt/core.h>

#include "tilehost/device/finding.hpp"
#include "tilehost/dialects/xetla/runtime/services.hpp"
#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/generate.hpp"
#include "tilehost/engine/map.hpp"

namespace tilehost::xetla {

using engine::View;

void convert_lanes(void* to, DType to_type, const void* from, DType from_type, int count) {
  const bool wraps = numeric::is_integer(to_type) && numeric::is_integer(from_type);
  const engine::Overflow overflow = wraps ? engine::Overflow::kWrap : engine::Overflow::kNatural;
  engine::convert_arrays({.to = to_type, .from = from_type, .overflow = overflow}, to, from, count);
  fetch_meanwhile();
}

void map_lanes(engine::MapOp op, void* to, const void* from, DType type, int count) {
  engine::map_arrays(op, type, to, from, nullptr, count);
  fetch_meanwhile();
}

void draw_random_words(std::uint32_t* words, int count, std::uint64_t seed, std::uint64_t stream,
                       std::uint64_t offset) {
  constexpr int kRounds = 7;
  const auto low = [](std::uint64_t value) { return static_cast<std::uint32_t>(value); };
  engine::fill_random(
      View(words, DType::kU32, {{1, 0}, {count, sizeof *words}}),
      {{low(seed), low(seed >> 32)}, {low(offset), low(offset >> 32), low(stream), low(stream >> 32)}, kRounds});
}

void fail_lane_range(int first, int count, int length) {
  device::fail(
      {.kind = device::FindingKind::kOutOfBounds,
       .text = fmt::format("lanes {} to {} are selected from a vector of {}", first, first + count - 1, length)});
}

}  // namespace tilehost::xetla
