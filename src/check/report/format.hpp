// A finding as text for people, and as JSON for programs.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tilehost/device/finding.hpp"

namespace tilehost::check {

// "race", "out-of-bounds" and so on.
const char* name_of(device::FindingKind kind);
const char* name_of(device::Severity severity);
std::optional<device::FindingKind> find_kind(std::string_view name);

std::string format_text(const device::Finding& finding, bool colour);
std::string format_json(std::span<const device::Finding> findings);

}  // namespace tilehost::check
