// The checks on a TPC's global accesses.
//
// An access is one register's worth and takes a few nanoseconds, far too little to announce as a device event. So a
// tensor that is written gets a shadow with a bit per element, which the accesses update as they go.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "tilehost/dialects/tpc/runtime/core_state.hpp"
#include "tilehost/dialects/tpc/runtime/shadow.hpp"

namespace tilehost::tpc {

// Adjacent elements of a tensor, all in bounds.
struct Run {
  std::int64_t first;
  int count;
  int tensor;
};

// The return address into the kernel.
using Caller = const void*;

enum class Path : std::uint8_t { kVector, kScalar, kCombining };

class LaunchAudit;

class CoreAudit {
 public:
  CoreAudit(LaunchAudit& launch, int core, const Box& box);

  // The run starts at `column` of dimension 0, and `at` has its other coordinates.
  void check_pattern(const Int5& at, int column, Run run, bool store, Caller caller) const {
    const Allowed& allowed = allowed_[run.tensor];
    if (!allowed.declared) return;
    bool inside = column >= allowed.low[0] && column + run.count - 1 <= allowed.high[0];
#pragma GCC unroll 4
    for (int dim = 1; dim < kRank; ++dim) inside &= (at[dim] >= allowed.low[dim]) & (at[dim] <= allowed.high[dim]);
    if (!inside) report_pattern(at, column, run, store, caller);
  }
  void load(Run run, Path path, Caller caller) {
    if (has_unfenced_stores(run.tensor)) check_fenced(run, path, caller);
  }
  bool has_unfenced_stores(int tensor) const { return (unfenced_shadows_ & allowed_[tensor].shadow_bit) != 0; }
  bool has_pattern(int tensor) const { return allowed_[tensor].declared; }
  // The least and the greatest coordinate.
  std::pair<int, int> allowed_range(int tensor, int dim) const {
    return {allowed_[tensor].low[dim], allowed_[tensor].high[dim]};
  }
  void store(Run run, Path path, Caller caller);
  void fence() {
    ++epoch_;
    unfenced_shadows_ = 0;
  }
  // Whether this is the first finding at that place; kernels repeat themselves.
  bool is_news(Caller caller) const;

 private:
  friend class LaunchAudit;

  struct Allowed {
    bool declared = false;
    std::uint32_t shadow_bit = 0;
    Int5 low;
    Int5 high;
  };

  void report_pattern(Int5 at, int column, Run run, bool store, Caller caller) const;
  void check_fenced(Run run, Path path, Caller caller);

  LaunchAudit& launch_;
  Box box_;
  std::uint8_t core_;
  std::uint32_t epoch_ = 1;
  std::uint32_t unfenced_shadows_ = 0;
  std::array<Allowed, kMaxTensors> allowed_;
  std::array<Shadow*, kMaxTensors> shadows_ = {};  // Its thread's, by tensor.
  mutable std::vector<Caller> reported_;
};

class LaunchAudit {
 public:
  LaunchAudit(std::span<const Tensor> tensors, std::span<const Descriptor> descriptors, const Split& split);

  CoreAudit& core(int index) { return cores_[index]; }

  // After the cores have finished.
  void report_shared_elements() const;

 private:
  friend class CoreAudit;

  // Tensors that lie over each other have one shadow, named after the first of them.
  struct Place {
    int shadow;
    std::int64_t offset;
    std::int64_t elements;
  };

  // The calling thread's.
  Shadow& shadow(int number);
  void report_shared_elements(int tensor, const std::vector<const Shadow*>& shadows) const;

  std::span<const Tensor> tensors_;
  std::array<Place, kMaxTensors> places_ = {};
  std::array<std::vector<const Shadow*>, kMaxTensors> shadows_;  // Those in use.
  std::mutex mutex_;
  std::vector<CoreAudit> cores_;
};

}  // namespace tilehost::tpc
