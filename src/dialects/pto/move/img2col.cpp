#include "tilehost/dialects/pto/move/img2col.hpp"

#include <optional>

#include "tilehost/dialects/ascend/img2col.hpp"
#include "tilehost/dialects/pto/core/operands.hpp"
#include "tilehost/dialects/pto/move/packing.hpp"

namespace tilehost::pto {
namespace {

// A core has two sets, A and B. On A2/A3 they share all but the map.
struct Img2colRegisters {
  std::optional<ConvWindow> map[2];
  ConvWindow repeat[2];
  std::uint32_t pad_bits[2] = {};
};

int set_of(SetFmatrixMode mode) {
  return mode == SetFmatrixMode::FMATRIX_B_AUTO || mode == SetFmatrixMode::FMATRIX_B_MANUAL ? 1 : 0;
}

int shared_set_of(SetFmatrixMode mode) { return is_a5(Core::current()) ? set_of(mode) : 0; }

bool is_manual(SetFmatrixMode mode) {
  return mode == SetFmatrixMode::FMATRIX_A_MANUAL || mode == SetFmatrixMode::FMATRIX_B_MANUAL;
}

Img2colRegisters& registers() { return Core::current().registers<Img2colRegisters>(); }

}  // namespace

void set_feature_map(ConvWindow window, SetFmatrixMode mode) {
  if (is_manual(mode)) registers().map[set_of(mode)] = window;
}

void forget_feature_map(SetFmatrixMode mode) { registers().map[set_of(mode)].reset(); }

void set_img2col_repeat(ConvWindow window, SetFmatrixMode mode) {
  if (is_manual(mode)) registers().repeat[shared_set_of(mode)] = window;
}

void set_img2col_padding(std::uint32_t bits, SetFmatrixMode mode) {
  if (is_manual(mode)) registers().pad_bits[shared_set_of(mode)] = bits;
}

void unfold_features(TileRef to, ConvRef from, ConvWindow window, SetFmatrixMode mode, std::uint32_t row,
                     std::uint32_t col) {
  Core& core = Core::current();
  Img2colRegisters& state = registers();
  const int set = set_of(mode);
  const int shared = shared_set_of(mode);
  if (!is_manual(mode)) {
    state.map[set] = state.repeat[shared] = window;
    state.pad_bits[shared] = window.pad_bits;
  }
  if (!state.map[set]) {
    device::fail_constraint(
        "TIMG2COL: a MANUAL mode needs a SETFMATRIX with that mode first. On A2/A3, a TMOV or TEXTRACT to a Left tile "
        "overwrites register A, and a transposing one to a Right tile overwrites B");
  }
  if (window.transpose) device::fail_constraint("TIMG2COL: SetTranspose(true) is not implemented");
  if (state.repeat[shared].repeat_time > 1)
    device::fail_constraint("TIMG2COL: a repeat time above 1 is not implemented");
  const ConvWindow& map = *state.map[set];
  const ascend::Unfolding unfolding = {
      {map.fmap_h, map.pad[2], map.pad[3], window.filter_h, window.dilation_h, window.stride_h},
      {map.fmap_w, map.pad[0], map.pad[1], window.filter_w, window.dilation_w, window.stride_w},
      window.channel_size,
      static_cast<std::int32_t>(from.shape[from.rank - 1]),
      state.pad_bits[shared]};
  // The matrix is packed by its valid shape, whatever the tile's capacity. A5 takes its pitch from a register.
  TileLayout layout = to.layout();
  layout.compact = CompactMode::Normal;
  const TileRef packed(&layout, to.address(), to.rows(), to.cols());
  note_packing(core, packed);
  Operand whole = operand_of(core, packed, Use::kWrite);
  if (is_a5(core) && state.repeat[shared].dst_stride != 0) {
    whole.view.axes[1].tile_stride = std::int64_t{state.repeat[shared].dst_stride} * CUBE_BLOCK_SIZE;
  }
  const Operand written = ascend::slice(ascend::slice(whole, 0, state.repeat[shared].dst_m_position, to.rows()), 1, 0,
                                        ascend::round_up(to.cols(), layout.box_cols));
  ascend::img2col(core, "TIMG2COL", written, base_of(core, from.space, from.address), unfolding, {row, col});
}

}  // namespace tilehost::pto
