// The bodies of the plain element-wise instructions. For the library's own sources.
#pragma once

#include <algorithm>
#include <optional>

#include "tilehost/device/instruction_cache.hpp"
#include "tilehost/engine/layouts.hpp"
#include "tilehost/engine/map.hpp"
#include "tilehost/engine/map_plan.hpp"

namespace tilehost::ascend {

inline constexpr int kScalarInput = -1;

// A body that runs again, as a cached one does, has the same layouts, and makes a plan for them.
class PlansWhenRepeated {
 protected:
  bool is_time_to_plan() const { return runs_ < 2 && ++runs_ == 2; }

  mutable engine::MapPlan plan_;

 private:
  mutable std::uint8_t runs_ = 0;
};

// An operation whose inputs are the operands with these numbers, or a scalar, and whose output is operand 0.
template <int... kInputs>
class PlannedMap : PlansWhenRepeated {
 public:
  explicit PlannedMap(engine::MapOp op) : op_(op) {}

  void operator()(const device::Operand* all, std::uint64_t scalar = 0) const {
    const auto* const bits = reinterpret_cast<const std::byte*>(&scalar);
    const std::byte* const in[3] = {base_of<kInputs>(all, bits)...};
    plan_.run != nullptr ? plan_.run(all[0].view.base, in[0], in[1], in[2], nullptr, plan_) : run_unplanned(all, bits);
  }

 protected:
  engine::MapOp op_;

 private:
  template <int kInput>
  static const std::byte* base_of(const device::Operand* all, const std::byte* scalar) {
    return kInput == kScalarInput ? scalar : all[std::max(kInput, 0)].view.base;
  }

  template <int kInput>
  static decltype(auto) view_of(const device::Operand* all, [[maybe_unused]] const std::byte* scalar) {
    if constexpr (kInput == kScalarInput) {
      return engine::scalar_view(scalar, all[0].view);
    } else {
      return (all[kInput].view);
    }
  }

  [[gnu::noinline]] void run_unplanned(const device::Operand* all, const std::byte* scalar) const {
    map(all[0].view, view_of<kInputs>(all, scalar)...);
  }

  template <typename... Views>
  [[gnu::always_inline]] void map(const Views&... views) const {
    engine::map(op_, views...);
    const engine::View* const all[] = {&views...};
    if (is_time_to_plan()) engine::plan_map(op_, all, plan_);
  }
};

// One that may share a pass with its neighbour: of `kSources` matrices, and then of a scalar if there is one.
template <std::size_t kSources, bool kScalar = false>
class MapBody
    : public std::conditional_t<kSources == 1 && !kScalar, PlannedMap<1>, PlannedMap<1, kScalar ? kScalarInput : 2>> {
 public:
  using MapBody::PlannedMap::PlannedMap;

  device::MapCall call() const { return {this->op_, kSources}; }
};

static_assert(sizeof(device::Immediate::Bound<MapBody<1, true>>) <= sizeof(device::CachedInstruction::body));

inline auto scalar_map_body(engine::MapOp op, std::uint64_t scalar) {
  return device::Immediate{scalar}.bind(MapBody<1, true>(op));
}

// The body `convert`, from operand 1 to operand 0. If `plain` is given, that only rounds to nearest even with such an
// overflow, and may be planned or share a pass with a store.
template <typename Convert>
class ConversionBody : PlansWhenRepeated {
 public:
  ConversionBody(std::optional<numeric::Overflow> plain, const Convert& convert) : convert_(convert), plain_(plain) {
    static_assert(sizeof *this <= sizeof(device::CachedInstruction::body));
  }

  void operator()(const device::Operand* all) const {
    if (plan_.run != nullptr) return plan_.run(all[0].view.base, all[1].view.base, nullptr, nullptr, nullptr, plan_);
    convert_(all);
    if (plain_ && is_time_to_plan()) engine::plan_conversion(all[0].view, all[1].view, *plain_, plan_);
  }

  std::optional<device::MapCall> call() const {
    return plain_ ? std::optional(device::MapCall{engine::MapOp::kCopy, 1, plain_}) : std::nullopt;
  }

 private:
  Convert convert_;
  std::optional<numeric::Overflow> plain_;
};

}  // namespace tilehost::ascend
