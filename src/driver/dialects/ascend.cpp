#include "tilehost/driver/dialects/ascend.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "tilehost/driver/error.hpp"

namespace tilehost::driver {
namespace {

struct AscendChip {
  std::string_view arch;
  int core_version;
  int npu_arch;
};
constexpr auto kChips = std::to_array<AscendChip>({{"a2a3", 220, 2201}, {"a5", 310, 3510}});

Words macros(std::string_view arch, device::CoreKind kind) {
  const AscendChip& chip = *std::find_if(kChips.begin(), kChips.end(), [&](auto& row) { return row.arch == arch; });
  const char* core = kind == device::CoreKind::kCube ? "CUBE" : "VEC";
  return {fmt::format("-D__CCE_AICORE__={}", chip.core_version), fmt::format("-D__NPU_ARCH__={}", chip.npu_arch),
          fmt::format("-D__DAV_{}__", core), fmt::format("-D__DAV_C{}_{}__", chip.core_version, core)};
}

// "dav-c220-vec" or "dav-2201". The first form says which cores run a block; with no suffix, both kinds do.
void choose_chip(std::string_view name, Target& target) {
  for (const AscendChip& chip : kChips) {
    const std::string core_name = fmt::format("dav-c{}", chip.core_version);
    if (name == core_name) {
      target.cores = kMixedCores;
    } else if (name == core_name + "-vec" || name == core_name + "-cube") {
      target.cores = cores_named(name.substr(core_name.size() + 1));
    } else if (name != fmt::format("dav-{}", chip.npu_arch) && !(chip.arch == "a5" && name == "dav-3101")) {
      continue;
    }
    target.arch = chip.arch;
    return;
  }
  throw Error(kWrongUsage, fmt::format("unknown architecture '{}'; choose from dav-c220 and dav-c310 (each also with "
                                       "-vec or -cube), dav-2201, dav-3101, dav-3510",
                                       name));
}

std::size_t take_flag(std::span<const std::string> words, Target& target) {
  const std::string_view word = words[0];
  const std::size_t equals = word.find('=');
  const Token flag{word.substr(0, equals)};
  if (flag.is_any({"--cce-aicore-arch", "--npu-arch"})) {
    const bool separate = equals == std::string_view::npos && words.size() > 1;
    choose_chip(separate ? std::string_view(words[1]) : word.substr(equals + 1), target);
    return separate ? 2 : 1;
  }
  if (flag == "--npu-soc" && (word.starts_with("--npu-soc=Ascend910B") || word.starts_with("--npu-soc=Ascend910_93"))) {
    if (target.arch.empty()) target.arch = kChips[0].arch;
    return 1;
  }
  if (flag == "--cce-auto-sync") {
    const Token value{equals == std::string_view::npos ? "on" : word.substr(equals + 1)};
    if (!value.is_any({"on", "off"})) throw Error(kWrongUsage, "--cce-auto-sync takes 'on' or 'off'");
    target.macros = value == "off" ? Words{"-DTILEHOST_NO_AUTO_SYNC"} : Words{};
    return 1;
  }
  // These steer the vendor's code generator and linker, and change nothing that a kernel computes.
  if (flag == "-mllvm") return std::min<std::size_t>(2, words.size());
  if (flag.is_any({"-Xhost-start", "-Xhost-end", "-Xaicore-start", "-Xaicore-end", "--cce-fatobj-link",
                   "--cce-enable-print", "--cce-pto-enable", "--cce-disable-asc-reserved-ubuf",
                   "--cce-disable-vf-stack-reserved-ubuf", "--sanitizer", "--run-mode"})) {
    return 1;
  }
  if (word.starts_with("--cce-") || word.starts_with("--npu-") || flag == "--enable-simt") {
    throw Error(kWrongUsage, fmt::format("option '{}' is not implemented", word));
  }
  return 0;
}

}  // namespace

const Dialect& ascend_dialect() {
  static const Dialect dialect = {
      .arches = names_in(kChips, &AscendChip::arch),
      .languages = {"cce", "asc"},
      .extensions = {".cce", ".asc", ".CCE", ".ASC"},
      .keywords = {"__global__", "__aicore__", "AICORE", "<<<"},
      .include_folders = {"tilehost/dialects/ascend/include", "tilehost/dialects/pto/include",
                          "tilehost/dialects/ascendc/include", "tilehost-ascendc"},
      // A macro that expands to itself survives preprocessing, for the rewriter to see.
      .kernel_flags = {"-D__CCE__", "-D__global__=__global__", "-D__ubuf__=__ubuf__", "-include",
                       "tilehost/dialects/ascend/rewritten.hpp"},
      .kind_macro_prefix = "__DAV_",
      .macros = macros,
      .take_flag = take_flag,
      .rewrite = rewrite_ascend,
  };
  return dialect;
}

}  // namespace tilehost::driver
