#include "tilehost/driver/invocation.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "tilehost/driver/error.hpp"

namespace tilehost::driver {
namespace {

// GCC's options whose value may be the next word.
bool takes_value(Token flag) {
  return flag.is_any({"-o",         "-x",        "-I",       "-D",       "-U",          "-L",
                      "-l",         "-u",        "-z",       "-T",       "-B",          "-MF",
                      "-MT",        "-MQ",       "-include", "-imacros", "-isystem",    "-iquote",
                      "-idirafter", "-isysroot", "-iprefix", "-Xlinker", "-Xassembler", "-Xpreprocessor",
                      "--param",    "--sysroot", "--arch",   "--core",   "--compiler"});
}

void require_readable(const std::string& file) {
  const bool folder = std::filesystem::is_directory(file);
  if (file == "-" || (!folder && access(file.c_str(), R_OK) == 0)) return;
  throw Error(kWrongUsage, fmt::format("cannot read '{}': {}", file, std::strerror(folder ? EISDIR : errno)));
}

// Splits as GCC does: at white space, outside quotes, with backslash escapes.
Words split_response_file(std::string_view text) {
  Words words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool separator = quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0;
    if (!separator && !in_word) words.emplace_back();
    in_word = !separator;
    if (separator) continue;
    if (c == '\\' && at + 1 < text.size()) {
      words.back() += text[++at];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      words.back() += c;
    }
  }
  return words;
}

Words expand_response_files(const Words& arguments, int depth = 0) {
  Words all;
  for (const std::string& word : arguments) {
    if (!word.starts_with('@')) {
      all.push_back(word);
      continue;
    }
    if (depth == 16) throw Error(kWrongUsage, fmt::format("response file '{}' includes itself", word.substr(1)));
    require_readable(word.substr(1));
    all = join({all, expand_response_files(split_response_file(read_file(word.substr(1))), depth + 1)});
  }
  return all;
}

bool is_source(const Path& file) {
  const std::string extension = file.extension();
  return Token{extension}.is_any({".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".C", ".CPP", ".s", ".S", ".i", ".ii"}) ||
         std::any_of(dialects().begin(), dialects().end(), [&](const Dialect* dialect) {
           return std::count(dialect->extensions.begin(), dialect->extensions.end(), extension) != 0;
         });
}

class Parser {
 public:
  Invocation parse(std::span<const std::string> words) {
    while (!words.empty()) words = words.subspan(take(words));
    const auto& inputs = invocation_.inputs;
    // Builds also pass -dc when they link.
    if (object_implied_ &&
        std::any_of(inputs.begin(), inputs.end(), [](auto& in) { return in.kind == Input::Kind::kSource; })) {
      invocation_.stage = std::max(invocation_.stage, Stage::kObject);
    }
    return std::move(invocation_);
  }

 private:
  std::size_t take(std::span<const std::string> words) {
    const std::string& word = words[0];
    if (word == "-" || !word.starts_with('-')) {
      require_readable(word);
      const bool source = !language_.empty() || is_source(word);
      invocation_.inputs.push_back({source ? Input::Kind::kSource : Input::Kind::kLinkerFile, word, language_});
      return 1;
    }
    for (const Dialect* dialect : dialects()) {
      if (const std::size_t taken = dialect->take_flag(words, invocation_.target)) return taken;
    }
    if (takes_value({word})) {
      if (words.size() < 2) throw Error(kWrongUsage, fmt::format("option '{}' needs a value", word));
      take_option(word, words[1]);
      return 2;
    }
    for (const std::string_view prefix :
         {"-o", "-x", "-I", "-l", "-MF", "-MT", "-MQ", "-iquote", "-isystem", "--arch=", "--core="}) {
      if (!word.starts_with(prefix)) continue;
      take_option(std::string(prefix.substr(0, prefix.find('='))), word.substr(prefix.size()));
      return 1;
    }
    take_switch(word);
    return 1;
  }

  void take_option(const std::string& name, const std::string& value) {
    const Token flag{name};
    if (flag == "-o") {
      invocation_.output = value;
    } else if (flag == "-x") {
      language_ = value == "none" ? "" : value;
    } else if (flag == "--arch") {
      invocation_.target.arch = checked_arch(value);
    } else if (flag == "--compiler") {
      invocation_.compiler = value;
    } else if (flag == "--core") {
      invocation_.target.cores = cores_named(value);
    } else if (flag.is_any({"-MF", "-MT", "-MQ"})) {
      invocation_.dependency_flags.insert(invocation_.dependency_flags.end(), {name, value});
    } else if (flag.is_any({"-l", "-Xlinker"})) {
      for (const auto& word : {name, value}) invocation_.inputs.push_back({Input::Kind::kLinkerFlag, word});
    } else {
      if (flag.is_any({"-I", "-iquote", "-isystem"})) invocation_.include_folders.emplace_back(value);
      invocation_.flags.insert(invocation_.flags.end(), {name, value});
    }
  }

  void take_switch(const std::string& word) {
    const Token flag{word};
    const Stage stage = flag.is_any({"-E", "-M", "-MM"}) ? Stage::kInspect
                        : flag == "-fsyntax-only"        ? Stage::kSyntax
                        : flag == "-S"                   ? Stage::kAssembly
                        : flag == "-c"                   ? Stage::kObject
                                                         : Stage::kLink;
    invocation_.stage = std::max(invocation_.stage, stage);
    if (flag.is_any({"-dc", "--rdc"})) {
      invocation_.target.relocatable = true;
      object_implied_ |= flag == "-dc";
    } else if (word.starts_with("--module=") || flag == "--module") {
      invocation_.target.exported = flag == "--module" ? "" : word.substr(word.find('=') + 1);
    } else if (word.starts_with("-Wl,")) {
      invocation_.inputs.push_back({Input::Kind::kLinkerFlag, word});
    } else if (flag.is_any({"-M", "-MM", "-MD", "-MMD", "-MP", "-MG"})) {
      invocation_.dependency_flags.push_back(word);
    } else if (stage == Stage::kLink) {
      invocation_.flags.push_back(word);
    }
  }

  Invocation invocation_;
  std::string language_;
  bool object_implied_ = false;
};

}  // namespace

Invocation parse_invocation(const Words& arguments) { return Parser().parse(expand_response_files(arguments)); }

}  // namespace tilehost::driver
