// Turns a site into the user's own source lines.
#pragma once

#include <string>
#include <vector>

#include "tilehost/device/site.hpp"

namespace tilehost::check {

struct Frame {
  std::string function;
  std::string file;  // Relative, if it is below the working directory.
  int line;
};

// Innermost first, inlined calls included. Library code and code with no debug information are left out.
const std::vector<Frame>& user_frames(device::Site site);

// "line 12", or "other.hpp:12" if that is not the file of `from`; the innermost call at which the two stacks differ.
std::string name_line(device::Site site, device::Site from);

}  // namespace tilehost::check
