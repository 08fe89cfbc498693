#pragma once

#include "tilehost/dialects/xetla/sycl/queue.hpp"
