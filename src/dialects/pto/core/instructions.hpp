// What every instruction family builds on: tiles, tensors, events and their descriptors.
#pragma once

#include "tilehost/dialects/pto/core/cross_core.hpp"
#include "tilehost/dialects/pto/core/debug.hpp"
#include "tilehost/dialects/pto/core/placement.hpp"
#include "tilehost/dialects/pto/core/print.hpp"
