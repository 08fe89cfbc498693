#include "tilehost/dialects/ascendc/core/tensor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <type_traits>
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

inline std::uint64_t load(const std::byte* address, std::uint64_t index, std::uint32_t bits) {
  if (bits == 32) [[likely]]
    return *reinterpret_cast<const std::uint32_t*>(address);
  switch (bits) {
    case 4:
      return std::to_integer<unsigned>(*address) >> (index % 2 * 4) & 15;
    case 8:
      return std::to_integer<std::uint8_t>(*address);
    case 16:
      return *reinterpret_cast<const std::uint16_t*>(address);
    default:
      return *reinterpret_cast<const std::uint64_t*>(address);
  }
}

inline void store(std::byte* address, std::uint64_t index, std::uint32_t bits, std::uint64_t value) {
  switch (__builtin_expect(bits, 32)) {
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

struct Element {
  std::byte* address;
  std::uint64_t index;
  std::uint32_t bits;
  bool auto_sync;

  Element(void* first, std::int64_t index, std::uint32_t bits, bool auto_sync)
      : address(static_cast<std::byte*>(first) + (index * bits >> 3)), index(index), bits(bits), auto_sync(auto_sync) {}

  // Loads it, or stores `value`.
  template <Use kUse>
  [[gnu::always_inline]] std::uint64_t use(std::uint64_t value) const {
    if constexpr (kUse == Use::kRead) return load(address, index, bits);
    store(address, index, bits, value);
    return 0;
  }

  template <Use kUse>
  [[gnu::always_inline]] std::uint64_t announce_and_use(Space space, std::uint64_t value, const void* caller) const {
    Core& core = Core::current();
    core.access_scalar(space, address, (bits + 7) / 8, kUse, true, auto_sync_of(core, Pipe::kScalar, auto_sync),
                       caller);
    return use<kUse>(value);
  }
};

Element element_of(LocalRef tensor, std::uint32_t index, std::uint32_t bits) {
  return {Core::current().address(Space::kUnified, tensor.address()), static_cast<std::int32_t>(index), bits,
          tensor.auto_sync()};
}

Element element_of(GlobalRef tensor, std::uint64_t index, std::uint32_t bits) {
  return {tensor.data, static_cast<std::int64_t>(index), bits, tensor.auto_sync};
}

// The cube core of a mixed kernel has no unified buffer, and skips the call.
template <Use kUse>
[[gnu::noinline]] std::uint64_t use_without_pass(LocalRef tensor, std::uint32_t index, std::uint32_t bits,
                                                 std::uint64_t value, const void* caller) {
  constexpr const char* kCall = kUse == Use::kRead ? "GetValue" : "SetValue";
  const Core& core = Core::current();
  if (!is_unified(tensor)) require_space(kCall, "its tensor", tensor, Space::kUnified);
  if (!runs_on(core, kCall, CoreKind::kVector)) return 0;
  return element_of(tensor, index, bits).announce_and_use<kUse>(Space::kUnified, value, caller);
}

template <Use kUse>
[[gnu::noinline]] std::uint64_t use_without_pass(GlobalRef tensor, std::uint64_t index, std::uint32_t bits,
                                                 std::uint64_t value, const void* caller) {
  return element_of(tensor, index, bits).announce_and_use<kUse>(Space::kGlobal, value, caller);
}

template <Use kUse, typename Ref, typename Index>
[[gnu::always_inline]] inline std::uint64_t use_element(Ref tensor, Index index, std::uint32_t bits,
                                                        std::uint64_t value = 0) {
  const void* caller = __builtin_return_address(0);
  const Element element = element_of(tensor, index, bits);
  bool may_pass = true;
  if constexpr (std::is_same_v<Ref, LocalRef>) may_pass = is_unified(tensor);
  constexpr bool kWrites = kUse == Use::kWrite;
  if (__builtin_expect(may_pass, true) &&
      (device::running.passes.admit(caller, element.address, kWrites) ||
       device::running.write_in_journal(element.address, kWrites, element.auto_sync))) {
    return element.use<kUse>(value);
  }
  return use_without_pass<kUse>(tensor, index, bits, value, caller);
}

bool same_shape(const AscendC::ShapeInfo& a, const AscendC::ShapeInfo& b) {
  return a.shapeDim == b.shapeDim && a.originalShapeDim == b.originalShapeDim && a.dataFormat == b.dataFormat &&
         std::memcmp(a.shape, b.shape, sizeof a.shape) == 0 &&
         std::memcmp(a.originalShape, b.originalShape, sizeof a.shape) == 0;
}

}  // namespace

[[gnu::flatten]] std::uint64_t read_element(LocalRef tensor, std::uint32_t index, std::uint32_t bits) {
  return use_element<Use::kRead>(tensor, index, bits);
}

[[gnu::flatten]] void write_element(LocalRef tensor, std::uint32_t index, std::uint32_t bits, std::uint64_t value) {
  use_element<Use::kWrite>(tensor, index, bits, value);
}

[[gnu::flatten]] std::uint64_t read_element(GlobalRef tensor, std::uint64_t index, std::uint32_t bits) {
  return use_element<Use::kRead>(tensor, index, bits);
}

[[gnu::flatten]] void write_element(GlobalRef tensor, std::uint64_t index, std::uint32_t bits, std::uint64_t value) {
  use_element<Use::kWrite>(tensor, index, bits, value);
}

template <bool kHasAutoSync>
void announce_element(const void* address, std::uint32_t bytes, bool writes, const void* caller) {
  Core& core = Core::current();
  core.access_scalar(Space::kGlobal, address, bytes, writes ? Use::kWrite : Use::kRead, true,
                     auto_sync_of(core, Pipe::kScalar, kHasAutoSync), caller);
}

template device::AnnounceElement announce_element<false>;
template device::AnnounceElement announce_element<true>;

[[gnu::flatten]] void* lend_element(LocalRef tensor, std::uint32_t index, std::uint32_t bytes) {
  Core& core = Core::current();
  if (!is_unified(tensor)) require_space("operator()", "its tensor", tensor, Space::kUnified);
  std::byte* element = core.address(Space::kUnified, tensor.address() + index * bytes);
  core.lend(element, auto_sync_of(core, Pipe::kScalar, tensor.auto_sync()));
  return element;
}

[[gnu::flatten]] void* lend_element(GlobalRef tensor, std::uint64_t index, std::uint32_t bytes) {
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
