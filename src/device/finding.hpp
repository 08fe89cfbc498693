// A fault in the user's program, and the one way to report it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tilehost/device/site.hpp"

namespace tilehost::device {

enum class FindingKind : std::uint8_t {
  kRace,
  kOutOfBounds,
  kMisaligned,
  kUninitialized,
  kDeadlock,
  kFlag,
  kOverlap,
  kConstraint,
};

enum class Severity : std::uint8_t { kWarning, kError };

struct Note {
  std::string text;
  Site site = Site::kUnknown;
};

struct Finding {
  FindingKind kind;
  Severity severity = Severity::kError;
  std::string text = {};
  Site site = Site::kUnknown;  // Unknown means the caller's.
  std::string place = {};      // "vector core 3 (block 1), PIPE_V". Empty means the calling core, if any.
  std::vector<Note> notes = {};
  std::string fix = {};
};

// Presents findings. Calls come from any thread.
class Reporter {
 public:
  virtual ~Reporter() = default;
  virtual void report(const Finding& finding) = 0;
  // The run cannot go on after the finding just reported.
  [[noreturn]] virtual void stop() = 0;
};

// Returns the previous one.
Reporter* set_reporter(Reporter* reporter);

// Reports, and the run goes on.
void report(Finding finding);

// Reports and ends the run, checked or not.
[[noreturn]] void fail(Finding finding);

// A documented rule that the hardware does not enforce: reported when checking is on, and the run goes on.
void report_constraint(std::string text);

// Something legal that is unlikely to be meant: a warning, when checking is on.
void warn(std::string text, std::string fix = {});
// A request with no meaning, or one that is not implemented.
[[noreturn]] void fail_constraint(std::string text);

}  // namespace tilehost::device
