// tilehost-c++: a drop-in compiler for builds that were written for a vendor's.
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "tilehost/driver/build.hpp"
#include "tilehost/driver/cached_build.hpp"
#include "tilehost/driver/error.hpp"

namespace {

using namespace tilehost::driver;

constexpr const char* kHelp = R"(Usage: tilehost-c++ [OPTIONS] FILE...

Compiles and links accelerator kernels and plain host code for this CPU.

Options:
  --arch CHIP             a2a3 (default) or a5; for TPC-C, gaudi (default), gaudi2 or gaudi3; for XeTLA, xe
  --core vec|cube|mix     The cores that run a block (default: inferred from the source)
  -x cce, -x c++          Treat the following files as kernel files, or as host code
                          (default: inferred from the source)
  --cce-aicore-arch=NAME  The vendor's way to say both: dav-c220 or dav-c310, with -vec or -cube
  --npu-arch=NAME         dav-2201, dav-3101 or dav-3510
  --cce-auto-sync=on|off  Ascend C: the ordering that the vendor's compiler adds (default: on)
  --rdc                   Let kernels use device code from other files that have this option
  -dc                     The same as --rdc -c
  --compiler PATH         The GCC to run (default: TILEHOST_CXX, or g++)
  --module[=FUNCTION]     Write to standard output a cached library for the Python package
  --version, --help

Every other option is passed to GCC.
The program reads its run-time options from the environment; see 'tilehost run --help'.
)";

// What the table does not reach is dropped, so a `main` may use functions that are not there.
void write_module(const Toolchain& toolchain, const Words& arguments) {
  const Words ours = {
      "-O2", "-g1", "-shared", "-fPIC", "-fvisibility=hidden", "-fno-gnu-unique", "-ffunction-sections"};
  const Descriptor library =
      cached_build(toolchain, Cache::from_environment(), join({ours, arguments, {"-Wl,--gc-sections,-z,defs"}}));
  write_file("/dev/stdout", read_file(fmt::format("/proc/self/fd/{}", library.number())));
}

int compile(const Words& arguments) {
  const auto given = [&](std::string_view flag) { return std::count(arguments.begin(), arguments.end(), flag) != 0; };
  if (arguments.empty()) throw Error(kWrongUsage, "no input files; see 'tilehost-c++ --help'");
  if (given("--help") || given("-h")) {
    std::fputs(kHelp, stdout);
    return 0;
  }
  if (given("--version")) {
    // The host compiler's own lines follow, since build systems identify a compiler by them.
    fmt::print("tilehost-c++ {}\n", TILEHOST_VERSION);
    std::fflush(stdout);
  }
  const Invocation invocation = parse_invocation(arguments);
  const Toolchain toolchain = {.compiler = find_compiler(invocation.compiler)};
  if (invocation.target.exported) {
    write_module(toolchain, arguments);
    return 0;
  }
  const DeferredSignals signals;
  const Scratch scratch;
  std::fputs(build(toolchain, invocation, scratch).warnings.c_str(), stderr);
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return report_errors("tilehost-c++", [&] { return compile({argv + 1, argv + argc}); });
}
