// Names the faults that only hardware would show. The library installs one when it is loaded.
#pragma once

#include <memory>

#include "tilehost/device/observer.hpp"

namespace tilehost::check {

// A checker that has seen nothing yet, for `device::set_observer`. It reports through `device::report`, each fault
// once, and takes the allocations that it did not see being made to be initialized.
std::unique_ptr<device::Observer> make_checker();

}  // namespace tilehost::check
