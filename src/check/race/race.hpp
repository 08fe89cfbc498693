// Puts a race into words.
#pragma once

#include <cstdint>
#include <string>

#include "tilehost/check/findings.hpp"
#include "tilehost/check/race/history.hpp"

namespace tilehost::check {

// The name of the access that freeing an allocation amounts to.
inline constexpr char kFreeing[] = "the host";

// One of the two accesses.
struct Party {
  const char* name;
  device::Site site;
  device::Use use;
  // For an access that the current launch made.
  const device::Core* core = nullptr;
  device::Pipe pipe = {};
  std::int64_t first_block = 0;
  std::int64_t last_block = 0;
  // For any other: the kernel that made it, if any, and its launch.
  const char* kernel = nullptr;
  device::Site launch = device::Site::kUnknown;

  static Party now(const Source& source);
  static Party of(const Run& run);

  // "vector core 3 (block 1), PIPE_V".
  std::string place() const;
  // "TLOAD writes bytes [0, 64) of UB".
  std::string describe(const Memory& memory, ByteRange bytes) const;
};

enum class Hazard : std::uint8_t {
  kPipes,        // Within a core.
  kCores,        // Between cores.
  kStreams,      // Between launches and host calls.
  kUnpublished,  // The other party's store was still in its scalar cache.
  kStale,        // The subject's scalar cache held the line from before the other party's write.
  kSharedLine,   // The subject's line, written back whole, covers the other party's bytes.
};

enum class Doubt : std::uint8_t { kNone, kSameValues, kSparse, kOrderedPipe };

struct Race {
  Hazard hazard;
  const Memory* memory;
  ByteRange bytes;
  Party subject;
  Party other;

  // With no doubt, it is an error.
  void report(Findings& findings, Doubt doubt = Doubt::kNone) const;
  bool is_known_error(Findings& findings) const;
};

// Whether two accesses that overlap and are not ordered do any harm.
bool conflict(const Source& one, const Source& other);

// Only the indices say which bytes of global memory a gather or a scatter touches.
Doubt doubt_between(const Source& one, const Source& other, const Memory& memory);

// Whether a race between these is harmless when they write the same values.
inline bool may_agree(const Source& one, const Source& other) {
  return one.use == device::Use::kWrite && other.use == device::Use::kWrite && !one.sparse && !other.sparse;
}

}  // namespace tilehost::check
