// Instructions that index, sort and generate.
#pragma once

#include "tilehost/dialects/pto/index/gather.hpp"
#include "tilehost/dialects/pto/index/generate.hpp"
#include "tilehost/dialects/pto/index/memory_gather.hpp"
#include "tilehost/dialects/pto/index/sort.hpp"
