// The extension's entry, and the run-time options.
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>

#include <vector>

#include "bindings.hpp"
#include "tilehost/device/host_lock.hpp"
#include "tilehost/device/settings.hpp"
#include "tilehost/trace/timeline.hpp"
#include "tilehost/version.hpp"

namespace tilehost::python {
namespace {

using Options = std::tuple<bool, int, double>;

Options get_options() {
  const auto lock = device::lock_device();
  const device::Settings& settings = device::settings();
  return {settings.check, settings.threads, settings.timeout_seconds};
}

void set_options(bool check, int threads, double timeout_seconds) {
  const auto lock = device::lock_device();
  device::settings() = {check, threads, timeout_seconds};
}

// The recorders that timelines have displaced, outermost first.
std::vector<device::Recorder*> displaced;

void begin_timeline(const std::string& path) {
  const auto lock = device::lock_device();
  displaced.push_back(device::set_recorder(trace::make_timeline(path).release()));
}

void end_timeline() {
  const auto lock = device::lock_device();
  delete device::set_recorder(displaced.back());
  displaced.pop_back();
}

}  // namespace
}  // namespace tilehost::python

NB_MODULE(_native, module) {
  using namespace tilehost::python;
  // Each waits for the device, which another thread's launch may hold.
  const nb::call_guard<nb::gil_scoped_release> unlocked;
  nb::set_leak_warnings(false);  // Modules last as long as the process.
  module.attr("version") = tilehost::version();
  module.def("get_options", get_options, unlocked);
  module.def("set_options", set_options, unlocked);
  module.def("begin_timeline", begin_timeline, unlocked);
  module.def("end_timeline", end_timeline, unlocked);
  bind_functions(module);
  bind_ev(module);
}
