// TPipe: a ring of slots whose ends count their own pushes and pops.
#pragma once

#include "tilehost/dialects/pto/fifo/control.hpp"
#include "tilehost/dialects/pto/fifo/slots.hpp"

namespace pto {

// The _GM directions are for A5. On A2/A3 everything goes through global memory.
enum Direction : std::uint8_t {
  UNDEFINED,
  DIR_C2V,
  DIR_V2C,
  DIR_BOTH,
  DIR_V2C_CTRL,
  DIR_C2V_GM,
  DIR_V2C_GM,
  DIR_BOTH_GM
};

}  // namespace pto

namespace tilehost::pto {

// Space is announced once for each `period()` slots.
struct RingShape {
  std::uint32_t slot_bytes;
  std::uint32_t slots;
  std::uint32_t local_slots;
  bool unit_flag;

  constexpr std::uint32_t period() const { return slots <= 2 ? slots : slots / 2; }
  constexpr bool waits_before(std::uint32_t push) const { return push >= slots && push % period() == 0; }
  constexpr bool frees_after(std::uint32_t pop) const { return (pop + 1) % period() == 0; }
  constexpr std::uint32_t unclaimed_credits(std::uint32_t pushes) const {
    return pushes / period() - (pushes <= slots ? 0 : (pushes - 1) / period() - (slots - 1) / period());
  }
};

struct RingBases {
  void* GM_SLOT_BUFFER;
  std::uint32_t C2V_CONSUMER_BUF;
  std::uint32_t V2C_CONSUMER_BUF;
  bool ctrlSignal = false;  // What a control queue last popped.
};

class Ring {
 public:
  static constexpr int kOwnPart = -1;  // The calling vector core's half of a split slot.

  RingBases fifo;
  Producer prod;
  Consumer cons;

  Ring(const RingShape* shape, Link link, RingBases bases);
  Ring(const Ring&) = delete;
  // Waits until the consumer has freed what this core pushed.
  ~Ring();

  void push(TileRef tile, TileSplitAxis split, int part, Delivery delivery);
  // Returns the tile's new address.
  std::uint32_t pop(TileRef tile, TileSplitAxis split, int part);
  void release_tile();

  void push_control(TileRef tile, TileSplitAxis split);
  void pop_control(TileSplitAxis split);

  // For tensors that view a slot. The second vector core's view starts `part_bytes` further on.
  void* reserve_slot(TileSplitAxis split, std::int64_t part_bytes);
  void* await_slot(TileSplitAxis split, std::int64_t part_bytes);
  void release_slot();

 private:
  void make_room();
  std::int64_t offset_of(const QueueEnd& end) const;
  char* global_slot(std::int64_t offset) const;

  const RingShape* shape_;
};

template <typename Tensor, TileSplitAxis Split>
constexpr std::int64_t part_bytes_of() {
  constexpr std::int64_t kRows = splits_rows(Split) ? Tensor::staticShape[3] : 1;
  constexpr std::int64_t kCols = Split == TILE_NO_SPLIT ? 0 : Tensor::staticShape[4];
  static_assert(kRows != DYNAMIC && kCols != DYNAMIC, "TALLOC, TPOP: a split needs the tensor's static shape");
  return kRows * kCols * sizeof(typename Tensor::DType);
}

template <typename Pipe>
inline constexpr bool kIsRing = std::is_base_of_v<Ring, Pipe>;

// In global memory, as for TLOAD and TSTORE, the shape of a 4-bit tile counts values.
template <typename Pipe, TileSplitAxis Split, typename Tile>
PTO_INLINE TileRef queued_ref(Tile& tile) {
  static_assert(Split != TILE_LEFT_RIGHT_ODD || !numeric::is_packed_pair(Tile::kLayout.type),
                "TPUSH, TPOP: an odd split of the columns would cut a byte of 4-bit values");
  return Pipe::kThroughGlobal ? tile.pair_ref() : tile.ref();
}

template <typename Pipe, TileSplitAxis Split, typename Tile, std::enable_if_t<Pipe::is_v2c_ctrl, int> = 0>
PTO_INLINE RecordEvent push_to_ring(Pipe& pipe, Tile& tile, int /*part*/, Delivery /*delivery*/) {
  check_control_source<Tile>();
  pipe.push_control(tile.ref(), Split);
  return {};
}

template <typename Pipe, TileSplitAxis Split, typename Tile, std::enable_if_t<Pipe::is_v2c_ctrl, int> = 0>
PTO_INLINE RecordEvent pop_from_ring(Pipe& pipe, Tile& /*tile*/, int /*part*/) {
  pipe.pop_control(Split);
  return {};
}

template <typename Pipe, TileSplitAxis Split, typename Tile, std::enable_if_t<!Pipe::is_v2c_ctrl, int> = 0>
PTO_INLINE RecordEvent push_to_ring(Pipe& pipe, Tile& tile, int part, Delivery delivery) {
  static_assert(Tile::Loc == TileType::Acc || Tile::Loc == TileType::Vec, "TPUSH: pushes an Acc or a Vec tile");
  static_assert(Pipe::is_both || (Tile::Loc == TileType::Acc ? Pipe::is_c2v : Pipe::is_v2c),
                "TPUSH: the pipe runs the other way");
  delivery.fixed_partial_rows = Tile::ValidRow > 0 && Tile::ValidRow < Tile::Rows;
  pipe.push(queued_ref<Pipe, Split>(tile), Split, part, delivery);
  return {};
}

template <typename Pipe, TileSplitAxis Split, typename Tile, std::enable_if_t<!Pipe::is_v2c_ctrl, int> = 0>
PTO_INLINE RecordEvent pop_from_ring(Pipe& pipe, Tile& tile, int part) {
  static_assert(Tile::Loc == TileType::Vec || Tile::Loc == TileType::Mat, "TPOP: pops into a Vec or a Mat tile");
  static_assert(Pipe::is_both || (Tile::Loc == TileType::Vec ? Pipe::is_c2v : Pipe::is_v2c),
                "TPOP: the pipe runs the other way");
  tile.bind(pipe.pop(queued_ref<Pipe, Split>(tile), Split, part));
  return {};
}

}  // namespace tilehost::pto

namespace pto {

template <int SlotSize, int SlotNum, int LocalSlotNum>
struct RingFIFO : detail::RingBases {
  static constexpr std::uint32_t SLOT_SIZE = SlotSize;
  static constexpr std::uint32_t SLOT_NUM = SlotNum;
  static constexpr std::uint32_t SLOT_SYNCT = SlotNum;
  static constexpr std::uint32_t LOCAL_SLOT_NUM = LocalSlotNum;
};

inline namespace TILEHOST_PTO_CHIP {

template <std::uint8_t Flag, std::uint8_t Dir, std::uint32_t SlotSize, std::uint32_t SlotNum,
          std::uint32_t LocalSlotNum = 2, bool IsNoSplit = false, bool UnitFlag = false>
struct TPipe : detail::Ring {
  using RingFiFo = RingFIFO<SlotSize, SlotNum, LocalSlotNum>;
  using Producer = detail::Producer;
  using Consumer = detail::Consumer;

  static constexpr detail::RingShape kShape = {SlotSize, SlotNum, LocalSlotNum, UnitFlag};
  static constexpr std::uint8_t DIR_TYPE = Dir & 7;
  static constexpr bool is_c2v = (Dir & 3) == DIR_C2V;
  static constexpr bool is_v2c = (Dir & 3) == DIR_V2C;
  static constexpr bool is_both = (Dir & 3) == DIR_BOTH;
  static constexpr bool is_v2c_ctrl = DIR_TYPE == DIR_V2C_CTRL;
  static constexpr bool kThroughGlobal = !is_v2c_ctrl && (!detail::kIsA5 || DIR_TYPE >= DIR_C2V_GM);
  static constexpr std::uint32_t SyncPeriod = kShape.period();

  static_assert(DIR_TYPE != UNDEFINED, "TPipe: needs a direction");
  static_assert(detail::kIsA5 || DIR_TYPE < DIR_C2V_GM, "TPipe: the _GM directions are for A5");
  static_assert(SlotNum > 0, "TPipe: needs at least one slot");
  static_assert(Flag + (is_both ? 4 : 2) <= SYNC_FLAG_ID_MAX,
                "TPipe: takes two flags for each direction, all below 16");

  static constexpr bool shouldWaitFree(std::uint32_t push) { return kShape.waits_before(push); }
  static constexpr bool shouldNotifyFree(std::uint32_t pop) { return kShape.frees_after(pop); }
  static constexpr std::uint32_t countPendingFreeCredits(std::uint32_t pushes) {
    return kShape.unclaimed_credits(pushes);
  }

  PTO_INLINE TPipe(void* global_slots, std::uint32_t vector_slots, std::uint32_t cube_slots)
      : Ring(&kShape,
             {Flag, is_both, kThroughGlobal, IsNoSplit ? detail::Partners::kFirst : detail::Partners::kBoth,
              is_v2c_ctrl},
             {global_slots, vector_slots, cube_slots}) {}
};

}  // namespace TILEHOST_PTO_CHIP

template <typename Pipe, typename Data, TileSplitAxis Split, typename... Events>
PTO_INST std::enable_if_t<all_events_v<Events...>, RecordEvent> TPUSH(Pipe& pipe, Data& data, Events&... events) {
  TSYNC(events...);
  if constexpr (is_global_data_v<Data>) {
    pipe.prod.template record<Split>();
    return {};
  } else {
    return detail::push_to_ring<Pipe, Split>(pipe, data, Pipe::kOwnPart, {data.kLayout.type});
  }
}

template <typename Pipe, typename Tile, TileSplitAxis Split, typename... Events>
PTO_INST RecordEvent TPUSH(Pipe& pipe, Tile& tile, std::int32_t part, Events&... events) {
  TSYNC(events...);
  return detail::push_to_ring<Pipe, Split>(pipe, tile, part, {tile.kLayout.type});
}

template <typename Pipe, typename Tile, typename Params, typename... Events>
PTO_INST std::enable_if_t<detail::kIsRing<Pipe> && !is_event<Params>::value, RecordEvent> TPUSH(Pipe& pipe, Tile& tile,
                                                                                                Events&... events) {
  static_assert(Tile::Loc == TileType::Acc, "TPUSH: FixpipeParams apply to an Acc tile");
  static_assert(Params::QuantPre == NoQuant || tilehost::ascend::types_of(Params::QuantPre).from == Tile::kLayout.type,
                "TPUSH: the quantization mode is for another accumulator type");
  constexpr detail::Delivery kDelivery = {
      detail::dtype_of<FixpipeConsDType_t<Params::QuantPre, typename Tile::DType>>(), Params::LayoutMode,
      detail::fixpipe_options<Params>(), Params::SubBlockId, Params::IsChannelSplit};
  static_assert(
      !Params::IsChannelSplit || (kDelivery.type == detail::DType::kF32 && kDelivery.order == LayoutMode_t::NZ2NZ),
      "TPUSH: the channel split needs float output and NZ2NZ");
  if constexpr (tilehost::numeric::is_packed_pair(kDelivery.type)) {
    static_assert(
        kDelivery.order == LayoutMode_t::NZ2ND || (kDelivery.order == LayoutMode_t::NZ2NZ && Tile::Cols % 64 == 0),
        "TPUSH: 4-bit output needs NZ2ND, or NZ2NZ and a multiple of 64 columns");
    static_assert(!kDelivery.options.atomic_add, "TPUSH: 4-bit output cannot be added atomically");
  }
  TSYNC(events...);
  return detail::push_to_ring<Pipe, TILE_NO_SPLIT>(pipe, tile, 0, kDelivery);
}

template <typename Pipe, typename Data, TileSplitAxis Split, typename... Events>
PTO_INST std::enable_if_t<all_events_v<Events...>, RecordEvent> TPOP(Pipe& pipe, Data& data, Events&... events) {
  TSYNC(events...);
  if constexpr (is_global_data_v<Data>) {
    static_assert(Pipe::kThroughGlobal, "TPOP: a tensor needs slots in global memory (on A5, a _GM direction)");
    data.bind(static_cast<typename Data::DType*>(pipe.await_slot(Split, detail::part_bytes_of<Data, Split>())));
    return {};
  } else {
    return detail::pop_from_ring<Pipe, Split>(pipe, data, Pipe::kOwnPart);
  }
}

template <typename Pipe, typename Tile, TileSplitAxis Split, typename... Events>
PTO_INST RecordEvent TPOP(Pipe& pipe, Tile& tile, std::int32_t part, Events&... events) {
  TSYNC(events...);
  return detail::pop_from_ring<Pipe, Split>(pipe, tile, part);
}

template <typename Pipe, typename Tensor, TileSplitAxis Split, typename... Events>
PTO_INST RecordEvent TALLOC(Pipe& pipe, Tensor& slot, Events&... events) {
  static_assert(is_global_data_v<Tensor>, "TALLOC: hands out a slot as a global tensor");
  static_assert(Pipe::kThroughGlobal, "TALLOC: needs slots in global memory (on A5, a _GM direction)");
  TSYNC(events...);
  slot.bind(static_cast<typename Tensor::DType*>(pipe.reserve_slot(Split, detail::part_bytes_of<Tensor, Split>())));
  return {};
}

template <typename Pipe, TileSplitAxis Split, typename... Events>
PTO_INST RecordEvent TFREE(Pipe& pipe, Events&... events) {
  TSYNC(events...);
  pipe.release_tile();
  return {};
}

template <typename Pipe, typename Tensor, TileSplitAxis Split, typename... Events>
PTO_INST RecordEvent TFREE(Pipe& pipe, Tensor& /*slot*/, Events&... events) {
  static_assert(is_global_data_v<Tensor>, "TFREE: takes the global tensor that TPOP gave");
  TSYNC(events...);
  pipe.release_slot();
  return {};
}

// The short forms name the tile first. They serve TMPipe too; a TPipe is not split.
template <typename Tile, typename Pipe, typename... Events>
PTO_INST std::enable_if_t<is_tile_data_v<Tile>, RecordEvent> TPUSH(Tile& tile, Pipe& pipe, Events&... events) {
  TSYNC(events...);
  if constexpr (detail::kIsRing<Pipe>)
    TPUSH<Pipe, Tile, TILE_NO_SPLIT>(pipe, tile);
  else
    pipe.push(tile);
  return {};
}

template <typename Tile, typename Pipe, typename... Events>
PTO_INST std::enable_if_t<is_tile_data_v<Tile>, RecordEvent> TPOP(Tile& tile, Pipe& pipe, Events&... events) {
  TSYNC(events...);
  if constexpr (detail::kIsRing<Pipe>)
    TPOP<Pipe, Tile, TILE_NO_SPLIT>(pipe, tile);
  else
    pipe.pop(tile);
  return {};
}

template <typename Pipe, typename... Events>
PTO_INST RecordEvent TFREE(Pipe& pipe, Events&... events) {
  TSYNC(events...);
  pipe.release_tile();
  return {};
}

}  // namespace pto
