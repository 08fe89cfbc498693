// Whether views share a byte. Both answers are exact, so interleaved tensors in one buffer are allowed.
#pragma once

#include "tilehost/engine/view.hpp"

namespace tilehost::sima_ev {

// The views have plain axes. `first` must not overlap itself.
bool overlaps_itself(const engine::View& view);
bool overlap(const engine::View& first, const engine::View& second);

}  // namespace tilehost::sima_ev
