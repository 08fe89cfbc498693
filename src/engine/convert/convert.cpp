// Feeds a plan's stages: whole blocks where one stage can work in place, and otherwise pieces that stay in L1.
#include "tilehost/engine/convert.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <stdexcept>

#include "tilehost/engine/contiguity.hpp"
#include "tilehost/engine/convert/stages.hpp"
#include "tilehost/engine/map/rows.hpp"
#include "tilehost/engine/per_thread.hpp"

namespace tilehost::engine {
namespace conversion {
namespace {

constexpr std::int64_t kPieceElements = 1024;
constexpr std::int64_t kPieceBytes = kPieceElements * sizeof(std::int64_t);
constexpr std::int64_t kWordSize = 4;

// -0 is the only addend that leaves -0 alone.
constexpr float kNoScale = 1.0F;
constexpr float kNoOffset = -0.0F;
constexpr std::int32_t kZero = 0;

template <typename Word>
void copy_elements(Plane to, Plane from, std::int64_t rows, std::int64_t length) {
  for (std::int64_t row = 0; row < rows; ++row) {
    for (std::int64_t at = 0; at < length; ++at) {
      std::memcpy(to.row(row) + at * to.stride, from.row(row) + at * from.stride, sizeof(Word));
    }
  }
}

void copy_elements(Plane to, Plane from, std::int64_t rows, std::int64_t length, std::int64_t size) {
  if (size == 1) return copy_elements<std::uint8_t>(to, from, rows, length);
  if (size == 2) return copy_elements<std::uint16_t>(to, from, rows, length);
  if (size == 4) return copy_elements<std::uint32_t>(to, from, rows, length);
  copy_elements<std::uint64_t>(to, from, rows, length);
}

void close_gaps(Plane to, Plane from, std::int64_t rows, std::int64_t length, std::int64_t gap) {
  constexpr std::int64_t kBytes = kRun * kWordSize;
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::byte* run = from.row(row);
    std::int64_t at = 0;
    for (; at + kBytes <= length * kWordSize; at += kBytes, run += kBytes + gap)
      std::memcpy(to.row(row) + at, run, kBytes);
    if (at < length * kWordSize) std::memcpy(to.row(row) + at, run, length * kWordSize - at);
  }
}

// The walker sees a packed view with its offsets counted in nibbles, so that it shares the other views' extents.
View counted_in_nibbles(View view, const View& other) {
  for (int axis = 0; axis < view.rank; ++axis) {
    Axis& each = view.axes[axis];
    each.tile_stride *= 2;
    if (axis + 1 < view.rank) {
      each.stride *= 2;
    } else {
      each = {is_packed_pair(other.type) ? 2 * each.extent : other.axes[axis].extent, 1, 2 * each.tile,
              each.tile_stride};
    }
  }
  return view;
}

// Moves 4-bit values between `packed`, whose offsets from `origin` count nibbles, and a byte each in `bytes`.
void move_nibbles(bool pack, std::byte* origin, Plane packed, Plane bytes, Pass& pass) {
  const std::int64_t length = pass.length;
  const std::int64_t first = packed.base - origin;
  const std::int64_t paired = packed.stride == 1 && (first | packed.row_stride) % 2 == 0 ? length / 2 * 2 : 0;
  if (paired != 0) {
    const Plane pairs = {origin + first / 2, packed.row_stride / 2, 1};
    pass.to = pack ? pairs : bytes;
    pass.from = pack ? bytes : pairs;
    pass.length = paired / 2;
    nibble_stage(pack)(pass);
    pass.length = length;
  }
  for (std::int64_t row = 0; paired < length && row < pass.rows; ++row) {
    for (std::int64_t at = paired; at < length; ++at) {
      const std::int64_t nibble = first + row * packed.row_stride + at * packed.stride;
      const int shift = nibble % 2 == 0 ? 0 : 4;
      std::byte& pair = origin[nibble >> 1];
      std::byte& single = bytes.row(row)[at];
      if (pack) {
        pair = (pair & ~(std::byte{0xf} << shift)) | (single & std::byte{0xf}) << shift;
      } else {
        single = pair >> shift & std::byte{0xf};
      }
    }
  }
}

class Converter {
 public:
  Converter(const View& dst, const View& src, const Conversion& conversion) : dst_(dst), src_(src) {
    make_plan(dst.type, src.type, conversion, plan_, pass_);
    bind(kShift, conversion.shift, &kZero);
    bind(kSourceZeroPoint, conversion.source_zero_point, &kZero);
    bind(kBias, conversion.bias, &kZero);
    bind(kScale, conversion.scale, &kNoScale);
    bind(kOffset, conversion.offset, &kNoOffset);
    bind(kRandom, conversion.random, &kZero);
    bind(kZeroPoint, conversion.zero_point, &kZero);
  }

  void run() {
    if (is_packed_pair(dst_.type) || is_packed_pair(src_.type)) [[unlikely]] {
      if (run_into_pairs()) return;
      const View to = is_packed_pair(dst_.type) ? counted_in_nibbles(dst_, src_) : dst_;
      const View from = is_packed_pair(src_.type) ? counted_in_nibbles(src_, dst_) : src_;
      views_[0] = &to;
      views_[1] = &from;
      walk_blocks(Views(views_, count_), [this](const Block& block) { run_in_pieces(block); });
    } else if (has_fractal_source()) [[unlikely]] {
      run_from_fractals();
    } else if (count_ == 2) {
      walk_views<2>();
    } else if (count_ == 3) {
      walk_views<3>();
    } else if (count_ == 4) {
      walk_views<4>();
    } else {
      walk_blocks(Views(views_, count_), [this](const Block& block) { run(block, count_); });
    }
  }

  // Elsewhere than the views say. The planes are one row each, of at most kPieceElements.
  [[gnu::always_inline]] void run_row(const Plane* planes, std::int64_t length) {
    pass_.rows = 1;
    pass_.length = length;
    if (plan_.count != 1 || count_ != 2) return run_piece(planes, pass_);
    pass_.to = copy_of(planes[0]);
    pass_.from = copy_of(planes[1]);
    plan_.steps[0].stage(pass_);
  }

 private:
  template <typename T>
  void bind(Slot slot, const Parameter<T>& parameter, const void* neutral) {
    const void* value = parameter.given ? &parameter.value : neutral;
    pass_.parameters[slot] = {static_cast<std::byte*>(const_cast<void*>(value)), 0, 0};
    if (parameter.view == nullptr) return;
    if (count_ == kMaxWalked) throw std::invalid_argument("at most four parameters of a conversion can be views");
    slots_[count_] = slot;
    views_[count_++] = parameter.view;
  }

  static bool suits_stages(const Plane& parameter) { return parameter.stride == 0 || parameter.stride == kWordSize; }

  // False unless one stage can pack a plain matrix itself.
  bool run_into_pairs() {
    const int last = src_.rank - 1;
    if (!plan_.is_one_float_stage || count_ != 2 || last < 0 || last > 1 || is_packed_pair(src_.type)) return false;
    pass_.rows = last == 0 ? 1 : src_.axes[0].extent;
    pass_.length = src_.axes[last].extent;
    if (pass_.length % 2 != 0 || !has_plain_rows(dst_) || !has_plain_rows(src_) || !can_write_pairs(dst_.type)) {
      return false;
    }
    pass_.to = {dst_.base, dst_.axes[0].stride, 1};
    pass_.from = {src_.base, src_.axes[0].stride, src_.element_size()};
    pass_.writes_pairs = true;
    plan_.steps[0].stage(pass_);
    return true;
  }

  // Whether the source is an accumulator and the other views are plain matrices, which the walker would cut into runs.
  // The destination may be in fractals of the same width.
  bool has_fractal_source() const {
    if (src_.rank != 2 || src_.axes[1].tile != kRun || src_.axes[1].stride != kWordSize) return false;
    if (src_.element_size() != kWordSize || dst_.axes[1].stride != dst_.element_size() || src_.count() <= 0)
      return false;
    return std::all_of(views_, views_ + count_, [this](const View* view) {
      return !view->masked && steps_by(view->axes[0], view->axes[0].stride) &&
             (view == &src_ || steps_by(view->axes[1], view->axes[1].stride) || (view == &dst_ && in_fractals(dst_)));
    });
  }

  static bool in_fractals(const View& view) {
    return view.axes[1].tile == kRun && view.axes[0].stride == kRun * view.element_size();
  }

  [[gnu::noinline]] void run_from_fractals() {
    Block block = {src_.axes[0].extent, src_.axes[1].extent, {}};
    for (std::size_t view = 0; view < count_; ++view) {
      block.planes[view] = {views_[view]->base, views_[view]->axes[0].stride, views_[view]->axes[1].stride};
    }
    if (in_fractals(dst_)) {
      for (std::int64_t left = block.length; left > 0; left -= kRun) {
        block.length = std::min(left, kRun);
        run(block, count_);
        for (std::size_t view = 0; view < count_; ++view) {
          const Axis& columns = views_[view]->axes[1];
          block.planes[view].base += view < 2 ? columns.tile_stride : kRun * columns.stride;
        }
      }
      return;
    }
    pass_.source_gap = src_.axes[1].tile_stride - kRun * kWordSize;
    if (!plan_.is_one_float_stage) return run_in_pieces(block);
    run(block, count_);
  }

  // With a constant count, plain matrices become a block without a call.
  template <std::size_t kCount>
  void walk_views() {
    walk(Views(views_, kCount), [this](const Block& block) { run(block, kCount); });
  }

  [[gnu::always_inline]] void run(const Block& block, std::size_t count) {
    bool direct = plan_.count == 1 && block.planes[0].stride == dst_.element_size() &&
                  block.planes[1].stride == src_.element_size();
    for (std::size_t view = 2; view < count; ++view) {
      direct &= suits_stages(block.planes[view]);
      pass_.parameters[slots_[view]] = copy_of(block.planes[view]);
    }
    if (!direct) return run_in_pieces(block);
    pass_.rows = static_cast<const volatile Block&>(block).rows;
    pass_.length = static_cast<const volatile Block&>(block).length;
    pass_.to = copy_of(block.planes[0]);
    pass_.from = copy_of(block.planes[1]);
    plan_.steps[0].stage(pass_);
  }

  [[gnu::noinline]] void run_in_pieces(const Block& block) const {
    // If the only buffer in use holds bytes, more of them fit.
    const bool only_packs =
        plan_.count == 1 && count_ == 2 && is_packed_pair(dst_.type) && block.planes[1].stride == src_.element_size();
    const std::int64_t elements = only_packs ? kPieceBytes : kPieceElements;
    const std::int64_t length = std::min(block.length, elements);
    const std::int64_t rows = elements / length;
    Pass pass = pass_;
    pass.source_gap = 0;
    Plane planes[kMaxWalked];
    for (std::int64_t row = 0; row < block.rows; row += rows) {
      for (std::int64_t at = 0; at < block.length; at += length) {
        pass.rows = std::min(rows, block.rows - row);
        pass.length = std::min(length, block.length - at);
        for (std::size_t view = 0; view < count_; ++view) {
          const Plane& whole = block.planes[view];
          planes[view] = {whole.row(row) + at * whole.stride, whole.row_stride, whole.stride};
        }
        planes[1].base += at / kRun * pass_.source_gap;
        run_piece(planes, pass);
      }
    }
  }

  void run_piece(const Plane* planes, Pass& pass) const {
    alignas(64) std::byte values[2][kPieceBytes];
    alignas(64) std::byte words[kMaxWalked - 2][kPieceElements * kWordSize];
    const auto dense = [&](std::byte* buffer, std::int64_t size) { return Plane{buffer, pass.length * size, size}; };

    for (std::size_t view = 2; view < count_; ++view) {
      Plane& parameter = pass.parameters[slots_[view]];
      parameter = suits_stages(planes[view]) ? planes[view] : dense(words[view - 2], kWordSize);
      if (!suits_stages(planes[view])) copy_elements(parameter, planes[view], pass.rows, pass.length, kWordSize);
    }

    Plane now = copy_of(planes[1]);
    if (is_packed_pair(src_.type)) {
      now = dense(values[1], 1);
      move_nibbles(false, src_.base, planes[1], now, pass);
    } else if (pass_.source_gap != 0) {
      now = dense(values[1], kWordSize);
      close_gaps(now, planes[1], pass.rows, pass.length, pass_.source_gap);
    } else if (now.stride != src_.element_size()) {
      now = dense(values[1], src_.element_size());
      copy_elements(now, planes[1], pass.rows, pass.length, now.stride);
    }

    const bool writes_dst = !is_packed_pair(dst_.type) && planes[0].stride == dst_.element_size();
    pass.to_type = src_.type;
    for (int index = 0; index < plan_.count; ++index) {
      const Step& step = plan_.steps[index];
      pass.is_last = index + 1 == plan_.count;
      pass.from = now;
      pass.to = now = pass.is_last && writes_dst ? copy_of(planes[0]) : dense(values[index % 2], size_of(step.to_type));
      pass.from_type = std::exchange(pass.to_type, step.to_type);
      pass.rounding = step.rounding;
      step.stage(pass);
    }

    if (is_packed_pair(dst_.type)) {
      move_nibbles(true, dst_.base, planes[0], now, pass);
    } else if (!writes_dst) {
      copy_elements(planes[0], now, pass.rows, pass.length, now.stride);
    }
  }

  const View& dst_;
  const View& src_;
  Plan plan_;
  Pass pass_;
  std::size_t count_ = 2;
  const View* views_[kMaxWalked] = {&dst_, &src_};
  Slot slots_[kMaxWalked];
};

struct ArrayPlan {
  explicit ArrayPlan(ArrayConversion of)
      : key(of),
        to(View::dense(nullptr, of.to, 0)),
        from(View::dense(nullptr, of.from, 0)),
        random(View::dense(nullptr, DType::kU32, 0)),
        steps{.rounding = of.rounding,
              .random = of.rounding == Rounding::kStochastic ? random : Parameter<std::uint32_t>(),
              .integral = of.integral,
              .overflow = of.overflow},
        converter(to, from, steps) {}

  ArrayConversion key;
  View to;
  View from;
  View random;
  Conversion steps;
  Converter converter;
};

// A thread's latest.
class ArrayPlans {
 public:
  Converter& converter_for(ArrayConversion conversion) {
    for (std::optional<ArrayPlan>& plan : plans_) {
      if (plan && plan->key == conversion) return plan->converter;
    }
    return plans_[made_++ % plans_.size()].emplace(conversion).converter;
  }

 private:
  std::array<std::optional<ArrayPlan>, 8> plans_;
  std::size_t made_ = 0;
};

}  // namespace
}  // namespace conversion

void convert(const View& dst, const View& src, const Conversion& conversion) {
  conversion::Converter(dst, src, conversion).run();
}

void convert_arrays(ArrayConversion kind, void* to, const void* from, std::int64_t count, const std::uint32_t* random) {
  using conversion::kPieceElements;
  conversion::Converter& converter = of_this_thread<conversion::ArrayPlans>().converter_for(kind);
  for (std::int64_t at = 0; at < count; at += kPieceElements) {
    const auto row = [at](const void* first, std::int64_t size) {
      return Plane{static_cast<std::byte*>(const_cast<void*>(first)) + at * size, 0, size};
    };
    const Plane planes[] = {row(to, size_of(kind.to)), row(from, size_of(kind.from)),
                            row(random, random == nullptr ? 0 : sizeof *random)};
    converter.run_row(planes, std::min(count - at, kPieceElements));
  }
}

}  // namespace tilehost::engine
