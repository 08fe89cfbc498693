// Tile ops that are made of others: chains, and the two ends of a quantizing epilogue.
#pragma once

#include <utility>

#include "tilehost/dialects/xetla/subgroup/tile.hpp"

namespace tilehost::xetla {

struct NoArguments {};

template <int kIndex, typename Arguments>
struct Link {
  Arguments arguments;
};

template <typename Indices, typename... Ops>
struct Chain;

template <int... kIndex, typename... Ops>
struct Chain<std::integer_sequence<int, kIndex...>, Ops...> {
  struct arguments_t : Link<kIndex, typename Ops::arguments_t>... {
    arguments_t() = default;
    // A template, or the empty chain would declare the default constructor twice.
    template <bool kAny = (sizeof...(Ops) > 0), std::enable_if_t<kAny, int> = 0>
    arguments_t(const typename Ops::arguments_t&... each) : Link<kIndex, typename Ops::arguments_t>{each}... {}

    template <int kAt, typename Arguments>
    Arguments get() const {
      return Link<kAt, Arguments>::arguments;
    }
    template <int kAt, typename Arguments>
    void set(Arguments arguments) {
      Link<kAt, Arguments>::arguments = arguments;
    }
  };

  template <typename Tile, typename Coord>
  void operator()([[maybe_unused]] Tile& tile, [[maybe_unused]] const Coord& coord,
                  [[maybe_unused]] const arguments_t& arguments, [[maybe_unused]] std::uint32_t slm_base = 0,
                  [[maybe_unused]] std::uint32_t nbarrier_base = 0) const {
    (Ops()(tile, coord, arguments.template get<kIndex, typename Ops::arguments_t>(), slm_base, nbarrier_base), ...);
  }
};

template <typename Op>
struct WrappedArguments {
  typename Op::arguments_t tile_op_args;

  WrappedArguments() = default;
  WrappedArguments(const typename Op::arguments_t& arguments) : tile_op_args(arguments) {}
};

}  // namespace tilehost::xetla

namespace gpu::xetla::subgroup {

struct none_op_t {
  using arguments_t = host::NoArguments;

  void operator()(auto&, const auto&, const arguments_t& = {}, std::uint32_t = 0, std::uint32_t = 0) const {}
};

template <typename... Ops>
struct chained_tile_op_t : host::Chain<std::make_integer_sequence<int, sizeof...(Ops)>, Ops...> {
  static constexpr int list_size = sizeof...(Ops);
};

template <typename Op, gpu_arch>
struct dequant_op_t {
  using tile_op_t = Op;
  using arguments_t = host::WrappedArguments<Op>;

  template <typename Out, typename In, typename Coord>
  void operator()(Out& out, const In& in, const Coord& coord, const arguments_t& arguments, std::uint32_t slm_base = 0,
                  std::uint32_t nbarrier_base = 0) const {
    elemwise_cvt(out, in);
    Op()(out, coord, arguments.tile_op_args, slm_base, nbarrier_base);
  }
};

template <typename Op, gpu_arch>
struct quant_op_t {
  using tile_op_t = Op;
  using arguments_t = host::WrappedArguments<Op>;

  template <typename Out, typename In, typename Coord>
  void operator()(Out& out, const In& in, const Coord& coord, const arguments_t& arguments, std::uint32_t slm_base = 0,
                  std::uint32_t nbarrier_base = 0) const {
    if constexpr (std::is_same_v<Op, none_op_t>) {
      elemwise_cvt(out, in);
    } else {
      In copy = in;
      Op()(copy, coord, arguments.tile_op_args, slm_base, nbarrier_base);
      elemwise_cvt(out, copy);
    }
  }

  // In place: the tile keeps its type, and takes the values that `Quantized` would hold.
  template <typename Quantized, typename Tile, typename Coord>
  void operator()(Tile& tile, const Coord& coord, const arguments_t& arguments, std::uint32_t slm_base = 0,
                  std::uint32_t nbarrier_base = 0) const {
    Op()(tile, coord, arguments.tile_op_args, slm_base, nbarrier_base);
    host::round_lanes(tile.reg, host::rounded<Quantized>(tile.reg));
  }
};

}  // namespace gpu::xetla::subgroup
