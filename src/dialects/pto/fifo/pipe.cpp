#include "tilehost/dialects/pto/fifo/pipe.hpp"

#include <fmt/core.h>

#include "tilehost/dialects/pto/core/operands.hpp"
#include "tilehost/dialects/pto/move/load_store.hpp"

namespace tilehost::pto {
namespace {

bool on_cube() { return Core::current().kind() == device::CoreKind::kCube; }

int own_part() { return on_cube() ? 0 : Core::current().sub_block(); }

// The manual defines these, but a kernel that uses one would go wrong on the device.
void warn_of_odd_split(const char* name, const char* which) {
  device::warn(fmt::format("{}: the vendor's device library does not carry out an odd split {}", name, which),
               "pad the tile to an even extent, and use TILE_UP_DOWN or TILE_LEFT_RIGHT");
}

// Where a tile lies in a slot. An odd split gives part 0 the larger half.
GlobalRef part_of(char* slot, TileRef tile, TileSplitAxis split, int part) {
  if (tile.layout().space != Space::kUnified || split == TILE_NO_SPLIT) return matrix_at(slot, tile, tile.cols());
  const std::int64_t size = tile.layout().element_size();
  const int odd = is_odd(split) ? 1 : 0;
  if (splits_rows(split)) {
    return matrix_at(slot + part * (tile.rows() + odd) * tile.cols() * size, tile, tile.cols());
  }
  return matrix_at(slot + part * (tile.cols() + odd) * size, tile, 2 * tile.cols() + (part == 0 ? -odd : odd));
}

}  // namespace

Ring::Ring(const RingShape* shape, Link link, RingBases bases) : fifo(bases), shape_(shape) {
  prod.link = cons.link = link;
  // Tiles that go from vector to cube use a second ring.
  if (link.both_ways && link.through_global) {
    (on_cube() ? cons.entryOffset : prod.entryOffset) = static_cast<int>(shape->slots * shape->slot_bytes);
  }
}

Ring::~Ring() {
  if (!is_a5(Core::current())) {
    for (auto left = shape_->unclaimed_credits(prod.tileIndex); left > 0; --left) await_space(prod.link);
    return;
  }
  // A5 allows the last TFREEs to be left out. Settling them here leaves the flags clear for the next pipe.
  for (; cons.credits < cons.tileIndex / shape_->period(); ++cons.credits) announce_space(cons.link);
  for (; prod.credits < prod.tileIndex / shape_->period(); ++prod.credits) await_space(prod.link);
}

void Ring::push(TileRef tile, TileSplitAxis split, int part, Delivery delivery) {
  if (part == kOwnPart) part = own_part();
  const bool from_acc = tile.layout().space == Space::kL0C;
  if (is_odd(split) && !(from_acc && prod.link.through_global))
    warn_of_odd_split("TPUSH", from_acc ? "between buffers" : "from a Vec tile");
  prod.link = prod.link.split(split);
  if (delivery.vector_core != 0) prod.link.partners = Partners::kSecond;
  make_room();
  const std::int64_t offset = offset_of(prod) + prod.entryOffset;
  delivery.options.unit_flag |= shape_->unit_flag;
  if (prod.link.through_global && from_acc) {
    deliver_to_global(global_slot(offset), tile, delivery);
  } else if (prod.link.through_global) {
    store_tile(part_of(global_slot(offset), tile, split, part), tile, AtomicType::AtomicNone, "TPUSH");
  } else if (from_acc) {
    deliver_to_vectors(fifo.C2V_CONSUMER_BUF + offset, tile, split, delivery);
  } else {
    deliver_to_matrix(fifo.V2C_CONSUMER_BUF + offset, tile, split, part);
  }
  ++prod.tileIndex;
  if (prod.isRecord) announce_data(prod.link);
}

std::uint32_t Ring::pop(TileRef tile, TileSplitAxis split, int part) {
  cons.link = cons.link.split(split);
  if (cons.isWait) await_data(cons.link);
  const std::uint32_t base = tile.layout().space == Space::kUnified ? fifo.C2V_CONSUMER_BUF : fifo.V2C_CONSUMER_BUF;
  const std::int64_t offset = offset_of(cons) + cons.entryOffset;
  const std::uint32_t index = cons.tileIndex++;
  if (!cons.link.through_global) return TileRef::offset_of(base + offset);
  if (shape_->local_slots != 0) {
    const std::int64_t step = is_a5(Core::current()) ? tile.layout().bytes() : shape_->slot_bytes;
    tile = tile.at(base + index % shape_->local_slots * step);
  }
  load_tile(tile, part_of(global_slot(offset), tile, split, part == kOwnPart ? own_part() : part), "TPOP");
  release_slot();
  return tile.address();
}

void Ring::release_tile() {
  // A pop that copies its slot has freed it already.
  if (!cons.link.through_global && !cons.link.control) release_slot();
}

void Ring::push_control(TileRef tile, TileSplitAxis split) {
  prod.link = prod.link.split(split);
  make_room();
  write_control(fifo.V2C_CONSUMER_BUF + offset_of(prod) + prod.entryOffset, tile);
  ++prod.tileIndex;
  if (prod.isRecord) announce_data(prod.link);
}

void Ring::pop_control(TileSplitAxis split) {
  cons.link = cons.link.split(split);
  if (cons.isWait) await_data(cons.link);
  fifo.ctrlSignal = read_control(fifo.V2C_CONSUMER_BUF + offset_of(cons) + cons.entryOffset);
  ++cons.tileIndex;
  release_slot();
}

void* Ring::reserve_slot(TileSplitAxis split, std::int64_t part_bytes) {
  if (split == TILE_UP_DOWN_ODD && !on_cube()) warn_of_odd_split("TALLOC", "of a tensor's rows");
  prod.link = prod.link.split(split);
  make_room();
  char* slot = global_slot(offset_of(prod) + own_part() * part_bytes);
  ++prod.tileIndex;
  return slot;
}

void* Ring::await_slot(TileSplitAxis split, std::int64_t part_bytes) {
  if (split == TILE_UP_DOWN_ODD && !on_cube()) warn_of_odd_split("TPOP", "of a tensor's rows");
  cons.link = cons.link.split(split);
  await_data(cons.link);
  char* slot = global_slot(offset_of(cons) + own_part() * part_bytes);
  ++cons.tileIndex;
  return slot;
}

void Ring::release_slot() {
  if (!cons.isFree || !shape_->frees_after(cons.tileIndex - 1)) return;
  ++cons.credits;
  announce_space(cons.link);
}

void Ring::make_room() {
  if (!prod.isAllocate || !shape_->waits_before(prod.tileIndex)) return;
  ++prod.credits;
  await_space(prod.link);
}

std::int64_t Ring::offset_of(const QueueEnd& end) const {
  return std::int64_t{end.tileIndex % shape_->slots} * (end.link.control ? kControlSlotBytes : shape_->slot_bytes);
}

char* Ring::global_slot(std::int64_t offset) const {
  if (fifo.GM_SLOT_BUFFER == nullptr)
    device::fail_constraint("this TPipe goes through global memory, and its slot buffer is null");
  return static_cast<char*>(fifo.GM_SLOT_BUFFER) + offset;
}

}  // namespace tilehost::pto
