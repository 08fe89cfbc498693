// What a compiled program depends on, in a form that is quick to check again.
#pragma once

#include <ctime>
#include <string>
#include <string_view>
#include <vector>

#include "tilehost/driver/files.hpp"
#include "tilehost/driver/process.hpp"

namespace tilehost::driver {

// 32 hexadecimal digits.
std::string digest(std::string_view bytes);

// Changes whenever the file is replaced or written; for files too large to read on every run.
std::string identity_of(const Path& file);

// The contents of the files that the compiler read, and the absence of every file that it would have read instead
// had that been there. No time stamp is trusted.
class Fingerprint {
 public:
  // The folders are those where the compiler looks for headers.
  static Fingerprint take(const Words& files_read, const std::vector<Path>& user_folders,
                          const std::vector<Path>& system_folders);
  static Fingerprint from_text(std::string text) { return Fingerprint(std::move(text)); }

  const std::string& text() const { return text_; }
  bool holds() const;
  // Whether a file was written after `moment`, so that the compiler may have read something else.
  bool changed_since(std::timespec moment) const;

 private:
  explicit Fingerprint(std::string text) : text_(std::move(text)) {}

  // Records of a state (a digest, "absent" or "present"), a space, a path and a null byte.
  std::string text_;
};

}  // namespace tilehost::driver
