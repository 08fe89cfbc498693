// The tensor descriptors of the vendor's test harness.
#pragma once

#include <stdint.h>

#define DEF_NUM_DIMS_IN_IRF 5

namespace tpc_tests {

struct VPEStats {};

struct TensorDesc2 {
  struct {
    uint64_t baseAddr;
  } baseAddrUnion;
  uint32_t paddingValue;
  // The element size's logarithm in bits 0-1, and the dimensions in use in bits 8-12.
  uint32_t configuration;
  struct {
    uint32_t size, stride;
  } dimDescriptors[DEF_NUM_DIMS_IN_IRF];
};

}  // namespace tpc_tests
