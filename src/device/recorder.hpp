// A second observer, beside the checker.
#pragma once

#include <cstddef>

#include "tilehost/device/finding.hpp"
#include "tilehost/device/observer.hpp"

namespace tilehost::device {

// It is told of launches and findings, whether or not checking is on, and of each event before the checker is.
class Recorder : public Observer {
 public:
  // From any thread. The process may end straight after.
  virtual void on_finding(const Finding& finding) = 0;
};

// Null for none. Returns the previous one.
Recorder* set_recorder(Recorder* recorder);
Recorder* active_recorder();

// For `on_launch_begin`: `Core::observe` for an observer that may have to share the core with a recorder.
void attach(Core& core, CoreObserver& observer);
// Called before the observers of a launch attach.
void forget_attachments(std::size_t cores);

}  // namespace tilehost::device
