// What a host may ask about the chip.
#pragma once

#include <cstdint>

enum class NpuArch : uint32_t { DAV_1001 = 1001, DAV_2002 = 2002, DAV_2201 = 2201, DAV_3002 = 3002, DAV_3510 = 3510 };

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
enum class SocVersion {
  ASCEND910,
  ASCEND910B,
  ASCEND310P,
  ASCEND310B,
  ASCEND950,
  ASCEND910_93 = 12,
  RESERVED_VERSION = 99999
};

class PlatformAscendC {
 public:
  SocVersion GetSocVersion() const { return SocVersion::ASCEND910B; }
  NpuArch GetCurNpuArch() const { return NpuArch::DAV_2201; }

  uint32_t GetCoreNumAic() const;
  uint32_t GetCoreNumAiv() const;
  uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
  // Vector cores that belong to no AI core.
  uint32_t GetCoreNumVector() const { return 0; }
  // The blocks that give each slice a vector core. Either count is 0 if the kernel uses no such core.
  uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const;
  uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cube_cores, uint32_t vector_cores) const {
    return CalcTschNumBlocks(slices, cube_cores, vector_cores);
  }

  void GetCoreMemSize(CoreMemType type, uint64_t& bytes) const;
  [[gnu::unavailable("tilehost has no model of the device's speed")]] void GetCoreMemBw(CoreMemType type,
                                                                                        uint64_t& rate) const;
  void ReserveLocalMemory(ReservedSize size) { reserved_ = 8192U << static_cast<int>(size); }

  uint32_t GetLibApiWorkSpaceSize() const;
  uint32_t GetResCubeGroupWorkSpaceSize() const { return kGroupWorkspace; }
  uint32_t GetResGroupBarrierWorkSpaceSize() const { return kGroupWorkspace; }

 private:
  static constexpr uint32_t kGroupWorkspace = 1 << 20;

  uint32_t reserved_ = 0;
};

struct PlatformAscendCManager {
  // A name that is not of a dav-2201 chip stops the run.
  static PlatformAscendC* GetInstance(const char* soc = nullptr);
};

}  // namespace platform_ascendc
