#include "tilehost/driver/includes.hpp"

namespace tilehost::driver {

Words named_headers(const Tokens& tokens) {
  Words names;
  for (std::size_t at = 2; at < tokens.size(); ++at) {
    const bool included = tokens[at - 1].is_any({"include", "include_next"}) && tokens[at - 2] == "#";
    const bool probed = tokens[at - 1] == "(" && tokens[at - 2] == "__has_include";
    if (!included && !probed) continue;
    const std::string_view rest = tokens.text().substr(tokens.begin_of(at));
    const std::size_t end = rest.find_first_of("\">\n", 1);
    if ((rest[0] == '"' || rest[0] == '<') && end != std::string_view::npos)
      names.emplace_back(rest.substr(1, end - 1));
  }
  return names;
}

std::set<std::string> files_read(std::string_view preprocessed) {
  std::set<std::string> files;
  for (std::size_t at = 0, end = 0; (end = preprocessed.find('\n', at)) != std::string_view::npos; at = end + 1) {
    if (auto place = parse_line_marker(preprocessed.substr(at, end - at))) files.insert(std::move(place->file));
  }
  return files;
}

Words prerequisites(std::string_view rule) {
  Words files(1);
  const std::size_t colon = rule.find(':');
  for (std::size_t at = colon + 1; colon != std::string_view::npos && at < rule.size() && rule[at] != '\n'; ++at) {
    const std::string_view pair = rule.substr(at, 2);
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      files.back() += rule[++at];
    } else if (pair == "\\\n" || rule[at] == ' ') {
      at += pair == "\\\n" ? 1 : 0;
      if (!files.back().empty()) files.emplace_back();
    } else {
      files.back() += rule[at];
    }
  }
  if (files.back().empty()) files.pop_back();
  return files;
}

}  // namespace tilehost::driver
