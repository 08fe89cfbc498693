// Moves tiles between memory and their register layout.
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "tilehost/dialects/xetla/runtime/surface.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::xetla {
namespace {

using device::FindingKind;
using engine::Axis;
using engine::View;

void check_tile(WorkGroup& group, const TileLayout& layout, const Surface& surface, const Rectangle& part) {
  if (surface.edges == Edges::kPerColumn && part.columns < layout.width) {
    group.report(
        {.kind = FindingKind::kOutOfBounds,
         .severity = device::Severity::kWarning,
         .text = fmt::format("a tile op reads a scale, offset or bias up to column {}, and it has {}; the rest "
                             "read as zero here",
                             surface.x + layout.width - 1, surface.width),
         .fix = "pad it, and its shape, to a whole number of work-group tiles"});
  }
  const int block_bytes = layout.block_width * numeric::size_of(surface.type);
  if (surface.edges == Edges::kBlock2d && !surface.column_major && (block_bytes > 64 || block_bytes % 4 != 0)) {
    group.report(
        {.kind = FindingKind::kConstraint,
         .text = fmt::format("a 2D block is {} bytes wide; it must be a multiple of 4, up to 64", block_bytes)});
  }
}

// Calls `move(registers, memory)` on views that together cover `part`.
template <typename Move>
void pair_up(const void* registers, const TileLayout& layout, const View& memory, const Rectangle& part, Move move) {
  const std::int64_t size = memory.element_size();
  const std::int64_t width = layout.block_width;
  const std::int64_t packed = layout.order == BlockOrder::kPackedRows ? std::max<std::int64_t>(4 / size, 1) : 1;
  for (std::int64_t top = 0; top < layout.height; top += layout.block_height) {
    const std::int64_t height = std::min<std::int64_t>(layout.block_height, layout.height - top);
    const Rectangle strip = part.within({top, 0, height, layout.width});
    if (strip.is_empty()) continue;
    Axis down = {0, width * size};
    Axis across = {0, size * packed, width, width * height * size};
    if (packed > 1) down = {0, size, packed, width * packed * size};
    if (layout.order == BlockOrder::kColumns) {
      down.stride = size;
      across.stride = height * size;
    }
    // A tiled axis starts at the start of a tile, so what comes before one goes apart.
    const auto extent = [](std::int64_t first, std::int64_t end, std::int64_t tile) {
      return first % tile == 0 ? end - first : std::min(end - first, tile - first % tile);
    };
    for (std::int64_t row = strip.top; row < strip.top + strip.rows; row += down.extent) {
      down.extent = extent(row - top, strip.top + strip.rows - top, packed);
      for (std::int64_t column = strip.left; column < strip.left + strip.columns; column += across.extent) {
        across.extent = extent(column, strip.left + strip.columns, width);
        const std::int64_t in_tile = top * layout.width * size + down.offset(row - top) + across.offset(column);
        const std::int64_t in_memory =
            memory.axes[0].offset(row - part.top) + memory.axes[1].offset(column - part.left);
        View tile(static_cast<const std::byte*>(registers) + in_tile, memory.type, {down});
        View lines(memory.base + in_memory, memory.type, {{down.extent, memory.axes[0].stride}});
        // Whole blocks need no tiled axis, which spares the engine the work of cutting one up.
        const bool whole = across.extent % width == 0;
        if (whole) {
          tile.append({across.extent / width, across.tile_stride});
          lines.append({across.extent / width, width * memory.axes[1].stride});
        }
        tile.append(whole ? Axis(width, across.stride) : across);
        lines.append({whole ? width : across.extent, memory.axes[1].stride});
        move(tile, lines);
      }
    }
  }
}

// Bounds and checks a move of `part`, and predicts the next.
template <bool kWrites>
[[gnu::always_inline]] inline TilePlace locate_part(const TileLayout& layout, const Surface& surface,
                                                    const Rectangle& part) {
  WorkGroup& group = WorkGroup::current();
  if (group.is_checked()) {
    check_tile(group, layout, surface, part);
    check_access(group, surface, part, kWrites);
  }
  if (part.is_empty()) return {};
  const Runs runs(surface, part);
  TilePlace place = {runs.first_byte(), false};
  if (surface.local) {
    place.first = locate(group, runs, true, kWrites);
  } else {
    const device::Allocation& allocation = allocation_of(place.first, runs.span(), kWrites);
    place.streams = kWrites && should_stream(surface, runs);
    if (!place.streams) group.forecast().note_tile(group.running(), allocation, kWrites, runs.ahead());
  }
  group.forecast().take_turn();
  return place;
}

template <bool kWrites>
void move_tile(std::byte* registers, const TileLayout& layout, const Surface& surface) {
  const Rectangle whole = {0, 0, layout.height, layout.width};
  const Rectangle part = clip(surface, whole);
  if (!kWrites && part != whole) std::memset(registers, 0, whole.rows * whole.columns * numeric::size_of(surface.type));
  const TilePlace place = locate_part<kWrites>(layout, surface, part);
  if (part.is_empty()) return;
  const engine::Stores stores = place.streams ? engine::Stores::kStreaming : engine::Stores::kCached;
  pair_up(registers, layout, view_of(place.first, surface, part), part, [stores](const View& tile, const View& lines) {
    kWrites ? engine::copy(lines, tile, stores) : engine::copy(tile, lines);
  });
}

}  // namespace

void load_any_tile(void* registers, const TileLayout& layout, const Surface& surface) {
  move_tile<false>(static_cast<std::byte*>(registers), layout, surface);
}

void store_any_tile(const void* registers, const TileLayout& layout, const Surface& surface) {
  move_tile<true>(static_cast<std::byte*>(const_cast<void*>(registers)), layout, surface);
}

template <bool kWrites>
TilePlace locate_tile(const TileLayout& layout, const Surface& surface) {
  return locate_part<kWrites>(layout, surface, {0, 0, layout.height, layout.width});
}

template TilePlace locate_tile<false>(const TileLayout& layout, const Surface& surface);
template TilePlace locate_tile<true>(const TileLayout& layout, const Surface& surface);

}  // namespace tilehost::xetla
