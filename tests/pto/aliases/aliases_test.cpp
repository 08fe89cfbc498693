// Each other spelling of an instruction has that instruction's effect.
#include <pto/pto-inst.hpp>

#include "pto/support.hpp"

namespace tilehost::testing {
namespace {

using namespace ::pto;

TEST(Aliases, AProductMayNameItsTypesAndSetItsModeByName) {
  run_pto([] {
    constexpr float kTie = 0x1p-12F;
    auto a = placed<TileLeft<float, 16, 8, 16, 1>>(0);
    auto b = placed<TileRight<float, 8, 16, 1, 16>>(0);
    auto c = placed<TileAcc<float, 16, 16>>(0);
    put(a, std::vector<float>(128, 1 + kTie));
    put(b, std::vector<float>(128, 1));
    SETTF32MODE<true>();
    TMATMUL<decltype(c), decltype(a), decltype(b)>(c, a, b);
    EXPECT_EQ(get(c)[0], 1 + kTie);
    SETHF32MODE<true, RoundMode::CAST_RINT>();
    TMATMUL_ACC<decltype(c), decltype(a), decltype(b)>(c, c, a, b);
    EXPECT_EQ(get(c)[0], 2 + kTie);
    SETHF32MODE<false>();
    TMATMUL(c, a, b);
    EXPECT_EQ(get(c)[0], 1 + kTie);
  });
}

TEST(Aliases, AScatterKeepsItsModesWhenItNamesItsTypes) {
  const DeviceArray<int32_t> memory(std::vector<int32_t>(8, 100));
  run_pto([&] {
    using Line = Tile<TileType::Vec, int32_t, 1, 8>;
    using Table = GlobalTensor<int32_t, Shape<1, 1, 1, 1, 8>, Stride<8, 8, 8, 8, 1>>;
    Table table(memory.data());
    auto values = placed<Line>(0), indices = placed<Line>(32);
    put(values, {1, 2, 3, 4, 5, 6, 7, 8});
    put(indices, {7, 6, 5, 4, 3, 2, 1, 0});
    MSCATTER<Coalesce::Elem, ScatterAtomicOp::Add, Table, Line, Line>(table, values, indices);
    pipe_barrier(PIPE_ALL);
    MGATHER<Coalesce::Elem, Line, Table, Line>(values, table, indices);
    EXPECT_EQ(get(values), (std::vector<int32_t>{101, 102, 103, 104, 105, 106, 107, 108}));
  });
}

TEST(Aliases, SubviewPlacesATile) {
  run_pto([] {
    auto whole = placed<Tile<TileType::Vec, float, 4, 64>>(256);
    Tile<TileType::Vec, float, 4, 64, BLayout::RowMajor, 2, 32> part;
    SUBVIEW(part, whole, 2, 32);
    EXPECT_EQ(part.address(), 256 + (2 * 64 + 32) * 4);
  });
}

TEST(Aliases, ASoftBarrierWithScratchTilesJoinsTheirCores) {
  const DeviceArray<int32_t> workspace(std::vector<int32_t>(64));
  launch(detail::kArch, device::kMixedBlock, 2, [&] {
    GlobalTensor<int32_t, Shape<1, 1, 1, 1, 64>, Stride<1, 1, 1, 64, 1>> counters(workspace.data());
    Tile<TileType::Vec, int32_t, 1, SYNCALL_SOFT_SLOT_INT32> vec;
    Tile<TileType::Mat, int32_t, 1, SYNCALL_SOFT_SLOT_INT32> mat;
    SYNCALL<SyncAllMode::Soft>(counters, vec);
    SYNCALL<SyncAllMode::Soft>(counters, mat);
    SYNCALL<SyncAllMode::Soft>(counters, vec, mat);
  });
  EXPECT_EQ(workspace.download()[0], 4 + 2 + 6);
}

}  // namespace
}  // namespace tilehost::testing
