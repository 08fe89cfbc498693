// CheckLocalMemoryIA.
#include <functional>

#include "ascendc/support.hpp"

namespace tilehost::testing {
namespace {

using namespace AscendC;

// Blocks 9 and 10, which are elements 72 to 87 of `whole`.
constexpr CheckLocalMemoryIAParam kRange = {.enableBit = 2, .startAddr = 8, .endAddr = 10, .isEnable = true};

LocalTensor<float> whole() { return {TPosition::VECCALC, 0, 256}; }

void watch(bool CheckLocalMemoryIAParam::*access) {
  CheckLocalMemoryIAParam params = kRange;
  params.*access = true;
  CheckLocalMemoryIA(params);
}

TEST(CheckLocalMemoryIA, LetsOtherAccessesThrough) {
  run_ascendc([] {
    Duplicate(whole(), 1.0F, 256);
    watch(&CheckLocalMemoryIAParam::isVectorWrite);
    Duplicate(whole(), 2.0F, 72);
    Adds(whole()[88], whole()[72], 3.0F, 16);
    Duplicate(whole()[64], 5.0F, 16, 1, 3, 8);  // Blocks 8 and 11.
    whole().SetValue(72, 6);
    EXPECT_EQ(whole().GetValue(88), 5);
    CheckLocalMemoryIA({.enableBit = 2, .startAddr = 8, .endAddr = 10, .isVectorWrite = true});
    Duplicate(whole(), 7.0F, 256);
    watch(&CheckLocalMemoryIAParam::isVectorWrite);
  });
  run_ascendc([] { Duplicate(whole(), 1.0F, 256); });
}

TEST(CheckLocalMemoryIA, StopsEachKindOfAccess) {
  using Params = CheckLocalMemoryIAParam;
  const DeviceArray<float> global(256);
  const auto stops = [](bool Params::*access, const char* report, const std::function<void()>& action) {
    const auto kernel = [&] {
      put(whole(), std::vector<float>(256));
      watch(access);
      action();
    };
    expect_stop([&] { findings_of(kernel); }, report);
  };
  stops(&Params::isVectorWrite, "Duplicate writes within bytes 288 to 351 of UB", [] { Duplicate(whole(), 0.0F, 73); });
  stops(&Params::isVectorRead, "Abs reads within", [] { Abs(whole(), whole()[80], 8); });
  stops(&Params::isScalarWrite, "scalar code writes within", [] { whole().SetValue(87, 1); });
  stops(&Params::isScalarRead, "scalar code reads within", [] { whole().GetValue(72); });
  stops(&Params::isMteWrite, "DataCopy writes within", [&] { DataCopy(whole(), tensor_of(global), 256); });
  stops(&Params::isMteRead, "DataCopy reads within", [&] { DataCopy(tensor_of(global), whole(), 256); });
  stops(&Params::isMteRead, "enableBit of 0 to 3", [] { CheckLocalMemoryIA({.enableBit = 4}); });
  stops(&Params::isMteRead, "in 32-byte blocks", [] { CheckLocalMemoryIA({.endAddr = 65536}); });
}

}  // namespace
}  // namespace tilehost::testing
