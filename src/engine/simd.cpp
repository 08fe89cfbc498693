#include "tilehost/engine/simd.hpp"

#include <fmt/format.h>
#include <hwy/highway.h>
#include <hwy/targets.h>

#include <cstdint>
#include <cstdlib>
#include <stdexcept>

namespace tilehost::engine {
namespace {

// A target is one bit, and lower bits are better.
std::int64_t best_of(std::int64_t targets) { return targets & -targets; }

const char* name_of(std::int64_t target) {
#if HWY_ARCH_X86
  return target <= HWY_AVX3 ? "avx512" : target == HWY_AVX2 ? "avx2" : "sse4";
#else
  return hwy::TargetName(target);
#endif
}

std::int64_t available_targets() {
  static const std::int64_t targets = hwy::SupportedTargets() & HWY_TARGETS;
  return targets;
}

std::int64_t target_named(std::string_view name) {
  const std::int64_t known = HWY_ARCH_X86 ? HWY_AVX3 | HWY_AVX2 | HWY_SSE4 : HWY_TARGETS;
  std::vector<const char*> names;
  for (std::int64_t rest = known; rest != 0; rest &= rest - 1) {
    if (name == name_of(best_of(rest))) return best_of(rest);
    names.push_back(name_of(best_of(rest)));
  }
  throw std::invalid_argument(fmt::format("unknown SIMD target '{}'; choose from {}", name, fmt::join(names, ", ")));
}

std::int64_t current_target = 0;

[[gnu::constructor]] void cap_from_environment() {
  const char* name = std::getenv("TILEHOST_SIMD");
  try {
    cap_simd_target(name == nullptr ? "" : name);
  } catch (const std::invalid_argument& error) {
    fmt::print(stderr, "tilehost: TILEHOST_SIMD: {}\n", error.what());
    std::_Exit(2);
  }
}

}  // namespace

std::vector<const char*> simd_targets() {
  std::vector<const char*> names;
  for (std::int64_t rest = available_targets(); rest != 0; rest &= rest - 1) names.push_back(name_of(best_of(rest)));
  return names;
}

const char* simd_target() { return name_of(current_target); }

void cap_simd_target(std::string_view name) {
  const std::int64_t better = name.empty() ? 0 : target_named(name) - 1;
  const std::int64_t allowed = available_targets() & ~better;
  if (allowed == 0) throw std::invalid_argument(fmt::format("this build has no target at or below '{}'", name));
  current_target = best_of(allowed);
  hwy::DisableTargets(better);
  hwy::GetChosenTarget().Update(hwy::SupportedTargets());
}

}  // namespace tilehost::engine
