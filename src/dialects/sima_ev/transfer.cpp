#include "tilehost/dialects/sima_ev/transfer.hpp"

#include "tilehost/dialects/sima_ev/pieces.hpp"
#include "tilehost/dialects/sima_ev/tiles.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::sima_ev {
namespace {

using engine::Conversion;
using engine::Overflow;
using engine::Stores;

// Enough to hide the cost of a call. Four times as many still fit L2.
constexpr std::int64_t kPieceElements = 1 << 14;
constexpr std::int64_t kBufferBytes = 1 << 14;
// Less than this may well be in the caches already.
constexpr std::int64_t kPrefetchedCount = 1 << 20;
// An output this large will not stay in the caches anyway.
constexpr std::int64_t kStreamedBytes = 1 << 25;

class Execution {
 public:
  explicit Execution(const Transfer& transfer)
      : transfer_(transfer),
        quantization_(transfer.quantization),
        input_(transfer.input.view),
        output_(transfer.output.view) {
    const bool output_leads = !transfer.output.tiled && output_.element_size() > input_.element_size();
    lead_ = transfer.input.tiled || output_leads ? kOutput : kInput;
    conversion_.rounding = transfer.rounding;
    conversion_.prefetch = input_.count() >= kPrefetchedCount;
    if (transfer.saturation == TILEHOST_EV_SATURATE_WRAP) conversion_.overflow = Overflow::kWrap;
    if (transfer.saturation == TILEHOST_EV_SATURATE_SYMMETRIC) limit_symmetrically();
    if (transfer.arithmetic == Arithmetic::kDequantize) prepare_dequantize();
    if (transfer.arithmetic == Arithmetic::kQuantize) {
      conversion_.scale = quantization_.scale;
      if (quantization_.largest_zero_point != 0) conversion_.zero_point = quantization_.zero_point;
    }
  }

  void run() const {
    Offsets strides[kMaxRank];
    for (int axis = 0; axis < input_.rank; ++axis) {
      strides[axis] = {input_.axes[axis].stride, output_.axes[axis].stride, axis == quantization_.axis ? 4 : 0};
    }
    const auto elements = [this](const Nest& nest) { run_nest(nest); };
    const auto padding = [this](const Nest& nest) { clear(nest); };
    if (transfer_.input.tiled) return for_each_tile_nest(transfer_.input, kInput, strides, elements, padding);
    if (transfer_.output.tiled) return for_each_tile_nest(transfer_.output, kOutput, strides, elements, padding);
    Nest nest;
    for (int axis = 0; axis < input_.rank; ++axis) nest.add(input_.axes[axis].extent, strides[axis]);
    run_nest(nest);
  }

 private:
  void limit_symmetrically() {
    conversion_.overflow = Overflow::kSaturate;
    if (is_integer(output_.type)) conversion_.limits.low = 1 - (std::int64_t{1} << (8 * output_.element_size() - 1));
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
      biases_.assign(quantization_.zero_points.begin(), quantization_.zero_points.end());
    }
  }

  void clear(const Nest& padding) const {
    for_each_piece(ordered_by(padding, kOutput), kPieceElements, 0,
                   [this](const Nest& piece) { engine::fill(view_of(piece, kOutput, output_.base, DType::kU8), 0); });
  }

  void run_nest(const Nest& unordered) const {
    const Nest nest = ordered_by(unordered, lead_);
    const int other_inner = innermost_on(nest, lead_ == kInput ? kOutput : kInput);
    const Stores stores =
        nest.elements() * output_.element_size() >= kStreamedBytes ? Stores::kStreaming : Stores::kCached;
    if (transfer_.arithmetic == Arithmetic::kCopy) {
      return for_each_piece(nest, kPieceElements, other_inner,
                            [&](const Nest& piece) { copy(output_of(piece), input_of(piece), piece, stores); });
    }
    if (nest.plane_stride == 0 && other_inner == 0) {
      const std::int64_t budget = std::clamp(nest.elements() / 16, kPieceElements / 2, 4 * kPieceElements);
      return for_each_piece(nest, budget, 0,
                            [this](const Nest& piece) { convert(output_of(piece), input_of(piece), piece); });
    }
    const int buffered_size = (lead_ == kInput ? output_ : input_).element_size();
    for_each_piece(nest, kBufferBytes / buffered_size, other_inner, [this](const Nest& piece) { rearrange(piece); });
  }

  // Converts in the lead's order, and transposes or splits bytes in a copy, meeting in a buffer that stays in L1.
  void rearrange(const Nest& piece) const {
    alignas(64) std::byte buffer[kBufferBytes];
    const View from = input_of(piece);
    const View to = output_of(piece);
    View middle = lead_ == kInput ? to : from;
    middle.base = buffer;
    for (std::int64_t axis = middle.rank - 1, stride = middle.element_size(); axis >= 0; --axis) {
      middle.axes[axis].stride = std::exchange(stride, stride * middle.axes[axis].extent);
    }
    if (lead_ == kInput) {
      convert(middle, from, piece);
      copy(to, middle, piece, Stores::kCached);
    } else {
      copy(middle, from, piece, Stores::kCached);
      convert(to, middle, piece);
    }
  }

  View input_of(const Nest& piece) const { return view_of(piece, kInput, input_.base, input_.type); }
  View output_of(const Nest& piece) const { return view_of(piece, kOutput, output_.base, output_.type); }

  void copy(View to, View from, const Nest& piece, Stores stores) const {
    if (piece.plane_stride != 0) {
      to.append({to.element_size(), transfer_.output.tiled ? piece.plane_stride : 1});
      from.append({from.element_size(), transfer_.input.tiled ? piece.plane_stride : 1});
      to.type = from.type = DType::kU8;
    }
    engine::copy(to, from, stores);
  }

  void convert(const View& to, const View& from, const Nest& piece) const {
    if (quantization_.axis < 0) return engine::convert(to, from, conversion_);
    const View scales = view_of(piece, kParameters, quantization_.scales.data(), DType::kF32);
    const View zero_points = conversion_.bias.given
                                 ? view_of(piece, kParameters, biases_.data(), DType::kF32)
                                 : view_of(piece, kParameters, quantization_.zero_points.data(), DType::kI32);
    Conversion conversion = conversion_;
    conversion.scale = scales;
    if (conversion.bias.given) conversion.bias = zero_points;
    if (conversion.source_zero_point.given) conversion.source_zero_point = zero_points;
    if (conversion.zero_point.given) conversion.zero_point = zero_points;
    engine::convert(to, from, conversion);
  }

  const Transfer& transfer_;
  const Quantization& quantization_;
  const View& input_;
  const View& output_;
  Side lead_;  // The side whose memory is walked in order: the strided one, or else the wider one.
  Conversion conversion_;
  std::vector<float> biases_;
};

}  // namespace

void execute(const Transfer& transfer) {
  if (transfer.input.view.count() != 0) Execution(transfer).run();
}

}  // namespace tilehost::sima_ev
