#include "tilehost/check/race/race.hpp"

#include <fmt/core.h>

#include "tilehost/check/memory.hpp"
#include "tilehost/check/report/stack.hpp"
#include "tilehost/device/core.hpp"

namespace tilehost::check {
namespace {

using device::Use;

const char* verb_of(const Party& party) {
  if (party.name == kFreeing) return "frees";
  return device::writes(party.use) ? "writes" : "reads";
}

std::string text_of(const Race& race) {
  const std::string opening = race.subject.describe(*race.memory, race.bytes);
  const char* other = race.other.name;
  switch (race.hazard) {
    case Hazard::kCores:
      return fmt::format("{} that {} {} on another core, with no ordering between them", opening, other,
                         verb_of(race.other));
    case Hazard::kUnpublished:
      return fmt::format("{} while a scalar store to them may still be in the scalar cache", opening);
    case Hazard::kStale:
      return fmt::format("{} from the scalar cache, which may hold them from before {} wrote them", opening, other);
    case Hazard::kSharedLine:
      return fmt::format("{} stores to a cache line, and so overwrites {} that {} writes on another core",
                         race.subject.name, race.memory->describe(race.bytes), other);
    default:
      return fmt::format("{} while {} may still be {} them", opening,
                         race.other.kernel == nullptr ? other : race.other.kernel,
                         device::writes(race.other.use) ? "writing" : "reading");
  }
}

std::string fix_between_pipes(const Party& earlier, const Party& later) {
  const std::string after = name_line(earlier.site, later.site);
  const std::string before = name_line(later.site, earlier.site);
  if (earlier.pipe == later.pipe) {
    return fmt::format("add pipe_barrier({}) after {} and before {}", name_of(later.pipe), after, before);
  }
  return fmt::format("add set_flag({0}, {1}, id) after {2}, and wait_flag({0}, {1}, id) before {3}",
                     name_of(earlier.pipe), name_of(later.pipe), after, before);
}

std::string fix_of(const Race& race) {
  const Party& subject = race.subject;
  const Party& other = race.other;
  const auto line = [&](const Party& party) {
    return name_line(party.site, (&party == &other ? subject : other).site);
  };
  switch (race.hazard) {
    case Hazard::kPipes:
      return fix_between_pipes(other, subject);
    case Hazard::kCores:
      return fmt::format("give each core its own bytes, or order the two with a cross-core flag{}",
                         subject.pipe == device::Pipe::kScalar ? ", and dcci the line before a scalar load" : "");
    case Hazard::kStreams:
      return "synchronize the earlier work's stream first, or wait for an event recorded on it";
    case Hazard::kUnpublished:
      return fmt::format("publish the store with dcci after {}, before anything that orders {}", line(other),
                         line(subject));
    case Hazard::kStale:
      return fmt::format("drop the line with dcci before {}", line(subject));
    case Hazard::kSharedLine:
      return fmt::format("give each core whole {}-byte lines, or write these bytes with a tile store",
                         subject.core->chip().scalar_cache_line);
  }
  return "";
}

Findings::Key key_of(const Race& race, Doubt doubt) {
  constexpr const char* kErrors[] = {"pipes", "cores", "streams", "unpublished", "stale", "shared line"};
  return {doubt == Doubt::kNone ? kErrors[device::index_of(race.hazard)] : "doubtful race",
          {race.subject.name, race.subject.site},
          {race.other.name, race.other.site}};
}

bool is_scalar_load(const Source& source) { return source.route != Route::kPipe && !source.writes(); }

bool is_published_store(const Source& source) {
  return source.writes() && (source.route == Route::kDirect || source.route == Route::kFlushed);
}

}  // namespace

Party Party::now(const Source& source) {
  return {source.name, source.site, source.use, source.core, source.pipe, source.core->block(), source.core->block()};
}

Party Party::of(const Run& run) {
  const Source& source = *run.source;
  const std::int64_t first_block = run.count == 1 ? run.last_block : run.first_block;
  return {source.name, source.site, source.use, source.core, source.pipe, first_block, run.last_block};
}

std::string Party::place() const {
  if (core == nullptr) return kernel == nullptr ? "the host" : fmt::format("the cores of {}", kernel);
  const std::string blocks = first_block == last_block ? fmt::format("block {}", last_block)
                                                       : fmt::format("one of blocks {} to {}", first_block, last_block);
  return fmt::format("{} {} ({}), {}", name_of(core->kind()), core->index() - core->launch_cores(core->kind()).first,
                     blocks, name_of(pipe));
}

std::string Party::describe(const Memory& memory, ByteRange bytes) const {
  return fmt::format("{} {} {}", name, verb_of(*this), memory.describe(bytes));
}

bool Race::is_known_error(Findings& findings) const { return findings.has(key_of(*this, Doubt::kNone)); }

void Race::report(Findings& findings, Doubt doubt) const {
  if (is_known_error(findings) || !findings.is_new(key_of(*this, doubt))) return;
  constexpr const char* kDoubts[] = {"", "; both write the same values", ", if the indices select them",
                                     "; this pipe keeps its order only for larger work"};
  const bool is_scratch = other.use == Use::kScratch || other.use == Use::kHidden;
  device::Finding finding = {.kind = device::FindingKind::kRace,
                             .severity = doubt == Doubt::kNone ? device::Severity::kError : device::Severity::kWarning,
                             .text = text_of(*this) + kDoubts[device::index_of(doubt)],
                             .site = subject.site,
                             .place = subject.place(),
                             .notes = {{fmt::format("{} {} them here{}, on {}", other.name, verb_of(other),
                                                    is_scratch ? " as scratch" : "", other.place()),
                                        other.site}},
                             .fix = fix_of(*this)};
  for (const Party* party : {&other, &subject}) {
    if (party->kernel != nullptr)
      finding.notes.push_back({fmt::format("{} is launched here", party->kernel), party->launch});
  }
  memory->add_note(finding);
  device::report(std::move(finding));
}

bool conflict(const Source& one, const Source& other) {
  if (!one.writes() && !other.writes()) return false;
  if (one.use == other.use && (one.use == Use::kAtomic || one.use == Use::kHidden)) return false;
  if (one.route == Route::kCarried || other.route == Route::kCarried) {
    return one.route != other.route && one.writes() && other.writes();
  }
  // Such a pair is how cores poll each other.
  return !(is_scalar_load(one) && is_published_store(other)) && !(is_scalar_load(other) && is_published_store(one));
}

Doubt doubt_between(const Source& one, const Source& other, const Memory& memory) {
  return memory.allocation != nullptr && (one.sparse || other.sparse) ? Doubt::kSparse : Doubt::kNone;
}

}  // namespace tilehost::check
