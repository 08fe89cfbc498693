#include <gtest/gtest.h>
#include <sys/mman.h>

#include <cstring>

#include "engine/move/layouts.hpp"
#include "support/simd_targets.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::engine {
namespace {

using Bytes = std::vector<std::byte>;

// Random bytes that end at an unmapped page, so that reading or writing past a view faults.
class Arena {
 public:
  static constexpr std::int64_t kBytes = 16 << 20;
  static constexpr std::int64_t kGuard = 1 << 16;

  Arena() : end_(static_cast<std::byte*>(mmap(nullptr, kBytes + kGuard, PROT_NONE, kFlags, -1, 0)) + kBytes) {
    mprotect(end_ - kBytes, kBytes, PROT_READ | PROT_WRITE);
  }
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() { munmap(end_ - kBytes, kBytes + kGuard); }

  // Gives the view a base, and returns where the bytes worth comparing begin.
  std::byte* place(View& view, std::int64_t slack = 0) {
    const ByteSpan span = view.span();
    view.base = end_ - span.end - slack;
    std::byte* const begin = end_ - (span.end - span.begin + slack + 256) / 8 * 8;
    for (std::byte* at = begin; at < end_; at += sizeof state_) {
      state_ = state_ * 6364136223846793005 + 1;
      std::memcpy(at, &state_, sizeof state_);
    }
    return begin;
  }
  Bytes from(const std::byte* begin) const { return {begin, static_cast<const std::byte*>(end_)}; }

 private:
  static constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS;
  std::byte* end_;
  static inline std::uint64_t state_ = 1;
};

class Copy : public testing::Test {
 protected:
  // Runs `action` on each SIMD target, and compares every byte from `begin` on with a copy made element by element.
  template <typename Action>
  void expect_as_copy(std::byte* begin, const View& to, const View& from, const Action& action) {
    const Bytes before = written_.from(begin);
    Bytes expected = before;
    const auto targets = offsets_of(to, to);
    const auto sources = offsets_of(from, to);
    for (std::size_t at = 0; at < targets.size(); ++at) {
      std::memcpy(expected.data() + (to.base + targets[at] - begin), from.base + sources[at], to.element_size());
    }
    test::for_each_simd_target([&] {
      std::memcpy(begin, before.data(), before.size());
      action();
      stream_fence();
      EXPECT_EQ(std::memcmp(begin, expected.data(), expected.size()), 0);
    });
  }

  void check(View to, View from, Stores stores = Stores::kCached, std::int64_t slack = 0) {
    read_.place(from);
    std::byte* const begin = written_.place(to, slack);
    expect_as_copy(begin, to, from, [&] { copy(to, from, stores); });
  }

  DType any_type() { return numeric::bits_of_size(1 << layouts_.below(4)); }

  Layouts layouts_;
  Arena written_;
  Arena read_;
};

TEST_F(Copy, AnyLayoutToAnyLayout) {
  for (int trial = 0; trial < 1500 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const Extents extents = layouts_.extents();
    const DType type = any_type();
    View to = layouts_.view(extents, type, false);
    if (trial % 5 == 0) layouts_.mask(to);
    check(to, layouts_.view(extents, type, true), trial % 2 == 0 ? Stores::kCached : Stores::kStreaming);
  }
}

TEST_F(Copy, RunsOfEveryLengthAndAlignment) {
  for (std::int64_t length = 1; length < 330; ++length) {
    SCOPED_TRACE(length);
    const View to(nullptr, DType::kU8, {{3, length + 5}, {length, 1}});
    const View from(nullptr, DType::kU8, {{3, length + 1}, {length, 1}});
    check(to, from, Stores::kCached);
    check(to, from, Stores::kStreaming, length % 7);
  }
}

TEST_F(Copy, StreamsShortRunsThatMakeLinesOrNearlyDo) {
  for (const std::int64_t run : {8, 16, 32}) {
    for (const std::int64_t runs : {2, 3, 4, 8}) {
      for (const std::int64_t pitch : {256, 264}) {
        for (std::int64_t slack = 0; slack < 64; slack += 8) {
          SCOPED_TRACE(testing::Message() << runs << " x " << run << ", pitch " << pitch << ", slack " << slack);
          check(View(nullptr, DType::kU8, {{5, pitch}, {runs, run}, {run, 1}}),
                View(nullptr, DType::kU8, {{5, run}, {runs, 5 * run}, {run, 1}}), Stores::kStreaming, slack);
        }
      }
    }
  }
}

TEST_F(Copy, TransposesAndInterleaves) {
  for (const int size : {1, 2, 4, 8}) {
    for (const std::int64_t rows : {2, 3, 4, 5, 7, 8, 15, 16, 18, 31, 32, 64, 131}) {
      for (const std::int64_t columns : {2, 4, 5, 7, 9, 15, 16, 19, 64, 131}) {
        SCOPED_TRACE(testing::Message() << size << " bytes, " << rows << " x " << columns);
        const DType type = numeric::bits_of_size(size);
        check(View(nullptr, type, {{rows, size}, {columns, rows * size}}),
              View(nullptr, type, {{rows, columns * size}, {columns, size}}));
      }
    }
  }
}

TEST_F(Copy, BetweenPlainAndFractalLayouts) {
  for (const int size : {1, 2, 4}) {
    for (const auto& [rows, columns] : {std::pair{64, 128}, {37, 75}}) {
      const DType type = numeric::bits_of_size(size);
      const std::int64_t run = 32 / size;
      const View layouts[] = {{nullptr, type, {{rows, 160L * size}, {columns, size}}},
                              {nullptr, type, {{rows, size}, {columns, 96L * size}}},
                              {nullptr, type, {{rows, 32, 16, 512}, {columns, size, run, 64L * 32}}},
                              {nullptr, type, {{rows, size, run, 128L * 32}, {columns, 32, 16, 512}}},
                              {nullptr, type, {{rows, 32, 16, 128 / run * 512}, {columns, size, run, 512}}}};
      for (const View& to : layouts) {
        for (const View& from : layouts) check(to, from);
      }
    }
  }
}

TEST_F(Copy, ReadsAnOverlappingSourceFirst) {
  for (int trial = 0; trial < 200 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const Extents extents = layouts_.extents();
    View to = layouts_.view(extents, any_type(), false);
    View from = trial % 2 == 0 ? to : layouts_.view(extents, to.type, true);
    std::byte* const read = written_.place(from, layouts_.one_of({0, 8, 64}));
    std::byte* const written = written_.place(to, layouts_.one_of({0, 8, 64}));
    expect_as_copy(std::min(read, written), to, from, [&] { copy(to, from); });
  }
}

TEST_F(Copy, RepeatsLayoutsAtOtherAddressesTypesAndMasks) {
  for (int trial = 0; trial < 300 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    const Extents extents = layouts_.extents();
    View to = layouts_.view(extents, DType::kU32, false);
    View from = layouts_.view(extents, to.type, true);
    check(to, from);
    check(to, from, Stores::kStreaming, 8);

    std::byte* const read = written_.place(from, 8);
    std::byte* const written = written_.place(to);
    expect_as_copy(std::min(read, written), to, from, [&] { copy(to, from); });

    View masked = to;
    layouts_.mask(masked);
    check(masked, from);
    to.type = from.type = DType::kU16;
    check(to, from);
  }
}

TEST_F(Copy, FillsWithTheLowBytes) {
  const std::uint64_t bits = 0x8877665544332211;
  for (int trial = 0; trial < 400 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    View to = layouts_.view(layouts_.extents(), any_type(), false);
    if (trial % 4 == 0) layouts_.mask(to);
    std::byte* const begin = written_.place(to);
    expect_as_copy(begin, to, View::broadcast(&bits, to.type, to), [&] { fill(to, bits); });
  }
}

TEST_F(Copy, TransposesNibbles) {
  // Both sides are in fractals, so that 128 x 64 is whole squares and the rest are ragged.
  for (const auto& shape : {std::pair{128L, 64L}, {70L, 38L}, {6L, 10L}}) {
    const std::int64_t rows = shape.first;
    const std::int64_t columns = shape.second;
    View from(nullptr, DType::kI4x2, {{rows, 32}, {columns / 2, 1, 32, rows * 32}});
    View to(nullptr, DType::kI4x2, {{columns, 32}, {rows / 2, 1, 32, columns * 32}});
    const auto nibble = [](const View& view, std::int64_t row, std::int64_t column) {
      const std::byte pair = view.base[view.axes[0].offset(row) + view.axes[1].offset(column / 2)];
      return std::to_integer<int>(pair) >> column % 2 * 4 & 15;
    };
    test::for_each_simd_target([&] {
      read_.place(from);
      written_.place(to);
      transpose_nibbles(View(to.base, to.type, {to.axes[1], {columns / 2, 64}, {2, 32}}),
                        View(from.base, from.type, {{rows / 2, 64}, from.axes[1], {2, 32}}));
      for (std::int64_t at = 0; at < rows * columns; ++at) {
        ASSERT_EQ(nibble(to, at % columns, at / columns), nibble(from, at / columns, at % columns)) << at;
      }
    });
  }
}

}  // namespace
}  // namespace tilehost::engine
