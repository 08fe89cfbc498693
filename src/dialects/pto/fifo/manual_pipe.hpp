// TMPipe: a queue whose kernel chooses each slot and says when to wait and to signal.
#pragma once

#include "tilehost/dialects/pto/fifo/control.hpp"
#include "tilehost/dialects/pto/fifo/slots.hpp"
#include "tilehost/dialects/pto/move/load_store.hpp"
#include "tilehost/dialects/pto/move/tile_move.hpp"

namespace pto {

enum class FIFOType : std::uint8_t { GM_FIFO, VEC_FIFO, MAT_FIFO, CTRL_FIFO };
enum class VecCubeRatio : std::uint8_t { V1C1_VEC0, V1C1_VEC1, V2C1_VECS };

template <typename T, FIFOType Kind, int Depth, int Period, int LocalDepth = 0>
struct DataFIFO {
  using DType = T;
  static constexpr FIFOType fifoType = Kind;
  static constexpr int fifoDepth = Depth;
  static constexpr int fifoPeriod = Period;
  static constexpr int localFiFoDepth = LocalDepth;

  std::conditional_t<Kind == FIFOType::GM_FIFO, T*, std::uint32_t> fifoBase;
  std::uint32_t localFiFoBase;
  bool ctrlSignal = false;  // What a CTRL_FIFO last popped.

  auto getBasePtr() const { return fifoBase; }
};

inline namespace TILEHOST_PTO_CHIP {

// In global memory, a tile that is wider than the other side's is cut into pieces of that width, each dense.
template <std::uint8_t Flag, FIFOType Kind, std::uint8_t Depth, std::uint8_t Period, typename Pushed, typename Popped,
          bool UnitFlag = false, std::uint8_t LocalDepth = 2, VecCubeRatio Ratio = VecCubeRatio::V2C1_VECS>
class TMPipe {
  using T = typename Popped::DType;
  static constexpr bool kGlobal = Kind == FIFOType::GM_FIFO;
  static constexpr bool kControl = Kind == FIFOType::CTRL_FIFO;
  static constexpr bool kFromCube = Pushed::Loc == TileType::Acc;
  static constexpr int kPieceRows = kFromCube ? Pushed::Rows : Popped::Rows;
  static constexpr int kPieceCols = kFromCube ? Pushed::Cols : Popped::Cols;
  static constexpr int kPieces = (kFromCube ? Popped::Cols : Pushed::Cols) / kPieceCols;
  static constexpr TileSplitAxis kSplit = Ratio != VecCubeRatio::V2C1_VECS ? TILE_NO_SPLIT
                                          : Pushed::Rows != Popped::Rows   ? TILE_UP_DOWN
                                                                           : TILE_LEFT_RIGHT;
  static_assert(kGlobal || detail::kIsA5, "TMPipe: A2/A3 has GM_FIFO only");
  static_assert(!kGlobal || kPieces > 0, "TMPipe: the vector tile must be at least as wide as the cube's");

 public:
  using DataFiFo = DataFIFO<T, Kind, Depth, Period, LocalDepth>;

  DataFiFo fifo;
  detail::Producer prod;
  detail::Consumer cons;

  explicit TMPipe(decltype(DataFiFo::fifoBase) base, std::uint32_t local_base = 0) : fifo{base, local_base} {
    prod.link = cons.link = {Flag, false, kGlobal, detail::Partners::kBoth, kControl};
  }
  TMPipe(const TMPipe&) = delete;
  ~TMPipe() {
    if (owes_wait_) prod.allocate();
  }

  template <typename Tile>
  void push(Tile& tile) {
    static_assert(
        kGlobal || kControl ||
            int{Pushed::Rows != Popped::Rows} + int{Pushed::Cols != Popped::Cols} == int{kSplit != TILE_NO_SPLIT},
        "TMPipe: on chip, the two tiles differ in either rows or columns; with one vector core, in neither");
    // The queue starts empty, so the first push waits for nothing; its slot is awaited at the end instead.
    if (!has_pushed_)
      owes_wait_ = prod.isAllocate;
    else if (prod.isAllocate)
      prod.allocate();
    has_pushed_ = true;
    const detail::Delivery delivery = {detail::dtype_of<T>(), LayoutMode_t::NZ2ND, {{}, false, false, UnitFlag}};
    const std::uint32_t slot = prod.tileIndex % Depth;
    if constexpr (kControl) {
      detail::check_control_source<Tile>();
      detail::write_control(control_slot(prod), tile.ref());
    } else if constexpr (kGlobal && kFromCube) {
      detail::deliver_to_global(piece_at(prod, 0), tile.ref().whole(), delivery);
    } else if constexpr (kGlobal) {
      for (int piece = 0; piece < kPieces; ++piece) {
        const detail::TileRef part = piece_of(tile, piece);
        detail::store_tile(matrix_at(piece_at(prod, piece), part, kPieceCols), part, AtomicType::AtomicNone, "TPUSH");
      }
    } else if constexpr (kFromCube) {
      constexpr std::uint32_t kBytes = Pushed::Numel * sizeof(T) / (kSplit == TILE_NO_SPLIT ? 1 : 2);
      detail::deliver_to_vectors(fifo.fifoBase + slot * kBytes + prod.entryOffset, tile.ref(), kSplit, delivery);
    } else {
      const detail::TileRef to(&Popped::kLayout, fifo.fifoBase + slot * Popped::kLayout.bytes(), Popped::Rows,
                               Popped::Cols);
      const std::uint32_t part = get_subblockid();
      detail::insert_tile(to, tile.ref(), kSplit == TILE_UP_DOWN ? part * Popped::Rows / 2 : 0,
                          kSplit == TILE_LEFT_RIGHT ? part * Pushed::Cols : 0, "TPUSH");
    }
    if (!detail::kIsA5) ++prod.tileIndex;
    if (prod.isRecord) prod.record();
  }

  // From on-chip slots this only waits: the kernel places the tile.
  template <typename Tile>
  void pop(Tile& tile) {
    if (cons.isWait) cons.wait();
    if constexpr (kControl) {
      fifo.ctrlSignal = detail::read_control(control_slot(cons));
    } else if constexpr (kGlobal) {
      if constexpr (LocalDepth > 0)
        TASSIGN(tile, fifo.localFiFoBase + cons.tileIndex % LocalDepth * Popped::kLayout.bytes());
      for (int piece = 0; piece < (kFromCube ? kPieces : 1); ++piece) {
        const detail::TileRef part = piece_of(tile, piece);
        detail::load_tile(part, matrix_at(piece_at(cons, piece), part, kPieceCols), "TPOP");
      }
      if (!detail::kIsA5) ++cons.tileIndex;
      if (cons.isFree) cons.free();
    }
  }

  void release_tile() {
    if (!kGlobal && cons.isFree) cons.free();
  }

 private:
  std::int64_t control_slot(const detail::QueueEnd& end) const {
    return fifo.fifoBase + std::int64_t{end.tileIndex % Depth} * detail::kControlSlotBytes + end.entryOffset;
  }

  void* piece_at(const detail::QueueEnd& end, int piece) const {
    T* first = fifo.fifoBase + (std::int64_t{end.tileIndex % Depth} * kPieces + piece) * kPieceRows * kPieceCols;
    return reinterpret_cast<char*>(first) + end.entryOffset;
  }

  template <typename Tile>
  static detail::TileRef piece_of(const Tile& tile, int piece) {
    return tile.ref().at(detail::address_in(tile.ref(), 0, piece * kPieceCols)).with_shape(Tile::Rows, kPieceCols);
  }

  bool has_pushed_ = false;
  bool owes_wait_ = false;
};

}  // namespace TILEHOST_PTO_CHIP
}  // namespace pto
