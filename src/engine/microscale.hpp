// Microscaling (MX): each group of 32 elements shares one power-of-two scale.
#pragma once

#include <cstdint>

#include "tilehost/engine/view.hpp"

namespace tilehost::engine {

inline constexpr std::int64_t kMxGroup = 32;

enum class MxScale : std::uint8_t {
  kFloor,    // The OCP rule: a group's maximum lands in the element format's top binade, and may be clipped.
  kCeiling,  // The smallest scale with which nothing is clipped.
};

// All but `elements` have one entry for each group. A short last group counts as one.
struct MxOutputs {
  const View& elements;     // Any 8- or 4-bit float; rounded to nearest even, saturating.
  const View& scales;       // E8M0.
  const View& maxima;       // Any float type; rounded toward zero.
  const View& reciprocals;  // Of the scales; any float type.
};

// `src` is a plain matrix of f32, f16 or bf16 with dense rows, grouped along `axis`. A NaN makes its group's scale
// NaN, and sets every bit but the sign in the group's elements.
void quantize_mx(const MxOutputs& out, const View& src, int axis, MxScale rule);

}  // namespace tilehost::engine
