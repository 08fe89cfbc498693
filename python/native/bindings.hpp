// The parts of tilehost._native. _native.pyi gives their Python signatures.
#pragma once

#include <nanobind/nanobind.h>

namespace tilehost::python {

namespace nb = nanobind;

void bind_functions(nb::module_& module);
void bind_ev(nb::module_& module);

}  // namespace tilehost::python
