#include "tilehost/driver/instantiations.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "tilehost/driver/parameters.hpp"

namespace tilehost::driver {
namespace {

// Of the template parameter or argument list that `open` begins.
int count_items(const Tokens& tokens, std::size_t open) {
  int count = 1;
  const std::size_t close = tokens.angle_partner(open);
  for (std::size_t at = open + 1; at < close; at = next_outside(tokens, at)) count += tokens[at] == "," ? 1 : 0;
  return count;
}

void instantiate_by_call(const Tokens& tokens, std::size_t keyword, std::size_t open, Edits& edits) {
  std::vector<std::string> arguments;
  for (const Parameter& parameter : name_parameters(tokens, open, edits)) {
    arguments.push_back(fmt::format("static_cast<decltype({0})&&>({0})", parameter.name));
  }
  // An unoptimised caller neither inlines nor clones, so the object file holds the instance under its own name.
  edits.replace(keyword, open - 1,
                fmt::format(R"(__attribute__((used, optimize("O0"))) static void tilehost_instance{})", keyword));
  edits.replace(tokens.next(open),
                fmt::format(" {{ {}({}); }}", tokens.spell(keyword + 2, open), fmt::join(arguments, ", ")));
}

}  // namespace

void rewrite_ambiguous_instantiations(const Tokens& tokens, Edits& edits) {
  std::map<std::string_view, std::set<int>> parameter_counts;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    if (tokens[at] != "template" || tokens[at - 1] == "extern" || tokens.in_body(at)) continue;
    const bool declares = tokens[at + 1] == "<";
    const std::size_t list = declares ? at + 1 : at + 3;
    const std::size_t close = tokens[list] == "<" ? tokens.angle_partner(list) : Tokens::kNone;
    if (close == Tokens::kNone) continue;
    if (declares) {
      if (tokens[close + 1] != "void" || tokens[close + 3] != "(") continue;
      parameter_counts[tokens[close + 2].text].insert(count_items(tokens, list));
    } else if (tokens[at + 1] == "void" && tokens[close + 1] == "(" && tokens[tokens.next(close + 1)] == ";") {
      const std::set<int>& counts = parameter_counts[tokens[at + 2].text];
      const int given = count_items(tokens, list);
      if (counts.contains(given) && given < *counts.rbegin()) instantiate_by_call(tokens, at, close + 1, edits);
    }
  }
}

}  // namespace tilehost::driver
