#include <vector>

#include "tilehost/engine/move.hpp"

namespace tilehost::engine {

// The squares' first and second rows are staged as two planes, where whole vectors can exchange their corners.
void transpose_nibbles(const View& to, const View& from) {
  using Bytes = std::uint8_t __attribute__((vector_size(16)));
  constexpr std::int64_t kWidth = sizeof(Bytes);
  const std::int64_t vectors = (from.count() / 2 + kWidth - 1) / kWidth;
  std::vector<Bytes> planes(2 * vectors);
  View squares = from;
  --squares.rank;
  View staged = packed_like(planes.data(), squares);
  staged.append({2, vectors * kWidth});
  copy(staged, from);
  for (std::int64_t at = 0; at < vectors; ++at) {
    const Bytes differing = ((planes[at] >> 4) ^ planes[vectors + at]) & 0x0F;
    planes[at] ^= differing << 4;
    planes[vectors + at] ^= differing;
  }
  copy(to, staged);
}

}  // namespace tilehost::engine
