// Run-time options, read once from the TILEHOST_* environment variables.
#pragma once

namespace tilehost::device {

struct Settings {
  bool check;              // TILEHOST_CHECK
  int threads;             // TILEHOST_THREADS; by default, every CPU that the process may use.
  double timeout_seconds;  // TILEHOST_TIMEOUT, for one launch; 0 for none.
};

// A change takes effect at the next launch. A bad value ends the process with status 2.
Settings& settings();

// The variable as 0 or 1.
bool environment_switch(const char* name, bool if_unset);

}  // namespace tilehost::device
