// Changes to preprocessed text that keep every other token on its own line of its own file.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "tilehost/driver/tokens.hpp"

namespace tilehost::driver {

class Edits {
 public:
  explicit Edits(const Tokens& tokens) : tokens_(tokens) {}

  // Each `text` is one line, or ends its lines with a line marker. An edit inside a replaced range is dropped with it.
  void insert_before(std::size_t token, std::string text);
  void insert_after(std::size_t token, std::string text);
  // Tokens `first` to `last`, both included, and the pragmas between them.
  void replace(std::size_t first, std::size_t last, std::string text);
  void replace(std::size_t token, std::string text) { replace(token, token, std::move(text)); }

  std::string apply() const;

 private:
  struct Edit {
    std::size_t begin;
    std::size_t end;
    std::string text;
  };

  const Tokens& tokens_;
  std::vector<Edit> edits_;
};

}  // namespace tilehost::driver
