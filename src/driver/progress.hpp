// A line on the terminal that says what is taking so long.
#pragma once

#include <string>
#include <thread>

#include "tilehost/device/terminal.hpp"

namespace tilehost::driver {

// Appears after a second, counts the seconds, and is erased with this object. Prints nothing unless standard error is
// a terminal.
class Progress {
 public:
  explicit Progress(std::string activity);

 private:
  std::jthread ticker_;
};

using device::errors_go_to_terminal;

}  // namespace tilehost::driver
