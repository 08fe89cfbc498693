// Kernels are compiled with -fsanitize=thread, which puts a call before every dereference. These are the callees, under
// the names that the driver gives them.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "tilehost/device/core.hpp"

namespace {

using tilehost::device::running;
using tilehost::device::Use;

inline void touch(const volatile void* pointer, std::size_t bytes, Use use) {
  const void* address = const_cast<const void*>(pointer);
  if (!running.on_stack(address) && running.core != nullptr && bytes != 0) {
    running.core->access_pointer(address, std::min<std::size_t>(bytes, UINT32_MAX), use);
  }
}

// For a hook of one size.
[[gnu::always_inline]] inline void touch_quickly(const void* address, std::uint32_t bytes, Use use) {
  const void* caller = __builtin_return_address(0);
  const bool writes = use == Use::kWrite;
  if (running.passes.admit(caller, address, writes) || running.on_stack(address)) return;
  if (running.core != nullptr && !running.write_in_journal(address, writes))
    running.core->access_pointer(address, bytes, use, caller);
}

template <typename T>
bool compare_exchange(volatile T* address, T* expected, T value) {
  touch(address, sizeof(T), Use::kAtomic);
  return __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
}

}  // namespace

#define TILEHOST_ACCESS_HOOKS(bytes)                                                                    \
  void tilehost_hook_read##bytes(void* address) { touch_quickly(address, bytes, Use::kRead); }          \
  void tilehost_hook_write##bytes(void* address) { touch_quickly(address, bytes, Use::kWrite); }        \
  void tilehost_hook_volatile_read##bytes(void* address) { touch_quickly(address, bytes, Use::kRead); } \
  void tilehost_hook_volatile_write##bytes(void* address) { touch_quickly(address, bytes, Use::kWrite); }

#define TILEHOST_UPDATE_HOOK(bits, name, builtin)                                                \
  std::uint##bits##_t tilehost_hook_atomic##bits##_##name(volatile std::uint##bits##_t* address, \
                                                          std::uint##bits##_t value, int) {      \
    touch(address, sizeof value, Use::kAtomic);                                                  \
    return builtin(address, value, __ATOMIC_SEQ_CST);                                            \
  }

#define TILEHOST_ATOMIC_HOOKS(bits, T)                                                                             \
  T tilehost_hook_atomic##bits##_load(const volatile T* address, int) {                                            \
    touch(address, sizeof(T), Use::kRead);                                                                         \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                                             \
  }                                                                                                                \
  void tilehost_hook_atomic##bits##_store(volatile T* address, T value, int) {                                     \
    touch(address, sizeof(T), Use::kAtomic);                                                                       \
    __atomic_store_n(address, value, __ATOMIC_SEQ_CST);                                                            \
  }                                                                                                                \
  bool tilehost_hook_atomic##bits##_compare_exchange_strong(volatile T* address, T* expected, T value, int, int) { \
    return compare_exchange(address, expected, value);                                                             \
  }                                                                                                                \
  bool tilehost_hook_atomic##bits##_compare_exchange_weak(volatile T* address, T* expected, T value, int, int) {   \
    return compare_exchange(address, expected, value);                                                             \
  }                                                                                                                \
  TILEHOST_UPDATE_HOOK(bits, exchange, __atomic_exchange_n)                                                        \
  TILEHOST_UPDATE_HOOK(bits, fetch_add, __atomic_fetch_add)                                                        \
  TILEHOST_UPDATE_HOOK(bits, fetch_sub, __atomic_fetch_sub)                                                        \
  TILEHOST_UPDATE_HOOK(bits, fetch_and, __atomic_fetch_and)                                                        \
  TILEHOST_UPDATE_HOOK(bits, fetch_or, __atomic_fetch_or)                                                          \
  TILEHOST_UPDATE_HOOK(bits, fetch_xor, __atomic_fetch_xor)                                                        \
  TILEHOST_UPDATE_HOOK(bits, fetch_nand, __atomic_fetch_nand)

extern "C" {

TILEHOST_ACCESS_HOOKS(1)
TILEHOST_ACCESS_HOOKS(2)
TILEHOST_ACCESS_HOOKS(4)
TILEHOST_ACCESS_HOOKS(8)
TILEHOST_ACCESS_HOOKS(16)
TILEHOST_ATOMIC_HOOKS(8, std::uint8_t)
TILEHOST_ATOMIC_HOOKS(16, std::uint16_t)
TILEHOST_ATOMIC_HOOKS(32, std::uint32_t)
TILEHOST_ATOMIC_HOOKS(64, std::uint64_t)

void tilehost_hook_read_range(void* address, std::size_t bytes) { touch(address, bytes, Use::kRead); }
void tilehost_hook_write_range(void* address, std::size_t bytes) { touch(address, bytes, Use::kWrite); }
void tilehost_hook_atomic_thread_fence(int /*order*/) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void tilehost_hook_atomic_signal_fence(int /*order*/) {}
void tilehost_hook_vptr_update(void** /*slot*/, void* /*table*/) {}
void tilehost_hook_init() {}

void* tilehost_memmove(void* to, const void* from, std::size_t bytes) {
  touch(from, bytes, Use::kRead);
  touch(to, bytes, Use::kWrite);
  return std::memmove(to, from, bytes);
}

void* tilehost_memcpy(void* to, const void* from, std::size_t bytes) { return tilehost_memmove(to, from, bytes); }

void* tilehost_memset(void* to, int value, std::size_t bytes) {
  touch(to, bytes, Use::kWrite);
  return std::memset(to, value, bytes);
}

}  // extern "C"
