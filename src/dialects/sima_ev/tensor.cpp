#include "tilehost/dialects/sima_ev/tensor.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

#include "tilehost/dialects/sima_ev/tiles.hpp"

namespace tilehost::sima_ev {
namespace {

// Far beyond any real buffer. Below it, no sum of offsets and no padded tile size can overflow.
constexpr std::int64_t kMaxBytes = std::int64_t{1} << 52;

std::byte* find_in_regions(Regions regions, std::uint64_t addr, std::uint64_t bytes, Scope scope, const char* field) {
  for (const tilehost_ev_region& region : regions) {
    const std::uint64_t offset = addr - region.addr;
    if (addr < region.addr || offset > region.size || bytes > region.size - offset) continue;
    if (region.data == nullptr && bytes != 0) Scope{"regions", int(&region - regions.data())}.refuse("data", "is null");
    return static_cast<std::byte*>(region.data) + (bytes == 0 ? 0 : offset);
  }
  scope.refuse(field, "no region holds the {} bytes at {:#x}", bytes, addr);
}

DType type_of(Scope scope, std::uint32_t code) {
  static constexpr DType kTypes[] = {DType::kI8,  DType::kI16, DType::kI32, DType::kBF16, DType::kF16,
                                     DType::kF32, DType::kU8,  DType::kU16, DType::kU32};
  if (code == SIMA_EV_DTYPE_INVALID || code > std::size(kTypes))
    scope.refuse("dtype", "{} is not an element type", code);
  return kTypes[code - 1];
}

void check_semantics(Scope scope, const char* field, const std::uint8_t* tags, int rank) {
  for (int axis = 0; axis < rank; ++axis) {
    if (tags[axis] > SIMA_EV_AXIS_W) scope.refuse(indexed(field, axis), "{} is not an axis tag", tags[axis]);
  }
}

void read_shape(Tensor& tensor, const sima_ev_strided_desc& logical) {
  const Scope scope = tensor.scope;
  if (logical.rank < 1 || logical.rank > kMaxRank) {
    scope.refuse("logical.rank", "must be from 1 to {}, not {}", kMaxRank, logical.rank);
  }
  scope.require_zero("logical.reserved0", logical.reserved0);
  check_semantics(scope, "logical.axis_semantics", logical.axis_semantics, static_cast<int>(logical.rank));
  std::int64_t count = 1;
  for (int axis = 0; axis < static_cast<int>(logical.rank); ++axis) {
    const std::int64_t size = logical.sizes[axis];
    if (size < 0) scope.refuse(indexed("logical.sizes", axis), "{} is negative", size);
    if (__builtin_mul_overflow(count, std::max<std::int64_t>(size, 1), &count) || count > kMaxBytes) {
      scope.refuse(indexed("logical.sizes", axis), "the number of elements overflows");
    }
    tensor.view.append({size, 0});
  }
}

// Returns the bytes that the view covers, from its origin.
engine::ByteSpan read_strides(Tensor& tensor, const sima_ev_tensor_desc& desc) {
  const Scope scope = tensor.scope;
  const sima_ev_strided_desc& physical = desc.physical.strided;
  scope.require_zero("physical.strided.reserved0", physical.reserved0);
  if (physical.rank != 0) {
    if (physical.rank != desc.logical.rank) scope.refuse("physical.strided.rank", "must be 0 or equal logical.rank");
    check_semantics(scope, "physical.strided.axis_semantics", physical.axis_semantics, tensor.view.rank);
  }
  engine::ByteSpan span = {0, tensor.view.element_size()};
  for (int axis = 0; axis < tensor.view.rank; ++axis) {
    const std::int64_t size = desc.logical.sizes[axis];
    const std::int64_t stride = desc.logical.strides_bytes[axis];
    if (physical.rank != 0 && physical.sizes[axis] != size) {
      scope.refuse(indexed("physical.strided.sizes", axis), "differs from the logical size");
    }
    if (size <= 1) continue;
    if (physical.rank != 0 && physical.strides_bytes[axis] != stride) {
      scope.refuse(indexed("physical.strided.strides_bytes", axis), "differs from the logical stride");
    }
    std::int64_t reach = 0;
    if (__builtin_mul_overflow(size - 1, stride, &reach) || reach > kMaxBytes || reach < -kMaxBytes) {
      scope.refuse(indexed("logical.strides_bytes", axis), "{} elements {} bytes apart overflow", size, stride);
    }
    (reach < 0 ? span.begin : span.end) += reach;
    tensor.view.axes[axis].stride = stride;
  }
  return span;
}

// Batches, then channels, then the rest in order. With no tags, the last four axes are D, H, W and C.
void choose_tile_order(Tiling& tiling, const std::uint8_t* tags, int rank) {
  const auto group = [&](int axis) {
    const bool batch = tags[axis] == SIMA_EV_AXIS_N || (tags[axis] == SIMA_EV_AXIS_UNKNOWN && axis < rank - 4);
    return axis == tiling.channel_axis ? 1 : batch ? 0 : 2;
  };
  std::iota(tiling.order, tiling.order + rank, 0);
  std::ranges::sort(tiling.order, tiling.order + rank, {}, [&](int axis) { return std::pair(group(axis), axis); });
}

void read_tile_order(Tensor& tensor, const sima_ev_tensor_desc& desc) {
  const sima_ev_tiled_desc& tiled = desc.physical.tiled;
  const int rank = tensor.view.rank;
  std::uint8_t tags[kMaxRank];
  for (int axis = 0; axis < rank; ++axis) {
    const std::uint8_t own = tiled.axis_semantics[axis];
    tags[axis] = own != SIMA_EV_AXIS_UNKNOWN ? own : desc.logical.axis_semantics[axis];
  }
  if (std::count(tags, tags + rank, SIMA_EV_AXIS_C) > 1) {
    tensor.scope.refuse("physical.tiled.axis_semantics", "only one axis can hold the channels");
  }
  tensor.tiling.channel_axis = static_cast<int>(std::find(tags, tags + rank - 1, SIMA_EV_AXIS_C) - tags);

  const std::uint8_t* order = tiled.tile_axis_order;
  if (std::count(order, order + rank, 0) == rank) return choose_tile_order(tensor.tiling, tags, rank);
  for (int place = 0; place < rank; ++place) {
    if (order[place] >= rank || std::count(order, order + place, order[place]) != 0) {
      tensor.scope.refuse("physical.tiled.tile_axis_order", "must be all zero, or name each axis once");
    }
    tensor.tiling.order[place] = order[place];
  }
}

engine::ByteSpan read_tiling(Tensor& tensor, const sima_ev_tensor_desc& desc) {
  const Scope scope = tensor.scope;
  const sima_ev_tiled_desc& tiled = desc.physical.tiled;
  if (tiled.rank != desc.logical.rank) scope.refuse("physical.tiled.rank", "must equal logical.rank");
  scope.require_zero("physical.tiled.reserved0", tiled.reserved0);
  check_semantics(scope, "physical.tiled.axis_semantics", tiled.axis_semantics, tensor.view.rank);
  if (tiled.flags != TILEHOST_EV_TILED_COMPACT && tiled.flags != TILEHOST_EV_TILED_PADDED_C16 &&
      tiled.flags != TILEHOST_EV_TILED_CBLOCK16) {
    scope.refuse("physical.tiled.flags", "{:#x} is not a tilehost_ev_channel_storage", tiled.flags);
  }
  if (tiled.tile_align_bytes != 0 && !std::has_single_bit(tiled.tile_align_bytes)) {
    scope.refuse("physical.tiled.tile_align_bytes", "must be 0 or a power of two, not {}", tiled.tile_align_bytes);
  }
  tensor.tiling.channels = static_cast<tilehost_ev_channel_storage>(tiled.flags);
  tensor.tiling.alignment = std::max<std::int64_t>(tiled.tile_align_bytes, 1);
  for (int axis = 0; axis < tensor.view.rank; ++axis) {
    if (tiled.inner_block[axis] > 1) {
      scope.refuse(indexed("physical.tiled.inner_block", axis), "has no published meaning; it must be 0 or 1");
    }
    if (tiled.tile_sizes[axis] < 1) scope.refuse(indexed("physical.tiled.tile_sizes", axis), "must be at least 1");
    tensor.tiling.sizes[axis] = std::min(tiled.tile_sizes[axis], tensor.view.axes[axis].extent);
  }
  read_tile_order(tensor, desc);
  if (tensor.view.count() != 0) tensor.tiled_bytes = tiled_size(tensor);
  if (tensor.tiled_bytes > kMaxBytes) scope.refuse("physical.tiled.tile_sizes", "the size of the tiles overflows");
  return {0, tensor.tiled_bytes};
}

void place(Tensor& tensor, const sima_ev_storage_desc& storage, engine::ByteSpan span, Regions regions) {
  const Scope scope = tensor.scope;
  scope.require_zero("storage.reserved0", storage.reserved0);
  if (storage.addr_space > SIMA_EV_ADDR_PHYS) {
    scope.refuse("storage.addr_space", "{} is not an address space", storage.addr_space);
  }
  if (storage.alignment_bytes != 0) {
    if (!std::has_single_bit(storage.alignment_bytes)) {
      scope.refuse("storage.alignment_bytes", "must be 0 or a power of two, not {}", storage.alignment_bytes);
    }
    if (storage.addr % storage.alignment_bytes != 0) {
      scope.refuse("storage.addr", "{:#x} is not a multiple of alignment_bytes, {}", storage.addr,
                   storage.alignment_bytes);
    }
  }
  std::byte* const first = find_in_regions(regions, storage.addr, storage.nbytes, scope, "storage.addr");
  if (tensor.view.count() == 0) return;
  const std::int64_t origin = storage.storage_offset_bytes;
  if (origin < 0 || origin > kMaxBytes || static_cast<std::uint64_t>(origin) > storage.nbytes) {
    scope.refuse("storage.storage_offset_bytes", "{} is outside the storage's {} bytes", origin, storage.nbytes);
  }
  if (origin + span.begin < 0) {
    scope.refuse("storage.storage_offset_bytes", "is {}, but logical.strides_bytes reach {} bytes back", origin,
                 -span.begin);
  }
  if (static_cast<std::uint64_t>(origin + span.end) > storage.nbytes) {
    scope.refuse("storage.nbytes", "is {}, but from storage_offset_bytes {} need {}", storage.nbytes,
                 tensor.tiled ? "the tiles" : "the logical.sizes and strides_bytes", origin + span.end);
  }
  tensor.view.base = first + origin;
}

bool is_usable_scale(float scale) { return std::isfinite(scale) && scale > 0; }

template <typename T>
const std::byte* read_array(std::vector<T>& values, std::uint64_t addr, std::uint32_t count, Scope scope,
                            const char* field, Regions regions) {
  const std::byte* first = find_in_regions(regions, addr, std::uint64_t{count} * sizeof(T), scope, field);
  values.resize(count);
  if (count != 0) std::memcpy(values.data(), first, count * sizeof(T));
  return first;
}

}  // namespace

void read_tensor(Tensor& tensor, Scope scope, const sima_ev_tensor_desc& desc, sima_ev_layout_kind layout,
                 Regions regions) {
  tensor.scope = scope;
  tensor.tiled = layout == SIMA_EV_LAYOUT_TILED;
  tensor.view.type = type_of(scope, desc.dtype);
  if (desc.logical_kind != SIMA_EV_LAYOUT_STRIDED) scope.refuse("logical_kind", "must be SIMA_EV_LAYOUT_STRIDED");
  if (desc.physical_kind != static_cast<std::uint32_t>(layout)) {
    scope.refuse("physical_kind", "this operation needs SIMA_EV_LAYOUT_{}", tensor.tiled ? "TILED" : "STRIDED");
  }
  scope.require_zero("flags", desc.flags);
  scope.require_zero("quant.reserved0", desc.quant.reserved0);
  if (desc.quant.scheme > SIMA_EV_QUANT_PER_AXIS_AFFINE) {
    scope.refuse("quant.scheme", "{} is not a scheme", desc.quant.scheme);
  }
  read_shape(tensor, desc.logical);
  place(tensor, desc.storage, tensor.tiled ? read_tiling(tensor, desc) : read_strides(tensor, desc), regions);
}

Quantization read_quantization(const Tensor& tensor, const sima_ev_quant_desc& desc, Regions regions) {
  const Scope scope = tensor.scope;
  Quantization result;
  if (desc.scheme == SIMA_EV_QUANT_NONE) scope.refuse("quant.scheme", "the integer tensor must carry the parameters");
  if (desc.scheme == SIMA_EV_QUANT_PER_TENSOR_AFFINE) {
    if (!is_usable_scale(desc.scale)) scope.refuse("quant.scale", "must be finite and positive, not {}", desc.scale);
    result.scale = desc.scale;
    result.zero_point = desc.zero_point;
    result.largest_zero_point = std::abs(std::int64_t{desc.zero_point});
    return result;
  }
  if (desc.quant_axis >= static_cast<std::uint32_t>(tensor.view.rank)) {
    scope.refuse("quant.quant_axis", "{} is not below the rank, {}", desc.quant_axis, tensor.view.rank);
  }
  result.axis = static_cast<int>(desc.quant_axis);
  if (const std::int64_t size = tensor.view.axes[result.axis].extent; desc.param_count != size) {
    scope.refuse("quant.param_count", "is {}, but the axis has size {}", desc.param_count, size);
  }
  result.sources[0] = read_array(result.scales, desc.scale_addr, desc.param_count, scope, "quant.scale_addr", regions);
  result.sources[1] =
      read_array(result.zero_points, desc.zero_point_addr, desc.param_count, scope, "quant.zero_point_addr", regions);
  for (std::size_t at = 0; at < result.scales.size(); ++at) {
    if (!is_usable_scale(result.scales[at])) {
      scope.refuse("quant.scale_addr", "scale {} must be finite and positive, not {}", at, result.scales[at]);
    }
    result.largest_zero_point = std::max(result.largest_zero_point, std::abs(std::int64_t{result.zero_points[at]}));
  }
  return result;
}

}  // namespace tilehost::sima_ev
