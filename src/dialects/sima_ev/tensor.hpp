// A tensor descriptor that has been checked and mapped to host memory.
#pragma once

#include <EvTensorAbi.h>

#include <span>
#include <vector>

#include "tilehost/dialects/sima_ev/refusal.hpp"
#include "tilehost/engine/view.hpp"
#include "tilehost/ev.h"

namespace tilehost::sima_ev {

using engine::DType;
using engine::View;
using Regions = std::span<const tilehost_ev_region>;

inline constexpr int kMaxRank = SIMA_EV_MAX_RANK;
inline constexpr std::int64_t kChannelBlock = 16;

struct Tiling {
  std::int64_t sizes[kMaxRank];  // None is larger than its axis.
  int order[kMaxRank];           // The axes along which tiles follow each other, outermost first.
  int channel_axis;
  tilehost_ev_channel_storage channels;
  std::int64_t alignment;
};

struct Tensor {
  Scope scope;
  View view;  // If tiled, its strides are 0.
  bool tiled = false;
  Tiling tiling;
  std::int64_t tiled_bytes = 0;

  // The bytes that it occupies.
  View footprint() const { return tiled ? View::dense(view.base, DType::kU8, tiled_bytes) : view; }
};

void read_tensor(Tensor& tensor, Scope scope, const sima_ev_tensor_desc& desc, sima_ev_layout_kind layout,
                 Regions regions);

// The parameters of an integer tensor. Per-axis arrays are copies, so what was checked is what is used.
struct Quantization {
  int axis = -1;  // If per axis.
  float scale = 1;
  std::int32_t zero_point = 0;
  std::int64_t largest_zero_point = 0;  // In magnitude.
  std::vector<float> scales;
  std::vector<std::int32_t> zero_points;
  const std::byte* sources[2] = {};  // Where those two came from.
};

Quantization read_quantization(const Tensor& tensor, const sima_ev_quant_desc& desc, Regions regions);

}  // namespace tilehost::sima_ev
