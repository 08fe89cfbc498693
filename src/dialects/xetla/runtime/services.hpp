// What XeTLA's templates ask of the library. Templates end here: everything is a plain descriptor.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tilehost/engine/map/op.hpp"
#include "tilehost/numeric/dtype.hpp"

namespace tilehost::xetla {

using numeric::DType;

inline constexpr int kMaxSubGroups = 32;
inline constexpr int kMaxNamedBarriers = 32;
inline constexpr std::uint32_t kMaxLocalBytes = 128 * 1024;

// The host.

// Unused dimensions come last, with a size of 1.
struct Grid {
  std::size_t groups[3];
  std::size_t sub_groups[3];
};

struct Position {
  const Grid* grid;
  std::size_t group[3];
  std::size_t sub_group[3];
};

using Kernel = void (*)(const void* closure, const Position& position);

void run_grid(const Grid& grid, Kernel kernel, const void* closure);
void* allocate_memory(std::size_t alignment, std::size_t bytes);
void free_memory(void* base);
void copy_memory(void* to, const void* from, std::size_t bytes);
void fill_memory(void* to, int value, std::size_t bytes);

// Barriers.

enum class BarrierRole : std::uint8_t { kBoth, kProducer, kConsumer };

void declare_local_memory(std::uint32_t bytes);
void declare_barriers(int count);
void signal_barrier(int id, BarrierRole role, int producers, int consumers);
void await_barrier(int id);
// Arrives and waits as one of `count`. The last to arrive gets true, and each one's `own` at its `place` in `all`. The
// others run no further until it next waits or ends.
bool gather_at_barrier(int id, int count, int place, void* own, void** all);
void synchronize_work_group();

// Memory.

enum class Edges : std::uint8_t {
  kBlock2d,    // Loads give zero outside the shape and stores skip it. The rules of 2D block messages apply.
  kClipped,    // The same, with no rules.
  kPerColumn,  // The same, though the hardware would read on: a warning.
  kIgnored,    // The shape bounds nothing.
};

// A matrix and a corner in it. Sizes count elements, and x is the column whatever the layout.
struct Surface {
  std::uintptr_t base;  // An offset, in shared local memory.
  std::uint32_t width;
  std::uint32_t height;
  std::uint32_t pitch;
  int x;
  int y;
  DType type;
  bool column_major;
  bool local;
  Edges edges;

  friend bool operator==(const Surface&, const Surface&) = default;
};

// Within one block of a tile. Under kPackedRows, each 32-bit word holds consecutive rows of one column.
enum class BlockOrder : std::uint8_t { kRows, kColumns, kPackedRows };

// Registers hold blocks row by row, and leftover rows form a last strip of shorter blocks.
struct TileLayout {
  int width;
  int height;
  int block_width;
  int block_height;
  BlockOrder order;
};

void load_any_tile(void* registers, const TileLayout& layout, const Surface& surface);
void store_any_tile(const void* registers, const TileLayout& layout, const Surface& surface);
struct TilePlace {
  std::byte* first;
  bool streams;  // Its rows are whole cache lines, to be stored past the caches.
};
// Bounds and checks a move of a whole row-major tile, which the caller then makes.
template <bool kWrites>
TilePlace locate_tile(const TileLayout& layout, const Surface& surface);
// A hint that a store will follow.
void expect_store(const TileLayout& layout, const Surface& surface);
// For long arithmetic to call now and then: it prefetches some of the tiles that are expected.
void fetch_meanwhile();
// Bounds and checks an access that the caller then makes.
void* locate_bytes(std::uintptr_t address, bool local, std::size_t bytes, bool writes);
struct ScatteredLanes {
  const std::uintptr_t* offsets;
  const std::uint16_t* mask;
  int count;
  std::size_t bytes;  // Of each.
};
// The same for an access by each lane. Returns the host's address for `base`.
std::uintptr_t locate_lanes(std::uintptr_t base, bool local, const ScatteredLanes& lanes, bool writes);
// Null unless accesses within these bytes need neither.
std::byte* find_unwatched(std::uintptr_t first, std::uintptr_t end, bool local);

[[gnu::always_inline]] inline void load_bytes(void* registers, std::uintptr_t address, bool local, std::size_t bytes) {
  __builtin_memcpy(registers, locate_bytes(address, local, bytes, false), bytes);
}

[[gnu::always_inline]] inline void store_bytes(const void* registers, std::uintptr_t address, bool local,
                                               std::size_t bytes) {
  __builtin_memcpy(locate_bytes(address, local, bytes, true), registers, bytes);
}

// Whether 2D block messages can address these rows. Sizes are in bytes.
bool is_block_surface(std::uintptr_t base, std::uint64_t width, std::uint64_t height, std::uint64_t pitch);

// Matrix products.

inline constexpr int kSumBlock = 16;

// One work-group's product. The corners of its surfaces are those of the first sub-group.
struct Product {
  Surface a;
  Surface b;
  std::int64_t depth;
  int tile_width;  // Of one sub-group.
  int tile_height;
  DType input_type;  // What A and B are converted to.
  bool tf32;
  bool relu_on_a;
  bool from_zero;  // The sums so far are not read.

  // Where B holds 4-bit values: this many of its rows share a row of scales and of zero points.
  int rows_per_scale = 0;
  Surface scales = {};
  Surface zero_points = {};

  friend bool operator==(const Product&, const Product&) = default;
};

// Adds one sub-group's part of the product to its 32-bit sums, which lie in blocks of kSumBlock by kSumBlock.
// Returns them; a product `from_zero` takes none, and borrows the registers that it returns.
void* multiply(void* sums, const Product& product, int tile_column, int tile_row);

// Registers.

// Sub-groups that run one after another get the same memory, which is still in the first-level cache. Their stacks
// are not.
void* borrow_registers(std::size_t bytes);
void return_registers(void* registers);

template <typename Tile>
class Borrowed {
 public:
  explicit Borrowed(void* registers = borrow_registers(sizeof(Tile))) : tile_(static_cast<Tile*>(registers)) {}
  Borrowed(const Borrowed&) = delete;
  ~Borrowed() { return_registers(tile_); }

  Tile& operator*() const { return *tile_; }

 private:
  Tile* tile_;
};

// Rounds to nearest even. A float saturates to an integer type, and an integer wraps.
void convert_lanes(void* to, DType to_type, const void* from, DType from_type, int count);
void map_lanes(engine::MapOp op, void* to, const void* from, DType type, int count);
void draw_random_words(std::uint32_t* words, int count, std::uint64_t seed, std::uint64_t stream, std::uint64_t offset);
[[noreturn]] void fail_lane_range(int first, int count, int length);

}  // namespace tilehost::xetla
