#include "tilehost/driver/dialects/xetla.hpp"

#include <algorithm>

#include "tilehost/driver/dialects/inlined.hpp"
#include "tilehost/driver/exports.hpp"
#include "tilehost/driver/kernel_file.hpp"

namespace tilehost::driver {
namespace {

// Only XeTLA files get this folder: names such as common/common.hpp and mkl.h would hide other programs' own.
Words header_flags(std::string_view /*arch*/, device::CoreKind /*kind*/) {
  return {"-I" + (Installation::of_this_program().include() / "tilehost/dialects/xetla/include").string()};
}

// A tile takes longer to copy in memcpy. Short copies stay there: this loop would end one of unknown size byte by byte.
Words tile_copy_flags() {
#ifdef __x86_64__
  return {"-mmemcpy-strategy=libcall:511:noalign,vector_loop:16384:noalign,libcall:-1:noalign"};
#else
  return {};
#endif
}

// These steer DPC++.
std::size_t take_flag(std::span<const std::string> words, Target& /*target*/) {
  if (words[0] == "-Xs" && words.size() > 1) return 2;
  return words[0].starts_with("-fsycl") ? 1 : 0;
}

std::vector<KernelDefinition> rewrite_nothing(const Tokens& /*tokens*/, Edits& /*edits*/) { return {}; }

// The source of a module is preprocessed here, to find its functions.
Words source_flags(const KernelFile& file, const Path& scratch) {
  if (!file.target.exported) return join({file.dependency_flags, {"-x", "c++", file.source}});
  add_export_table(file.preprocess_command(), *file.target.exported, scratch / "module.ii");
  return {scratch / "module.ii"};
}

std::string build(const KernelFile& file, const Path& scratch, const Path& object) {
  const auto is_debug_flag = [](const std::string& flag) { return flag.starts_with("-g"); };
  // Findings need a line table, and the lane loops are only quick when vectorized. The user's -O comes later and wins.
  const bool debugging = std::any_of(file.flags.begin(), file.flags.end(), is_debug_flag);
  return run_tool(join({{file.toolchain.compiler},
                        header_flags({}, {}),
                        file.dialect.kernel_flags,
                        wide_fill_flags(file.toolchain.compiler),
                        debugging ? Words{} : Words{"-O2", "-g1"},
                        file.flags,
                        object.empty() ? Words{"-fsyntax-only"} : Words{"-c", "-o", object},
                        source_flags(file, scratch)}));
}

}  // namespace

const Dialect& xetla_dialect() {
  static const Dialect dialect = {
      .arches = {"xe"},
      .languages = {"xetla"},
      .extensions = {},
      .keywords = {"xetla", "KERNEL_MAIN"},
      .include_folders = {},
      .kernel_flags = join({lane_loop_flags(),
                            tile_copy_flags(),
                            {"-fno-omit-frame-pointer"},
                            stack_probe_flags(),
                            // Clang, which DPC++ is, lets a member alias take the name of the template that it uses.
                            {"-fpermissive", "-Wno-unknown-pragmas", "-Wno-psabi"}}),
      .kind_macro_prefix = {},
      .macros = header_flags,
      .take_flag = take_flag,
      .rewrite = rewrite_nothing,
      .build = build,
  };
  return dialect;
}

}  // namespace tilehost::driver
