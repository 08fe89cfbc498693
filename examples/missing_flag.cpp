// y = |x|, with a bug: nothing makes the vector pipe wait for the load. The result is right on a CPU all the same.
//
//   tilehost run examples/missing_flag.cpp
#include <pto/pto-inst.hpp>
#include <vector>

#include "acl/acl.h"

__global__ AICORE void Absolute(__gm__ float* input, __gm__ float* output) {
  pto::GlobalTensor<float, pto::Shape<1, 1, 1, 8, 64>, pto::Stride<1, 1, 1, 64, 1>> in(input), out(output);
  pto::Tile<pto::TileType::Vec, float, 8, 64> x, y;
  TASSIGN(x, 0);
  TASSIGN(y, 2048);
  TLOAD(x, in);
#ifdef FIXED
  set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
#endif
  TABS(y, x);
  set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
  wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
  TSTORE(out, y);
}

int main() {
  constexpr size_t kCount = 8 * 64;
  constexpr size_t kBytes = kCount * sizeof(float);
  std::vector<float> values(kCount, -2);
  float* data = nullptr;
  aclrtMalloc(reinterpret_cast<void**>(&data), 2 * kBytes, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(data, kBytes, values.data(), kBytes, ACL_MEMCPY_HOST_TO_DEVICE);
  Absolute<<<1, nullptr, nullptr>>>(data, data + kCount);
  aclrtSynchronizeStream(nullptr);
  aclrtMemcpy(values.data(), kBytes, data + kCount, kBytes, ACL_MEMCPY_DEVICE_TO_HOST);
  aclrtFree(data);
  return values == std::vector<float>(kCount, 2) ? 0 : 1;
}
