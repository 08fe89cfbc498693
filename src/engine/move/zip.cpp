// Copies that take or place every nth unit, where n units do not fill a block.
#include <cstring>

#include "tilehost/engine/move/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/move/zip.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/move/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::moving::HWY_NAMESPACE {
namespace {

// Runs `vector(d, to, from)` over the first `usable` steps of `along`, and copies the rest unit by unit. `along` is
// contiguous on one side, and `across` is the other loop. The last vector may overlap the one before.
template <typename T, std::int64_t Width = kVector, typename Function>
HWY_INLINE void by_vectors(Byte* to, const Byte* from, const Step along, std::int64_t usable, const Step across,
                           const Step batch, const Function& vector) {
  constexpr std::int64_t kLanes = Width / sizeof(T);
  if constexpr (Width > kBlock) {
    if (usable < kLanes) return by_vectors<T, Width / 2>(to, from, along, usable, across, batch, vector);
  }
  if (usable < kLanes) usable = 0;
  for (std::int64_t left = batch.count; left > 0; --left, to += batch.to, from += batch.from) {
    for (std::int64_t next = 0; next < usable; next += kLanes) {
      const std::int64_t at = HWY_MIN(next, usable - kLanes);
      vector(Tag<T, Width>(), to + at * along.to, from + at * along.from);
    }
    if (usable == along.count) continue;
    const Nest rest = {kSize<T>, {along.count - usable, along.to, along.from}, across};
    moving::copy_runs(to + usable * along.to, from + usable * along.from, rest);
  }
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

template <typename T, int Ways>
void zip_by(Byte* to, const Byte* from, const Nest& nest, const Step& batch) {
  const auto join = [pitch = nest.inner.from](auto d, Byte* run, const Byte* row) HWY_ATTR {
    T* const out = reinterpret_cast<T*>(run);
    if constexpr (Ways == 2) {
      hn::StoreInterleaved2(load(d, row), load(d, row + pitch), d, out);
    } else if constexpr (Ways == 3) {
      hn::StoreInterleaved3(load(d, row), load(d, row + pitch), load(d, row + 2 * pitch), d, out);
    } else {
      hn::StoreInterleaved4(load(d, row), load(d, row + pitch), load(d, row + 2 * pitch), load(d, row + 3 * pitch), d,
                            out);
    }
  };
  by_vectors<T>(to, from, nest.outer, nest.outer.count, nest.inner, batch, join);
}

template <typename T, int Ways>
void unzip_by(Byte* to, const Byte* from, const Nest& nest, const Step& batch) {
  const auto split = [pitch = nest.outer.to](auto d, Byte* row, const Byte* run) HWY_ATTR {
    const auto first = load_phase<Ways, 0>(d, run);
    const auto second = load_phase<Ways, 1>(d, run);
    if constexpr (Ways == 4) {
      const auto third = load_phase<Ways, 2>(d, run);
      store(load_phase<Ways, 3>(d, run), d, row + 3 * pitch);
      store(third, d, row + 2 * pitch);
    }
    store(first, d, row);
    store(second, d, row + pitch);
  };
  by_vectors<T>(to, from, nest.inner, nest.inner.count, nest.outer, batch, split);
}

template <typename T>
void unzip_by_three(Byte* to, const Byte* from, const Nest& nest, const Step& batch) {
  const auto split = [pitch = nest.outer.to](auto d, Byte* row, const Byte* run) HWY_ATTR {
    hn::Vec<decltype(d)> first, second, third;
    hn::LoadInterleaved3(d, reinterpret_cast<const T*>(run), first, second, third);
    store(first, d, row);
    store(second, d, row + pitch);
    store(third, d, row + 2 * pitch);
  };
  by_vectors<T>(to, from, nest.inner, nest.inner.count, nest.outer, batch, split);
}

// How many steps of `along` have a whole block before the run ends. Each has `ways` units.
template <typename T>
HWY_INLINE std::int64_t with_room_for_block(const Step& along, std::int64_t ways) {
  return along.count - (kBlock - 1) / (ways * kSize<T>);
}

template <typename T>
constexpr int kSide = kBlock / sizeof(T);

// These two transpose squares of which only some rows are wanted. A block covers a step's units and some of the next.
template <typename T>
void zip_by_many(Byte* to, const Byte* from, const Nest& nest, const Step& batch) {
  const auto join = [across = nest.inner, step = nest.outer.to](auto d, Byte* run, const Byte* row) HWY_ATTR {
    hn::Vec<decltype(d)> rows[kSide<T>];
#pragma GCC unroll 16
    for (int way = 0; way < kSide<T>; ++way) rows[way] = load(d, row + HWY_MIN(way, across.count - 1) * across.from);
    turn_squares(rows);
    HWY_ALIGN Byte turned[kSide<T>][kVector];
#pragma GCC unroll 16
    for (int line = 0; line < kSide<T>; ++line) store(rows[line], d, turned[line]);
    for (std::size_t at = 0; at < hn::Lanes(d) * sizeof(T); at += kBlock) {
#pragma GCC unroll 16
      for (int line = 0; line < kSide<T>; ++line, run += step) std::memcpy(run, turned[line] + at, kBlock);
    }
  };
  by_vectors<T>(to, from, nest.outer, with_room_for_block<T>(nest.outer, nest.inner.count), nest.inner, batch, join);
}

template <typename T>
void unzip_by_many(Byte* to, const Byte* from, const Nest& nest, const Step& batch) {
  const auto split = [across = nest.outer, step = nest.inner.from](auto d, Byte* row, const Byte* run) HWY_ATTR {
    hn::Vec<decltype(d)> rows[kSide<T>];
    constexpr std::int64_t kSquares = hn::MaxLanes(decltype(d)()) / kSide<T>;
#pragma GCC unroll 16
    for (int line = 0; line < kSide<T>; ++line)
      rows[line] = load_pieces<T, kSquares, kBlock>(run + line * step, kSide<T> * step);
    turn_squares(rows);
#pragma GCC unroll 16
    for (int way = 0; way < kSide<T>; ++way) {
      if (way < across.count) store(rows[way], d, row + way * across.to);
    }
  };
  by_vectors<T>(to, from, nest.inner, with_room_for_block<T>(nest.inner, nest.outer.count), nest.outer, batch, split);
}

template <typename T, int Ways>
void thin_by(Byte* to, const Byte* from, const Nest& nest) {
  // A vector reads the gap after its last unit, and the row's last unit has none.
  by_vectors<T>(to, from, nest.inner, nest.inner.count - 1, {1, 0, 0}, nest.outer,
                [](auto d, Byte* row, const Byte* run) HWY_ATTR { store(load_phase<Ways, 0>(d, run), d, row); });
}

// Four units of 4 or 8 bytes fill a block, and so go to `turn`.
template <typename T>
constexpr int kMostWays = sizeof(T) < 4 ? 4 : 2;

void zip(Byte* to, const Byte* from, const Nest& nest, const Step& batch) {
  if (nest.inner.count > 4)
    return (nest.bytes == 1 ? zip_by_many<std::uint8_t> : zip_by_many<std::uint16_t>)(to, from, nest, batch);
  with_unit(nest.bytes, [&](auto unit) HWY_ATTR {
    using T = decltype(unit);
    if (nest.inner.count == 3) return zip_by<T, 3>(to, from, nest, batch);
    (nest.inner.count == 2 ? zip_by<T, 2> : zip_by<T, kMostWays<T>>)(to, from, nest, batch);
  });
}

void unzip(Byte* to, const Byte* from, const Nest& nest, const Step& batch) {
  if (nest.outer.count > 4)
    return (nest.bytes == 1 ? unzip_by_many<std::uint8_t> : unzip_by_many<std::uint16_t>)(to, from, nest, batch);
  with_unit(nest.bytes, [&](auto unit) HWY_ATTR {
    using T = decltype(unit);
    if (nest.outer.count == 3) return unzip_by_three<T>(to, from, nest, batch);
    (nest.outer.count == 2 ? unzip_by<T, 2> : unzip_by<T, kMostWays<T>>)(to, from, nest, batch);
  });
}

void thin(Byte* to, const Byte* from, const Nest& nest) {
  with_unit(nest.bytes, [&](auto unit) HWY_ATTR {
    using T = decltype(unit);
    (nest.inner.from == 2 * nest.bytes ? thin_by<T, 2> : thin_by<T, 4>)(to, from, nest);
  });
}

}  // namespace
}  // namespace tilehost::engine::moving::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine::moving {

HWY_EXPORT(zip);
HWY_EXPORT(unzip);
HWY_EXPORT(thin);

void zip(Byte* to, const Byte* from, const Nest& nest, const Step& batch) {
  HWY_DYNAMIC_DISPATCH(zip)(to, from, nest, batch);
}
void unzip(Byte* to, const Byte* from, const Nest& nest, const Step& batch) {
  HWY_DYNAMIC_DISPATCH(unzip)(to, from, nest, batch);
}
void thin(Byte* to, const Byte* from, const Nest& nest) { HWY_DYNAMIC_DISPATCH(thin)(to, from, nest); }

}  // namespace tilehost::engine::moving
#endif
