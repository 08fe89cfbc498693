#include "tilehost/engine/column_plan.hpp"

#include <bit>

namespace tilehost::engine {
namespace {

// The kernels finish a strip of columns before they read the next, so `out` may be the first row but overlap no other.
bool are_plain(const View& out, const View& in) {
  const auto has_plain_rows = [](const View& view) {
    return view.rank == 2 && !view.masked && view.axes[0].tile == 0 && steps_by(view.axes[1], view.element_size());
  };
  if (!has_plain_rows(out) || !has_plain_rows(in) || out.type != in.type || in.count() <= 0) return false;
  const ByteSpan read = in.span();
  return out.base == in.base || out.base + out.span().end <= in.base + read.begin || out.base >= in.base + read.end;
}

}  // namespace

std::optional<ColumnPlan> ColumnPlan::in_order(Reduction reduction, const View& out, const View& in) {
  const RowKernel fold = find_folds(reduction, in.type).down_columns;
  if (fold == nullptr || !are_plain(out, in)) return std::nullopt;
  return ColumnPlan(in, fold, nullptr);
}

std::optional<ColumnPlan> ColumnPlan::pairwise(const View& out, const View& in) {
  const TreeKernel tree = find_sum_tree(in.type);
  const auto rows = static_cast<std::uint64_t>(in.axes[0].extent);
  if (tree == nullptr || rows < kTreeRows || !std::has_single_bit(rows) || !are_plain(out, in)) return std::nullopt;
  return ColumnPlan(in, nullptr, tree);
}

}  // namespace tilehost::engine
