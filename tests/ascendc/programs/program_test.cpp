// Whole Ascend C programs, through the driver and through CMake.
#include "driver/commands/workspace.hpp"

namespace tilehost::driver {
namespace {

using testing::HasSubstr;
using testing::Not;

class AscendC : public Workspace {
 protected:
  void write_program(std::string_view text) const {
    write("k.asc", "#include \"kernel_operator.h\"\n" + std::string(kHostHelpers) + std::string(text));
  }
};

TEST_F(AscendC, KeywordsAndTaskTypesChooseTheCores) {
  write_program(R"(
struct Tiling { int scale; };
__aicore__ inline void mark(GM_ADDR out, int value) {
  AscendC::GlobalTensor<int> slots;
  slots.SetGlobalBuffer((__gm__ int*)out);
  if ASCEND_IS_AIC { slots.SetValue(0, value); }
  if (g_coreType == AscendC::AIV) slots.SetValue(32 + 32 * AscendC::GetBlockIdx(), value);
}
extern "C" __global__ __mix__(1, 2) void both(GM_ADDR out) { mark(out, 1); }
template <int N> __schedmode__(1) __global__ __cube__ void cube(GM_ADDR out) { mark(out, N); }
__vector__ __global__ __aicore__ void vector(GM_ADDR out) { mark(out, 3); }
__global__ __aicore__ void keyed(GM_ADDR out, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(Tiling);
  KERNEL_TASK_TYPE(1, KERNEL_TYPE_AIC_ONLY);
  KERNEL_TASK_TYPE(2, KERNEL_TYPE_MIX_AIC_1_1);
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  GET_TILING_DATA(data, tiling);
  if (TILING_KEY_IS(2)) mark(out, 4 * data.scale);
}
int main() {
  auto* out = (uint8_t*)device;
  both<<<1, nullptr, nullptr>>>(out), show(3);
  cube<2><<<1>>>(out), show(3);
  vector<<<1>>>(out), show(3);
  keyed<<<1>>>(out, out + 256), show(3);
})");
  EXPECT_EQ(output("tilehost run -O0 -DTILING_KEY_VAR=2 k.asc"), "1 1 1\n2 1 1\n2 3 1\n4 4 1\n");
}

TEST_F(AscendC, AutoSyncCoversTensorsAndCanBeTurnedOff) {
  write_program(R"(
__global__ __aicore__ void twice(GM_ADDR data, bool by_pointer) {
  AscendC::GlobalTensor<int> global;
  global.SetGlobalBuffer((__gm__ int*)data);
  AscendC::LocalTensor<int> local(AscendC::TPosition::VECIN, 0, 8);
  AscendC::DataCopy(local, global, 8);
  if (by_pointer) *(__ubuf__ int*)local.GetPhyAddr() = 1;
  local(0) = local(1) + 21 * AscendC::GetTaskRatio();
  AscendC::DataCopy(global, local, 8);
  printf("%.1f ", half(0.5));
}
int main(int argc, char**) { twice<<<1>>>((uint8_t*)device, argc > 1), show(1); })");
  EXPECT_EQ(output("tilehost run k.asc"), "0.5 21\n");
  EXPECT_THAT(shell("tilehost run k.asc -- pointer").err, HasSubstr("[race]"));
  const Outcome off = shell("tilehost run --cce-auto-sync=off k.asc");
  EXPECT_EQ(off.status, 66);
  EXPECT_THAT(off.err, HasSubstr("k.asc:27: error:"));
}

TEST_F(AscendC, AKernelMixesPtoAndAscendC) {
  write_program(R"(
#include <pto/pto-inst.hpp>
template <typename T> struct Max { T factor = 7; };
__global__ __vector__ void mixed(__gm__ int* data) {
  AscendC::GlobalTensor<int> global;
  global.SetGlobalBuffer(data);
  AscendC::TPipe pipe;
  AscendC::TQue<AscendC::TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, 1, 256);
  auto local = queue.AllocTensor<int>();
  pto::Tile<pto::TileType::Vec, int, 1, 64> tile;
  pto::TASSIGN(tile, local.GetPhyAddr());
  pto::TEXPANDS(tile, 6);
  AscendC::PipeBarrier<PIPE_V>();
  Muls<int>(local, local, Max<int>().factor, 64);  // The first is found from its arguments.
  queue.EnQue(local);
  AscendC::DataCopy(global, queue.DeQue<int>(), 64);
  queue.FreeTensor(local);
}
int main() { mixed<<<1>>>(device), show(2); })");
  EXPECT_EQ(output("tilehost run -O0 k.asc"), "42 42\n");
}

TEST_F(AscendC, ScalarBuiltInsNeedNoHeader) {
  const std::string kernel = R"(
__global__ __vector__ void compute(__gm__ int* out, float x, uint64_t bits) {
  const long values[] = {min(3U, 2U), max(-1, 4), (long)(10 * sqrt(x)), (long)(4 * abs(-x)), abs(-(1L << 40)) >> 38,
                         clz(bits), bcnt1(bits), bcnt0(bits), sff1(bits), sff0(bits), sflbits(-8),
                         (long)sbitset1(sbitset0(bits, 2), 0), (long)get_imm(7)};
  for (int at = 0; at < 13; ++at) out[32 * at] = values[at];
  set_atomic_none(), set_padding(0);
})";
  const std::string program =
      kernel + std::string(kHostHelpers) + "int main() { compute<<<1>>>(device, 2.25f, 12), show(13); }";
  for (const char* before : {"", "#include <cmath>\n#include <algorithm>\nusing namespace std;\n"}) {
    write("k.asc", before + program);
    EXPECT_EQ(output("tilehost run k.asc"), "2 4 15 9 4 60 2 62 2 0 60 9 7\n");
  }
}

TEST_F(AscendC, QueueCallsAreFoundFromTheirArgumentsInCxx17) {
  write("k.cce", R"(#include <runtime/rt_ffts.h>
#include <pto/pto-inst.hpp>
using Tile = pto::Tile<pto::TileType::Vec, float, 16, 16>;
using Pipe = pto::TPipe<0, pto::Direction::DIR_C2V, 2048, 2>;
constexpr auto kSplit = pto::TileSplitAxis::TILE_UP_DOWN;
AICORE void take(Pipe& pipe, Tile& tile) { TPOP<Pipe, Tile, kSplit>(pipe, tile), TFREE<Pipe, kSplit>(pipe); }
AICORE void give(Pipe& pipe, pto::TileAcc<float, 32, 16>& sums) {
  TPUSH<Pipe, pto::TileAcc<float, 32, 16>, kSplit>(pipe, sums);
})");
  EXPECT_EQ(shell("tilehost-c++ -std=c++17 -fsyntax-only k.cce").err, "");
}

TEST_F(AscendC, WhatIsNotImplementedSaysSo) {
  write("k.asc", R"(#include "basic_api/kernel_basic_intf.h"
#include "lib/matmul_intf.h"
)");
  EXPECT_THAT(shell("tilehost-c++ -c k.asc").err, HasSubstr("matmul_intf.h is part of Ascend C's high-level"));
  EXPECT_THAT(shell("tilehost-c++ --npu-arch=dav-3510 -c k.asc").err, HasSubstr("implemented for dav-2201"));
  write("k.asc", R"(#include "kernel_operator.h"
using namespace AscendC;
void Sigmoid(const LocalTensor<float>&) {}
void f(LocalTensor<float> x) { Sigmoid(x); Gelu<float, true>(x, x, 8); if (TILING_KEY_IS(1)) {} }
using A = MatmulType<TPosition::GM, CubeFormat::ND, half>;
Matmul<A, A, A> product;
)");
  const std::string errors = shell("tilehost-c++ -c k.asc").err;
  EXPECT_THAT(errors, HasSubstr("Gelu is part of Ascend C's high-level API"));
  EXPECT_THAT(errors, HasSubstr("Matmul is part of Ascend C's high-level API"));
  EXPECT_THAT(errors, HasSubstr("-DTILING_KEY_VAR=NUMBER"));
  EXPECT_THAT(errors, Not(HasSubstr("Sigmoid is part")));
}

TEST_F(AscendC, AnInstalledTreeGivesCMakeTheLanguage) {
  write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.16)
set(CMAKE_ASC_ARCHITECTURES dav-2201)
find_package(ASC REQUIRED)
project(demo LANGUAGES ASC CXX)
add_library(kernels SHARED kernel.asc)
add_executable(demo main.cpp)
target_include_directories(demo PRIVATE $ENV{ASCEND_HOME_PATH}/include)
target_link_libraries(demo PRIVATE kernels tiling_api register)
set_target_properties(demo PROPERTIES LINKER_LANGUAGE ASC)
)");
  write("kernel.asc", R"(#include "utils/debug/asc_assert.h"
__global__ __vector__ void fill(__gm__ int* out) { AscendC::WriteGmByPassDCache(out + 32 * block_idx, 5 + block_idx); }
void launch(int* out) { fill<<<2, 0, nullptr>>>(out); }
)");
  write("main.cpp", std::string(kHostHelpers) + "void launch(int*);\nint main() { launch(device), show(2); }");
  EXPECT_EQ(output("cmake='" TILEHOST_CMAKE "'\n"
                   "$cmake --install '" TILEHOST_BUILD "' --prefix \"$PWD/tree\" >/dev/null\n"
                   "source tree/lib/tilehost/ascend/set_env.sh\n"
                   "$cmake -B build >/dev/null && $cmake --build build >/dev/null && build/demo\n"
                   "grep -q 'tree/bin/tilehost-c++' build/CMakeCache.txt"),
            "5 6\n");
}

TEST_F(AscendC, TheExampleVerifiesItself) {
  EXPECT_THAT(output("tilehost run '" TILEHOST_SOURCE "/examples/ascendc_add_bias.asc'"), HasSubstr(" 0 wrong"));
}

}  // namespace
}  // namespace tilehost::driver
