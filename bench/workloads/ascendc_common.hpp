// Device-side helpers shared by the Ascend C workloads.
#pragma once

#include "kernel_operator.h"

constexpr int kBlocks = 8;

template <typename T>
__aicore__ inline AscendC::GlobalTensor<T> TensorAt(__gm__ T* data) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(data);
  return tensor;
}

// Later work on one pipe waits for earlier work on another.
template <AscendC::HardEvent Event>
__aicore__ inline void Handoff() {
  AscendC::SetFlag<Event>(EVENT_ID0);
  AscendC::WaitFlag<Event>(EVENT_ID0);
}
