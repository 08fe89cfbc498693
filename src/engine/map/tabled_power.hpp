// pow on 16-bit floats with one exponent, from a table of every base's power. It is for targets whose vectors are too
// narrow to hold the tables that pow's own steps look up.
#pragma once

#include "tilehost/engine/map/rows.hpp"

namespace tilehost::engine {

// Gives the bits that `exact` gives.
void tabled_power_rows(const Rows& rows, RowKernel exact);

}  // namespace tilehost::engine
