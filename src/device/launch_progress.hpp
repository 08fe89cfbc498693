// A line on the terminal for a launch that takes over a second. Nothing is printed to a pipe or a file.
#pragma once

#include "tilehost/device/launch.hpp"

namespace tilehost::device {

class LaunchProgress {
 public:
  explicit LaunchProgress(const Launch& launch);
  LaunchProgress(const LaunchProgress&) = delete;
  ~LaunchProgress();

  // One core has finished its part of a block.
  static void count_block();
  // Before other text goes to the terminal.
  static void erase();
};

}  // namespace tilehost::device
