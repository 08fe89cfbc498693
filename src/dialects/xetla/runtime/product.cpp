// Matrix products. Sub-groups wait at a product until no other can run, and those that want parts of the same one get
// them from a single engine call. That is an order the hardware could have chosen.
#include <algorithm>
#include <cstring>
#include <tuple>
#include <vector>

#include "tilehost/dialects/xetla/runtime/surface.hpp"
#include "tilehost/engine/convert.hpp"
#include "tilehost/engine/layouts.hpp"
#include "tilehost/engine/map.hpp"
#include "tilehost/engine/matmul/packed_copy.hpp"

namespace tilehost::xetla {

using engine::View;

struct ProductRequest {
  const Product& product;
  std::byte* sums;
  Rectangle tile;
  View result = {};  // Once served: strips of kSumBlock columns, from the tile's corner.
};

namespace {

constexpr std::int64_t kSumBytes = 4;
constexpr std::int64_t kStripRowBytes = kSumBlock * kSumBytes;

class Buffer {
 public:
  std::byte* reserve(std::int64_t bytes) {
    lines_.resize(std::max<std::size_t>(lines_.size(), bytes / sizeof(Line) + 1));
    return lines_.front().bytes;
  }

  View matrix(DType type, std::int64_t rows, std::int64_t columns) {
    return engine::matrix_at(reserve(rows * columns * size_of(type)), type, rows, columns, columns);
  }

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };
  std::vector<Line> lines_;
};

// Nothing orders the work-groups of a launch, so memory that two of them read cannot change between the two reads
// without a race. A work-group may therefore use the B that another packed, though never one that it has used itself.
class SharedB {
 public:
  engine::PackedCopy& copy_for(const WorkGroup& group, const View& b, DType a_type) {
    const Key key = {group.launch(),   b.base,           b.axes[0].extent, b.axes[0].stride,
                     b.axes[1].extent, b.axes[1].stride, b.type,           a_type};
    if (key != key_ || group.serial() == last_user_) copy_.filled = false;
    key_ = key;
    last_user_ = group.serial();
    return copy_;
  }

 private:
  using Key =
      std::tuple<std::uint64_t, std::byte*, std::int64_t, std::int64_t, std::int64_t, std::int64_t, DType, DType>;

  Key key_;
  std::uint64_t last_user_ = 0;
  engine::PackedCopy copy_;
};

struct Workspace {
  Buffer sums, a, b, nibbles, scales, zero_points;
  SharedB shared_b;
  std::vector<Buffer> registers;
  std::vector<bool> lent;
};

Workspace& workspace() {
  thread_local Workspace space;
  return space;
}

// Calls `visit(block in the registers, the same block in the strips, bytes)`. Visitors use memmove, because
// GCC turns a memcpy of these sizes into a string instruction that takes three times as long.
template <typename Visit>
void for_each_block(const ProductRequest& request, Visit visit) {
  std::byte* block = request.sums;
  for (std::int64_t row = 0; row < request.tile.rows; row += kSumBlock) {
    const std::int64_t bytes = std::min<std::int64_t>(kSumBlock, request.tile.rows - row) * kStripRowBytes;
    for (std::int64_t strip = 0; strip < request.tile.columns / kSumBlock; ++strip, block += bytes) {
      visit(block, request.result.base + row * kStripRowBytes + strip * request.result.axes[1].tile_stride, bytes);
    }
  }
}

// The parts of A and B that some rectangle of the sums needs. Beyond them every term is zero.
struct Operands {
  Operands(const Product& product, const Rectangle& sums) : per_element(product.rows_per_scale != 0 ? 2 : 1) {
    a = clip(product.a, {sums.top, 0, sums.rows, product.depth});
    b = clip(product.b, {0, sums.left / per_element, product.depth, sums.columns / per_element});
    a.columns = b.rows = std::min(a.columns, b.rows);
  }

  bool is_empty() const { return a.is_empty() || b.is_empty(); }

  int per_element;  // Columns in an element of B.
  Rectangle a = {};
  Rectangle b = {};
};

View converted(Buffer& buffer, const View& matrix, DType type) {
  const View copy = buffer.matrix(type, matrix.axes[0].extent, matrix.axes[1].extent);
  engine::convert(copy, matrix);
  return copy;
}

View as_input(Buffer& buffer, const View& matrix, DType type) {
  const bool widened_anyway = matrix.type == DType::kF16 && type == DType::kF32;
  return matrix.type == type || widened_anyway ? matrix : converted(buffer, matrix, type);
}

// The engine's 4-bit values are signed, and XeTLA's are not. This is each less 8.
View signed_nibbles(View bytes) {
  static constexpr std::uint8_t kTopBits = 0x88;
  View nibbles = workspace().nibbles.matrix(DType::kU8, bytes.axes[0].extent, bytes.axes[1].extent);
  bytes.type = DType::kU8;
  engine::map(engine::MapOp::kXor, nibbles, bytes, View::broadcast(&kTopBits, DType::kU8, bytes));
  nibbles.type = DType::kI4x2;
  return nibbles;
}

// (value - (zero point + 1)) * scale, for rows of B that share both.
View dequantized(WorkGroup& group, const Product& product, const Rectangle& part) {
  Workspace& space = workspace();
  const std::int64_t row = (product.b.y % product.rows_per_scale + part.top) / product.rows_per_scale;
  const std::int64_t columns = 2 * part.columns;
  View scales =
      converted(space.scales, locate(group, product.scales, {row, 2 * part.left, 1, columns}, false), DType::kF32);
  View zero_points = space.zero_points.matrix(DType::kI32, 1, columns);
  engine::convert(zero_points,
                  signed_nibbles(locate(group, product.zero_points, {row, part.left, 1, part.columns}, false)),
                  {.zero_point = 1});
  scales.axes[0] = zero_points.axes[0] = {part.rows, 0};
  const View values = space.b.matrix(product.input_type, part.rows, columns);
  engine::convert(values, signed_nibbles(locate(group, product.b, part, false)),
                  {.source_zero_point = zero_points, .scale = scales});
  return values;
}

void accumulate(WorkGroup& group, const Product& product, Operands parts, const View& sums) {
  Workspace& space = workspace();
  engine::MatmulOptions options = {.start = product.from_zero ? nullptr : &sums};
  if (product.tf32) options.rounding.fraction_bits = 10;
  const std::int64_t depth = parts.b.rows;
  for (std::int64_t k = 0; k < depth; k += parts.b.rows, options.start = &sums) {
    if (const int shared = product.rows_per_scale; shared != 0) {
      parts.a.left = parts.b.top = k;
      parts.a.columns = parts.b.rows = std::min(depth - k, shared - (product.b.y + k) % shared);
    }
    View a = as_input(space.a, locate(group, product.a, parts.a, false), product.input_type);
    if (product.relu_on_a) {
      const View filtered = space.a.matrix(a.type, parts.a.rows, parts.a.columns);
      engine::map(engine::MapOp::kRelu, filtered, a);
      a = filtered;
    }
    const View b = product.rows_per_scale != 0
                       ? dequantized(group, product, parts.b)
                       : as_input(space.b, locate(group, product.b, parts.b, false), product.input_type);
    const bool is_global_b = !product.b.local && product.rows_per_scale == 0 && b.type == product.b.type;
    if (group.grid().groups[1] > 1 && is_global_b && !product.tf32) {
      engine::matmul(sums, a, b, options, space.shared_b.copy_for(group, b, a.type));
    } else {
      engine::matmul(sums, a, b, options);
    }
  }
}

void serve(WorkGroup& group, ProductRequest& own) {
  const Product& product = own.product;
  ProductRequest* served[kMaxSubGroups] = {&own};
  int count = 1;
  Rectangle box = own.tile;
  for (int member = 0; member < group.size(); ++member) {
    ProductRequest* request = group.request_of(member);
    if (request == nullptr) continue;
    if (request != &own) {
      const auto same_tile = [&](const ProductRequest* other) { return other->tile == request->tile; };
      if (request->product != product || std::any_of(served, served + count, same_tile)) continue;
      served[count++] = request;
    }
    group.release(member);
    const Rectangle& tile = request->tile;
    const std::int64_t top = std::min(box.top, tile.top);
    const std::int64_t left = std::min(box.left, tile.left);
    box = {top, left, std::max(box.top + box.rows, tile.top + tile.rows) - top,
           std::max(box.left + box.columns, tile.left + tile.columns) - left};
  }

  // The spare rows keep neighbouring strips out of each other's cache sets.
  const std::int64_t strip_bytes = (box.rows + 17) * kStripRowBytes;
  const std::int64_t bytes = box.columns / kSumBlock * strip_bytes;
  const Operands parts(product, box);
  const std::int64_t columns = parts.b.columns * parts.per_element;
  const View sums(workspace().sums.reserve(bytes), numeric::is_integer(product.input_type) ? DType::kI32 : DType::kF32,
                  {{parts.a.rows, kStripRowBytes}, {columns, kSumBytes, kSumBlock, strip_bytes}});
  if (product.from_zero && (parts.is_empty() || parts.a.rows < box.rows || columns < box.columns)) {
    for (std::int64_t strip = 0; strip < bytes; strip += strip_bytes) {
      std::memset(sums.base + strip, 0, box.rows * kStripRowBytes);
    }
  }
  for (ProductRequest* request : std::span(served, count)) {
    request->result = sums;
    request->result.base +=
        sums.axes[0].offset(request->tile.top - box.top) + sums.axes[1].offset(request->tile.left - box.left);
    if (product.from_zero) continue;
    for_each_block(*request, [](const void* block, void* shared, auto size) { std::memmove(shared, block, size); });
  }
  if (!parts.is_empty()) accumulate(group, product, parts, sums);
}

}  // namespace

void* multiply(void* sums, const Product& product, int tile_column, int tile_row) {
  WorkGroup& group = WorkGroup::current();
  if (std::min({product.a.x, product.a.y, product.b.x, product.b.y}) < 0) {
    group.fail(
        {.kind = device::FindingKind::kConstraint, .text = "gemm_t at a negative coordinate is not implemented"});
  }
  ProductRequest request = {
      product,
      static_cast<std::byte*>(sums),
      {tile_row * product.tile_height, tile_column * product.tile_width, product.tile_height, product.tile_width}};
  const Operands parts(product, request.tile);
  check_access(group, product.a, parts.a, false);
  check_access(group, product.b, parts.b, false);

  group.meet(request);
  if (request.result.base == nullptr) serve(group, request);
  if (product.from_zero) {
    request.sums = static_cast<std::byte*>(borrow_registers(request.tile.rows * request.tile.columns * kSumBytes));
  }
  // The next product waits for this sub-group, so the strips are still there.
  for_each_block(request, [](void* block, const void* shared, auto size) { std::memmove(block, shared, size); });
  return request.sums;
}

void* borrow_registers(std::size_t bytes) {
  Workspace& space = workspace();
  const std::size_t first_free = std::find(space.lent.begin(), space.lent.end(), false) - space.lent.begin();
  if (first_free == space.lent.size()) {
    space.lent.emplace_back();
    space.registers.emplace_back();
  }
  space.lent[first_free] = true;
  return space.registers[first_free].reserve(static_cast<std::int64_t>(bytes));
}

void return_registers(void* registers) {
  Workspace& space = workspace();
  const auto holds_them = [&](Buffer& buffer) { return buffer.reserve(0) == registers; };
  space.lent[std::find_if(space.registers.begin(), space.registers.end(), holds_them) - space.registers.begin()] =
      false;
}

}  // namespace tilehost::xetla
