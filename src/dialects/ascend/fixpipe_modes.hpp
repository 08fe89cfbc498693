// What a kernel can ask of the fix pipe, which converts a matrix product as it leaves the accumulator.
// Kernels include this, so it stays C++17 and small.
#pragma once

#include <cstdint>

#include "tilehost/numeric/dtype.hpp"

// The vendor's compiler declares these globally and does not publish their values. A leading V means one parameter
// per column, and we give those the even values from 4.
enum QuantMode_t {
  NoQuant,
  F322F16,
  F322BF16,
  VDEQF16 = 4,
  DEQF16,
  VREQ8,
  REQ8,
  VREQ4,
  REQ4,
  VDEQS16,
  DEQS16,
  VSHIFTS322S16,
  SHIFTS322S16,
  VQS322BF16_PRE,
  QS322BF16_PRE,
  VQF322B8_PRE,
  QF322B8_PRE,
  VQF322S4_PRE,
  QF322S4_PRE,
  VQF322F16_PRE,
  QF322F16_PRE,
  VQF322BF16_PRE,
  QF322BF16_PRE,
  VQF322F32_PRE,
  QF322F32_PRE,
  VQF322FP8_PRE,
  QF322FP8_PRE,
  VQF322HIF8_PRE,
  QF322HIF8_PRE,
  VQF162B8_PRE,
  QF162B8_PRE,
  VQF162S4_PRE,
  QF162S4_PRE,
  VQF162S16_PRE,
  QF162S16_PRE,
};

namespace tilehost::ascend {

// Where the packed quantization parameters come from. Both registers are per core.
enum class Quantize : std::uint8_t {
  kNone,    // A plain conversion.
  kScalar,  // The scalar register.
  kVector,  // One per column, in the scaling buffer at the address that the vector register holds.
};

constexpr Quantize quantize_of(QuantMode_t mode) {
  return mode < VDEQF16 ? Quantize::kNone : mode % 2 == 0 ? Quantize::kVector : Quantize::kScalar;
}

struct ModeTypes {
  numeric::DType from;
  numeric::DType to;  // kI8 stands for either sign.
};

// Any mode but NoQuant, which keeps the type.
constexpr ModeTypes types_of(QuantMode_t mode) {
  using numeric::DType;
  constexpr ModeTypes kPairs[] = {
      {DType::kF32, DType::kF16},     // F322F16
      {DType::kF32, DType::kBF16},    // F322BF16
      {DType::kI32, DType::kF16},     // DEQF16
      {DType::kI32, DType::kI8},      // REQ8
      {DType::kI32, DType::kI4x2},    // REQ4
      {DType::kI32, DType::kI16},     // DEQS16
      {DType::kI32, DType::kI16},     // SHIFTS322S16
      {DType::kI32, DType::kBF16},    // QS322BF16_PRE
      {DType::kF32, DType::kI8},      // QF322B8_PRE
      {DType::kF32, DType::kI4x2},    // QF322S4_PRE
      {DType::kF32, DType::kF16},     // QF322F16_PRE
      {DType::kF32, DType::kBF16},    // QF322BF16_PRE
      {DType::kF32, DType::kF32},     // QF322F32_PRE
      {DType::kF32, DType::kF8E4M3},  // QF322FP8_PRE
      {DType::kF32, DType::kHiF8},    // QF322HIF8_PRE
      {DType::kF16, DType::kI8},      // QF162B8_PRE
      {DType::kF16, DType::kI4x2},    // QF162S4_PRE
      {DType::kF16, DType::kI16},     // QF162S16_PRE
  };
  return kPairs[mode / 2];
}

// The bit of a packed parameter that makes an 8-bit output signed.
inline constexpr std::uint64_t kSignedOutput = std::uint64_t{1} << 46;

// The element types of the two sides decide the rest.
struct FixpipeOptions {
  Quantize quantize = Quantize::kNone;
  bool relu = false;
  bool atomic_add = false;
  bool unit_flag = false;  // Orders this with the matrix products that also carry one.
};

void set_quant_scalar(std::uint64_t packed);
// Only records the offset in the scaling buffer: the parameters are read by the transfers that use them.
void set_quant_vector(std::uint64_t address);

}  // namespace tilehost::ascend
