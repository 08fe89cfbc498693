#include "tilehost/engine/map/tabled_power.hpp"

#include <cstring>
#include <numeric>
#include <vector>

#include "tilehost/engine/per_thread.hpp"

namespace tilehost::engine {
namespace {

using Code = std::uint16_t;
constexpr std::int64_t kCodes = 1 << 16;
constexpr int kTogether = 8;

// A kernel keeps to its exponent, so a thread knows only its latest.
struct Latest {
  RowKernel exact = nullptr;
  Code exponent = 0;
  std::int64_t elements = 0;
  std::vector<Code> powers;
};

Code code_at(const std::byte* from) {
  Code code;
  std::memcpy(&code, from, sizeof code);
  return code;
}

// All the loads come first, so that none waits for a store that it might depend on.
template <int kCount>
void look_up(const Code* powers, const std::byte* in, std::byte* out, std::int64_t first) {
  Code found[kCount];
#pragma GCC unroll 8
  for (int k = 0; k < kCount; ++k) found[k] = powers[code_at(in + (first + k) * sizeof(Code))];
#pragma GCC unroll 8
  for (int k = 0; k < kCount; ++k) std::memcpy(out + (first + k) * sizeof(Code), &found[k], sizeof(Code));
}

// Null until as many elements have been mapped as making the table takes.
const Code* powers_for(const Rows& job, RowKernel exact) {
  Latest& latest = of_this_thread<Latest>();
  const Code exponent = code_at(job.in[1].base);
  if (latest.exact != exact || latest.exponent != exponent) latest = {exact, exponent, 0, {}};
  latest.elements += job.rows * job.length;
  if (latest.elements < kCodes) return nullptr;
  if (latest.powers.empty()) {
    latest.powers.resize(kCodes);
    std::iota(latest.powers.begin(), latest.powers.end(), 0);
    auto* const all = reinterpret_cast<std::byte*>(latest.powers.data());
    exact({1, kCodes, nullptr, all, 0, {{all, 0, RowInput::kAdjacent}, job.in[1]}});
  }
  return latest.powers.data();
}

}  // namespace

void tabled_power_rows(const Rows& rows, RowKernel exact) {
  const Rows job = rows;
  const bool is_plain = job.mask == nullptr && job.in[0].wrap == RowInput::kAdjacent;
  const Code* const powers = is_plain ? powers_for(job, exact) : nullptr;
  if (powers == nullptr) return exact(job);
  for (std::int64_t row = 0; row < job.rows; ++row) {
    const std::byte* const in = job.in[0].base + row * job.in[0].row_stride;
    std::byte* const out = job.out + row * job.out_row_stride;
    std::int64_t at = 0;
    for (; at + kTogether <= job.length; at += kTogether) look_up<kTogether>(powers, in, out, at);
    for (; at < job.length; ++at) look_up<1>(powers, in, out, at);
  }
}

}  // namespace tilehost::engine
