// Lazily backed host memory.
#pragma once

#include <cstddef>

namespace tilehost::device {

// Zeroed, readable and writable; null if the machine refuses.
std::byte* map_pages(std::size_t bytes);

// Inaccessible addresses whose first is a multiple of `alignment`. Ends the run if the machine refuses.
std::byte* reserve_addresses(std::size_t bytes, std::size_t alignment);
void open_pages(std::byte* first, std::size_t bytes);

}  // namespace tilehost::device
