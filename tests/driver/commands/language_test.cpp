// What a kernel file may say, from source to result.
#include "driver/commands/workspace.hpp"

namespace tilehost::driver {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Language : public Workspace {
 protected:
  Language() { write("host.hpp", kHostHelpers); }
};

TEST_F(Language, ALaunchIsAnOrdinaryCall) {
  write("k.cpp", R"(#include "host.hpp"
struct Big { int values[40]; };
namespace { __global__ void put(__gm__ int* out, int value = 7) { *out = value; } }
static __global__ void put(__gm__ int* out, double, __gm__ int* none) { *out = none == nullptr ? 8 : -1; }
extern "C" __global__ __aicore__ void last(__gm__ int* out, Big big) { *out = ++big.values[39]; }
template <int Scale, typename... T> __global__ void sum(__gm__ int* out, T... values) { *out = Scale * (values + ...); }
#define LAUNCH(kernel, ...) kernel<<<1, NULL, nullptr>>>(__VA_ARGS__)
int main() {
  Big big = {};
  big.values[39] = 8;
  int evaluations = 0;
  auto* pointer = last;
  put<<<1>>>(device);
  LAUNCH(put, device + 32, 1.0, 0);
  pointer<<<1>>>(device + 64, big);
  sum<2>
      <<<++evaluations, nullptr, nullptr>>>(device + 96, short{3}, ++evaluations * 0 + 2);
  show(4);
  printf("%d %d\n", big.values[39], evaluations);
})");
  EXPECT_EQ(output("tilehost run k.cpp"), "7 8 9 10\n8 2\n");
}

TEST_F(Language, TheCLibrarysCopiesAreBoundedToo) {
  write("k.cpp", R"(#include <cstring>
#include "acl/acl.h"
__global__ void clear(__gm__ char* out) { memset(out + 1000, 0, 100); }
int main() {
  void* memory;
  aclrtMalloc(&memory, 1024, ACL_MEM_MALLOC_HUGE_FIRST);
  clear<<<1>>>(static_cast<char*>(memory));
})");
  EXPECT_THAT(output("tilehost run --no-check k.cpp 2>&1 || true"),
              StartsWith("k.cpp:3: error: scalar code writes bytes [1000, 1100)"));
}

TEST_F(Language, EachCoreOfAMixedKernelHasItsOwnCodeAndStatics) {
  write("k.cpp", R"(#include "host.hpp"
#ifdef __DAV_CUBE__
inline int base() { return 100; }
inline int slot() { return 0; }
#else
inline int base() { return 200; }
inline int slot() { return 1 + get_subblockid(); }
#endif
int total = 10;
__global__ void count(__gm__ int* out) {
  static int calls;
  out[32 * (3 * block_idx + slot())] = base() + (total += 10) + ++calls;
}
int main() {
  count<<<1>>>(device);
  count<<<2>>>(device);
  show(6);
  printf("%d\n", total);
})");
  EXPECT_EQ(output("tilehost run k.cpp"), "132 232 232 121 221 221\n10\n");
  EXPECT_EQ(output("tilehost run --core cube k.cpp"), "132 0 0 121 0 0\n10\n");
}

TEST_F(Language, MentioningAKindDoesNotMakeAKernelMixed) {
  write("k.cpp", R"(#include "host.hpp"
#ifdef __DAV_CUBE__
#define UNUSED
#endif
__global__ void k(__gm__ int* out) { out[32 * get_subblockid()] = 1; }
int main() { k<<<1>>>(device); show(2); })");
  EXPECT_EQ(output("tilehost-c++ -g3 k.cpp; ./a.out"), "1 0\n");
}

TEST_F(Language, ManyCopiesOfAnImageNeedFewDescriptors) {
  write("k.cpp", R"(#include "host.hpp"
__global__ void count(__gm__ int* out) { static int calls; if (++calls != 1) *out = 1; }
int main() { count<<<24>>>(device); show(1); })");
  EXPECT_EQ(output("tilehost-c++ --core mix k.cpp; ulimit -n 16; ./a.out"), "0\n");
}

TEST_F(Language, IntegersAreOffsetsInTheUnifiedBuffer) {
  write("k.cpp", R"(#include "host.hpp"
__global__ void k(__gm__ int* out) {
  __ubuf__ int* start = 0x0;
  *start = 5;
  *(__ubuf__ int*)64 = 6;
  uint64_t before = 0, after = 0;
  asm volatile("MOV %0, SYS_CNT\n" : "+l"(before));
  asm volatile("MOV %0, PC\n" : "+l"(after));
  out[0] = *reinterpret_cast<__ubuf__ int*>(uint64_t{0});
  out[32] = ((__ubuf__ int*)((__ubuf__ char*)start + 32))[8];
  out[64] = __NPU_ARCH__ + (after != 0);
}
int main() { k<<<1>>>(device); show(3); })");
  EXPECT_EQ(output("tilehost run --arch a5 k.cpp"), "5 6 3511\n");
}

TEST_F(Language, AnyEditorsFileReportsItsOwnLines) {
  write("a b/核 1.cpp",
        "\xEF\xBB\xBF#include \"host.hpp\"\r\n// 中文注释 <<<\r\n#define STORE(p) \\\r\n  *(p) = 1\r\n"
        "__global__ void k(__gm__ int* out) {\r\n  STORE(out + 3000);\r\n}\r\nint main() { k<<<1>>>(device); }\r\n");
  for (const std::string option : {"", "--no-check"}) {
    const Outcome outcome = shell("tilehost run -I . 'a b/核 1.cpp' " + option);
    EXPECT_EQ(outcome.status, 66);
    EXPECT_THAT(outcome.err, testing::ContainsRegex("^a b/核 1.cpp:6: error: .*\\[out-of-bounds\\]"));
  }
}

TEST_F(Language, FindingsKeepTheirLinesPastDroppedCodeAndTailCalls) {
  write("k.cpp", R"(#include "host.hpp"
__global__ void k(__gm__ int* out) {
  out[3000] = 1;
}
[[gnu::noinline]] void overrun() {
  aclrtMemset(device, 20000, 0, 20000);
}
#define TEN(x) x x x x x x x x x x
void long_host_function(volatile int* p) { TEN(TEN(TEN(*p = *p + 1;))) }
int main(int count, char**) { count == 1 ? k<<<1>>>(device) : overrun(); })");
  EXPECT_THAT(shell("tilehost-c++ --rdc -O2 k.cpp; ./a.out").err, StartsWith("k.cpp:3: error:"));
  EXPECT_THAT(shell("./a.out 1").err, StartsWith("k.cpp:6: error:"));
}

TEST_F(Language, CompileErrorsNameTheUsersLineOnce) {
  write("k.cpp", "__global__ void k() {\n#ifdef __DAV_CUBE__\n  missing();\n#endif\n}\nint main() { k<<<1>>>(); }\n");
  const Outcome outcome = shell("tilehost run k.cpp");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("k.cpp:3:3: error: 'missing'"));
  EXPECT_EQ(outcome.err.find("error:"), outcome.err.rfind("error:"));
}

TEST_F(Language, WhatCannotWorkIsNamed) {
  write("asm.cpp", "__global__ void k(long a) {\n asm volatile(\"NEG %0\" : \"+l\"(a));\n}\n");
  EXPECT_THAT(shell("tilehost-c++ -c asm.cpp").err,
              testing::ContainsRegex("asm.cpp:2:.*device assembly is not implemented"));

  write("k.cpp", R"(#include "host.hpp"
int late = getchar();
__global__ void k(__gm__ int* out) { *out = late; }
void plain(int*) {}
int main(int count, char**) {
  if (count == 1) k(device);
  plain<<<1>>>(device);
})");
  EXPECT_THAT(shell("tilehost-c++ k.cpp").err, StartsWith("k.cpp: warning: a kernel uses 'late', whose initializer"));
  EXPECT_THAT(shell("./a.out").err, StartsWith("k.cpp:6: error: kernel 'k' is called from host code without <<<>>>"));
  EXPECT_THAT(shell("./a.out 1").err, StartsWith("k.cpp:7: error: the function launched with <<<>>> is not"));
}

TEST_F(Language, GdbStopsOnAKernelsLine) {
  write("k.cpp", R"(#include "host.hpp"
__global__ void k(__gm__ int* out, int value) {
  static int calls;
  if (block_idx == 3) {
    *out = value + ++calls;
  }
}
int main() { k<<<4>>>(device, 41); })");
  const Outcome outcome =
      shell("tilehost-c++ -g k.cpp; gdb -nx -q -batch -ex 'break k.cpp:5' -ex run -ex 'print value' ./a.out");
  EXPECT_THAT(outcome.out, testing::ContainsRegex("Breakpoint 1.*, k \\(.*\\) at k.cpp:5\n")) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("$1 = 41"));
}

}  // namespace
}  // namespace tilehost::driver
