// The assertion macros that kernels use.
#pragma once

#include "tilehost/dialects/pto/core/chip.hpp"

namespace tilehost::pto {
[[noreturn]] void fail_assertion(const char* condition, const char* message = "");
}

#define PTO_STATIC_ASSERT(...) static_assert(__VA_ARGS__)
#define PTO_CPU_ASSERT(...) ((void)0)

#ifdef _DEBUG
#define PTO_ASSERT(condition, ...) ((condition) ? (void)0 : ::tilehost::pto::fail_assertion(#condition, ##__VA_ARGS__))
#else
#define PTO_ASSERT(...) ((void)0)
#endif

// Hints to the vendor's compiler.
#define OP_NAME(name)
#define OP_TYPE(kind)
