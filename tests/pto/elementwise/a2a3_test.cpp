#define SUITE ElementwiseA2A3
#include "pto/elementwise/arithmetic_cases.hpp"
#include "pto/elementwise/reduce_cases.hpp"
#include "pto/elementwise/selection_cases.hpp"
