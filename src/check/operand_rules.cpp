#include "tilehost/check/operand_rules.hpp"

#include <fmt/core.h>

namespace tilehost::check {
namespace {

using device::FindingKind;
using device::Severity;
using device::Use;

const char* describe_role(const Slot& slot) {
  if (slot.use == Use::kHidden) return "hidden scratch";
  if (slot.use == Use::kScratch) return "temporary";
  return slot.writes() ? "output" : "input";
}

void report(const Party& party, const Memory& memory, device::Finding finding) {
  finding.site = party.site;
  finding.place = party.place();
  memory.add_note(finding);
  device::report(std::move(finding));
}

}  // namespace

void report_padding(const Party& party, const Memory& memory, ByteRange bytes, Findings& findings) {
  if (!findings.is_new({"padding", {party.name, party.site}})) return;
  report(party, memory,
         {.kind = FindingKind::kOutOfBounds,
          .severity = Severity::kWarning,
          .text = fmt::format("{}, which runs into its padding", party.describe(memory, bytes))});
}

void report_placement(const Access& access, Findings& findings) {
  const Slot& slot = *access.slot;
  const Memory& memory = access.memory();
  const Party party = Party::now(slot);
  if ((access.base & slot.misalignment) != 0 && findings.is_new({"misaligned", {slot.name, slot.site}})) {
    report(party, memory,
           {.kind = FindingKind::kMisaligned,
            .text = fmt::format("{}, but must start at a multiple of {}", party.describe(memory, access.span()),
                                slot.misalignment + 1)});
  }
  if (access.span().end > memory.bytes.end && !slot.sparse) report_padding(party, memory, access.span(), findings);
}

void check_overlap(device::Overlap allowed, const Access& one, const Access& other, Findings& findings) {
  const Slot& first = *one.slot;
  const Slot& second = *other.slot;
  const bool hidden = first.use == Use::kHidden || second.use == Use::kHidden;
  if ((allowed == device::Overlap::kAny && !hidden) || (first.is_scratch() && second.is_scratch() && !hidden)) return;
  if (doubt_between(first, second, one.memory()) != Doubt::kNone) return;
  const auto bytes = find_overlap(one.pattern(), other.pattern());
  if (!bytes || !findings.is_new({"overlap", {first.name, first.site}})) return;
  const bool could_be_exact = allowed == device::Overlap::kExact && !first.is_scratch() && !second.is_scratch();
  // How much of a temporary the hardware uses is seldom published.
  const bool is_doubtful = !hidden && (first.is_scratch() || second.is_scratch());
  report(Party::now(first), one.memory(),
         {.kind = FindingKind::kOverlap,
          .severity = is_doubtful ? Severity::kWarning : Severity::kError,
          .text = fmt::format("the {} of {} overlaps its {} at {}", describe_role(first), first.name,
                              describe_role(second), one.memory().describe(*bytes)),
          .fix = could_be_exact ? "give them exactly the same bytes, or none in common" : "move them apart"});
}

}  // namespace tilehost::check
