// Table lookups: in the kernel's own tables, or in the one built-in table that can be derived.
#include <fmt/core.h>

#include <array>
#include <cmath>
#include <cstring>
#include <span>

#include "tilehost/device/finding.hpp"
#include "tilehost/dialects/tpc/language/switches.hpp"
#include "tilehost/dialects/tpc/runtime/core_state.hpp"

namespace tilehost::tpc {
namespace {

constexpr int kIntervals = 64;
// An entry never crosses a line, so a line of f32 triples ends in two unused words.
constexpr std::size_t kLineBytes = 128;

std::size_t offset_of(std::size_t entry, std::size_t entry_bytes) {
  const std::size_t in_line = kLineBytes / entry_bytes;
  return entry / in_line * kLineBytes + entry % in_line * entry_bytes;
}

// Parabolas in the distance from each interval's start, through its ends and middle: sin(x) / x, then cos(x).
std::vector<std::byte> derive_sin_cos() {
  constexpr double kHalf = 0.5 / kIntervals;
  using Entry = std::array<float, 3>;
  std::vector<std::byte> table(offset_of(2 * kIntervals, sizeof(Entry)));
  for (int entry = 0; entry < 2 * kIntervals; ++entry) {
    const auto at = [entry](int halves) {
      const double x = (2 * (entry % kIntervals) + halves) * kHalf;
      return entry >= kIntervals ? std::cos(x) : x == 0 ? 1 : std::sin(x) / x;
    };
    const double curve = (at(0) - 2 * at(1) + at(2)) / (2 * kHalf * kHalf);
    const Entry parabola = {static_cast<float>(at(0)), static_cast<float>((at(1) - at(0)) / kHalf - curve * kHalf),
                            static_cast<float>(curve)};
    std::memcpy(&table[offset_of(entry, sizeof parabola)], &parabola, sizeof parabola);
  }
  return table;
}

std::span<const std::byte> table_of(int function, int switches, bool of_triples) {
  if ((switches & names::SW_LUT_PTR) == 0) {
    if (function != names::e_fp32_sin_cos || !of_triples)
      refuse(fmt::format("the vendor's built-in lookup table {}", function).c_str());
    static const std::vector<std::byte> kSinCos = derive_sin_cos();
    return kSinCos;
  }
  if (running_state().user_table < 0) device::fail_constraint("a lookup with SW_LUT_PTR comes before any set_lut call");
  const Descriptor& tensor = running_state().tensor(running_state().user_table);
  const std::span<const std::byte> all(tensor.base, tensor.address(tensor.elements));
  // The two low bits say how long the table is, which the entries themselves show.
  return all.subspan(std::min<std::size_t>(all.size(), (function >> 2) * std::size_t{kVectorBytes}));
}

}  // namespace

void set_user_table(int tensor) {
  running_state().tensor(tensor);
  running_state().user_table = tensor;
}

void look_up(Lanes result, Lanes entries, int count, int function, int switches, int coefficient, int coefficients) {
  if ((switches & names::SW_UPPER_HALF) != 0) refuse("SW_UPPER_HALF");
  running_state().use_lookup_cache();
  const std::span<const std::byte> table = table_of(function, switches, coefficients == 3);
  const std::size_t size = numeric::size_of(result.type);
  for (int lane = 0; lane < count; ++lane) {
    std::size_t entry = 0;
    std::memcpy(&entry, static_cast<const std::byte*>(entries.first) + lane * entries.stride,
                numeric::size_of(entries.type));
    const std::size_t offset = offset_of(entry, coefficients * size) + coefficient * size;
    if (offset + size > table.size()) {
      device::fail(
          {.kind = device::FindingKind::kOutOfBounds,
           .text = fmt::format("lane {} looks up entry {}, beyond the end of table {}", lane, entry, function)});
    }
    std::memcpy(static_cast<std::byte*>(const_cast<void*>(result.first)) + lane * result.stride, &table[offset], size);
  }
}

}  // namespace tilehost::tpc
