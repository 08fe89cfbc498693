// Names for the parts of a chip. Kernels include this, so it stays C++17 and small.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tilehost::device {

enum class Arch : std::uint8_t { kA2A3, kA5 };
inline constexpr std::size_t kArchCount = 2;

// kEither is a lone core with the buffers and pipes of both kinds, for a kernel that does not say which it wants.
enum class CoreKind : std::uint8_t { kCube, kVector, kEither };

enum class Pipe : std::uint8_t { kScalar, kVector, kMatrix, kMte1, kMte2, kMte3, kFix };
inline constexpr std::size_t kPipeCount = 7;

enum class Space : std::uint8_t { kGlobal, kUnified, kL1, kL0A, kL0B, kL0C, kBias, kScaling, kScaleA, kScaleB };
inline constexpr std::size_t kSpaceCount = 10;

// Two words that travel in one vector register.
using WordPair [[gnu::vector_size(16)]] = std::int64_t;

template <typename Enum>
constexpr std::size_t index_of(Enum value) {
  return static_cast<std::size_t>(value);
}

inline constexpr std::size_t kFlagIds = 9;
// An in-core flag as an index.
[[gnu::always_inline]] constexpr std::size_t number_flag(std::size_t from, std::size_t to, std::size_t id) {
  return (from * kPipeCount + to) * kFlagIds + id;
}

using PipeSet = std::uint8_t;
constexpr PipeSet bit_of(Pipe pipe) { return static_cast<PipeSet>(1U << index_of(pipe)); }

// "PIPE_MTE2" and so on.
const char* name_of(Pipe pipe);
// "cube core", "vector core" or "core".
const char* name_of(CoreKind kind);

}  // namespace tilehost::device
