// The loop over rows of spaced blocks, and how views become such rows.
#if defined(TILEHOST_ENGINE_MAP_BLOCKS_INL_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_MAP_BLOCKS_INL_HPP
#undef TILEHOST_ENGINE_MAP_BLOCKS_INL_HPP
#else
#define TILEHOST_ENGINE_MAP_BLOCKS_INL_HPP
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <utility>

#include "tilehost/engine/map/blocks.hpp"
#include "tilehost/engine/map/pattern-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::HWY_NAMESPACE {

// Describes views, the output first. False unless each is a matrix of whole blocks or, as an input, one
// scalar, which is spread into its entry of `scalars`.
template <std::size_t kViews>
HWY_INLINE bool as_blocks(const View* const (&views)[kViews], Pattern (&scalars)[kViews], Blocks& job) {
  const View& out = *views[0];
  if (out.rank != 2) return false;
  job.rows = out.axes[0].extent;
  job.length = out.axes[1].extent;
  if (job.length <= 0 || job.length > kMaskLanes || job.rows <= 0) return false;
  job.lanes = leading_lanes(job.length);
  if (out.masked) job.lanes = {job.lanes.low & out.mask.low, job.lanes.high & out.mask.high};
#pragma GCC unroll 4
  for (std::size_t index = 0; index < kViews; ++index) {
    const View& view = *views[index];
    const std::int64_t size = view.element_size();
    const Axis& rows = view.axes[0];
    const Axis& lanes = view.axes[1];
    if (rows.tile != 0) return false;
    if (lanes.stride == size && (lanes.tile == 0 || lanes.tile * size == kBlockBytes)) {
      job.planes[index] = {view.base, rows.stride, lanes.tile == 0 ? kBlockBytes : lanes.tile_stride};
    } else if (index > 0 && (rows.stride | lanes.stride | lanes.tile) == 0) {
      spread(&scalars[index], 1, view.base, 0, size);
      job.planes[index] = {scalars[index].bytes, 0, 0};
    } else {
      return false;
    }
  }
  return true;
}

// Whether every row of a matrix would cost the row kernels a mask, or a wait for the row before.
HWY_INLINE bool has_awkward_rows(const View& out) {
  const std::int64_t length = out.axes[1].extent;
  constexpr std::int64_t kLanes = Elements<float>::kLanes;
  return out.masked || (TILEHOST_AVX2 && length > kLanes && (length % kLanes != 0 || out.axes[0].stride == 0));
}

// The row kernels have no plan, and lowering a few rows for them takes longer than their quicker loop saves.
HWY_INLINE bool has_few_rows(const View& out) {
  return out.rank == 2 && out.axes[0].extent <= 8 && out.axes[0].stride != 0;
}

// The block kernel takes spaced blocks, and awkward rows where it may go down the columns: no lane then reads another's
// result. With `any_rows`, they need not be awkward.
template <std::size_t kViews>
HWY_INLINE bool suit_blocks(const View* const (&views)[kViews], bool any_rows = false) {
  const View& out = *views[0];
  if (out.rank != 2) return false;
  const std::int64_t pitch = out.axes[0].stride;
  bool spaced = false;
  bool awkward =
      (any_rows || has_awkward_rows(out)) &&
      (pitch == 0 ? kViews == 3 && (out.masked || out.element_size() == 4) && views[kViews - 1]->base == out.base
                  : pitch >= out.axes[1].extent * out.element_size());
#pragma GCC unroll 4
  for (const View* view : views) {
    // The row kernels take a repeated block too, and bf16 in pairs of vectors.
    const bool suits_rows = out.type == DType::kBF16 && view->axes[1].tile_stride == 0 && out.axes[1].extent >= 64;
    spaced |= has_spaced_blocks(*view) && !suits_rows;
    awkward &= view->base != out.base || view->axes[0].stride == pitch;
  }
  return spaced || awkward;
}

// Some of a vector's lanes. Where a masked move is slow, and all the lanes are the view's, whole moves stand in.
struct SomeLanes {
  std::uint64_t bits;
  bool are_within;
};

// Some lanes of a vector that lies within the view, as a mask of the elements that E stores.
template <typename E>
struct MaskedLanes {
  decltype(mask_of(typename E::StoredD(), 0)) mask;
};

// Loads and stores of a vector that may be wider than a block, and then has its upper half `apart` bytes on.
template <typename E>
struct SpacedElements {
  using V = typename E::V;
  using Half = hn::Half<typename E::D>;
  using Lane = hn::TFromV<V>;
  static constexpr std::int64_t kStep = E::kLanes * E::kSize;

  // With one more argument, only the lanes whose bits are set.
  template <typename... Lanes>
  static HWY_INLINE V load(const std::byte* from, std::int64_t apart, Lanes... lanes) {
    if constexpr (kStep <= kBlockBytes) {
      return E::load(from, lanes...);
    } else {
      return hn::Combine(typename E::D(), load_half(from + apart, lanes >> E::kLanes / 2 ...),
                         load_half(from, lanes...));
    }
  }

  template <typename... Lanes>
  static HWY_INLINE void store(V v, std::byte* to, std::int64_t apart, Lanes... lanes) {
    if constexpr (kStep <= kBlockBytes) {
      E::store(v, to, lanes...);
    } else {
      store_half(hn::LowerHalf(Half(), v), to, lanes...);
      store_half(hn::UpperHalf(Half(), v), to + apart, lanes >> E::kLanes / 2 ...);
    }
  }

  static HWY_INLINE V load(const std::byte* from, std::int64_t apart, SomeLanes lanes) {
    return !TILEHOST_AVX512 && lanes.are_within ? load(from, apart) : load(from, apart, lanes.bits);
  }

  static HWY_INLINE void store(V v, std::byte* to, std::int64_t apart, SomeLanes lanes) {
    if constexpr (!TILEHOST_AVX512) {
      if (lanes.are_within) return store(v, to, apart, MaskedLanes<E>{mask_of(typename E::StoredD(), lanes.bits)});
    }
    store(v, to, apart, lanes.bits);
  }

  template <typename Out>
  static HWY_INLINE V load(const std::byte* from, std::int64_t apart, MaskedLanes<Out> /*lanes*/) {
    return load(from, apart);
  }

  // For a vector that is no wider than a block.
  static HWY_INLINE void store(V v, std::byte* to, std::int64_t /*apart*/, MaskedLanes<E> lanes) {
    const typename E::StoredD d;
    auto* const stored = reinterpret_cast<typename E::Stored*>(to);
    hn::StoreU(hn::IfThenElse(lanes.mask, E::narrow(v), hn::LoadU(d, stored)), d, stored);
  }

  static HWY_INLINE auto load_half(const std::byte* from) {
    return hn::LoadU(Half(), reinterpret_cast<const Lane*>(from));
  }
  static HWY_INLINE auto load_half(const std::byte* from, std::uint64_t lanes) {
    return hn::MaskedLoad(mask_of(Half(), lanes), Half(), reinterpret_cast<const Lane*>(from));
  }
  static HWY_INLINE void store_half(hn::Vec<Half> v, std::byte* to) {
    hn::StoreU(v, Half(), reinterpret_cast<Lane*>(to));
  }
  static HWY_INLINE void store_half(hn::Vec<Half> v, std::byte* to, std::uint64_t lanes) {
    hn::BlendedStore(v, mask_of(Half(), lanes), Half(), reinterpret_cast<Lane*>(to));
  }
};

// How a column's last input is read.
enum class LastInput : std::uint8_t {
  kEachRow,
  kOnce,     // Every row has the same.
  kFedBack,  // It is the output, which stays in one place.
};

// One vector of each row. `lanes`, if given, says which take part.
template <typename E, typename In, LastInput kHow, typename Function, std::size_t... kInput, typename... Lanes>
HWY_INLINE void map_column(const Blocks& job, std::index_sequence<kInput...> /*inputs*/, std::int64_t row,
                           std::int64_t end, std::int64_t first, const Function& compute, Lanes... lanes) {
  using S = SpacedElements<E>;
  constexpr std::size_t kLast = sizeof...(kInput) - 1;
  const auto start = [&](BlockPlane plane, std::int64_t size) {
    plane.base = plane.at(row, first * size);
    return plane;
  };
  BlockPlane out = start(job.planes[0], E::kSize);
  BlockPlane in[] = {start(job.planes[kInput + 1], In::kSize)...};
  const auto load = [&](std::size_t input)
                        HWY_ATTR { return SpacedElements<In>::load(in[input].base, in[input].block_stride, lanes...); };
  typename E::V held = kHow == LastInput::kEachRow ? hn::Zero(typename E::D()) : load(kLast);
  for (; row < end; ++row, out.base += out.row_stride) {
    const auto result = compute(row, first, (kHow != LastInput::kEachRow && kInput == kLast ? held : load(kInput))...);
    if constexpr (kHow == LastInput::kFedBack) {
      held = E::rounded(result);
    } else {
      S::store(result, out.base, out.block_stride, lanes...);
    }
    ((in[kInput].base += in[kInput].row_stride), ...);
  }
  if constexpr (kHow == LastInput::kFedBack) S::store(held, out.base, out.block_stride, lanes...);
}

// A narrow vector takes part of a cache line, and this many rows' lines stay in the cache for the next column.
inline constexpr std::int64_t kCachedRows = 16;

// Stores `compute(row, first lane, inputs...)` for each vector. It goes down columns, which keeps masks in registers.
template <typename E, std::size_t kInputs, LastInput kHow, typename In = E, typename Function>
HWY_INLINE void map_blocks(const Blocks& job, const Function& compute) {
  constexpr auto kEach = std::make_index_sequence<kInputs>();
  constexpr std::uint64_t kWhole = low_bits(E::kLanes);
  std::int64_t batch = TILEHOST_AVX512 ? job.rows : kCachedRows;
  // Where each row waits for the one before, the columns take turns so that their waits overlap.
  if (job.planes[0].row_stride == 0) batch = kHow != LastInput::kFedBack ? 1 : E::kSize == 2 ? 4 : job.rows;
  for (std::int64_t row = 0; row < job.rows; row += batch) {
    const std::int64_t end = std::min(row + batch, job.rows);
    for (std::int64_t first = 0; first < job.length; first += E::kLanes) {
      const std::uint64_t lanes = (first < 64 ? job.lanes.low : job.lanes.high) >> (first & 63) & kWhole;
      const bool are_within = first + E::kLanes <= job.length;
      if (lanes == kWhole) {
        map_column<E, In, kHow>(job, kEach, row, end, first, compute);
      } else if (TILEHOST_AVX2 && !TILEHOST_AVX512 && lanes != 0 && are_within) {
        // A loop of its own, which keeps the mask in a register.
        map_column<E, In, kHow>(job, kEach, row, end, first, compute,
                                MaskedLanes<E>{mask_of(typename E::StoredD(), lanes)});
      } else if (lanes != 0) {
        map_column<E, In, kHow>(job, kEach, row, end, first, compute, SomeLanes{lanes, are_within});
      }
    }
  }
}

}  // namespace tilehost::engine::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
