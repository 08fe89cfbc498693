// Walks a pass a few vectors at a time, with its source and its parameters.
#if defined(TILEHOST_ENGINE_CONVERT_GROUPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TILEHOST_ENGINE_CONVERT_GROUPS_INL
#undef TILEHOST_ENGINE_CONVERT_GROUPS_INL
#else
#define TILEHOST_ENGINE_CONVERT_GROUPS_INL
#endif

#include <algorithm>
#include <cstring>

#include "tilehost/engine/convert/byte_decoders-inl.hpp"
#include "tilehost/engine/convert/writer-inl.hpp"
#include "tilehost/engine/trickle.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilehost::engine::conversion::HWY_NAMESPACE {

// Where an operand's elements are: a row is runs of kRun, which need not be adjacent.
struct Track {
  std::byte* base;
  std::int64_t row_stride;
  std::int64_t run_stride;
  std::int64_t stride;

  // Rows of one run each, as in a fractal, are taken as a single row.
  HWY_INLINE Track(const Plane& plane, std::int64_t stride, bool stacked, std::int64_t gap = 0)
      : base(plane.base),
        row_stride(plane.row_stride),
        run_stride(stacked ? plane.row_stride : kRun * stride + gap),
        stride(stride) {}
};

// kCount vectors of a row. If there are several, they start a run.
template <int kCount, typename Count>
struct Group {
  static constexpr int kVectors = kCount;

  std::int64_t row;
  std::int64_t at;
  Count count;

  HWY_INLINE std::byte* address(const Track& track, int vector = 0) const {
    const std::int64_t within = kCount == 1 ? at & (kRun - 1) : vector * kWidth % kRun;
    std::byte* const first = track.base + row * track.row_stride + (at >> kRunShift) * track.run_stride;
    return first + vector * kWidth / kRun * track.run_stride + within * track.stride;
  }
};

// A parameter stays in a register unless it varies along the row.
template <class D>
class Reader {
 public:
  HWY_INLINE explicit Reader(const Track& track) : track_(track), varies_((track.stride | track.run_stride) != 0) {}

  HWY_INLINE void start_row(std::int64_t row) { fixed_ = broadcast(track_.base + row * track_.row_stride); }

  bool varies() const { return varies_; }
  HWY_INLINE hn::Vec<D> fixed() const { return fixed_; }

  // Replaces each value by `join(value, parameter)`.
  template <typename AnyGroup, int kCount, typename Function>
  HWY_INLINE void apply(const AnyGroup& group, hn::Vec<D> (&values)[kCount], const Function& join) const {
    using V = hn::Vec<D>;
    if (!varies_) return for_each_of(values, [&](V& v, int) HWY_ATTR { v = join(v, fixed_); });
    if (track_.stride == 0) {
      return for_each_of(values, [&](V& v, int k) HWY_ATTR { v = join(v, broadcast(group.address(track_, k))); });
    }
    for_each_of(values,
                [&](V& v, int k) HWY_ATTR { v = join(v, lanes::load(D(), group.address(track_, k), group.count)); });
  }

 private:
  static HWY_INLINE hn::Vec<D> broadcast(const std::byte* from) {
    hn::TFromD<D> value;
    std::memcpy(&value, from, sizeof value);
    return hn::Set(D(), value);
  }

  Track track_;
  bool varies_;
  hn::Vec<D> fixed_ = hn::Zero(D());
};

// One group's values of a parameter.
template <typename V>
struct Held {
  template <typename Function>
  HWY_INLINE explicit Held(const Function& vector) {
    for_each_of(vectors, [&](V& v, int k) HWY_ATTR { v = vector(k); });
  }

  V vectors[kGroupVectors];
};

// A stage's choices cost one branch for each group, and narrow results leave in whole vectors.
template <DType kTo, DType kFrom>
class Groups {
 public:
  HWY_INLINE explicit Groups(const Pass& pass)
      : in_pairs_(pass.writes_pairs),
        stacked_(pass.length == kRun && pass.to.row_stride == offset_of(kRun)),
        rows_(stacked_ ? 1 : pass.rows),
        length_(stacked_ ? pass.rows * kRun : pass.length),
        to_(copy_of(pass.to)),
        from_(pass.from, size_of(kFrom), stacked_, size_of(kFrom) == 4 ? pass.source_gap : 0) {}

  HWY_INLINE Track track(const Plane& parameter) const { return {parameter, parameter.stride, stacked_}; }
  HWY_INLINE const Track& source() const { return from_; }
  HWY_INLINE std::int64_t done() const { return done_; }
  // Whether each row is one that the pass has, without gaps, and not yet begun.
  HWY_INLINE bool has_plain_rows() const {
    return !stacked_ && done_ == 0 && from_.run_stride == kRun * size_of(kFrom);
  }

  // For parameters that are the same in every row, and can then stay in registers: `start(group)` gives the
  // `body(values, destination)` for the groups that share that one's. The rest is left to for_each().
  template <typename Start>
  HWY_INLINE void down_columns(const Start& start) {
    using Whole = Group<kGroupVectors, lanes::AllLanes>;
    constexpr std::int64_t kLength = kGroupVectors * kWidth;
    constexpr std::int64_t kBatchRows = 64;
    done_ = length_ / kLength * kLength;
    // A stacked row repeats its parameters along itself.
    const std::int64_t rows = stacked_ ? done_ / kLength : rows_;
    const std::int64_t length = stacked_ ? kLength : done_;
    const std::int64_t to_stride = stacked_ ? offset_of(kLength) : to_.row_stride;
    Track from = from_;
    if (stacked_) from.row_stride = kLength / kRun * from.run_stride;
    for (std::int64_t first = 0; first < rows; first += kBatchRows) {
      for (std::int64_t at = 0; at < length; at += kLength) {
        const auto body = start(Whole{0, at, {}});
        Track next = from;
        next.base = Whole{first, at, {}}.address(from);
        std::byte* to = to_.base + first * to_stride + offset_of(at);
        for (std::int64_t left = std::min(kBatchRows, rows - first); left > 0; --left) {
          FloatVec values[kGroupVectors];
          for_each_of(values, [&](FloatVec& v, int k)
                                  HWY_ATTR { v = load_floats<kFrom>(Whole{}.address(next, k), lanes::kAllLanes); });
          body(values, to);
          next.base += next.row_stride;
          to += to_stride;
        }
      }
    }
  }

  // Calls `body(group, destination)`.
  template <typename Body, typename... Readers>
  HWY_INLINE void for_each(const Body& body, Readers&... readers) const {
    for_each_after([this](std::int64_t /*row*/, Trickle&) { return done_; }, body, readers...);
  }

  // The same, where `begin(row, trickle)` may convert a row's first groups itself. It returns how far the row is done.
  template <typename Begin, typename Body, typename... Readers>
  HWY_INLINE void for_each_after(const Begin& begin, const Body& body, Readers&... readers) const {
    if (done_ >= length_) return;
    Trickle trickle;
    Trickle::count_turns(rows_ * ((length_ - done_) / (kGroupVectors * kWidth)));
    for (std::int64_t row = 0; row < rows_; ++row) {
      (readers.start_row(row), ...);
      std::byte* const to = to_.row(row);
      std::int64_t at = begin(row, trickle);
      // Groups of the narrowest vectors gain too little to be worth compiling.
      for (; kWidth > 4 && at + kGroupVectors * kWidth <= length_; at += kGroupVectors * kWidth) {
        trickle.take_turns<1, kSecondLevel>();
        body(Group<kGroupVectors, lanes::AllLanes>{row, at, {}}, to + offset_of(at));
      }
      // On AVX-512, a partial vector is as quick as a whole one.
      for (; !TILEHOST_AVX512 && at + kWidth <= length_; at += kWidth) {
        body(Group<1, lanes::AllLanes>{row, at, {}}, to + offset_of(at));
      }
      for (; at < length_; at += kWidth) {
        const auto count = static_cast<std::size_t>(std::min(kWidth, length_ - at));
        body(Group<1, std::size_t>{row, at, count}, to + offset_of(at));
      }
    }
  }

  template <typename AnyGroup, int kCount>
  HWY_INLINE void load(const AnyGroup& group, FloatVec (&values)[kCount]) const {
#if TILEHOST_AVX2
    if constexpr (kCount > 1 && has_byte_tables(kFrom) && !is_packed_pair(kFrom)) {
      if (from_.run_stride == kRun && decode_bytes<kFrom>(group.address(from_), values)) return;
    }
#endif
    for_each_of(values,
                [&](FloatVec& v, int k) HWY_ATTR { v = load_floats<kFrom>(group.address(from_, k), group.count); });
  }

 private:
  HWY_INLINE std::int64_t offset_of(std::int64_t at) const {
    return has_byte_tables(kTo) && is_packed_pair(kTo) && in_pairs_ ? at >> 1 : at * size_of(kTo);
  }

  bool in_pairs_;
  bool stacked_;
  std::int64_t rows_;
  std::int64_t length_;
  Plane to_;
  Track from_;
  std::int64_t done_ = 0;  // Of each row.
};

}  // namespace tilehost::engine::conversion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
