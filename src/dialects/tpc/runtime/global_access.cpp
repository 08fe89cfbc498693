// Loads and stores of global memory, by coordinates and by pointer.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <mutex>

#include "tilehost/device/finding.hpp"
#include "tilehost/dialects/tpc/language/switches.hpp"
#include "tilehost/dialects/tpc/runtime/audit.hpp"
#include "tilehost/engine/map.hpp"

namespace tilehost::tpc {
namespace {

using numeric::DType;

// A pointer to coordinates outside tensor n is n + 1 times this: an address that nothing can use unnoticed.
constexpr std::uintptr_t kHole = 128;

// The part of an access that is inside the tensor.
struct Clipped {
  Run run;
  int skipped;  // Elements before it.
  bool whole;
};

[[noreturn, gnu::cold]] void fail_beyond_memory(Run run, const Descriptor& tensor) {
  device::fail(
      {.kind = device::FindingKind::kOutOfBounds,
       .text = fmt::format("the changed sizes and strides of tensor {} lead to elements [{}, {}), and it has {}",
                           run.tensor, run.first, run.first + run.count, tensor.elements)});
}

[[gnu::always_inline]] inline Clipped clip(const Descriptor& tensor, int number, const Int5& at, int bytes) {
  const int count = std::max(1, bytes >> tensor.size_shift);
  bool inside = true;
  std::uint64_t offset = 0;
#pragma GCC unroll 4
  for (int dim = 1; dim < kRank; ++dim) {
    const std::uint32_t coordinate = at[dim] & tensor.masks[dim];
    inside &= coordinate < tensor.sizes[dim];
    offset += std::uint64_t{coordinate} * tensor.strides[dim];
  }
  const std::int64_t begin = std::max(0, at[0]);
  const std::int64_t end = std::min(std::int64_t{at[0]} + count, std::int64_t{tensor.sizes[0]});
  if (!inside || begin >= end) return {{0, 0, number}, 0, false};
  const Run run = {static_cast<std::int64_t>(offset + begin), static_cast<int>(end - begin), number};
  if (run.first < 0 || run.first > tensor.elements - run.count) fail_beyond_memory(run, tensor);
  return {run, static_cast<int>(begin - at[0]), run.count == count};
}

[[gnu::always_inline]] inline void audit(CoreState& state, const Int5& at, const Clipped& part, Path path, bool store) {
  if (state.audit == nullptr || part.run.count == 0) return;
  const Caller caller = __builtin_return_address(0);  // Of the function that this is inlined into.
  state.audit->check_pattern(at, at[0] + part.skipped, part.run, store, caller);
  if (store) return state.audit->store(part.run, path, caller);
  state.audit->load(part.run, path, caller);
}

// Kernels step along dimension 1, in strides too long for the host to follow, so each access fetches for a later one.
[[gnu::always_inline]] inline std::byte* touch(const Descriptor& tensor, Run run) {
  constexpr std::int64_t kRowsAhead = 4;
  const std::byte* later = tensor.address(run.first + kRowsAhead * tensor.strides[1]);
  for (int line = 0; line < run.count << tensor.size_shift; line += 64) __builtin_prefetch(later + line, 0, 2);
  return tensor.address(run.first);
}

[[gnu::noinline]] const void* stage_padded(CoreState& state, const Descriptor& tensor, Run run, int skipped) {
  for (int at = 0; at < kVectorBytes; at += sizeof tensor.pad)
    std::memcpy(&state.staging[at], &tensor.pad, sizeof tensor.pad);
  std::memcpy(&state.staging[skipped << tensor.size_shift], tensor.address(run.first), run.count << tensor.size_shift);
  return state.staging.data();
}

DType combining_type(int rmw, DType own_type) {
  constexpr DType kTypes[] = {DType::kI8,  DType::kI16,  DType::kI32, DType::kU8,  DType::kU16,
                              DType::kU32, DType::kBF16, DType::kF32, DType::kF16, DType::kF8E5M2};
  if ((rmw & names::RMW_TNSR_DT) != 0) return own_type;
  if ((rmw & 15U) >= std::size(kTypes)) refuse("this type of read-modify-write store");
  return kTypes[rmw & 15];
}

// The tensor that holds these bytes, if one does.
std::optional<Run> run_at(const CoreState& state, const void* address, int bytes) {
  const auto* first = static_cast<const std::byte*>(address);
  for (const Descriptor& tensor : state.tensors) {
    if (first < tensor.base || first + bytes > tensor.address(tensor.elements)) continue;
    return Run{(first - tensor.base) >> tensor.size_shift, std::max(1, bytes >> tensor.size_shift),
               static_cast<int>(&tensor - state.tensors.data())};
  }
  return std::nullopt;
}

// Coordinates are known only where the strides can be divided out.
void audit_pointer(CoreState& state, Run run, bool store, Caller caller) {
  const Descriptor& tensor = state.tensors[run.tensor];
  Int5 at = 0;
  std::int64_t rest = run.first;
  for (int dim = kRank - 1; dim >= 0; --dim) {
    if (tensor.sizes[dim] == 1 || tensor.strides[dim] == 0) continue;
    at[dim] = static_cast<int>(rest / tensor.strides[dim]);
    rest %= tensor.strides[dim];
  }
  const bool ordered = std::is_sorted(
      tensor.strides.begin(), tensor.strides.begin() + std::count(tensor.masks.begin(), tensor.masks.end(), ~0U));
  if (ordered) state.audit->check_pattern(at, at[0], run, store, caller);
  if (store) return state.audit->store(run, Path::kScalar, caller);
  state.audit->load(run, Path::kScalar, caller);
}

// The tensor whose coordinates `gen_addr` was outside of, or -1.
int tensor_missed(const CoreState& state, const void* address) {
  const std::uintptr_t hole = reinterpret_cast<std::uintptr_t>(address) / kHole;
  return hole >= 1 && hole <= state.tensors.size() ? static_cast<int>(hole) - 1 : -1;
}

device::Finding stray_pointer(const CoreState& state, const void* address, const char* access) {
  const int tensor = tensor_missed(state, address);
  return {.kind = device::FindingKind::kOutOfBounds,
          .text = tensor < 0 ? fmt::format("a {} through a global pointer is in no tensor", access)
                             : fmt::format("a {} through a pointer to coordinates outside tensor {}", access, tensor)};
}

}  // namespace

const void* load_tensor(const Int5& at, int number, int bytes) {
  CoreState& state = *running_state;
  const Descriptor& tensor = state.tensor(number);
  const Clipped part = clip(tensor, number, at, bytes);
  audit(state, at, part, Path::kVector, false);
  return part.whole ? touch(tensor, part.run) : stage_padded(state, tensor, part.run, part.skipped);
}

void* place_store(const Int5& at, int number, int bytes) {
  CoreState& state = *running_state;
  const Descriptor& tensor = state.tensor(number);
  const Clipped part = clip(tensor, number, at, bytes);
  audit(state, at, part, Path::kVector, true);
  return part.whole ? touch(tensor, part.run) : nullptr;
}

void store_clipped(const Int5& at, int number, const void* value, int bytes) {
  const Descriptor& tensor = running_state->tensor(number);
  const Clipped part = clip(tensor, number, at, bytes);
  std::memcpy(tensor.address(part.run.first),
              static_cast<const std::byte*>(value) + (part.skipped << tensor.size_shift),
              part.run.count << tensor.size_shift);
}

void store_combined(const Int5& at, int number, const void* value, int bytes, int rmw, DType own_type) {
  using engine::MapOp;
  constexpr MapOp kOperations[] = {MapOp::kAdd, MapOp::kSubtract, MapOp::kMin, MapOp::kMax, MapOp::kAddRelu};
  const unsigned operation = rmw >> 4 & 7;
  const DType type = combining_type(rmw, own_type);
  if (operation >= std::size(kOperations) || !engine::can_map(kOperations[operation], type))
    refuse("this read-modify-write store");

  CoreState& state = *running_state;
  const Descriptor& tensor = state.tensor(number);
  const Clipped part = clip(tensor, number, at, bytes);
  audit(state, at, part, Path::kCombining, true);
  const int count = (part.run.count << tensor.size_shift) / numeric::size_of(type);
  const auto memory = engine::View::dense(tensor.address(part.run.first), type, count);
  const auto operand =
      engine::View::dense(static_cast<const std::byte*>(value) + (part.skipped << tensor.size_shift), type, count);
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  engine::map(kOperations[operation], memory, memory, operand);
}

void* element_address(const Int5& at, int number) {
  const Descriptor& tensor = running_state->tensor(number);
  const Clipped part = clip(tensor, number, at, 1);
  return part.whole ? tensor.address(part.run.first) : reinterpret_cast<void*>((number + 1) * kHole);
}

const void* load_global(const void* address, int bytes) {
  CoreState& state = *running_state;
  const void* caller = __builtin_return_address(0);
  if (const std::optional<Run> run = run_at(state, address, bytes)) [[likely]] {
    if (state.audit != nullptr) audit_pointer(state, *run, false, caller);
    return address;
  }
  // A pipelined loop loads one step past the end and drops the value, so this much is no error.
  const int tensor = tensor_missed(state, address);
  if (tensor < 0) device::fail(stray_pointer(state, address, "load"));
  if (state.audit != nullptr && state.audit->is_news(caller)) {
    device::Finding finding = stray_pointer(state, address, "load");
    finding.severity = device::Severity::kWarning;
    finding.notes.push_back({"it gives the pad value here; the device may give anything"});
    device::report(std::move(finding));
  }
  return stage_padded(state, state.tensors[tensor], {}, 0);
}

void* store_global(void* address, int bytes) {
  CoreState& state = *running_state;
  const std::optional<Run> run = run_at(state, address, bytes);
  if (!run) device::fail(stray_pointer(state, address, "store"));
  if (state.audit != nullptr) audit_pointer(state, *run, true, __builtin_return_address(0));
  return address;
}

void fence() {
  if (running_state->audit != nullptr) running_state->audit->fence();
}

}  // namespace tilehost::tpc
