// The cube's one instruction: a product of L0A and L0B, added in L0C. Kernels include this, so it stays C++17.
//
// It knows no tile shapes. The fractals of all three matrices are packed as closely as m, k and n allow.
#pragma once

#include <cstdint>

#include "tilehost/numeric/dtype.hpp"

namespace tilehost::ascend {

struct Mad {
  enum Start : std::uint8_t { kZero, kSums, kBias };

  const char* name;  // The vendor's instruction, a string literal.
  numeric::DType a_type;
  numeric::DType b_type;
  std::uint32_t c;  // Offsets in their buffers.
  std::uint32_t a;
  std::uint32_t b;
  std::int64_t m;
  std::int64_t k;  // Values, also for a 4-bit type.
  std::int64_t n;
  Start start = kZero;
  std::uint32_t bias = 0;
  // Given for int8: B keeps two of every four values along k, at the places that engine/sparse.hpp describes.
  const std::uint8_t* sparse_places = nullptr;
  bool gemv = false;       // A is one plain row.
  bool scaled = false;     // MX: each side has block scales, at its own offset over kScaleAddressDivisor.
  bool k_aligned = false;  // f32 on A2/A3: the rows of A are padded to 16 values, not 8.
  bool unit_flag = false;
  bool overtakes = false;  // It may start before earlier products have finished.
};

inline constexpr int kScaleAddressDivisor = 16;

// Bytes from one row of fractals to the next, or from one column to the next, whichever is the outer order.
struct MadPitches {
  std::int64_t c;
  std::int64_t a;
  std::int64_t b;
};

MadPitches issue_mad(const Mad& mad);

// How this core shortens f32 inputs: to hf32 on A2/A3, and to tf32 on A5.
enum class MadRounding : std::uint8_t { kOff, kNearestEven, kHalfAway };
void set_mad_rounding(MadRounding rounding);

}  // namespace tilehost::ascend
