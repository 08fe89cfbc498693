// The accesses that kernel code may make inline: those that the library would only bound and let through.
//
// A call would cost more than the access, and would spill every vector that the kernel holds.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tilehost/dialects/tpc/runtime/aside.hpp"
#include "tilehost/dialects/tpc/runtime/services.hpp"

namespace tilehost::tpc {

// A box of one tensor.
struct ClearBox {
  std::byte* corner;
  // A load or store must end before this many bytes from the box's first column, so 0 bars them all.
  std::uint64_t load_limit;
  std::uint64_t store_limit;
  int size_shift;
  int rank;          // Further dimensions hold nearly every coordinate, with no stride.
  int shifted_rank;  // Further dimensions start at 0.
  std::uint32_t first[kRank];
  std::uint32_t count[kRank];
  std::uint64_t stride_bytes[kRank];
};

// Bytes that a pointer may read.
struct Readable {
  std::uintptr_t first;
  std::size_t bytes;
};

inline constexpr int kWordBytes = 4;

struct Clearance {
  ClearBox boxes[kMaxTensors];
  const void* readable_word;  // The latest address of an element, so that the test of its load folds away.
  Readable readable;
  Readable offered;  // What `load_global` would have the kernel make that.
  bool may_write_readable;
};

// A TPC never waits, so it has its thread from start to end.
extern __thread Clearance* running_clearance __asm__("tilehost_tpc_clearance")
    __attribute__((tls_model("initial-exec")));
// The same, for kernel code, which then reads it once.
extern __thread Clearance* const kept_clearance __asm__("tilehost_tpc_clearance")
    __attribute__((tls_model("initial-exec")));

// How many coordinates there are before those that the compiler knows to be 0.
[[gnu::always_inline]] inline int rank_in_use(const Int5& at) {
  const auto is_zero = [](int value) __attribute__((always_inline)) {
    return __builtin_constant_p(value) && value == 0;
  };
  return !is_zero(at[4]) ? 5 : !is_zero(at[3]) ? 4 : !is_zero(at[2]) ? 3 : !is_zero(at[1]) ? 2 : 1;
}

// For a call. The caller's own coordinates then stay out of memory on the usual path.
[[gnu::always_inline]] inline Int5 spilled(const Int5& at) { return {at[0], at[1], at[2], at[3], at[4]}; }

// Sets `place` if the access is clear.
template <bool kStore>
[[gnu::always_inline]] inline bool is_clear(const Int5& at, int tensor, int bytes, std::byte*& place) {
  if (static_cast<unsigned>(tensor) >= kMaxTensors) return false;
  const ClearBox& box = kept_clearance->boxes[tensor];
  const int rank = rank_in_use(at);
  // Every field is read before the one branch, so that a loop can keep what does not change.
  const std::uint64_t column = std::uint64_t{at[0] - box.first[0]} << box.size_shift;
  bool is_inside =
      (rank == kRank || rank >= box.shifted_rank) & (column + bytes < (kStore ? box.store_limit : box.load_limit));
  place = box.corner + column;
#pragma GCC unroll 4
  for (int dim = 1; dim < kRank; ++dim) {
    if (dim >= rank || (rank == kRank && dim >= box.rank)) break;
    const std::uint32_t index = at[dim] - box.first[dim];
    is_inside &= index < box.count[dim];
    place += index * box.stride_bytes[dim];
  }
  return is_inside;
}

// Kernels step along dimension 1, in strides too long for the host to follow. A vector may lie on five lines.
[[gnu::always_inline]] inline void fetch_ahead(const std::byte* place, std::uint64_t stride_bytes) {
  const std::byte* later = place + 8 * stride_bytes;
  __asm__("" : "+r"(later));  // Or a loop would keep a register for each line's distance.
#pragma GCC unroll 5
  for (int line = 0; line <= 4; ++line) __builtin_prefetch(later + 64 * line - line / 4);
}

// `bytes` of a tensor along dimension 0. For a load they are less than a vector, padded where they lie outside it, and
// good until the next load. For a store the result is null if some lie outside: then `store_clipped` takes them.
template <bool kStore>
[[gnu::always_inline]] inline void* reach_tensor(const Int5& at, int tensor, int bytes) {
  std::byte* place = nullptr;
  if (is_clear<kStore>(at, tensor, bytes, place)) [[likely]] {
    fetch_ahead(place, kept_clearance->boxes[tensor].stride_bytes[1]);
    return place;
  }
  return kStore ? place_store(spilled(at), tensor, bytes) : place_load(spilled(at), tensor, bytes);
}

// A whole vector.
template <typename V>
[[gnu::always_inline]] inline V load_tensor(const Int5& at, int tensor) {
  V value __attribute__((uninitialized));
  std::byte* place = nullptr;
  if (is_clear<false>(at, tensor, kVectorBytes, place)) [[likely]] {
    fetch_ahead(place, kept_clearance->boxes[tensor].stride_bytes[1]);
    move_registers<V>(&value, place);
  } else {
    move_registers<V, true>(&value, call_aside<place_load>(at, tensor, kVectorBytes));
  }
  return value;
}

[[gnu::always_inline]] inline void* address_in_tensor(const Int5& at, int tensor) {
  std::byte* place = nullptr;
  if (!is_clear<false>(at, tensor, kWordBytes, place)) [[unlikely]]
    return call_aside<element_address>(at, tensor, 1);
  kept_clearance->readable_word = place;
  return place;
}

[[gnu::always_inline]] inline bool is_readable(const void* address, std::size_t bytes) {
  const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(address) - kept_clearance->readable.first;
  const std::size_t room = kept_clearance->readable.bytes;
  return (bytes <= kWordBytes && address == kept_clearance->readable_word) || (offset < room && offset + bytes <= room);
}

template <typename T>
[[gnu::always_inline]] inline void store_through(void* address, T value) {
  if (!kept_clearance->may_write_readable || !is_readable(address, sizeof(T))) {
    clean_after_aside();
    store_global(address, sizeof(T));
  }
  __builtin_memcpy(address, &value, sizeof(T));
}

template <typename T>
[[gnu::always_inline]] inline T load_through(const void* address) {
  using Unaligned [[gnu::may_alias, gnu::aligned(1)]] = T;
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  if (is_readable(address, sizeof(T))) [[likely]]
    return *static_cast<const Unaligned*>(address);
  const void* place = call_aside<load_global>({static_cast<int>(number), static_cast<int>(number >> 32)}, 0, sizeof(T));
  const volatile Readable& offered = kept_clearance->offered;
  kept_clearance->readable = {offered.first, offered.bytes};
  return *static_cast<const volatile Unaligned*>(place);
}

}  // namespace tilehost::tpc
