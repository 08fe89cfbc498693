// One input to one output, checked and ready: every operation is one or more of these.
#pragma once

#include "tilehost/dialects/sima_ev/tensor.hpp"
#include "tilehost/engine/convert.hpp"

namespace tilehost::sima_ev {

enum class Arithmetic : std::uint8_t { kCopy, kCast, kQuantize, kDequantize };

struct Transfer {
  Tensor input;
  Tensor output;
  Arithmetic arithmetic = Arithmetic::kCopy;
  Quantization quantization;
  engine::Rounding rounding = engine::Rounding::kNearestEven;
  tilehost_ev_saturate_mode saturation = TILEHOST_EV_SATURATE_CLAMP;
};

void execute(const Transfer& transfer);

}  // namespace tilehost::sima_ev
