#include "tilehost/device/atomic_store.hpp"

#include <mutex>

#include "tilehost/engine/map.hpp"

namespace tilehost::device {

void combine_atomically(engine::MapOp op, const engine::View& to, const engine::View& from) {
  // One lock for a whole tile lets the arithmetic run in vectors, which beats an atomic for each element.
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  engine::map(op, to, to, from);
}

}  // namespace tilehost::device
