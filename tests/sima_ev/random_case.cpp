#include "sima_ev/random_case.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace tilehost::testing {
namespace {

constexpr sima_ev_dtype kIntegers[] = {SIMA_EV_DTYPE_INT8,  SIMA_EV_DTYPE_INT16,  SIMA_EV_DTYPE_INT32,
                                       SIMA_EV_DTYPE_UINT8, SIMA_EV_DTYPE_UINT16, SIMA_EV_DTYPE_UINT32};
constexpr sima_ev_dtype kFloats[] = {SIMA_EV_DTYPE_FP32, SIMA_EV_DTYPE_FP16, SIMA_EV_DTYPE_BF16};

// Counts through the listed axes of `index`, from `first` to `end` by `step`, the last one fastest.
void count_through(const Index& axes, Index index, const Index& end, const Index& step,
                   const std::function<void(const Index&)>& visit) {
  const Index first = index;
  for (auto axis = axes.rbegin(); visit(index), true; axis = axes.rbegin()) {
    for (; axis != axes.rend() && (index[*axis] += step[*axis]) >= end[*axis]; ++axis) index[*axis] = first[*axis];
    if (axis == axes.rend()) return;
  }
}

Index all_axes(std::size_t rank) {
  Index axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

// Where each byte of each element is, elements in index order, and how many bytes the tiles take.
struct Places {
  Index offsets;
  std::int64_t tiled_bytes = 0;
};

// Writes the tiles out one byte after another.
Places tiled_places(const sima_ev_tensor_desc& desc, const Index& sizes, int element_size, Places places) {
  const sima_ev_tiled_desc& tiled = desc.physical.tiled;
  const auto rank = std::ssize(sizes);
  const auto channel =
      std::find(tiled.axis_semantics, tiled.axis_semantics + rank - 1, SIMA_EV_AXIS_C) - tiled.axis_semantics;
  Index pixel_axes = all_axes(rank);
  std::erase(pixel_axes, channel);
  Index order(tiled.tile_axis_order, tiled.tile_axis_order + rank);
  if (std::ranges::count(order, 0) == rank) {
    order = pixel_axes;
    order.insert(std::ranges::find_if(order, [&](std::int64_t axis) { return axis >= rank - 4; }), channel);
  }
  const Index tile(tiled.tile_sizes, tiled.tile_sizes + rank);
  std::int64_t& next = places.tiled_bytes;
  count_through(order, Index(rank), sizes, tile, [&](const Index& corner) {
    Index end(rank);
    for (int axis = 0; axis < rank; ++axis) end[axis] = std::min(corner[axis] + tile[axis], sizes[axis]);
    const std::int64_t channels = end[channel] - corner[channel];
    const std::int64_t record = tiled.flags == 0 ? channels : tiled.flags == 2 ? (channels + 15) / 16 * 16 : 16;
    for (std::int64_t block = corner[channel]; block < end[channel]; block += record) {
      count_through(pixel_axes, corner, end, Index(rank, 1), [&](Index index) {
        for (int byte = 0; byte < element_size; ++byte) {
          for (index[channel] = block; index[channel] < block + record; ++index[channel], ++next) {
            std::int64_t element = 0;
            for (int axis = 0; axis < rank; ++axis) element = element * sizes[axis] + index[axis];
            if (index[channel] < end[channel]) places.offsets[element * element_size + byte] = next;
          }
        }
      });
    }
    while (tiled.tile_align_bytes != 0 && next % tiled.tile_align_bytes != 0) ++next;
  });
  return places;
}

Places places_of(const sima_ev_tensor_desc& desc, const Index& sizes) {
  const int element_size = size_of(type_of(desc));
  Places places;
  count_through(all_axes(sizes.size()), Index(sizes.size()), sizes, Index(sizes.size(), 1), [&](const Index& index) {
    const std::int64_t first =
        std::inner_product(index.begin(), index.end(), desc.logical.strides_bytes, desc.storage.storage_offset_bytes);
    for (int byte = 0; byte < element_size; ++byte) places.offsets.push_back(first + byte);
  });
  return desc.physical_kind == SIMA_EV_LAYOUT_TILED ? tiled_places(desc, sizes, element_size, places) : places;
}

}  // namespace

RandomCase::RandomCase(int seed, std::int64_t elements) : generator_(seed), sizes_(1 + pick(8), 1) {
  for (int round = 0; round < 200; ++round) {
    std::int64_t& size = sizes_[pick(2) == 0 ? sizes_.size() - 1 : pick(std::ssize(sizes_))];
    const std::int64_t others = std::reduce(sizes_.begin(), sizes_.end(), std::int64_t{1}, std::multiplies()) / size;
    const std::int64_t larger = size + 1 + pick(size) / 2;
    if (others * larger <= elements) size = larger;
  }
  constexpr sima_ev_op_type kOps[] = {SIMA_EV_OP_TESS,       SIMA_EV_OP_DETESS,    SIMA_EV_OP_QUANTIZE,
                                      SIMA_EV_OP_DEQUANTIZE, SIMA_EV_OP_QUANTTESS, SIMA_EV_OP_DETESSDEQUANT,
                                      SIMA_EV_OP_CAST};
  const sima_ev_op_type op = kOps[seed % 7];
  const bool quantizes = op == SIMA_EV_OP_QUANTIZE || op == SIMA_EV_OP_QUANTTESS;
  const bool dequantizes = op == SIMA_EV_OP_DEQUANTIZE || op == SIMA_EV_OP_DETESSDEQUANT;
  const auto any_type = [&] { return static_cast<sima_ev_dtype>(1 + pick(9)); };
  const sima_ev_dtype from = quantizes ? kFloats[pick(3)] : dequantizes ? kIntegers[pick(6)] : any_type();
  const sima_ev_dtype to = quantizes               ? kIntegers[pick(6)]
                           : dequantizes           ? kFloats[pick(3)]
                           : op == SIMA_EV_OP_CAST ? any_type()
                                                   : from;
  const auto input = op == SIMA_EV_OP_DETESS || op == SIMA_EV_OP_DETESSDEQUANT ? tiled(from) : strided(from, true);
  fields_ = config_of(op, input, op == SIMA_EV_OP_TESS || op == SIMA_EV_OP_QUANTTESS ? tiled(to) : strided(to, false));
  if (quantizes) fields_.output.quant = parameters();
  if (dequantizes) fields_.input.quant = parameters();
  if (op != SIMA_EV_OP_DEQUANTIZE) fields_.round_mode = pick(5);
  if (quantizes) fields_.saturate_mode = pick(2) == 0 ? 0 : TILEHOST_EV_SATURATE_SYMMETRIC + pick(2);

  const DType type = type_of(input);
  Bytes& bytes = memory_.at(input.storage.addr);
  const Index offsets = places_of(input, sizes_).offsets;
  for (std::size_t at = 0; at < offsets.size(); at += size_of(type)) {
    const std::uint64_t bits =
        is_integer(type) ? generator_() : rounded_to(type, numeric::exact((pick(9601) - 4800) / 16.0), {});
    for (int byte = 0; byte < size_of(type); ++byte) bytes[offsets[at + byte]] = bits >> 8 * byte;
  }
}

// Dense, or with its axes permuted, padded, reversed and broadcast.
sima_ev_tensor_desc RandomCase::strided(sima_ev_dtype dtype, bool may_broadcast) {
  sima_ev_tensor_desc desc = memory_.dense(dtype, sizes_);
  if (pick(3) == 0) return desc;
  Index axes = all_axes(sizes_.size());
  std::ranges::reverse(axes);
  if (pick(2) == 0) std::ranges::shuffle(axes, generator_);
  std::int64_t stride = size_of(type_of(desc));
  for (const std::int64_t axis : axes) {
    if (pick(5) == 0) stride += pick(7);
    const int sign = may_broadcast && pick(8) == 0 ? 0 : pick(5) == 0 ? -1 : 1;
    desc.logical.strides_bytes[axis] = sign * stride;
    if (sign < 0) desc.storage.storage_offset_bytes += stride * (sizes_[axis] - 1);
    if (sign != 0) stride *= sizes_[axis];
  }
  if (pick(2) == 0) desc.physical.strided = desc.logical;
  memory_.store(desc, Bytes(stride, 0xee));
  return desc;
}

sima_ev_tensor_desc RandomCase::tiled(sima_ev_dtype dtype) {
  Index tile = sizes_;
  for (std::int64_t& size : tile) size = pick(3) == 0 ? size : 1 + pick(size + 1);
  sima_ev_tensor_desc desc = memory_.tiled(dtype, sizes_, tile, {});
  sima_ev_tiled_desc& layout = desc.physical.tiled;
  layout.flags = pick(3) * 2;
  layout.tile_align_bytes = pick(2) * (1 << pick(7));
  if (pick(4) == 0) layout.axis_semantics[pick(layout.rank)] = SIMA_EV_AXIS_C;
  if (pick(4) == 0) {
    std::iota(layout.tile_axis_order, layout.tile_axis_order + layout.rank, 0);
    std::shuffle(layout.tile_axis_order, layout.tile_axis_order + layout.rank, generator_);
  }
  memory_.store(desc, Bytes(places_of(desc, sizes_).tiled_bytes, 0xee));
  return desc;
}

sima_ev_quant_desc RandomCase::parameters() {
  const int reach = pick(4) == 0 ? 0 : pick(4) == 0 ? 1 << 28 : 130;
  const auto scale = [&] { return pick(2) == 0 ? 2.0F : static_cast<float>(1 + pick(3000)) / 1000; };
  const auto zero_point = [&] { return pick(2 * reach + 1) - reach; };
  if (pick(2) == 0) return per_tensor(scale(), zero_point());
  const auto axis = static_cast<std::uint32_t>(pick(std::ssize(sizes_)));
  std::vector<float> scales(sizes_[axis]);
  std::vector<std::int32_t> zero_points(sizes_[axis]);
  std::ranges::generate(scales, scale);
  std::ranges::generate(zero_points, zero_point);
  return {SIMA_EV_QUANT_PER_AXIS_AFFINE,
          axis,
          0,
          0,
          memory_.add(bytes_of(scales)),
          memory_.add(bytes_of(zero_points)),
          static_cast<std::uint32_t>(scales.size()),
          0};
}

Bytes RandomCase::config() const {
  if (fields_.hdr.op_type != SIMA_EV_OP_DETESSDEQUANT) {
    Bytes bytes = bytes_of(std::vector{fields_});
    if (fields_.hdr.op_type <= SIMA_EV_OP_DETESS) bytes.resize(sizeof(sima_ev_tess_config_v1));
    return bytes;
  }
  std::vector<sima_ev_detessdequant_config_v1> heads(1);
  heads[0].hdr = fields_.hdr;
  heads[0].inputs = {1, {}, {fields_.input}};
  heads[0].outputs = {1, {}, {fields_.output}};
  heads[0].params[0] = {fields_.output.dtype == SIMA_EV_DTYPE_FP16, fields_.round_mode, {}};
  return bytes_of(heads);
}

std::uint64_t RandomCase::converted(std::uint64_t bits, const Index& index) {
  using numeric::Rounding;
  const DType from = type_of(fields_.input);
  const DType to = type_of(fields_.output);
  const std::uint32_t mode = fields_.round_mode;
  const Rounding rounding = std::array{Rounding::kNearestEven, Rounding::kTowardZero, Rounding::kNearestEven,
                                       Rounding::kUp, Rounding::kDown}[mode];
  const sima_ev_quant_desc& quant = is_integer(from) ? fields_.input.quant : fields_.output.quant;
  if (quant.scheme == SIMA_EV_QUANT_NONE) return rounded_to(to, exact_of(from, bits), {rounding});

  float scale = quant.scale;
  std::int32_t zero_point = quant.zero_point;
  if (quant.scheme == SIMA_EV_QUANT_PER_AXIS_AFFINE) {
    std::memcpy(&scale, &memory_.at(quant.scale_addr)[4 * index[quant.quant_axis]], 4);
    std::memcpy(&zero_point, &memory_.at(quant.zero_point_addr)[4 * index[quant.quant_axis]], 4);
  }
  if (is_integer(from)) {
    return rounded_to(to, numeric::exact(static_cast<float>(as_signed(from, bits) - zero_point) / scale), {rounding});
  }
  const float real = numeric::decode(from, bits) * scale;
  const float whole = mode == 1   ? std::trunc(real)
                      : mode == 3 ? std::ceil(real)
                      : mode == 4 ? std::floor(real)
                                  : std::rint(real);
  const std::int64_t sum = static_cast<std::int64_t>(whole) + zero_point;
  if (fields_.saturate_mode == TILEHOST_EV_SATURATE_WRAP) return sum;
  const auto high = static_cast<std::int64_t>(value_mask(to) / (is_unsigned(to) ? 1 : 2));
  return std::clamp(sum, is_unsigned(to) ? 0 : fields_.saturate_mode == 0 ? -high - 1 : -high, high);
}

Bytes RandomCase::expected_output() {
  const Bytes& input = memory_.at(fields_.input.storage.addr);
  Bytes expected = output();
  if (fields_.output.physical_kind == SIMA_EV_LAYOUT_TILED) std::ranges::fill(expected, 0);
  const Index sources = places_of(fields_.input, sizes_).offsets;
  const Index targets = places_of(fields_.output, sizes_).offsets;
  auto source = sources.begin();
  auto target = targets.begin();
  count_through(all_axes(sizes_.size()), Index(sizes_.size()), sizes_, Index(sizes_.size(), 1),
                [&](const Index& index) {
                  std::uint64_t bits = 0;
                  for (int byte = 0; byte < size_of(type_of(fields_.input)); ++byte)
                    bits |= std::uint64_t{input[*source++]} << 8 * byte;
                  bits = converted(bits, index);
                  for (int byte = 0; byte < size_of(type_of(fields_.output)); ++byte)
                    expected[*target++] = bits >> 8 * byte;
                });
  return expected;
}

}  // namespace tilehost::testing
