// Loads and stores of global memory, by coordinates and by pointer.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "tilehost/device/atomic_store.hpp"
#include "tilehost/device/finding.hpp"
#include "tilehost/dialects/tpc/language/switches.hpp"
#include "tilehost/dialects/tpc/runtime/audit.hpp"
#include "tilehost/engine/layouts.hpp"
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

// The element at which the coordinates' row starts; negative if that is outside the tensor.
[[gnu::always_inline]] inline std::int64_t row_start(const Descriptor& tensor, const Int5& at) {
  std::uint64_t offset = 0;
#pragma GCC unroll 4
  for (int dim = 1; dim < kRank; ++dim) {
    const std::uint32_t coordinate = at[dim] & tensor.masks[dim];
    if (coordinate >= tensor.sizes[dim]) return -1;
    offset += std::uint64_t{coordinate} * tensor.strides[dim];
  }
  return static_cast<std::int64_t>(offset);
}

Clipped clip(const Descriptor& tensor, int number, const Int5& at, int bytes) {
  const int count = std::max(1, bytes >> tensor.size_shift);
  const std::int64_t row = row_start(tensor, at);
  const std::int64_t begin = std::max(0, at[0]);
  const std::int64_t end = std::min(std::int64_t{at[0]} + count, std::int64_t{tensor.sizes[0]});
  if (row < 0 || begin >= end) return {{0, 0, number}, 0, false};
  const Run run = {row + begin, static_cast<int>(end - begin), number};
  if (row > tensor.elements - end) fail_beyond_memory(run, tensor);
  return {run, static_cast<int>(begin - at[0]), run.count == count};
}

template <bool kStore>
[[gnu::noinline]] std::byte* audited(const Int5& at, int column, Run run, Caller caller, std::byte* result) {
  CoreAudit& audit = *running_state().audit;
  audit.check_pattern(at, column, run, kStore, caller);
  kStore ? audit.store(run, Path::kVector, caller) : audit.load(run, Path::kVector, caller);
  return result;
}

[[gnu::always_inline]] inline std::byte* stage_padded(CoreState& state, const Descriptor& tensor, Run run, int skipped,
                                                      bool aside) {
  auto& staging = state.staging[aside ? 1 : 0];
  state.clipper.load(staging.data(), kVectorBytes, tensor.address(run.first), skipped << tensor.size_shift,
                     (skipped + run.count) << tensor.size_shift, tensor.pad);
  return staging.data();
}

template <bool kStore>
[[gnu::always_inline]] inline std::byte* take_part(CoreState& state, const Descriptor& tensor, const Clipped& part,
                                                   int bytes) {
  if (!kStore) return stage_padded(state, tensor, part.run, part.skipped, bytes == kVectorBytes);
  state.clipped = {tensor.address(part.run.first), part.skipped << tensor.size_shift,
                   part.run.count << tensor.size_shift};
  return nullptr;
}

template <bool kStore>
[[gnu::noinline]] std::byte* locate_at_edge(const Int5& at, int number, int bytes, Caller caller) {
  CoreState& state = running_state();
  const Descriptor& tensor = state.tensor(number);
  const Clipped part = clip(tensor, number, at, bytes);
  std::byte* place = part.whole ? tensor.address(part.run.first) : take_part<kStore>(state, tensor, part, bytes);
  if (state.audit == nullptr || part.run.count == 0) return place;
  return audited<kStore>(at, at[0] + part.skipped, part.run, caller, place);
}

// An access that starts inside its tensor takes a few dozen instructions. Most depths leave a row's last vector short.
template <bool kStore>
[[gnu::always_inline]] inline std::byte* locate(const Int5& at, int number, int bytes) {
  const Caller caller = __builtin_return_address(0);
  CoreState& state = running_state();
  const Descriptor& tensor = state.tensor(number);
  const std::int64_t row = row_start(tensor, at);
  const std::int64_t wanted = bytes >> tensor.size_shift;
  const std::int64_t column = static_cast<std::uint32_t>(at[0]);
  const std::int64_t count = std::min(wanted, tensor.sizes[0] - column);
  if (row < 0 || count <= 0 || row > tensor.elements - column - count) [[unlikely]] {
    return locate_at_edge<kStore>(at, number, bytes, caller);
  }
  const Run run = {row + column, static_cast<int>(count), number};
  std::byte* place = tensor.address(run.first);
  fetch_ahead(place, std::uint64_t{tensor.strides[1]} << tensor.size_shift);
  if (count != wanted) place = take_part<kStore>(state, tensor, {run, 0, false}, bytes);
  return state.audit == nullptr ? place : audited<kStore>(at, at[0], run, caller, place);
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
void check_pattern_of_pointer(CoreState& state, Run run, bool store, Caller caller) {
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
}

void audit_pointer(CoreState& state, Run run, bool store, Caller caller) {
  if (state.audit->has_pattern(run.tensor)) check_pattern_of_pointer(state, run, store, caller);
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

void* place_load(const Int5& at, int number, int bytes) { return locate<false>(at, number, bytes); }

void* place_store(const Int5& at, int number, int bytes) { return locate<true>(at, number, bytes); }

void store_clipped(const void* value) {
  const CoreState& state = running_state();
  const auto [place, skipped, bytes] = state.clipped;
  state.clipper.store(place, static_cast<const std::byte*>(value) + skipped, bytes);
}

void store_combined(const Int5& at, int number, const void* value, int bytes, int rmw, DType own_type) {
  using engine::MapOp;
  constexpr MapOp kOperations[] = {MapOp::kAdd, MapOp::kSubtract, MapOp::kMin, MapOp::kMax, MapOp::kAddRelu};
  const unsigned operation = rmw >> 4 & 7;
  const DType type = combining_type(rmw, own_type);
  if (operation >= std::size(kOperations) || !engine::can_map(kOperations[operation], type))
    refuse("this read-modify-write store");

  CoreState& state = running_state();
  const Descriptor& tensor = state.tensor(number);
  const Clipped part = clip(tensor, number, at, bytes);
  if (state.audit != nullptr && part.run.count != 0) {
    state.audit->check_pattern(at, at[0] + part.skipped, part.run, true, __builtin_return_address(0));
    state.audit->store(part.run, Path::kCombining, __builtin_return_address(0));
  }
  const int count = (part.run.count << tensor.size_shift) / numeric::size_of(type);
  const auto row = [=](const std::byte* first) { return engine::matrix_at(first, type, 1, count, count); };
  const std::byte* place = tensor.address(part.run.first);
  fetch_ahead(place, std::uint64_t{tensor.strides[1]} << tensor.size_shift);
  device::combine_atomically(kOperations[operation], row(place),
                             row(static_cast<const std::byte*>(value) + (part.skipped << tensor.size_shift)));
}

void* element_address(const Int5& at, int number, int bytes) {
  const Descriptor& tensor = running_state().tensor(number);
  const Clipped part = clip(tensor, number, at, bytes);
  return part.whole ? tensor.address(part.run.first) : reinterpret_cast<void*>((number + 1) * kHole);
}

void* load_global(const Int5& words, int /*tensor*/, int bytes) {
  void* address = nullptr;
  std::memcpy(&address, words.dims, sizeof address);
  CoreState& state = running_state();
  state.offered = {};
  const void* caller = __builtin_return_address(0);
  if (const std::optional<Run> run = run_at(state, address, bytes)) [[likely]] {
    if (state.audit != nullptr &&
        (state.audit->has_pattern(run->tensor) || state.audit->has_unfenced_stores(run->tensor))) {
      audit_pointer(state, *run, false, caller);
    } else {
      const Descriptor& tensor = state.tensors[run->tensor];
      state.offered = {reinterpret_cast<std::uintptr_t>(tensor.base), static_cast<std::size_t>(tensor.elements)
                                                                          << tensor.size_shift};
    }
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
  return stage_padded(state, state.tensors[tensor], {}, 0, true);
}

void store_global(const void* address, int bytes) {
  CoreState& state = running_state();
  const std::optional<Run> run = run_at(state, address, bytes);
  if (!run) device::fail(stray_pointer(state, address, "store"));
  if (state.audit != nullptr) audit_pointer(state, *run, true, __builtin_return_address(0));
}

void fence() {
  CoreState& state = running_state();
  if (state.audit == nullptr) return;
  state.audit->fence();
  for (int number = 0; number < std::ssize(state.tensors); ++number) {
    if (state.boxes[number].load_limit == 0) state.update_clearance(number);
  }
}

}  // namespace tilehost::tpc
