// What the driver turns the CCE language extensions into (driver/dialects/ascend_rewrite.cpp).
#pragma once

#include <cstddef>
#include <cstdint>

#include "tilehost/device/kernel.hpp"
#include "tilehost/dialects/ascend/cce.hpp"

// The rewriter takes these attributes out again.
#define __vector__ __attribute__((aiv))
#define __cube__ __attribute__((aic))
#define __mix__(cube, vector) __attribute__((tilehost_core_ratio(cube, vector)))
// Launches run one at a time, so each has all the cores that it asks for.
#define __schedmode__(mode)

namespace tilehost::ascend {

// <<<blocks, control, stream>>>. The second argument tunes the L2 cache or reserves part of the unified buffer;
// neither changes what a kernel computes.
template <typename Control = std::nullptr_t>
device::PendingLaunch pending_launch(std::int64_t blocks, Control /*control*/ = {}, void* stream = nullptr) {
  return device::PendingLaunch(blocks, stream_id(stream));
}

// `(__ubuf__ T*)e` becomes `(T*)(UnifiedAddress)e`, which takes an offset or a pointer to this core's buffer.
class UnifiedAddress {
 public:
  template <typename From>
  [[gnu::always_inline]] explicit UnifiedAddress(From from) : pointer_(unified_pointer((std::uint64_t)from)) {}

  template <typename T>
  [[gnu::always_inline]] explicit operator T*() const {
    return static_cast<T*>(pointer_);
  }

 private:
  void* pointer_;
};

// Takes the place of `reinterpret_cast`.
template <typename Pointer, typename From>
[[gnu::always_inline]] inline Pointer unified_cast(From from) {
  return static_cast<Pointer>(unified_pointer((std::uint64_t)from));
}

[[gnu::noinline]] inline std::uint64_t program_counter() {
  return reinterpret_cast<std::uint64_t>(__builtin_return_address(0));
}

// An error only where a kernel uses the code that holds it.
[[gnu::error("device assembly is not implemented, apart from reading SYS_CNT and PC")]] void device_assembly();

}  // namespace tilehost::ascend
