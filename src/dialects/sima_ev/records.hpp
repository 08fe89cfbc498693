// Tiles whose pixels have too few channels to fill a vector, such as an image's three.
#pragma once

#include "tilehost/dialects/sima_ev/nest.hpp"
#include "tilehost/engine/walk.hpp"

namespace tilehost::sima_ev {

// Each pixel has a record of at most engine::kLongestRecord bytes: a plane of `width` for each byte of an element.
struct Records {
  Nest pixels;
  Loop channels;  // The rest of a plane is padding.
  std::int64_t width;
};

// Moves the records between the tensor on the tiled side and a buffer of plain elements, a piece at a time. `transfer`
// gets a nest between that buffer and the other side, whose rows are many pixels long.
void stage_records(const Records& records, const View& tiled, Side side, engine::Visitor<const Nest&> transfer);

}  // namespace tilehost::sima_ev
