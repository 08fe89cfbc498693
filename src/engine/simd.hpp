// Which instruction set the engine runs on. Highway's dynamic dispatch follows the choice made here.
#pragma once

#include <string_view>
#include <vector>

namespace tilehost::engine {

// The targets that are both built in and supported by this CPU, best first. On x86: "avx512", "avx2" and "sse4".
std::vector<const char*> simd_targets();

const char* simd_target();

// Uses nothing better than `name`; an empty name lifts the cap. TILEHOST_SIMD does this when the library loads.
// No engine call may be running. Throws std::invalid_argument for an unknown name or one that leaves no target.
void cap_simd_target(std::string_view name);

}  // namespace tilehost::engine
