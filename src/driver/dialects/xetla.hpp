// XeTLA: one ordinary C++20 translation unit, with no device images and no rewriting.
#pragma once

#include "tilehost/driver/dialect.hpp"

namespace tilehost::driver {

const Dialect& xetla_dialect();

}  // namespace tilehost::driver
