#include "tilehost/version.hpp"

namespace tilehost {

const char* version() { return TILEHOST_VERSION; }

}  // namespace tilehost
