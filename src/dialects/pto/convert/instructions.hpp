// Instructions that change the number format.
#pragma once

#include "tilehost/dialects/pto/convert/cast.hpp"
#include "tilehost/dialects/pto/convert/fused.hpp"
#include "tilehost/dialects/pto/convert/microscale.hpp"
#include "tilehost/dialects/pto/convert/quantize.hpp"
