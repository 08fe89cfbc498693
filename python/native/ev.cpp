// Builds EV config blocks from tilehost.ev's descriptions of arrays.
#include <nanobind/stl/vector.h>

#include <memory>

#include "bindings.hpp"
#include "tilehost/dialects/sima_ev/tensor.hpp"

namespace tilehost::python {
namespace {

using Integers = std::vector<std::int64_t>;

// A device address is the host address.
constexpr std::uint64_t kLowest = 1;
const tilehost_ev_region kAllMemory = {kLowest, reinterpret_cast<void*>(kLowest), std::size_t{1} << 62};

void copy_axes(const Integers& values, std::int64_t (&axes)[SIMA_EV_MAX_RANK]) {
  std::copy_n(values.begin(), std::min<std::size_t>(values.size(), SIMA_EV_MAX_RANK), axes);
}

sima_ev_tensor_desc describe(std::uint32_t dtype, const Integers& shape) {
  sima_ev_tensor_desc desc = {};
  desc.dtype = dtype;
  desc.storage.addr = kLowest;
  desc.storage.nbytes = kAllMemory.size;
  desc.logical.rank = shape.size();
  copy_axes(shape, desc.logical.sizes);
  return desc;
}

void place(sima_ev_tensor_desc& desc, std::uint64_t address, std::uint64_t bytes, std::int64_t origin) {
  desc.storage.addr = std::max(address, kLowest);
  desc.storage.nbytes = bytes;
  desc.storage.storage_offset_bytes = origin;
}

void set_strides(sima_ev_tensor_desc& desc, const Integers& strides) { copy_axes(strides, desc.logical.strides_bytes); }

void set_tiles(sima_ev_tensor_desc& desc, const Integers& sizes, std::uint32_t alignment, std::uint32_t flags,
               std::size_t channel_axis) {
  desc.physical_kind = SIMA_EV_LAYOUT_TILED;
  sima_ev_tiled_desc& tiled = desc.physical.tiled = {};
  tiled.rank = sizes.size();
  copy_axes(sizes, tiled.tile_sizes);
  tiled.tile_align_bytes = alignment;
  tiled.flags = flags;
  if (channel_axis < SIMA_EV_MAX_RANK) tiled.axis_semantics[channel_axis] = SIMA_EV_AXIS_C;
}

void set_scale(sima_ev_tensor_desc& desc, float scale, std::int32_t zero_point) {
  desc.quant.scheme = SIMA_EV_QUANT_PER_TENSOR_AFFINE;
  desc.quant.scale = scale;
  desc.quant.zero_point = zero_point;
}

void set_scales(sima_ev_tensor_desc& desc, std::uint32_t axis, std::uint32_t count, std::uint64_t scales,
                std::uint64_t zero_points) {
  desc.quant = {SIMA_EV_QUANT_PER_AXIS_AFFINE, axis, 0, 0, scales, zero_points, count, 0};
}

std::int64_t tiled_bytes(const sima_ev_tensor_desc& desc) {
  sima_ev::Tensor tensor;
  try {
    read_tensor(tensor, {"output"}, desc, SIMA_EV_LAYOUT_TILED, {&kAllMemory, 1});
  } catch (const sima_ev::Refusal& refusal) {
    throw nb::value_error(refusal.what());
  }
  return tensor.tiled_bytes;
}

template <typename Config>
void run_config(Config& config, std::uint16_t operation) {
  config.hdr = {SIMA_EV_ABI_VERSION_1, operation, 0, 1, 1, {}};
  const int status = tilehost_ev_run(&config, sizeof config, &kAllMemory, 1);
  if (status == TILEHOST_EV_REFUSED) throw std::invalid_argument(tilehost_ev_error());
  if (status != TILEHOST_EV_OK) throw std::bad_alloc();
}

void run(std::uint16_t operation, const sima_ev_tensor_desc& input, const sima_ev_tensor_desc& output,
         std::uint32_t rounding, std::uint32_t saturation) {
  if (operation == SIMA_EV_OP_TESS || operation == SIMA_EV_OP_DETESS) {
    static_assert(sizeof(sima_ev_tess_config_v1) == sizeof(sima_ev_detess_config_v1));
    sima_ev_tess_config_v1 config = {{}, input, output};
    run_config(config, operation);
  } else if (operation == SIMA_EV_OP_DEQUANTIZE) {
    sima_ev_dequantize_config_v1 config = {{}, input, output, {}};
    run_config(config, operation);
  } else if (operation == SIMA_EV_OP_DETESSDEQUANT) {
    const auto config = std::make_unique<sima_ev_detessdequant_config_v1>();
    config->inputs.count = config->outputs.count = 1;
    config->inputs.desc[0] = input;
    config->outputs.desc[0] = output;
    config->params[0] = {output.dtype == SIMA_EV_DTYPE_FP16, rounding, {}};
    run_config(*config, operation);
  } else {
    sima_ev_quantize_config_v1 config = {{}, input, output, rounding, saturation, {}};
    run_config(config, operation);
  }
}

}  // namespace

void bind_ev(nb::module_& module) {
  nb::class_<sima_ev_tensor_desc>(module, "EvTensor")
      .def("place", place)
      .def("set_strides", set_strides)
      .def("set_tiles", set_tiles)
      .def("set_scale", set_scale)
      .def("set_scales", set_scales)
      .def("tiled_bytes", tiled_bytes);
  module.def("ev_tensor", describe);
  module.def("ev_run", run, nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace tilehost::python
