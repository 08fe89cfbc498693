// Transposes in registers.
#include "tilehost/engine/move/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/move/turn.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/move/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::moving::HWY_NAMESPACE {
namespace {

// What a transpose reads: the source as it is, or one row of each transposed 2 x 2 square of 4-bit values.
struct Plain {
  template <typename Load>
  HWY_INLINE auto operator()(const Byte* from, const Load& read) const {
    return read(from);
  }
};

template <bool High>
struct Nibbles {
  std::int64_t second_row;

  template <typename Load>
  HWY_INLINE auto operator()(const Byte* from, const Load& read) const {
    const hn::DFromV<decltype(read(from))> d;
    const hn::Repartition<std::uint16_t, decltype(d)> wide;
    const auto first = hn::BitCast(wide, read(from));
    const auto second = hn::BitCast(wide, read(from + second_row));
    const auto low = High ? hn::ShiftRight<4>(first) : first;
    const auto high = High ? second : hn::ShiftLeft<4>(second);
    return hn::BitCast(d, hn::Xor(high, hn::And(hn::Xor(low, high), hn::Set(wide, 0x0F0F))));
  }
};

// Loads the rows of a few squares, and transposes each.
template <typename T, std::int64_t Pieces, std::int64_t Width, typename Source, typename Vector, int Side>
HWY_INLINE void load_turned(Vector (&rows)[Side], const Byte* from, std::int64_t pitch, const Source source) {
  const auto read = [pitch](const Byte* row) HWY_ATTR { return load_pieces<T, Pieces, Width>(row, Side * pitch); };
#pragma GCC unroll 16
  for (int row = 0; row < Side; ++row) rows[row] = source(from + row * pitch, read);
  turn_squares(rows);
}

// Tiles of `Blocks` squares that are stacked in the source, and so side by side in the destination. A ragged edge is
// covered by a last tile that overlaps its neighbour.
template <typename T, std::int64_t Blocks, typename Source>
HWY_NOINLINE void turn_tiles(Byte* to, const Byte* from, const Nest nest, const Step batch, const Source source) {
  constexpr std::int64_t kSide = kBlock / sizeof(T);
  constexpr std::int64_t kHeight = Blocks * kSide;
  if constexpr (Blocks > 1) {
    if (nest.inner.count < kHeight) return turn_tiles<T, Blocks / 2>(to, from, nest, batch, source);
  }
  const Tag<T, Blocks * kBlock> d;
  for (std::int64_t left = batch.count; left > 0; --left, to += batch.to, from += batch.from) {
    for (std::int64_t next_row = 0; next_row < nest.inner.count; next_row += kHeight) {
      const std::int64_t row = HWY_MIN(next_row, nest.inner.count - kHeight);
      for (std::int64_t next_column = 0; next_column < nest.outer.count; next_column += kSide) {
        const std::int64_t column = HWY_MIN(next_column, nest.outer.count - kSide);
        hn::Vec<decltype(d)> turned[kSide];
        load_turned<T, Blocks, kBlock>(turned, from + row * nest.inner.from + column * kSize<T>, nest.inner.from,
                                       source);
        Byte* const first = to + column * nest.outer.to + row * kSize<T>;
#pragma GCC unroll 16
        for (int line = 0; line < kSide; ++line) store(turned[line], d, first + line * nest.outer.to);
      }
    }
  }
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
// Squares whose rows are short runs, `pitch` apart on both sides: from one fractal order to the other.
template <typename T>
HWY_INLINE bool are_fractals(const Nest& nest, std::int64_t pitch) {
  return nest.inner.from == pitch && nest.outer.to == pitch && nest.inner.count * kSize<T> == kShortRun &&
         nest.outer.count == nest.inner.count;
}

// Two turned rows side by side. Their even blocks belong to the upper half of the result, and the odd ones to the
// lower.
template <typename Vector>
HWY_INLINE void store_halves(Vector first, Vector second, Byte* upper, Byte* lower) {
  const hn::DFromV<Vector> d;
  store(Vector{_mm512_shuffle_i64x2(first.raw, second.raw, 0x88)}, d, upper);
  store(Vector{_mm512_shuffle_i64x2(first.raw, second.raw, 0xDD)}, d, lower);
}

template <typename T>
HWY_NOINLINE void turn_fractals(Byte* to, const Byte* from, const Step batch) {
  constexpr int kSide = kBlock / sizeof(T);
  for (std::int64_t left = batch.count; left > 0; --left, to += batch.to, from += batch.from) {
    hn::Vec<Tag<T, 2 * kShortRun>> turned[kSide];
    load_turned<T, 2, kShortRun>(turned, from, kShortRun, Plain());
#pragma GCC unroll 8
    for (int line = 0; line < kSide; line += 2) {
      store_halves(turned[line], turned[line + 1], to + line * kShortRun, to + (kSide + line) * kShortRun);
    }
  }
}

// The two rows of each 2 x 2 square are neighbours, and so fill a vector.
HWY_NOINLINE void turn_nibble_fractals(Byte* to, const Byte* from, const Step batch) {
  constexpr std::int64_t kPitch = 2 * kShortRun;
  for (std::int64_t left = batch.count; left > 0; --left, to += batch.to, from += batch.from) {
    hn::Vec<Tag<Byte, kPitch>> low[kBlock];
    hn::Vec<Tag<Byte, kPitch>> high[kBlock];
    load_turned<Byte, 2, kShortRun>(low, from, kPitch, Nibbles<false>{kShortRun});
    load_turned<Byte, 2, kShortRun>(high, from, kPitch, Nibbles<true>{kShortRun});
#pragma GCC unroll 16
    for (int line = 0; line < kBlock; ++line) {
      // A square is so many steps that the processor cannot reach the next one's loads by itself.
      __builtin_prefetch(from + batch.from + line * kPitch);
      __builtin_prefetch(from + batch.from + (kBlock + line) * kPitch);
      __builtin_prefetch(to + batch.to + line * kPitch, 1);
      __builtin_prefetch(to + batch.to + (kBlock + line) * kPitch, 1);
      store_halves(low[line], high[line], to + line * kPitch, to + (kBlock + line) * kPitch);
    }
  }
}
#endif

void turn(Byte* to, const Byte* from, const Nest& nest, const Step& batch) {
  with_unit(nest.bytes, [&](auto unit) HWY_ATTR {
    using T = decltype(unit);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
    if (are_fractals<T>(nest, kShortRun)) return turn_fractals<T>(to, from, batch);
#endif
    turn_tiles<T, kVector / kBlock>(to, from, nest, batch, Plain());
  });
}

void turn_nibbles(Byte* to, const Byte* from, const Nest& nest, const Step& batch, const Step& pair) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  if (pair.to == kShortRun && pair.from == kShortRun && are_fractals<Byte>(nest, 2 * kShortRun)) {
    return turn_nibble_fractals(to, from, batch);
  }
#endif
  turn_tiles<Byte, kVector / kBlock>(to, from, nest, batch, Nibbles<false>{pair.from});
  turn_tiles<Byte, kVector / kBlock>(to + pair.to, from, nest, batch, Nibbles<true>{pair.from});
}

}  // namespace
}  // namespace tilehost::engine::moving::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine::moving {

HWY_EXPORT(turn);
HWY_EXPORT(turn_nibbles);

void turn(Byte* to, const Byte* from, const Nest& nest, const Step& batch) {
  HWY_DYNAMIC_DISPATCH(turn)(to, from, nest, batch);
}
void turn_nibbles(Byte* to, const Byte* from, const Nest& nest, const Step& batch, const Step& pair) {
  HWY_DYNAMIC_DISPATCH(turn_nibbles)(to, from, nest, batch, pair);
}

}  // namespace tilehost::engine::moving
#endif
