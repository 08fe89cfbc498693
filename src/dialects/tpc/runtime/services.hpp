// What inlined kernel code asks of the library: everything that touches a core's state or global memory.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tilehost/dialects/tpc/language/int5.hpp"
#include "tilehost/engine/map/op.hpp"
#include "tilehost/engine/special.hpp"
#include "tilehost/numeric/dtype.hpp"
#include "tilehost/numeric/rounding.hpp"

namespace tilehost::tpc {

inline constexpr int kMaxTensors = 16;

// Stops the run: `what` is not implemented.
[[noreturn]] void refuse(const char* what);

Int5 index_space_offset();
Int5 index_space_size();

// A change lasts until the core has finished its part of the index space.
enum class Field : std::uint8_t { kSize, kStride, kPad, kPrefetchStride };
std::uint32_t descriptor_field(int tensor, Field field, unsigned dim);
void set_descriptor_field(int tensor, Field field, unsigned dim, std::uint32_t value);

// For the accesses that clearance.hpp does not clear.
void* place_load(const Int5& at, int tensor, int bytes);
void* place_store(const Int5& at, int tensor, int bytes);
// Makes the store for which that has just returned null.
void store_clipped(const void* value);
// `rmw` is as MkRMW makes it; `own_type` stands in for the descriptor's.
void store_combined(const Int5& at, int tensor, const void* value, int bytes, int rmw, numeric::DType own_type);

// These two have the shape of an AsideFunction. The second takes an address, as its low and high word.
void* element_address(const Int5& at, int tensor, int bytes);
void* load_global(const Int5& words, int /*tensor*/, int bytes);
void store_global(const void* address, int bytes);
// Earlier stores are visible to later loads.
void fence();

void* scalar_memory(std::uint32_t address, int bytes);
void* vector_memory(std::uint32_t address, int bytes);

// Control registers go by their offset, or by these names.
enum ControlRegister : std::uint32_t { kArithmeticRounding = 0xffff0000, kConversionRounding, kSemaphore };
std::uint32_t control_register(std::uint32_t offset);
void set_control_register(std::uint32_t offset, std::uint32_t value);

// 64 words for the vector unit, one for the scalar unit.
void read_lfsr(void* words, bool vector, bool advance);
void write_lfsr(const void* words, bool vector);

// The rule that a conversion's switches ask for. Stochastic rounding draws its word from the scalar LFSR.
numeric::RoundingRule rounding_rule(int switches);

// Through the engine's quantizer. `integral` rounds to a whole number.
void convert_lanes(void* to, numeric::DType to_type, const void* from, numeric::DType from_type, int count,
                   int switches, bool integral = false);

// On whole vectors of floats; `b` is null for a function of one argument. One that `looks_up` needs the lookup cache,
// which takes most of the vector local memory.
void special_function(engine::MapOp op, numeric::DType type, void* result, const void* a, const void* b, bool looks_up);
void special_function(engine::SpecialOp op, float* lanes, int count, bool looks_up);

void set_user_table(int tensor);

struct Table {
  const std::byte* first;
  std::size_t bytes;
};
Table lookup_table(int function, int switches, bool of_triples);
[[noreturn]] void fail_lookup(int lane, std::uint32_t entry, int function);

// An entry never crosses a line, so a line of f32 triples ends in two unused words.
template <typename Offset>
[[gnu::always_inline]] constexpr Offset offset_in_table(Offset entry, std::uint32_t entry_bytes) {
  constexpr Offset kLineBytes = 128;
  const Offset in_line = kLineBytes / entry_bytes;
  return entry / in_line * kLineBytes + entry % in_line * entry_bytes;
}

}  // namespace tilehost::tpc
