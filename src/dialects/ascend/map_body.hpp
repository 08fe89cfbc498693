// The bodies of the plain element-wise instructions. For the library's own sources.
#pragma once

#include "tilehost/device/instruction_cache.hpp"
#include "tilehost/engine/layouts.hpp"
#include "tilehost/engine/map.hpp"
#include "tilehost/engine/map_plan.hpp"

namespace tilehost::ascend {

// Operand 0 takes `op` of the next `kSources`, which are matrices, and then of a scalar if there is one. A body that
// runs again, as a cached one does, has the same layouts and makes a plan for them.
template <std::size_t kSources, bool kScalar = false>
class MapBody {
 public:
  explicit MapBody(engine::MapOp op) : op_(op) {}

  void operator()(const device::Operand* all, std::uint64_t scalar = 0) const {
    const auto* last = kScalar ? reinterpret_cast<const std::byte*>(&scalar) : all[kSources].view.base;
    plan_.run != nullptr ? plan_.run(all[0].view.base, all[1].view.base, last, nullptr, nullptr, plan_)
                         : run_unplanned(all, last);
  }

  device::MapCall call() const { return {op_, kSources}; }

 private:
  [[gnu::noinline]] void run_unplanned(const device::Operand* all, [[maybe_unused]] const std::byte* last) const {
    if constexpr (kScalar) {
      map(all[0].view, all[1].view, engine::scalar_view(last, all[0].view));
    } else if constexpr (kSources == 2) {
      map(all[0].view, all[1].view, all[2].view);
    } else {
      map(all[0].view, all[1].view);
    }
  }

  template <typename... Views>
  [[gnu::always_inline]] void map(const Views&... views) const {
    engine::map(op_, views...);
    const engine::View* const all[] = {&views...};
    if (runs_ < 2 && ++runs_ == 2) engine::plan_map(op_, all, plan_);
  }

  engine::MapOp op_;
  mutable std::uint8_t runs_ = 0;
  mutable engine::MapPlan plan_;
};

inline auto scalar_map_body(engine::MapOp op, std::uint64_t scalar) {
  return device::Immediate{scalar}.bind(MapBody<1, true>(op));
}

}  // namespace tilehost::ascend
