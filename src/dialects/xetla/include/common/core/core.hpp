#pragma once

#include "tilehost/dialects/xetla/include/xetla.hpp"
