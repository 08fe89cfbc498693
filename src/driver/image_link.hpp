// Linking device objects into an image: at once, or, for relocatable device code, when the program is linked.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "tilehost/driver/files.hpp"
#include "tilehost/driver/process.hpp"
#include "tilehost/driver/toolchain.hpp"

namespace tilehost::driver {

// An image exports only the kernel tables, whose names start with this.
inline constexpr std::string_view kTablePrefix = "tilehost_kernels_";

// Returns the source names of those `watched` variables that a kernel can reach.
Words link_image(const Toolchain& toolchain, const Words& objects, const Path& image,
                 const std::set<std::string>& watched = {});

// The device::EmbeddedFile that `link_program` defines for all relocatable code of one chip and kind of core.
std::string linked_image_label(std::string_view chip, std::string_view kind);

// Assembly that carries `object` inside a host object, for that image. `referenced` says that this host object uses
// the label.
std::string deferred_object(std::string_view label, const Path& object, bool referenced);

// Runs the link `command`, which writes `output`, adding any deferred images. Returns the linker's warnings.
std::string link_program(const Toolchain& toolchain, const Words& command, const Path& output, const Scratch& scratch);

}  // namespace tilehost::driver
