// Whole programs of each dialect give the same bits on every SIMD target, with any number of threads, checked or not.
#include <fmt/core.h>

#include "driver/commands/workspace.hpp"
#include "tilehost/engine/simd.hpp"

namespace tilehost::driver {
namespace {

class SameBits : public Workspace {
 protected:
  SameBits() { output("cp '" TILEHOST_FIXTURES "'/bits* ."); }

  // Returns what the program prints.
  std::string expect_one_result(const std::string& files) const {
    std::string first = output("tilehost run " + files);
    EXPECT_THAT(first, testing::MatchesRegex("([a-z][a-z0-9 ]+\n)+"));
    for (const char* target : engine::simd_targets()) {
      for (const char* options : {"--threads 1", "--threads 2", "--threads 3", "--no-check"}) {
        const std::string command = fmt::format("TILEHOST_SIMD={} tilehost run {} {}", target, options, files);
        EXPECT_EQ(output(command), first) << command;
      }
    }
    return first;
  }

  // A register-level dialect is compiled for the host's own CPU, so this stands in for an older one.
  std::string on_an_old_cpu(const std::string& files) const {
    write("cxx", "#!/bin/bash\nexec \"$CXX\" \"${@/-march=native/-march=x86-64-v2}\"");
    return output("chmod +x cxx; CXX=${TILEHOST_CXX:-g++} TILEHOST_CXX=./cxx tilehost run " + files);
  }
};

TEST_F(SameBits, Pto) { expect_one_result("bits_pto.cpp"); }

TEST_F(SameBits, AscendC) { expect_one_result("bits_ascendc.asc"); }

TEST_F(SameBits, Ev) { expect_one_result("bits_ev.cpp"); }

TEST_F(SameBits, Xetla) { EXPECT_EQ(expect_one_result("bits_xetla.cpp"), on_an_old_cpu("bits_xetla.cpp")); }

TEST_F(SameBits, Tpc) {
  const std::string files = "bits_tpc_host.cpp bits_tpc.c";
  EXPECT_EQ(expect_one_result(files), on_an_old_cpu(files));
}

}  // namespace
}  // namespace tilehost::driver
