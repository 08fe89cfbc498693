// Instructions that give a tile or a tensor its address, and move no data.
#pragma once

#include "tilehost/dialects/pto/core/buffer_limits.hpp"
#include "tilehost/dialects/pto/core/conv_tile.hpp"
#include "tilehost/dialects/pto/core/event.hpp"
#include "tilehost/dialects/pto/core/global_tensor.hpp"
#include "tilehost/dialects/pto/core/tile.hpp"

namespace pto {

template <typename T, typename Address>
PTO_INST void TASSIGN(T& object, Address address) {
  if constexpr (is_global_data_v<T>) {
    static_assert(std::is_convertible_v<Address, typename T::DType*>,
                  "TASSIGN: a global tensor takes a pointer to its own element type");
    object.bind(address);
  } else {
    static_assert(std::is_integral_v<Address> || std::is_enum_v<Address>,
                  "TASSIGN: a tile's address must be an integer");
    object.bind(detail::TileRef::offset_of(static_cast<std::uint64_t>(address)));
  }
}

template <typename T, typename Address>
PTO_INST void TASSIGN_IMPL(T& object, Address address) {
  TASSIGN(object, address);
}

inline namespace TILEHOST_PTO_CHIP {

template <std::size_t Address, typename T>
PTO_INST void TASSIGN(T& tile) {
  static_assert(is_tile_data_v<T> || is_conv_tile_v<T>, "TASSIGN<address>: only a tile has a compile-time address");
  constexpr std::size_t kCapacity = detail::kBufferBytes[static_cast<int>(T::Loc)];
  static_assert(kCapacity > 0, "TASSIGN: this chip has no buffer for this kind of tile");
  static_assert(Address % 32 == 0, "TASSIGN: the address must be a multiple of 32");
  if constexpr (is_tile_data_v<T>) {
    constexpr bool kPairs = tilehost::numeric::is_packed_pair(T::kLayout.type);
    static_assert(Address + (kPairs ? T::kPairLayout : T::kLayout).bytes() <= kCapacity,
                  "TASSIGN: the tile ends past its buffer");
  } else {
    static_assert(Address < kCapacity, "TASSIGN: the tile starts past its buffer");
  }
  tile.bind(Address);
}

}  // namespace TILEHOST_PTO_CHIP

template <typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TRESHAPE(Dst& dst, Src& src, Events&... events) {
  static_assert(Dst::Loc == Src::Loc, "TRESHAPE: both tiles must be in the same buffer");
  TSYNC(events...);
  dst.bind(src.address());
  return {};
}

template <typename Dst, typename Src, typename... Events>
PTO_INST RecordEvent TSUBVIEW(Dst& dst, Src& src, std::uint16_t row, std::uint16_t col, Events&... events) {
  static_assert(Dst::Loc == Src::Loc, "TSUBVIEW: both tiles must be in the same buffer");
  TSYNC(events...);
  dst.bind(detail::address_in(src.ref(), row, col));
  return {};
}

}  // namespace pto
