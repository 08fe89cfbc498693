#include "tilehost/dialects/ascendc/vector/quantize.hpp"

#include <fmt/core.h>

#include "tilehost/dialects/ascendc/vector/call.hpp"
#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/map.hpp"

namespace tilehost::ascendc {
namespace {

using engine::Axis;
using engine::MapOp;

// Where a body finds a factor: in an operand, or here.
struct FactorSlot {
  std::size_t operand;  // 0 for none.
  float value;
};

// One quantization instruction: the result, the source, then whichever factors are tensors, and the temporary.
class Quantization {
 public:
  Quantization(Core& core, const char* name, LocalRef dst) : core_(core), name_(name), dst_(dst) {}

  void add(LocalRef tensor, Use use, Axis rows, Axis cols) {
    require_space(name_, "its operands", tensor, Space::kUnified);
    Operand& operand = operands_[count_++] = operand_of(core_, name_, tensor, use, {rows, cols});
    if (checking()) check_extent(name_, tensor, operand);
  }

  FactorSlot add(const Factor& factor, Axis rows, Axis cols) {
    if (!factor.is_tensor) return {0, factor.value};
    add(factor.tensor, Use::kRead, rows, cols);
    return {count_ - 1, 0};
  }

  // These calls are made of count forms, so they reset the mask.
  template <typename Body>
  void issue(LocalRef tmp, Overlap overlap, const Body& body) {
    if (tmp && tmp.bytes() > 0) operands_[count_++] = row_of(core_, name_, tmp, Use::kScratch, tmp.bytes());
    core_.registers<ascend::MaskRegister>() = {};
    core_.issue(vector_traits(core_, name_, dst_, Dataflow::kLanewise, overlap),
                std::span<const Operand>(operands_, count_), body);
  }

 private:
  Core& core_;
  const char* name_;
  LocalRef dst_;
  Operand operands_[5];
  std::size_t count_ = 0;
};

// A factor for each column, converted once and not for every row.
View per_column(const View& factor, DType type, engine::ViewBuffer& buffer) {
  const View given = slice(factor, 0, 0, 1);
  View converted = buffer.shaped_like(given, type);
  engine::convert(converted, given);
  converted.axes[0] = {factor.axes[0].extent, 0};
  return converted;
}

// values = op(values, factor), with the factor first rounded to the values' type.
void apply(MapOp op, const View& values, const Operand* all, FactorSlot factor) {
  if (factor.operand != 0) {
    const View& given = all[factor.operand].view;
    engine::ViewBuffer buffer;
    const bool repeats = given.axes[0].stride == 0 && given.axes[0].tile == 0;
    return engine::map(op, values, values, repeats ? per_column(given, values.type, buffer) : given);
  }
  const std::uint64_t bits = values.type == DType::kF16 ? bits_of(half(factor.value)) : bits_of(factor.value);
  engine::map(op, values, values, scalar_view(&bits, values));
}

}  // namespace

// The device computes in f16, and rounds after each step.
void quantize(LocalRef dst, LocalRef src, LocalRef tmp, Factor scale, Factor offset, std::uint32_t channels,
              std::uint32_t count) {
  Core& core = Core::current();
  const char* name = "AscendQuant";
  if (!runs_on(core, name, CoreKind::kVector) || count == 0) return;
  const std::int64_t cols = scale.is_tensor ? channels : count;
  if (cols == 0 || count % cols != 0) {
    device::fail_constraint(fmt::format("AscendQuant cannot split {} elements into rows of {} scales", count, cols));
  }
  if (scale.is_tensor && cols % 32 != 0) {
    device::report_constraint(fmt::format("AscendQuant needs a multiple of 32 scales, not {}", cols));
  }
  const std::int64_t rows = count / cols;
  const std::int64_t size = src.element_size();
  Quantization call(core, name, dst);
  call.add(dst, Use::kWrite, {rows, cols}, {cols, 1});
  call.add(src, Use::kRead, {rows, cols * size}, {cols, size});
  const FactorSlot scales = call.add(scale, {rows, 0}, {cols, size});
  const FactorSlot offsets = call.add(offset, {rows, 0}, {cols, size});
  call.issue(tmp, Overlap::kAny, [scales, offsets](const Operand* all) {
    engine::ViewBuffer buffer;
    const View values = buffer.shaped_like(all[1].view, DType::kF16);
    engine::convert(values, all[1].view);
    apply(MapOp::kMultiply, values, all, scales);
    apply(MapOp::kAdd, values, all, offsets);
    engine::convert(all[0].view, values);
  });
}

void dequantize(LocalRef dst, LocalRef src, LocalRef tmp, Factor scale, AscendC::DequantParams params, bool folds_row) {
  Core& core = Core::current();
  const char* name = "AscendDequant";
  if (!runs_on(core, name, CoreKind::kVector)) return;
  std::int64_t rows = params.m;
  std::int64_t pitch = params.n;
  const std::int64_t cols = params.calCount;
  if (cols < 1 || cols > pitch) {
    device::fail_constraint(fmt::format("AscendDequant needs a calCount from 1 to n = {}, not {}", pitch, cols));
  }
  if (pitch % 8 != 0)
    device::report_constraint(fmt::format("AscendDequant needs n to be a multiple of 8, not {}", pitch));
  if (rows == 0) return;
  const std::int64_t size = dst.element_size();
  if (folds_row && rows == 1 && cols * size % kBlockBytes == 0 && pitch % cols == 0) {
    rows = std::exchange(pitch, cols) / cols;
  }
  Quantization call(core, name, dst);
  call.add(dst, Use::kWrite, {rows, round_up(pitch * size, kBlockBytes)}, {cols, size});
  call.add(src, Use::kRead, {rows, pitch * 4}, {cols, 4});
  // A 64-bit scale is a float and some unused bits.
  const std::int64_t scale_step = scale.tensor.element_size();
  if (scale.tensor.type() == DType::kU64) scale.tensor = scale.tensor.as(DType::kF32);
  const FactorSlot scales = call.add(scale, {rows, 0}, {cols, scale_step});
  call.issue(tmp, Overlap::kNone, [scales](const Operand* all) {
    if (scales.operand == 0) return engine::convert(all[0].view, all[1].view, {.scale = scales.value});
    engine::ViewBuffer buffer;
    const View factors = per_column(all[scales.operand].view, DType::kF32, buffer);
    engine::convert(all[0].view, all[1].view, {.scale = factors});
  });
}

// f16 results are computed in f16, and bf16 results in f32.
void antiquantize(LocalRef dst, LocalRef src, LocalRef tmp, Factor scale, Factor offset, bool transposed,
                  std::uint32_t k, std::uint32_t groups) {
  Core& core = Core::current();
  const char* name = "AscendAntiQuant";
  if (!runs_on(core, name, CoreKind::kVector)) return;
  const std::int64_t per_byte = is_packed_pair(src.type()) ? 2 : 1;
  const std::int64_t count = src.bytes() * per_byte;
  if (count == 0) return;
  if (scale.is_tensor && (k == 0 || count % k != 0 || groups == 0 || k % groups != 0)) {
    device::fail(
        {.kind = device::FindingKind::kConstraint,
         .text = fmt::format("AscendAntiQuant cannot split {} elements by k = {} into {} groups", count, k, groups),
         .fix = "size the source exactly, and give the scales' shape in shapeInfo or with SetShapeInfo"});
  }
  const std::int64_t cols = !scale.is_tensor ? count : transposed ? k : count / k;
  const std::int64_t rows = count / cols;
  const std::int64_t group = scale.is_tensor ? k / groups : 1;
  const Axis down = transposed ? Axis(rows, 2 * std::int64_t{groups}) : Axis(rows, 0, group, 2 * cols);
  const Axis along = transposed ? Axis(cols, 0, group, 2) : Axis(cols, 2);
  Quantization call(core, name, dst);
  call.add(dst, Use::kWrite, {rows, 2 * cols}, {cols, 2});
  call.add(src, Use::kRead, {rows, cols / per_byte}, {cols / per_byte, 1});
  const FactorSlot scales = call.add(scale, down, along);
  const FactorSlot offsets = call.add(offset, down, along);
  call.issue(tmp, Overlap::kNone, [scales, offsets](const Operand* all) {
    const View& to = all[0].view;
    engine::ViewBuffer buffer;
    const View values = to.type == DType::kF16 ? to : buffer.shaped_like(to, DType::kF32);
    engine::convert(values, all[1].view);
    apply(MapOp::kAdd, values, all, offsets);
    apply(MapOp::kMultiply, values, all, scales);
    if (values.type != to.type) engine::convert(to, values);
  });
}

}  // namespace tilehost::ascendc
