// Chooses a product's packed format, and cuts the product into blocks that stay in cache.
#include "tilehost/engine/matmul.hpp"

#include <algorithm>
#include <cstring>
#include <memory>
#include <utility>

#include "tilehost/engine/matmul/kernels.hpp"
#include "tilehost/engine/matmul/one_row.hpp"
#include "tilehost/engine/matmul/operand.hpp"
#include "tilehost/engine/matmul/packed_copy.hpp"
#include "tilehost/numeric/integers.hpp"

namespace tilehost::engine {
namespace gemm {
namespace {

// A block of C and its packed rows of A share the second-level cache.
constexpr int kBlockStrips = 16;
constexpr int kBlockRows = kBlockStrips * kStripLines;
constexpr int kBlockColumns = 512;
constexpr int kPanelColumns = kPanelStrips * kStripLines;
// With one strip of A, packing B is most of the work. This many steps of a whole block stay in the first-level cache.
constexpr int kSkinnySteps = 16;
constexpr std::size_t kLargestCopyBytes = 16 << 20;

enum class Family { kNone, kInteger, kWide, kNarrow };

constexpr Family family_of(DType type) {
  switch (type) {
    case DType::kI8:
    case DType::kU8:
    case DType::kI4x2:
      return Family::kInteger;
    case DType::kF32:
    case DType::kF16:
      return Family::kWide;
    case DType::kBF16:
    case DType::kF8E4M3:
    case DType::kF8E5M2:
    case DType::kHiF8:
    case DType::kF4E2M1x2:
    case DType::kF4E1M2x2:
      return Family::kNarrow;
    default:
      return Family::kNone;
  }
}

struct Method {
  Format format;
  MicroKernel kernel;
  // The byte dot instruction wants one signed and one unsigned side, so B moves by 128 if it is like A.
  bool flips_b = false;
};

Method choose_method(DType a, DType b, bool dot_instructions) {
  const auto method = [](Format format) { return Method{format, micro_kernel(format)}; };
  if (family_of(a) == Family::kWide) {
    return method(a == DType::kF16 && b == DType::kF16 ? Format::kShortF32 : Format::kF32);
  }
  const bool integer = family_of(a) == Family::kInteger;
  Method dot = method(!integer          ? Format::kBF16Pairs
                      : a == DType::kU8 ? Format::kUnsignedBySigned
                                        : Format::kSignedByUnsigned);
  dot.flips_b = integer && numeric::is_unsigned(a) == numeric::is_unsigned(b);
  if (dot_instructions && dot.kernel.multiply != nullptr) return dot;
  return method(integer ? Format::kI16Pairs : Format::kFlushedF32);
}

struct Workspace {
  Step b[kBlockColumns / kStripLines * kMaxSteps + kSlackSteps];
  Step a[kBlockStrips * kMaxSteps + kSlackSteps];
  Step row_offsets[kBlockStrips];
};

Workspace& workspace() {
  thread_local std::unique_ptr<Workspace> space;
  if (!space) space = std::make_unique<Workspace>();
  return *space;
}

constexpr Step kZeros[kBlockStrips] = {};

struct Corner {
  std::int64_t row;
  std::int64_t column;
};

// Calls `visit(sums in the view, the same sums in the stage, bytes)` over a corner of at most 16 by 16.
template <typename Visit>
void visit_stage(const View& view, Corner corner, int rows, Step* stage, Visit visit) {
  const Axis& across = view.axes[1];
  const int columns = static_cast<int>(std::min<std::int64_t>(kStripLines, across.extent - corner.column));
  const int run = across.stride == kSumBytes && is_regular(across, corner.column, columns) ? columns : 1;
  for (int column = 0; column < columns; column += run) {
    std::byte* top = view.base + offset_of(across, corner.column + column);
    for (int row = 0; row < rows; ++row) {
      visit(top + offset_of(view.axes[0], corner.row + row), &stage[row].words[column], run * kSumBytes);
    }
  }
}

class Product {
 public:
  Product(const View& c, const View& a, const View& b, const MatmulOptions& options)
      : method_(choose_method(a.type, b.type, options.dot_instructions)),
        a_(Operand::kLeft, a, options.a_scales, method_.format, options.rounding, false),
        b_(Operand::kRight, b, options.b_scales, method_.format, options.rounding, method_.flips_b),
        c_(c),
        first_start_(options.start),
        upcoming_(options.upcoming),
        direct_(has_plain_strips(c) && (first_start_ == nullptr || has_plain_strips(*first_start_))) {}

  void run_keeping(PackedCopy& copy) {
    const std::int64_t strips = numeric::divide_up(c_.axes[1].extent, kStripLines);
    const std::size_t steps = strips * (a_.depth() / values_per_step(method_.format) + 1) + kSlackSteps;
    const bool keeps = b_.packs_across() && !is_skinny() && c_.axes[0].extent <= kBlockRows &&
                       steps * sizeof(Step) <= kLargestCopyBytes;
    if (keeps) {
      copy.steps.resize(std::max(copy.steps.size(), steps));
      first_kept_ = kept_b_ = copy.steps.data();
      reuses_b_ = std::exchange(copy.filled, true);
    }
    run();
  }

  void run() {
    const int longest = longest_pass();
    const std::int64_t turns = numeric::divide_up(c_.axes[0].extent, kRowsPerTurn) *
                               (c_.axes[1].extent / kPanelColumns) * numeric::divide_up(a_.depth(), longest);
    for (Lookahead& lookahead : upcoming_) lookahead.spread_over(std::max<std::int64_t>(turns, 1));
    for (std::int64_t row = 0; row < c_.axes[0].extent; row += kBlockRows) {
      for (std::int64_t column = 0; column < c_.axes[1].extent; column += kBlockColumns) {
        // With no depth, one empty pass still writes the start.
        for (std::int64_t k = 0; k == 0 || k < a_.depth(); k += longest) {
          start_ = k == 0 ? first_start_ : &c_;
          multiply_block({row, column}, k, static_cast<int>(std::min<std::int64_t>(longest, a_.depth() - k)));
        }
      }
    }
  }

 private:
  bool is_skinny() const { return c_.axes[0].extent <= kStripLines && b_.packs_across() && !a_.has_scales(); }
  // In values along k.
  int longest_pass() const { return (is_skinny() ? kSkinnySteps : kMaxSteps) * values_per_step(method_.format); }

  void multiply_block(Corner block, std::int64_t k, int values) {
    const int rows = static_cast<int>(std::min<std::int64_t>(kBlockRows, c_.axes[0].extent - block.row));
    const std::int64_t end = std::min(block.column + kBlockColumns, c_.axes[1].extent);
    Panel panel;
    panel.steps = steps_for(values);
    panel.upcoming = upcoming_;
    const int columns = static_cast<int>(end - block.column);
    // A panel that is packed just before its use stays in the first-level cache, but takes short pieces of many rows.
    const bool by_panel = !b_.packs_across() || (!upcoming_.empty() && kept_b_ == nullptr && !is_skinny());
    Step* const block_of_b = kept_b_ != nullptr ? kept_b_ : space_.b;
    const int block_steps = static_cast<int>(numeric::divide_up(columns, kStripLines)) * panel.steps;
    if (kept_b_ != nullptr) kept_b_ += block_steps;
    Lookahead next[2];
    if (!by_panel && upcoming_.empty()) {
      look_ahead(next, block, rows, columns, k + values, block_steps);
      panel.upcoming = next;
    }
    if (!by_panel && !reuses_b_) b_.pack_across(block_of_b, panel.steps, block.column, columns, k, values, false);
    pack_rows(block.row, rows, panel.steps, k, values);
    for (std::int64_t column = block.column; column < end; column += panel.strips * kStripLines) {
      const int whole = direct_ ? static_cast<int>(end - column) / kStripLines : 0;
      panel.strips = std::clamp(whole, 1, kPanelStrips);
      panel.b = block_of_b + (by_panel ? 0 : (column - block.column) / kStripLines * panel.steps);
      if (by_panel && b_.packs_across()) {
        const int lines = static_cast<int>(std::min<std::int64_t>(panel.strips * kStripLines, end - column));
        b_.pack_across(space_.b, panel.steps, column, lines, k, values, true);
      } else if (by_panel) {
        // With one strip of A, the arithmetic is too short to hide the wait for B.
        b_.pack(space_.b, panel.steps, column, panel.strips, k, values, rows <= kStripLines);
      }
      multiply_rows(panel, {block.row, column}, rows, whole > 0);
    }
  }

  // A few strips at a time, so that finding their offsets reads them from the first-level cache.
  void pack_rows(std::int64_t row, int rows, int steps, std::int64_t k, int values) const {
    const auto strips = static_cast<int>(numeric::divide_up(rows, kStripLines));
    const int at_once = steps <= kMaxSteps / 2 ? kPanelStrips : 1;
    for (int first = 0; first < strips; first += at_once) {
      const int end = std::min(first + at_once, strips);
      a_.pack(space_.a + first * steps, steps, row + first * kStripLines, end - first, k, values);
      for (int strip = first; strip < end && method_.flips_b; ++strip) {
        method_.kernel.find_row_offsets(space_.row_offsets[strip], space_.a + strip * steps, steps);
      }
    }
  }

  // What the next block will pack. After the last, whoever keeps B will likely bring the rows of A that follow.
  void look_ahead(Lookahead (&next)[2], Corner block, int rows, int columns, std::int64_t k, int block_steps) const {
    const bool wraps = k == a_.depth();
    if (wraps && kept_b_ == nullptr) return;
    if (wraps) k = 0;
    const int values = static_cast<int>(std::min<std::int64_t>(longest_pass(), a_.depth() - k));
    next[0] = a_.lookahead(block.row + (wraps ? rows : 0), rows, k, values);
    next[1] = wraps || reuses_b_
                  ? Lookahead{reinterpret_cast<const std::byte*>(wraps ? first_kept_ : kept_b_),
                              block_steps / kChunkSteps, sizeof(Step[kChunkSteps]), sizeof(Step[kChunkSteps])}
                  : b_.lookahead(block.column, columns, k, values);
    for (Lookahead& side : next)
      side.spread_over(std::max(rows / kRowsPerTurn, 1) * std::max(columns / kPanelColumns, 1));
  }

  void multiply_rows(Panel& panel, Corner top, int rows, bool direct) const {
    std::int64_t c_columns[kPanelStrips];
    std::int64_t start_columns[kPanelStrips];
    for (int strip = 0; strip < panel.strips; ++strip) {
      c_columns[strip] = offset_of(c_.axes[1], top.column + strip * kStripLines);
      start_columns[strip] = start_ != nullptr ? offset_of(start_->axes[1], top.column + strip * kStripLines) : 0;
    }
    panel.c_pitch = c_.axes[0].stride;
    panel.start_pitch = start_ != nullptr ? start_->axes[0].stride : 0;
    const bool evenly_spaced = direct && is_regular(c_.axes[0], top.row, rows) &&
                               (start_ == nullptr || is_regular(start_->axes[0], top.row, rows));
    const int bands_at_once = evenly_spaced ? kBlockStrips : 1;
    for (int band = 0; band * kStripLines < rows; band += bands_at_once) {
      const std::int64_t row = top.row + band * kStripLines;
      panel.a = space_.a + band * panel.steps;
      panel.rows = std::min(bands_at_once * kStripLines, rows - band * kStripLines);
      panel.row_offsets = (method_.flips_b ? space_.row_offsets : kZeros) + band;
      if (!direct) {
        multiply_staged(panel, {row, top.column});
        continue;
      }
      std::byte* c = c_.base + offset_of(c_.axes[0], row);
      const std::byte* start = start_ != nullptr ? start_->base + offset_of(start_->axes[0], row)
                                                 : reinterpret_cast<const std::byte*>(kZeros);
      for (int strip = 0; strip < panel.strips; ++strip) {
        panel.c[strip] = c + c_columns[strip];
        panel.start[strip] = start + start_columns[strip];
      }
      method_.kernel.multiply(panel);
    }
  }

  // A ragged or scattered strip of C is summed in a whole one on the stack.
  void multiply_staged(Panel panel, Corner corner) const {
    Step stage[kStripLines] = {};
    if (start_ != nullptr) {
      visit_stage(*start_, corner, panel.rows, stage,
                  [](const void* sums, void* staged, int bytes) { std::memcpy(staged, sums, bytes); });
    }
    panel.start[0] = panel.c[0] = reinterpret_cast<std::byte*>(stage);
    panel.start_pitch = panel.c_pitch = sizeof(Step);
    method_.kernel.multiply(panel);
    visit_stage(c_, corner, panel.rows, stage,
                [](void* sums, const void* staged, int bytes) { std::memcpy(sums, staged, bytes); });
  }

  int steps_for(int values) const {
    if (method_.format == Format::kFlushedF32) return (values + 1) / 2 * 2;
    const int per_step = values_per_step(method_.format);
    return static_cast<int>(numeric::divide_up(values, per_step));
  }

  const Method method_;
  const Operand a_;
  const Operand b_;
  const View& c_;
  const View* const first_start_;
  const std::span<Lookahead> upcoming_;
  const bool direct_;
  const View* start_ = nullptr;
  const Step* first_kept_ = nullptr;
  Step* kept_b_ = nullptr;  // The next block of a PackedCopy.
  bool reuses_b_ = false;
  Workspace& space_ = workspace();
};

}  // namespace
}  // namespace gemm

bool can_matmul(DType c, DType a, DType b) {
  const gemm::Family family = gemm::family_of(a);
  return family != gemm::Family::kNone && family == gemm::family_of(b) &&
         c == (family == gemm::Family::kInteger ? DType::kI32 : DType::kF32);
}

void matmul(const View& c, const View& a, const View& b, const MatmulOptions& options) {
  if (!gemm::multiply_one_row(c, a, b, options)) gemm::Product(c, a, b, options).run();
}

void matmul(const View& c, const View& a, const View& b, const MatmulOptions& options, PackedCopy& packed_b) {
  if (!gemm::multiply_one_row(c, a, b, options)) gemm::Product(c, a, b, options).run_keeping(packed_b);
}

}  // namespace tilehost::engine
