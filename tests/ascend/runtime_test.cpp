#include <gmock/gmock.h>

#include <array>
#include <cstring>

#include "acl/acl.h"
#include "securec.h"
#include "support/device_test.hpp"
#include "tilehost/dialects/ascend/cce.hpp"

namespace tilehost::ascend {
namespace {

using device::Arch;
using testing::expect_stop;
using ::testing::HasSubstr;
using testing::launch;

TEST(Acl, BytesMakeTheRoundTripAndFreshMemoryIsZero) {
  const testing::Findings findings;
  void* memory = nullptr;
  ASSERT_EQ(aclrtMalloc(&memory, 8, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
  EXPECT_EQ(aclrtMemset(memory, 8, 'x', 5), ACL_SUCCESS);
  EXPECT_EQ(aclrtMemcpy(memory, 8, "abc", 3, ACL_MEMCPY_HOST_TO_DEVICE), ACL_SUCCESS);
  std::array<char, 8> back = {1, 1, 1, 1, 1, 1, 1, 1};
  EXPECT_EQ(aclrtMemcpy(back.data(), 8, memory, 8, ACL_MEMCPY_DEVICE_TO_HOST), ACL_SUCCESS);
  EXPECT_STREQ(back.data(), "abcxx");
  EXPECT_EQ(aclrtFree(memory), ACL_SUCCESS);
  EXPECT_THAT(findings.errors(), ::testing::IsEmpty());
}

TEST(Acl, ARefusalNamesItsCause) {
  const testing::Findings findings;
  void* memory = nullptr;
  EXPECT_EQ(aclrtMalloc(&memory, std::size_t{1} << 50, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_MEMORY_ALLOCATION);
  EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("cannot spare"));
  std::array<char, 4> host = {};
  EXPECT_EQ(aclrtMemcpy(host.data(), 2, "abc", 3, ACL_MEMCPY_HOST_TO_HOST), ACL_ERROR_INVALID_PARAM);
  EXPECT_EQ(host[0], 0);
  EXPECT_EQ(aclrtFree(host.data()), ACL_ERROR_INVALID_PARAM);
  aclrtStream stream = nullptr;
  ASSERT_EQ(aclrtCreateStream(&stream), ACL_SUCCESS);
  EXPECT_EQ(aclrtDestroyStream(stream), ACL_SUCCESS);
  EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_ERROR_RT_STREAM_CONTEXT);
  EXPECT_EQ(findings.all().size(), 4U);
}

TEST(Acl, AnEventCarriesOneStreamsWorkToTheHost) {
  aclrtStream stream = nullptr;
  aclrtEvent event = nullptr;
  aclrtCreateStream(&stream);
  aclrtCreateEvent(&event);
  const device::Ticket ticket = device::take_turn(stream_id(stream)).ticket;
  aclrtRecordEvent(event, stream);
  EXPECT_FALSE(device::host_clock().covers(ticket));
  aclrtStreamWaitEvent(nullptr, event);
  aclrtSynchronizeStream(nullptr);
  EXPECT_TRUE(device::host_clock().covers(ticket));
  aclrtDestroyEvent(event);
  aclrtDestroyStream(stream);
}

TEST(Acl, HalvesAreBitPatterns) {
  EXPECT_EQ(aclFloatToFloat16(1.5F), 0x3E00);
  EXPECT_EQ(aclFloat16ToFloat(0xC000), -2.0F);
}

TEST(SecureC, NeverWritesPastTheRoomGiven) {
  std::array<char, 4> text = {};
  EXPECT_EQ(strncpy_s(text.data(), 4, "abcdef", 3), EOK);
  EXPECT_STREQ(text.data(), "abc");
  EXPECT_NE(strncpy_s(text.data(), 4, "abcdef", 4), EOK);
  EXPECT_NE(memcpy_s(text.data(), 4, "abcdef", 5), EOK);
}

TEST(Builtins, TheBlockVariablesFollowTheRunningCore) {
  launch(Arch::kA2A3, device::kMixedBlock, 50, [] {
    dcci(nullptr, ENTIRE_DATA_CACHE);  // Lets other cores run.
    EXPECT_EQ(block_idx, get_block_idx());
    EXPECT_EQ(block_num, 50);
    EXPECT_LT(get_subblockid(), get_subblockdim());
  });
}

TEST(Builtins, ACubeWaitInMode2NeedsBothVectorCores) {
  const auto kernel = [](int senders) {
    launch(Arch::kA2A3, device::kMixedBlock, 2, [senders] {
      if (get_subblockdim() == 1) return wait_flag_dev(5);
      if (get_subblockid() < senders) ffts_cross_core_sync(PIPE_MTE3, 0x521);
    });
  };
  kernel(2);
  expect_stop([&] { kernel(1); }, "waits for cross-core flag 5");
}

TEST(Builtins, IntraBlockFlagsReachTheSecondVectorCoreAt16) {
  const auto kernel = [](int answer) {
    launch(Arch::kA5, device::kMixedBlock, 2, [answer] {
      if (get_subblockdim() == 1) {
        set_intra_block(PIPE_FIX, 16 + 3);
        wait_intra_block(PIPE_FIX, answer);
      } else if (get_subblockid() == 1) {
        wait_intra_block(PIPE_V, 3);
        set_intra_block(PIPE_V, 4);
      }
    });
  };
  kernel(16 + 4);
  expect_stop([&] { kernel(4); }, "waits for cross-core flag 4");
}

TEST(Builtins, RefusesAnEventOrPipeOutOfRange) {
  expect_stop([] { launch(Arch::kA2A3, [] { set_flag(PIPE_V, PIPE_S, 8); }); }, "event id 8; the range is 0 to 7");
  expect_stop([] { launch(Arch::kA2A3, [] { wait_flag(PIPE_ALL, PIPE_S, 0); }); }, "PIPE_ALL is not one");
}

}  // namespace
}  // namespace tilehost::ascend
