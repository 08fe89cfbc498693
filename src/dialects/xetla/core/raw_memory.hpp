// Loads and stores of vectors by byte offset: one block, or one element for each lane.
#pragma once

#include <limits>

#include "tilehost/dialects/xetla/core/vector.hpp"

namespace tilehost::xetla {

template <typename T, data_size kSize>
constexpr void require_natural_size() {
  static_assert(kSize == data_size::default_size, "a data_size other than default_size is not implemented");
}

// Calls `move(index in the vector, place in memory)`. The vector holds the first element of every lane, then the
// second.
template <typename T, int kEach, bool kWrites, typename Offset, int kLanes, typename Move>
[[gnu::always_inline]] inline void for_each_scattered(std::uintptr_t base, bool local,
                                                      const Vector<Offset, kLanes>& offsets,
                                                      const xetla_mask<kLanes>& mask, Move move) {
  constexpr Offset kMost = std::numeric_limits<Offset>::max();
  constexpr Offset kLeast = std::numeric_limits<Offset>::min();
  Offset low = kMost;
  Offset high = kLeast;
  for (int lane = 0; lane < kLanes; ++lane) {
    const Offset offset = offsets[lane];
    const Offset on = mask[lane] != 0 ? ~Offset{0} : 0;
    low = sycl::min<Offset, Offset>(low, (offset & on) | (kMost & ~on));
    high = sycl::max<Offset, Offset>(high, (offset & on) | (kLeast & ~on));
  }
  if (low > high) return;
  const std::uintptr_t first = base + low;
  // A reach of nearly 2^64, from an offset that has wrapped around, must not look short.
  const std::uintptr_t reach = sycl::min<std::uintptr_t, std::uintptr_t>(base + high - first, INTPTR_MAX);
  auto origin = reinterpret_cast<std::uintptr_t>(find_unwatched(first, first + reach + kEach * sizeof(T), local));
  if (origin != 0) [[likely]] {
    origin -= low;
  } else {
    const Vector<std::uintptr_t, kLanes> wide = offsets;
    const xetla_mask<kLanes> on = mask;
    origin = locate_lanes(base, local, {wide.data(), on.data(), kLanes, kEach * sizeof(T)}, kWrites);
  }
  for (int element = 0; element < kEach; ++element) {
#pragma GCC unroll 8
    for (int lane = 0; lane < kLanes; ++lane) {
      if (mask[lane] != 0) [[likely]]
        move(element * kLanes + lane, reinterpret_cast<void*>(origin + offsets[lane] + element * sizeof(T)));
    }
  }
}

template <typename T, int kEach, data_size kSize, typename Offset, int kLanes>
[[gnu::always_inline]] inline auto gather(std::uintptr_t base, bool local, const Vector<Offset, kLanes>& offsets,
                                          const xetla_mask<kLanes>& mask) {
  require_natural_size<T, kSize>();
  xetla_vector<T, kLanes* kEach> values = 0;
  for_each_scattered<T, kEach, false>(base, local, offsets, mask, [&](int index, const void* place) {
    __builtin_memcpy(&values[index], place, sizeof(T));
  });
  return values;
}

template <typename T, int kEach, data_size kSize, typename Offset, int kLanes>
[[gnu::always_inline]] inline void scatter(std::uintptr_t base, bool local, const Vector<Offset, kLanes>& offsets,
                                           const native_type_t<T>* values, const xetla_mask<kLanes>& mask) {
  require_natural_size<T, kSize>();
  for_each_scattered<T, kEach, true>(
      base, local, offsets, mask, [&](int index, void* place) { __builtin_memcpy(place, values + index, sizeof(T)); });
}

template <typename T, int kCount, data_size kSize>
auto load_block(std::uintptr_t address, bool local) {
  require_natural_size<T, kSize>();
  xetla_vector<T, kCount> values;
  load_bytes(values.data(), address, local, kCount * sizeof(T));
  return values;
}

template <typename T>
using Given = std::type_identity_t<T>;

}  // namespace tilehost::xetla

namespace gpu::xetla {

template <typename T, int kCount = 1, data_size kSize = data_size::default_size>
auto xetla_load_local(std::uint32_t offset) {
  return host::load_block<T, kCount, kSize>(offset, true);
}

template <typename T, int kCount = 1, data_size kSize = data_size::default_size>
void xetla_store_local(std::uint32_t offset, const xetla_vector<T, kCount>& values) {
  host::require_natural_size<T, kSize>();
  host::store_bytes(values.data(), offset, true, kCount * sizeof(T));
}

template <typename T, int kEach = 1, data_size kSize = data_size::default_size, int kLanes>
[[gnu::always_inline]] inline auto xetla_load_local(const host::Vector<std::uint32_t, kLanes>& offsets,
                                                    host::Given<xetla_mask<kLanes>> mask = 1) {
  return host::gather<T, kEach, kSize>(0, true, offsets, mask);
}

template <typename T, int kEach = 1, data_size kSize = data_size::default_size, int kLanes>
[[gnu::always_inline]] inline void xetla_store_local(const host::Vector<std::uint32_t, kLanes>& offsets,
                                                     const xetla_vector<T, kLanes * kEach>& values,
                                                     host::Given<xetla_mask<kLanes>> mask = 1) {
  host::scatter<T, kEach, kSize>(0, true, offsets, values.data(), mask);
}

template <typename T, int kCount = 1, data_size kSize = data_size::default_size, cache_hint = cache_hint::none,
          cache_hint = cache_hint::none>
auto xetla_load_global(T* base, std::uint64_t offset = 0) {
  return host::load_block<T, kCount, kSize>(reinterpret_cast<std::uintptr_t>(base) + offset, false);
}

template <typename T, int kCount = 1, data_size kSize = data_size::default_size, cache_hint = cache_hint::none,
          cache_hint = cache_hint::none>
void xetla_store_global(T* base, std::uint64_t offset, const xetla_vector<T, kCount>& values) {
  host::require_natural_size<T, kSize>();
  host::store_bytes(values.data(), reinterpret_cast<std::uintptr_t>(base) + offset, false, kCount * sizeof(T));
}

template <typename T, int kEach = 1, data_size kSize = data_size::default_size, cache_hint = cache_hint::none,
          cache_hint = cache_hint::none, int kLanes, typename Offset>
[[gnu::always_inline]] inline auto xetla_load_global(T* base, const host::Vector<Offset, kLanes>& offsets,
                                                     host::Given<xetla_mask<kLanes>> mask = 1) {
  return host::gather<T, kEach, kSize>(reinterpret_cast<std::uintptr_t>(base), false, offsets, mask);
}

template <typename T, int kEach = 1, data_size kSize = data_size::default_size, cache_hint = cache_hint::none,
          cache_hint = cache_hint::none, int kLanes, typename Offset>
[[gnu::always_inline]] inline void xetla_store_global(T* base, const host::Vector<Offset, kLanes>& offsets,
                                                      const xetla_vector<T, kLanes * kEach>& values,
                                                      host::Given<xetla_mask<kLanes>> mask = 1) {
  host::scatter<T, kEach, kSize>(reinterpret_cast<std::uintptr_t>(base), false, offsets, values.data(), mask);
}

}  // namespace gpu::xetla
