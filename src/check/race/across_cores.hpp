// Races between the cores of a launch, found from their histories once it is over.
//
// Each access carries what it knew of the other cores, so the answer does not depend on how the host ran them.
#pragma once

#include "tilehost/check/findings.hpp"
#include "tilehost/check/memory.hpp"

namespace tilehost::check {

void compare_cores(const Memory& memory, Findings& findings);

}  // namespace tilehost::check
