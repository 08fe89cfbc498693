#include "tilehost/dialects/ascend/fixpipe.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <optional>

#include "tilehost/device/atomic_store.hpp"
#include "tilehost/device/finding.hpp"
#include "tilehost/dialects/ascend/quant_word.hpp"
#include "tilehost/dialects/ascend/transfer.hpp"
#include "tilehost/engine/contiguity.hpp"
#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/move.hpp"
#include "tilehost/engine/view_buffer.hpp"

namespace tilehost::ascend {
namespace {

using device::Operand;
using device::Space;
using device::Use;
using engine::View;
using numeric::DType;

// The vector register holds an address in units of this many bytes.
constexpr std::uint16_t kVectorAlignment = 128;
// Columns whose parameters are unpacked at a time: a whole number of fractals of any type.
constexpr int kBatchColumns = 512;

struct QuantRegisters {
  std::optional<std::uint64_t> scalar;
  std::optional<std::uint64_t> vector;
};

// Which fields a pair of types uses.
struct Steps {
  bool always_shifts;
  bool may_shift;
  bool offsets;

  Steps(DType from, DType to, bool a2a3)
      : always_shifts(from == DType::kI32 && to == DType::kI16),
        may_shift(a2a3 && from == DType::kI32),
        offsets(numeric::is_integer(to) && !always_shifts) {}

  std::int32_t shift(QuantWord packed) const {
    return always_shifts || (may_shift && packed.asks_for_shift()) ? packed.shift() : 0;
  }
  std::int32_t offset(QuantWord packed) const { return offsets ? packed.offset() : 0; }
};

bool is_byte(DType type) { return type == DType::kI8 || type == DType::kU8; }

View columns_of(View view, std::int64_t first, std::int64_t count) {
  engine::Axis& columns = view.axes[view.rank - 1];
  const int pairs = numeric::is_packed_pair(view.type) ? 1 : 0;
  view.base += columns.offset(first >> pairs);
  columns.extent = (count + pairs) >> pairs;
  return view;
}

// One value for each column of `shape`.
View per_column(const void* values, DType type, const View& shape) {
  View view = View::broadcast(values, type, shape);
  view.axes[view.rank - 1].stride = numeric::size_of(type);
  return view;
}

// An instruction's own copy of its options and of the scalar register.
struct Transfer {
  FixpipeOptions options;
  FixpipeDetails details;
  bool a2a3;
  engine::Stores stores;
  QuantWord scalar;

  void operator()(const Operand* operands) const {
    const View& destination = operands[0].view;
    const View& sums = operands[1].view;
    const bool converts = options.quantize != Quantize::kNone || options.relu || destination.type != sums.type;
    // Adding fractals goes down each column of them, which is slow among the long rows of a wider matrix.
    if (!converts && (!options.atomic_add || engine::is_run(destination))) return deliver(destination, sums);
    const auto* parameters =
        options.quantize == Quantize::kVector ? reinterpret_cast<const QuantWord*>(operands[2].view.base) : nullptr;
    const engine::Axis& columns = destination.axes[destination.rank - 1];
    const bool in_place =
        !options.atomic_add && stores == engine::Stores::kCached && columns.stride == destination.element_size();
    if (in_place && (columns.tile == 0 || columns.tile == sums.axes[sums.rank - 1].tile))
      return convert(destination, sums, parameters);

    // Copies are quicker than conversions at changing fractals, transposing and streaming.
    engine::ViewBuffer result_buffer;
    const View results = result_buffer.shaped_like(destination, destination.type);
    converts ? convert(results, sums, parameters) : engine::copy(results, sums);
    deliver(destination, results);
  }

  void deliver(const View& to, const View& from) const {
    options.atomic_add ? device::combine_atomically(details.atomic_op, to, from) : engine::copy(to, from, stores);
  }

  void convert(const View& to, const View& sums, const QuantWord* parameters) const {
    if (options.quantize == Quantize::kNone) {
      const bool saturates = details.saturates && to.type != sums.type;
      return engine::convert(
          to, sums,
          {.relu = options.relu, .overflow = saturates ? engine::Overflow::kSaturate : engine::Overflow::kNatural});
    }
    if (options.quantize == Quantize::kScalar) return quantize_alike(to, sums, scalar);
    const std::int64_t columns = sums.axes[sums.rank - 1].extent;
    if (columns > 0 && columns <= kBatchColumns) return quantize_columns(to, sums, {parameters, std::size_t(columns)});
    for (std::int64_t first = 0; first < columns; first += kBatchColumns) {
      const int count = static_cast<int>(std::min<std::int64_t>(kBatchColumns, columns - first));
      quantize_columns(columns_of(to, first, count), columns_of(sums, first, count),
                       {parameters + first, std::size_t(count)});
    }
  }

  void quantize_alike(const View& to, const View& sums, QuantWord packed) const {
    const Steps steps(sums.type, to.type, a2a3);
    const auto unless_zero = [](std::int32_t value) { return value == 0 ? engine::Parameter<std::int32_t>() : value; };
    quantize(to, sums, steps, packed.is_signed(), unless_zero(steps.shift(packed)), packed.scale(),
             unless_zero(steps.offset(packed)));
  }

  void quantize_columns(const View& to, const View& sums, std::span<const QuantWord> parameters) const {
    const Steps steps(sums.type, to.type, a2a3);
    const bool is_signed = parameters[0].is_signed();
    alignas(64) float scales[kBatchColumns];
    alignas(64) std::int32_t shifts[kBatchColumns];
    alignas(64) std::int32_t offsets[kBatchColumns];
    // The loops for shifts and offsets run only if some column has one.
    QuantWord any = {0};
    QuantWord all = {~std::uint64_t{0}};
    for (std::size_t column = 0; column < parameters.size(); ++column) {
      scales[column] = parameters[column].scale();
      any.bits |= parameters[column].bits;
      all.bits &= parameters[column].bits;
    }
    const bool any_shift = steps.shift(any) != 0;
    const bool any_offset = steps.offset(any) != 0;
    if (any_shift) std::ranges::transform(parameters, shifts, [&](QuantWord word) { return steps.shift(word); });
    if (any_offset) std::ranges::transform(parameters, offsets, [](QuantWord word) { return word.offset(); });
    if (any.is_signed() != all.is_signed() && is_byte(to.type)) {
      for (std::size_t column = 0; column < parameters.size(); ++column) {
        quantize_alike(columns_of(to, column, 1), columns_of(sums, column, 1), parameters[column]);
      }
      return;
    }
    const View shift = per_column(shifts, DType::kI32, sums);
    const View scale = per_column(scales, DType::kF32, sums);
    const View offset = per_column(offsets, DType::kI32, sums);
    const engine::Parameter<std::int32_t> none;
    quantize(to, sums, steps, is_signed, any_shift ? shift : none, scale, any_offset ? offset : none);
  }

  void quantize(const View& to, const View& sums, Steps steps, bool is_signed, engine::Parameter<std::int32_t> shift,
                engine::Parameter<float> scale, engine::Parameter<std::int32_t> offset) const {
    engine::Conversion conversion{.shift = shift, .relu = options.relu, .zero_point = offset};
    if (!steps.always_shifts) conversion.scale = scale;
    if (to.type != DType::kF32) conversion.overflow = engine::Overflow::kSaturate;
    if (to.type == DType::kHiF8) conversion.rounding = engine::Rounding::kHalfAway;
    if (offset.given) conversion.rounded_limits = {-256, 255};
    // The parameter, not the destination, says where the bytes saturate.
    const DType byte = is_signed ? DType::kI8 : DType::kU8;
    if (!is_byte(to.type) || to.type == byte) return engine::convert(to, sums, conversion);
    View retyped = to;
    retyped.type = byte;
    engine::convert(retyped, sums, conversion);
  }
};

std::uint64_t read_register(const std::optional<std::uint64_t>& value, const char* name, const char* how,
                            const char* setter) {
  if (value) return *value;
  device::fail_constraint(fmt::format("{} quantizes {}, but this core has not called {}", name, how, setter));
}

}  // namespace

void set_quant_scalar(std::uint64_t packed) { device::Core::current().registers<QuantRegisters>().scalar = packed; }

void set_quant_vector(std::uint64_t address) {
  if (address % kVectorAlignment != 0) {
    device::report_constraint(fmt::format("quantization parameters at {:#x} are read from the multiple of {} below it",
                                          address, kVectorAlignment));
  }
  device::Core::current().registers<QuantRegisters>().vector = address / kVectorAlignment * kVectorAlignment;
}

void issue_fixpipe(device::Core& core, const char* name, const Operand& destination, const View& accumulator,
                   FixpipeOptions options, FixpipeDetails details) {
  Operand operands[3] = {destination, {accumulator, Space::kL0C, Use::kRead}};
  operands[0].use = options.atomic_add ? Use::kAtomic : Use::kWrite;
  const bool streams =
      destination.space == Space::kGlobal && !options.atomic_add && core.should_stream_result(destination.view);
  Transfer transfer{options, details, !is_a5(core), streams ? engine::Stores::kStreaming : engine::Stores::kCached, {}};
  if (options.quantize == Quantize::kScalar) {
    transfer.scalar = {read_register(core.registers<QuantRegisters>().scalar, name, "by a scalar",
                                     "SET_QUANT_SCALAR or SetFixpipePreQuantFlag")};
  } else if (options.quantize == Quantize::kVector) {
    const auto address = read_register(core.registers<QuantRegisters>().vector, name, "by column",
                                       "SET_QUANT_VECTOR or SetFixPipeConfig");
    operands[2] = {per_column(core.address(Space::kScaling, address + details.first_parameter * sizeof(std::uint64_t)),
                              DType::kU64, accumulator),
                   Space::kScaling, Use::kRead};
  }
  // Two 4-bit outputs share an index.
  const auto dataflow =
      numeric::is_packed_pair(destination.view.type) ? device::Dataflow::kGather : device::Dataflow::kLanewise;
  core.issue({name, device::Pipe::kFix, dataflow, device::Overlap::kNone,
              options.unit_flag ? device::kUnitFlag : device::Interlock()},
             std::span<const Operand>(operands, options.quantize == Quantize::kVector ? 3 : 2), transfer);
}

}  // namespace tilehost::ascend
