#include "tilehost/dialects/sima_ev/pieces.hpp"

#include <algorithm>

#include "tilehost/device/batches.hpp"
#include "tilehost/device/settings.hpp"
#include "tilehost/device/workers.hpp"
#include "tilehost/dialects/sima_ev/float_environment.hpp"
#include "tilehost/engine/move.hpp"
#include "tilehost/numeric/integers.hpp"

namespace tilehost::sima_ev {
namespace {

// Less than this is done sooner than a second thread can help.
constexpr std::int64_t kElementsPerThread = 1 << 15;
constexpr std::int64_t kRunsPerThread = 8;
constexpr std::int64_t kBlockSide = 64;

using numeric::divide_up;

using Takes = std::array<std::int64_t, Nest::kMaxLoops>;

// How many steps of each loop a piece takes.
Takes choose_takes(const Nest& nest, const PieceShape& shape) {
  Takes takes;
  takes.fill(1);
  if (shape.also_inner != 0) takes[shape.also_inner] = std::min(nest.loops[shape.also_inner].extent, kBlockSide);
  std::int64_t places = takes[shape.also_inner];
  for (int level = 0; level < std::min(nest.count, shape.most_loops); ++level) {
    places /= takes[level];
    takes[level] = std::min(nest.loops[level].extent, shape.most_places / places);
    places *= takes[level];
    if (takes[level] < nest.loops[level].extent) break;
  }
  return takes;
}

void cut_piece(const Nest& nest, const Takes& takes, std::int64_t index, Nest& piece) {
  piece.origin = nest.origin;
  piece.plane_stride = nest.plane_stride;
  piece.staged = nest.staged;
  piece.count = 0;
  for (int level = 0; level < nest.count; ++level) {
    const Loop& loop = nest.loops[level];
    const std::int64_t pieces = divide_up(loop.extent, takes[level]);
    const std::int64_t first = index % pieces * takes[level];
    index /= pieces;
    for (int side = 0; side < kSides; ++side) piece.origin[side] += first * loop.strides[side];
    piece.add(std::min(takes[level], loop.extent - first), loop.strides);
  }
}

}  // namespace

void order_by(std::span<Nest> nests, Side lead) {
  // A loop along which the lead stands still is a broadcast, and goes outermost.
  const auto step = [lead](const Loop& loop) { return static_cast<std::uint64_t>(std::abs(loop.strides[lead])) - 1; };
  const int count = nests[0].count;
  for (Nest& nest : nests) std::ranges::sort(nest.loops, nest.loops + count, {}, step);
  int kept = std::min(count, 1);
  for (int level = 1; level < count; ++level) {
    const bool joins = std::ranges::all_of(nests, [&](const Nest& nest) {
      const Loop& inner = nest.loops[kept - 1];
      return std::ranges::equal(nest.loops[level].strides, inner.strides, [&](std::int64_t outer, std::int64_t stride) {
        return outer == stride * inner.extent;
      });
    });
    for (Nest& nest : nests) {
      if (joins) nest.loops[kept - 1].extent *= nest.loops[level].extent;
      if (!joins) nest.loops[kept] = nest.loops[level];
    }
    if (!joins) ++kept;
  }
  for (Nest& nest : nests) nest.count = kept;
}

int innermost_on(const Nest& nest, Side side) {
  const auto step = [side](const Loop& loop) { return static_cast<std::uint64_t>(std::abs(loop.strides[side])) - 1; };
  return static_cast<int>(std::ranges::min_element(nest.loops, nest.loops + nest.count, {}, step) - nest.loops);
}

void for_each_piece(std::span<const Nest> nests, const PieceShape& shape,
                    engine::Visitor<std::span<const Nest>> visit) {
  const Nest& first = nests[0];
  if (first.elements() <= shape.most_places && first.count <= shape.most_loops) return visit(nests);

  const Takes takes = choose_takes(first, shape);
  std::int64_t pieces = 1;
  for (int level = 0; level < first.count; ++level) pieces *= divide_up(first.loops[level].extent, takes[level]);
  const std::int64_t elements = first.elements() * shape.elements_per_place;
  const std::int64_t threads = std::clamp<std::int64_t>(elements / kElementsPerThread, 1, device::settings().threads);
  device::Batches batches(pieces, threads, divide_up(pieces, threads * kRunsPerThread));
  const auto serve = [&] {
    const DefaultFloatEnvironment environment;
    Nest cut[kMostNests];
    batches.take([&](std::int64_t index) {
      for (std::size_t nest = 0; nest < nests.size(); ++nest) cut_piece(nests[nest], takes, index, cut[nest]);
      visit({cut, nests.size()});
    });
    engine::stream_fence();
  };
  device::share_work(static_cast<int>(threads), serve, device::Join::kAtOnce);
}

View view_of(const Nest& piece, Side side, const void* base, DType type) {
  View view(static_cast<const std::byte*>(base) + piece.origin[side], type, {});
  for (int level = piece.count - 1; level >= 0; --level) {
    view.append({piece.loops[level].extent, piece.loops[level].strides[side]});
  }
  if (piece.count == 0) view.append({1, size_of(type)});
  return view;
}

}  // namespace tilehost::sima_ev
