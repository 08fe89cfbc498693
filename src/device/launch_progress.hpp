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

  // Erases the line, and keeps it away while other text goes to the terminal.
  struct Pause {
    Pause();
    Pause(const Pause&) = delete;
    ~Pause();
  };
};

}  // namespace tilehost::device
