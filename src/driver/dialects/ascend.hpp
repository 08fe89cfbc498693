// The CCE language of Ascend chips, which PTO and Ascend C kernels are written in.
#pragma once

#include "tilehost/driver/dialect.hpp"

namespace tilehost::driver {

const Dialect& ascend_dialect();

// Launches, kernel attributes, casts to the unified buffer and device assembly.
std::vector<KernelDefinition> rewrite_ascend(const Tokens& tokens, Edits& edits);

// Gives their cores to the kernels that name none, from Ascend C's KERNEL_TASK_TYPE macros.
void apply_task_types(const Tokens& tokens, std::vector<KernelDefinition>& kernels);

// Lets a kernel call Ascend C's function templates without naming their namespace.
void reveal_api_templates(const Tokens& tokens, Edits& edits);

}  // namespace tilehost::driver
