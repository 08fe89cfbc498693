// What a kernel may do without calling the library, where the call would take far longer than the work. A core opens
// each when nothing needs to hear of it, and closes it as soon as something does. Kernels include this, so it stays
// C++17 and small.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tilehost/device/units.hpp"

namespace tilehost::device {

struct Shortcuts {
  std::uint32_t* flags;  // The count of each flag, by its number, or null. While open, a pipe's barrier does nothing.
  std::byte* unified;    // The unified buffer.
  std::uint64_t unified_limit;  // Scalar code may use 8 bytes at any lower offset.
  // While other bytes are not yet what the kernel has made them, it may still read 8 at each of these offsets.
  std::uint32_t readable_first;
  std::uint32_t readable_count;
};

extern __thread Shortcuts shortcuts [[gnu::tls_model("initial-exec")]];

#ifdef __x86_64__
inline constexpr bool kCanGoUnseen = true;
#else
inline constexpr bool kCanGoUnseen = false;
#endif

// The compiler puts no hook on a load or store in assembly. Elsewhere than on x86-64, every shortcut seems closed.
template <typename T>
[[gnu::always_inline]] inline T load_unseen([[maybe_unused]] const T* from) {
  T value = {};
#ifdef __x86_64__
  if constexpr (std::is_same_v<T, float>) {
    __asm__ volatile("movss{ %1, %0| %0, %1}" : "=x"(value) : "m"(*from));
  } else {
    __asm__ volatile("mov{ %1, %0| %0, %1}" : "=r"(value) : "m"(*from));
  }
#endif
  return value;
}

template <typename T>
[[gnu::always_inline]] inline void store_unseen([[maybe_unused]] T* to, [[maybe_unused]] T value) {
#ifdef __x86_64__
  __asm__ volatile("mov{ %1, %0| %0, %1}" : "=m"(*to) : "r"(value));
#endif
}

[[gnu::always_inline]] inline bool are_flags_open() { return load_unseen(&shortcuts.flags) != nullptr; }

// Adds 1 or -1. False, with nothing done, if the core must see to it.
template <int kStep>
[[gnu::always_inline]] inline bool count_flag(std::size_t number) {
  std::uint32_t* const flags = load_unseen(&shortcuts.flags);
  if (__builtin_expect(flags == nullptr, false)) return false;
  std::uint32_t* const count = flags + number;
  const std::uint32_t before = load_unseen(count);
  if (kStep < 0 && __builtin_expect(before == 0, false)) return false;
  store_unseen(count, before + kStep);
  return true;
}

[[gnu::always_inline]] inline bool is_unified_open_at(std::uint64_t offset) {
  return __builtin_expect(offset < load_unseen(&shortcuts.unified_limit), true);
}

[[gnu::always_inline]] inline bool is_unified_readable_at(std::uint64_t offset) {
  return is_unified_open_at(offset) ||
         offset - load_unseen(&shortcuts.readable_first) < load_unseen(&shortcuts.readable_count);
}

// Before an operation on these bytes is put off.
inline void withhold(const std::byte* first, const std::byte* end) {
  shortcuts.unified_limit = 0;
  if (__builtin_expect(shortcuts.readable_count == 0, true)) return;
  const std::byte* readable = shortcuts.unified + shortcuts.readable_first;
  if (first < readable + shortcuts.readable_count + sizeof(std::uint64_t) - 1 && readable < end)
    shortcuts.readable_count = 0;
}

// It is the same for as long as a core runs, so a loop may read it once.
[[gnu::always_inline]] inline std::byte* unified_buffer() {
  std::byte* first = nullptr;
#ifdef __x86_64__
  __asm__("mov{ (%1), %0| %0, [%1]}" : "=r"(first) : "r"(&shortcuts.unified));
#endif
  return first;
}

// These two are for an offset that is open.
template <typename Bits>
[[gnu::always_inline]] inline Bits load_unified(std::uint64_t offset) {
  return load_unseen(reinterpret_cast<const Bits*>(unified_buffer() + offset));
}

template <typename Bits>
[[gnu::always_inline]] inline void store_unified(std::uint64_t offset, Bits bits) {
  store_unseen(reinterpret_cast<Bits*>(unified_buffer() + offset), bits);
}

}  // namespace tilehost::device
