#include "tilehost/dialects/pto/move/img2col.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "tilehost/dialects/ascend/img2col.hpp"
#include "tilehost/dialects/pto/core/operands.hpp"
#include "tilehost/dialects/pto/move/packing.hpp"

namespace tilehost::pto {
namespace {

using ascend::Origin;
using ascend::slice;

// A core has two sets, A and B. On A2/A3 they share all but the map.
struct Img2colRegisters {
  std::optional<ConvWindow> map[2];
  ConvWindow repeat[2];
};

int set_of(SetFmatrixMode mode) {
  return mode == SetFmatrixMode::FMATRIX_B_AUTO || mode == SetFmatrixMode::FMATRIX_B_MANUAL ? 1 : 0;
}

int shared_set_of(SetFmatrixMode mode) { return is_a5(Core::current()) ? set_of(mode) : 0; }

std::uint32_t& padding_of(SetFmatrixMode mode) {
  return Core::current().registers<ascend::PaddingRegisters>().bits[shared_set_of(mode)];
}

bool is_manual(SetFmatrixMode mode) {
  return mode == SetFmatrixMode::FMATRIX_A_MANUAL || mode == SetFmatrixMode::FMATRIX_B_MANUAL;
}

Img2colRegisters& registers() { return Core::current().registers<Img2colRegisters>(); }

// Where the rows and columns of the unfolded matrix go. It is packed by its own shape, whatever the tile's capacity,
// unless a register gives the pitch, as it may on A5.
Operand destination_of(Core& core, TileRef matrix, bool transpose, const ConvWindow& repeat) {
  TileLayout layout = matrix.layout();
  layout.compact = CompactMode::Normal;
  const TileRef packed(&layout, matrix.address(), transpose ? matrix.cols() : matrix.rows(),
                       transpose ? matrix.rows() : matrix.cols());
  note_packing(core, packed);
  Operand whole = operand_of(core, packed, Use::kWrite);
  if (is_a5(core) && repeat.dst_stride != 0)
    whole.view.axes[1].tile_stride = std::int64_t{repeat.dst_stride} * CUBE_BLOCK_SIZE;
  whole = slice(whole, 0, repeat.dst_m_position, packed.rows());
  if (transpose) std::swap(whole.view.axes[0], whole.view.axes[1]);
  return whole;
}

}  // namespace

void set_feature_map(ConvWindow window, SetFmatrixMode mode) {
  if (is_manual(mode)) registers().map[set_of(mode)] = window;
}

void forget_feature_map(SetFmatrixMode mode) { registers().map[set_of(mode)].reset(); }

void set_img2col_repeat(ConvWindow window, SetFmatrixMode mode) {
  if (is_manual(mode)) registers().repeat[shared_set_of(mode)] = window;
}

void set_img2col_padding(std::uint32_t bits, SetFmatrixMode mode) {
  if (is_manual(mode)) padding_of(mode) = bits;
}

void unfold_features(TileRef to, ConvRef from, ConvWindow window, SetFmatrixMode mode, std::uint32_t row,
                     std::uint32_t col) {
  Core& core = Core::current();
  Img2colRegisters& state = registers();
  const int set = set_of(mode);
  const int shared = shared_set_of(mode);
  if (!is_manual(mode)) {
    state.map[set] = state.repeat[shared] = window;
    padding_of(mode) = window.pad_bits;
  }
  if (!state.map[set]) {
    device::fail_constraint(
        "TIMG2COL: a MANUAL mode needs a SETFMATRIX with that mode first. On A2/A3, a TMOV or TEXTRACT to a Left tile "
        "overwrites register A, and a transposing one to a Right tile overwrites B");
  }
  const ConvWindow& map = *state.map[set];
  const ascend::Unfolding unfolding = {
      {map.fmap_h, map.pad[2], map.pad[3], window.filter_h, window.dilation_h, window.stride_h},
      {map.fmap_w, map.pad[0], map.pad[1], window.filter_w, window.dilation_w, window.stride_w},
      window.channel_size,
      static_cast<std::int32_t>(from.shape[from.rank - 1]),
      padding_of(mode)};
  const std::int64_t block = to.layout().box_cols;
  if (window.transpose && to.layout().element_size() == 1 && !is_a5(core))
    device::fail_constraint("TIMG2COL: on A2/A3, a transpose needs elements of 2 or 4 bytes");
  const ConvWindow& repeat = state.repeat[shared];
  if (repeat.repeat_time == 0) return;

  const std::int64_t rows = to.rows();
  const std::int64_t cols = ascend::round_up(to.cols(), block);
  const std::int64_t tall =
      ascend::round_up(rows, window.transpose ? std::max(block, ascend::kFractalRows) : ascend::kFractalRows);
  const ascend::UnfoldRepeats repeats(repeat.repeat_time, repeat.repeat_mode != 0, repeat.repeat_stride, {rows, cols},
                                      tall, block);
  const Operand whole = destination_of(core, to.with_shape(tall + repeats.last().row, cols + repeats.last().col),
                                       window.transpose, repeat);
  // Transposed, a fractal of floats holds two blocks of columns, and a repeat may start at the second.
  const std::int64_t piece = repeats.count > 1 && whole.view.axes[1].tile > block ? block : cols;
  repeats.for_each(whole, {row, col}, piece, [&](const Operand& part, Origin origin) {
    ascend::img2col(core, "TIMG2COL", part, base_of(core, from.space, from.address), unfolding, origin);
  });
}

}  // namespace tilehost::pto
