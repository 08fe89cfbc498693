// A vendor header name that kernels include.
#pragma once

#include "pto/pto-inst.hpp"
