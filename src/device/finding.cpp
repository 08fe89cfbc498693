#include "tilehost/device/finding.hpp"

#include <utility>

#include "tilehost/device/core.hpp"
#include "tilehost/device/launch_progress.hpp"
#include "tilehost/device/recorder.hpp"
#include "tilehost/device/settings.hpp"

namespace tilehost::device {
namespace {

Reporter* the_reporter = nullptr;

}  // namespace

Reporter* set_reporter(Reporter* reporter) { return std::exchange(the_reporter, reporter); }

void report(Finding finding) {
  if (finding.site == Site::kUnknown) finding.site = current_site();
  if (running.core != nullptr) running.core->spoil_recording();
  if (finding.place.empty() && running.core != nullptr) finding.place = running.core->describe();
  if (Recorder* recorder = active_recorder()) recorder->on_finding(finding);
  const LaunchProgress::Pause pause;
  the_reporter->report(finding);
}

void fail(Finding finding) {
  // What the journal holds may be the cause.
  if (running.journal != nullptr && !running.journal->is_empty()) running.core->hand_in_journal();
  const LaunchProgress::Pause pause;
  report(std::move(finding));
  the_reporter->stop();
  __builtin_unreachable();
}

void report_constraint(std::string text) {
  if (settings().check) report({.kind = FindingKind::kConstraint, .text = std::move(text)});
}

void warn(std::string text, std::string fix) {
  if (!settings().check) return;
  report({.kind = FindingKind::kConstraint,
          .severity = Severity::kWarning,
          .text = std::move(text),
          .fix = std::move(fix)});
}

void fail_constraint(std::string text) { fail({.kind = FindingKind::kConstraint, .text = std::move(text)}); }

}  // namespace tilehost::device
