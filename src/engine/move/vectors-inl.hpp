// Loads and stores of any lane type at byte addresses. Included once for each SIMD target.
#if defined(TILEHOST_MOVE_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_MOVE_VECTORS_INL
#undef TILEHOST_MOVE_VECTORS_INL
#else
#define TILEHOST_MOVE_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <bit>

#include "tilehost/engine/move/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::moving::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::int64_t kVector = HWY_MIN(HWY_MAX_BYTES, 64);
// Shuffles are cheapest within blocks of this many bytes.
constexpr std::int64_t kBlock = 16;

template <typename T>
constexpr std::int64_t kSize = sizeof(T);

template <typename T, std::int64_t Width>
using Tag = hn::CappedTag<T, Width / sizeof(T)>;

template <typename D>
HWY_INLINE hn::Vec<D> load(D d, const Byte* from) {
  return hn::LoadU(d, reinterpret_cast<const hn::TFromD<D>*>(from));
}

template <typename D>
HWY_INLINE void store(hn::Vec<D> vector, D d, Byte* to) {
  hn::StoreU(vector, d, reinterpret_cast<hn::TFromD<D>*>(to));
}

// A vector of `Pieces` pieces of `Width` bytes, which lie `pitch` apart.
template <typename T, std::int64_t Pieces, std::int64_t Width>
HWY_INLINE auto load_pieces(const Byte* from, std::int64_t pitch) {
  const Tag<T, Pieces * Width> d;
  if constexpr (Pieces == 1) {
    return load(d, from);
  } else {
    return hn::Combine(d, load_pieces<T, Pieces / 2, Width>(from + Pieces / 2 * pitch, pitch),
                       load_pieces<T, Pieces / 2, Width>(from, pitch));
  }
}

// Transposes each square, a block wide, in its place.
template <typename Vector, int Side>
HWY_INLINE void turn_squares(Vector (&rows)[Side]) {
  constexpr int kRounds = std::countr_zero(unsigned{Side});
  const hn::DFromV<Vector> d;
#pragma GCC unroll 4
  for (int round = 1; round <= kRounds; ++round) {
    // A round trades one bit of the row number for one of the column number.
    const int partner = Side >> round;
#pragma GCC unroll 16
    for (int row = 0; row < Side; ++row) {
      if ((row & partner) != 0) continue;
      const auto lower = hn::InterleaveLower(d, rows[row], rows[row + partner]);
      rows[row + partner] = hn::InterleaveUpper(d, rows[row], rows[row + partner]);
      rows[row] = lower;
    }
  }
}

// Calls `function` with the unsigned type of this many bytes.
template <typename Function>
HWY_INLINE void with_unit(std::int64_t bytes, const Function& function) {
  if (bytes == 1) return function(std::uint8_t{});
  if (bytes == 2) return function(std::uint16_t{});
  if (bytes == 4) return function(std::uint32_t{});
  function(std::uint64_t{});
}

}  // namespace tilehost::engine::moving::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
