// Tensors, layouts, scalars and printing.
#include <gmock/gmock.h>

#include "ascendc/support.hpp"

namespace tilehost::testing {
namespace {

using namespace AscendC;
using ::testing::ElementsAre;
using ::testing::EndsWith;
using ::testing::HasSubstr;

TEST(LocalTensor, IsAWindowOnItsBuffer) {
  run_ascendc([] {
    const LocalTensor<uint32_t> words(TPosition::VECIN, 256, 16);
    words[8].SetValue(1, 0x3c004321);
    EXPECT_EQ(words[8].GetSize(), 8U);
    EXPECT_EQ(words[8][-3].GetPhyAddr(), 256U + 20);
    EXPECT_EQ(words.GetPosition(), static_cast<int>(TPosition::VECIN));
    EXPECT_EQ(static_cast<float>(words.ReinterpretCast<half>().GetValue(19)), 1.0F);
    const auto nibbles = words[9].ReinterpretCast<int4b_t>();
    EXPECT_EQ(nibbles.GetSize(), 56U);
    nibbles.SetValue(1, int4b_t(-1));
    EXPECT_EQ(static_cast<int>(nibbles[2].GetValue(1)), 4);
    EXPECT_EQ(words(9), 0x3c0043f1U);
  });
}

TEST(GlobalTensor, WarnsOfASizeThatWasNeverGiven) {
  const DeviceArray<float> data(16);
  run_ascendc([&] { EXPECT_EQ(tensor_of(data)[6].GetSize(), 10U); });
  EXPECT_THAT(texts_of(findings_of([&] {
                GlobalTensor<float> tensor;
                tensor.SetGlobalBuffer(data.data());
                EXPECT_EQ(tensor[6].GetSize(), 0U);
              })),
              ElementsAre(HasSubstr("warning: GetSize returns 0")));
}

TEST(Tensors, BadAccessesStopTheRun) {
  expect_stop([] { findings_of([] { LocalTensor<float>().GetValue(0); }); }, "has no memory");
  expect_stop([] { findings_of([] { LocalTensor<float>(TPosition::A1, 0, 8).GetValue(0); }); }, "but A1 is in L1");
  expect_stop([] { findings_of([] { ascendc_assert(GetBlockNum() == 2, "%d blocks\n", GetBlockNum()); }); },
              "assertion 'GetBlockNum.. == 2' failed: 1 blocks");
}

TEST(ListTensorDesc, FindsEachTensorAndItsShape) {
  const DeviceArray<float> first(6), second(20);
  const auto address = [](const auto& array) { return reinterpret_cast<uint64_t>(array.data()); };
  const DeviceArray<uint64_t> list({56, 2, 2, 3, 2 | uint64_t{1} << 32, 4, 5, address(first), address(second)});
  run_ascendc([&] {
    const ListTensorDesc tensors(list.data());
    uint64_t extents[2];
    TensorDesc<float> desc;
    desc.SetShapeAddr(extents);
    tensors.GetDesc(desc, 1);
    EXPECT_EQ(tensors.GetSize(), 2U);
    EXPECT_EQ(tensors.GetDataPtr<float>(0), first.data());
    EXPECT_EQ(desc.GetIndex(), 1U);
    EXPECT_EQ(desc.GetDataPtr(), second.data());
    EXPECT_EQ(desc.GetDataObj().GetSize(), 20U);
  });
}

TEST(Layout, MapsNestedCoordinatesAndSizesTensors) {
  const auto layout = MakeLayout(MakeShape(MakeShape(2, 3), 5), MakeStride(MakeStride(1, 10), 100));
  EXPECT_EQ(layout(MakeCoord(MakeCoord(1, 2), 4)), 421U);
  EXPECT_EQ(Crd2Idx(MakeCoord(5, 4), layout), 421U);
  EXPECT_EQ(layout(29), 421U);
  run_ascendc([] {
    using Fixed = Layout<Shape<Std::Int<4>, Std::Int<8>>, Stride<Std::Int<8>, Std::Int<1>>>;
    LocalMemAllocator<Hardware::UB> allocator;
    EXPECT_EQ((allocator.Alloc<TensorTrait<half, TPosition::VECIN, Fixed>>().GetSize()), 32U);
    EXPECT_EQ(allocator.GetCurAddr(), 64U);
  });
}

TEST(Scalars, CountBitsAndRound) {
  EXPECT_EQ(GetBitCount<0>(0xff), 56);
  EXPECT_EQ(ScalarGetSFFValue<0>(0x17), 3);
  EXPECT_EQ(GetSFFValue<1>(0), -1);
  EXPECT_EQ(CountLeadingZero(0), 64);
  EXPECT_EQ(CountBitsCntSameAsSignBit(-256), 55);
  EXPECT_EQ((Cast<float, int32_t, RoundMode::CAST_ROUND>(-2.5F)), -3);
  EXPECT_EQ((Cast<float, int32_t, RoundMode::CAST_RINT>(-2.5F)), -2);
  EXPECT_EQ((ScalarCast<float, int32_t, RoundMode::CAST_CEIL>(2.1F)), 3);
  EXPECT_EQ((Cast<float, half, RoundMode::CAST_ODD>(1.0001F).bits), 0x3c01);
}

TEST(SystemVariables, NumberEachKindOfCoreApart) {
  run_ascendc(device::kMixedBlock, 3, [] {
    EXPECT_EQ(GetTaskRatio(), ASCEND_IS_AIC ? 1 : 2);
    EXPECT_EQ(GetBlockIdx(), get_block_idx() * GetTaskRatio() + GetSubBlockIdx());
    EXPECT_EQ(GetBlockNum(), 3);
  });
}

TEST(SystemVariables, SetOverflowIsTheSaturationFlag) {
  run_ascendc([] {
    for (const bool saturates : {true, false}) {
      AscendCUtils::SetOverflow(saturates ? 0 : 1);
      EXPECT_EQ(GetSaturationFlag<SaturationMode::FLOAT>(), saturates);
    }
  });
}

template <typename Kernel>
std::string printed_by(const Kernel& kernel) {
  ::testing::internal::CaptureStdout();
  run_ascendc(kernel);
  return ::testing::internal::GetCapturedStdout();
}

TEST(Printing, TakesEachArgumentAtItsOwnWidth) {
  EXPECT_EQ(printed_by([] {
              AscendC::printf("%d %ld %u %x %5.2f %s %*d 100%%\n", int64_t{1} << 40, int8_t{-3}, true, 255U, half(1.5F),
                              "text", 3, 7);
            }),
            "1099511627776 -3 1 ff  1.50 text   7 100%\n");
}

TEST(Printing, FindsTheMemoryOfAPointer) {
  const DeviceArray<int32_t> global(8);
  EXPECT_THAT(printed_by([&] {
                const LocalTensor<int32_t> local(TPosition::VECIN, 64, 8);
                Duplicate(local, 4, 8);
                asc_dump(reinterpret_cast<int32_t*>(device::Core::current().address(device::Space::kUnified, 64)), 1,
                         2);
                WriteGmByPassDCache(global.data(), 6);
                asc_dump(global.data(), 2, 1);
              }),
              AllOf(HasSubstr("position=UB"), HasSubstr("[4,4]"), HasSubstr("position=GM"), EndsWith("[6]\n")));
  expect_stop([] { findings_of([] { asc_dump(reinterpret_cast<int32_t*>(512), 1, 2); }); }, "call asc_dump_l1buf");
}

TEST(Printing, DumpsATensorInItsShape) {
  EXPECT_THAT(printed_by([] {
                const LocalTensor<int16_t> tensor(TPosition::VECIN, 0, 16);
                put(tensor, {1, -2, 3, 4, 5});
                const uint32_t shape[] = {2, 3};
                DumpTensor(tensor, 9, 5, ShapeInfo(2, shape));
              }),
              AllOf(HasSubstr("desc=9"), EndsWith("\n[[1,-2,3],\n[4,5,-]]\n")));
}

}  // namespace
}  // namespace tilehost::testing
