// Tensor loads and stores, and the descriptors behind them.
#pragma once

#include "tilehost/dialects/tpc/intrinsics/call.hpp"
#include "tilehost/dialects/tpc/runtime/clearance.hpp"

namespace tilehost::tpc {

template <Scalar T>
TILEHOST_LANES T read_as(const void* address) {
  T value __attribute__((uninitialized));
  __builtin_memcpy(static_cast<void*>(&value), address, sizeof value);
  return value;
}

// The bytes of a register that a transfer covers. They go to or come from the coordinates, whatever their offset.
struct Window {
  int offset;
  int bytes;
};
inline constexpr Window kWhole = {0, kVectorBytes};
inline constexpr Window kLow = {0, kVectorBytes / 2};
inline constexpr Window kHigh = {kVectorBytes / 2, kVectorBytes / 2};

template <typename T>
TILEHOST_LANES Window partial(Window within, std::uint8_t count_minus_one, std::uint8_t first) {
  const int offset = first * sizeof(T) < unsigned(within.bytes) ? first * sizeof(T) : within.bytes;
  const int bytes = (count_minus_one + 1) * sizeof(T);
  return {within.offset + offset, bytes < within.bytes - offset ? bytes : within.bytes - offset};
}

// Each narrow element goes to the low end of a wide lane, or comes from there.
template <typename Wide, typename Narrow>
TILEHOST_LANES uchar256 resize_lanes(bool widen, const uchar256& value) {
  if (widen) return generate<Wide>([narrow = Vector<Narrow>(value)](int lane) { return narrow[lane]; });
  Vector<Narrow> result = {};
  const Vector<Wide> wide = value;
  for (int lane = 0; lane < Vector<Wide>::kLanes; ++lane) result.lanes[lane] = static_cast<Narrow>(wide.lanes[lane]);
  return result;
}

// `kind` counts 32-16, 16-8, 32-8 and 8-4 bits.
TILEHOST_LANES uchar256 resize_lanes(int kind, bool widen, const uchar256& value) {
  if (kind == 0) return resize_lanes<std::uint32_t, std::uint16_t>(widen, value);
  if (kind == 1) return resize_lanes<std::uint16_t, std::uint8_t>(widen, value);
  if (kind == 2) return resize_lanes<std::uint32_t, std::uint8_t>(widen, value);
  return generate<std::uint8_t>([&](int lane) {
    return widen ? value[lane / 2] >> lane % 2 * 4 & 15 : (value[2 * lane] & 15) | value[2 * lane + 1] << 4;
  });
}

TILEHOST_LANES Window narrowed(int kind, Window window) {
  const int ratio = kind == 2 ? 4 : 2;
  return {window.offset / ratio, window.bytes / ratio};
}

template <typename V>
TILEHOST_LANES V load_window(Usual<V> tail, const Int5& at, int tensor, Window window) {
  const auto fetch = [&](V into, Window part) {
    __builtin_memcpy(reinterpret_cast<char*>(&into) + part.offset, reach_tensor<false>(at, tensor, part.bytes),
                     part.bytes);
    return into;
  };
  if ((tail.switches & SW_UNPACK) == 0) {
    return window.bytes == kVectorBytes ? load_tensor<V>(at, tensor) : moved(fetch(moved(tail.income), window));
  }
  const int kind = tail.switches >> 1 & 3;
  const uchar256 wide = resize_lanes(kind, true, fetch({}, narrowed(kind, window)));
  V result = tail.income;
  __builtin_memcpy(reinterpret_cast<char*>(&result) + window.offset, wide.lanes + window.offset, window.bytes);
  return result;
}

template <typename V>
TILEHOST_LANES void copy_window(void* to, const V& value, Window window) {
  if (sizeof value == kVectorBytes && window.bytes == kVectorBytes) return move_registers<V>(to, &value);
  const V copy = moved(value);
  __builtin_memcpy(to, reinterpret_cast<const char*>(&copy) + window.offset, window.bytes);
}

template <typename V>
TILEHOST_LANES void store_bytes(const Int5& at, int tensor, const V& value, Window window, int rmw) {
  if (void* place = (rmw & RMW_SET) != 0 ? nullptr : reach_tensor<true>(at, tensor, window.bytes)) [[likely]] {
    copy_window(place, value, window);
    return;
  }
  V copy __attribute__((uninitialized));  // Keeps the caller's value out of memory on the usual path.
  copy_window(&copy, value, window);
  if ((rmw & RMW_SET) == 0) return store_clipped(&copy);
  store_combined(spilled(at), tensor, &copy, window.bytes, rmw & ~RMW_SET, numeric::dtype_of<ElementOf<V>>);
}

template <typename V>
TILEHOST_LANES void store_window(int switches, const Int5& at, int tensor, const V& value, Window window, int rmw = 0) {
  if ((switches & SW_PACK) == 0) return store_bytes(at, tensor, value, window, rmw);
#ifdef __gaudi2_plus__
  const int kind = switches >> 4 & 3;
  store_bytes<V>(at, tensor, resize_lanes(kind, false, value), narrowed(kind, window), rmw);
#else
  // The first Gaudi stores every lane, the even ones first.
  V packed __attribute__((uninitialized));
  for (int lane = 0; lane < V::kLanes / 2; ++lane) {
    put(packed.lanes[lane], value.lanes[2 * lane]);
    put(packed.lanes[V::kLanes / 2 + lane], value.lanes[2 * lane + 1]);
  }
  store_bytes(at, tensor, packed, window, rmw);
#endif
}

template <typename T, Window kWindow>
struct LoadTensor {
  TILEHOST_LANES static Vector<T> apply(Usual<Vector<T>> tail, const Int5& at, int tensor) {
    return load_window(tail, at, tensor, kWindow);
  }
};

template <typename T, Window kWindow>
struct LoadTensorPartial {
  TILEHOST_LANES static Vector<T> apply(Usual<Vector<T>> tail, const Int5& at, int tensor, std::int8_t size,
                                        std::int8_t offset) {
    return load_window(tail, at, tensor, partial<T>(kWindow, size, offset));
  }
};

// `Rmw` is nothing, or the int that MkRMW makes.
template <typename V, Window kWindow, typename... Rmw>
struct StoreTensor {
  TILEHOST_LANES static void apply(Effect tail, const Int5& at, int tensor, const V& value, Rmw... rmw) {
    store_window<Vector<ElementOf<V>>>(tail.switches, at, tensor, value, kWindow, rmw...);
  }
};

template <typename T, typename... Rmw>
struct StoreTensorPartial {
  TILEHOST_LANES static void apply(Effect tail, const Int5& at, int tensor, const Vector<T>& value, Rmw... rmw,
                                   std::int8_t size, std::int8_t offset) {
    store_window(tail.switches, at, tensor, value, partial<T>(kWhole, size, offset), rmw...);
  }
};

// In memory a mask is 256 bits.
inline constexpr Window kMaskBits = {0, kVectorBytes / 8};

// Eight bytes of a mask share a byte there, each with its own bit. A product spreads or gathers those.
inline constexpr std::uint64_t kOwnBits = 0x8040201008040201;
inline constexpr std::uint64_t kEveryByte = 0x0101010101010101;

struct LoadMask {
  TILEHOST_LANES static Mask apply(Usual<Mask> /*tail*/, const Int5& at, int tensor) {
    const auto* bits = static_cast<const std::uint8_t*>(reach_tensor<false>(at, tensor, kMaskBits.bytes));
    std::uint64_t words[kMaskBits.bytes] __attribute__((uninitialized));
    for (int word = 0; word < kMaskBits.bytes; ++word) words[word] = bits[word] * kEveryByte & kOwnBits;
    return Mask(each<uchar256>([](std::uint8_t bit) { return bit != 0 ? 255 : 0; }, as<uchar256>(words)));
  }
};

struct StoreMask {
  TILEHOST_LANES static void apply(Effect /*tail*/, const Int5& at, int tensor, const Mask& mask) {
    const uchar256 bytes = moved(mask.bytes);
    uchar256 bits = 0;
    for (int word = 0; word < kMaskBits.bytes; ++word) {
      bits[word] = (read_as<std::uint64_t>(&bytes.lanes[8 * word]) & kOwnBits) * kEveryByte >> 56;
    }
    store_window(0, at, tensor, bits, kMaskBits);
  }
};

template <typename T>
struct GetPad {
  T operator()(int tensor) const { return from_bits<T>(descriptor_field(tensor, Field::kPad, 0)); }
};

template <typename T>
struct SetPad {
  // The descriptor holds a word, so a narrow value is repeated.
  void operator()(int tensor, T value) const {
    set_descriptor_field(tensor, Field::kPad, 0, bits_of(value) * (~0U / Unsigned<sizeof(T)>(~0U)));
  }
};

namespace names {

#define TILEHOST_WINDOW(T, suffix, kWindow)                                                        \
  TILEHOST_VECTOR_NAMES(v_##T##_ld_tnsr##suffix, LoadTensor<element::T, kWindow>)                  \
  TILEHOST_VECTOR_NAMES(v_##T##_ld_tnsr##suffix##_partial, LoadTensorPartial<element::T, kWindow>) \
  TILEHOST_NAME(v_##T##_st_tnsr##suffix, StoreTensor<Vector<element::T>, kWindow>)                 \
  TILEHOST_NAME(v_##T##_st_tnsr##suffix##_rmw, StoreTensor<Vector<element::T>, kWindow, int>)

#define TILEHOST_TENSOR_ACCESS(T)                                                          \
  TILEHOST_WINDOW(T, , kWhole)                                                             \
  TILEHOST_WINDOW(T, _low, kLow)                                                           \
  TILEHOST_WINDOW(T, _high, kHigh)                                                         \
  TILEHOST_NAME(v_##T##_st_tnsr_partial, StoreTensorPartial<element::T>)                   \
  TILEHOST_NAME(v_##T##_st_tnsr_partial_rmw, StoreTensorPartial<element::T, int>)          \
  TILEHOST_NAME(s_##T##_st_tnsr_s, StoreTensor<element::T, Window{0, sizeof(element::T)}>) \
  TILEHOST_NAME(s_##T##_st_tnsr_s_rmw, StoreTensor<element::T, Window{0, sizeof(element::T)}, int>)
TILEHOST_TYPES(TILEHOST_TENSOR_ACCESS)
TILEHOST_VECTOR_NAMES(v_i1_ld_tnsr, LoadMask)
TILEHOST_NAME(v_i1_st_tnsr, StoreMask)

inline std::uint32_t get_dim_size(int tensor, unsigned dim) { return descriptor_field(tensor, Field::kSize, dim); }
inline std::uint32_t get_dim_stride(int tensor, unsigned dim) { return descriptor_field(tensor, Field::kStride, dim); }
inline std::uint32_t get_tensor_hwpref_stride(int tensor) {
  return descriptor_field(tensor, Field::kPrefetchStride, 0);
}
inline void set_dim_size(int tensor, unsigned dim, std::uint32_t value) {
  set_descriptor_field(tensor, Field::kSize, dim, value);
}
inline void set_dim_stride(int tensor, unsigned dim, std::uint32_t value) {
  set_descriptor_field(tensor, Field::kStride, dim, value);
}
inline void set_tensor_hwpref_stride(int tensor, std::uint32_t value) {
  set_descriptor_field(tensor, Field::kPrefetchStride, 0, value);
}

#define TILEHOST_PAD(name, T)                               \
  TILEHOST_OBJECT(get_pad_value_##name, GetPad<element::T>) \
  TILEHOST_OBJECT(set_pad_value_##name, SetPad<element::T>)
TILEHOST_PAD(uint, u32)
TILEHOST_PAD(int, i32)
TILEHOST_PAD(float, f32)
TILEHOST_PAD(ushort, u16)
TILEHOST_PAD(short, i16)
TILEHOST_PAD(uchar, u8)
TILEHOST_PAD(char, i8)
TILEHOST_PAD(bf16, bf16)

}  // namespace names
}  // namespace tilehost::tpc
