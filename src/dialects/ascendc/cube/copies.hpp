// DataCopy between two on-chip buffers, other than within the unified buffer.
#pragma once

#include "tilehost/dialects/ascendc/copy/params.hpp"
#include "tilehost/dialects/ascendc/core/descriptors.hpp"

namespace tilehost::ascendc {

void copy_between_buffers(LocalRef to, LocalRef from, AscendC::DataCopyParams params);
// `count` is in elements of the source.
void copy_between_buffers(LocalRef to, LocalRef from, std::uint32_t count);

}  // namespace tilehost::ascendc
