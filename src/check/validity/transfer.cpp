// Validity through the host's copies.
#include <fmt/core.h>

#include <map>

#include "tilehost/check/validity/validity.hpp"

namespace tilehost::check {
namespace {

constexpr std::int64_t kChunk = 1 << 16;

ByteRange range_of(const std::byte* first, std::size_t bytes) { return {address_of(first), address_of(first + bytes)}; }

// Bytes with one tag, as the first run of them and a count of the rest.
struct Stain {
  ByteRange first;
  std::int64_t others = 0;
};

std::map<Tag, Stain> find_stains(Shadow& shadow, ByteRange range) {
  std::map<Tag, Stain> stains;
  std::vector<Tag> tags;
  for (Address at = range.begin; at < range.end; at += kChunk) {
    const ByteRange chunk = range.clipped({at, at + kChunk});
    if (shadow.is_valid(chunk)) continue;
    tags.resize(chunk.size());
    shadow.read(chunk, tags.data());
    for_each_invalid_run(tags.data(), chunk.size(), [&](std::int64_t begin, std::int64_t end, Tag tag) {
      Stain& stain = stains.try_emplace(tag, Stain{{at + begin, at + begin}}).first->second;
      (stain.first.end == at + begin ? stain.first.end : stain.others) += end - begin;
    });
  }
  return stains;
}

}  // namespace

void Validity::follow(const device::Transfer& transfer, Memory* to, Memory* from) {
  if (from != nullptr && !from->shadow.is_valid(range_of(transfer.from, transfer.bytes))) {
    to == nullptr ? download(transfer, *from) : copy(transfer, *to, *from);
  } else if (to != nullptr) {
    to->shadow.fill(range_of(transfer.to, transfer.bytes), kValid);
  }
  if (to != nullptr) to->shadow.summarize();
}

// Bytes never written stay so in the copy.
void Validity::copy(const device::Transfer& transfer, Memory& to, Memory& from) {
  const auto size = static_cast<std::int64_t>(transfer.bytes);
  const std::int64_t chunks = (size + kChunk - 1) / kChunk;
  std::vector<Tag> tags(std::min(size, kChunk));
  for (std::int64_t step = 0; step < chunks; ++step) {
    // The two ranges may overlap.
    const std::int64_t first = (transfer.to < transfer.from ? step : chunks - 1 - step) * kChunk;
    const ByteRange chunk = {first, std::min(size, first + kChunk)};
    from.shadow.read(chunk.moved(address_of(transfer.from)), tags.data());
    to.shadow.write(chunk.moved(address_of(transfer.to)), tags.data());
  }
}

void Validity::download(const device::Transfer& transfer, Memory& from) {
  for (const auto& [tag, stain] : find_stains(from.shadow, range_of(transfer.from, transfer.bytes))) {
    const Origin origin = tag == kUnwritten ? Origin() : origins_.origin_of(tag);
    const char* rule = is_computed(tag) ? "downloads computed" : "downloads carried";
    if (!findings_.is_new({rule, {transfer.name, transfer.site}, {origin.name, origin.site}})) continue;
    device::Finding finding = {
        .kind = device::FindingKind::kUninitialized,
        .severity = is_computed(tag) ? device::Severity::kError : device::Severity::kWarning,
        .text = fmt::format("{} downloads {}{}, which {}", transfer.name, from.describe(stain.first),
                            stain.others == 0 ? "" : fmt::format(" and {} more", stain.others), describe_state(tag)),
        .site = transfer.site};
    if (tag != kUnwritten) finding.notes.push_back(origin.note());
    from.add_note(finding);
    device::report(std::move(finding));
  }
}

}  // namespace tilehost::check
