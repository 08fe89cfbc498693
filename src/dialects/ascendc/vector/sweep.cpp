#include "tilehost/dialects/ascendc/vector/sweep.hpp"

namespace tilehost::ascendc {

bool Sweep::blocks_meet() const {
  const RepeatLayout& layout = tracks[0].layout;
  const std::int64_t blocks = divide_up(layout.bytes_of(runs.body.lanes), layout.block_bytes);
  for (std::int64_t block = 1; block < blocks; ++block) {
    const std::int64_t offset = block * layout.block_step;
    if (offset != 0 && offset % layout.repeat_step == 0 && offset / layout.repeat_step < count()) return true;
  }
  return false;
}

}  // namespace tilehost::ascendc
