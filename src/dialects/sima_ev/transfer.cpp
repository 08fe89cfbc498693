#include "tilehost/dialects/sima_ev/transfer.hpp"

#include <bit>
#include <cstdlib>

#include "tilehost/dialects/sima_ev/pieces.hpp"
#include "tilehost/dialects/sima_ev/records.hpp"
#include "tilehost/dialects/sima_ev/tiles.hpp"
#include "tilehost/engine/channel_blocks.hpp"
#include "tilehost/engine/layouts.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::sima_ev {
namespace {

using engine::Conversion;
using engine::Overflow;
using engine::Stores;

// Enough to hide the cost of a call. Four times as many still fit L2.
constexpr std::int64_t kPieceElements = 1 << 14;
constexpr std::int64_t kBufferBytes = 1 << 14;
// A conversion takes this many elements at a time, and the rest of a row slowly.
constexpr std::int64_t kConvertedTogether = 32;
// Beginning a row takes a good part of the time of one shorter than this.
constexpr std::int64_t kShortRow = 256;
// Less than this may well be in the caches already.
constexpr std::int64_t kPrefetchedCount = 1 << 20;
// The output of a transfer that moves this much will not stay in the caches anyway.
constexpr std::int64_t kStreamedBytes = 1 << 26;

// A few channels make short, ragged rows, so their parameter arrays are repeated to cover about this many elements.
constexpr std::int64_t kRepeatedRow = 1024;

template <typename T>
std::vector<T> repeated(const std::vector<T>& values, std::int64_t times) {
  std::vector<T> result;
  result.reserve(values.size() * times);
  for (; times > 0; --times) result.insert(result.end(), values.begin(), values.end());
  return result;
}

// The side whose memory is walked in order, and converted: the strided one, or else the wider one.
Side lead_of(const Transfer& transfer) {
  if (transfer.input.tiled || transfer.output.tiled) return transfer.input.tiled ? kOutput : kInput;
  const View& input = transfer.input.view;
  const View& output = transfer.output.view;
  // Where one side alone has a few channels together, their parameters would cut it into short rows.
  if (const int axis = transfer.quantization.axis; axis >= 0 && input.axes[axis].extent < kConvertedTogether) {
    const auto is_inner = [axis](const View& view) { return view.axes[axis].stride == view.element_size(); };
    if (is_inner(input) != is_inner(output)) return is_inner(input) ? kOutput : kInput;
  }
  return output.element_size() > input.element_size() ? kOutput : kInput;
}

class Execution {
 public:
  explicit Execution(const Transfer& transfer)
      : transfer_(transfer),
        quantization_(transfer.quantization),
        input_(transfer.input.view),
        output_(transfer.output.view),
        lead_(lead_of(transfer)) {
    conversion_.rounding = transfer.rounding;
    conversion_.prefetch = input_.count() >= kPrefetchedCount;
    if (transfer.saturation == TILEHOST_EV_SATURATE_WRAP) conversion_.overflow = Overflow::kWrap;
    if (transfer.saturation == TILEHOST_EV_SATURATE_SYMMETRIC) limit_symmetrically();
    if (quantization_.axis >= 0) {
      if (input_.count() > 16 * kRepeatedRow)
        repeats_ = std::max<std::int64_t>(kRepeatedRow / std::ssize(quantization_.scales), 1);
      if (repeats_ > kConvertedTogether) repeats_ -= repeats_ % kConvertedTogether;
      scales_ = repeated(quantization_.scales, repeats_);
      zero_points_ = repeated(quantization_.zero_points, repeats_);
    }
    if (transfer.arithmetic == Arithmetic::kDequantize) prepare_dequantize();
    if (transfer.arithmetic == Arithmetic::kQuantize) {
      conversion_.scale = quantization_.scale;
      if (quantization_.largest_zero_point != 0) add_zero_point();
    }
  }

  void run() const {
    Offsets strides[kMaxRank];
    for (int axis = 0; axis < input_.rank; ++axis) {
      strides[axis] = {input_.axes[axis].stride, output_.axes[axis].stride, axis == quantization_.axis ? 4 : 0};
    }
    const auto padding = [this](const Nest& nest) { clear(nest); };
    const auto records = [this](std::span<const Records> all) { run_records(all); };
    const TileVisitors visit = {records, padding};
    if (transfer_.input.tiled) return for_each_tile_nest(transfer_.input, kInput, strides, visit);
    if (transfer_.output.tiled) return for_each_tile_nest(transfer_.output, kOutput, strides, visit);
    Nest nest;
    for (int axis = 0; axis < input_.rank; ++axis) nest.add(input_.axes[axis].extent, strides[axis]);
    run_nest(nest);
  }

 private:
  void limit_symmetrically() {
    conversion_.overflow = Overflow::kSaturate;
    if (is_integer(output_.type)) conversion_.limits.low = 1 - (std::int64_t{1} << (8 * output_.element_size() - 1));
  }

  // A limit that no small zero point brings back into a byte's range lets the engine work in 16 bits.
  void add_zero_point() {
    constexpr std::int64_t kReach = 1 << 14;
    conversion_.zero_point = quantization_.zero_point;
    if (output_.element_size() == 1 && quantization_.largest_zero_point <= kReach / 2)
      conversion_.rounded_limits = {-kReach, kReach};
  }

  // The difference is exact in f32 when both terms are small, and the conversion is then one pass.
  void prepare_dequantize() {
    conversion_.scale = quantization_.scale;
    conversion_.divide = true;
    if (quantization_.largest_zero_point == 0) return;
    if (input_.element_size() == 4 || quantization_.largest_zero_point > 1 << 23) {
      conversion_.source_zero_point = quantization_.zero_point;
    } else {
      conversion_.bias = static_cast<float>(quantization_.zero_point);
      biases_.assign(zero_points_.begin(), zero_points_.end());
    }
  }

  void clear(const Nest& padding) const {
    for_each_piece(ordered_by(padding, kOutput), kPieceElements, 0,
                   [this](const Nest& piece) { engine::fill(view_of(piece, kOutput, output_.base, DType::kU8), 0); });
  }

  void run_records(std::span<const Records> all) const {
    const Side side = transfer_.input.tiled ? kInput : kOutput;
    const View& tiled = side == kInput ? input_ : output_;
    const int size = tiled.element_size();
    const auto transfer = [this](const Nest& staged) { run_nest(staged); };
    const bool together = gains_from_staging(all, size);
    if (together) stage_records(all, tiled, side, transfer);
    for (const Records& records : all) {
      if (records.need_shuffling(size)) {
        const Records alone = records.apart();
        if (!together) stage_records({&alone, 1}, tiled, side, transfer);
        continue;
      }
      if (!together) run_nest(records.places().with(records.channels));
      if (side == kOutput && records.channels.extent < records.width) clear(records.padding(side, size));
    }
  }

  // Where the strided side has a pixel's channels together, each kind of record would make a pass over all of it.
  bool gains_from_staging(std::span<const Records> all, int size) const {
    const Nest& pixels = all[0].pixels;
    return all.size() > 1 && pixels.count != 0 && pixel_bytes(all, size) <= kMostStagedPixelBytes &&
           std::abs(all[0].channels.strides[lead_]) <=
               std::abs(pixels.loops[innermost_on(pixels, lead_)].strides[lead_]);
  }

  void run_nest(const Nest& unordered) const {
    Nest nest = ordered_by(unordered, lead_);
    if (repeats_ == 1 || !has_channels_then_pixels(nest)) return run_ordered(nest);
    const Loop channels = nest.loops[0];
    const Loop pixels = nest.loops[1];
    const std::int64_t whole = pixels.extent / repeats_;
    nest.loops[0].extent = channels.extent * repeats_;
    nest.loops[1] = {whole, {pixels.strides[kInput] * repeats_, pixels.strides[kOutput] * repeats_, 0}};
    if (whole != 0) run_ordered(nest);
    for (const Side side : {kInput, kOutput}) nest.origin[side] += whole * nest.loops[1].strides[side];
    nest.loops[0].extent = channels.extent * (pixels.extent % repeats_);
    nest.loops[1].extent = 1;
    if (nest.loops[0].extent != 0) run_ordered(nest);
  }

  // Whether the first two loops would join, but for the parameters starting over.
  bool has_channels_then_pixels(const Nest& nest) const {
    if (nest.count < 2) return false;
    const auto [channels, step] = nest.loops[0];
    return step[kParameters] == 4 && channels == std::ssize(quantization_.scales) &&
           nest.loops[1].strides == Offsets{channels * step[kInput], channels * step[kOutput], 0};
  }

  // Whether the other side alone cuts the lead into short rows. Channel blocks have a quick way of their own.
  bool has_rows_to_join(const Nest& nest) const {
    if (nest.count < 2) return false;
    const auto [length, step] = nest.loops[0];
    return length < kShortRow && length != kChannelBlock && quantization_.axis < 0 &&
           nest.loops[1].strides[lead_] == length * step[lead_];
  }

  void run_ordered(const Nest& nest) const {
    const int other_inner = innermost_on(nest, lead_ == kInput ? kOutput : kInput);
    const std::int64_t moved = nest.elements() * (input_.element_size() + output_.element_size());
    const Stores stores = moved >= kStreamedBytes ? Stores::kStreaming : Stores::kCached;
    if (transfer_.arithmetic == Arithmetic::kCopy) {
      return for_each_piece(nest, kPieceElements, other_inner,
                            [&](const Nest& piece) { copy(output_of(piece), input_of(piece), piece, stores); });
    }
    if (nest.plane_stride == 0 && other_inner == 0 && !has_rows_to_join(nest)) {
      // A piece with several loops costs more to set up.
      const auto share =
          static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(nest.elements() / (nest.count == 1 ? 16 : 4)));
      const std::int64_t budget = std::clamp(share, kPieceElements / 2, 4 * kPieceElements);
      return for_each_piece(nest, budget, 0,
                            [&](const Nest& piece) { convert(output_of(piece), input_of(piece), piece, stores); });
    }
    const int buffered_size = (lead_ == kInput ? output_ : input_).element_size();
    for_each_piece(nest, kBufferBytes / buffered_size, other_inner, [this](const Nest& piece) { rearrange(piece); });
  }

  // Converts in the lead's order, and transposes or splits bytes in a copy, meeting in a buffer that stays in L1.
  void rearrange(const Nest& piece) const {
    alignas(64) std::byte buffer[kBufferBytes];
    const View from = input_of(piece);
    const View to = output_of(piece);
    const View middle = packed_like(buffer, (lead_ == kInput ? to : from).type, to);
    if (lead_ == kInput) {
      convert(middle, from, piece);
      copy(to, middle, piece, Stores::kCached);
    } else {
      copy(middle, from, piece, Stores::kCached);
      convert(to, middle, piece);
    }
  }

  static View view_on(Side side, const Tensor& tensor, const Nest& piece) {
    return view_of(piece, side, tensor.tiled && piece.staged != nullptr ? piece.staged : tensor.view.base,
                   tensor.view.type);
  }
  View input_of(const Nest& piece) const { return view_on(kInput, transfer_.input, piece); }
  View output_of(const Nest& piece) const { return view_on(kOutput, transfer_.output, piece); }

  void copy(View to, View from, const Nest& piece, Stores stores) const {
    transfer_.output.tiled ? split_planes(to, from, piece.plane_stride) : split_planes(from, to, piece.plane_stride);
    engine::copy(to, from, stores);
  }

  void convert(const View& to, const View& from, const Nest& piece, Stores stores = Stores::kCached) const {
    const auto run = [&](const Conversion& conversion) {
      const bool may_pay = conversion.prefetch || (conversion.divide && to.rank > 2);
      if (may_pay && engine::convert_channel_blocks(to, from, conversion, stores)) return;
      engine::convert(to, from, conversion);
    };
    if (quantization_.axis < 0) return run(conversion_);
    const View scales = view_of(piece, kParameters, scales_.data(), DType::kF32);
    const View zero_points = conversion_.bias.given ? view_of(piece, kParameters, biases_.data(), DType::kF32)
                                                    : view_of(piece, kParameters, zero_points_.data(), DType::kI32);
    Conversion conversion = conversion_;
    conversion.scale = scales;
    if (conversion.bias.given) conversion.bias = zero_points;
    if (conversion.source_zero_point.given) conversion.source_zero_point = zero_points;
    if (conversion.zero_point.given) conversion.zero_point = zero_points;
    run(conversion);
  }

  const Transfer& transfer_;
  const Quantization& quantization_;
  const View& input_;
  const View& output_;
  Side lead_;
  Conversion conversion_;
  std::int64_t repeats_ = 1;
  std::vector<float> scales_;
  std::vector<std::int32_t> zero_points_;
  std::vector<float> biases_;
};

}  // namespace

void execute(const Transfer& transfer) {
  if (transfer.input.view.count() != 0) Execution(transfer).run();
}

}  // namespace tilehost::sima_ev
