// CI has g++ 12 alone, so a script stands in for what a later GCC says of our flags.
#include "driver/commands/workspace.hpp"

namespace tilehost::driver {
namespace {

using NewerCompiler = Workspace;

TEST_F(NewerCompiler, IsGivenNoFlagThatItDeprecates) {
  write("cxx", R"(#!/bin/bash
[[ $1 = -dumpversion ]] && exec echo 16.2.0
[[ $* = *-mstore-max* ]] && echo "warning: '-mstore-max=' is deprecated" >&2
exec "$CXX" "$@")");
  write("tpc.c", "void main(tensor x) { v_f32_st_tnsr(get_index_space_offset(), x, 1.0f); }\n");
  write("xetla.cpp", "#include <xetla.hpp>\n");
  EXPECT_EQ(output(R"(chmod +x cxx; export CXX=${TILEHOST_CXX:-g++} TILEHOST_CXX=./cxx
    tilehost-c++ -march=gaudi2 -c tpc.c; tilehost-c++ -c xetla.cpp; ls *.o)"),
            "tpc.o\nxetla.o\n");
}

}  // namespace
}  // namespace tilehost::driver
