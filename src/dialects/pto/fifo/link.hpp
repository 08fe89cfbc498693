// The two flags that pace a queue, and its two ends.
#pragma once

#include "tilehost/dialects/pto/core/instructions.hpp"

namespace pto {

enum TileSplitAxis : std::uint8_t {
  TILE_NO_SPLIT,
  TILE_UP_DOWN,
  TILE_LEFT_RIGHT,
  TILE_UP_DOWN_ODD,
  TILE_LEFT_RIGHT_ODD
};

}  // namespace pto

namespace tilehost::pto {

constexpr bool is_odd(TileSplitAxis split) { return split >= TILE_UP_DOWN_ODD; }
constexpr bool splits_rows(TileSplitAxis split) { return split == TILE_UP_DOWN || split == TILE_UP_DOWN_ODD; }
constexpr bool splits_cols(TileSplitAxis split) { return split == TILE_LEFT_RIGHT || split == TILE_LEFT_RIGHT_ODD; }

// The direction follows from the calling core's kind.
struct Link {
  std::uint8_t flag;  // Means ready; the next one means free.
  bool both_ways;     // Vector to cube then takes the two flags after those.
  bool through_global;
  Partners partners;
  bool control = false;  // Carries words from one scalar unit to the other.

  constexpr Link split(TileSplitAxis axis) const {
    return {flag, both_ways, through_global, axis == TILE_NO_SPLIT ? Partners::kFirst : Partners::kBoth, control};
  }
};

void await_space(Link link);
void announce_data(Link link);
void await_data(Link link);
void announce_space(Link link);

struct QueueEnd {
  Link link = {};
  std::uint32_t tileIndex = 0;
  std::uint32_t subTileIndex = 0;
  int entryOffset = 0;        // In bytes.
  std::uint32_t credits = 0;  // Announcements of space, made or awaited.

  void setTileId(int tile, int sub_tile) {
    tileIndex = tile;
    subTileIndex = sub_tile;
  }
  int getTileId() const { return static_cast<int>(tileIndex); }
  int getSubTileId() const { return static_cast<int>(subTileIndex); }
  void setEntryOffset(int bytes) { entryOffset = bytes; }
};

struct Producer : QueueEnd {
  bool isAllocate = true;
  bool isRecord = true;

  void setAllocateStatus(bool on) { isAllocate = on; }
  bool getAllocateStatus() const { return isAllocate; }
  void setRecordStatus(bool on) { isRecord = on; }
  bool getRecordStatus() const { return isRecord; }

  template <TileSplitAxis Split = TILE_UP_DOWN>
  void allocate() {
    ++credits;
    await_space(link.split(Split));
  }
  template <TileSplitAxis Split = TILE_UP_DOWN>
  void record() const {
    announce_data(link.split(Split));
  }
};

struct Consumer : QueueEnd {
  bool isWait = true;
  bool isFree = true;

  void setWaitStatus(bool on) { isWait = on; }
  bool getWaitStatus() const { return isWait; }
  void setFreeStatus(bool on) { isFree = on; }
  bool getFreeStatus() const { return isFree; }

  template <TileSplitAxis Split = TILE_UP_DOWN>
  void wait() const {
    await_data(link.split(Split));
  }
  template <TileSplitAxis Split = TILE_UP_DOWN>
  void free() {
    ++credits;
    announce_space(link.split(Split));
  }
};

}  // namespace tilehost::pto
