#include "tilehost/driver/dialects/tpc.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "tilehost/dialects/tpc/package.hpp"
#include "tilehost/dialects/tpc/runtime/chips.hpp"
#include "tilehost/driver/assembly.hpp"
#include "tilehost/driver/dialects/inlined.hpp"
#include "tilehost/driver/exports.hpp"
#include "tilehost/driver/image_link.hpp"
#include "tilehost/driver/kernel_file.hpp"

namespace tilehost::driver {
namespace {

Words macros(std::string_view arch, device::CoreKind /*kind*/) {
  const tpc::GaudiChip& chip = *tpc::find_gaudi(arch);
  Words all = {fmt::format("-D__{}__", chip.name), fmt::format("-DMAX_SLM={}", chip.scalar_memory_bytes),
               fmt::format("-DMAX_VLM={}", tpc::kVectorMemoryBytes)};
  for (const tpc::GaudiChip& older : tpc::kChips) {
    if (older.generation <= chip.generation) all.push_back(fmt::format("-D__{}_plus__", older.name));
  }
  return all;
}

std::size_t take_flag(std::span<const std::string> words, Target& target) {
  const std::string_view word = words[0];
  const std::size_t equals = word.find('=');
  const Token flag{word.substr(0, equals)};
  if (flag.is_any({"-march", "-mcpu"}) && tpc::find_gaudi(word.substr(equals + 1)) != nullptr) {
    target.arch = word.substr(equals + 1);
    return 1;
  }
  // These steer the vendor's code generator.
  return flag.is_any({"-instr-compress", "-no-instr-compress", "-reg-mem-count", "-all-loops-taken"}) ? 1 : 0;
}

bool has_flag(const Words& flags, std::string_view flag) { return std::ranges::count(flags, flag) != 0; }

// The lane loops are only quick when vectorized, so the user's -O counts only where it asks to debug. The preprocessor
// needs these too: the headers ask about the CPU, and whether the code is optimised.
Words lane_flags(const Words& user_flags) {
  return join({lane_loop_flags(), {has_flag(user_flags, "-g") && has_flag(user_flags, "-O0") ? "-O0" : "-O2"}});
}

Words kernel_code_flags(const Words& user_flags) {
  return join({lane_flags(user_flags),
               {has_flag(user_flags, "-g") ? "-g" : "-g1", "-fsigned-char"},
               // A filter's taps or a tile's rows then have constant coordinates, and share their bounds tests.
               {"--param=max-completely-peeled-insns=600"},
               stack_probe_flags(),
               // These take a third of a long kernel's compile time, and gain it nothing.
               {"-fno-gcse", "-fno-schedule-insns2", "-fira-region=one"},
               // So do longer searches for the store that a load reads, where a vector is eight registers.
               {"--param=sccvn-max-alias-queries-per-access=100"},
               // It would pack the coordinates for a rare call on every access.
               {"-fno-tree-slp-vectorize"},
               // C converts pointers and narrows freely. Kernels also pass variables that they never set.
               {"-fpermissive", "-Wno-narrowing", "-w", "-Wno-psabi", "-ftrivial-auto-var-init=zero"},
               {"-fno-omit-frame-pointer", "-fno-optimize-sibling-calls", "-fno-crossjumping", "-fno-tree-tail-merge"},
               {"-fPIC", "-fno-plt", "-fvisibility=hidden", "-fno-gnu-unique", "-fno-threadsafe-statics",
                "-fno-exceptions", "-fwhole-program"}});
}

std::string exports() {
  return fmt::format(R"(
}}
# 1 "<tilehost>" 3
using TilehostMain = tilehost::tpc::Main<kernel::main>;
extern "C" [[gnu::visibility("default"), gnu::externally_visible]] const tilehost::device::KernelEntry {}[] = {{
    {{tilehost::tpc::kRunExport, (void (*)())TilehostMain::run}},
    {{tilehost::tpc::kSignatureExport, (void (*)())TilehostMain::signature}}, {{}}}};
)",
                     tpc::kKernelTable);
}

// The same object serves a program that links it and glue code that embeds its bytes.
std::string package_source(const KernelFile& file, const Path& image) {
  const std::string bytes = read_file(image);
  const std::string header = fmt::format("{1}{0}{2}{0}{3}{0}{4}{0}{5}{0}", '\0', tpc::kPackageMark, file.arch(),
                                         file.source.stem().string(), bytes.size(), tpc::checksum_of(bytes));
  const Path header_file = Path(image).replace_extension(".header");
  write_file(header_file, header);
  const std::string assembly = fmt::format(".pushsection .rodata\nbegin:\n{}{}end:\n.popsection\n",
                                           included_bytes(header_file), included_bytes(image));
  return fmt::format(R"(
__asm__(R"tilehost({})tilehost");
extern "C" [[gnu::visibility("hidden")]] const char begin[], end[];
extern "C" void tilehost_tpc_register(const char*, const char*);
[[gnu::constructor(101)]] static void announce() {{ tilehost_tpc_register(begin, end); }}
)",
                     assembly);
}

// One more than the highest that x86 assembly names.
int vector_registers_in(const std::string& assembly) {
  int count = 0;
  for (std::size_t at = 0; (at = assembly.find("mm", at)) != std::string::npos; at += 2) {
    if (at >= 2 && assembly[at - 2] == '%') count = std::max(count, std::atoi(&assembly[at + 2]) + 1);
  }
  return count;
}

std::string build(const KernelFile& file, const Path& scratch, const Path& object) {
  const std::string compiler = file.toolchain.compiler;
  std::string warnings =
      run_tool(join({file.preprocess_command(), lane_flags(file.flags), {"-o", scratch / "kernel.i"}}));
  const std::string preprocessed = read_file(scratch / "kernel.i");
  const Tokens tokens(preprocessed);
  Edits edits(tokens);
  rewrite_tpc(tokens, edits);
  write_file(scratch / "kernel.ii",
             edits.apply() + exports() + (file.target.exported ? export_table_of_main("kernel::main") : ""));

  const Words compile =
      join({{compiler, scratch / "kernel.ii"}, kernel_code_flags(file.flags), wide_fill_flags(compiler)});
  if (object.empty()) return warnings + run_tool(join({compile, {"-fsyntax-only"}}));
  warnings += run_tool(join({compile, {"-S", "-o", scratch / "kernel.s"}}));
  const std::string assembly = read_file(scratch / "kernel.s");
  // For runtime/aside.hpp.
  write_file(scratch / "kernel.s",
             fmt::format(".set .Ltilehost_vector_registers, {}\n{}", vector_registers_in(assembly), assembly));
  run_tool({compiler, "-c", scratch / "kernel.s", "-o", scratch / "kernel.o"});
  link_image(file.toolchain, {scratch / "kernel.o"}, scratch / "kernel.so");
  write_file(scratch / "package.ii", package_source(file, scratch / "kernel.so"));
  // A module's table is beside the kernel's code.
  const Words mode = file.target.exported ? Words{"-r", scratch / "kernel.o"} : Words{"-c"};
  return warnings + run_tool(join({{compiler, "-fPIC", scratch / "package.ii", "-o", object}, mode}));
}

}  // namespace

const Dialect& tpc_dialect() {
  static const Dialect dialect = {
      .arches = names_in(tpc::kChips, &tpc::GaudiChip::name),
      .languages = {"tpc-c"},
      .extensions = {},
      .keywords = {"int5", "get_index_space_offset", "get_dim_size"},
      .shared_extensions = {".c"},
      .include_folders = {"tilehost/dialects/tpc/include"},
      .kernel_flags = {"-D__TPC__", "-include", "tilehost/dialects/tpc/prelude.hpp"},
      .kind_macro_prefix = {},
      .macros = macros,
      .take_flag = take_flag,
      .rewrite = rewrite_tpc,
      .build = build,
  };
  return dialect;
}

}  // namespace tilehost::driver
