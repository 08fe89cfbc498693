#include "tilehost/driver/image_link.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <cstdlib>
#include <memory>
#include <sstream>

#include "tilehost/driver/assembly.hpp"
#include "tilehost/driver/error.hpp"

namespace tilehost::driver {
namespace {

// A build that links with plain g++ sees this name in its error.
constexpr std::string_view kLabelPrefix = "link_with_tilehost_cxx_";
constexpr std::string_view kNoExecutableStack = "  .section .note.GNU-stack,\"\",%progbits\n";

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr, std::free);
  return name == nullptr ? symbol : name.get();
}

// What precedes each deferred object: this, its size and a null byte.
std::string record_header(std::string_view label) { return fmt::format("device object for {}: ", label); }

std::set<std::string> labels_in(std::string_view errors) {
  std::set<std::string> labels;
  for (std::size_t at = 0; (at = errors.find(kLabelPrefix, at)) != std::string_view::npos; ++at) {
    labels.emplace(errors.substr(at, errors.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_", at) - at));
  }
  return labels;
}

Words extract_objects(const std::string& linked, const std::string& label, const Scratch& scratch) {
  Words objects;
  const std::string header = record_header(label);
  for (std::size_t at = 0; (at = linked.find(header, at)) != std::string::npos;) {
    const std::size_t size = std::strtoull(linked.c_str() + at + header.size(), nullptr, 10);
    at = linked.find('\0', at) + 1;
    objects.push_back(scratch / fmt::format("{}{}.o", label, objects.size()));
    write_file(objects.back(), std::string_view(linked).substr(at, size));
    at += size;
  }
  return objects;
}

std::string link_with_images(const Toolchain& toolchain, const Words& command, const Path& output,
                             const Scratch& scratch, const std::set<std::string>& labels) {
  const Path source = scratch / "images.s";
  const Path object = scratch / "images.o";
  const auto link = [&](const auto& image_for) {
    std::string text(kNoExecutableStack);
    for (const std::string& label : labels) {
      text += fmt::format("  .globl {0}\n  .hidden {0}\n", label) + embedded_file(label, image_for(label));
    }
    write_file(source, text);
    run_tool({toolchain.compiler, "-c", source, "-o", object});
    return run_tool(join({command, {object}}));
  };
  // Only the linker knows which members of an archive take part, so a link with empty images gathers the objects.
  write_file(scratch / "empty", "");
  link([&](const std::string&) { return scratch / "empty"; });
  const std::string gathered = read_file(output);
  std::filesystem::remove(output);
  return link([&](const std::string& label) {
    Path image = scratch / (label + ".so");
    link_image(toolchain, extract_objects(gathered, label, scratch), image);
    return image;
  });
}

}  // namespace

Words link_image(const Toolchain& toolchain, const Words& objects, const Path& image,
                 const std::set<std::string>& watched) {
  const std::string exports = image.string() + ".exports";
  write_file(exports, fmt::format("{{ global: {}*; local: *; }};\n", kTablePrefix));
  const Words command =
      join({{toolchain.compiler, "-shared", "-nostartfiles", "-o", image, "-Xlinker", "--version-script=" + exports,
             "-Wl,--gc-sections,--print-gc-sections,--as-needed,-z,defs,-z,now,-z,relro"},
            // The line rows of dropped code start at address 0, so live code stays clear of them.
            {"-Wl,-Ttext-segment=0x1000000"},
            toolchain.quick_linker_flags(),
            objects,
            {toolchain.installation.library()}});
  try {
    const std::string dropped = run_tool(command);
    Words reached;
    for (const std::string& symbol : watched) {
      if (dropped.find(fmt::format(".bss.{}'", symbol)) == std::string::npos) reached.push_back(demangled(symbol));
    }
    return reached;
  } catch (const ToolError& error) {
    std::string text;
    std::istringstream lines(error.what());
    for (std::string line; std::getline(lines, line);) {
      if (line.find("removing unused section") == std::string::npos) text += line + '\n';
    }
    if (text.find("undefined") != std::string::npos) {
      text += "note: for a kernel to use a function or variable of another file, compile both with -dc or --rdc\n";
    }
    throw ToolError(kCompileFailed, text);
  }
}

std::string linked_image_label(std::string_view chip, std::string_view kind) {
  return fmt::format("{}{}_{}", kLabelPrefix, chip, kind);
}

std::string deferred_object(std::string_view label, const Path& object, bool referenced) {
  std::string text = fmt::format("\n  .section .tilehost_device_objects,\"R\",%progbits\n  .asciz \"{}{}\"\n",
                                 record_header(label), std::filesystem::file_size(object));
  text += included_bytes(object);
  if (referenced) text += fmt::format("  .hidden {}\n", label);
  // The host object asks for what the device object lacks, or the linker would leave it in its archive.
  std::istringstream symbols(ask_tool({"nm", "--format=sysv", "--undefined-only", object}));
  for (std::string line; std::getline(symbols, line);) {
    if (line.find("|   U  |") == std::string::npos) continue;
    const std::string name = line.substr(0, line.find_first_of(" |"));
    text += fmt::format("  .globl {}\n", name);
    if (line.find(" TLS|") != std::string::npos) text += fmt::format("  .type {}, %tls_object\n", name);
  }
  return text;
}

std::string link_program(const Toolchain& toolchain, const Words& command, const Path& output, const Scratch& scratch) {
  try {
    return run_tool(command);
  } catch (const ToolError& error) {
    // Finding out from the linker's complaint costs nothing in the usual case.
    const auto labels = labels_in(error.what());
    if (labels.empty()) throw;
    return link_with_images(toolchain, command, output, scratch, labels);
  }
}

}  // namespace tilehost::driver
