#include "tilehost/check/validity/tag_grid.hpp"

#include <bit>
#include <functional>
#include <numeric>
#include <optional>

#include "tilehost/check/validity/origins.hpp"
#include "tilehost/engine/move.hpp"
#include "tilehost/engine/walk.hpp"

namespace tilehost::check {
namespace {

engine::View packed_like(const engine::View& view, const Tag* tags) {
  engine::View packed = view;
  packed.base = reinterpret_cast<std::byte*>(const_cast<Tag*>(tags));
  for (std::int64_t axis = view.rank - 1, stride = view.element_size(); axis >= 0; stride *= view.axes[axis--].extent) {
    packed.axes[axis] = {view.axes[axis].extent, stride};
  }
  return packed;
}

ByteRange span_of(const engine::View& view) {
  const engine::ByteSpan span = view.span();
  return ByteRange{span.begin, span.end}.moved(address_of(view.base));
}

// The tags of all of an operand's span, gaps too, for the engine to rearrange as it does data.
struct Image {
  // Not where pieces are long, or far apart, or among another thread's bytes.
  static bool suits(const Shadow& shadow, const engine::View& operand) {
    if (shadow.is_shared() || operand.masked || operand.rank == 0) return false;
    const engine::Axis& last = operand.axes[operand.rank - 1];
    return (last.tile != 0 || last.stride != operand.element_size()) && span_of(operand).size() <= 16 * operand.bytes();
  }

  Image(Shadow& shadow, const engine::View& operand) : span(span_of(operand)), tags(span.size()), view(operand) {
    shadow.read(span, tags.data());
    view.base = reinterpret_cast<std::byte*>(tags.data()) + (address_of(operand.base) - span.begin);
  }

  ByteRange span;
  std::vector<Tag> tags;
  engine::View view;
};

// Calls `visit(bytes, tags)` for pieces that are contiguous both in the view and in `tags`.
void for_each_piece(const engine::View& view, const Tag* tags, const std::function<void(ByteRange, Tag*)>& visit) {
  const std::int64_t size = view.element_size();
  const engine::View packed = packed_like(view, tags);
  const engine::View* views[] = {&view, &packed};
  engine::walk_blocks(views, [&](const engine::Block& block) {
    const engine::Plane& memory = block.planes[0];
    const engine::Plane& own = block.planes[1];
    const std::int64_t piece = memory.stride == size && own.stride == size ? block.length : 1;
    for (std::int64_t row = 0; row < block.rows; ++row) {
      for (std::int64_t index = 0; index < block.length; index += piece) {
        const Address first = address_of(memory.row(row) + index * memory.stride);
        visit({first, first + piece * size}, reinterpret_cast<Tag*>(own.row(row) + index * own.stride));
      }
    }
  });
}

// An axis of two grids: the index on each side is the common index shifted right.
struct Pairing {
  std::int64_t extent;
  int shifts[2];
  std::int64_t strides[2];
};

std::optional<std::vector<Pairing>> pair_axes(const std::vector<std::int64_t>& to,
                                              const std::vector<std::int64_t>& from) {
  if (to.size() != from.size() || to.empty()) return std::nullopt;
  std::vector<Pairing> axes(to.size());
  std::int64_t strides[2] = {1, 1};
  for (std::size_t axis = to.size(); axis-- > 0;) {
    const auto [shorter, longer] = std::minmax(to[axis], from[axis]);
    const int shift = std::countr_zero(std::bit_ceil<std::uint64_t>((longer + shorter - 1) / shorter));
    if (((longer - 1) >> shift) + 1 != shorter) return std::nullopt;
    axes[axis] = {longer, {to[axis] == longer ? 0 : shift, from[axis] == longer ? 0 : shift}, {strides[0], strides[1]}};
    strides[0] *= to[axis];
    strides[1] *= from[axis];
  }
  return axes;
}

void worsen(Tag* first, Tag* end, Tag tag) {
  for (; first != end; ++first) *first = std::max(*first, tag);
}

void absorb_along(std::span<const Pairing> axes, Tag* to, const Tag* from) {
  const Pairing& axis = axes.front();
  if (axes.size() > 1) {
    for (std::int64_t index = 0; index < axis.extent; ++index) {
      absorb_along(axes.subspan(1), to + (index >> axis.shifts[0]) * axis.strides[0],
                   from + (index >> axis.shifts[1]) * axis.strides[1]);
    }
    return;
  }
  for_each_invalid_run(
      from, ((axis.extent - 1) >> axis.shifts[1]) + 1, [&](std::int64_t begin, std::int64_t end, Tag tag) {
        const std::int64_t last = std::min(end << axis.shifts[1], axis.extent) - 1;
        worsen(to + (begin << axis.shifts[1] >> axis.shifts[0]), to + (last >> axis.shifts[0]) + 1, tag);
      });
}

}  // namespace

std::vector<Tag> read_tags(Shadow& shadow, const engine::View& view) {
  std::vector<Tag> tags(view.bytes(), kValid);
  if (Image::suits(shadow, view)) {
    engine::copy(packed_like(view, tags.data()), Image(shadow, view).view);
  } else {
    for_each_piece(view, tags.data(), [&](ByteRange bytes, Tag* piece) { shadow.read(bytes, piece); });
  }
  return tags;
}

void write_tags(Shadow& shadow, const engine::View& view, const std::vector<Tag>& tags) {
  if (!Image::suits(shadow, view)) {
    return for_each_piece(view, tags.data(), [&](ByteRange bytes, Tag* piece) { shadow.write(bytes, piece); });
  }
  Image image(shadow, view);
  engine::copy(image.view, packed_like(view, tags.data()));
  shadow.write(image.span, image.tags.data());
}

TagGrid::TagGrid(std::vector<std::int64_t> extents)
    : extents(std::move(extents)),
      tags(std::accumulate(this->extents.begin(), this->extents.end(), std::int64_t{1}, std::multiplies()), kValid) {}

std::vector<std::int64_t> TagGrid::extents_of(const engine::View& view) {
  std::vector<std::int64_t> extents;
  for (const engine::Axis& axis : std::span(view.axes, view.rank)) extents.push_back(axis.extent);
  return extents;
}

TagGrid TagGrid::of_bytes(const engine::View& view, const std::vector<Tag>& bytes, bool computed) {
  TagGrid grid(extents_of(view));
  const int size = view.element_size();
  Tag* elements = grid.tags.data();
  for_each_invalid_run(bytes.data(), std::ssize(bytes), [&](std::int64_t begin, std::int64_t end, Tag tag) {
    worsen(elements + begin / size, elements + (end + size - 1) / size, computed ? as_computed(tag) : tag);
  });
  return grid;
}

void TagGrid::spread_to(std::vector<Tag>& bytes, int element_size) const {
  bytes.resize(tags.size() * element_size, kValid);
  for_each_invalid_run(tags.data(), std::ssize(tags), [&](std::int64_t begin, std::int64_t end, Tag tag) {
    worsen(bytes.data() + begin * element_size, bytes.data() + end * element_size, tag);
  });
}

void TagGrid::absorb(const TagGrid& source) {
  if (const auto axes = pair_axes(extents, source.extents)) {
    absorb_along(*axes, tags.data(), source.tags.data());
  } else if (tags.size() == source.tags.size()) {
    std::transform(tags.begin(), tags.end(), source.tags.begin(), tags.begin(),
                   [](Tag a, Tag b) { return std::max(a, b); });
  } else {
    absorb(*std::min_element(source.tags.begin(), source.tags.end()));
  }
}

void TagGrid::absorb(Tag tag) { worsen(tags.data(), tags.data() + tags.size(), tag); }

}  // namespace tilehost::check
