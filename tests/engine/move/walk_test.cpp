#include "tilehost/engine/walk.hpp"

#include <gtest/gtest.h>

#include "engine/move/layouts.hpp"

namespace tilehost::engine {
namespace {

TEST(Walk, VisitsEachIndexOnceWithEveryViewsOffset) {
  Layouts layouts;
  for (int trial = 0; trial < 300; ++trial) {
    const Extents extents = layouts.extents();
    std::vector<View> views(1 + layouts.below(kMaxWalked));
    for (View& view : views) view = layouts.view(extents, numeric::bits_of_size(1 << layouts.below(4)), true);
    views[0] = layouts.view(extents, DType::kU16, false);
    // Never read, but there is no arithmetic on a null pointer.
    for (View& view : views) view.base = reinterpret_cast<std::byte*>(&layouts);
    View& masking = views[layouts.below(static_cast<int>(views.size()))];
    if (trial % 3 == 0) layouts.mask(masking);
    std::vector<const View*> pointers;
    pointers.reserve(views.size());
    for (const View& view : views) pointers.push_back(&view);

    // The first view's offsets are distinct, so they name the indices.
    using Pairs = std::vector<std::pair<std::int64_t, std::int64_t>>;
    const std::size_t other = layouts.below(static_cast<int>(views.size()));
    Pairs visited;
    walk(pointers, [&](const Block& block) {
      ASSERT_GT(block.rows * block.length, 0);
      const auto offset = [&](std::size_t view, std::int64_t row, std::int64_t at) {
        return block.planes[view].row(row) + at * block.planes[view].stride - views[view].base;
      };
      for (std::int64_t row = 0; row < block.rows; ++row) {
        for (std::int64_t at = 0; at < block.length; ++at)
          visited.emplace_back(offset(0, row, at), offset(other, row, at));
      }
    });
    const auto names = offsets_of(views[0], masking);
    const auto offsets = offsets_of(views[other], masking);
    Pairs expected;
    for (std::size_t at = 0; at < names.size(); ++at) expected.emplace_back(names[at], offsets[at]);
    std::sort(visited.begin(), visited.end());
    std::sort(expected.begin(), expected.end());
    ASSERT_EQ(visited, expected) << "trial " << trial;
  }
}

TEST(Walk, JoinsAWholeFractalIntoOneRow) {
  const View fractal(nullptr, DType::kF16, {{64, 32, 16, 512}, {48, 2, 16, 64L * 32}});
  std::vector<std::int64_t> sizes;
  walk({&fractal, &fractal}, [&](const Block& block) { sizes.insert(sizes.end(), {block.rows, block.length}); });
  EXPECT_EQ(sizes, (Extents{1, 64L * 48}));
}

TEST(Span, IsTight) {
  Layouts layouts;
  for (int trial = 0; trial < 600; ++trial) {
    View view = layouts.view(layouts.extents(), DType::kF32, true);
    if (trial % 2 == 0) layouts.mask(view);
    const auto offsets = offsets_of(view, view);
    const ByteSpan span = view.span();
    if (offsets.empty()) {
      ASSERT_EQ(span.begin, span.end);
      continue;
    }
    ASSERT_EQ(span.begin, *std::min_element(offsets.begin(), offsets.end())) << "trial " << trial;
    ASSERT_EQ(span.end, *std::max_element(offsets.begin(), offsets.end()) + 4) << "trial " << trial;
  }
}

}  // namespace
}  // namespace tilehost::engine
