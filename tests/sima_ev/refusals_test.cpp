#include <cmath>
#include <functional>

#include "sima_ev/configs.hpp"

namespace tilehost::testing {
namespace {

using Config = sima_ev_quantize_config_v1;

class EvRefusals : public ::testing::Test {
 protected:
  EvRefusals() { config_.output.quant = per_tensor(2, 0); }

  void expect_refused(const std::string& field, const std::function<void(Config&)>& spoil,
                      std::size_t size = sizeof(Config)) {
    Config config = config_;
    spoil(config);
    const auto before = memory_.blocks();
    EXPECT_EQ(memory_.run(&config, size), TILEHOST_EV_REFUSED) << field;
    EXPECT_EQ(std::string(tilehost_ev_error()).substr(0, field.size() + 1), field + ":") << tilehost_ev_error();
    EXPECT_EQ(memory_.blocks(), before) << field;
  }

  void TearDown() override {
    EXPECT_EQ(memory_.run(config_), 0) << tilehost_ev_error();
    EXPECT_STREQ(tilehost_ev_error(), "");
  }

  Memory memory_;
  Config config_ = config_of(SIMA_EV_OP_QUANTIZE, memory_.dense(SIMA_EV_DTYPE_FP32, {3, 4}),
                             memory_.dense(SIMA_EV_DTYPE_INT8, {3, 4}));
};

// The refusal must name the very field that was changed.
#define EXPECT_FIELD_REFUSED(field, value) expect_refused(#field, [&](Config& config) { config.field = (value); })

TEST_F(EvRefusals, HeaderAndModes) {
  EXPECT_FIELD_REFUSED(hdr.abi_version, 2);
  EXPECT_FIELD_REFUSED(hdr.op_type, 0);
  EXPECT_FIELD_REFUSED(hdr.op_type, 9);
  EXPECT_FIELD_REFUSED(hdr.op_type, SIMA_EV_OP_PREPROC);
  EXPECT_NE(std::string(tilehost_ev_error()).find("PREPROC"), std::string::npos);
  EXPECT_FIELD_REFUSED(hdr.flags, 1);
  EXPECT_FIELD_REFUSED(hdr.num_inputs, 2);
  EXPECT_FIELD_REFUSED(hdr.num_outputs, 0);
  EXPECT_FIELD_REFUSED(round_mode, 5);
  EXPECT_FIELD_REFUSED(saturate_mode, 1);
  expect_refused("hdr.reserved", [](Config& config) { config.hdr.reserved[1] = 1; });
  expect_refused("reserved", [](Config& config) { config.reserved[1] = 1; });
  expect_refused(
      "size", [](Config&) {}, sizeof(Config) - 1);
  expect_refused(
      "size", [](Config&) {}, 3);
  EXPECT_NE(tilehost_ev_run(nullptr, sizeof(Config), nullptr, 0), 0);
  EXPECT_NE(tilehost_ev_run(&config_, sizeof(Config), nullptr, 2), 0);
}

TEST_F(EvRefusals, Descriptors) {
  EXPECT_FIELD_REFUSED(input.dtype, 10);
  EXPECT_FIELD_REFUSED(input.dtype, SIMA_EV_DTYPE_INT32);
  EXPECT_FIELD_REFUSED(input.logical_kind, SIMA_EV_LAYOUT_TILED);
  EXPECT_FIELD_REFUSED(output.physical_kind, SIMA_EV_LAYOUT_OPAQUE);
  EXPECT_FIELD_REFUSED(output.flags, 1);
  EXPECT_FIELD_REFUSED(input.logical.rank, 9);
  EXPECT_FIELD_REFUSED(input.logical.rank, 0);
  EXPECT_FIELD_REFUSED(output.logical.rank, 1);
  EXPECT_FIELD_REFUSED(input.logical.axis_semantics[1], 6);
  EXPECT_FIELD_REFUSED(input.logical.sizes[0], -1);
  EXPECT_FIELD_REFUSED(input.logical.sizes[1], INT64_MAX);
  EXPECT_FIELD_REFUSED(output.logical.sizes[1], 3);
  EXPECT_FIELD_REFUSED(input.logical.strides_bytes[0], INT64_MIN);
  EXPECT_FIELD_REFUSED(input.physical.strided.rank, 1);
}

TEST_F(EvRefusals, Storage) {
  EXPECT_FIELD_REFUSED(input.storage.addr, 0x40);
  EXPECT_FIELD_REFUSED(input.storage.addr, config_.input.storage.addr + 1);
  EXPECT_FIELD_REFUSED(input.storage.nbytes, 47);
  EXPECT_FIELD_REFUSED(input.storage.addr_space, 2);
  EXPECT_FIELD_REFUSED(input.storage.alignment_bytes, 24);
  EXPECT_FIELD_REFUSED(input.storage.storage_offset_bytes, -4);
  EXPECT_FIELD_REFUSED(input.storage.storage_offset_bytes, INT64_MAX);
  EXPECT_FIELD_REFUSED(output.storage.reserved0, 1);
  expect_refused("input.storage.addr", [](Config& config) { config.input.storage.nbytes = UINT64_MAX; });
  expect_refused("input.storage.addr",
                 [](Config& config) { config.input.storage = {config.input.storage.addr + 4, 44, 0, 8, 0, 0}; });
  expect_refused("input.storage.storage_offset_bytes",
                 [](Config& config) { config.input.logical.strides_bytes[1] = -4; });
}

TEST_F(EvRefusals, Parameters) {
  for (const float scale : {0.0F, -1.0F, NAN, INFINITY}) EXPECT_FIELD_REFUSED(output.quant.scale, scale);
  EXPECT_FIELD_REFUSED(output.quant.scheme, SIMA_EV_QUANT_NONE);
  EXPECT_FIELD_REFUSED(output.quant.scheme, 3);
  EXPECT_FIELD_REFUSED(input.quant.scheme, SIMA_EV_QUANT_PER_TENSOR_AFFINE);
  EXPECT_FIELD_REFUSED(output.quant.zero_point, INT32_MIN);
  EXPECT_FIELD_REFUSED(output.quant.reserved0, 1);

  const std::uint64_t scales = memory_.add(bytes_of(std::vector<float>{1, 2, 3, 0}));
  config_.output.quant = {SIMA_EV_QUANT_PER_AXIS_AFFINE, 0, 0, 0, scales, memory_.add(Bytes(12)), 3, 0};
  EXPECT_FIELD_REFUSED(output.quant.quant_axis, 2);
  EXPECT_FIELD_REFUSED(output.quant.param_count, 4);
  EXPECT_FIELD_REFUSED(output.quant.scale_addr, scales + 4);
  EXPECT_FIELD_REFUSED(output.quant.zero_point_addr, 0);
  expect_refused("output.storage", [&](Config& config) { config.output.storage.addr = scales; });
}

TEST_F(EvRefusals, Tiling) {
  config_.hdr.op_type = SIMA_EV_OP_QUANTTESS;
  config_.output = memory_.tiled(SIMA_EV_DTYPE_INT8, {3, 4}, {2, 2}, Bytes(12));
  config_.output.quant = per_tensor(2, 0);
  EXPECT_FIELD_REFUSED(output.physical.tiled.rank, 3);
  EXPECT_FIELD_REFUSED(output.physical.tiled.flags, 6);
  EXPECT_FIELD_REFUSED(output.physical.tiled.tile_align_bytes, 12);
  EXPECT_FIELD_REFUSED(output.physical.tiled.tile_sizes[1], 0);
  EXPECT_FIELD_REFUSED(output.physical.tiled.inner_block[0], 16);
  expect_refused("output.physical.tiled.tile_axis_order",
                 [](Config& config) { config.output.physical.tiled.tile_axis_order[0] = 2; });
  expect_refused("output.storage.nbytes",
                 [](Config& config) { config.output.physical.tiled.tile_align_bytes = 1U << 31; });
}

TEST_F(EvRefusals, OverlapsButNotInterleaving) {
  expect_refused("output.logical.strides_bytes", [](Config& config) { config.output.logical.strides_bytes[0] = 0; });
  expect_refused("output.storage", [](Config& config) { config.output.storage.addr = config.input.storage.addr + 36; });

  // Records of five bytes: a float, then its integer.
  memory_.store(config_.input, Bytes(120));
  config_.output.storage = config_.input.storage;
  config_.output.storage.storage_offset_bytes = 4;
  for (sima_ev_tensor_desc* desc : {&config_.input, &config_.output}) {
    desc->logical.strides_bytes[0] = 20;
    desc->logical.strides_bytes[1] = 15;
  }
  expect_refused("output.storage", [](Config& config) { config.output.storage.storage_offset_bytes = 3; });
  expect_refused("output.logical.strides_bytes", [](Config& config) { config.output.logical.strides_bytes[1] = 10; });
}

}  // namespace
}  // namespace tilehost::testing
