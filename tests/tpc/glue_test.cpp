#include <gmock/gmock.h>

#include <fstream>
#include <iterator>
#include <string>

#include "support/device_test.hpp"
#include "tpc_test_core_api.h"

namespace {

tpc_tests::TensorDesc2 describe(std::vector<float>& rows) {
  return {
      {reinterpret_cast<uint64_t>(rows.data())}, 0, 0x302, {{64, 1}, {static_cast<uint32_t>(rows.size() / 64), 64}}};
}

TEST(Glue, RunsAnEmbeddedObjectAndPresetsOnlyOutputs) {
  std::ifstream file(ADD_KERNEL_OBJECT, std::ios::binary);
  std::string object(std::istreambuf_iterator<char>(file), {});
  std::vector<float> input(64 * 3, 2);
  std::vector<float> output(64 * 3, -1);
  std::vector descriptors = {describe(input), describe(input), describe(output)};

  tpc_lib_api::TensorAccessPattern patterns[3] = {};
  for (auto& pattern : patterns) {
    pattern.memsetBeforeExecution = 1;
    pattern.memsetValue.fValue = 9;
    pattern.mapping[1] = {1, 1, 0, 0, false};
  }
  tpc_lib_api::HabanaKernelParams params = {};
  params.inputTensorNr = 2;
  params.outputTensorNr = 1;
  tpc_lib_api::HabanaKernelInstantiation glue = {};
  glue.indexSpaceRank = 2;
  glue.indexSpaceGeometry[0] = 1;
  glue.indexSpaceGeometry[1] = 2;
  glue.inputTensorAccessPattern = patterns;
  glue.outputTensorAccessPattern = patterns + 2;
  glue.kernel.kernelElf = object.data();
  glue.kernel.elfSize = object.size();

  const tilehost::testing::Findings findings;
  tpc_tests::VPEStats stats;
  tpc_tests::RunSimulation(params, glue, descriptors, stats);
  EXPECT_EQ(output[127], 4);
  EXPECT_EQ(output[128], 9);
  EXPECT_THAT(findings.errors(), testing::IsEmpty());

  glue.kernel.elfSize /= 4;
  EXPECT_THROW(tpc_tests::RunSimulation(params, glue, descriptors, stats), std::invalid_argument);
}

}  // namespace
