// Loads and stores by address: global pointers, local memories and control registers.
#pragma once

#include "tilehost/dialects/tpc/intrinsics/tensors.hpp"

namespace tilehost::tpc {

struct GenerateAddress {
  TILEHOST_LANES static void* apply(Usual<void*> tail, const Int5& at, int tensor) {
    refuse_if(tail.switches != 0, "gen_addr with switches");
    return address_in_tensor(at, tensor);
  }
};

// A global pointer that an access goes through as it is, or moves on afterwards.
struct FixedPointer {
  void* address;

  FixedPointer(const void* address) : address(const_cast<void*>(address)) {}
  void* take(int /*switches*/, int /*bytes*/) const { return address; }
};

struct MovingPointer {
  char** address;

  template <typename T>
  MovingPointer(T** address) : address(reinterpret_cast<char**>(address)) {}
  void* take(int switches, int bytes) const {
    return std::exchange(*address, *address + ((switches & 7) == 0 ? bytes : 1 << ((switches & 7) - 1)));
  }
};

struct GetAddress {
  static uint32_t_pair_t apply(Usual<uint32_t_pair_t> /*tail*/, const void* address) {
    return as<uint32_t_pair_t>(address);
  }
};

struct UpdateAddress {
  static void apply(Effect /*tail*/, MovingPointer pointer, uint32_t_pair_t value) {
    *pointer.address = as<char*>(value);
  }
};

// A vector gets the one element in every lane.
template <typename R, typename Pointer>
struct LoadGlobal {
  TILEHOST_LANES static R apply(Usual<R> tail, Pointer pointer) {
    using T = ElementOf<R>;
    using Loaded = std::conditional_t<std::is_same_v<T, float>, T, Unsigned<sizeof(T)>>;
    return from_bits<T>(bits_of(load_through<Loaded>(pointer.take(tail.switches, sizeof(T)))));
  }
};

template <typename T, typename Pointer>
struct LoadGlobalPartial {
  using R = Vector<T>;
  TILEHOST_LANES static R apply(Usual<R> tail, Pointer pointer, std::int8_t size, std::int8_t offset) {
    const R all = LoadGlobal<R, Pointer>::apply(tail, pointer);
    const Window window = partial<T>(kWhole, size, offset);
    R result = tail.income;
    __builtin_memcpy(reinterpret_cast<char*>(&result) + window.offset, all.lanes, window.bytes);
    return result;
  }
};

template <typename Pointer>
struct LoadCoordinates {
  TILEHOST_LANES static Int5 apply(Usual<Int5> tail, Pointer pointer, int dims) {
    return merge_dims(dims, LoadGlobal<int, Pointer>::apply({tail.switches, 0}, pointer), tail.income);
  }
};

template <typename T, typename Pointer>
struct StoreGlobal {
  TILEHOST_LANES static void apply(Effect tail, Pointer pointer, T value) {
    store_through(pointer.take(tail.switches, sizeof(T)), value);
  }
};

template <typename T>
struct LoadLocal {
  TILEHOST_LANES static T apply(Usual<T> tail, std::uint32_t address) {
    if ((tail.switches & SW_MMIO) != 0) return from_bits<T>(control_register(address));
    return read_as<T>(scalar_memory(address, sizeof(T)));
  }
};

template <typename T>
struct StoreLocal {
  TILEHOST_LANES static void apply(Effect tail, std::uint32_t address, T value) {
    if ((tail.switches & SW_MMIO) != 0) return set_control_register(address, bits_of(value));
    __builtin_memcpy(scalar_memory(address, sizeof(T)), &value, sizeof(T));
  }
};

template <typename V, Window kWindow>
struct LoadLocalVector {
  TILEHOST_LANES static V apply(Usual<V> tail, std::uint32_t address) {
    refuse_if(tail.switches != 0, "ld_l_v with switches");
    V result = tail.income;
    __builtin_memcpy(reinterpret_cast<char*>(&result) + kWindow.offset, vector_memory(address, kWindow.bytes),
                     kWindow.bytes);
    return result;
  }
};

// The one store that takes a mask.
template <typename V, Window kWindow>
struct StoreLocalVector {
  TILEHOST_LANES void operator()(std::uint32_t address, const V& value, int switches = 0, const Mask& predicate = 1,
                                 bool polarity = false) const {
    const V merged = blend(predicate, polarity, value, LoadLocalVector<V, kWindow>::apply({switches, value}, address));
    __builtin_memcpy(vector_memory(address, kWindow.bytes), reinterpret_cast<const char*>(&merged) + kWindow.offset,
                     kWindow.bytes);
  }
};

template <typename... Operands>
struct Fence {
  static void apply(Effect /*tail*/, Operands... /*operands*/) { fence(); }
};

struct SignalSemaphore {
  static void apply(Effect tail) {
    fence();
    set_control_register(kSemaphore, control_register(kSemaphore) + ((tail.switches & SW_DEC) != 0 ? -1 : 1));
  }
};

struct Prefetch {
  static void apply(Effect /*tail*/, const void* address) { __builtin_prefetch(address); }
};

namespace names {

TILEHOST_NAME(gen_addr, GenerateAddress)
TILEHOST_NAME(get_addr, GetAddress)
TILEHOST_NAME(update_addr, UpdateAddress)

#define TILEHOST_SCALAR_ACCESS(name, ...)                                     \
  TILEHOST_NAME(s_##name##_ld_g, LoadGlobal<__VA_ARGS__, FixedPointer>)       \
  TILEHOST_NAME(s_##name##_ld_g_inc, LoadGlobal<__VA_ARGS__, MovingPointer>)  \
  TILEHOST_NAME(s_##name##_st_g, StoreGlobal<__VA_ARGS__, FixedPointer>)      \
  TILEHOST_NAME(s_##name##_st_g_inc, StoreGlobal<__VA_ARGS__, MovingPointer>) \
  TILEHOST_NAME(s_##name##_ld_l, LoadLocal<__VA_ARGS__>)                      \
  TILEHOST_NAME(s_##name##_st_l, StoreLocal<__VA_ARGS__>)

#define TILEHOST_LOCAL_WINDOW(name, suffix, kWindow, ...)                                 \
  TILEHOST_VECTOR_NAMES(v_##name##_ld_l_v##suffix, LoadLocalVector<__VA_ARGS__, kWindow>) \
  TILEHOST_OBJECT(v_##name##_st_l_v##suffix, StoreLocalVector<__VA_ARGS__, kWindow>)      \
  TILEHOST_OBJECT(v_##name##_st_l_v##suffix##_vb, StoreLocalVector<__VA_ARGS__, kWindow>)

#define TILEHOST_MEMORY(T)                                                                        \
  TILEHOST_SCALAR_ACCESS(T, element::T)                                                           \
  TILEHOST_NAME(v_##T##_ld_g, LoadGlobal<Vector<element::T>, FixedPointer>)                       \
  TILEHOST_OBJECT(v_##T##_ld_g_vb, Intrinsic<Mask, LoadGlobal<Vector<element::T>, FixedPointer>>) \
  TILEHOST_VECTOR_NAMES(v_##T##_ld_g_partial, LoadGlobalPartial<element::T, FixedPointer>)        \
  TILEHOST_VECTOR_NAMES(v_##T##_ld_g_inc_partial, LoadGlobalPartial<element::T, MovingPointer>)   \
  TILEHOST_LOCAL_WINDOW(T, , kWhole, Vector<element::T>)                                          \
  TILEHOST_LOCAL_WINDOW(T, _low, kLow, Vector<element::T>)                                        \
  TILEHOST_LOCAL_WINDOW(T, _high, kHigh, Vector<element::T>)
TILEHOST_TYPES(TILEHOST_MEMORY)
TILEHOST_SCALAR_ACCESS(i1, bool)
TILEHOST_SCALAR_ACCESS(i32_x2, int32_t_pair_t)
TILEHOST_SCALAR_ACCESS(u32_x2, uint32_t_pair_t)
TILEHOST_LOCAL_WINDOW(i1, , kWhole, Mask)
TILEHOST_NAME(i_i32_ld_g, LoadCoordinates<FixedPointer>)
TILEHOST_NAME(i_i32_ld_g_inc, LoadCoordinates<MovingPointer>)

TILEHOST_NAME(aso, SignalSemaphore)
TILEHOST_NAME(cache_flush, Fence<>)
TILEHOST_NAME(cache_invalidate, Fence<>)
TILEHOST_NAME(cache_flush_addr, Fence<const void*>)
TILEHOST_NAME(cache_invalidate_addr, Fence<const void*>)
TILEHOST_NAME(prefetch, Prefetch)

inline int get_semaphore_value() { return static_cast<int>(control_register(kSemaphore)); }
inline int get_csr_value() { return static_cast<int>(control_register(kArithmeticRounding)); }
inline int get_convert_csr_value() { return static_cast<int>(control_register(kConversionRounding)); }
inline void set_semaphore_value(int value) { set_control_register(kSemaphore, value); }
inline void set_csr_value(int value) { set_control_register(kArithmeticRounding, value); }
inline void set_convert_csr_value(int value) { set_control_register(kConversionRounding, value); }

}  // namespace names
}  // namespace tilehost::tpc
