// The C entry point: reads a config into transfers, checks all of them, and only then runs them.
#include <cstring>

#include "tilehost/dialects/sima_ev/float_environment.hpp"
#include "tilehost/dialects/sima_ev/overlap.hpp"
#include "tilehost/dialects/sima_ev/transfer.hpp"

namespace tilehost::sima_ev {
namespace {

using engine::Rounding;
using Bytes = std::span<const std::byte>;

constexpr Scope kTop;
constexpr Scope kHeader = {"hdr"};

struct Operation {
  const char* name;
  Arithmetic arithmetic;
  sima_ev_layout_kind input;
  sima_ev_layout_kind output;
};

const Operation& operation_of(std::uint16_t code) {
  constexpr sima_ev_layout_kind kStrided = SIMA_EV_LAYOUT_STRIDED;
  constexpr sima_ev_layout_kind kTiled = SIMA_EV_LAYOUT_TILED;
  static constexpr Operation kByCode[] = {{},
                                          {"TESS", Arithmetic::kCopy, kStrided, kTiled},
                                          {"DETESS", Arithmetic::kCopy, kTiled, kStrided},
                                          {"QUANTIZE", Arithmetic::kQuantize, kStrided, kStrided},
                                          {"DEQUANTIZE", Arithmetic::kDequantize, kStrided, kStrided},
                                          {"QUANTTESS", Arithmetic::kQuantize, kStrided, kTiled},
                                          {"DETESSDEQUANT", Arithmetic::kDequantize, kTiled, kStrided},
                                          {},
                                          {"CAST", Arithmetic::kCast, kStrided, kStrided}};
  if (code == SIMA_EV_OP_PREPROC) {
    kHeader.refuse("op_type", "SIMA_EV_OP_PREPROC is not implemented, because its arithmetic is not published");
  }
  if (code == SIMA_EV_OP_INVALID || code >= std::size(kByCode))
    kHeader.refuse("op_type", "{} is not an operation", code);
  return kByCode[code];
}

// A copy: the caller's bytes need no alignment, and an output may lie over them.
template <typename Config>
Config read_config(Bytes bytes, const Operation& operation) {
  if (bytes.size() != sizeof(Config)) {
    kTop.refuse("size", "a config of SIMA_EV_OP_{} has {} bytes, not {}", operation.name, sizeof(Config), bytes.size());
  }
  Config config;
  std::memcpy(&config, bytes.data(), sizeof config);
  return config;
}

Rounding rounding_of(Scope scope, std::uint32_t code) {
  static constexpr Rounding kByCode[] = {Rounding::kNearestEven, Rounding::kTowardZero, Rounding::kNearestEven,
                                         Rounding::kUp, Rounding::kDown};
  if (code >= std::size(kByCode)) scope.refuse("round_mode", "{} is not a rounding mode", code);
  return kByCode[code];
}

tilehost_ev_saturate_mode saturation_of(std::uint32_t code) {
  if (code != TILEHOST_EV_SATURATE_CLAMP && code != TILEHOST_EV_SATURATE_SYMMETRIC &&
      code != TILEHOST_EV_SATURATE_WRAP) {
    kTop.refuse("saturate_mode", "{} is not a tilehost_ev_saturate_mode", code);
  }
  return static_cast<tilehost_ev_saturate_mode>(code);
}

void check_same_shape(const Tensor& input, const Tensor& output) {
  if (output.view.rank != input.view.rank) {
    output.scope.refuse("logical.rank", "is {}, but the input's is {}", output.view.rank, input.view.rank);
  }
  for (int axis = 0; axis < input.view.rank; ++axis) {
    const std::int64_t size = output.view.axes[axis].extent;
    const std::int64_t wanted = input.view.axes[axis].extent;
    if (size != wanted)
      output.scope.refuse(indexed("logical.sizes", axis), "is {}, but the input's is {}", size, wanted);
  }
}

Quantization read_parameters(const Tensor& integers, const sima_ev_quant_desc& parameters, const Tensor& floats,
                             const sima_ev_quant_desc& unused, Regions regions) {
  if (!is_integer(integers.view.type)) integers.scope.refuse("dtype", "must be an integer type");
  if (is_integer(floats.view.type)) floats.scope.refuse("dtype", "must be a float type");
  if (unused.scheme != SIMA_EV_QUANT_NONE) {
    floats.scope.refuse("quant.scheme", "must be SIMA_EV_QUANT_NONE: the integer tensor carries the parameters");
  }
  return read_quantization(integers, parameters, regions);
}

struct Described {
  Scope scope;
  const sima_ev_tensor_desc& desc;
};

void read_transfer(Transfer& transfer, const Operation& operation, Described from, Described to, Regions regions) {
  Tensor& input = transfer.input;
  Tensor& output = transfer.output;
  read_tensor(input, from.scope, from.desc, operation.input, regions);
  read_tensor(output, to.scope, to.desc, operation.output, regions);
  check_same_shape(input, output);
  transfer.arithmetic = operation.arithmetic;
  if (operation.arithmetic == Arithmetic::kCopy) {
    if (output.view.type != input.view.type) to.scope.refuse("dtype", "must be the input's");
  } else if (operation.arithmetic == Arithmetic::kDequantize) {
    transfer.quantization = read_parameters(input, from.desc.quant, output, to.desc.quant, regions);
  } else if (operation.arithmetic == Arithmetic::kQuantize) {
    transfer.quantization = read_parameters(output, to.desc.quant, input, from.desc.quant, regions);
    if (output.view.element_size() < 4 && transfer.quantization.largest_zero_point > engine::kMaxNarrowZeroPoint) {
      to.scope.refuse(transfer.quantization.axis < 0 ? "quant.zero_point" : "quant.zero_point_addr",
                      "a zero point beyond 2^29 is out of all reach of this type");
    }
  }
}

void check_overlaps(std::span<const Transfer> transfers) {
  for (const Transfer& transfer : transfers) {
    if (overlaps_itself(transfer.output.footprint())) {
      transfer.output.scope.refuse("logical.strides_bytes", "the output overlaps itself");
    }
  }
  for (const Transfer& transfer : transfers) {
    const View written = transfer.output.footprint();
    const auto keep_clear = [&](const View& view, Scope owner, const char* field) {
      if (overlap(written, view)) transfer.output.scope.refuse("storage", "overlaps {}.{}", owner.spelled(), field);
    };
    for (const Transfer& other : transfers) {
      keep_clear(other.input.footprint(), other.input.scope, "storage");
      if (&other < &transfer) keep_clear(other.output.footprint(), other.output.scope, "storage");
      const Quantization& arrays = other.quantization;
      if (arrays.axis < 0) continue;
      const Scope owner = (other.arithmetic == Arithmetic::kQuantize ? other.output : other.input).scope;
      keep_clear(View::dense(arrays.sources[0], DType::kF32, std::ssize(arrays.scales)), owner, "quant.scale_addr");
      keep_clear(View::dense(arrays.sources[1], DType::kI32, std::ssize(arrays.scales)), owner,
                 "quant.zero_point_addr");
    }
  }
}

void run_all(std::span<const Transfer> transfers) {
  check_overlaps(transfers);
  for (const Transfer& transfer : transfers) execute(transfer);
}

template <typename Config>
void run_single(Bytes bytes, const Operation& operation, Regions regions) {
  const auto config = read_config<Config>(bytes, operation);
  if (config.hdr.num_inputs != 1) kHeader.refuse("num_inputs", "must be 1, not {}", config.hdr.num_inputs);
  if (config.hdr.num_outputs != 1) kHeader.refuse("num_outputs", "must be 1, not {}", config.hdr.num_outputs);
  Transfer transfer;
  if constexpr (requires { config.reserved; }) kTop.require_zero("reserved", config.reserved);
  if constexpr (requires { config.round_mode; }) {
    transfer.rounding = rounding_of(kTop, config.round_mode);
    transfer.saturation = saturation_of(config.saturate_mode);
  }
  read_transfer(transfer, operation, {{"input"}, config.input}, {{"output"}, config.output}, regions);
  run_all({&transfer, 1});
}

[[gnu::noinline]] void run_heads(Bytes bytes, const Operation& operation, Regions regions) {
  const auto config = read_config<sima_ev_detessdequant_config_v1>(bytes, operation);
  const std::uint32_t heads = config.hdr.num_inputs;
  if (heads < 1 || heads > SIMA_EV_MAX_IO) kHeader.refuse("num_inputs", "must be from 1 to 32, not {}", heads);
  if (config.hdr.num_outputs != heads) kHeader.refuse("num_outputs", "must equal hdr.num_inputs");
  if (config.inputs.count != heads) kTop.refuse("inputs.count", "must equal hdr.num_inputs");
  if (config.outputs.count != heads) kTop.refuse("outputs.count", "must equal hdr.num_outputs");
  kTop.require_zero("inputs.reserved", config.inputs.reserved);
  kTop.require_zero("outputs.reserved", config.outputs.reserved);

  std::vector<Transfer> transfers(heads);
  for (int head = 0; head < static_cast<int>(heads); ++head) {
    Transfer& transfer = transfers[head];
    read_transfer(transfer, operation, {{"inputs.desc", head}, config.inputs.desc[head]},
                  {{"outputs.desc", head}, config.outputs.desc[head]}, regions);
    const Scope scope = {"params", head};
    const sima_ev_detessdequant_params_v1& params = config.params[head];
    scope.require_zero("reserved", params.reserved);
    transfer.rounding = rounding_of(scope, params.round_mode);
    if ((params.fp16_output != 0) != (transfer.output.view.type == DType::kF16)) {
      scope.refuse("fp16_output", "must be set exactly when the output's dtype is SIMA_EV_DTYPE_FP16");
    }
  }
  run_all(transfers);
}

void run(const void* config, std::size_t size, const tilehost_ev_region* first_region, std::size_t count) {
  if (config == nullptr) kTop.refuse("config", "is null");
  if (first_region == nullptr && count != 0) kTop.refuse("regions", "is null");
  sima_ev_abi_header header;
  if (size < sizeof header) kTop.refuse("size", "{} bytes do not hold a header", size);
  std::memcpy(&header, config, sizeof header);
  if (header.abi_version != SIMA_EV_ABI_VERSION_1)
    kHeader.refuse("abi_version", "must be 1, not {}", header.abi_version);
  const Operation& operation = operation_of(header.op_type);
  kHeader.require_zero("flags", header.flags);
  kHeader.require_zero("reserved", header.reserved);

  const Bytes bytes(static_cast<const std::byte*>(config), size);
  const Regions regions(first_region, count);
  switch (header.op_type) {
    case SIMA_EV_OP_TESS:
      return run_single<sima_ev_tess_config_v1>(bytes, operation, regions);
    case SIMA_EV_OP_DETESS:
      return run_single<sima_ev_detess_config_v1>(bytes, operation, regions);
    case SIMA_EV_OP_DEQUANTIZE:
      return run_single<sima_ev_dequantize_config_v1>(bytes, operation, regions);
    case SIMA_EV_OP_DETESSDEQUANT:
      return run_heads(bytes, operation, regions);
    default:
      return run_single<sima_ev_quantize_config_v1>(bytes, operation, regions);
  }
}

thread_local std::string last_error;

}  // namespace
}  // namespace tilehost::sima_ev

int tilehost_ev_run(const void* config, size_t size, const tilehost_ev_region* regions, size_t count) {
  using namespace tilehost::sima_ev;
  const DefaultFloatEnvironment environment;
  last_error.clear();
  try {
    run(config, size, regions, count);
    return TILEHOST_EV_OK;
  } catch (const Refusal& refusal) {
    last_error = refusal.what();
    return TILEHOST_EV_REFUSED;
  } catch (const std::exception& failure) {
    last_error = failure.what();
    return TILEHOST_EV_NO_RESOURCES;
  }
}

const char* tilehost_ev_error(void) { return tilehost::sima_ev::last_error.c_str(); }
