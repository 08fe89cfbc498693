// How a work-group's tile is shared among its sub-groups.
#pragma once

#include "tilehost/dialects/xetla/core/barrier.hpp"
#include "tilehost/dialects/xetla/core/descriptors.hpp"

namespace gpu::xetla::group {

template <std::uint32_t kGroupWidth, std::uint32_t kGroupHeight, std::uint32_t kWidth, std::uint32_t kHeight>
struct tile_shape_t {
  static constexpr std::uint32_t wg_tile_size_x = kGroupWidth;
  static constexpr std::uint32_t wg_tile_size_y = kGroupHeight;
  static constexpr std::uint32_t sg_tile_size_x = kWidth;
  static constexpr std::uint32_t sg_tile_size_y = kHeight;
  static constexpr std::uint32_t wg_size_x = div_round_up(kGroupWidth, kWidth);
  static constexpr std::uint32_t wg_size_y = div_round_up(kGroupHeight, kHeight);
  using work_group_t = xetla::work_group_t<wg_size_x * wg_size_y>;
};

}  // namespace gpu::xetla::group

namespace tilehost::xetla {

// From a work-group's corner to that of one of its sub-groups.
template <typename Shape>
mem_coord_t<> corner_of(typename Shape::work_group_t member, mem_coord_t<> group = {0, 0}) {
  return {group.x + static_cast<int>(member.get_id() % Shape::wg_size_x * Shape::sg_tile_size_x),
          group.y + static_cast<int>(member.get_id() / Shape::wg_size_x * Shape::sg_tile_size_y)};
}

}  // namespace tilehost::xetla
