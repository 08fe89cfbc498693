// Loading the library is all it takes to be checked.
#include "tilehost/check/checker.hpp"
#include "tilehost/check/report/console.hpp"
#include "tilehost/device/observer.hpp"

namespace tilehost::check {
namespace {

// The library is torn down after the program that uses it, so this has the last word on the exit status. What it
// installs is never destroyed, as worker threads may outlive it.
struct Installation {
  Console* console = new Console;

  Installation() {
    device::set_reporter(console);
    device::set_observer(make_checker().release());
  }
  ~Installation() { console->finish(); }
} const installation;

}  // namespace
}  // namespace tilehost::check
