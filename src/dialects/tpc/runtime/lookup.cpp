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

// Parabolas in the distance from each interval's start, through its ends and middle: sin(x) / x, then cos(x).
std::vector<std::byte> derive_sin_cos() {
  constexpr double kHalf = 0.5 / kIntervals;
  using Entry = std::array<float, 3>;
  std::vector<std::byte> table(offset_in_table<std::size_t>(2 * kIntervals, sizeof(Entry)));
  for (int entry = 0; entry < 2 * kIntervals; ++entry) {
    const auto at = [entry](int halves) {
      const double x = (2 * (entry % kIntervals) + halves) * kHalf;
      return entry >= kIntervals ? std::cos(x) : x == 0 ? 1 : std::sin(x) / x;
    };
    const double curve = (at(0) - 2 * at(1) + at(2)) / (2 * kHalf * kHalf);
    const Entry parabola = {static_cast<float>(at(0)), static_cast<float>((at(1) - at(0)) / kHalf - curve * kHalf),
                            static_cast<float>(curve)};
    std::memcpy(&table[offset_in_table<std::size_t>(entry, sizeof parabola)], &parabola, sizeof parabola);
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

Table lookup_table(int function, int switches, bool of_triples) {
  if ((switches & names::SW_UPPER_HALF) != 0) refuse("SW_UPPER_HALF");
  running_state().use_lookup_cache();
  const std::span<const std::byte> table = table_of(function, switches, of_triples);
  return {table.data(), std::min<std::size_t>(table.size(), UINT32_MAX)};
}

void fail_lookup(int lane, std::uint32_t entry, int function) {
  device::fail({.kind = device::FindingKind::kOutOfBounds,
                .text = fmt::format("lane {} looks up entry {}, beyond the end of table {}", lane, entry, function)});
}

}  // namespace tilehost::tpc
