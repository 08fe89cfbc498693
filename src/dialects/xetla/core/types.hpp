// XeTLA's element types, enumerations and markers.
#pragma once

#include <cstdint>
#include <type_traits>

#include "tilehost/dialects/xetla/runtime/services.hpp"
#include "tilehost/dialects/xetla/sycl/scalars.hpp"
#include "tilehost/numeric/traits.hpp"

#define KERNEL_MAIN
#define KERNEL_FUNC
#define SYCL_ESIMD_KERNEL
#define SYCL_ESIMD_FUNCTION
#define __XETLA_API inline
// It only pins the order of the vendor compiler's instructions.
#define SW_BARRIER()

template <typename T>
using remove_const_t = std::remove_const_t<T>;

constexpr std::uint32_t div_round_up(std::uint32_t count, std::uint32_t unit) { return (count + unit - 1) / unit; }

namespace gpu::xetla {

// Programs open XeTLA's namespaces wholesale, so ours stay behind one name.
namespace host = ::tilehost::xetla;

using bf16 = sycl::ext::oneapi::bfloat16;
using fp16 = sycl::half;
using tf32 = sycl::ext::intel::experimental::esimd::tfloat32;

// Two unsigned 4-bit values, the first in the low nibble.
struct int4x2 {
  static constexpr host::DType kDType = host::DType::kU8;

  std::uint8_t data;

  int4x2() = default;
  int4x2(std::uint8_t byte) : data(byte) {}
  operator std::uint8_t() const { return data; }
};

enum class gpu_arch : std::uint8_t { Xe };
enum class mem_layout : std::uint8_t { row_major, col_major };
enum class mem_space : std::uint8_t { global, local };
enum class msg_type : std::uint8_t { block_2d, block_1d, scatter, atomic_add, unaligned_2d };
enum class reg_layout : std::uint8_t { linear, tiled, vnni_tiled, transpose_tiled, vnni_tiled_col_major };
enum class mma_engine : std::uint8_t { xmx, fpu };
enum class reduce_op : std::uint8_t { sum, prod, min, max };
enum class tdesc_update_dir : std::uint8_t { x_dir, y_dir };
enum class data_size : std::uint8_t { default_size, u8, u16, u32, u64, u8u32, u16u32, u16u32h };
enum class cache_hint : std::uint8_t { none, uncached, cached, write_back, write_through, streaming, read_invalidate };
enum class memory_kind : std::uint8_t { untyped_global, untyped_global_low_pri, typed_global, shared_local };
enum class fence_op : std::uint8_t { none, evict, invalidate, discard, clean, flushl2 };
enum class fence_scope : std::uint8_t { group, local, tile, gpu, gpus, system, sysacq };

}  // namespace gpu::xetla

namespace tilehost::xetla {

using namespace ::gpu::xetla;

using numeric::kIsOneOf;

// For moving elements unchanged, which a double can do too.
template <typename T>
inline constexpr DType kStoredAs = numeric::dtype_of<std::conditional_t<kIsOneOf<T, double>, std::uint64_t, T>>;

}  // namespace tilehost::xetla

namespace gpu::xetla {

template <typename T>
struct is_internal_type : std::bool_constant<host::kIsOneOf<T, bf16, tf32, int4x2>> {};
template <typename T>
struct is_floating_point : std::bool_constant<host::kIsOneOf<T, bf16, fp16, tf32, float, double>> {};
template <typename T>
struct is_integral : std::is_integral<T> {};

template <typename T>
using native_type_t = std::conditional_t<std::is_same_v<T, int4x2>, std::uint8_t, T>;

template <int kBytes>
using get_uint_type_t = tilehost::numeric::Unsigned<kBytes>;
template <typename T>
using uint_type_t = get_uint_type_t<sizeof(T)>;

}  // namespace gpu::xetla
