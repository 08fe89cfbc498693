// Copies and fills of contiguous runs.
#include <hwy/cache_control.h>

#include <cstring>

#include "tilehost/engine/move.hpp"
#include "tilehost/engine/move/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tilehost/engine/move/runs.cpp"
#include <hwy/foreach_target.h>

#include "tilehost/engine/move/vectors-inl.hpp"
#include "tilehost/numeric/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::moving::HWY_NAMESPACE {
namespace {

constexpr std::int64_t kLine = 64;

template <std::int64_t Width>
using Bytes = hn::CappedTag<Byte, Width>;

struct Copied {
  const Byte* from;

  Copied(const Byte* first, std::int64_t /*size*/) : from(first) {}
  template <std::int64_t Width>
  HWY_INLINE void put(Byte* to, std::int64_t at) const {
    hn::StoreU(hn::LoadU(Bytes<Width>(), from + at), Bytes<Width>(), to + at);
  }
};

struct Repeated {
  std::uint64_t pattern;

  template <typename Unit>
  static HWY_INLINE std::uint64_t repeat(const Byte* first) {
    Unit unit;
    std::memcpy(&unit, first, sizeof unit);
    return unit * (~std::uint64_t{0} / static_cast<Unit>(~Unit{0}));
  }
  HWY_INLINE Repeated(const Byte* first, std::int64_t size)
      : pattern(size == 4   ? repeat<std::uint32_t>(first)
                : size == 2 ? repeat<std::uint16_t>(first)
                : size == 1 ? repeat<std::uint8_t>(first)
                            : repeat<std::uint64_t>(first)) {}
  template <std::int64_t Width>
  HWY_INLINE void put(Byte* to, std::int64_t at) const {
    if constexpr (Width <= 8) {
      std::memcpy(to + at, &pattern, Width);
    } else {
      const hn::Repartition<std::uint64_t, Bytes<Width>> words;
      hn::StoreU(hn::BitCast(Bytes<Width>(), hn::Set(words, pattern)), Bytes<Width>(), to + at);
    }
  }
};

// Takes the nest by value: the stores could alias a reference.
template <typename Function>
HWY_INLINE void for_each_run(Byte* to, const Byte* from, const Nest nest, const Function& function) {
  for (std::int64_t outer = 0; outer < nest.outer.count; ++outer, to += nest.outer.to, from += nest.outer.from) {
    Byte* run_to = to;
    const Byte* run_from = from;
#pragma GCC unroll 2
    for (std::int64_t left = nest.inner.count; left > 0; --left) {
      function(run_to, run_from);
      run_to += nest.inner.to;
      run_from += nest.inner.from;
    }
  }
}

// Uses the widest stores that fit in a run. The last one may overlap the one before, so there are no tails.
template <typename Source, std::int64_t Width = kVector>
HWY_INLINE void write_runs(Byte* to, const Byte* from, const Nest& nest, std::int64_t size) {
  const std::int64_t last = nest.bytes - Width;
  if constexpr (Width > 1) {
    if (last < 0) return write_runs<Source, Width / 2>(to, from, nest, size);
  }
  if (last == 0 || Width == 1) {
    for_each_run(to, from, nest,
                 [=](Byte* run, const Byte* first) HWY_ATTR { Source(first, size).template put<Width>(run, 0); });
  } else if (Width < kVector || last <= Width) {
    for_each_run(to, from, nest, [=](Byte* run, const Byte* first) HWY_ATTR {
      const Source source(first, size);
      source.template put<Width>(run, 0);
      source.template put<Width>(run, last);
    });
  } else {
    for_each_run(to, from, nest, [=](Byte* run, const Byte* first) HWY_ATTR {
      const Source source(first, size);
      std::int64_t at = 0;
      for (; at + Width <= last; at += 2 * Width) {
        source.template put<Width>(run, at);
        source.template put<Width>(run, at + Width);
      }
      if (at < last) source.template put<Width>(run, at);
      if (at < last + Width) source.template put<Width>(run, last);
    });
  }
}

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
// Between a plain matrix and a fractal, runs are neighbours along one loop in the destination and along the other in
// the source. Taken two by two, every load and store is a whole cache line.
HWY_INLINE bool cross_short_runs(Byte* to, const Byte* from, const Nest& nest) {
  const bool inner_writes = nest.inner.to == kShortRun;
  const Step writing = inner_writes ? nest.inner : nest.outer;
  const Step reading = inner_writes ? nest.outer : nest.inner;
  if (writing.to != kShortRun || reading.from != kShortRun || ((writing.count | reading.count) & 1) != 0) return false;
  const auto cross = [=](Byte* line, const Byte* first) HWY_ATTR {
    const Bytes<kLine> d;
    const auto upper = hn::LoadU(d, first);
    const auto lower = hn::LoadU(d, first + writing.from);
    hn::StoreU(hn::ConcatLowerLower(d, lower, upper), d, line);
    hn::StoreU(hn::ConcatUpperUpper(d, lower, upper), d, line + reading.to);
  };
  // These loops are short, and run faster as they are than unrolled by for_each_run.
  const Step inner = nest.inner;
  const Step outer = nest.outer;
  for (std::int64_t left = outer.count; left > 0; left -= 2, to += 2 * outer.to, from += 2 * outer.from) {
    for (std::int64_t at = 0; at < inner.count; at += 2) cross(to + at * inner.to, from + at * inner.from);
  }
  return true;
}
#endif

void copy_runs(Byte* to, const Byte* from, const Nest& nest) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  if (nest.bytes == kShortRun && cross_short_runs(to, from, nest)) return;
#endif
  write_runs<Copied>(to, from, nest, 0);
}

HWY_INLINE void stream_line(Byte* line, const Byte* first) {
  numeric::HWY_NAMESPACE::stream_vectors(line, first, kLine);
}

// Only whole lines are streamed: a partial one would have to be merged in memory.
HWY_INLINE void stream_run(Byte* run, const Byte* first, std::int64_t bytes) {
  std::int64_t at = HWY_MIN(bytes, -reinterpret_cast<std::intptr_t>(run) & (kLine - 1));
  if (at != 0) std::memcpy(run, first, at);
#pragma GCC unroll 2
  for (; at + kLine <= bytes; at += kLine) stream_line(run + at, first + at);
  if (at != bytes) std::memcpy(run + at, first + at, bytes - at);
}

void stream_runs(Byte* to, const Byte* from, const Nest& nest) {
  // A block's rows are often single lines, which take less time to stream than to look for their ends.
  if (nest.bytes == kLine && (reinterpret_cast<std::intptr_t>(to) | nest.inner.to | nest.outer.to) % kLine == 0) {
    return for_each_run(to, from, nest, [](Byte* line, const Byte* first) HWY_ATTR { stream_line(line, first); });
  }
  for_each_run(to, from, nest,
               [bytes = nest.bytes](Byte* run, const Byte* first) HWY_ATTR { stream_run(run, first, bytes); });
}

// The processor joins a line's pieces, if they come together.
template <std::int64_t Width>
HWY_INLINE void stream_pieces_of(Byte* to, const Byte* from, const Nest& nest) {
  for_each_run(to, from, nest, [](Byte* piece, const Byte* first) HWY_ATTR {
    const Bytes<Width> d;
    for (std::int64_t at = 0; at < Width; at += hn::MaxLanes(d)) hn::Stream(hn::LoadU(d, first + at), d, piece + at);
  });
}

void stream_pieces(Byte* to, const Byte* from, const Nest& nest) {
  nest.bytes == kShortRun ? stream_pieces_of<kShortRun>(to, from, nest)
                          : stream_pieces_of<kShortRun / 2>(to, from, nest);
}

template <Stores kStores>
HWY_FLATTEN void copy_one_run(std::byte* to, const std::byte* from, std::int64_t count) {
  auto* const run = reinterpret_cast<Byte*>(to);
  const auto* const first = reinterpret_cast<const Byte*>(from);
  if (count <= 0) return;
  // Most tiles are whole groups of lines, and need no tails.
  constexpr std::int64_t kGroup = 4 * kLine;
  if (count % kGroup == 0 && reinterpret_cast<std::uintptr_t>(to) % kLine == 0) {
    const Bytes<kVector> d;
    for (std::int64_t at = 0; at < count; at += kGroup) {
#pragma GCC unroll 16
      for (std::int64_t part = 0; part < kGroup; part += kVector) {
        const auto bytes = hn::LoadU(d, first + at + part);
        kStores == Stores::kStreaming ? hn::Stream(bytes, d, run + at + part) : hn::Store(bytes, d, run + at + part);
      }
    }
    return;
  }
  kStores == Stores::kStreaming ? stream_run(run, first, count)
                                : write_runs<Copied>(run, first, {count, {1, 0, 0}, {1, 0, 0}}, 0);
}

ByteCopier find_copier(Stores stores) {
  return stores == Stores::kStreaming ? copy_one_run<Stores::kStreaming> : copy_one_run<Stores::kCached>;
}

void spread(Byte* to, const Byte* from, const Nest& nest) {
  write_runs<Repeated>(to, from, {nest.bytes * nest.inner.count, nest.outer, {1, 0, 0}}, nest.bytes);
}

}  // namespace
}  // namespace tilehost::engine::moving::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tilehost::engine {
namespace moving {

HWY_EXPORT(copy_runs);
HWY_EXPORT(stream_runs);
HWY_EXPORT(stream_pieces);
HWY_EXPORT(spread);
HWY_EXPORT(find_copier);

void copy_runs(Byte* to, const Byte* from, const Nest& nest) { HWY_DYNAMIC_DISPATCH(copy_runs)(to, from, nest); }
void stream_runs(Byte* to, const Byte* from, const Nest& nest) { HWY_DYNAMIC_DISPATCH(stream_runs)(to, from, nest); }
void stream_pieces(Byte* to, const Byte* from, const Nest& nest) {
  HWY_DYNAMIC_DISPATCH(stream_pieces)(to, from, nest);
}
void spread(Byte* to, const Byte* from, const Nest& nest) { HWY_DYNAMIC_DISPATCH(spread)(to, from, nest); }

ByteCopier copier(Stores stores) { return HWY_DYNAMIC_DISPATCH(find_copier)(stores); }

}  // namespace moving

ByteCopier byte_copier(Stores stores) { return moving::copier(stores); }

void stream_fence() { hwy::FlushStream(); }

}  // namespace tilehost::engine
#endif
