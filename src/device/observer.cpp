#include "tilehost/device/observer.hpp"

#include <utility>

#include "tilehost/device/settings.hpp"

namespace tilehost::device {
namespace {

Observer* the_observer = nullptr;

}  // namespace

Observer* set_observer(Observer* observer) { return std::exchange(the_observer, observer); }

Observer* active_observer() { return settings().check ? the_observer : nullptr; }

}  // namespace tilehost::device
