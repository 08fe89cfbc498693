#include "tilehost/driver/includes.hpp"

namespace tilehost::driver {

Words named_headers(const Tokens& tokens) {
  Words names;
  for (std::size_t at = 2; at < tokens.size(); ++at) {
    const bool included = tokens[at - 1].is_any({"include", "include_next"}) && tokens[at - 2] == "#";
    const bool probed = tokens[at - 1] == "(" && tokens[at - 2] == "__has_include";
    if (!included && !probed) continue;
    const std::string_view rest = tokens.text().substr(tokens.begin_of(at));
    const std::size_t end = rest.find_first_of("\">\r\n", 1);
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

Words prerequisites(std::string_view rules) {
  Words files;
  std::string word;
  bool after_colon = false;
  for (std::size_t at = 0; at <= rules.size(); ++at) {
    const std::string_view pair = rules.substr(at, 2);
    const char c = at < rules.size() ? rules[at] : '\n';
    if (pair == "\\ " || pair == "\\#" || pair == "$$") {
      word += rules[++at];
    } else if (c == ' ' || c == '\n' || pair == "\\\n") {
      if (after_colon && !word.empty()) files.push_back(word);
      after_colon = c != '\n' && (after_colon || word.ends_with(':'));
      if (c == '\\') ++at;
      word.clear();
    } else {
      word += c;
    }
  }
  return files;
}

}  // namespace tilehost::driver
