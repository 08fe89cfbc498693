#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <map>

#include "tilehost/check/report/format.hpp"
#include "tilehost/check/report/lines.hpp"
#include "tilehost/check/report/stack.hpp"

namespace tilehost::check {
namespace {

constexpr std::array<const char*, 8> kKindNames = {"race",     "out-of-bounds", "misaligned", "uninitialized",
                                                   "deadlock", "flag",          "overlap",    "constraint"};

// When many cores are stuck on one line, a few of them tell the story.
constexpr int kNotesPerLine = 3;

// Terminal styles.
constexpr const char* kBold = "1";
constexpr const char* kRed = "1;31";
constexpr const char* kGreen = "1;32";
constexpr const char* kMagenta = "1;35";
constexpr const char* kCyan = "1;36";

std::string location_of(device::Site site) {
  const std::vector<Frame>& frames = user_frames(site);
  return frames.empty() ? "<unknown>:0" : fmt::format("{}:{}", frames.front().file, frames.front().line);
}

std::optional<std::string> source_line(const Frame& frame) {
  std::ifstream file(frame.file);
  std::string text;
  for (int line = 0; line < frame.line; ++line) {
    if (!read_line(file, text)) return std::nullopt;
  }
  return text;
}

class Writer {
 public:
  explicit Writer(bool colour) : colour_(colour) {}

  void heading(device::Site site, std::string_view label, const char* style, std::string_view text) {
    text_ += fmt::format("{} {} {}\n", paint(location_of(site) + ":", kBold), paint(label, style), text);
    const std::vector<Frame>& frames = user_frames(site);
    if (frames.empty()) return;
    if (const auto source = source_line(frames.front()))
      text_ += fmt::format("{:>6} | {}\n", frames.front().line, *source);
    if (frames.size() == 1) return;
    for (const Frame& frame : frames)
      text_ += fmt::format("    in {} at {}:{}\n", frame.function, frame.file, frame.line);
  }

  void remark(std::string_view label, const char* style, std::string_view text) {
    if (!text.empty()) text_ += fmt::format("    {} {}\n", paint(label, style), text);
  }

  std::string take() { return std::move(text_); }

 private:
  std::string paint(std::string_view text, const char* style) const {
    return colour_ ? fmt::format("\033[{}m{}\033[0m", style, text) : std::string(text);
  }

  bool colour_;
  std::string text_;
};

}  // namespace

const char* name_of(device::FindingKind kind) { return kKindNames.at(static_cast<std::size_t>(kind)); }

const char* name_of(device::Severity severity) { return severity == device::Severity::kError ? "error" : "warning"; }

std::optional<device::FindingKind> find_kind(std::string_view name) {
  const auto found = std::find(kKindNames.begin(), kKindNames.end(), name);
  if (found == kKindNames.end()) return std::nullopt;
  return static_cast<device::FindingKind>(found - kKindNames.begin());
}

std::string format_text(const device::Finding& finding, bool colour) {
  Writer writer(colour);
  writer.heading(finding.site, fmt::format("{}:", name_of(finding.severity)),
                 finding.severity == device::Severity::kError ? kRed : kMagenta,
                 fmt::format("{} [{}]", finding.text, name_of(finding.kind)));
  writer.remark("on", kBold, finding.place);
  std::map<std::string, int> notes_at;
  int hidden = 0;
  for (const device::Note& note : finding.notes) {
    if (user_frames(note.site).empty()) {
      writer.remark("note:", kCyan, note.text);
    } else if (++notes_at[location_of(note.site)] <= kNotesPerLine) {
      writer.heading(note.site, "note:", kCyan, note.text);
    } else {
      ++hidden;
    }
  }
  if (hidden > 0) writer.remark("note:", kCyan, fmt::format("and {} more on the same lines", hidden));
  writer.remark("fix:", kGreen, finding.fix);
  return writer.take();
}

}  // namespace tilehost::check
