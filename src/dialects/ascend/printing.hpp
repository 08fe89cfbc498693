// What TPRINT and DumpTensor share. For the library's own sources.
#pragma once

#include <cstddef>
#include <string>

#include "tilehost/device/core.hpp"
#include "tilehost/engine/walk.hpp"

namespace tilehost::ascend {

// Of a type that is not packed. A float has `precision` decimals.
std::string format_number(const std::byte* element, numeric::DType type, int precision);

// Shows `read` the operand's view once every pipe is idle, as the device does.
void read_when_idle(const char* name, const device::Operand& operand, engine::Visitor<const engine::View&> read);

}  // namespace tilehost::ascend
