#include "tilehost/engine/map/tabled_power.hpp"

#include <cstring>
#include <numeric>
#include <vector>

#include "tilehost/engine/map/exponent_tables.hpp"

namespace tilehost::engine {
namespace {

constexpr int kTogether = 8;

struct EveryPower {
  EveryPower(const RowInput& exponent, RowKernel exact) : powers(kCodes) {
    std::iota(powers.begin(), powers.end(), 0);
    raise_codes(powers.data(), kCodes, exponent, exact);
  }

  std::vector<Code> powers;
};

// All the loads come first, so that none waits for a store that it might depend on.
template <int kCount>
void look_up(const Code* powers, const std::byte* in, std::byte* out, std::int64_t first) {
  Code found[kCount];
#pragma GCC unroll 8
  for (int k = 0; k < kCount; ++k) found[k] = powers[code_at(in + (first + k) * sizeof(Code))];
#pragma GCC unroll 8
  for (int k = 0; k < kCount; ++k) std::memcpy(out + (first + k) * sizeof(Code), &found[k], sizeof(Code));
}

}  // namespace

void tabled_power_rows(const Rows& rows, RowKernel exact) {
  const Rows job = rows;
  const auto* const table = tables_once_they_pay<EveryPower>(job, exact);
  if (table == nullptr) return exact(job);
  const Code* const powers = table->powers.data();
  for (std::int64_t row = 0; row < job.rows; ++row) {
    const std::byte* const in = job.in[0].base + row * job.in[0].row_stride;
    std::byte* const out = job.out + row * job.out_row_stride;
    std::int64_t at = 0;
    for (; at + kTogether <= job.length; at += kTogether) look_up<kTogether>(powers, in, out, at);
    for (; at < job.length; ++at) look_up<1>(powers, in, out, at);
  }
}

}  // namespace tilehost::engine
