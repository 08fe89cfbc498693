#include "tilehost/dialects/xetla/runtime/surface.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string_view>

#include "tilehost/engine/lookahead.hpp"
#include "tilehost/engine/simd.hpp"

namespace tilehost::xetla {
namespace {

using device::Finding;
using device::FindingKind;

std::byte* bounded(WorkGroup& group, std::uintptr_t address, bool local, std::int64_t bytes, bool writes) {
  const auto offset = static_cast<std::int64_t>(address);
  if (local) return group.local_memory(offset, offset + bytes, writes);
  auto* first = reinterpret_cast<std::byte*>(address);
  allocation_of(first, bytes, writes);
  return first;
}

[[gnu::noinline]] void* locate_watched(std::uintptr_t address, bool local, std::size_t bytes, bool writes) {
  WorkGroup& group = WorkGroup::current();
  std::byte* first = bounded(group, address, local, static_cast<std::int64_t>(bytes), writes);
  if (local && group.is_checked()) group.check_local_access(address, bytes, writes, device::current_site());
  return first;
}

std::optional<Finding> broken_surface_rule(std::uintptr_t base, std::uint64_t width, std::uint64_t height,
                                           std::uint64_t pitch) {
  constexpr std::uint64_t kLargest = 1 << 24;
  const auto broken = [](FindingKind kind, const char* what, std::uint64_t value, const char* rule) {
    return Finding{.kind = kind, .text = fmt::format("the {} of a 2D surface is {} bytes; {}", what, value, rule)};
  };
  if (base % 64 != 0) {
    return Finding{.kind = FindingKind::kMisaligned,
                   .text = fmt::format("the base of a 2D surface is {} bytes past a multiple of 64", base % 64)};
  }
  if (pitch % 8 != 0) return broken(FindingKind::kMisaligned, "pitch", pitch, "it must be a multiple of 8");
  if (width % 4 != 0) return broken(FindingKind::kMisaligned, "width", width, "it must be a multiple of 4");
  if (pitch < width) return broken(FindingKind::kConstraint, "pitch", pitch, "it must be at least the width");
  if (pitch > kLargest) return broken(FindingKind::kConstraint, "pitch", pitch, "the limit is 2^24");
  if (height > kLargest) {
    return Finding{.kind = FindingKind::kConstraint,
                   .text = fmt::format("a 2D surface has {} rows; the limit is 2^24", height)};
  }
  if (width >= 64) return std::nullopt;
  // The vendor's own tests use narrower ones.
  Finding narrow = broken(FindingKind::kConstraint, "width", width, "the documented minimum is 64");
  narrow.severity = device::Severity::kWarning;
  return narrow;
}

void check_block_surface(const WorkGroup& group, const Surface& surface) {
  const std::int64_t size = numeric::size_of(surface.type);
  const bool swap = surface.column_major;
  if (auto finding = broken_surface_rule(surface.base, (swap ? surface.height : surface.width) * size,
                                         swap ? surface.width : surface.height, surface.pitch * size)) {
    group.report(std::move(*finding));
  }
  if (const std::int64_t start = (swap ? surface.y : surface.x) * size; start % 4 != 0) {
    group.report({.kind = FindingKind::kMisaligned,
                  .text = fmt::format("a 2D block starts {} bytes into its row; it must be a multiple of 4", start)});
  }
}

}  // namespace

std::byte* locate(WorkGroup& group, const Runs& runs, bool local, bool writes) {
  return bounded(group, runs.first, local, runs.span(), writes);
}

engine::View view_of(std::byte* first, const Surface& surface, const Rectangle& part) {
  const std::int64_t size = numeric::size_of(surface.type);
  const std::int64_t pitch = surface.pitch * size;
  return {first,
          surface.type,
          {{part.rows, surface.column_major ? size : pitch}, {part.columns, surface.column_major ? pitch : size}}};
}

engine::View locate(WorkGroup& group, const Surface& surface, const Rectangle& part, bool writes) {
  return view_of(locate(group, Runs(surface, part), surface.local, writes), surface, part);
}

void check_access(WorkGroup& group, const Surface& surface, const Rectangle& part, bool writes) {
  if (!group.is_checked() || part.is_empty()) return;
  if (surface.edges == Edges::kBlock2d) check_block_surface(group, surface);
  if (!surface.local) return;
  const Runs runs(surface, part);
  locate(group, runs, true, writes);
  const device::Site site = device::current_site();
  for (std::int64_t run = 0; run < runs.count; ++run) {
    group.check_local_access(runs.first + run * runs.pitch, runs.bytes, writes, site);
  }
}

bool streams_lone_lines() {
  static const bool streams = std::string_view(engine::simd_target()) == "avx512";
  return streams;
}

void expect_store(const TileLayout& layout, const Surface& surface) {
  const Rectangle part = clip(surface, {0, 0, layout.height, layout.width});
  if (surface.local || part.is_empty()) return;
  if (const Runs runs(surface, part); !should_stream(surface, runs)) runs.ahead().take_rest();
}

bool is_block_surface(std::uintptr_t base, std::uint64_t width, std::uint64_t height, std::uint64_t pitch) {
  return !broken_surface_rule(base, width, height, pitch);
}

[[gnu::flatten]] std::byte* find_unwatched(std::uintptr_t first, std::uintptr_t end, bool local) {
  WorkGroup* const group = running_group;
  if (group == nullptr || end < first) return nullptr;
  if (local) return group->unwatched_local_memory(first, end);
  auto* const place = reinterpret_cast<std::byte*>(first);
  return device::running.core->recent_allocation_of(place, reinterpret_cast<std::byte*>(end)) != nullptr ? place
                                                                                                         : nullptr;
}

std::uintptr_t locate_lanes(std::uintptr_t base, bool local, const ScatteredLanes& lanes, bool writes) {
  WorkGroup& group = WorkGroup::current();
  const bool is_watched = local && group.is_checked();
  const device::Site site = is_watched ? device::current_site() : device::Site::kUnknown;
  for (int lane = 0; lane < lanes.count; ++lane) {
    if (lanes.mask[lane] == 0) continue;
    const std::uintptr_t address = base + lanes.offsets[lane];
    bounded(group, address, local, static_cast<std::int64_t>(lanes.bytes), writes);
    if (is_watched) group.check_local_access(address, lanes.bytes, writes, site);
  }
  return base + (local ? reinterpret_cast<std::uintptr_t>(group.local_memory(0, 0, writes)) : 0);
}

// The usual way calls nothing, and so saves no registers.
[[gnu::flatten]] void* locate_bytes(std::uintptr_t address, bool local, std::size_t bytes, bool writes) {
  std::byte* const first = find_unwatched(address, address + bytes, local);
  if (first == nullptr) return locate_watched(address, local, bytes, writes);
  if (!local) running_group->forecast().note_vector(first, static_cast<std::int64_t>(bytes));
  return first;
}

}  // namespace tilehost::xetla
