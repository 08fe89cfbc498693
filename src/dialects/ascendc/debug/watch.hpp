// Trapping accesses to a range of the unified buffer.
#pragma once

#include <cstdint>

namespace AscendC {

// Addresses count 32-byte blocks. The range leaves out `startAddr` and includes `endAddr`.
struct CheckLocalMemoryIAParam {
  uint8_t enableBit = 0;
  uint32_t startAddr = 0;
  uint32_t endAddr = 0;
  bool isScalarRead = false;
  bool isScalarWrite = false;
  bool isVectorRead = false;
  bool isVectorWrite = false;
  bool isMteRead = false;
  bool isMteWrite = false;
  bool isEnable = false;
  uint32_t reserved = 0;
};

void CheckLocalMemoryIA(const CheckLocalMemoryIAParam& params);

}  // namespace AscendC
