// The macros with which a host defines its tiling data: a plain struct with accessors, whose bytes a kernel reads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace tilehost::ascendc {

// Stops the run if the buffer is too small.
void save_tiling(void* buffer, std::size_t capacity, const void* data, std::size_t bytes);

}  // namespace tilehost::ascendc

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BEGIN_TILING_DATA_DEF(Name) struct Name {
#define TILING_DATA_FIELD_DEF(Type, name)          \
  void set_##name(Type value) { name##_ = value; } \
  Type get_##name() const { return name##_; }      \
  Type name##_ = {};
#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                     \
  void set_##name(const Type* values) { std::memmove(name##_, values, sizeof name##_); } \
  Type* get_##name() { return name##_; }                                                 \
  const Type* get_##name() const { return name##_; }                                     \
  Type name##_[count] = {};
#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) Type name;
#define END_TILING_DATA_DEF                                                  \
  std::size_t GetDataSize() const { return sizeof *this; }                   \
  void SaveToBuffer(void* buffer, std::size_t capacity) const {              \
    ::tilehost::ascendc::save_tiling(buffer, capacity, this, GetDataSize()); \
  }                                                                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

// Only the vendor's operator framework reads the registry.
#define REGISTER_TILING_DATA_CLASS(op, Name)
