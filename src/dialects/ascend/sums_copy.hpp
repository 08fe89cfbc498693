// The fix pipe's instruction as hardware takes it: sizes and pitches, not views. For the library's own sources.
#pragma once

#include <optional>

#include "tilehost/dialects/ascend/fixpipe.hpp"
#include "tilehost/engine/map/op.hpp"

namespace tilehost::ascend {

// The matrices of a row-major copy. Each core also has one as a register.
struct SumsBatch {
  std::int64_t count = 1;
  std::int64_t from_fractals = 0;
  std::int64_t to_elements = 0;
};

struct SumsCopy {
  const char* name;
  void* to = nullptr;
  device::Space space = device::Space::kGlobal;
  numeric::DType to_type = {};
  std::uint32_t from = 0;
  numeric::DType from_type = {};
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t to_pitch;   // Row-major: elements between rows. Otherwise 32-byte blocks between columns of fractals.
  std::int64_t from_rows;  // Rows between columns of fractals.
  SumsBatch batch;
  std::uint64_t mode;  // A QuantMode_t.
  bool relu;
  bool unit_flag = false;
  bool split_channels;  // f32 fractals of 8 columns, not 16.
  bool row_major;
  std::optional<engine::MapOp> atomic = {};
  bool saturates = false;
};

// Copies `count` columns from `first`, a multiple of 32. Per-column parameters count from that column.
void copy_sums(device::Core& core, const SumsCopy& copy, std::int64_t first, std::int64_t count);

}  // namespace tilehost::ascend
