// The quantizing epilogue and every tile op, against scalar definitions.
#include <cmath>
#include <limits>

#include "xetla/support.hpp"

namespace tilehost::testing {
namespace {

using namespace subgroup;
using QuantizingEpilogue = XetlaTest;

// Four sub-groups, whose tiles end in a strip of shorter blocks.
using Shape = group::tile_shape_t<64, 48, 32, 24>;
constexpr int kRows = 45;
constexpr int kColumns = 64;
using ScaleOffset = scale_v_offset_v_op_t<float, float, kXe>;

template <typename First, typename Op, typename Last, typename Dequantized = float>
using Policy = group::epilogue_policy_quant_op<dequant_op_t<First, kXe>, Op, quant_op_t<Last, kXe>, kXe, Dequantized>;

using Named = Policy<ScaleOffset, relu_op_t, none_op_t, fp16>;
static_assert(std::is_same_v<Named::dequant_op_t, dequant_op_t<ScaleOffset, kXe>> &&
              std::is_same_v<Named::tile_op_t, relu_op_t> &&
              std::is_same_v<Named::quant_op_t, quant_op_t<none_op_t, kXe>> &&
              std::is_same_v<Named::dtype_dequant, fp16> && Named::arch_tag == kXe);

template <typename Policy, typename Out>
using Epilogue = group::epilogue_t<Policy, Shape, Desc<Out>>;

template <typename Policy, typename Out, typename Sum>
void finish(const Matrix<Out>& out, const Matrix<Sum>& sums, const typename Epilogue<Policy, Out>::arguments_t& with) {
  run_work_group(4, [&](int id) {
    tile_t<Sum, tile_desc_t<32, 24, 16, 16>> tile;
    tile_load(tile, payload<decltype(tile)>(sums.desc(id % 2 * 32, id / 2 * 24)));
    Epilogue<Policy, Out>()(id, tile, out.desc(), with);
  });
}

template <typename T>
double quantized(double value) {
  return std::clamp<double>(std::nearbyint(value), std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

TEST_F(QuantizingEpilogue, AddsTheOffsetThenRoundsToEvenThenSaturates) {
  const Matrix<int> sums(kRows, kColumns, -400, 400);
  const Matrix<float> scale(1, kColumns, 1, 2, 0.25);
  const Matrix<float> offset(1, kColumns, -9, 9);
  const auto exact = [&](int r, int c) { return sums(r, c) * scale(0, c) + offset(0, c); };
  const ScaleOffset::arguments_t factors = {scale.data(), scale.shape(), offset.data(), offset.shape()};
  const Matrix<std::int8_t> with_sign(kRows, kColumns);
  finish<Policy<ScaleOffset, none_op_t, none_op_t>>(with_sign, sums, {factors, {}, {}});
  expect_elements(with_sign, [&](int r, int c) { return quantized<std::int8_t>(exact(r, c)); });
  const Matrix<std::uint8_t> plain(kRows, kColumns);
  finish<Policy<none_op_t, chained_tile_op_t<>, ScaleOffset>>(plain, sums, {{}, {}, factors});
  expect_elements(plain, [&](int r, int c) { return quantized<std::uint8_t>(exact(r, c)); });
}

TEST_F(QuantizingEpilogue, SaturatesInfinitiesAndTakesNaNAsZero) {
  const Matrix<float> sums(kRows, kColumns);
  const float values[] = {INFINITY, -INFINITY, NAN, 3e38F, 127.5F, -128.5F, 0.5F, 1.5F, -2.5F};
  std::copy(std::begin(values), std::end(values), sums.data());
  const Matrix<std::int8_t> out(kRows, kColumns);
  finish<Policy<none_op_t, none_op_t, none_op_t>>(out, sums, {});
  EXPECT_THAT(std::vector<int>(out.data(), out.data() + 9),
              ::testing::ElementsAre(127, -128, 0, 127, 127, -128, 0, 2, -2));
}

// Depends on the tile's corner, and on the order of its registers.
struct AddPlace {
  struct arguments_t {
    float weight;
  };
  template <typename Tile>
  void operator()(Tile& tile, mem_coord_t<> coord, arguments_t arguments, std::uint32_t, std::uint32_t) {
    tile.reg.xetla_select<16, 1>(16 * 32 + 16 * 8) += arguments.weight * (coord.x + coord.y);
  }
};

TEST_F(QuantizingEpilogue, RunsItsStepsAndAChainInOrder) {
  const Matrix<int> sums(kRows, kColumns, -200, 200);
  const Matrix<float> scale(1, kColumns, -3, 3, 0.125);
  const Matrix<bf16> bias(1, kColumns, -20, 20);
  using Chain = chained_tile_op_t<bias_add_op_t<bf16, kXe>, relu_op_t, AddPlace>;
  const Chain::arguments_t chain({bias.data(), bias.shape()}, {}, {0.5F});
  const Matrix<std::int8_t> out(kRows, kColumns);
  finish<Policy<scale_v_op_t<float, kXe>, Chain, scalar_mul_op_t<float, kXe>>>(
      out, sums, {{{scale.data(), scale.shape()}}, chain, {-1.5F}});
  expect_elements(out, [&](int r, int c) {
    const double place = r % 24 == 16 && c % 32 >= 16 ? 0.5 * (c - c % 32 + r - 16) : 0;
    return quantized<std::int8_t>(-1.5 * (std::max(sums(r, c) * scale(0, c) + bias(0, c), 0.0F) + place));
  });
}

TEST_F(QuantizingEpilogue, RoundsEachStepToTheDequantizedType) {
  const Matrix<int> sums(kRows, kColumns, -9000, 9000);
  const Matrix<float> scale(1, kColumns, 1, 99, 0.013);
  const Matrix<float> offset(1, kColumns, -50, 50, 1.7);
  const ScaleOffset::arguments_t factors = {scale.data(), scale.shape(), offset.data(), offset.shape()};
  const Matrix<std::int16_t> out(kRows, kColumns);
  finish<Policy<ScaleOffset, none_op_t, none_op_t, fp16>>(out, sums, {factors, {}, {}});
  expect_elements(out, [&](int r, int c) {
    return std::nearbyint(float(fp16(fp16(fp16(sums(r, c)) * fp16(scale(0, c))) + fp16(offset(0, c)))));
  });
  finish<Policy<ScaleOffset, none_op_t, none_op_t, double>>(out, sums, {factors, {}, {}});
  expect_elements(out, [&](int r, int c) { return std::nearbyint(double(sums(r, c)) * scale(0, c) + offset(0, c)); });
  const Matrix<std::int8_t> wrapped(kRows, kColumns);
  finish<Policy<none_op_t, relu_op_t, none_op_t, int>>(wrapped, sums, {});
  expect_elements(wrapped, [&](int r, int c) { return static_cast<std::int8_t>(std::max(sums(r, c), 0)); });
}

TEST_F(QuantizingEpilogue, QuantizesInPlace) {
  tile_t<float, tile_desc_t<4, 1, 4, 1>> tile;
  tile.reg = xetla_vector<float, 4>({-3.0F, 1.25F, 1.75F, 200.0F});
  quant_op_t<scalar_mul_op_t<float, kXe>, kXe>().operator()<std::uint8_t>(tile, 0, {2.0F});
  EXPECT_THAT(std::vector(tile.reg.data(), tile.reg.data() + 4), ::testing::ElementsAre(0, 2, 4, 255));
}

class TileOps : public XetlaTest {
 protected:
  template <typename Op, typename Expected>
  void expect_op(const typename Op::arguments_t& arguments, const Expected& expected, double tolerance = 0) {
    finish<Policy<none_op_t, Op, none_op_t>>(out, x, {{}, arguments, {}});
    expect_elements(
        out, [&](int r, int c) { return expected(double{x(r, c)}, double{y(r, c)}); }, tolerance);
  }

  const Matrix<float> x = {kRows, kColumns, -96, 96, 0.125};
  const Matrix<float> y = {kRows, kColumns, -8, 8, 0.5};
  const Matrix<float> out = {kRows, kColumns};
};

TEST_F(TileOps, CombineWithASecondMatrix) {
  const auto expect_reduce = [&]<reduce_op kOp>(auto expected) {
    expect_op<elemwise_reduce_op_t<kOp, float, kXe>>({y.data(), y.shape()}, expected);
  };
  expect_reduce.operator()<reduce_op::sum>(std::plus<>());
  expect_reduce.operator()<reduce_op::prod>(std::multiplies<>());
  expect_reduce.operator()<reduce_op::min>([](double a, double b) { return std::min(a, b); });
  expect_reduce.operator()<reduce_op::max>([](double a, double b) { return std::max(a, b); });
  expect_op<linear_op_t<float, kXe>>({y.data(), y.shape(), 0.5F, -3}, [](double a, double b) { return a / 2 - 3 * b; });
}

double gelu(double x) { return x / 2 * (1 + std::tanh(std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))); }
double gelu_slope(double x) { return (gelu(x + 1e-6) - gelu(x - 1e-6)) / 2e-6; }

TEST_F(TileOps, Activations) {
  expect_op<tanh_op_t>(
      {}, [](double a, double) { return std::tanh(a); }, 2e-7);
  expect_op<sigmoid_op_t>(
      {}, [](double a, double) { return a >= 10 ? 1 : 1 / (1 + std::exp(-a)); }, 2e-7);
  expect_op<gelu_fwd_op_t>(
      {}, [](double a, double) { return gelu(a); }, 2e-6);
  expect_op<gelu_bwd_op_t<float, kXe>>(
      {y.data(), y.shape()}, [](double a, double b) { return a * gelu_slope(b); }, 2e-5);
  const Matrix<float> slopes(kRows, kColumns);
  expect_op<gelu_fwd_w_op_t<float, kXe>>(
      {slopes.data(), slopes.shape()}, [](double a, double) { return gelu(a); }, 2e-6);
  expect_elements(
      slopes, [&](int r, int c) { return gelu_slope(x(r, c)); }, 1e-5);
}

TEST_F(TileOps, DropoutFollowsItsMask) {
  using Given = dropout_op_t<std::uint8_t, kXe>;
  const Matrix<std::uint8_t> mask(kRows, kColumns, 0, 2);
  const auto doubled_or_dropped = [&](int r, int c) { return mask(r, c) > 0 ? 0 : 2 * x(r, c); };
  expect_op<Given>({mask.data(), mask.shape(), 0, 2}, [](double a, double) { return a; });
  finish<group::epilogue_policy_tile_op<Given, kXe>>(out, x, {{mask.data(), mask.shape(), 0.5F, 2}});
  expect_elements(out, doubled_or_dropped);

  const Matrix<std::uint64_t> offset(1, 1);
  finish<group::epilogue_policy_tile_op<rng_dropout_op_t<std::uint8_t, kXe>, kXe>>(
      out, x, {{mask.data(), mask.shape(), 0.75F, offset.data(), 7}});
  expect_elements(out, [&](int r, int c) { return 2 * doubled_or_dropped(r, c); });
  EXPECT_NEAR(std::count(mask.data(), mask.data() + kRows * kColumns, 1), 0.75 * kRows * kColumns, 100);
  EXPECT_FALSE(std::equal(&mask(0, 0), &mask(0, 32), &mask(0, 32)));
}

TEST_F(TileOps, ABiasReadsAsZeroPastItsEndWithAWarning) {
  const Matrix<float> bias(1, 40, 1, 9);
  finish<Policy<bias_add_op_t<float, kXe>, none_op_t, none_op_t>>(out, x, {{{bias.data(), bias.shape()}}, {}, {}});
  expect_elements(out, [&](int r, int c) { return x(r, c) + (c < 40 ? bias(0, c) : 0); });
  ASSERT_EQ(findings.all().size(), 2);
  EXPECT_EQ(findings.all()[0].kind, device::FindingKind::kOutOfBounds);
  EXPECT_THAT(findings.all()[0].text, ::testing::HasSubstr("up to column 63, and it has 40"));
}

TEST_F(TileOps, SoftmaxSpansTheSubGroupsOfARow) {
  using Forward = group::softmax_t<group::softmax_policy_fwd<float>, Shape>;
  using Backward = group::softmax_t<group::softmax_policy_bwd<float, float>, Shape>;
  const auto apply = [&](auto op, const auto& arguments) {
    run_work_group(4, [&](int id) {
      tile_t<float, tile_desc_t<32, 24, 16, 16>> tile;
      tile_load(tile, payload<decltype(tile)>(x.desc(id % 2 * 32, id / 2 * 24)));
      op(id, tile, {0, 0}, arguments);
      Epilogue<group::epilogue_policy_default<kXe>, float>()(id, tile, out.desc());
    });
  };
  const auto over_row = [](auto term) {
    double sum = 0;
    for (int c = 0; c < kColumns; ++c) sum += term(c);
    return sum;
  };
  apply(Forward(), Forward::arguments_t(0.5F));
  expect_elements(
      out, [&](int r, int c) { return 1 / over_row([&](int j) { return std::exp(0.5 * (x(r, j) - x(r, c))); }); },
      2e-7);
  apply(Backward(), Backward::arguments_t{y.data(), y.shape(), 0.5F});
  expect_elements(out, [&](int r, int c) {
    return (x(r, c) * y(r, c) - over_row([&](int j) { return x(r, j) * y(r, j); })) * y(r, c) / 2;
  });
}

TEST_F(TileOps, SoftmaxFoldsRowsOfEveryWidth) {
  const auto expect_for = [&]<typename TileDesc>(TileDesc /*desc*/) {
    using Wide = group::tile_shape_t<kColumns, 48, 16, 16>;
    run_work_group(12, [&](int id) {
      tile_t<float, TileDesc> tile;
      tile_load(tile, payload<decltype(tile)>(x.desc(id % 4 * 16, id / 4 * 16)));
      group::softmax_t<group::softmax_policy_fwd<float>, Wide>()(id, tile, {0, 0}, 1.0F);
      tile_store(tile, payload<decltype(tile)>(out.desc(id % 4 * 16, id / 4 * 16)));
    });
    const auto softmax = [&](int r, int c) {
      double sum = 0;
      for (int j = 0; j < kColumns; ++j) sum += std::exp(double{x(r, j)} - x(r, c));
      return 1 / sum;
    };
    expect_elements(out, softmax, 3e-7);
  };
  expect_for(tile_desc_t<16, 16, 16, 16>());
  expect_for(tile_desc_t<16, 16, 4, 16>());
  expect_for(tile_desc_t<16, 16, 8, 6>());
  expect_for(tile_desc_t<16, 16, 4, 8, reg_layout::linear>());
}

TEST(Softmax, OfOneSubGroupNeedsNoLaunch) {
  tile_t<float, tile_desc_t<16, 16, 16, 16>> tile;
  tile.reg = 3.0F;
  group::softmax_t<group::softmax_policy_fwd<float>, group::tile_shape_t<16, 16, 16, 16>>()(0, tile, {0, 0}, 1.0F);
  EXPECT_THAT(std::vector<float>(tile.reg.data(), tile.reg.data() + 256), ::testing::Each(0.0625F));
}

TEST_F(TileOps, SoftmaxRefusesTwoSubGroupsWithOneId) {
  const auto run = [&] {
    run_work_group(2, [&](int /*id*/) {
      tile_t<float, tile_desc_t<32, 24, 16, 16>> tile(1.0F);
      group::softmax_t<group::softmax_policy_fwd<float>, Shape>()(0, tile, {0, 0}, 1.0F);
    });
  };
  expect_stop(run, "not each of 2 sub-groups has come to it in softmax_t");
}

}  // namespace
}  // namespace tilehost::testing
