#include "tilehost/engine/trickle.hpp"

namespace tilehost::engine {

__thread Upcoming upcoming = {};

}  // namespace tilehost::engine
