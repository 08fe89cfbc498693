// Every quantization mode against a scalar definition of the packed parameter, and the two registers that hold it.
#include "tilehost/dialects/ascend/fixpipe.hpp"

#include <algorithm>
#include <cmath>

#include "pto/support.hpp"
#include "support/simd_targets.hpp"
#include "tilehost/dialects/pto/cube/instructions.hpp"
#include "tilehost/numeric/formats.hpp"

namespace tilehost::testing {
namespace {

using namespace ::pto;
using ascend::Quantize;
using device::Arch;
using numeric::DType;

constexpr int kRows = 16, kCols = 48, kCount = kRows * kCols;
using Sums = TileAcc<std::uint32_t, kRows, kCols>;
using Scaling = Tile<TileType::Scaling, std::uint64_t, 1, kCols>;

struct Case {
  Arch arch;
  DType from;
  DType to;
  Quantize quantize;
  bool relu;
};

std::uint32_t defined_result(const Case& test, std::uint32_t sum, std::uint64_t packed) {
  const bool integer = test.from == DType::kI32;
  const bool quantized = test.quantize != Quantize::kNone;
  const bool only_shifts = integer && test.to == DType::kI16;
  auto whole = static_cast<std::int32_t>(sum);
  if (quantized && integer && (only_shifts || (test.arch == Arch::kA2A3 && (packed >> 36 & 1) != 0))) {
    whole >>= (packed >> 32 & 15) + 1;
  }
  if (only_shifts) return static_cast<std::uint16_t>(std::clamp(whole, test.relu ? 0 : -32768, 32767));
  if (test.to == DType::kI32) return test.relu ? std::max(whole, 0) : whole;

  float value = integer ? static_cast<float>(whole) : numeric::float_of(sum);
  if (quantized) value *= numeric::float_of(static_cast<std::uint32_t>(packed) >> 13 << 13);
  if (test.relu && value <= 0) value = 0;
  if (!numeric::is_integer(test.to)) {
    const bool saturates = quantized && test.to != DType::kF32;
    return numeric::encode(
        test.to, numeric::exact(value),
        {quantized && test.to == DType::kHiF8 ? numeric::Rounding::kHalfAway : numeric::Rounding::kNearestEven,
         saturates ? numeric::Overflow::kSaturate : numeric::Overflow::kNatural});
  }
  const int offset = static_cast<int>((packed >> 37 & 511) ^ 256) - 256;
  const int result =
      (std::isnan(value) ? 0 : static_cast<int>(std::nearbyint(std::clamp(value, -256.0F, 255.0F)))) + offset;
  if (test.to == DType::kI4x2) return std::clamp(result, -8, 7) & 15;
  return ((packed >> 46 & 1) != 0 ? std::clamp(result, -128, 127) : std::clamp(result, 0, 255)) & 255;
}

std::vector<std::uint32_t> random_sums(DType type, std::mt19937_64& random) {
  std::vector<std::uint32_t> sums(kCount);
  for (std::uint32_t& sum : sums) {
    const std::int32_t whole =
        static_cast<std::int32_t>(random()) >> (random() % 4 == 0 ? random() % 24 : 20 + random() % 10);
    sum = type == DType::kI32 ? whole : numeric::bits_of(static_cast<float>(whole) / 4);
  }
  // Infinities, NaN, a subnormal and -0; as integers, both extremes.
  std::ranges::copy(std::initializer_list<std::uint32_t>{0x7f800000, 0xff800000, 0x7fffffff, 1, 0x80000000},
                    sums.begin());
  return sums;
}

// Half of the scales are powers of two, which make ties. The bits below the scale must not matter.
std::uint64_t random_parameter(std::mt19937_64& random, std::uint64_t keep) {
  const std::uint64_t exponent = 122 + random() % 7;
  const std::uint64_t fraction = random() & (random() % 2 == 0 ? 0x807fffff : 0x1fff);
  return (random() >> 32 << 32 & keep) | exponent << 23 | fraction;
}

void expect_mode(const Case& test, std::uint64_t keep, std::mt19937_64& random) {
  SCOPED_TRACE(::testing::Message() << name_of(test.from) << " to " << name_of(test.to) << ", quantize "
                                    << int(test.quantize) << ", relu " << test.relu << ", keep " << std::hex << keep);
  const std::vector<std::uint32_t> sums = random_sums(test.from, random);
  std::vector<std::uint64_t> parameters(kCols);
  for (std::uint64_t& parameter : parameters) parameter = random_parameter(random, keep);
  const int bits = numeric::is_packed_pair(test.to) ? 4 : 8 * numeric::size_of(test.to);
  const DeviceArray<std::uint32_t> out(kCount);
  const Findings findings;
  launch(test.arch, [&] {
    auto scaling = placed<Scaling>(128);
    const auto tile = placed<Sums>(0);
    put(tile, sums);
    put(scaling, parameters);
    SET_QUANT_VECTOR(scaling);
    ascend::set_quant_scalar(parameters[0]);
    device::Core& core = device::Core::current();
    engine::View from = pto::operand_of(core, tile.ref(), device::Use::kRead).view;
    from.type = test.from;
    const engine::View to(out.data(), test.to,
                          {{kRows, kCols * bits / 8}, {bits == 4 ? kCols / 2 : kCols, numeric::size_of(test.to)}});
    ascend::issue_fixpipe(core, "TPUSH", {to, device::Space::kGlobal, device::Use::kWrite}, from,
                          {test.quantize, test.relu});
  });
  const std::vector<std::uint32_t> words = out.download();
  for (int at = 0; at < kCount; ++at) {
    const std::uint64_t packed = parameters[test.quantize == Quantize::kVector ? at % kCols : 0];
    const std::uint32_t expected = defined_result(test, sums[at], packed);
    const std::uint32_t result = words[at * bits / 32] >> at * bits % 32 & ~0U >> (32 - bits);
    const auto is_nan = [&](std::uint32_t code) {
      return !numeric::is_integer(test.to) && std::isnan(numeric::decode(test.to, code));
    };
    if (is_nan(expected) && is_nan(result)) continue;
    ASSERT_EQ(result, expected) << std::hex << "sum " << sums[at] << ", parameter " << packed;
  }
  EXPECT_EQ(findings.errors(), std::vector<std::string>());
}

TEST(Fixpipe, EveryModeFollowsItsParameter) {
  test::for_each_simd_target([] {
    std::mt19937_64 random(1);
    for (const Arch arch : {Arch::kA2A3, Arch::kA5}) {
      for (const bool relu : {false, true}) {
        expect_mode({arch, DType::kF32, DType::kF32, Quantize::kNone, relu}, 0, random);
        expect_mode({arch, DType::kI32, DType::kI32, Quantize::kNone, relu}, 0, random);
        for (int value = F322F16; value <= QF322HIF8_PRE; ++value) {
          if (value == F322BF16 + 1) continue;
          const auto mode = static_cast<QuantMode_t>(value);
          const Case test{arch, ascend::types_of(mode).from, ascend::types_of(mode).to, ascend::quantize_of(mode),
                          relu};
          for (const std::uint64_t keep : {std::uint64_t{0}, ~ascend::kSignedOutput, ~std::uint64_t{0}})
            expect_mode(test, keep, random);
        }
      }
    }
  });
}

// What a TPUSH does with its accumulator.
template <QuantMode_t Mode>
void push(const Sums& sums, void* out) {
  using Out = FixpipeConsDType_t<Mode, std::int32_t>;
  device::Core& core = device::Core::current();
  engine::View from = pto::operand_of(core, sums.ref(), device::Use::kRead).view;
  from.type = DType::kI32;
  const engine::View to(out, detail::dtype_of<Out>(), {{kRows, kCols * sizeof(Out)}, {kCols, sizeof(Out)}});
  ascend::issue_fixpipe(core, "TPUSH", {to, device::Space::kGlobal, device::Use::kWrite}, from,
                        detail::fixpipe_options<FixpipeParams<LayoutMode_t::NZ2ND, Mode>>());
}

TEST(Fixpipe, VectorRegisterIsPerCoreAndHoldsOnlyAnAddress) {
  const DeviceArray<half> out(2 * kCount);
  const Findings findings;
  launch(Arch::kA2A3, device::kCubeBlock, 2, [&] {
    const auto block = static_cast<int>(get_block_idx());
    // The register takes a tile of any element type, at any address, before it has values.
    auto as_floats = placed<Tile<TileType::Scaling, float, 1, 2 * kCols>>(block * 512);
    static_assert(std::is_same_v<decltype(SET_QUANT_VECTOR(as_floats)), RecordEvent>);
    SET_QUANT_VECTOR(as_floats);
    put(placed<Scaling>(block * 512), std::vector<std::uint64_t>(kCols, numeric::bits_of(block + 2.0F)));
    const auto sums = placed<Sums>(0);
    put(sums, std::vector<std::uint32_t>(kCount, 10));
    push<VDEQF16>(sums, out.data() + block * kCount);
  });
  std::vector<half> expected(kCount, half(20));
  expected.resize(2 * kCount, half(30));
  EXPECT_EQ(bit_patterns(out.download()), bit_patterns(expected));
  EXPECT_EQ(findings.errors(), std::vector<std::string>());
}

TEST(Fixpipe, ScalarRegisterTakesItsSignFromTheOutputType) {
  const DeviceArray<std::uint8_t> out(3 * kCount);
  launch(Arch::kA5, [&] {
    const auto sums = placed<Sums>(0);
    put(sums, std::vector<std::uint32_t>(kCount, 100));
    SET_QUANT_SCALAR<std::int8_t>(2);
    push<REQ8>(sums, out.data());
    SET_QUANT_SCALAR<std::uint8_t>(2);
    push<REQ8>(sums, out.data() + kCount);
    SET_QUANT_SCALAR<std::int8_t>(-0.5F);
    push<REQ8>(sums, out.data() + 2 * kCount);
  });
  const std::vector<std::uint8_t> bytes = out.download();
  EXPECT_EQ(bytes[0], 127);
  EXPECT_EQ(bytes[kCount], 200);
  EXPECT_EQ(static_cast<std::int8_t>(bytes[2 * kCount]), -51);
}

template <QuantMode_t Mode>
void push_after_an_earlier_launch() {
  const DeviceArray<half> out(kCount);
  launch(Arch::kA2A3, [] {
    auto scaling = placed<Scaling>(0);
    SET_QUANT_VECTOR(scaling);
    SET_QUANT_SCALAR<half>(1);
  });
  launch(Arch::kA2A3, [&] { push<Mode>(placed<Sums>(0), out.data()); });
}

TEST(Fixpipe, QuantizingWithAnUnsetRegisterStops) {
  expect_stop(push_after_an_earlier_launch<VDEQF16>,
              "TPUSH quantizes by column, but this core has not called SET_QUANT_VECTOR");
  expect_stop(push_after_an_earlier_launch<DEQF16>, "has not called SET_QUANT_SCALAR");
}

}  // namespace
}  // namespace tilehost::testing
