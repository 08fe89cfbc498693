// The macros that read a kernel's tiling data, and that say which cores run it.
#pragma once

#include "tilehost/dialects/ascendc/core/types.hpp"

enum KernelMetaType {
  KERNEL_TYPE_AIV_ONLY,
  KERNEL_TYPE_AIC_ONLY,
  KERNEL_TYPE_MIX_AIV_1_0,
  KERNEL_TYPE_MIX_AIC_1_0,
  KERNEL_TYPE_MIX_AIC_1_1,
  KERNEL_TYPE_MIX_AIC_1_2,
  KERNEL_TYPE_AICORE,
  KERNEL_TYPE_VECTORCORE,
  KERNEL_TYPE_MIX_AICORE,
  KERNEL_TYPE_MIX_VECTOR_CORE,
  KERNEL_TYPE_MAX,
};

namespace tilehost::ascendc {

void read_tiling(void* copy, const void* tiling, std::uint32_t bytes);

template <typename T>
T tiling_at(const void* tiling) {
  T copy;
  read_tiling(&copy, tiling, sizeof copy);
  return copy;
}

// The driver looks for this name (driver/dialects/ascend_task_type.cpp).
constexpr bool tilehost_task_type(KernelMetaType type, std::uint64_t /*key*/ = 0, std::uint64_t /*chosen*/ = 0) {
  return type <= KERNEL_TYPE_MIX_AIC_1_2;
}

}  // namespace tilehost::ascendc

// Kernels leave out the semicolon after some of these.
#define KERNEL_TASK_TYPE_DEFAULT(type) \
  static_assert(::tilehost::ascendc::tilehost_task_type(type), "this chip has no such kernel type");
#define KERNEL_TASK_TYPE(key, type)                                                 \
  static_assert(::tilehost::ascendc::tilehost_task_type(type, key, TILING_KEY_VAR), \
                "this chip has no such kernel type");

// The vendor's operator projects compile a kernel once for each tiling key. Here the command line chooses one.
#ifndef TILING_KEY_VAR
#define TILING_KEY_VAR                                                                          \
  [] {                                                                                          \
    static_assert(false, "choose the tiling key on the command line: -DTILING_KEY_VAR=NUMBER"); \
    return 0;                                                                                   \
  }()
#endif
#define TILING_KEY_IS(key) (TILING_KEY_VAR == (key))
#define TILING_KEY_LIST(first, second) (TILING_KEY_IS(first) || TILING_KEY_IS(second))

// NOLINTBEGIN(bugprone-macro-parentheses)
#define REGISTER_TILING_DEFAULT(Type) using type_given_to_REGISTER_TILING_DEFAULT [[maybe_unused]] = Type;
// These two tell the vendor's host framework about sizes.
#define REGISTER_TILING_FOR_TILINGKEY(condition, Type)
#define REGISTER_NONE_TILING

#define __tiling_data_ptr__
#define GET_TILING_DATA_WITH_STRUCT(Type, name, tiling) Type name = ::tilehost::ascendc::tiling_at<Type>(tiling);
#define GET_TILING_DATA(name, tiling) GET_TILING_DATA_WITH_STRUCT(type_given_to_REGISTER_TILING_DEFAULT, name, tiling)
#define GET_TILING_DATA_PTR_WITH_STRUCT(Type, name, tiling) Type* name = (Type*)(tiling);
#define GET_TILING_DATA_MEMBER(Type, member, name, tiling) \
  decltype(((Type*)nullptr)->member) name;                 \
  ::tilehost::ascendc::read_tiling(&name, &((const Type*)(tiling))->member, sizeof name);
#define COPY_TILING_WITH_STRUCT(Type, source, name)        \
  GET_TILING_DATA_WITH_STRUCT(Type, name##_copied, source) \
  Type* name = &name##_copied;
#define COPY_TILING_WITH_ARRAY(Type, count, source, name)                        \
  Type name##_copied[count];                                                     \
  ::tilehost::ascendc::read_tiling(name##_copied, source, sizeof name##_copied); \
  Type(*name)[count] = &name##_copied;
// NOLINTEND(bugprone-macro-parentheses)
