// Why the driver gives up, and with which exit status.
#pragma once

#include <stdexcept>
#include <string>

namespace tilehost::driver {

inline constexpr int kCompileFailed = 1;
inline constexpr int kWrongUsage = 2;

class Error : public std::runtime_error {
 public:
  Error(int status, const std::string& text) : std::runtime_error(text), status_(status) {}
  int status() const { return status_; }

 private:
  int status_;
};

// A tool failed, and `what()` is everything it printed.
class ToolError : public Error {
 public:
  using Error::Error;
};

}  // namespace tilehost::driver
