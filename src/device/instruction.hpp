// What a dialect hands to a core: an engine call, and enough plain data to bound, order and check it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>

#include "tilehost/device/units.hpp"
#include "tilehost/engine/map/op.hpp"
#include "tilehost/engine/view.hpp"
#include "tilehost/numeric/rounding.hpp"

namespace tilehost::device {

class Core;

enum class Use : std::uint8_t {
  kRead,
  kWrite,
  kUpdate,   // Read, then written.
  kAtomic,   // Combined with what is there; atomics do not race with each other.
  kIndex,    // Read, and decides addresses, so every byte must be initialized.
  kScratch,  // A temporary that the kernel supplied: written, and undefined afterwards.
  kHidden,   // The same, at a place the kernel never named.
};

constexpr bool writes(Use use) { return use != Use::kRead && use != Use::kIndex; }

struct Operand {
  engine::View view;
  Space space;
  Use use;
  // The view only bounds the access: indices choose the bytes (a gather's table, a scatter's destination).
  bool sparse = false;
  // What the base must be a multiple of; 0 for the buffer's own rule.
  std::uint16_t alignment = 0;
  // Whose buffer it is, if not the issuing core's.
  Core* owner = nullptr;
};

// How initialized inputs make initialized outputs. Operand 0 is the main output.
enum class Dataflow : std::uint8_t {
  kMove,      // Operand 0 takes the bytes of operand 1, index for index.
  kLanewise,  // Each output element comes from the elements with its index. With no input, it is a fill.
  kReduce,    // Each output element comes from all inputs along the axes where the output's extent is 1.
  kMatmul,    // Operands 0, 1, 2 are C[m,n], A[m,k], B[k,n]. Further inputs shaped [m,n] are lane-wise.
  kGather,    // Any output element may come from any input element.
};

// How an output may lie over an input.
enum class Overlap : std::uint8_t { kNone, kExact, kAny };

// Ordering that hardware or the vendor's compiler adds unasked. A later access is ordered after a conflicting
// earlier one on its core if `later.follows & earlier.is`.
struct Interlock {
  std::uint8_t is = 0;
  std::uint8_t follows = 0;
};
inline constexpr Interlock kUnitFlag = {1, 1};

// What a body promises, so that the device may spare it work.
enum class Purity : std::uint8_t {
  kOpaque,
  // It reads memory through its operands alone, wherever they point, and if it writes operand 0, writes all of it.
  kPure,
  // It is `engine::copy` from operand 1 to operand 0.
  kCopy,
};

struct Traits {
  const char* name;  // The vendor's name for it; a string literal.
  Pipe pipe;
  Dataflow dataflow;
  Overlap overlap = Overlap::kExact;
  Interlock interlock = {};
  Purity purity = Purity::kOpaque;
};

inline constexpr std::size_t kMaxOperands = 12;

// A body that gives one from `call()` is pure, and does just this: `engine::map` to operand 0, from the next
// `sources`, and then from the scalar in the body's first 8 bytes if `op` takes one input more.
struct MapCall {
  engine::MapOp op;
  std::uint8_t sources;
  // With this, it is `engine::convert` from operand 1 instead, to nearest even.
  std::optional<numeric::Overflow> converts = {};
};

struct Fusion;

struct Instruction {
  Traits traits;
  std::span<const Operand> operands;
  void (*execute)(const void* body, const Operand* operands);
  const void* body;  // Plain bytes, which a stalled pipe copies.
  std::size_t body_size;
  // For a cached instruction, a word that the observer may set; it starts as null. Each time that it comes back,
  // nothing has changed but the base and allocation of a global operand, and perhaps the site.
  void** memo = nullptr;
  std::optional<MapCall> map = {};
  bool streams_run = false;  // All it does is stream the run of operand 1 to that of operand 0.
  Fusion* fusion = nullptr;  // For a cached one that is the first half of a pair, or may join a chain.
};

template <typename Body>
Instruction instruction_of(const Traits& traits, std::span<const Operand> operands, const Body& body) {
  static_assert(std::is_trivially_copyable_v<Body> && alignof(Body) <= alignof(std::max_align_t));
  const auto execute = [](const void* self, const Operand* all) { (*static_cast<const Body*>(self))(all); };
  Instruction instruction = {traits, operands, execute, &body, sizeof body};
  if constexpr (requires { body.call(); }) instruction.map = body.call();
  return instruction;
}

}  // namespace tilehost::device
