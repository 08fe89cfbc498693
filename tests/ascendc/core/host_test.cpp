// Tiling data and the platform, as a host sees them.
#include <array>

#include "ascendc/support.hpp"
#include "tiling/tiling_api.h"

namespace tilehost::testing {
namespace {

using namespace platform_ascendc;

BEGIN_TILING_DATA_DEF(Inner)
TILING_DATA_FIELD_DEF_ARR(uint16_t, 3, steps);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(InnerOp, Inner)

BEGIN_TILING_DATA_DEF(Outer)
TILING_DATA_FIELD_DEF(uint16_t, rows);
TILING_DATA_FIELD_DEF(uint32_t, length);
TILING_DATA_FIELD_DEF_STRUCT(Inner, inner);
END_TILING_DATA_DEF;

TEST(TilingData, SavesItsFieldsInOrderAndAligned) {
  Outer tiling;
  const uint16_t steps[] = {7, 8, 9, 10};
  tiling.set_rows(5);
  tiling.set_length(0x20001);
  tiling.inner.set_steps(steps);
  EXPECT_EQ(tiling.get_length(), 0x20001);
  EXPECT_EQ(tiling.inner.get_steps()[2], 9);
  std::array<uint16_t, 8> saved = {};
  ASSERT_EQ(tiling.GetDataSize(), sizeof saved);
  tiling.SaveToBuffer(saved.data(), sizeof saved);
  saved[1] = saved[7] = 0;  // Padding.
  EXPECT_EQ(saved, (std::array<uint16_t, 8>{5, 0, 1, 2, 7, 8, 9, 0}));
  expect_stop([&] { tiling.SaveToBuffer(saved.data(), 15); }, "15 bytes for tiling data of 16");
}

TEST(Platform, DescribesTheChip) {
  PlatformAscendC platform = *PlatformAscendCManager::GetInstance("Ascend910B1");
  const auto size = [&](CoreMemType type) {
    uint64_t bytes = 0;
    platform.GetCoreMemSize(type, bytes);
    return bytes;
  };
  EXPECT_EQ(platform.GetCoreNumAic(), 24);
  EXPECT_EQ(platform.GetCoreNum(), 48);
  EXPECT_EQ(platform.CalcTschNumBlocks(39, 20, 40), 20);
  EXPECT_EQ(platform.CalcTschNumBlocks(39, 0, 40), 39);
  platform.ReserveLocalMemory(ReservedSize::RESERVED_SIZE_32K);
  platform.ReserveLocalMemory(ReservedSize::RESERVED_SIZE_16K);
  EXPECT_EQ(size(CoreMemType::UB), 176 * 1024);
  EXPECT_EQ(size(CoreMemType::L0_C), 128 * 1024);
  expect_stop([&] { size(CoreMemType::HBM); }, "not for L2 or HBM");
  expect_stop([] { PlatformAscendCManager::GetInstance("Ascend310P3"); }, "not for Ascend310P3");
}

TEST(TmpSize, IsEnoughForTheCall) {
  uint32_t most = 1, least = 1;
  AscendC::GetAscendQuantMaxMinTmpSize(AscendC::TensorShape({64}), sizeof(float), most, least);
  EXPECT_LE(least, most);
  run_ascendc([least] {
    using namespace AscendC;
    TPipe pipe;
    TBuf<> in, out, tmp;
    pipe.InitBuffer(in, 256);
    pipe.InitBuffer(out, 64);
    pipe.InitBuffer(tmp, least);
    Duplicate(in.Get<float>(), 3.0F, 64);
    AscendQuant(out.Get<int8_t>(), in.Get<float>(), tmp.Get<uint8_t>(), 2.0F, 1.0F, 64);
    EXPECT_EQ(get(out.Get<int8_t>(), 64), std::vector<int8_t>(64, 7));
  });
}

}  // namespace
}  // namespace tilehost::testing
