// Building configs, and the memory that they name.
#pragma once

#include <EvTensorAbi.h>
#include <gtest/gtest.h>

#include <cstring>
#include <deque>
#include <vector>

#include "support/number_samples.hpp"
#include "tilehost/ev.h"

namespace tilehost::testing {

using Bytes = std::vector<std::uint8_t>;
using Index = std::vector<std::int64_t>;

inline DType type_of(const sima_ev_tensor_desc& desc) {
  constexpr DType kTypes[] = {DType::kI8,  DType::kI16, DType::kI32, DType::kBF16, DType::kF16,
                              DType::kF32, DType::kU8,  DType::kU16, DType::kU32};
  return kTypes[desc.dtype - 1];
}

template <typename T>
Bytes bytes_of(const std::vector<T>& values) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(values.data());
  return {first, first + values.size() * sizeof(T)};
}

// Each region is a heap block of exactly its size, so that a sanitizer sees any step outside.
class Memory {
 public:
  std::uint64_t add(Bytes bytes) {
    Bytes& block = blocks_.emplace_back(std::move(bytes));
    return regions_.emplace_back(tilehost_ev_region{blocks_.size() << 32, block.data(), block.size()}).addr;
  }

  Bytes& at(std::uint64_t addr) { return blocks_[(addr >> 32) - 1]; }
  const std::deque<Bytes>& blocks() const { return blocks_; }

  // A dense tensor, which starts as `bytes` or else as 0xee.
  sima_ev_tensor_desc dense(sima_ev_dtype dtype, const Index& sizes, const Bytes& bytes = {}) {
    sima_ev_tensor_desc desc = {};
    desc.dtype = dtype;
    desc.logical.rank = sizes.size();
    std::int64_t stride = size_of(type_of(desc));
    for (int axis = static_cast<int>(sizes.size()) - 1; axis >= 0; --axis) {
      desc.logical.sizes[axis] = sizes[axis];
      desc.logical.strides_bytes[axis] = stride;
      stride *= sizes[axis];
    }
    store(desc, bytes.empty() ? Bytes(stride, 0xee) : bytes);
    return desc;
  }

  sima_ev_tensor_desc tiled(sima_ev_dtype dtype, const Index& sizes, const Index& tile, Bytes bytes) {
    sima_ev_tensor_desc desc = {};
    desc.dtype = dtype;
    desc.physical_kind = SIMA_EV_LAYOUT_TILED;
    desc.physical.tiled.rank = desc.logical.rank = sizes.size();
    std::copy(sizes.begin(), sizes.end(), desc.logical.sizes);
    std::copy(tile.begin(), tile.end(), desc.physical.tiled.tile_sizes);
    store(desc, std::move(bytes));
    return desc;
  }

  void store(sima_ev_tensor_desc& desc, Bytes bytes) {
    desc.storage.nbytes = bytes.size();
    desc.storage.addr = add(std::move(bytes));
  }

  int run(const void* config, std::size_t size) {
    return tilehost_ev_run(config, size, regions_.data(), regions_.size());
  }
  template <typename Config>
  int run(const Config& config) {
    return run(&config, sizeof config);
  }

 private:
  std::deque<Bytes> blocks_;
  std::vector<tilehost_ev_region> regions_;
};

template <typename Config = sima_ev_quantize_config_v1>
Config config_of(sima_ev_op_type op, const sima_ev_tensor_desc& input, const sima_ev_tensor_desc& output) {
  Config config = {};
  config.hdr = {SIMA_EV_ABI_VERSION_1, static_cast<std::uint16_t>(op), 0, 1, 1, {}};
  config.input = input;
  config.output = output;
  return config;
}

inline sima_ev_quant_desc per_tensor(float scale, std::int32_t zero_point) {
  return {SIMA_EV_QUANT_PER_TENSOR_AFFINE, 0, scale, zero_point, 0, 0, 0, 0};
}

}  // namespace tilehost::testing
