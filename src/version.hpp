#pragma once

namespace tilehost {

const char* version();

}  // namespace tilehost
