// Copies that reorder elements within vectors: transposes, and interleaving as their narrow case.
#include <bit>

#include "tilehost/engine/move/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/move/turn.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::moving::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// Shuffles are cheapest within 16-byte blocks, so a transpose is done on squares of that width.
constexpr std::int64_t kBlock = 16;
constexpr std::int64_t kBlocks = HWY_MIN(HWY_MAX_BYTES, 64) / kBlock;

template <typename T>
constexpr std::int64_t kSize = sizeof(T);

template <typename D>
HWY_INLINE hn::Vec<D> load(D d, const Byte* from) {
  return hn::LoadU(d, reinterpret_cast<const hn::TFromD<D>*>(from));
}

template <typename D>
HWY_INLINE void store(hn::Vec<D> vector, D d, Byte* to) {
  hn::StoreU(vector, d, reinterpret_cast<hn::TFromD<D>*>(to));
}

// A vector of blocks that lie `pitch` apart.
template <typename T, std::int64_t Blocks>
HWY_INLINE auto load_blocks(const Byte* from, std::int64_t pitch) {
  const hn::CappedTag<T, Blocks * kBlock / sizeof(T)> d;
  if constexpr (Blocks == 1) {
    return load(d, from);
  } else {
    return hn::Combine(d, load_blocks<T, Blocks / 2>(from + Blocks / 2 * pitch, pitch),
                       load_blocks<T, Blocks / 2>(from, pitch));
  }
}

// Transposes `Blocks` squares that are stacked in the source, and so side by side in the destination.
template <typename T, std::int64_t Blocks>
HWY_INLINE void turn_squares(Byte* to, std::int64_t to_pitch, const Byte* from, std::int64_t from_pitch) {
  constexpr int kSide = kBlock / sizeof(T);
  constexpr int kRounds = std::countr_zero(unsigned{kSide});
  const hn::CappedTag<T, Blocks * kSide> d;
  hn::Vec<decltype(d)> rows[kSide];
#pragma GCC unroll 16
  for (int row = 0; row < kSide; ++row) rows[row] = load_blocks<T, Blocks>(from + row * from_pitch, kSide * from_pitch);
    // Each round swaps one bit of the row number with the column number, and after all of them the two are exchanged.
#pragma GCC unroll 4
  for (int round = 1; round <= kRounds; ++round) {
    const int partner = kSide >> round;
#pragma GCC unroll 16
    for (int row = 0; row < kSide; ++row) {
      if ((row & partner) != 0) continue;
      const auto lower = hn::InterleaveLower(d, rows[row], rows[row + partner]);
      rows[row + partner] = hn::InterleaveUpper(d, rows[row], rows[row + partner]);
      rows[row] = lower;
    }
  }
#pragma GCC unroll 16
  for (int row = 0; row < kSide; ++row) store(rows[row], d, to + row * to_pitch);
}

// A ragged edge is covered by a last tile that overlaps its neighbour.
template <typename T, std::int64_t Blocks>
HWY_NOINLINE void turn_tiles(Byte* to, const Byte* from, const Nest nest, const Step batch) {
  constexpr std::int64_t kWidth = kBlock / sizeof(T);
  constexpr std::int64_t kHeight = Blocks * kWidth;
  if constexpr (Blocks > 1) {
    if (nest.inner.count < kHeight) return turn_tiles<T, Blocks / 2>(to, from, nest, batch);
  }
  for (std::int64_t left = batch.count; left > 0; --left, to += batch.to, from += batch.from) {
    for (std::int64_t next_row = 0; next_row < nest.inner.count; next_row += kHeight) {
      const std::int64_t row = HWY_MIN(next_row, nest.inner.count - kHeight);
      for (std::int64_t next_column = 0; next_column < nest.outer.count; next_column += kWidth) {
        const std::int64_t column = HWY_MIN(next_column, nest.outer.count - kWidth);
        turn_squares<T, Blocks>(to + column * nest.outer.to + row * kSize<T>, nest.outer.to,
                                from + row * nest.inner.from + column * kSize<T>, nest.inner.from);
      }
    }
  }
}

// Runs `vector(to, from)` over whole vectors of `along`, and copies what is left unit by unit. `along` is contiguous on
// one side and takes every Ways-th unit of the other; `across` is the other loop.
template <typename T, typename Function>
HWY_INLINE void by_vectors(Byte* to, const Byte* from, const Step along, std::int64_t usable, const Step across,
                           const Step batch, const Function& vector) {
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(hn::ScalableTag<T>()));
  const std::int64_t whole = usable / lanes * lanes;
  for (std::int64_t left = batch.count; left > 0; --left, to += batch.to, from += batch.from) {
    for (std::int64_t at = 0; at < whole; at += lanes) vector(to + at * along.to, from + at * along.from);
    if (whole == along.count) continue;
    const Nest rest = {kSize<T>, {along.count - whole, along.to, along.from}, across};
    moving::copy_runs(to + whole * along.to, from + whole * along.from, rest);
  }
}

// `Ways` source rows become one run.
template <typename T, int Ways>
void zip(Byte* to, const Byte* from, const Nest& nest, const Step& batch) {
  by_vectors<T>(to, from, nest.outer, nest.outer.count, nest.inner, batch,
                [pitch = nest.inner.from](Byte* run, const Byte* row) {
                  const hn::ScalableTag<T> d;
                  T* const out = reinterpret_cast<T*>(run);
                  if constexpr (Ways == 2) {
                    hn::StoreInterleaved2(load(d, row), load(d, row + pitch), d, out);
                  } else {
                    hn::StoreInterleaved4(load(d, row), load(d, row + pitch), load(d, row + 2 * pitch),
                                          load(d, row + 3 * pitch), d, out);
                  }
                });
}

// Every `Ways`th unit of `Ways` vectors, starting at unit `Phase`.
template <int Ways, int Phase, typename D>
HWY_INLINE hn::Vec<D> load_phase(D d, const Byte* from) {
  if constexpr (Ways == 1) {
    return load(d, from);
  } else {
    constexpr int kHalf = Ways / 2;
    const auto lower = load_phase<kHalf, Phase % kHalf>(d, from);
    const auto upper = load_phase<kHalf, Phase % kHalf>(d, from + kHalf * hn::Lanes(d) * sizeof(hn::TFromD<D>));
    return Phase < kHalf ? hn::ConcatEven(d, upper, lower) : hn::ConcatOdd(d, upper, lower);
  }
}

// One source run becomes `Ways` rows.
template <typename T, int Ways>
void unzip(Byte* to, const Byte* from, const Nest& nest, const Step& batch) {
  by_vectors<T>(to, from, nest.inner, nest.inner.count, nest.outer, batch,
                [pitch = nest.outer.to](Byte* HWY_RESTRICT row, const Byte* HWY_RESTRICT run) {
                  const hn::ScalableTag<T> d;
                  store(load_phase<Ways, 0>(d, run), d, row);
                  store(load_phase<Ways, 1>(d, run), d, row + pitch);
                  if constexpr (Ways == 4) {
                    store(load_phase<Ways, 2>(d, run), d, row + 2 * pitch);
                    store(load_phase<Ways, 3>(d, run), d, row + 3 * pitch);
                  }
                });
}

template <typename T, int Ways>
void thin_by(Byte* to, const Byte* from, const Nest& nest) {
  // A vector reads the gap after its last unit, and the row's last unit has none.
  by_vectors<T>(to, from, nest.inner, nest.inner.count - 1, {1, 0, 0}, nest.outer, [](Byte* row, const Byte* run) {
    const hn::ScalableTag<T> d;
    store(load_phase<Ways, 0>(d, run), d, row);
  });
}

template <typename T>
void turn_as(Byte* to, const Byte* from, const Nest& nest, const Step& batch) {
  if (nest.outer.to == nest.inner.count * kSize<T>) {
    if (nest.inner.count == 2) return zip<T, 2>(to, from, nest, batch);
    if (nest.inner.count == 4 && sizeof(T) < 4) return zip<T, 4>(to, from, nest, batch);
  }
  if (nest.inner.from == nest.outer.count * kSize<T>) {
    if (nest.outer.count == 2) return unzip<T, 2>(to, from, nest, batch);
    if (nest.outer.count == 4 && sizeof(T) < 4) return unzip<T, 4>(to, from, nest, batch);
  }
  if (HWY_MIN(nest.inner.count, nest.outer.count) * kSize<T> >= kBlock) {
    return turn_tiles<T, kBlocks>(to, from, nest, batch);
  }
  const Nest units = nest.inner.count < nest.outer.count ? Nest{nest.bytes, nest.outer, nest.inner} : nest;
  for (std::int64_t at = 0; at < batch.count; ++at)
    moving::copy_runs(to + at * batch.to, from + at * batch.from, units);
}

template <typename Function>
HWY_INLINE void with_unit(std::int64_t bytes, const Function& function) {
  switch (bytes) {
    case 1:
      return function(std::uint8_t{});
    case 2:
      return function(std::uint16_t{});
    case 4:
      return function(std::uint32_t{});
    default:
      return function(std::uint64_t{});
  }
}

void turn(Byte* to, const Byte* from, const Nest& nest, const Step& batch) {
  with_unit(nest.bytes, [&](auto unit) { turn_as<decltype(unit)>(to, from, nest, batch); });
}

void thin(Byte* to, const Byte* from, const Nest& nest) {
  with_unit(nest.bytes, [&](auto unit) {
    using T = decltype(unit);
    nest.inner.from == 2 * nest.bytes ? thin_by<T, 2>(to, from, nest) : thin_by<T, 4>(to, from, nest);
  });
}

}  // namespace
}  // namespace tilehost::engine::moving::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine::moving {

HWY_EXPORT(turn);
HWY_EXPORT(thin);

void turn(Byte* to, const Byte* from, const Nest& nest, const Step& batch) {
  HWY_DYNAMIC_DISPATCH(turn)(to, from, nest, batch);
}
void thin(Byte* to, const Byte* from, const Nest& nest) { HWY_DYNAMIC_DISPATCH(thin)(to, from, nest); }

}  // namespace tilehost::engine::moving
#endif
