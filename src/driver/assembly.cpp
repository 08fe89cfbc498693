#include "tilehost/driver/assembly.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <cstdio>
#include <map>

#include "tilehost/driver/error.hpp"

namespace tilehost::driver {
namespace {

bool consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::uint64_t parse_id(std::string_view halves) {
  unsigned high = 0;
  unsigned low = 0;
  std::sscanf(std::string(halves).c_str(), "%u %u", &high, &low);
  return std::uint64_t{high} << kIdHalfBits | low;
}

std::string quoted(const Path& path) {
  std::string text = "\"";
  for (const unsigned char c : path.native()) {
    text += c == '"' || c == '\\' || c < ' ' ? fmt::format("\\{:03o}", c) : std::string(1, static_cast<char>(c));
  }
  return text + '"';
}

}  // namespace

std::string image_assembly(std::string_view compiled) {
  std::string out;
  out.reserve(compiled.size());
  std::map<std::uint64_t, std::string_view> kernels;
  std::string_view function;
  while (!compiled.empty()) {
    const std::string_view line = compiled.substr(0, std::min(compiled.find('\n'), compiled.size() - 1) + 1);
    compiled.remove_prefix(line.size());
    std::string_view rest = line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
    if (consume(rest, kKernelMarker)) {
      const auto [known, added] = kernels.emplace(parse_id(rest), function);
      if (added || known->second == function) continue;
      throw Error(kCompileFailed, fmt::format("kernels {} and {} have the same signature; rename one of their types",
                                              known->second, function));
    }
    if (consume(rest, ".type\t") && rest.ends_with("function\n")) {
      function = rest.substr(0, rest.find(','));
    } else if (consume(rest, ".section\t")) {
      // Constructors belong to host code. Nothing refers to them in their new section, so the linker drops them.
      if (rest.starts_with(".init_array") || rest.starts_with(".fini_array")) {
        out += "\t.section\t.data.host_constructors,\"aw\"\n";
        continue;
      }
      // The unwinder's pointers never change, and must not make the image look as if it had variables.
      if (consume(rest, ".data.rel.local.DW.ref.") || consume(rest, ".data.rel.DW.ref.")) {
        out += fmt::format("\t.section\t.data.rel.ro.DW.ref.{}", rest);
        continue;
      }
    }
    out += line;
  }
  out += R"(
  .section .data.rel.ro.tilehost_kernels,"aw"
  .balign 8
  .globl __dso_handle, tilehost_kernels
  .hidden __dso_handle
__dso_handle:
tilehost_kernels:
)";
  for (const auto& [id, symbol] : kernels) out += fmt::format("  .quad {}, {}\n", id, symbol);
  return out + "  .quad 0, 0\n";
}

std::string embedding_assembly(const Images& images) {
  std::string out = "\n  .section .rodata.tilehost_images,\"a\"\n";
  out += fmt::format(".Ltilehost_chip:\n  .asciz \"{}\"\n", images.chip);
  const auto embed = [&](const Path& file, std::string_view label) {
    if (file.empty()) return std::string("0, 0");
    out += fmt::format(".Ltilehost_{0}:\n  .incbin {1}\n.Ltilehost_{0}_end:\n", label, quoted(file));
    return fmt::format(".Ltilehost_{0}, .Ltilehost_{0}_end", label);
  };
  const std::string vector = embed(images.vector, "vector");
  const std::string cube = images.cube == images.vector ? vector : embed(images.cube, "cube");
  return out + fmt::format(R"(
  .section .data.tilehost_images,"aw"
  .balign 8
{}:
  .quad .Ltilehost_chip, {}, {}
  .long {}, {}
  .quad 0
)",
                           kImagesLabel, cube, vector, images.cores.cube, images.cores.vector);
}

}  // namespace tilehost::driver
