// Long scalar loops reach the checker by short cuts that differ with how a kernel was compiled.
#include "workspace.hpp"

namespace tilehost::driver {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::string_view kProgram = R"(#include <stdlib.h>
#include "helpers.h"
__attribute__((noinline)) __aicore__ int fetch(__gm__ int* from, int at) { return from[at]; }
__global__ __aicore__ void two_callers(__gm__ int* data) {
  if (get_block_idx() == 1) return (void)(data[1500] = 1);
  int sum = 0;
  for (int at = 0; at < 900; ++at) {
    sum += fetch(data, at);
    sum += fetch(data, at + 1000);
  }
  if (sum > 1) data[0] = sum;
}
__global__ __aicore__ void past_the_end(__gm__ int* data) {
  __ubuf__ volatile int* table = (__ubuf__ volatile int*)0;
  for (int at = 0; at < 2040; ++at) table[at] = at;
  int sum = 0;
  for (int at = 0; at < 4000; ++at) sum += table[at] + data[at];
  data[0] = sum;
}
__global__ __aicore__ void many_sums(__gm__ int* data) {
  for (int at = 0; at < 2048; ++at) data[at] = at % 7;
  float a = 0, b = 0, c = 0, d = 0;
  int e = 0, f = 0, g = 0, h = 0, i = 0;
  for (int at = 0; at < 2000; ++at) {
    const int x = data[at];
    a += x, b += 2 * x, c += x * x, d -= x, e += x, f ^= x + at, g += x & 1, h += e % 3, i += x * at;
    data[at + 1] = (x + 1) % 7;
  }
  data[0] = a + b + c + d, data[32] = e, data[64] = f, data[96] = g, data[128] = h, data[160] = i;
}
__global__ __aicore__ void polls(__gm__ volatile int* data) {
  if (get_block_idx() == 1) data[1024] = 1;
  for (int turn = 0; data[turn % 2 * 1024] == 0; ++turn) {}
}
int main(int, char** arguments) {
  switch (atoi(arguments[1])) {
    case 0: two_callers<<<2, nullptr, nullptr>>>(device); break;
    case 1: past_the_end<<<1, nullptr, nullptr>>>(device); break;
    case 2: many_sums<<<1, nullptr, nullptr>>>(device); break;
    default: polls<<<2, nullptr, nullptr>>>(device);
  }
  show(6);
}
)";

std::string expected_sums() {
  int squares = 0;
  int total = 0;
  int mixed = 0;
  int odd = 0;
  int remainders = 0;
  int weighted = 0;
  for (int at = 0; at < 2000; ++at) {
    const int x = at % 7;
    squares += x * x;
    total += x;
    mixed ^= x + at;
    odd += x & 1;
    remainders += total % 3;
    weighted += x * at;
  }
  std::string text = std::to_string(2 * total + squares);
  for (const int sum : {total, mixed, odd, remainders, weighted}) text += " " + std::to_string(sum);
  return text + "\n";
}

class ScalarLoops : public Workspace, public ::testing::WithParamInterface<const char*> {
 protected:
  Outcome run(int kernel) const {
    return shell("TILEHOST_THREADS=1 TILEHOST_TIMEOUT=60 ./k " + std::to_string(kernel));
  }
};

TEST_P(ScalarLoops, AreCheckedAtEveryTurn) {
  write("helpers.h", kHostHelpers);
  write("k.cpp", kProgram);
  ASSERT_EQ(output(std::string("tilehost-c++ k.cpp -o k ") + GetParam()), "");

  const Outcome raced = run(0);
  EXPECT_THAT(raced.err, HasSubstr("in two_callers at k.cpp:9\n"));
  EXPECT_THAT(raced.err, Not(HasSubstr("k.cpp:8")));
  EXPECT_EQ(raced.status, 66);

  const std::string stopped = run(1).err;
  EXPECT_THAT(stopped, HasSubstr("reads bytes [8192, 8196)"));
  EXPECT_THAT(stopped.substr(0, stopped.find("[out-of-bounds]")), HasSubstr("[8160, 8164) of UB"));

  EXPECT_EQ(run(2).out, expected_sums());
  EXPECT_EQ(run(3).out, "0 0 0 0 0 0\n");
}

INSTANTIATE_TEST_SUITE_P(Options, ScalarLoops, ::testing::Values("-O0", "-O2", "-O2 -march=native"));

}  // namespace
}  // namespace tilehost::driver
