#include "tilehost/dialects/ascend/img2col.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "tilehost/device/finding.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::ascend {
namespace {

using device::Operand;
using engine::View;

struct Range {
  std::int64_t begin;
  std::int64_t end;
};

// Of the filter's `stops`, those at which a tap lies inside the map.
Range stops_inside(const Slide& slide, std::int64_t stops, std::int64_t tap) {
  const auto first_at = [&](std::int64_t position) {
    const std::int64_t ahead = std::max<std::int64_t>(position + slide.before - tap * slide.dilation, 0);
    return std::min(slide.stride == 1 ? ahead : divide_up(ahead, slide.stride), stops);
  };
  return {first_at(0), first_at(slide.extent)};
}

std::int64_t position_of(const Slide& slide, std::int64_t stop, std::int64_t tap) {
  return stop * slide.stride + tap * slide.dilation - slide.before;
}

// The rows of the matrix that are wanted, on the grid of the filter's stops.
struct Grid {
  std::int64_t height;
  std::int64_t width;
  Range rows;
  std::int64_t first_line;
};

// One tap of one channel block, as a pixel for each row, side by side.
void unfold_tap(std::byte* to, const std::byte* plane, const Unfolding& unfolding, engine::DType type, const Grid& grid,
                std::int32_t tap) {
  const std::int64_t pixel = std::int64_t{unfolding.block} * numeric::size_of(type);
  const Slide& down = unfolding.down;
  const Slide& across = unfolding.across;
  const auto& [height, width, rows, first_line] = grid;
  const std::int64_t tap_down = tap / across.taps;
  const std::int64_t tap_across = tap % across.taps;
  const Range lines = stops_inside(down, height, tap_down);
  const Range stops = stops_inside(across, width, tap_across);
  std::int64_t written = 0;
  const auto pad_up_to = [&](std::int64_t row) {
    if (row == written) return;
    if (unfolding.pad_bits == 0) return void(std::memset(to + written * pixel, 0, (row - written) * pixel));
    engine::fill(View::dense(to + written * pixel, type, (row - written) * unfolding.block), unfolding.pad_bits);
  };
  for (std::int64_t line = std::max(lines.begin, first_line); line < lines.end && line * width < rows.end; ++line) {
    const std::int64_t first = std::max(stops.begin, rows.begin - line * width);
    const std::int64_t count = std::min(stops.end, rows.end - line * width) - first;
    if (count <= 0) continue;
    const std::int64_t source =
        position_of(down, line, tap_down) * across.extent + position_of(across, first, tap_across);
    const std::int64_t row = line * width + first - rows.begin;
    pad_up_to(row);
    written = row + count;
    std::byte* const target = to + row * pixel;
    if (across.stride == 1) {
      std::memcpy(target, plane + source * pixel, count * pixel);
    } else {
      engine::copy(View(target, engine::DType::kU8, {{count, pixel}, {pixel, 1}}),
                   View(plane + source * pixel, engine::DType::kU8, {{count, across.stride * pixel}, {pixel, 1}}));
    }
  }
  pad_up_to(rows.end - rows.begin);
}

// `features` holds only the channel blocks that `to` needs, and `origin.col` counts from the first of them.
void unfold(const View& to, const View& features, const Unfolding& unfolding, Origin origin) {
  const std::int64_t size = to.element_size();
  const std::int64_t block = unfolding.block;
  const std::int64_t pixel = block * size;
  const std::int64_t taps = std::int64_t{unfolding.down.taps} * unfolding.across.taps;
  const std::int64_t rows = to.axes[0].extent;
  const std::int64_t strips = divide_up(to.axes[1].extent, block);
  // Strips of whole pixels are made in place if the destination has them, and staged otherwise.
  const bool direct = to.axes[0].tile == 0 && to.axes[0].stride == pixel && to.axes[1].tile == block;
  std::vector<std::byte> staged(direct ? 0 : strips * rows * pixel);
  const View strip_view =
      direct ? to : View(staged.data(), to.type, {{rows, pixel}, {to.axes[1].extent, size, block, rows * pixel}});
  if (direct && origin.col / block + strips > features.axes[0].extent * taps) engine::fill(to, 0);
  const std::int64_t width = unfolding.across.stops();
  const Grid grid = {unfolding.down.stops(), width, {origin.row, origin.row + rows}, origin.row / width};
  auto tap = static_cast<std::int32_t>(origin.col / block);
  for (std::int64_t strip = 0, plane = 0; strip < strips && plane < features.axes[0].extent; ++strip) {
    std::byte* const first = strip_view.base + strip * strip_view.axes[1].tile_stride;
    unfold_tap(first, features.base + plane * features.axes[0].stride, unfolding, to.type, grid, tap);
    if (++tap == taps) {
      tap = 0;
      ++plane;
    }
  }
  if (!direct) engine::copy(to, strip_view);
}

void require_stops(const char* name, const char* direction, const Slide& slide) {
  if (slide.taps > 0 && slide.stride > 0 && slide.dilation > 0 &&
      slide.reach() <= slide.extent + slide.before + slide.after) {
    return;
  }
  device::fail_constraint(fmt::format(
      "{}: a filter of {} {} with dilation {} and stride {} does not fit a feature map of {} {} padded by {}", name,
      direction, slide.taps, slide.dilation, slide.stride, direction, slide.extent, slide.before + slide.after));
}

}  // namespace

void img2col(device::Core& core, const char* name, const Operand& to, const std::byte* features,
             const Unfolding& unfolding, Origin origin) {
  require_stops(name, "height", unfolding.down);
  require_stops(name, "width", unfolding.across);
  if (unfolding.channels == 0) device::fail_constraint(fmt::format("{}: the channel size is 0", name));
  if (origin.col % unfolding.block != 0) {
    device::fail_constraint(
        fmt::format("{}: the first column, {}, must be a multiple of {}", name, origin.col, unfolding.block));
  }
  const std::int64_t size = to.view.element_size();
  const std::int64_t plane = std::int64_t{unfolding.down.extent} * unfolding.across.extent * unfolding.block;
  const std::int64_t columns_per_plane = std::int64_t{unfolding.down.taps} * unfolding.across.taps * unfolding.block;
  const std::int64_t planes = divide_up(unfolding.channels, unfolding.block);
  const std::int64_t first = std::min(planes, origin.col / columns_per_plane);
  const std::int64_t end = std::min(planes, (origin.col + to.view.axes[1].extent - 1) / columns_per_plane + 1);
  const Operand whole{
      {features, to.view.type, {{planes, plane * size}, {plane, size}}}, device::Space::kL1, device::Use::kRead};
  origin.col -= first * columns_per_plane;
  const Sides sides = {to, slice(whole, 0, first, end - first)};
  core.issue({name, device::Pipe::kMte1, device::Dataflow::kGather}, sides,
             [unfolding, origin](const Operand* all) { unfold(all[0].view, all[1].view, unfolding, origin); });
}

}  // namespace tilehost::ascend
