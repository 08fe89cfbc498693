// Unchecked, most accesses of a scalar loop are bounded by code in the kernel itself. It must bound them as exactly.
#include "driver/commands/workspace.hpp"

namespace tilehost::driver {
namespace {

class ScalarLoops : public Workspace {
 protected:
  // The kernel takes the buffer and the program's argument.
  void build(const std::string& header, const std::string& body, int blocks = 1, const std::string& flags = "") const {
    write("loop.cpp", "#include <" + header + ">\n__global__ __vector__ void loop(__gm__ int* out, int count) {\n" +
                          body + "\n}\n#include <cstdlib>" + std::string(kHostHelpers) +
                          "int main(int, char** words) { loop<<<" + std::to_string(blocks) +
                          ", nullptr, nullptr>>>(device, atoi(words[1])); show(1); }");
    output("tilehost-c++ -O2 " + flags + " loop.cpp -o loop");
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

TEST_F(ScalarLoops, AGlobalTensorStopsAtTheEndOfItsAllocation) {
  build("kernel_operator.h",
        "AscendC::GlobalTensor<short> row; row.SetGlobalBuffer((__gm__ short*)out);"
        "for (int i = 0; i < count; ++i) row.SetValue(i, i % 7);\n out[0] = row.GetValue(count - 1);");
  expect_limit(4112, "2\n");
}

// Two sites of different widths or uses must never share a pass, however many lie between them.
TEST_F(ScalarLoops, AWideAccessDoesNotPassWhereANarrowOneDid) {
  std::string body = "for (int i = 0; i < count; ++i) { volatile char* bytes = (char*)out + i;";
  for (int site = 0; site < 128; ++site) body += " *bytes = *bytes + 1;";
  build("pto/pto-inst.hpp", body + " *(volatile long*)bytes = 0; }\n out[0] = 5;");
  expect_limit(8224 - 7, "5\n");
}

// The compiler is told that a test leaves most registers alone, so asking for a pass, and other cores' turns, must too.
TEST_F(ScalarLoops, ValuesSurviveEveryAccess) {
  const std::string body = R"(
    typedef float Wide __attribute__((vector_size(32)));
    Wide wide = {1, 2, 3, 4, 5, 6, 7, 8};
    float a = 0, b = 1, c = 2, d = 3, e = 4, f = 5, g = 6;
    long s = get_block_idx(), t = 1, u = 2, v = 3, w = 4, x = 5, y = 6, z = 7;
    for (int i = 0; i < count; ++i) {
      const int one = out[64 + i % 1024] + 1;
      a += one, b += 2 * one, c += 3 * one, d += 4 * one, e += 5 * one, f += 6 * one, g += 7 * one, wide += (float)one;
      s += one, t += s, u += t, v ^= u, w += v % 9973, x ^= w, y += x, z ^= y;
    }
    if (get_block_idx() == 0) out[0] = int(a + b + c + d + e + f + g) + int(wide[0] + wide[7]) + z % 1000;)";
  constexpr int kCount = 40000;
  std::int64_t values[] = {0, 1, 2, 3, 4, 5, 6, 7};
  for (int turn = 0; turn < kCount; ++turn) {
    auto& [s, t, u, v, w, x, y, z] = values;
    s += 1, t += s, u += t, v ^= u, w += v % 9973, x ^= w, y += x, z ^= y;
  }
  const std::string expected = std::to_string(30 * kCount + 30 + values[7] % 1000) + "\n";
  std::vector<std::string> variants = {"", "-O0", "--rdc"};
#ifdef __x86_64__
  // The second turns AVX on with no flag that says so.
  write("avx.h", "#pragma GCC target(\"avx\")\n");
  if (__builtin_cpu_supports("avx")) variants.insert(variants.end(), {"-mavx", "-include avx.h"});
#endif
  for (const std::string& flags : variants) {
    build("pto/pto-inst.hpp", body, 4, flags);
    for (const std::string check : {"0", "1"}) {
      EXPECT_EQ(output("TILEHOST_THREADS=1 TILEHOST_CHECK=" + check + " ./loop 40000"), expected) << flags;
    }
  }
}

TEST_F(ScalarLoops, ACoreThatPollsManyFlagsAfterItsOwnVariableLetsALaterOneRun) {
  build("pto/pto-inst.hpp", R"(
    int local = 0;
    volatile int* volatile own = &local;
    volatile int* flags = out;
    const int mine = count - 1 - get_block_idx();
    while (*own + flags[0] + flags[16] + flags[32] != mine) {}
    ++out[0];)",
        4);
  EXPECT_EQ(output("TILEHOST_CHECK=0 TILEHOST_THREADS=1 TILEHOST_TIMEOUT=20 ./loop 4"), "4\n");
}

TEST_F(ScalarLoops, ACoreThatPollsLetsALaterOneRun) {
  build("pto/pto-inst.hpp",
        "while (__atomic_signal_fence(__ATOMIC_SEQ_CST), out[0] != count - 1 - get_block_idx()) {}\n ++out[0];", 4);
  EXPECT_EQ(output("TILEHOST_CHECK=0 TILEHOST_THREADS=1 TILEHOST_TIMEOUT=20 ./loop 4"), "4\n");
}

TEST_F(ScalarLoops, SoDoesOneThatPollsAGlobalTensor) {
  build("kernel_operator.h", R"(
    AscendC::GlobalTensor<int> turn;
    turn.SetGlobalBuffer(out);
    const int mine = count - 1 - AscendC::GetBlockIdx();
    while (turn.GetValue(0) != mine) {}
    turn.SetValue(0, mine + 1);)",
        4);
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
