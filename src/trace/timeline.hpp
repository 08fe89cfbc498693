// Records launches as a timeline that Perfetto opens. The library installs one if TILEHOST_TRACE names a file.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "tilehost/device/recorder.hpp"

namespace tilehost::trace {

inline constexpr std::size_t kMaxEvents = 200'000;

// For `device::set_recorder`. Throws std::system_error if the file cannot be written.
std::unique_ptr<device::Recorder> make_timeline(const std::string& path, std::size_t max_events = kMaxEvents);

}  // namespace tilehost::trace
