// Runs a test's body once on each SIMD target that this build and CPU have.
#pragma once

#include <gtest/gtest.h>

#include "tilehost/engine/simd.hpp"

namespace tilehost::test {

template <typename Body>
void for_each_simd_target(const Body& body) {
  const char* before = engine::simd_target();
  for (const char* target : engine::simd_targets()) {
    SCOPED_TRACE(target);
    engine::cap_simd_target(target);
    body();
  }
  engine::cap_simd_target(before);
}

}  // namespace tilehost::test
