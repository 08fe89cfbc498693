#include "tilehost/dialects/pto/index/memory_gather.hpp"

#include <initializer_list>
#include <tuple>

#include "tilehost/device/atomic_store.hpp"
#include "tilehost/dialects/pto/index/lookup.hpp"
#include "tilehost/engine/gather.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::pto {
namespace {

using engine::Stray;
using engine::View;

// By the vendor's enumerators.
constexpr Stray kGatherStrays[] = {Stray::kStop, Stray::kClamp, Stray::kWrap, Stray::kSkip};
constexpr Stray kScatterStrays[] = {Stray::kStop, Stray::kSkip, Stray::kClamp, Stray::kWrap};

template <engine::MapOp kOp>
void combine(const View& entry, const View& value) {
  device::combine_atomically(kOp, entry, value);
}
constexpr engine::Combiner kCombiners[] = {nullptr, combine<engine::MapOp::kAdd>, combine<engine::MapOp::kMax>,
                                           combine<engine::MapOp::kMin>};

// The table as a matrix whose rows are as wide as the tile's, or whose elements an index counts.
Operand table_of(const GlobalRef& table, Use use, Coalesce unit, std::int64_t width) {
  const std::int64_t size = numeric::size_of(table.type);
  const auto& [shape, stride] = std::tie(table.shape, table.stride);
  const std::int64_t rows = shape[0] * shape[1] * shape[2] * shape[3];
  View view(table.data, table.type, {{1, 0}, {rows * shape[4], size}});
  if (table.layout == Layout::NZ) {
    view.axes[0] = {shape[2] * shape[3], stride[3] * size, shape[3], stride[2] * size};
    view.axes[1] = {shape[0] * shape[1] * shape[4], size, shape[4], stride[1] * size};
    if (shape[0] > 1 && stride[0] != shape[1] * stride[1]) {
      // With gaps between the batches, each holds a piece of every row.
      view.axes[1] = {shape[0], stride[0] * size};
      view.append({shape[1] * shape[4], size, shape[4], stride[1] * size});
      return {view, Space::kGlobal, use, true};
    }
  } else if (unit == Coalesce::Row) {
    view.axes[0] = {rows, stride[3] * size};
  }
  if (unit == Coalesce::Row) view.axes[1].extent = width;
  return {view, Space::kGlobal, use, true};
}

// One index for each row of `values`, or for each element.
Operand indices_of(const Core& core, TileRef indices, TileRef values, Coalesce unit) {
  if (unit == Coalesce::Elem) return operand_of(core, indices, Use::kIndex, values.rows(), values.cols());
  return {{base_of(core, indices), indices.type(), {{1, 0}, {values.rows(), 4}}}, Space::kUnified, Use::kIndex};
}

View by_index(const View& values, Coalesce unit) {
  return unit == Coalesce::Elem ? values : View(values.base, values.type, {{1, 0}, values.axes[0], values.axes[1]});
}

void require_entry(std::optional<std::uint32_t> stray, const char* name, const View& table, Coalesce unit) {
  const bool rows = unit == Coalesce::Row;
  require_in_table(stray, name, rows ? table.axes[0].extent : table.count(), rows ? "rows" : "elements");
}

// Wraps `work` in the flags that the vendor documents. A2/A3 walks the indices in scalar code, which moves elements
// itself and hands rows to `row_pipe`; A5 is vector work, except for a single element.
template <typename Work>
void synchronized(Core& core, TileRef values, Coalesce unit, Pipe row_pipe, const Work& work) {
  if (is_a5(core)) {
    if (unit == Coalesce::Row || values.rows() * values.cols() > 1) return work(Pipe::kVector);
    core.order(Pipe::kVector, Pipe::kScalar);
    work(Pipe::kScalar);
    return core.order(Pipe::kScalar, Pipe::kVector);
  }
  const Pipe pipe = unit == Coalesce::Row ? row_pipe : Pipe::kScalar;
  const auto others = [&](const auto& link) {
    for (const Pipe other : {Pipe::kVector, Pipe::kMte2, Pipe::kMte3}) {
      if (other != pipe) link(other);
    }
  };
  others([&](Pipe other) { core.order(other, Pipe::kScalar); });
  if (pipe != Pipe::kScalar) core.order(Pipe::kScalar, pipe);
  work(pipe);
  others([&](Pipe other) { core.order(pipe, other); });
  // The scalar pipe has read the indices by now, so this pipe may overwrite them.
  if (pipe != Pipe::kScalar) core.barrier(pipe);
}

}  // namespace

void gather_from_table(TileRef dst, GlobalRef table, TileRef indices, Coalesce unit, GatherOOB stray) {
  Core& core = Core::current();
  const Operand operands[] = {operand_of(core, dst, Use::kWrite), table_of(table, Use::kRead, unit, dst.cols()),
                              indices_of(core, indices, dst, unit)};
  synchronized(core, dst, unit, Pipe::kMte2, [&](Pipe pipe) {
    core.issue({"MGATHER", pipe, Dataflow::kGather}, operands, [=](const Operand* all) {
      require_entry(
          engine::gather(by_index(all[0].view, unit), all[1].view, all[2].view, kGatherStrays[device::index_of(stray)]),
          "MGATHER", all[1].view, unit);
    });
  });
}

void gather_to_matrix(TileRef dst, GlobalRef table, GlobalRef indices, void* scratch, Coalesce unit, GatherOOB stray) {
  Core& core = Core::current();
  // Under the SIMT executor every core of the block calls this; here the cube core does all the work.
  if (!core.has(Space::kL1) && core.launch().shape.cube > 0) return;
  const std::int64_t rows = dst.rows();
  const std::int64_t cols = dst.cols();
  const bool elements = unit == Coalesce::Elem;
  const bool clears = elements || stray == GatherOOB::Zero;
  const View index_view(indices.data, indices.type,
                        {{elements ? rows : 1, indices.stride[3] * 4}, {elements ? cols : rows, 4}});
  const Operand operands[] = {
      clears ? operand_of(core, dst.whole(), Use::kWrite)
             : operand_of(core, dst, Use::kWrite, rows, CeilAlignment(cols, dst.layout().box_cols)),
      table_of(table, Use::kRead, unit, cols),
      {index_view, Space::kGlobal, Use::kIndex},
      {View::dense(scratch, DType::kU8, dst.layout().bytes()), Space::kGlobal, Use::kScratch}};
  core.order(Pipe::kScalar, Pipe::kMte2);
  core.issue({"MGATHER", Pipe::kMte2, Dataflow::kGather}, std::span(operands, scratch == nullptr ? 3 : 4),
             [=](const Operand* all) {
               View out = all[0].view;
               engine::fill(out, 0);
               out.axes[0].extent = rows;
               out.axes[1].extent = cols;
               require_entry(engine::gather(by_index(out, unit), all[1].view, all[2].view,
                                            kGatherStrays[device::index_of(stray)]),
                             "MGATHER", all[1].view, unit);
             });
}

void scatter_to_table(GlobalRef table, TileRef src, TileRef indices, Coalesce unit, ScatterAtomicOp atomic,
                      ScatterOOB stray) {
  Core& core = Core::current();
  const Operand operands[] = {
      table_of(table, atomic == ScatterAtomicOp::None ? Use::kWrite : Use::kAtomic, unit, src.cols()),
      operand_of(core, src, Use::kRead), indices_of(core, indices, src, unit)};
  synchronized(core, src, unit, Pipe::kMte3, [&](Pipe pipe) {
    core.issue({"MSCATTER", pipe, Dataflow::kGather}, operands, [=](const Operand* all) {
      require_entry(engine::scatter(all[0].view, by_index(all[1].view, unit), all[2].view,
                                    kScatterStrays[device::index_of(stray)], kCombiners[device::index_of(atomic)]),
                    "MSCATTER", all[0].view, unit);
    });
  });
}

}  // namespace tilehost::pto
