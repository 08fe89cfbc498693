#include "tilehost/driver/edits.hpp"

#include <algorithm>

namespace tilehost::driver {
namespace {

// Appends the line breaks and line markers of `removed`.
void keep_lines(std::string_view removed, std::string& out) {
  for (std::size_t at = removed.find('\n'); at != std::string_view::npos;) {
    const std::size_t next = removed.find('\n', at + 1);
    const std::string_view line = removed.substr(at, next - at);
    const bool marker = next != std::string_view::npos && parse_line_marker(line.substr(1));
    out += marker ? line : "\n";
    at = next;
  }
}

}  // namespace

void Edits::insert_before(std::size_t token, std::string text) {
  edits_.push_back({tokens_.begin_of(token), tokens_.begin_of(token), std::move(text)});
}

void Edits::insert_after(std::size_t token, std::string text) {
  edits_.push_back({tokens_.end_of(token), tokens_.end_of(token), std::move(text)});
}

void Edits::replace(std::size_t first, std::size_t last, std::string text) {
  // Padding keeps the columns of what follows, where there is room.
  if (first == last) text.resize(std::max(text.size(), tokens_[first].text.size()), ' ');
  edits_.push_back({tokens_.begin_of(first), tokens_.end_of(last), std::move(text)});
}

std::string Edits::apply() const {
  std::vector<Edit> edits = edits_;
  // At one place, insertions come first, in the order made; then the longest replacement.
  const auto order = [](const Edit& edit) { return std::pair(edit.begin, edit.begin == edit.end ? 0 : ~edit.end); };
  std::stable_sort(edits.begin(), edits.end(), [&](const Edit& a, const Edit& b) { return order(a) < order(b); });

  const std::string_view text = tokens_.text();
  std::string out;
  out.reserve(text.size() + text.size() / 8);
  std::size_t done = 0;
  for (const Edit& edit : edits) {
    if (edit.begin < done) continue;
    out += text.substr(done, edit.begin - done);
    out += edit.text;
    keep_lines(text.substr(edit.begin, edit.end - edit.begin), out);
    done = edit.end;
  }
  return out += text.substr(done);
}

}  // namespace tilehost::driver
