// Names and overloads that the vendor's manual gives, and its instruction header does not.
#pragma once

#include "tilehost/dialects/pto/cube/instructions.hpp"
#include "tilehost/dialects/pto/fifo/instructions.hpp"
#include "tilehost/dialects/pto/index/instructions.hpp"
#include "tilehost/dialects/pto/move/instructions.hpp"

namespace pto {

constexpr std::int32_t SYNCALL_SOFT_SLOT_INT32 = 8;

// The tiles are scratch for polling, which tilehost does not need.
template <SyncAllMode Mode, SyncCoreType Kinds = SyncCoreType::AIVOnly, typename Workspace, typename Scratch>
PTO_INST std::enable_if_t<Scratch::Loc == TileType::Vec> SYNCALL(Workspace& workspace, Scratch& /*scratch*/,
                                                                 std::int32_t participants = 0) {
  SYNCALL<Mode, Kinds>(workspace, participants);
}

template <SyncAllMode Mode, SyncCoreType Kinds = SyncCoreType::AICOnly, typename Workspace, typename Scratch>
PTO_INST std::enable_if_t<Scratch::Loc == TileType::Mat> SYNCALL(Workspace& workspace, Scratch& /*scratch*/,
                                                                 std::int32_t participants = 0) {
  SYNCALL<Mode, Kinds>(workspace, participants);
}

template <SyncAllMode Mode, SyncCoreType Kinds = SyncCoreType::Mix, typename Workspace, typename Vec, typename Mat>
PTO_INST std::enable_if_t<Vec::Loc == TileType::Vec && Mat::Loc == TileType::Mat> SYNCALL(
    Workspace& workspace, Vec& /*vector_scratch*/, Mat& /*cube_scratch*/, std::int32_t participants = 0) {
  SYNCALL<Mode, Kinds>(workspace, participants);
}

template <typename Pipe, typename Tile, TileSplitAxis Split = TILE_NO_SPLIT>
PTO_INST std::enable_if_t<detail::kIsRing<Pipe>> TPUSH_IMPL(Pipe& pipe, Tile& tile) {
  TPUSH<Pipe, Tile, Split>(pipe, tile);
}

template <typename Tile, typename Pipe>
PTO_INST std::enable_if_t<is_tile_data_v<Tile>> TPUSH_IMPL(Tile& tile, Pipe& pipe) {
  TPUSH(tile, pipe);
}

template <typename Pipe, typename Tile, TileSplitAxis Split = TILE_NO_SPLIT>
PTO_INST std::enable_if_t<detail::kIsRing<Pipe>> TPOP_IMPL(Pipe& pipe, Tile& tile) {
  TPOP<Pipe, Tile, Split>(pipe, tile);
}

template <typename Tile, typename Pipe>
PTO_INST std::enable_if_t<is_tile_data_v<Tile>> TPOP_IMPL(Tile& tile, Pipe& pipe) {
  TPOP(tile, pipe);
}

inline namespace TILEHOST_PTO_CHIP {

// The chips have one such mode, hf32 on A2/A3 and tf32 on A5.
template <bool Enable, RoundMode Mode = RoundMode::CAST_ROUND, typename... Events>
PTO_INST RecordEvent SETHF32MODE(Events&... events) {
  static_assert(!Enable || Mode == RoundMode::CAST_ROUND || Mode == RoundMode::CAST_RINT,
                "SETHF32MODE, SETTF32MODE: the mode must be CAST_RINT or CAST_ROUND");
  TSYNC(events...);
  detail::set_matmul_rounding(static_cast<int>(Enable ? Mode : RoundMode::CAST_NONE));
  return {};
}

// Does nothing on A2/A3.
template <bool Enable, RoundMode Mode = RoundMode::CAST_ROUND, typename... Events>
PTO_INST RecordEvent SETTF32MODE(Events&... events) {
  TSYNC(events...);
  if constexpr (detail::kIsA5) SETHF32MODE<Enable, Mode>();
  return {};
}

#define TILEHOST_OTHER_NAME(name, instruction)        \
  template <typename... Types, typename... Operands>  \
  PTO_INST RecordEvent name(Operands&&... operands) { \
    return instruction(operands...);                  \
  }
TILEHOST_OTHER_NAME(GET_SCALE_ADDR, TGET_SCALE_ADDR)
TILEHOST_OTHER_NAME(SUBVIEW, TSUBVIEW)
TILEHOST_OTHER_NAME(TInterleave, TINTERLEAVE)
TILEHOST_OTHER_NAME(TDeInterleave, TDEINTERLEAVE)
TILEHOST_OTHER_NAME(TSort32, TSORT32)
#undef TILEHOST_OTHER_NAME

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
