#include "tilehost/dialects/ascendc/core/tensor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "tilehost/dialects/ascendc/core/operands.hpp"

namespace tilehost::ascendc {
namespace {

struct Shapes {
  std::vector<AscendC::ShapeInfo> known = {{}};
};

struct UserTags {
  std::int32_t by_buffer[256];
};

// An element's bytes, once the access has been bounded and announced.
template <Use kUse>
std::byte* reach(Core& core, Space space, std::byte* first, std::int64_t index, std::uint32_t bits, bool auto_sync) {
  std::byte* address = first + (index * bits >> 3);
  core.access_scalar(space, address, (bits + 7) / 8, kUse, true, auto_sync_of(core, Pipe::kScalar, auto_sync));
  return address;
}

std::uint64_t load(const std::byte* address, std::uint64_t index, std::uint32_t bits) {
  switch (bits) {
    case 4:
      return std::to_integer<unsigned>(*address) >> (index % 2 * 4) & 15;
    case 8:
      return std::to_integer<std::uint8_t>(*address);
    case 16:
      return *reinterpret_cast<const std::uint16_t*>(address);
    case 32:
      return *reinterpret_cast<const std::uint32_t*>(address);
    default:
      return *reinterpret_cast<const std::uint64_t*>(address);
  }
}

void store(std::byte* address, std::uint64_t index, std::uint32_t bits, std::uint64_t value) {
  switch (bits) {
    case 4:
      *address = (*address & std::byte(index % 2 == 0 ? 0xf0 : 0x0f)) | std::byte((value & 15) << (index % 2 * 4));
      break;
    case 8:
      *address = std::byte(value);
      break;
    case 16:
      *reinterpret_cast<std::uint16_t*>(address) = value;
      break;
    case 32:
      *reinterpret_cast<std::uint32_t*>(address) = value;
      break;
    default:
      *reinterpret_cast<std::uint64_t*>(address) = value;
  }
}

// Null on the cube core of a mixed kernel, which has no unified buffer.
[[gnu::always_inline]] inline std::byte* first_element(const Core& core, const char* call, LocalRef tensor) {
  if (!is_unified(tensor)) require_space(call, "its tensor", tensor, Space::kUnified);
  return runs_on(core, call, CoreKind::kVector) ? core.address(Space::kUnified, tensor.address()) : nullptr;
}

bool same_shape(const AscendC::ShapeInfo& a, const AscendC::ShapeInfo& b) {
  return a.shapeDim == b.shapeDim && a.originalShapeDim == b.originalShapeDim && a.dataFormat == b.dataFormat &&
         std::memcmp(a.shape, b.shape, sizeof a.shape) == 0 &&
         std::memcmp(a.originalShape, b.originalShape, sizeof a.shape) == 0;
}

}  // namespace

std::uint64_t read_element(LocalRef tensor, std::uint32_t index, std::uint32_t bits) {
  Core& core = Core::current();
  std::byte* first = first_element(core, "GetValue", tensor);
  if (first == nullptr) return 0;
  const auto at = static_cast<std::int32_t>(index);
  return load(reach<Use::kRead>(core, Space::kUnified, first, at, bits, tensor.auto_sync()), index, bits);
}

void write_element(LocalRef tensor, std::uint32_t index, std::uint32_t bits, std::uint64_t value) {
  Core& core = Core::current();
  std::byte* first = first_element(core, "SetValue", tensor);
  if (first == nullptr) return;
  const auto at = static_cast<std::int32_t>(index);
  store(reach<Use::kWrite>(core, Space::kUnified, first, at, bits, tensor.auto_sync()), index, bits, value);
}

std::uint64_t read_element(GlobalRef tensor, std::uint64_t index, std::uint32_t bits) {
  auto* first = static_cast<std::byte*>(tensor.data);
  const auto at = static_cast<std::int64_t>(index);
  return load(reach<Use::kRead>(Core::current(), Space::kGlobal, first, at, bits, tensor.auto_sync), index, bits);
}

void write_element(GlobalRef tensor, std::uint64_t index, std::uint32_t bits, std::uint64_t value) {
  auto* first = static_cast<std::byte*>(tensor.data);
  const auto at = static_cast<std::int64_t>(index);
  store(reach<Use::kWrite>(Core::current(), Space::kGlobal, first, at, bits, tensor.auto_sync), index, bits, value);
}

void* lend_element(LocalRef tensor, std::uint32_t index, std::uint32_t bytes) {
  Core& core = Core::current();
  require_space("operator()", "its tensor", tensor, Space::kUnified);
  std::byte* element = core.address(Space::kUnified, tensor.address() + index * bytes);
  core.lend(element, auto_sync_of(core, Pipe::kScalar, tensor.auto_sync()));
  return element;
}

void* lend_element(GlobalRef tensor, std::uint64_t index, std::uint32_t bytes) {
  Core& core = Core::current();
  std::byte* element = static_cast<std::byte*>(tensor.data) + index * bytes;
  core.lend(element, auto_sync_of(core, Pipe::kScalar, tensor.auto_sync));
  return element;
}

void set_user_tag(LocalRef tensor, std::int32_t tag) {
  Core::current().registers<UserTags>().by_buffer[tensor.buffer()] = tag;
}

std::int32_t user_tag(LocalRef tensor) { return Core::current().registers<UserTags>().by_buffer[tensor.buffer()]; }

void warn_of_unsized_tensor() {
  warn("GetSize returns 0, because this GlobalTensor was given no size",
       "pass the number of elements to SetGlobalBuffer");
}

ShapeId remember_shape(const AscendC::ShapeInfo& info) {
  auto& known = Core::current().registers<Shapes>().known;
  const auto found =
      std::find_if(known.begin(), known.end(), [&](const auto& other) { return same_shape(info, other); });
  const auto id = static_cast<ShapeId>(found - known.begin());
  if (found == known.end()) known.push_back(info);
  return id;
}

AscendC::ShapeInfo recall_shape(ShapeId id) {
  return Core::current().registers<Shapes>().known.at(device::index_of(id));
}

}  // namespace tilehost::ascendc

AscendC::ShapeInfo::ShapeInfo(uint8_t dims, const uint32_t extents[], uint8_t original_dims, const uint32_t original[],
                              DataFormat format)
    : shapeDim(dims), originalShapeDim(original_dims), dataFormat(format) {
  if (std::max(dims, original_dims) > kMaxDims) {
    tilehost::device::fail_constraint(
        fmt::format("ShapeInfo is given {} dimensions; the limit is {}", std::max(dims, original_dims), kMaxDims));
  }
  std::copy_n(extents, dims, shape);
  std::copy_n(original, original_dims, originalShape);
}

uint64_t AscendC::GetShapeSize(const ShapeInfo& info) {
  uint64_t size = 1;
  for (int dim = 0; dim < info.shapeDim; ++dim) size *= info.shape[dim];
  return size;
}
