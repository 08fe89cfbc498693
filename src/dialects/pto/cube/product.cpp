#include "tilehost/dialects/pto/cube/product.hpp"

#include <fmt/core.h>

#include "tilehost/device/settings.hpp"
#include "tilehost/dialects/ascend/mad.hpp"
#include "tilehost/dialects/pto/core/operands.hpp"
#include "tilehost/dialects/pto/cube/surprises.hpp"

namespace tilehost::pto {
namespace {

using ascend::Mad;

Mad::Start start_of(TileRef start) {
  if (!start) return Mad::kZero;
  return start.layout().space == Space::kBias ? Mad::kBias : Mad::kSums;
}

}  // namespace

void set_matmul_rounding(int mode) {
  switch (static_cast<RoundMode>(mode)) {
    case RoundMode::CAST_NONE:
      return ascend::set_mad_rounding(ascend::MadRounding::kOff);
    case RoundMode::CAST_RINT:
      return ascend::set_mad_rounding(ascend::MadRounding::kNearestEven);
    case RoundMode::CAST_ROUND:
      return ascend::set_mad_rounding(ascend::MadRounding::kHalfAway);
    default:
      device::fail_constraint("SetMadTF32Mode: the mode must be CAST_RINT or CAST_ROUND");
  }
}

void multiply_tiles(const char* name, ProductForm form, TileRef c, TileRef start, TileRef a, TileRef b,
                    TileRef a_scales, TileRef b_scales) {
  const bool gemv = form.rows == ProductRows::kVector;
  const Mad mad{.name = name,
                .a_type = a.type(),
                .b_type = b.type(),
                .c = assigned_address(c),
                .a = assigned_address(a),
                .b = assigned_address(b),
                .m = gemv ? 1 : a.rows(),
                .k = gemv && !a_scales ? b.rows() : a.cols(),
                .n = b.cols(),
                .start = start_of(start),
                .bias = start_of(start) == Mad::kBias ? assigned_address(start) : 0,
                .gemv = gemv,
                .scaled = static_cast<bool>(a_scales),
                .k_aligned = form.k_aligned,
                .unit_flag = form.phase != AccPhase::Unspecified};
  const ascend::MadPitches pitches = ascend::issue_mad(mad);
  if (!device::settings().check) return;
  warn_of_pitches(mad, pitches, a, b);
  if (mad.start == Mad::kSums) warn_if_ignored(name, "input sums", start, mad.c);
  if (mad.scaled) {
    warn_if_ignored(name, "left scales", a_scales, mad.a / ascend::kScaleAddressDivisor);
    warn_if_ignored(name, "right scales", b_scales, mad.b / ascend::kScaleAddressDivisor);
  }
}

}  // namespace tilehost::pto
