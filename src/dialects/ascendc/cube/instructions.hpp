// Every call of the cube unit.
#pragma once

#include "tilehost/dialects/ascendc/cube/copies.hpp"
#include "tilehost/dialects/ascendc/cube/fixpipe.hpp"
#include "tilehost/dialects/ascendc/cube/image.hpp"
#include "tilehost/dialects/ascendc/cube/load_2d.hpp"
#include "tilehost/dialects/ascendc/cube/load_3d.hpp"
#include "tilehost/dialects/ascendc/cube/mmad.hpp"
#include "tilehost/dialects/ascendc/cube/other_chips.hpp"
