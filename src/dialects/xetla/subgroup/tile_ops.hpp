// Tile ops: the functors that epilogues apply. Each works in the tile's own type, and converts its operands to that.
#pragma once

#include "tilehost/dialects/xetla/subgroup/composition.hpp"

namespace tilehost::xetla {

// Gives `Op::apply(tile, coord, arguments)` the signature of a tile op.
template <typename Op, typename Arguments = NoArguments>
struct TileOp {
  using arguments_t = Arguments;

  template <typename Tile, typename Coord>
  void operator()(Tile& tile, const Coord& coord, const Arguments& arguments = {}, std::uint32_t /*slm_base*/ = 0,
                  std::uint32_t /*nbarrier_base*/ = 0) const {
    Op::apply(tile, coord, arguments);
  }
};

template <typename T>
using GlobalBase = mem_base_t<T, mem_space::global>;

template <typename T>
struct MatrixArguments {
  GlobalBase<T> base;
  mem_shape_t<> shape;
};

template <typename T>
struct NamesOperand {
  using shape_t = mem_shape_t<>;
  using coord_t = mem_coord_t<>;
  using base_t = GlobalBase<T>;
};

template <typename Tile>
using RegistersOf = decltype(Tile::reg);

// The elements of a second matrix that lie under the tile.
template <typename Tile, typename T>
RegistersOf<Tile> load_alike(GlobalBase<T> base, mem_shape_t<> shape, mem_coord_t<> coord) {
  Vector<T, Tile::tile_elems> values;
  load_tile<kLayoutOf<typename Tile::tile_desc>>(values.data(),
                                                 surface_of(GlobalMatrix<T>(base, shape, coord), Edges::kBlock2d));
  return rounded<typename Tile::dtype>(values);
}

template <typename Tile, typename T>
void store_alike(const Vector<T, Tile::tile_elems>& values, GlobalBase<T> base, mem_shape_t<> shape,
                 mem_coord_t<> coord) {
  store_tile<kLayoutOf<typename Tile::tile_desc>>(values.data(),
                                                  surface_of(GlobalMatrix<T>(base, shape, coord), Edges::kBlock2d));
}

// One value for each of the tile's columns.
template <typename Tile, typename T>
auto load_per_column(GlobalBase<T> base, mem_shape_t<> shape, mem_coord_t<> coord) {
  static constexpr TileLayout kRow = {Tile::tile_size_x, 1, Tile::tile_size_x, 1, BlockOrder::kRows};
  Vector<T, Tile::tile_size_x> values;
  load_tile<kRow>(values.data(),
                  surface_of(GlobalMatrix<T>(base, {shape.x, 1, shape.x}, {coord.x, 0}), Edges::kPerColumn));
  return rounded<typename Tile::dtype>(values);
}

// x becomes `function(x, values...)`, with each value taken from x's column. They may all be vectors.
template <typename Tile, typename Function, typename... PerColumn>
[[gnu::always_inline]] inline void update_by_columns(Tile& tile, Function function, const PerColumn&... values) {
  using T = typename Tile::dtype;
  if constexpr (HasHostHalves<Vector<T, Tile::block_size_x>>) {
    constexpr int kRun = numeric::kHostFloats;
    for_each_run<Tile, kRun>([&](int lane, int, int column) {
      auto run = tile.reg.template select<kRun, 1>(lane);
      run = function(run.read(), values.template select<kRun, 1>(column)...);
    });
  } else {
    T* __restrict lanes = tile.reg.data();
    for_each_element<Tile>(
        [&](int lane, int, int column) { lanes[lane] = static_cast<T>(function(lanes[lane], values[column]...)); });
  }
}

template <typename Tile, typename Mask>
void drop_elements(Tile& tile, const Mask& mask, float scale) {
  tile.reg = combine_lanes(tile.reg, mask, [scale](auto x, auto dropped) {
    const auto scaled = x * scale;
    return dropped > 0 ? 0 : scaled;
  });
}

// A tile in f32, with no copy if it is already.
template <typename T, int kLength>
decltype(auto) as_floats(const Vector<T, kLength>& lanes) {
  if constexpr (std::is_same_v<T, float>) {
    return lanes;
  } else {
    return rounded<float>(lanes);
  }
}

// The tanh form of GELU. Each formula is one lane loop, where operators on whole tiles would make a pass for each step.
template <int kLength>
class Gelu {
 public:
  using Floats = Vector<float, kLength>;

  // It keeps the reference.
  explicit Gelu(const Floats& inputs)
      : inputs_(inputs),
        tanhs_(xetla_tanh(
            combine_lanes(inputs, 0, [](float x, int) { return kRootTwoOverPi * x * (1.0F + kCubic * x * x); }))) {}

  Floats value() const {
    return combine_lanes(inputs_, tanhs_, [](float x, float t) { return 0.5F * x * (1.0F + t); });
  }
  Floats slope() const {
    return combine_lanes(inputs_, tanhs_, [](float x, float t) {
      return 0.5F * (1.0F + t) + 0.5F * x * (1.0F - t * t) * (kRootTwoOverPi * (1.0F + 3 * kCubic * x * x));
    });
  }

 private:
  static constexpr float kRootTwoOverPi = 0.7978845608F;
  static constexpr float kCubic = 0.044715F;

  const Floats& inputs_;
  Floats tanhs_;
};

template <typename T>
struct ScalarArguments {
  T multiplier;
  ScalarArguments() = default;
  ScalarArguments(T multiplier) : multiplier(multiplier) {}
};

template <typename Scale>
struct ScaleArguments {
  GlobalBase<Scale> scale_base;
  mem_shape_t<> scale_shape;
};

template <typename Scale, typename Offset>
struct ScaleOffsetArguments {
  GlobalBase<Scale> scale_base;
  mem_shape_t<> scale_shape;
  GlobalBase<Offset> offset_base;
  mem_shape_t<> offset_shape;
};

template <typename T>
struct LinearArguments {
  GlobalBase<T> base;
  mem_shape_t<> shape;
  T alpha;
  T beta;
};

template <typename Mask>
struct DropoutArguments {
  GlobalBase<Mask> base;
  mem_shape_t<> shape;
  float prob;
  float scale;
};

template <typename Mask>
struct RandomDropoutArguments {
  GlobalBase<Mask> mask_base;
  mem_shape_t<> mask_shape;
  float prob;
  std::uint64_t* rand_offset_ptr;
  std::uint64_t rand_seed = 0;
};

}  // namespace tilehost::xetla

namespace gpu::xetla::subgroup {

struct relu_op_t : host::TileOp<relu_op_t> {
  static void apply(auto& tile, const auto&, const auto&) {
    tile.reg = host::combine_lanes(tile.reg, 0, [](auto x, int) { return x <= 0 ? 0 : +x; });
  }
};

struct tanh_op_t : host::TileOp<tanh_op_t> {
  static void apply(auto& tile, const auto&, const auto&) {
    host::round_lanes(tile.reg, xetla_tanh(host::as_floats(tile.reg)));
  }
};

struct sigmoid_op_t : host::TileOp<sigmoid_op_t> {
  static void apply(auto& tile, const auto&, const auto&) {
    const auto& inputs = host::as_floats(tile.reg);
    host::round_lanes(tile.reg, host::combine_lanes(inputs, xetla_exp(inputs), [](float x, float power) {
                        const float share = power / (power + 1.0F);
                        return x >= 10.0F ? 1.0F : share;
                      }));
  }
};

struct gelu_fwd_op_t : host::TileOp<gelu_fwd_op_t> {
  static void apply(auto& tile, const auto&, const auto&) {
    host::round_lanes(tile.reg, host::Gelu(host::as_floats(tile.reg)).value());
  }
};

// Also stores the slope, for a backward pass.
template <typename T, gpu_arch kArch>
struct gelu_fwd_w_op_t : host::TileOp<gelu_fwd_w_op_t<T, kArch>, host::MatrixArguments<T>>, host::NamesOperand<T> {
  template <typename Tile>
  static void apply(Tile& tile, mem_coord_t<> coord, const auto& out) {
    const auto& inputs = host::as_floats(tile.reg);
    const host::Gelu gelu(inputs);
    host::store_alike<Tile, T>(host::rounded<T>(gelu.slope()), out.base, out.shape, coord);
    host::round_lanes(tile.reg, gelu.value());
  }
};

// Multiplies by the slope at the forward pass's input.
template <typename T, gpu_arch kArch>
struct gelu_bwd_op_t : host::TileOp<gelu_bwd_op_t<T, kArch>, host::MatrixArguments<T>>, host::NamesOperand<T> {
  template <typename Tile>
  static void apply(Tile& tile, mem_coord_t<> coord, const auto& in) {
    const auto inputs = host::load_alike<Tile>(in.base, in.shape, coord);
    host::round_lanes(tile.reg, host::Gelu(host::as_floats(inputs)).slope() * tile.reg);
  }
};

template <typename T, gpu_arch kArch>
struct scalar_mul_op_t : host::TileOp<scalar_mul_op_t<T, kArch>, host::ScalarArguments<T>> {
  template <typename Tile>
  static void apply(Tile& tile, const auto&, const auto& in) {
    static_assert(std::is_same_v<T, typename Tile::dtype>, "scalar_mul_op_t: the scalar must have the tile's type");
    tile.reg *= in.multiplier;
  }
};

template <typename T, gpu_arch kArch>
struct bias_add_op_t : host::TileOp<bias_add_op_t<T, kArch>, host::MatrixArguments<T>>, host::NamesOperand<T> {
  template <typename Tile>
  static void apply(Tile& tile, mem_coord_t<> coord, const auto& in) {
    const auto bias = host::load_per_column<Tile>(in.base, in.shape, coord);
    host::update_by_columns(
        tile, [](auto x, auto term) { return x + term; }, bias);
  }
};

template <typename Scale, gpu_arch kArch>
struct scale_v_op_t : host::TileOp<scale_v_op_t<Scale, kArch>, host::ScaleArguments<Scale>> {
  using scale_shape_t = mem_shape_t<>;
  using scale_base_t = host::GlobalBase<Scale>;

  template <typename Tile>
  static void apply(Tile& tile, mem_coord_t<> coord, const auto& in) {
    const auto scale = host::load_per_column<Tile>(in.scale_base, in.scale_shape, coord);
    host::update_by_columns(
        tile, [](auto x, auto factor) { return x * factor; }, scale);
  }
};

template <typename Scale, typename Offset, gpu_arch kArch>
struct scale_v_offset_v_op_t
    : host::TileOp<scale_v_offset_v_op_t<Scale, Offset, kArch>, host::ScaleOffsetArguments<Scale, Offset>> {
  using scale_shape_t = mem_shape_t<>;
  using scale_base_t = host::GlobalBase<Scale>;
  using offset_shape_t = mem_shape_t<>;
  using offset_base_t = host::GlobalBase<Offset>;

  template <typename Tile>
  static void apply(Tile& tile, mem_coord_t<> coord, const auto& in) {
    const auto scale = host::load_per_column<Tile>(in.scale_base, in.scale_shape, coord);
    const auto offset = host::load_per_column<Tile>(in.offset_base, in.offset_shape, coord);
    const auto affine = [](auto x, auto factor, auto term) { return static_cast<decltype(x)>(x * factor) + term; };
    host::update_by_columns(tile, affine, scale, offset);
  }
};

template <reduce_op kOp, typename T, gpu_arch kArch>
struct elemwise_reduce_op_t : host::TileOp<elemwise_reduce_op_t<kOp, T, kArch>, host::MatrixArguments<T>>,
                              host::NamesOperand<T> {
  template <typename Tile>
  static void apply(Tile& tile, mem_coord_t<> coord, const auto& in) {
    tile.reg = reduce_helper<kOp>(tile.reg, host::load_alike<Tile>(in.base, in.shape, coord));
  }
};

template <typename T, gpu_arch kArch>
struct linear_op_t : host::TileOp<linear_op_t<T, kArch>, host::LinearArguments<T>>, host::NamesOperand<T> {
  template <typename Tile>
  static void apply(Tile& tile, mem_coord_t<> coord, const auto& in) {
    using Own = typename Tile::dtype;
    tile.reg = Own(in.alpha) * tile.reg + Own(in.beta) * host::load_alike<Tile>(in.base, in.shape, coord);
  }
};

template <typename Mask, gpu_arch kArch>
struct dropout_op_t : host::TileOp<dropout_op_t<Mask, kArch>, host::DropoutArguments<Mask>>, host::NamesOperand<Mask> {
  template <typename Tile>
  static void apply(Tile& tile, mem_coord_t<> coord, const auto& in) {
    if (in.prob == 0) return;
    using Masks = tile_t<Mask, typename Tile::tile_desc>;
    host::drop_elements(tile, host::load_alike<Masks>(in.base, in.shape, coord), in.scale);
  }
};

// Draws the mask, and stores it.
template <typename Mask, gpu_arch kArch>
struct rng_dropout_op_t : host::TileOp<rng_dropout_op_t<Mask, kArch>, host::RandomDropoutArguments<Mask>>,
                          host::NamesOperand<Mask> {
  template <typename Tile>
  static void apply(Tile& tile, mem_coord_t<> coord, const auto& in) {
    if (in.prob == 0) return;
    std::uint64_t offset = 0;
    host::load_bytes(&offset, reinterpret_cast<std::uintptr_t>(in.rand_offset_ptr), false, sizeof offset);
    xetla_vector<std::uint32_t, Tile::tile_elems> words;
    const std::uint64_t stream = static_cast<std::uint64_t>(coord.y) << 32 | static_cast<std::uint32_t>(coord.x);
    host::draw_random_words(words.data(), words.length, in.rand_seed, stream, offset);
    const xetla_vector<Mask, Tile::tile_elems> mask = words < in.prob * 0x1p32;
    host::store_alike<Tile, Mask>(mask, in.mask_base, in.mask_shape, coord);
    host::drop_elements(tile, mask, 1 / (1 - in.prob));
  }
};

}  // namespace gpu::xetla::subgroup
