// TPRINT.
#pragma once

#include "tilehost/dialects/pto/core/global_tensor.hpp"
#include "tilehost/dialects/pto/core/tile.hpp"

namespace tilehost::pto {

void print_values(TileRef tile, PrintFormat format);
void print_values(GlobalRef tensor, PrintFormat format);

}  // namespace tilehost::pto

namespace pto {

template <PrintFormat Format = PrintFormat::Width8_Precision4, typename Data>
PTO_INST void TPRINT(Data& data) {
  if constexpr (is_tile_data_v<Data>) {
    static_assert(Data::Loc == TileType::Vec, "TPRINT: an Acc or Mat tile needs a global tensor to pass through");
  }
  detail::print_values(data.ref(), Format);
}

template <PrintFormat Format = PrintFormat::Width8_Precision4, typename Tile, typename Tensor>
PTO_INST void TPRINT(Tile& tile, Tensor& /*staging*/) {
  static_assert(Tile::Loc == TileType::Acc || Tile::Loc == TileType::Mat || Tile::Loc == TileType::Vec,
                "TPRINT: prints a Vec, Mat or Acc tile");
  detail::print_values(tile.ref(), Format);
}

}  // namespace pto
