// Sequences, triangles, random bits and histograms.
#pragma once

#include "tilehost/dialects/pto/index/rules.hpp"

namespace pto {

using TRandomKey = std::uint32_t[PTO_RANDOM_KEY_SIZE];
using TRandomCounter = std::uint32_t[PTO_RANDOM_COUNTER_SIZE];

}  // namespace pto

namespace tilehost::pto {

void write_sequence(TileRef dst, std::uint32_t first, bool descending, TileRef tmp);
void write_triangle(TileRef dst, int diagonal, bool upper, std::uint64_t one);
void write_random(TileRef dst, const TRandomKey& key, const TRandomCounter& counter, int rounds);
void write_histogram(TileRef dst, TileRef src, TileRef prefixes, int byte);

template <bool A5, typename Dst, typename T>
constexpr void check_sequence() {
  static_assert(Dst::Loc == TileType::Vec, "TCI: needs a Vec tile");
  static_assert(std::is_same_v<typename Dst::DType, T>, "TCI: the first value must have the tile's element type");
  static_assert(kHoldsIndices<Dst> || (!A5 && kIsOneOf<T, half, bfloat16_t, float>),
                "TCI: counts in 16- and 32-bit integers, and in floats on A2/A3");
}

}  // namespace tilehost::pto

namespace pto {

template <typename Dst, int Upper, typename... Events>
PTO_INST RecordEvent TTRI(Dst& dst, int diagonal, Events&... events) {
  static_assert(detail::kAreVecRows<Dst>, "TTRI: needs a row-major Vec tile");
  static_assert(Upper == 0 || Upper == 1, "TTRI: 0 asks for the lower triangle and 1 for the upper");
  TSYNC(events...);
  detail::write_triangle(dst.ref(), diagonal, Upper == 1, detail::bits_of(static_cast<typename Dst::DType>(1)));
  return {};
}

inline namespace TILEHOST_PTO_CHIP {

template <typename Dst, typename T, int Descending, typename... Events>
PTO_INST RecordEvent TCI(Dst& dst, T first, Events&... events) {
  detail::check_sequence<detail::kIsA5, Dst, T>();
  TSYNC(events...);
  detail::write_sequence(dst.ref(), detail::bits_of(first), Descending != 0, {});
  return {};
}

template <typename Dst, typename Tmp, typename T, int Descending, typename... Events>
PTO_INST RecordEvent TCI(Dst& dst, T first, Tmp& tmp, Events&... events) {
  detail::check_sequence<detail::kIsA5, Dst, T>();
  TSYNC(events...);
  detail::write_sequence(dst.ref(), detail::bits_of(first), Descending != 0, tmp.ref());
  return {};
}

template <std::uint16_t Rounds = 10, typename Dst, typename... Events>
PTO_INST RecordEvent TRANDOM(Dst& dst, TRandomKey& key, TRandomCounter& counter, Events&... events) {
  static_assert(detail::kIsA5 && is_tile_data_v<Dst>, "TRANDOM: needs A5");
  static_assert(detail::kAreVecRows<Dst> && detail::kHoldsWords<Dst>,
                "TRANDOM: fills a row-major Vec tile of 32-bit integers");
  static_assert(Rounds == 7 || Rounds == 10, "TRANDOM: takes 7 or 10 rounds");
  TSYNC(events...);
  detail::write_random(dst.ref(), key, counter, Rounds);
  return {};
}

template <HistByte Byte, typename Dst, typename Src, typename Prefixes, typename... Events>
PTO_INST RecordEvent THISTOGRAM(Dst& dst, Src& src, Prefixes& prefixes, Events&... events) {
  static_assert(detail::kIsA5 && is_tile_data_v<Dst>, "THISTOGRAM: needs A5");
  static_assert(detail::kAreVecRows<Dst, Src>, "THISTOGRAM: needs row-major Vec tiles");
  static_assert(detail::kIsOneOf<typename Dst::DType, std::uint32_t> && Dst::Cols >= 256,
                "THISTOGRAM: a row of dst holds 256 uint32_t");
  static_assert(detail::kIsOneOf<typename Src::DType, std::uint16_t, std::uint32_t>,
                "THISTOGRAM: counts uint16_t or uint32_t");
  static_assert(static_cast<std::size_t>(Byte) < sizeof(typename Src::DType),
                "THISTOGRAM: the elements have no such byte");
  static_assert(detail::kIsOneOf<typename Prefixes::DType, std::uint8_t>, "THISTOGRAM: the filter holds uint8_t");
  TSYNC(events...);
  detail::write_histogram(dst.ref(), src.ref(), prefixes.ref(), static_cast<int>(Byte));
  return {};
}

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
