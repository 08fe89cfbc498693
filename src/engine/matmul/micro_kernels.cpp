// The register tiles of a matrix product. One loop serves every format and target; they differ in one dot operation.
// Defining TILEHOST_PORTABLE_MATMUL leaves out everything that is specific to x86 but the flush-to-zero switch.
#include <algorithm>
#include <climits>

#include "tilehost/engine/matmul/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/matmul/micro_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "tilehost/engine/matmul/dots-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::gemm::HWY_NAMESPACE {
namespace {

constexpr int kLanes = static_cast<int>(hn::MaxLanes(Words()));
constexpr int kStripVectors = kStripLines / kLanes;
// With 32 registers a tile is 4 rows by up to 4 strips. With 16 it is 12 vectors of one strip.
constexpr int kTileStrips = kStripVectors == 1 ? kPanelStrips : 1;
constexpr int kTileRows = kStripVectors == 1 ? 4 : 12 / kStripVectors;

// Which operand's NaN an instruction passes on differs between processors.
HWY_NOINLINE void unify_nans(const Panel& panel, int first_row, int rows, int first_strip, int strips) {
  const auto nan = hn::BitCast(Floats(), hn::Set(Words(), 0x7fc00000));
  for (int strip = first_strip; strip < first_strip + strips; ++strip) {
    for (int vector = 0; vector < rows * kStripVectors; ++vector) {
      std::byte* c =
          panel.c[strip] + (first_row + vector / kStripVectors) * panel.c_pitch + vector % kStripVectors * sizeof(Word);
      const auto sums = lanes::load(Floats(), c);
      lanes::store(hn::IfThenElse(hn::IsNaN(sums), nan, sums), Floats(), c);
    }
  }
}

template <typename Dot, int kRows, int kStrips>
HWY_INLINE void multiply_tile(const Panel& panel, int row, int first_strip) {
  using Sum = typename Dot::Sum;
  constexpr int kVectors = kStrips * kStripVectors;
  const hn::Rebind<Sum, Words> d;
  const auto lane_of = [](int vector) { return vector % kStripVectors * kLanes; };

  const unsigned band = static_cast<unsigned>(row) / kStripLines;
  const unsigned line = static_cast<unsigned>(row) % kStripLines;
  const std::uint32_t* offsets = panel.row_offsets[band].words + line;

  const std::int64_t start_pitch = panel.start_pitch;
  const auto start_of = [&](int r, int v) HWY_ATTR {
    return lanes::load(d, panel.start[first_strip + v / kStripVectors] + row * start_pitch + r * start_pitch +
                              lane_of(v) * sizeof(Sum));
  };
  hn::Vec<decltype(d)> sums[kRows][kVectors];
#pragma GCC unroll 8
  for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) {
      sums[r][v] = start_of(r, v);
      if constexpr (Dot::kOffsetsRows) sums[r][v] = hn::Add(sums[r][v], hn::Set(d, offsets[r]));
    }
  }

  for (Lookahead& lookahead : panel.upcoming) lookahead.take_turn();

  const std::int64_t steps = panel.steps;
  const Step* b = panel.b + first_strip * steps;
  const std::uint32_t* a = panel.a[band * steps].words + line;
#pragma GCC unroll 2
  for (const Step* end = b + steps; b != end; ++b, a += kStripLines) {
    Word columns[kVectors];
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v) columns[v] = hn::Load(Words(), b[v / kStripVectors * steps].words + lane_of(v));
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) {
      const Word word = hn::Set(Words(), a[r]);
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v) sums[r][v] = Dot::add(sums[r][v], word, columns[v]);
    }
  }

  const std::int64_t pitch = panel.c_pitch;
#pragma GCC unroll 8
  for (int v = 0; v < kVectors; ++v) {
    std::byte* c = panel.c[first_strip + v / kStripVectors] + row * pitch + lane_of(v) * sizeof(Sum);
#pragma GCC unroll 8
    for (int r = 0; r < kRows; ++r) lanes::store(sums[r][v], d, c + r * pitch);
  }

  if constexpr (hwy::IsFloat<Sum>()) {
    auto numbers = hn::FirstN(d, kLanes);
#pragma GCC unroll 16
    for (int at = 0; at < kRows * kVectors; at += 2) {
      const int next = at + 1 < kRows * kVectors ? at + 1 : at;
      numbers =
          lanes::both_numbers(numbers, sums[at / kVectors][at % kVectors], sums[next / kVectors][next % kVectors]);
    }
    if (!hn::AllTrue(d, numbers)) [[unlikely]]
      unify_nans(panel, row, kRows, first_strip, kStrips);
  }
}

template <typename Dot, int kStrips>
HWY_NOINLINE void multiply_strips(const Panel& panel, int first_strip) {
  // A narrow tile needs more rows to keep the multipliers busy.
  constexpr int kRows = kStrips * kStripVectors * kTileRows <= 8 ? 2 * kTileRows : kTileRows;
  // A tile stays within one strip of A.
  constexpr int kRun = kStripLines % kRows == 0 ? INT_MAX : kStripLines;
  for (int row = 0; row < panel.rows;) {
    const int end = row + std::min(kRun, panel.rows - row);
    for (; row + kRows <= end; row += kRows) multiply_tile<Dot, kRows, kStrips>(panel, row, first_strip);
    if constexpr (kRows > 4) {
      for (; row + 4 <= end; row += 4) multiply_tile<Dot, 4, kStrips>(panel, row, first_strip);
    }
    for (; row < end; ++row) multiply_tile<Dot, 1, kStrips>(panel, row, first_strip);
  }
}

template <typename Dot>
void multiply(const Panel& panel) {
  if constexpr (kTileStrips == kPanelStrips) {
    if (panel.strips == kPanelStrips) return multiply_strips<Dot, kTileStrips>(panel, 0);
    if (panel.strips >= 2) multiply_strips<Dot, kTileStrips / 2>(panel, 0);
    if (panel.strips % 2 == 1) multiply_strips<Dot, 1>(panel, panel.strips - 1);
  } else {
    if constexpr (kStripVectors == 2) {
      // One row of one strip has too few sums to keep the multipliers busy.
      if (panel.rows == 1 && panel.strips == kPanelStrips) return multiply_tile<Dot, 1, kPanelStrips>(panel, 0, 0);
    }
    for (int strip = 0; strip < panel.strips; ++strip) multiply_strips<Dot, 1>(panel, strip);
  }
}

void multiply_flushed(const Panel& panel) {
  const FlushSubnormals flushing;
  multiply<FusedDot>(panel);
}

// Flipping moves each byte of B by the value that the byte 0x80 has for the dot instruction.
template <typename Dot>
void find_row_offsets(Step& offsets, const Step* a, int steps) {
  const hn::RebindToSigned<Words> d;
  for (int lane = 0; lane < kStripLines; lane += kLanes) {
    // Adding each step's products to zero keeps the dot instruction's latency out of the chain.
    auto sum = hn::Zero(d);
#pragma GCC unroll 4
    for (int step = 0; step < steps; ++step) {
      sum = hn::Sub(sum, Dot::add(hn::Zero(d), hn::Load(Words(), a[step].words + lane), hn::Set(Words(), kTopBits)));
    }
    lanes::store(sum, d, offsets.words + lane);
  }
}

}  // namespace

MicroKernel find_micro_kernel(Format format) {
  switch (format) {
    case Format::kF32:
      return {multiply<FusedDot>};
    case Format::kShortF32:
      return {multiply<ExactDot>};
    case Format::kFlushedF32:
      return {multiply_flushed};
    case Format::kI16Pairs:
      return {multiply<I16Dot>};
#if TILEHOST_X86_DOTS && TILEHOST_AVX512
    case Format::kBF16Pairs:
      return {has_bf16_dot() ? multiply<BF16Dot> : nullptr};
#endif
#if TILEHOST_X86_DOTS
    case Format::kSignedByUnsigned:
      return {has_byte_dot() ? multiply<ByteDot<true>> : nullptr, find_row_offsets<ByteDot<true>>};
    case Format::kUnsignedBySigned:
      return {has_byte_dot() ? multiply<ByteDot<false>> : nullptr, find_row_offsets<ByteDot<false>>};
#endif
    default:
      return {};
  }
}

}  // namespace tilehost::engine::gemm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine::gemm {

HWY_EXPORT(find_micro_kernel);

MicroKernel micro_kernel(Format format) { return HWY_DYNAMIC_DISPATCH(find_micro_kernel)(format); }

}  // namespace tilehost::engine::gemm
#endif
