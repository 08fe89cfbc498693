// The built-in functions and variables of the scalar unit.
#pragma once

#include <type_traits>

#include "tilehost/dialects/ascend/cce_types.hpp"

namespace tilehost::ascend {

void load_past_cache(void* value, const void* address, uint32_t bytes);
void store_past_cache(void* address, const void* value, uint32_t bytes);
void print(const char* format, ...);

// Narrow floats are classes here, which a variadic call cannot take.
template <typename T>
auto printable(const T& value) {
  if constexpr (std::is_class_v<T>) {
    return static_cast<double>(value);
  } else {
    return value;
  }
}

}  // namespace tilehost::ascend

namespace tilehost::ascend::builtins {

// Variables, not macros: kernels declare locals with these names.
extern __thread const int64_t block_idx __asm__("tilehost_running_block") __attribute__((tls_model("initial-exec")));
extern __thread const int64_t block_num __asm__("tilehost_running_blocks") __attribute__((tls_model("initial-exec")));

int64_t get_block_idx();
int64_t get_block_num();
int64_t get_subblockid();
int64_t get_subblockdim();
int64_t get_coreid();
// Ticks of 20 ns, from the host's clock.
int64_t get_sys_cnt();

void dcci(const volatile void* address, uint64_t extent, uint64_t destination = CACHELINE_OUT);
void dsb(mem_dsb_t scope);

template <typename T>
std::remove_const_t<T> ld_dev(T* address, int16_t byte_offset) {
  std::remove_const_t<T> value;
  load_past_cache(&value, reinterpret_cast<const char*>(address) + byte_offset, sizeof value);
  return value;
}

template <typename Value, typename T>
void st_dev(Value value, T* address, int16_t byte_offset) {
  const auto stored = static_cast<T>(value);
  store_past_cache(reinterpret_cast<char*>(address) + byte_offset, &stored, sizeof stored);
}

// There is no instruction cache to warm, so a preload is always complete.
inline void preload(const void* /*code*/, int64_t /*lines*/) {}
inline int64_t get_icache_prl_st() { return 0; }

[[noreturn]] void trap();

template <typename Tile>
Tile __cce_get_tile_ptr(Tile data) {
  return data;
}

}  // namespace tilehost::ascend::builtins

namespace cce {

template <typename... Values>
void printf(const char* format, const Values&... values) {
  tilehost::ascend::print(format, tilehost::ascend::printable(values)...);
}

}  // namespace cce
