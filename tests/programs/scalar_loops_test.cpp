// Unchecked, most accesses of a scalar loop are bounded by code in the kernel itself. It must bound them as exactly.
#include "driver/commands/workspace.hpp"

namespace tilehost::driver {
namespace {

class ScalarLoops : public Workspace {
 protected:
  // The kernel takes the buffer and the program's argument.
  void build(const std::string& header, const std::string& body, int blocks = 1) const {
    write("loop.cpp", "#include <" + header + ">\n__global__ __vector__ void loop(__gm__ int* out, int count) {\n" +
                          body + "\n}\n#include <cstdlib>" + std::string(kHostHelpers) +
                          "int main(int, char** words) { loop<<<" + std::to_string(blocks) +
                          ", nullptr, nullptr>>>(device, atoi(words[1])); show(1); }");
    output("tilehost-c++ -O2 loop.cpp -o loop");
  }

  void expect_limit(int count, const std::string& result) const {
    EXPECT_EQ(output("TILEHOST_CHECK=0 ./loop " + std::to_string(count)), result);
    const Outcome outcome = shell("TILEHOST_CHECK=0 ./loop " + std::to_string(count + 1));
    EXPECT_EQ(outcome.status, 66);
    EXPECT_THAT(outcome.err, testing::ContainsRegex("^loop.cpp:3: error: scalar code writes .*out-of-bounds"));
  }
};

TEST_F(ScalarLoops, APointerStopsAtTheEndOfItsAllocation) {
  build("pto/pto-inst.hpp", "for (int i = 0; i < count; ++i) out[i] = i % 7;\n out[0] = out[count - 1];");
  expect_limit(2056, "4\n");  // aclrtMalloc adds 32 bytes.
}

TEST_F(ScalarLoops, ATileStopsAtTheEndOfTheUnifiedBuffer) {
  build("pto/pto-inst.hpp",
        "pto::Tile<pto::TileType::Vec, short, 1, 16> tile; pto::TASSIGN(tile, 196608 - 2000);"
        "for (int i = 0; i < count; ++i) tile.SetValue(i, -i);\n out[0] = tile.GetValue(500) + tile.GetValue(999);");
  expect_limit(1000, "-1499\n");
}

TEST_F(ScalarLoops, ALocalTensorDoesToo) {
  build("kernel_operator.h",
        "AscendC::LocalTensor<float> row(AscendC::TPosition::VECCALC, 196608 - 4000, 1000);"
        "for (int i = 0; i < count; ++i) row.SetValue(i, i * 0.5f);\n out[0] = row.GetValue(500) + row.GetValue(998);");
  expect_limit(1000, "749\n");
}

TEST_F(ScalarLoops, ACoreThatPollsLetsALaterOneRun) {
  build("pto/pto-inst.hpp",
        "while (__atomic_signal_fence(__ATOMIC_SEQ_CST), out[0] != count - 1 - get_block_idx()) {}\n ++out[0];", 4);
  EXPECT_EQ(output("TILEHOST_CHECK=0 TILEHOST_THREADS=1 TILEHOST_TIMEOUT=20 ./loop 4"), "4\n");
}

TEST_F(ScalarLoops, SoDoesOneThatPollsThroughATile) {
  build("pto/pto-inst.hpp", R"(
    pto::Tile<pto::TileType::Vec, int, 1, 8> tile;
    pto::TASSIGN(tile, 0);
    pto::GlobalTensor<int, pto::Shape<1, 1, 1, 1, 8>, pto::Stride<1, 1, 1, 8, 1>> turn(out);
    do pto::TLOAD(tile, turn);
    while (tile.GetValue(0) != count - 1 - get_block_idx());
    ++out[0];)",
        4);
  EXPECT_EQ(output("TILEHOST_CHECK=0 TILEHOST_THREADS=1 TILEHOST_TIMEOUT=20 ./loop 4"), "4\n");
}

}  // namespace
}  // namespace tilehost::driver
