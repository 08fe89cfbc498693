// Other ways to write instructions that their own families define.
#pragma once

#include "tilehost/dialects/pto/aliases/manual_names.hpp"
#include "tilehost/dialects/pto/aliases/named_types.hpp"
