#include "tilehost/driver/assembly.hpp"

#include <fmt/core.h>

#include <cstdint>
#include <cstdio>
#include <map>

#include "tilehost/driver/error.hpp"
#include "tilehost/driver/hook_calls.hpp"

namespace tilehost::driver {
namespace {

std::uint64_t parse_id(std::string_view halves) {
  unsigned high = 0;
  unsigned low = 0;
  std::sscanf(std::string(halves).c_str(), "%u %u", &high, &low);
  return std::uint64_t{high} << kIdHalfBits | low;
}

bool is_static_constructor(std::string_view function) {
  return function.starts_with("_GLOBAL__sub_I") || function.starts_with("_Z41__static_initialization");
}

void collect_names(std::string_view line, std::set<std::string_view>& names) {
  const Tokens tokens(line);
  for (std::size_t at = 1; at < tokens.size(); ++at) names.insert(tokens[at].text);
}

}  // namespace

DeviceAssembly device_assembly(std::string_view compiled, std::string_view table) {
  DeviceAssembly result;
  std::string& out = result.text;
  out.reserve(compiled.size());
  HookCalls hook_calls;
  out += HookCalls::definitions();
  // The instrumentation leaves these three to the sanitizer's library, so they go to ours.
  for (const char* name : {"memcpy", "memmove", "memset"}) out += fmt::format("\t.set\t{0}, tilehost_{0}\n", name);
  std::map<std::uint64_t, std::string_view> kernels;
  std::set<std::string_view> zeroed;
  std::set<std::string_view> mentioned;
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
    } else if (consume(rest, ".size\t")) {
      function = {};
    } else if (consume(rest, ".section\t")) {
      // Nothing refers to constructors in their new section, so the linker drops them.
      if (rest.starts_with(".init_array") || rest.starts_with(".fini_array")) {
        out += "\t.section\t.data.host_constructors,\"aw\"\n";
        continue;
      }
      // The unwinder's pointers never change, and must not make the image look as if it had variables.
      if (consume(rest, ".data.rel.local.DW.ref.") || consume(rest, ".data.rel.DW.ref.")) {
        out += fmt::format("\t.section\t.data.rel.ro.DW.ref.{}", rest);
        continue;
      }
      if (consume(rest, ".bss.")) zeroed.insert(rest.substr(0, rest.find(',')));
    } else if (is_static_constructor(function) && !rest.starts_with('.')) {
      collect_names(rest, mentioned);
    }
    hook_calls.append(line, out);
  }
  for (const std::string_view name : zeroed) {
    if (mentioned.contains(name)) result.constructed.emplace(name);
  }

  out += fmt::format(R"(
  .section .data.rel.ro.{0},"aw"
  .balign 8
  .weak __dso_handle, {0}
  .hidden __dso_handle
__dso_handle:
{0}:
)",
                     table);
  for (const auto& [id, symbol] : kernels) out += fmt::format("  .quad {}, {}\n", id, symbol);
  out += "  .quad 0, 0\n";
  return result;
}

std::string included_bytes(const Path& file) {
  std::string text = "  .incbin \"";
  for (const unsigned char c : file.native()) {
    text += c == '"' || c == '\\' || c < ' ' ? fmt::format("\\{:03o}", c) : std::string(1, static_cast<char>(c));
  }
  return text + "\"\n";
}

std::string embedded_file(std::string_view label, const Path& image) {
  return fmt::format(R"(
  .section .rodata.tilehost_images,"a"
.L{0}_begin:
{1}.L{0}_end:
  .section .data.tilehost_images,"aw"
  .balign 8
{0}:
  .quad .L{0}_begin, .L{0}_end, 0
)",
                     label, included_bytes(image));
}

std::string embedded_images(std::string_view chip, std::string_view table, std::string_view cube,
                            std::string_view vector, Cores cores) {
  return fmt::format(R"(
  .section .rodata.tilehost_images,"a"
.Ltilehost_chip:
  .asciz "{}"
.Ltilehost_table:
  .asciz "{}"
  .section .data.tilehost_images,"aw"
  .balign 8
{}:
  .quad .Ltilehost_chip, .Ltilehost_table, {}, {}
  .long {}, {}
  .quad 0
)",
                     chip, table, kImagesLabel, cube, vector, cores.cube, cores.vector);
}

}  // namespace tilehost::driver
