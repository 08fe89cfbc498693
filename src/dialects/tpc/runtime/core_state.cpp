// A core's registers and local memories.
#include "tilehost/dialects/tpc/runtime/core_state.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <climits>
#include <cstring>

#include "tilehost/device/finding.hpp"
#include "tilehost/dialects/tpc/runtime/audit.hpp"
#include "tilehost/dialects/tpc/runtime/lfsr.hpp"

extern "C" const char tilehost_tpc_intrinsic = 0;

namespace tilehost::tpc {

__thread Clearance* running_clearance = nullptr;

namespace {

std::uint32_t& field_of(int tensor, Field field, unsigned dim) {
  Descriptor& descriptor = running_state().tensor(tensor);
  if (dim >= kRank) device::fail_constraint(fmt::format("a tensor has no dimension {}", dim));
  if (field == Field::kSize) return descriptor.sizes[dim];
  if (field == Field::kStride) return descriptor.strides[dim];
  return field == Field::kPad ? descriptor.pad : descriptor.prefetch_stride;
}

void* local_memory(std::vector<std::byte>& memory, const char* kind, std::size_t size, std::size_t address, int bytes) {
  if (address + bytes > size) {
    device::fail({.kind = device::FindingKind::kOutOfBounds,
                  .text = fmt::format("bytes [{}, {}) are beyond the {} bytes of {} local memory", address,
                                      address + bytes, size, kind)});
  }
  if (memory.size() < size) memory.resize(size);
  return &memory[address];
}

// Null for the arithmetic rounding mode, which is always 0.
std::uint32_t* find_register(std::uint32_t offset) {
  CoreState& state = running_state();
  if (offset == kConversionRounding || offset == kConversionRoundingRegister) return &state.conversion_rounding;
  if (offset == kSemaphore) return &state.semaphore;
  if (offset == kArithmeticRounding || offset == state.program.chip->arithmetic_rounding_register) return nullptr;
  refuse(fmt::format("the control register at {:#x}", offset).c_str());
}

}  // namespace

Descriptor::Descriptor(const Tensor& tensor)
    : base(static_cast<std::byte*>(tensor.data)),
      elements(1),
      size_shift(std::countr_zero(static_cast<unsigned>(tensor.element_bytes))),
      pad(tensor.pad),
      prefetch_stride(0),
      sizes(tensor.sizes.dims),
      strides(tensor.strides),
      masks() {
  for (int dim = 0; dim < kRank; ++dim) {
    masks[dim] = dim < std::max(1, tensor.sizes.rank) ? ~0U : 0;
    if (masks[dim] == 0) sizes[dim] = 1;
    elements += (std::int64_t{sizes[dim]} - 1) * strides[dim];
  }
  if (std::count(sizes.begin(), sizes.end(), 0) != 0) elements = 0;
}

CoreState::CoreState(const Program& program, std::span<const Descriptor> tensors, int core, const Box& box,
                     CoreAudit* audit)
    : Clearance(), program(program), tensors(tensors.begin(), tensors.end()), box(box), audit(audit) {
  std::uint32_t number = core * (kLfsrLanes + 1);
  for (std::uint32_t& lane : vector_lfsr) lane = lfsr_seed(++number);
  scalar_lfsr = lfsr_seed(++number);
  may_write_readable = audit == nullptr;
  forget_readable();
  for (int number = 0; number < std::ssize(tensors); ++number) update_clearance(number);
  running_clearance = this;
}

CoreState::~CoreState() { running_clearance = nullptr; }

void CoreState::update_clearance(int number) {
  const Descriptor& tensor = tensors[number];
  ClearBox& clear = boxes[number] = {tensor.base, 0, 0, tensor.size_shift, 1, 0, {}, {}, {}};
  forget_readable();
  if (audit != nullptr && audit->has_unfenced_stores(number)) return;
  std::uint64_t last = 0;
  for (int dim = 0; dim < kRank; ++dim) {
    const auto [low, high] = audit == nullptr ? std::pair(0, INT_MAX) : audit->allowed_range(number, dim);
    const std::int64_t first = std::max(low, 0);
    const std::int64_t end = std::min<std::int64_t>(tensor.sizes[dim], std::int64_t{high} + 1);
    if (first >= end) return;
    // A kernel that changes its descriptor may lead it beyond the memory.
    last += (end - 1) * tensor.strides[dim];
    if (last >= static_cast<std::uint64_t>(tensor.elements)) return;
    if (tensor.masks[dim] == 0) {
      clear.count[dim] = ~0U;
      continue;
    }
    clear.rank = dim + 1;
    if (first != 0) clear.shifted_rank = dim + 1;
    clear.first[dim] = first;
    clear.count[dim] = end - first;
    clear.stride_bytes[dim] = std::uint64_t{tensor.strides[dim]} << tensor.size_shift;
    clear.corner += first * clear.stride_bytes[dim];
  }
  clear.load_limit = (std::uint64_t{clear.count[0]} << tensor.size_shift) + 1;
  clear.store_limit = audit == nullptr ? clear.load_limit : 0;
}

void CoreState::bar_unfenced_loads() {
  forget_readable();
  for (int number = 0; number < std::ssize(tensors); ++number) {
    if (audit->has_unfenced_stores(number)) boxes[number].load_limit = 0;
  }
}

void CoreState::fail_tensor(int number) const {
  device::fail({.kind = device::FindingKind::kOutOfBounds,
                .text = fmt::format("the kernel uses tensor {}, and the launch has {}", number, tensors.size())});
}

void check_local_memory(const Program& program, bool with_lookups) {
  const auto check = [&](const char* kind, std::size_t used, std::size_t room) {
    if (used <= room) return;
    device::report_constraint(fmt::format("{} has {} bytes of {} local variables, and {} has room for {}{}",
                                          program.name, used, kind, program.chip->name, room,
                                          with_lookups ? " once a kernel uses a lookup" : ""));
  };
  check("vector", program.local.vector, with_lookups ? kVectorMemoryBytesWithLookup : kVectorMemoryBytes);
  if (!with_lookups) check("scalar", program.local.scalar, program.chip->scalar_memory_bytes);
}

void CoreState::reserve_lookup_cache() {
  uses_lookups = true;
  check_local_memory(program, true);
}

void refuse(const char* what) { device::fail_constraint(fmt::format("{} is not implemented", what)); }

Int5 index_space_offset() { return running_state().box.offset; }

Int5 index_space_size() { return running_state().box.size; }

std::uint32_t descriptor_field(int tensor, Field field, unsigned dim) { return field_of(tensor, field, dim); }

void set_descriptor_field(int tensor, Field field, unsigned dim, std::uint32_t value) {
  if (field == Field::kStride && dim == 0 && value != 1) refuse("a stride other than 1 in dimension 0");
  field_of(tensor, field, dim) = value;
  if (field != Field::kSize && field != Field::kStride) return;
  running_state().tensors[tensor].masks[dim] = ~0U;
  running_state().update_clearance(tensor);
}

void* scalar_memory(std::uint32_t address, int bytes) {
  CoreState& state = running_state();
  return local_memory(state.scalar_memory, "scalar", state.program.chip->scalar_memory_bytes, address, bytes);
}

void* vector_memory(std::uint32_t address, int bytes) {
  CoreState& state = running_state();
  return local_memory(state.vector_memory, "vector",
                      state.uses_lookups ? kVectorMemoryBytesWithLookup : kVectorMemoryBytes, address, bytes);
}

std::uint32_t control_register(std::uint32_t offset) {
  const std::uint32_t* found = find_register(offset);
  return found == nullptr ? 0 : *found;
}

void set_control_register(std::uint32_t offset, std::uint32_t value) {
  if (std::uint32_t* found = find_register(offset)) {
    *found = value;
  } else if (value != 0) {
    refuse("arithmetic that rounds other than to nearest even");
  }
}

void read_lfsr(void* words, bool vector, bool advance) {
  CoreState& state = running_state();
  if (!vector) {
    std::memcpy(words, &state.scalar_lfsr, sizeof state.scalar_lfsr);
    if (advance) state.scalar_lfsr = lfsr_step(state.scalar_lfsr);
    return;
  }
  std::memcpy(words, state.vector_lfsr.data(), kVectorBytes);
  if (!advance) return;
  for (std::uint32_t& lane : state.vector_lfsr) lane = lfsr_step(lane);
}

void write_lfsr(const void* words, bool vector) {
  CoreState& state = running_state();
  std::memcpy(vector ? state.vector_lfsr.data() : &state.scalar_lfsr, words,
              vector ? kVectorBytes : sizeof state.scalar_lfsr);
}

}  // namespace tilehost::tpc
