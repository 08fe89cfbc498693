#include "tilehost/dialects/ascendc/cube/load_3d.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "tilehost/dialects/ascend/img2col.hpp"
#include "tilehost/dialects/ascendc/cube/fractals.hpp"

namespace tilehost::ascendc {
namespace {

using ascend::Origin;
using ascend::slice;
using ascend::Slide;

constexpr const char* kCall = "LoadData";
constexpr std::uint32_t kLeastBoundary = 1024;

struct LoadRegisters {
  std::optional<FeatureMap> maps[2];
  std::uint32_t boundary = 0;
  AscendC::LoadDataRepeatParam repeat;
};

LoadRegisters& registers() { return Core::current().registers<LoadRegisters>(); }

std::int32_t field(std::uint64_t packed, int bits, int index) { return numeric::bit_field(packed, bits * index, bits); }

// `side` is 0 for the width and 1 for the height.
Slide slide_of(std::int32_t extent, std::int32_t before, std::int32_t after, std::uint64_t filter, int side,
               bool large) {
  const std::int32_t taps = field(filter, 8, 2 + side) + (large ? 256 : 0);
  return {extent, before, after, taps, taps == 1 ? 1 : field(filter, 8, 4 + side), field(filter, 8, side)};
}

bool is_identity(const Slide& slide) { return slide.taps == 1 && slide.stride == 1 && slide.before + slide.after == 0; }

// Reads windows of the unfolded matrix from a feature map in L1. The map is a plane of pixels for each 32 bytes of
// channels, then a narrower plane for any channels left over.
class Unfolder {
 public:
  Unfolder(Core& core, LocalRef from, const ascend::Unfolding& unfolding, std::int64_t boundary)
      : core_(core),
        from_(from),
        unfolding_(unfolding),
        boundary_(boundary),
        pixels_(std::int64_t{unfolding.down.extent} * unfolding.across.extent),
        plane_cols_(std::int64_t{unfolding.down.taps} * unfolding.across.taps * unfolding.block) {}

  void load(const Operand& to, Origin origin) const {
    const std::int64_t block = unfolding_.block;
    const std::int64_t whole = unfolding_.channels / block;
    const std::int64_t rest = unfolding_.channels % block;
    const bool wraps = boundary_ != 0 && address_of(whole) + pixels_ * rest * from_.element_size() > boundary_;
    const std::int64_t end = origin.col + to.view.axes[1].extent;
    // Each step takes the planes that lie together. The last one also takes the columns beyond the matrix.
    for (std::int64_t col = origin.col, next = 0; col < end; col = next) {
      const std::int64_t plane = std::min(col / plane_cols_, rest == 0 ? whole - 1 : whole);
      const std::int64_t planes = plane == whole || wraps ? 1 : whole - plane;
      const bool is_last = (plane + planes) * block >= unfolding_.channels;
      next = is_last ? end : std::min(end, (plane + planes) * plane_cols_);
      ascend::Unfolding part = unfolding_;
      part.block = static_cast<std::int32_t>(plane == whole ? rest : block);
      part.channels = static_cast<std::int32_t>(planes * part.block);
      load_planes(slice(to, 1, col - origin.col, next - col), address_of(plane), part,
                  {origin.row, col - plane * plane_cols_});
    }
  }

 private:
  std::int64_t address_of(std::int64_t plane) const { return from_.address() + plane * pixels_ * kBlockBytes; }
  std::int64_t wrapped(std::int64_t address) const { return boundary_ == 0 ? address : address % boundary_; }

  void load_planes(const Operand& to, std::int64_t address, const ascend::Unfolding& part, Origin origin) const {
    if (is_identity(part.down) && is_identity(part.across)) return copy_planes(to, address, part, origin);
    if (boundary_ != 0 && wrapped(address) + pixels_ * part.block * from_.element_size() > boundary_) {
      device::fail_constraint(
          "LoadData: a filter or padding over a plane that crosses the boundary is not implemented");
    }
    ascend::img2col(core_, kCall, to, core_.address(Space::kL1, wrapped(address)), part, origin);
  }

  // Under a 1 x 1 filter the map is already the matrix, in fractals. This is how most kernels feed a plain product.
  void copy_planes(const Operand& to, std::int64_t address, const ascend::Unfolding& part, Origin origin) const {
    const std::int64_t size = from_.element_size();
    const std::int64_t pixel = part.block * size;
    const Origin kept = {std::clamp<std::int64_t>(pixels_ - origin.row, 0, to.view.axes[0].extent),
                         std::clamp<std::int64_t>(part.channels - origin.col, 0, to.view.axes[1].extent)};
    const ascend::Mover mover(core_, kCall, Pipe::kMte1);
    address += (origin.col / part.block * pixels_ + origin.row) * pixel;
    for (std::int64_t row = 0, rows = 0; row < kept.row && kept.col > 0; row += rows) {
      const std::int64_t first = wrapped(address + row * pixel);
      rows = boundary_ == 0 ? kept.row : std::clamp<std::int64_t>((boundary_ - first) / pixel, 1, kept.row - row);
      Operand source = {{core_.address(Space::kL1, first),
                         from_.type(),
                         {{rows, pixel}, {kept.col, size, part.block, pixels_ * pixel}}},
                        Space::kL1,
                        Use::kRead};
      source.alignment = 1;
      mover.copy_window({slice(slice(to, 0, 0, rows), 1, 0, kept.col), source}, {row, 0}, {});
    }
    if (kept.row < to.view.axes[0].extent || kept.col < to.view.axes[1].extent) mover.fill_margins(to, kept, 0);
  }

  Core& core_;
  LocalRef from_;
  ascend::Unfolding unfolding_;
  std::int64_t boundary_;
  std::int64_t pixels_;
  std::int64_t plane_cols_;
};

// Where the rows and columns of the unfolded matrix go. In L0B it is the right matrix as it stands.
Operand destination_of(const Core& core, LocalRef to, bool transpose, std::int64_t rows, std::int64_t cols) {
  const std::int64_t size = to.element_size();
  const std::int64_t block = kBlockBytes / size;
  if (to.space() == Space::kL0A && !transpose) {
    return loaded_operand(
        core, kCall, to,
        {{rows, kBlockBytes, kFractalRows, cols * size * kFractalRows}, {cols, size, block, kFractalBytes}});
  }
  if (size == 1)
    device::fail_constraint("LoadData: a feature map that is transposed, or goes to B2, needs 16- or 32-bit elements");
  if (to.space() == Space::kL0B) {
    return loaded_operand(core, kCall, to,
                          {{rows, size, block, round_up(cols, kFractalRows) * kBlockBytes}, {cols, kBlockBytes}});
  }
  return loaded_operand(core, kCall, to,
                        {{rows, size, block, kFractalBytes},
                         {cols, kBlockBytes, kFractalRows, round_up(rows, kFractalRows) * size * kFractalRows}});
}

}  // namespace

void set_load_map(FeatureMap map, bool right) { registers().maps[right ? 1 : 0] = map; }

void load_unfolded(LocalRef to, LocalRef from, AscendC::LoadData3DParamsV2Pro params) {
  Core& core = Core::current();
  if (!runs_on(core, kCall, CoreKind::kCube)) return;
  require_matrix_input(kCall, to);
  require_space(kCall, "its source", from, Space::kL1);
  check_alignment(kCall, "its source", from, kBlockBytes);
  if (params.enSmallK) device::fail_constraint("LoadData: enSmallK is not available on dav-2201");
  const LoadRegisters& state = core.registers<LoadRegisters>();
  const std::optional<FeatureMap>& map = state.maps[params.fMatrixCtrl ? 1 : 0];
  if (!map) device::fail_constraint("LoadData takes its feature map from SetFmatrix, which this core has not called");
  if (state.boundary != 0 && from.address() >= state.boundary) {
    device::report_constraint(
        fmt::format("LoadData reads a source at {}, beyond the boundary of {}", from.address(), state.boundary));
  }

  // From here on, two 4-bit values count as one byte.
  const int pairs = numeric::is_packed_pair(to.type()) ? 1 : 0;
  const DType type = numeric::bits_of_size(to.element_size());
  const std::int32_t block = static_cast<std::int32_t>(kBlockBytes) / to.element_size();
  const std::uint32_t pad_bits = core.registers<ascend::PaddingRegisters>().bits[0];
  const ascend::Unfolding unfolding = {
      slide_of(map->height, map->top, map->bottom, params.filterConfig, 1, params.filterSizeH),
      slide_of(map->width, map->left, map->right, params.filterConfig, 0, params.filterSizeW),
      params.channelSize >> pairs, block, pairs == 1 ? (pad_bits & 15) * 0x11 : pad_bits};
  const std::int64_t cols = round_up((field(params.extConfig, 16, 0) + pairs) >> pairs, block);
  const std::int64_t rows = field(params.extConfig, 16, 1);
  const Origin origin = {field(params.extConfig, 16, 3), field(params.extConfig, 16, 2) >> pairs};
  const std::int64_t repeats = state.repeat.repeatTime;
  if (map->height == 0 || map->width == 0 || unfolding.channels == 0 || unfolding.down.taps == 0 ||
      unfolding.across.taps == 0 || rows == 0 || cols == 0 || repeats == 0) {
    return;
  }
  if (origin.col % block != 0) {
    device::fail_constraint(
        fmt::format("LoadData is given a kStartPt of {}, not a multiple of {}", origin.col << pairs, block << pairs));
  }

  const ascend::UnfoldRepeats windows(repeats, state.repeat.repeatMode != 0, state.repeat.repeatStride, {rows, cols},
                                      round_up(rows, kFractalRows), block);
  const Operand whole =
      destination_of(core, to.as(type), params.enTranspose, rows + windows.last().row, cols + windows.last().col);
  const Unfolder unfolder(core, from.as(type), unfolding, state.boundary);
  // A transposed fractal of 32-bit values holds two blocks of columns, which a slice cannot start between.
  const bool by_block =
      whole.view.axes[1].tile > block && (repeats > 1 || state.boundary != 0 || unfolding.channels % block != 0);
  windows.for_each(whole, origin, by_block ? block : cols,
                   [&](const Operand& part, Origin first) { unfolder.load(part, first); });
}

}  // namespace tilehost::ascendc

namespace AscendC {

void SetLoadDataBoundary(uint32_t bytes) {
  if (bytes != 0 && bytes < detail::kLeastBoundary) {
    tilehost::device::report_constraint(
        fmt::format("SetLoadDataBoundary is given {}; a boundary is 0 or at least {}", bytes, detail::kLeastBoundary));
  }
  detail::registers().boundary = bytes;
}

void SetLoadDataRepeat(LoadDataRepeatParam params) { detail::registers().repeat = params; }

}  // namespace AscendC
