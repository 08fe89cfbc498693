// What one TPC holds while it runs its box of the index space.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "tilehost/dialects/tpc/launch.hpp"
#include "tilehost/dialects/tpc/runtime/clearance.hpp"
#include "tilehost/dialects/tpc/runtime/program.hpp"
#include "tilehost/dialects/tpc/runtime/services.hpp"
#include "tilehost/dialects/tpc/runtime/split.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::tpc {

class CoreAudit;

struct Descriptor {
  std::byte* base;
  std::int64_t elements;  // Of memory, whatever the kernel makes of the sizes and strides.
  int size_shift;
  std::uint32_t pad;
  std::uint32_t prefetch_stride;
  std::array<std::uint32_t, kRank> sizes;
  std::array<std::uint32_t, kRank> strides;
  std::array<std::uint32_t, kRank> masks;  // 0 where the coordinate is ignored.

  explicit Descriptor(const Tensor& tensor);

  std::byte* address(std::int64_t element) const { return base + (element << size_shift); }
};

struct CoreState : Clearance {
  static constexpr int kLfsrLanes = 64;

  CoreState(const Program& program, std::span<const Descriptor> tensors, int core, const Box& box, CoreAudit* audit);
  CoreState(const CoreState&) = delete;
  ~CoreState();

  Descriptor& tensor(int number) {
    if (static_cast<std::size_t>(number) >= tensors.size()) [[unlikely]]
      fail_tensor(number);
    return tensors[number];
  }
  [[noreturn]] void fail_tensor(int number) const;

  // Call when a descriptor changes, or a fence ends what `bar_unfenced_loads` began.
  void update_clearance(int number);
  void bar_unfenced_loads();
  // From its first lookup on, a kernel has less local memory.
  void use_lookup_cache() {
    if (!uses_lookups) reserve_lookup_cache();
  }
  void reserve_lookup_cache();
  void forget_readable() {
    readable = {};
    readable_word = &readable_word;  // No pointer of a kernel's is this one, where null might be.
  }

  const Program& program;
  std::vector<Descriptor> tensors;
  Box box;
  CoreAudit* audit;  // Null when checking is off.
  bool uses_lookups = false;
  int user_table = -1;
  std::uint32_t conversion_rounding = 0;
  std::uint32_t semaphore = 0;
  std::uint32_t scalar_lfsr;
  std::array<std::uint32_t, kLfsrLanes> vector_lfsr;
  std::array<engine::Evaluator, engine::kSpecialOpCount> evaluators = {};  // Found at first use.
  engine::Clipper clipper = engine::clipper();
  // The part of the latest store that is inside its tensor, if it was not all.
  struct {
    std::byte* place;
    int skipped;
    int bytes;
  } clipped = {};
  // For padded loads. A kernel may read the first late, unaware of the calls aside that fill the second.
  alignas(64) std::array<std::byte, kVectorBytes> staging[2];
  std::vector<std::byte> scalar_memory;  // These two are made at first use.
  std::vector<std::byte> vector_memory;
};

inline CoreState& running_state() { return static_cast<CoreState&>(*running_clearance); }

// Reports, when checking, variables that do not fit in local memory.
void check_local_memory(const Program& program, bool with_lookups);

}  // namespace tilehost::tpc
