#include "tilehost/dialects/ascend/mad.hpp"

#include <fmt/core.h>

#include "tilehost/device/core.hpp"
#include "tilehost/device/finding.hpp"
#include "tilehost/device/overtaking.hpp"
#include "tilehost/dialects/ascend/transfer.hpp"
#include "tilehost/engine/matmul.hpp"
#include "tilehost/engine/sparse.hpp"

namespace tilehost::ascend {
namespace {

using device::Core;
using device::Operand;
using device::Space;
using device::Use;
using engine::Axis;
using numeric::DType;

constexpr std::int64_t kMaxExtent = 4095;
// A fractal is 16 lines: of 32 bytes in L0A and L0B, of 16 sums in L0C, and of 2 scales.
constexpr std::int64_t kLines = 16;
constexpr std::int64_t kLineBytes = 32;
constexpr std::int64_t kSumBytes = 4;
constexpr std::int64_t kLineScales = 2;

struct MadRegisters {
  engine::InputRounding rounding;
};

void place(Operand& operand, const Core& core, Space space, std::uint32_t address, DType type, Use use, Axis rows,
           Axis cols) {
  operand.space = space;
  operand.use = use;
  operand.view.base = core.address(space, address);
  operand.view.type = type;
  operand.view.append(rows);
  operand.view.append(cols);
}

void place_scales(Operand* operands, const Core& core, const Mad& mad) {
  const std::int64_t blocks = divide_up(mad.k, engine::kScaleBlock);
  const Axis along_k(blocks, 1, kLineScales, kLines * kLineScales);
  const auto lines = [&](std::int64_t count) {
    return Axis(count, kLineScales, kLines, round_up(blocks, kLineScales) * kLines);
  };
  place(operands[0], core, Space::kScaleA, mad.a / kScaleAddressDivisor, DType::kF8E8M0, Use::kRead, lines(mad.m),
        mad.gemv ? Axis(blocks, 1) : along_k);
  place(operands[1], core, Space::kScaleB, mad.b / kScaleAddressDivisor, DType::kF8E8M0, Use::kRead, along_k,
        lines(mad.n));
}

// The operands are C, A and B; then a bias, if any; then the two scales, if any.
struct Multiply {
  Mad::Start start;
  bool scaled;
  engine::InputRounding rounding;
  const std::uint8_t* sparse_places;

  void operator()(const Operand* operands) const {
    engine::MatmulOptions options{.rounding = rounding, .upcoming = Core::current().take_upcoming_loads()};
    const Operand* next = operands + 3;
    if (start != Mad::kZero) options.start = start == Mad::kSums ? &operands[0].view : &(next++)->view;
    if (scaled) {
      options.a_scales = &next[0].view;
      options.b_scales = &next[1].view;
    }
    if (sparse_places != nullptr) {
      return engine::sparse_matmul(operands[0].view, operands[1].view, operands[2].view, sparse_places, options.start);
    }
    engine::matmul(operands[0].view, operands[1].view, operands[2].view, options);
  }
};

void check(const Mad& mad, DType sum_type) {
  if (!engine::can_matmul(sum_type, mad.a_type, mad.b_type) ||
      numeric::size_of(mad.a_type) != numeric::size_of(mad.b_type) ||
      numeric::is_packed_pair(mad.a_type) != numeric::is_packed_pair(mad.b_type)) {
    device::fail_constraint(
        fmt::format("{} cannot multiply {} by {}", mad.name, name_of(mad.a_type), name_of(mad.b_type)));
  }
  const auto in_range = [](std::int64_t extent) { return extent >= 1 && extent <= kMaxExtent; };
  if (in_range(mad.m) && in_range(mad.k) && in_range(mad.n)) return;
  device::report_constraint(fmt::format("{}: m, k and n must be from 1 to {}, but are {}, {} and {}", mad.name,
                                        kMaxExtent, mad.m, mad.k, mad.n));
}

// In elements, which for a 4-bit type are pairs.
std::int64_t depth_of(const Mad& mad) { return numeric::is_packed_pair(mad.a_type) ? (mad.k + 1) / 2 : mad.k; }

MadPitches pitches_of(const Mad& mad, bool a5) {
  const std::int64_t size = numeric::size_of(mad.a_type);
  const std::int64_t bytes = depth_of(mad) * size;
  // Each fractal of a sparse B goes with two of A.
  const bool has_pairs = mad.sparse_places != nullptr || (mad.k_aligned && size == 4);
  const std::int64_t row_bytes = has_pairs ? round_up(bytes, 2 * kLineBytes) : round_up(bytes, kLineBytes);
  return {round_up(mad.m, kLines) * kLines * kSumBytes, a5 ? round_up(mad.m, kLines) * kLineBytes : row_bytes * kLines,
          round_up(mad.n, kLines) * kLineBytes};
}

// All that a product depends on, for the instruction cache.
struct MadCall {
  const Mad* mad;
  engine::InputRounding rounding;
};

template <typename Visit>
[[gnu::always_inline]] inline void for_each_word(const MadCall& call, const Visit& visit) {
  // A new field fails to compile here, where it would otherwise be left out of the key.
  const auto& [name, a_type, b_type, c, a, b, m, k, n, start, bias, sparse_places, gemv, scaled, k_aligned, unit_flag,
               overtakes] = *call.mad;
  const auto [fraction_bits, ties_away] = call.rounding;
  visit(device::bytes_in_word(a_type, b_type, start, fraction_bits, ties_away));
  visit(device::bytes_in_word(gemv, scaled, k_aligned, unit_flag, overtakes));
  visit(device::bytes_in_word(a, b));
  visit(device::bytes_in_word(c, bias));
  for (const std::int64_t extent : {m, k, n}) visit(extent);
  device::for_each_word(name, visit);
  device::for_each_word(sparse_places, visit);
}

void issue_product(MadCall call) {
  const Mad& mad = *call.mad;
  Core& core = Core::current();
  const DType sum_type = numeric::is_integer(mad.a_type) ? DType::kI32 : DType::kF32;
  check(mad, sum_type);
  const std::int64_t size = numeric::size_of(mad.a_type);
  const std::int64_t k = depth_of(mad);
  const std::int64_t per_line = kLineBytes >> (size / 2);
  const bool sparse = mad.sparse_places != nullptr;
  const bool a5 = is_a5(core);
  const MadPitches pitches = pitches_of(mad, a5);

  Operand operands[6];
  place(operands[0], core, Space::kL0C, mad.c, sum_type, mad.start == Mad::kSums ? Use::kUpdate : Use::kWrite,
        {mad.m, kLines * kSumBytes}, {mad.n, kSumBytes, kLines, pitches.c});
  const Axis a_rows = a5 || mad.gemv ? Axis(mad.m, kLineBytes) : Axis(mad.m, kLineBytes, kLines, pitches.a);
  const Axis a_cols = mad.gemv ? Axis(k, size) : Axis(k, size, per_line, a5 ? pitches.a : kLines * kLineBytes);
  place(operands[1], core, Space::kL0A, mad.a, mad.a_type, Use::kRead, a_rows, a_cols);
  place(operands[2], core, Space::kL0B, mad.b, mad.b_type, Use::kRead,
        {sparse ? round_up(k, 4) / 2 : k, size, per_line, pitches.b}, {mad.n, kLineBytes});
  std::size_t count = 3;
  if (mad.start == Mad::kBias) {
    place(operands[count++], core, Space::kBias, mad.bias, sum_type, Use::kRead, {mad.m, 0}, {mad.n, kSumBytes});
  }
  if (mad.scaled) {
    place_scales(operands + count, core, mad);
    count += 2;
  }
  const Multiply multiply{mad.start, mad.scaled, call.rounding, mad.sparse_places};
  device::Interlock interlock = mad.unit_flag ? device::kUnitFlag : device::Interlock();
  if (mad.overtakes) interlock.follows |= device::kOvertakes;
  core.issue({mad.name, device::Pipe::kMatrix, device::Dataflow::kMatmul, device::Overlap::kExact, interlock,
              device::Purity::kPure},
             std::span<const Operand>(operands, count), multiply);
}

}  // namespace

void set_mad_rounding(MadRounding rounding) {
  Core& core = Core::current();
  const engine::InputRounding shortened{static_cast<std::uint8_t>(is_a5(core) ? 10 : 11),
                                        rounding == MadRounding::kHalfAway};
  core.registers<MadRegisters>().rounding = rounding == MadRounding::kOff ? engine::InputRounding() : shortened;
}

MadPitches issue_mad(const Mad& mad) {
  Core& core = Core::current();
  const engine::InputRounding rounding =
      mad.a_type == DType::kF32 ? core.registers<MadRegisters>().rounding : engine::InputRounding();
  core.issue_cached<issue_product>(MadCall{&mad, rounding});
  return pitches_of(mad, is_a5(core));
}

}  // namespace tilehost::ascend
