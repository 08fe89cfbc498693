// Validity through one instruction, by its class of dataflow.
#include <fmt/core.h>

#include <array>

#include "tilehost/check/race/race.hpp"
#include "tilehost/check/validity/tag_grid.hpp"
#include "tilehost/check/validity/validity.hpp"

namespace tilehost::check {

using device::Dataflow;
using device::Use;

// Enough for a loop over that many buffers.
constexpr std::size_t kOutcomesKept = 4;

// An input that is not all valid.
struct Validity::Input {
  const device::Operand* operand;
  std::vector<Tag> bytes;  // Just one for a sparse input, which counts only if it has no valid byte at all.

  void flow_into(const device::Instruction& instruction, const device::Operand& output, TagGrid& elements,
                 std::vector<Tag>& moved) const {
    if (operand->sparse) return elements.absorb(bytes.front());
    const Dataflow dataflow = instruction.traits.dataflow;
    const std::ptrdiff_t number = operand - instruction.operands.data();
    const bool is_copy = dataflow == Dataflow::kMove && number == 1 && output.use == Use::kWrite;
    if (is_copy && std::ssize(bytes) == output.view.bytes()) {
      moved = bytes;
      return;
    }
    if (dataflow == Dataflow::kGather) return elements.absorb(*std::max_element(bytes.begin(), bytes.end()));
    const TagGrid grid = TagGrid::of_bytes(operand->view, bytes, !is_copy);
    if (dataflow != Dataflow::kMatmul || (number != 1 && number != 2) || grid.extents.size() != 2) {
      return elements.absorb(grid);
    }
    TagGrid summed({number == 1 ? grid.extents[0] : 1, number == 1 ? 1 : grid.extents[1]});
    summed.absorb(grid);
    elements.absorb(summed);
  }
};

Validity::Input Validity::read_input(const Access& access) {
  const Slot& slot = *access.slot;
  Shadow& shadow = access.memory().shadow;
  Input input = {access.operand, slot.sparse ? std::vector<Tag>(1) : read_tags(shadow, access.operand->view)};
  if (slot.sparse) shadow.read({access.span().begin, access.span().begin + 1}, input.bytes.data());

  std::array<Tag, 256> meanings;
  meanings.fill(kMixed);
  Tag* tags = input.bytes.data();
  for_each_invalid_run(tags, std::ssize(input.bytes), [&](std::int64_t begin, std::int64_t end, Tag tag) {
    Tag& meaning = meanings[tag];
    if (meaning == kMixed && tag == kUnwritten) {
      meaning =
          origins_.tag_for(Origin::Kind::kUnwritten, slot.name, slot.site, access.memory(), first_invalid(access));
    } else if (meaning == kMixed) {
      meaning = report_if_overwritten(access, tag) ? kValid : tag;
    }
    std::fill(tags + begin, tags + end, meaning);
  });
  return input;
}

void Validity::use_scratch(const Access& access) {
  Slot& slot = *access.slot;
  Shadow& shadow = access.memory().shadow;
  const bool hidden = slot.use == Use::kHidden;
  if (slot.scratch_tag == kUnwritten) {
    slot.scratch_tag = origins_.tag_for(hidden ? Origin::Kind::kHiddenScratch : Origin::Kind::kScratch, slot.name,
                                        slot.site, access.memory(), access.span());
  }
  if (!hidden) return shadow.fill(slot.footprint, access.base, slot.scratch_tag);
  slot.footprint.for_each_row(access.base, [&](ByteRange row) { shadow.spoil(row, slot.scratch_tag); });
}

// A loop that works on padding does the same to the same tags in every round, so on chip the outcome is remembered.
void Validity::follow(const device::Instruction& instruction, std::span<const Access> accesses) {
  Slot& first = *accesses.front().slot;
  if (first.outcomes.empty()) {
    const auto is_on_chip = [](const Access& access) { return access.memory().allocation == nullptr; };
    if (!work_out(instruction, accesses) && std::all_of(accesses.begin(), accesses.end(), is_on_chip)) {
      first.outcomes.resize(kOutcomesKept);
    }
    return;
  }
  std::vector<Tag> before;
  before.reserve(first.outcomes.front().before.size());
  std::uint64_t setting = 0;
  for (const Access& access : accesses) {
    if (access.memory().allocation != nullptr) return void(work_out(instruction, accesses));
    setting = mix(mix(setting, address_of(access.slot)), access.base);
    access.memory().shadow.save(access.span(), before);
  }
  const auto known = std::find_if(first.outcomes.begin(), first.outcomes.end(), [&](const Outcome& outcome) {
    return outcome.setting == setting && outcome.before == before;
  });
  if (known != first.outcomes.end()) {
    const Tag* image = known->after.data();
    for (const Access& access : accesses) {
      if (access.slot->writes()) image = access.memory().shadow.restore(access.span(), image);
    }
  } else if (work_out(instruction, accesses)) {
    first.outcomes.clear();
  } else {
    std::rotate(first.outcomes.begin(), first.outcomes.end() - 1, first.outcomes.end());
    Outcome& outcome = first.outcomes.front() = {setting, std::move(before), {}};
    for (const Access& access : accesses) {
      if (access.slot->writes()) access.memory().shadow.save(access.span(), outcome.after);
    }
  }
}

bool Validity::work_out(const device::Instruction& instruction, std::span<const Access> accesses) {
  std::vector<Input> inputs;
  for (const Access& access : accesses) {
    Slot& slot = *access.slot;
    Shadow& shadow = access.memory().shadow;
    if (!slot.is_input || is_known_valid(access)) continue;
    if (slot.sparse && (slot.is_output || shadow.has_any_valid(access.span()))) continue;
    if (const std::uint64_t era = shadow.era(); shadow.is_valid(slot.footprint, access.base)) {
      slot.valid_in = era;
    } else if (slot.use == Use::kIndex) {
      report_use(access);
    } else {
      inputs.push_back(read_input(access));
    }
  }
  for (const Access& access : accesses) {
    if (access.slot->is_scratch()) use_scratch(access);
  }
  for (const Access& access : accesses) {
    if (!access.slot->is_output) continue;
    Shadow& shadow = access.memory().shadow;
    // Which bytes a scatter wrote is not known, and calling them all valid invents nothing.
    if (inputs.empty() || access.slot->sparse) {
      if (!is_known_valid(access)) shadow.validate(access.slot->footprint, access.base);
      access.slot->valid_in = shadow.era();
      continue;
    }
    const engine::View& view = access.operand->view;
    TagGrid elements(TagGrid::extents_of(view));
    std::vector<Tag> bytes;
    for (const Input& input : inputs) input.flow_into(instruction, *access.operand, elements, bytes);
    elements.spread_to(bytes, view.element_size());
    write_tags(shadow, view, bytes);
  }
  return inputs.empty();
}

ByteRange Validity::first_invalid(const Access& access) {
  Shadow& shadow = access.memory().shadow;
  ByteRange found = access.span();
  access.slot->footprint.all_rows(access.base, [&](ByteRange row) {
    if (shadow.is_valid(row)) return true;
    std::vector<Tag> tags(row.size());
    shadow.read(row, tags.data());
    const auto first = std::find_if(tags.begin(), tags.end(), [](Tag tag) { return tag != kValid; });
    if (first == tags.end()) return true;  // Another core has just written them.
    const auto end = std::find_if(first, tags.end(), [&](Tag tag) { return tag != *first; });
    found = ByteRange{first - tags.begin(), end - tags.begin()}.moved(row.begin);
    return false;
  });
  return found;
}

bool Validity::report_if_overwritten(const Access& access, Tag tag) {
  if (tag < kFirstCarried) return false;
  const Slot& slot = *access.slot;
  const Origin origin = origins_.origin_of(tag);
  if (origin.kind != Origin::Kind::kHiddenScratch) return false;
  if (!findings_.is_new({"overwritten", {slot.name, slot.site}, {origin.name, origin.site}})) return true;
  device::report(
      {.kind = device::FindingKind::kOverlap,
       .text = fmt::format("{} reads {}, where {} has overwritten live data with its hidden scratch", slot.name,
                           access.memory().describe(access.span()), origin.name),
       .site = slot.site,
       .place = Party::now(slot).place(),
       .notes = {origin.note()},
       .fix = "move the data clear of the scratch, or use a form of the instruction that takes a temporary"});
  return true;
}

void Validity::report_use(const Access& access) {
  const Slot& slot = *access.slot;
  Memory& memory = access.memory();
  const ByteRange bytes = first_invalid(access);
  Tag tag = kValid;
  memory.shadow.read({bytes.begin, bytes.begin + 1}, &tag);
  if (tag == kValid || report_if_overwritten(access, tag)) return;
  // Fresh global memory reads as zero, and a core that polls it may or may not get there first.
  const bool is_fresh = tag == kUnwritten && memory.allocation != nullptr;
  if (!findings_.is_new({is_fresh ? "reads fresh" : "uses invalid", {slot.name, slot.site}})) return;
  device::Finding finding = {
      .kind = device::FindingKind::kUninitialized,
      .severity = is_fresh ? device::Severity::kWarning : device::Severity::kError,
      .text = fmt::format("{} {} {}, which {}", slot.name, slot.use == Use::kIndex ? "takes indices from" : "reads",
                          memory.describe(bytes), describe_state(tag)),
      .site = slot.site,
      .place = Party::now(slot).place()};
  if (tag != kUnwritten) finding.notes.push_back(origins_.origin_of(tag).note());
  memory.add_note(finding);
  device::report(std::move(finding));
}

}  // namespace tilehost::check
