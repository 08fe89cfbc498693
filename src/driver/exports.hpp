// The table by which Python calls into a library built with --module; see device/exports.hpp.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tilehost/driver/files.hpp"
#include "tilehost/driver/kernels.hpp"
#include "tilehost/driver/process.hpp"
#include "tilehost/driver/tokens.hpp"

namespace tilehost::driver {

// The preprocessor must be given this for the table to compile.
inline constexpr const char* kExportsHeader = "tilehost/device/exports.hpp";

// C++ to append to the preprocessed text of every pass, so that each has the template instance that `chosen` names.
std::string instance_of(std::string_view chosen);

// C++ to append to host code. It lists `chosen`; or if that is empty, each kernel and each `extern "C"` function.
std::string export_table(const Tokens& tokens, const std::vector<KernelDefinition>& kernels, std::string_view chosen);

// For a file that is compiled once: runs the preprocessor, and leaves its text and the table in `output`.
void add_export_table(const Words& preprocess, std::string_view chosen, const Path& output);

// The table for the `main` of a TPC-C kernel.
std::string export_table_of_main(std::string_view function);

}  // namespace tilehost::driver
