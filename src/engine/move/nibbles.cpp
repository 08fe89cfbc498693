#include <vector>

#include "tilehost/engine/move.hpp"

namespace tilehost::engine {

// Transposes every 2 x 2 square of values within its two bytes. What remains is a transpose of bytes.
void transpose_nibbles(const View& to, const View& from) {
  using Bytes = std::uint8_t __attribute__((vector_size(16)));
  constexpr std::int64_t kWidth = sizeof(Bytes);
  const std::int64_t pairs = to.axes[1].extent;
  const std::int64_t vectors = (from.axes[1].extent + kWidth - 1) / kWidth;
  const std::int64_t pitch = vectors * kWidth;
  std::vector<Bytes> staged(2 * pairs * vectors);
  copy(View(staged.data(), from.type, {{from.axes[0].extent, pitch}, {from.axes[1].extent, 1}}), from);
  for (std::int64_t pair = 0; pair < pairs; ++pair) {
    Bytes* const even = staged.data() + 2 * pair * vectors;
    Bytes* const odd = even + vectors;
    for (std::int64_t at = 0; at < vectors; ++at) {
      const Bytes differing = ((even[at] >> 4) ^ odd[at]) & 0x0F;
      even[at] ^= differing << 4;
      odd[at] ^= differing;
    }
  }
  copy(to, View(staged.data(), to.type, {{to.axes[0].extent, pitch, 2, 1}, {pairs, 2 * pitch}}));
}

}  // namespace tilehost::engine
