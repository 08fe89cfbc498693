// A reduction of a plain matrix's columns lowered once, for a caller that makes it many times on the same layouts.
#pragma once

#include <optional>

#include "tilehost/engine/reduce/kernels.hpp"

namespace tilehost::engine {

class ColumnPlan {
 public:
  // These give the bits of `reduce` along axis 0, and of a sum by `reduce_pairwise`. Empty if the views have no shorter
  // way than those.
  static std::optional<ColumnPlan> in_order(Reduction reduction, const View& out, const View& in);
  static std::optional<ColumnPlan> pairwise(const View& out, const View& in);

  void run(std::byte* out, const std::byte* in) const {
    const Rows job = {
        tree_ == nullptr ? rows_ : 1, columns_, nullptr, out, 0, {{in, row_stride_, RowInput::kAdjacent}}};
    tree_ == nullptr ? fold_(job) : tree_(job, rows_);
  }

 private:
  ColumnPlan(const View& in, RowKernel fold, TreeKernel tree)
      : rows_(in.axes[0].extent),
        columns_(in.axes[1].extent),
        row_stride_(in.axes[0].stride),
        fold_(fold),
        tree_(tree) {}

  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t row_stride_;
  RowKernel fold_;
  TreeKernel tree_;
};

}  // namespace tilehost::engine
