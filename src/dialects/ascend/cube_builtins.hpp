// The CCE built-ins that drive the cube and its fix pipe directly.
#pragma once

#include "tilehost/dialects/ascend/fixpipe_modes.hpp"
#include "tilehost/dialects/ascend/mad.hpp"
#include "tilehost/numeric/floats.hpp"

namespace tilehost::ascend {

struct SumsToGlobal {
  void* to;
  numeric::DType to_type;
  std::uint32_t from;
  numeric::DType from_type;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t to_pitch;   // Row-major: elements between rows. Otherwise 32-byte blocks between columns of fractals.
  std::int64_t from_rows;  // Rows between columns of fractals.
  std::uint64_t mode;      // A QuantMode_t.
  bool relu;
  bool unit_flag;
  bool split_channels;  // f32 fractals of 8 columns, not 16.
  bool row_major;
};

void copy_sums_to_global(const SumsToGlobal& copy);
void set_matrix_batch(std::uint64_t config);

inline std::uint32_t offset_of_pointer(const void* on_chip) {
  return static_cast<std::uint32_t>(reinterpret_cast<std::uintptr_t>(on_chip));
}

void issue_raw_mad(Mad mad, bool from_bias, bool from_zero);

namespace builtins {

// The bits of the element around a feature map.
void set_padding(std::uint64_t bits);

// Bits 0-15 count the matrices of a row-major copy; 16-31 are their distance in L0C, in fractals; and 32-47 their
// distance in global memory, in elements.
inline void set_nd_para(std::uint64_t config) { set_matrix_batch(config); }

template <typename To, typename From>
void copy_matrix_cc_to_gm(To* to, From* from, std::uint8_t /*stream*/, std::uint16_t cols, std::uint16_t rows,
                          std::uint32_t to_pitch, std::uint16_t from_rows, std::uint8_t unit_flag, std::uint64_t mode,
                          std::uint8_t relu, bool split_channels, bool row_major) {
  copy_sums_to_global({to, numeric::dtype_of<To>, offset_of_pointer(from), numeric::dtype_of<From>, rows, cols,
                       to_pitch, from_rows, mode, relu != 0, unit_flag != 0, split_channels, row_major});
}

template <typename A, typename B>
void mad_mx(float* c, A* a, B* b, std::uint16_t m, std::uint16_t k, std::uint16_t n, std::uint8_t unit_flag,
            bool never_gemv, bool from_bias, bool from_zero) {
  Mad mad = {"mad_mx",
             numeric::dtype_of<A>,
             numeric::dtype_of<B>,
             offset_of_pointer(c),
             offset_of_pointer(a),
             offset_of_pointer(b),
             m,
             k,
             n};
  mad.gemv = m == 1 && !never_gemv;
  mad.scaled = true;
  mad.unit_flag = unit_flag != 0;
  issue_raw_mad(mad, from_bias, from_zero);
}

}  // namespace builtins
}  // namespace tilehost::ascend
