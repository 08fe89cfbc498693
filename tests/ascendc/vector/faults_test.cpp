// What the checker says about vector calls.
#include "ascendc/vector/vector_support.hpp"

namespace tilehost::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

// `call(dst, a, b)` gets three initialized tensors of 4096 floats.
template <typename Call>
std::vector<device::Finding> faults_of(const Call& call) {
  return findings_of([&] {
    const std::vector<float> zeros(4096);
    call(holding(0, zeros), holding(1, zeros), holding(2, zeros));
  });
}

std::vector<std::string> notes_of(const device::Finding& finding) {
  std::vector<std::string> notes;
  for (const device::Note& note : finding.notes) notes.push_back(note.text);
  return notes;
}

TEST(VectorFaults, RepeatCountWraps) {
  const auto findings = faults_of([](auto dst, auto a, auto) {
    Adds(dst, a, 1.0F, 64, 257, {});
    expect_each("one repeat runs", dst, 128, [](int at) { return at < 64; });
  });
  EXPECT_THAT(texts_of(findings),
              ElementsAre("error: Adds is given a repeat count of 257, which wraps to 1 in 8 bits"));
}

TEST(VectorFaults, StrideWraps) {
  const auto findings = faults_of([](auto dst, auto a, auto b) { Add(dst, a, b, 64, 4, {1, 1, 1, 8, 256, 8}); });
  ASSERT_THAT(texts_of(findings), ElementsAre("error: Add is given a src0RepStride of 256, which wraps to 0"));
  EXPECT_THAT(findings[0].fix, HasSubstr("256 elements of f32 are 32 blocks"));
  EXPECT_THAT(notes_of(findings[0]), Contains(::testing::MatchesRegex("src0 +repeat 3 .*R.* 512-519")));
  EXPECT_THAT(texts_of(faults_of([](auto dst, auto a, auto b) {
                Add(dst, a, b, 64, 2, {1, 1, 1, 264, 8, 8});
              })),
              ElementsAre(HasSubstr("dstRepStride of 264, which wraps to 8")));
  EXPECT_THAT(texts_of(faults_of([](auto dst, auto, auto) { Duplicate(dst, 1.0F, 64, 2, 1, 272); })),
              ElementsAre(HasSubstr("dstRepStride of 272, which wraps to 16")));
}

TEST(VectorFaults, AWrapThatChangesNothingIsNotReported) {
  EXPECT_THAT(texts_of(faults_of([](auto dst, auto a, auto b) {
                Add(dst, a, b, 64, 1, {1, 1, 1, 256, 256, 256});
                Add(dst, a, b, 64, 2, {1, 1, 1, 8, 0, 0});
              })),
              ElementsAre());
}

TEST(VectorFaults, StrideThatWrappedInItsFieldOverwrites) {
  const auto findings = faults_of([](auto dst, auto a, auto) {
    UnaryRepeatParams params;
    params.dstRepStride = static_cast<uint8_t>(256);
    Exp(dst, a, 64, 4, params);
  });
  EXPECT_THAT(texts_of(findings), ElementsAre(HasSubstr("warning: all 4 repeats of Exp write the same blocks")));
}

TEST(VectorFaults, RepeatStrideInElements) {
  const auto findings = faults_of([](auto dst, auto a, auto b) { Mul(dst, a, b, 64, 16, {1, 1, 1, 8, 8, 64}); });
  ASSERT_THAT(texts_of(findings), ElementsAre("error: Mul reads 14592 bytes past the end of src1, a VECCALC tensor of "
                                              "16384 bytes, with a repeat stride of 64 blocks"));
  EXPECT_EQ(findings[0].fix, "strides count 32-byte blocks, not elements: 64 elements of f32 are 8 blocks");
  EXPECT_THAT(notes_of(findings[0]), Contains(::testing::MatchesRegex("src1 +repeat 15 .*- +R. 1984-1991")));
  expect_stop([] { faults_of([](auto dst, auto a, auto) {
                     Abs(dst, a, 64, 64, {1, 1, 128, 8});
                   }); },
              "Abs writes bytes .0, 258304. of UB");
}

TEST(VectorFaults, PartialOverlapIsDrawn) {
  const auto findings = faults_of([](auto dst, auto, auto) { Abs(dst, dst[16], 64, 2, {}); });
  ASSERT_THAT(texts_of(findings),
              ElementsAre("error: dst and src of Abs partly overlap in repeat 0, at block 2 of UB"));
  EXPECT_EQ(findings[0].kind, device::FindingKind::kOverlap);
  EXPECT_THAT(
      notes_of(findings[0]),
      ElementsAre(HasSubstr("blocks 0 to 17 of UB, 1 to a column"), "dst     repeat 0   |WWWWWWWW----------| 0-7",
                  "dst     repeat 1   |--------WWWWWWWW--| 8-15", "src     repeat 0   |  RRRRRRRR--------| 2-9",
                  "src     repeat 1   |  --------RRRRRRRR| 10-17"));
}

TEST(VectorFaults, ARepeatReadsWhatAnEarlierOneWrote) {
  const auto read_after_write = ElementsAre(HasSubstr("after repeat 0 has written it"));
  EXPECT_THAT(texts_of(faults_of([](auto dst, auto, auto) { Abs(dst[64], dst, 256); })), read_after_write);
  const BinaryRepeatParams into_first = {1, 1, 1, 0, 0, 8}, into_second = {1, 1, 1, 0, 8, 0};
  EXPECT_THAT(texts_of(faults_of([&](auto dst, auto a, auto) { Add(dst, dst, a, 64, 3, into_first); })),
              read_after_write);
  EXPECT_THAT(texts_of(faults_of([&](auto dst, auto a, auto) { Div(dst, a, dst, 64, 3, into_second); })),
              read_after_write);
  EXPECT_THAT(texts_of(faults_of([&](auto dst, auto a, auto) { Max(dst, a, dst, 64, 3, into_second); })),
              ElementsAre());
  EXPECT_THAT(texts_of(faults_of([](auto dst, auto, auto) {
                Abs(dst, dst[8], 64, 3, {2, 2, 16, 16});
              })),
              ElementsAre());
}

TEST(VectorFaults, BrokenRulesAreNamed) {
  const auto findings = faults_of([](const LocalTensor<float>& dst, auto a, auto b) {
    Abs(dst, a, 64, 1, {0, 1, 8, 8});
    Compare(dst.ReinterpretCast<uint8_t>(), a, b, CMPMODE::LT, 100);
    Cast(dst.ReinterpretCast<int32_t>(), a, RoundMode::CAST_NONE, 64);
    Abs(dst[1], a, 8);
    Gather(dst, a, holding<uint32_t>(3, {0, 1}), 0, 2);
    Abs(dst, a, -1);
  });
  EXPECT_THAT(texts_of(findings),
              ElementsAre(HasSubstr("block stride of 0"), HasSubstr("count of 100 down to 64"),
                          HasSubstr("no Cast from f32 to i32 with CAST_NONE"), HasSubstr("multiple of 32"),
                          HasSubstr("not a multiple of 4"), HasSubstr("a count of -1")));
  expect_stop([] { faults_of([](auto dst, auto a, auto) { Gather(dst, a, holding<uint32_t>(3, {1 << 20}), 0, 1); }); },
              "Gather is given an offset of 1048576 bytes");
  expect_stop([] { faults_of([](auto, auto a, auto) { Cast(in_slot<int8_t>(0, 64), a, RoundMode::CAST_RINT, 64); }); },
              "no Cast from f32 to i8");
}

TEST(VectorFaults, LanesThatAMaskLeavesOutStayUninitialized) {
  const auto findings = findings_of([] {
    const LocalTensor<float> x = in_slot<float>(0, 64), sums = in_slot<float>(1, 8);
    Duplicate(x, 1.0F, 20, 1, 1, 8);
    BlockReduceSum(sums, x, 1, 20, 1, 1, 8);
    EXPECT_EQ(sums.GetValue(2), 4);
    BlockReduceSum(sums, x, 1, 21, 1, 1, 8);
    EXPECT_EQ(sums.GetValue(1), 8);
    sums.GetValue(2);
  });
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].kind, device::FindingKind::kUninitialized);
}

}  // namespace
}  // namespace tilehost::testing
