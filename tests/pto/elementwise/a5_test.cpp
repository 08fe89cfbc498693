#define __NPU_ARCH__ 3101
#define SUITE ElementwiseA5
#include "pto/elementwise/arithmetic_cases.hpp"
#include "pto/elementwise/reduce_cases.hpp"
#include "pto/elementwise/selection_cases.hpp"
