// Registers, memory, barriers and launches, and what the checker says about them.
#include <atomic>
#include <bit>
#include <random>

#include "xetla/support.hpp"

namespace tilehost::testing {
namespace {

using namespace subgroup;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Registers = XetlaTest;
using Barriers = XetlaTest;

template <typename V>
std::vector<double> lanes_of(const V& vector) {
  std::vector<double> lanes(V::length);
  for (int lane = 0; lane < V::length; ++lane) lanes[lane] = vector[lane];
  return lanes;
}

TEST_F(Registers, ViewsNestAndWrite) {
  xetla_vector<int, 8> v(0, 1);
  v.xetla_select<4, 2>(1).xetla_select<2, 2>(0) *= 10;
  EXPECT_THAT(lanes_of(v), ElementsAre(0, 10, 2, 3, 4, 50, 6, 7));
  v.xetla_select<3, 1>(1) = v.xetla_select<3, 1>(0);
  v.xetla_format<int, 2, 4>().xetla_select<2, 1, 1, 1>(0, 3) = -1;
  EXPECT_THAT(lanes_of(v), ElementsAre(0, 0, 10, -1, 4, 50, 6, -1));
  v.xetla_merge(-v, v > 5 && v < 50);
  EXPECT_THAT(lanes_of(v.xetla_format<int, 2, 4>().row(1)), ElementsAre(4, 50, -6, -1));
  EXPECT_EQ(v.xetla_format<std::uint8_t>()[8], 246);
  EXPECT_EQ((xetla_reduce<int, int, 8, reduce_op::sum>(v)), 36);
  expect_stop([&] { v.xetla_select<4, 2>(2); }, "lanes 2 to 8 are selected from a vector of 8");
}

TEST_F(Registers, AnUpdateReadsItsOperandFirst) {
  xetla_vector<int, 4> v(2, 1);
  v *= v[0];
  EXPECT_THAT(lanes_of(v), ElementsAre(4, 6, 8, 10));
  v += v;
  EXPECT_THAT(lanes_of(v), ElementsAre(8, 12, 16, 20));
  v.xetla_select<3, 1>(1) -= v.xetla_select<3, 1>(0);
  EXPECT_THAT(lanes_of(v), ElementsAre(8, 4, 4, 4));
  v *= 0.625;
  EXPECT_THAT(lanes_of(v), ElementsAre(5, 2, 2, 2));
}

TEST_F(Registers, Functions) {
  const xetla_vector<float, 3> v({-2.5F, 4.0F, 300.75F});
  EXPECT_THAT(lanes_of(xetla_cvt<int, float, 3>(v)), ElementsAre(-2, 4, 300));
  EXPECT_THAT(lanes_of(xetla_cvt<bf16, float, 3>(v)), ElementsAre(-2.5, 4, 300));
  EXPECT_THAT(lanes_of(xetla_cvt<std::int8_t, float, 3>(v, 3)), ElementsAre(-8, 12, 127));
  EXPECT_THAT(lanes_of(xetla_sat<std::uint8_t>(v)), ElementsAre(0, 4, 255));
  EXPECT_THAT(lanes_of(xetla_rnde(xetla_abs(v))), ElementsAre(2, 4, 301));
  EXPECT_THAT(lanes_of(xetla_min(xetla_max(v, 0.0F), 5.0F)), ElementsAre(0, 4, 5));
  EXPECT_EQ(xetla_sqrt(4.0F) + xetla_inv(4.0F) + xetla_rsqrt(4.0F), 2.75F);
}

// `lane_of(row, column)` says where an element of a 32 by 6 tile with blocks of 16 by 4 should be.
template <reg_layout kLayout, mem_layout kMemory>
void expect_layout(auto lane_of) {
  using Tile = tile_t<std::int16_t, tile_desc_t<32, 6, 16, 4, kLayout>>;
  const Matrix<std::int16_t, kMemory> from(40, 40, 1, 30000);
  for (const auto& [x, y] :
       {std::pair{2, 4}, {20, 36}, {-6, -2}, {-22, 0}, {-16, kMemory == kByRows ? -1 : 0}, {40, 0}}) {
    const Matrix<std::int16_t, kMemory> to(40, 40);
    Tile tile;
    run_work_group(1, [&, x = x, y = y](int) {
      tile_load(tile, payload<Tile>(from.desc(x, y)));
      tile_store(tile, payload<Tile>(to.desc(x, y)));
    });
    for (int at = 0; at < 32 * 6; ++at) {
      const int row = y + at / 32;
      const int column = x + at % 32;
      const bool inside = row >= 0 && row < 40 && column >= 0 && column < 40;
      ASSERT_EQ(tile.reg[lane_of(at / 32, at % 32)], inside ? from(row, column) : 0) << row << ", " << column;
    }
    expect_elements(
        to, [&, x = x, y = y](int r, int c) { return r >= y && r < y + 6 && c >= x && c < x + 32 ? from(r, c) : 0; });
  }
}

TEST_F(Registers, TilesHaveTheirPublicLayoutAndAreClipped) {
  const auto height = [](int r) { return r < 4 ? 4 : 2; };
  const auto block = [&](int r, int c) { return r / 4 * 128 + c / 16 * 16 * height(r); };
  const auto tiled = [&](int r, int c) { return block(r, c) + r % 4 * 16 + c % 16; };
  expect_layout<reg_layout::tiled, kByRows>(tiled);
  expect_layout<reg_layout::tiled, kByColumns>(tiled);
  expect_layout<reg_layout::transpose_tiled, kByRows>(
      [&](int r, int c) { return block(r, c) + c % 16 * height(r) + r % 4; });
  expect_layout<reg_layout::vnni_tiled, kByRows>(
      [&](int r, int c) { return block(r, c) + r % 4 / 2 * 32 + c % 16 * 2 + r % 2; });
}

// A matrix this large is stored past the caches.
TEST_F(Registers, TilesOfNarrowBlocksCoverALargeMatrix) {
  using Tile = tile_t<std::int16_t, tile_desc_t<32, 32, 16, 16>>;
  const Matrix<std::int16_t> from(1056, 2048, 1, 30000);
  const Matrix<std::int16_t> to(from.rows, from.columns);
  sycl::queue().parallel_for(sycl::nd_range<3>({1, 33, 64}, {1, 3, 4}), [&](sycl::nd_item<3> item) {
    const int x = 32 * static_cast<int>(item.get_global_id(2));
    const int y = 32 * static_cast<int>(item.get_global_id(1));
    Tile tile;
    tile_load(tile, payload<Tile>(from.desc(x, y)));
    tile_store(tile, payload<Tile>(to.desc(x, y)));
  });
  EXPECT_TRUE(std::equal(to.data(), &to(1055, 2047) + 1, from.data()));
}

TEST_F(Registers, GatherAndScatterFollowTheMask) {
  const Matrix<int> memory(1, 8, 1, 99);
  const std::vector<int> before(memory.data(), memory.data() + 8);
  run_work_group(1, [&](int) {
    const xetla_vector<std::uint32_t, 2> offsets({16U, 0U});
    xetla_store_local<int, 2>(offsets, xetla_load_global<int, 2>(memory.data(), offsets));
    EXPECT_THAT(lanes_of(xetla_load_local<int, 2>(offsets, offsets > 0)), ElementsAre(before[4], 0, before[5], 0));
    xetla_store_global<int, 2>(memory.data(), 24, xetla_load_local<int, 2>(0));
  });
  EXPECT_EQ(memory(0, 7), before[1]);
}

TEST_F(Registers, LanesAreBoundedOneByOne) {
  const Matrix<int> near(1, 8, 1, 99);
  const Matrix<int> far(1, 9, 1, 99);
  const std::int64_t distance = reinterpret_cast<char*>(far.data()) - reinterpret_cast<char*>(near.data());
  run_work_group(1, [&](int) {
    for (int turn = 0; turn < 2; ++turn) {
      const xetla_vector<std::int64_t, 4> offsets({28, distance, 32, 0});
      EXPECT_THAT(lanes_of(xetla_load_global<int, 1>(near.data(), offsets, offsets != 32)),
                  ElementsAre(near(0, 7), far(0, 0), 0, near(0, 0)));
      const xetla_vector<int, 4> back({-4, 1 << 30, -16, 0});
      EXPECT_THAT(lanes_of(xetla_load_global<int, 1>(near.data() + 4, back, back <= 0)),
                  ElementsAre(near(0, 3), 0, near(0, 0), near(0, 4)));
    }
  });
}

TEST(Launch, RunsEveryWorkItemOnce) {
  std::vector<std::atomic<int>> visits(4 * 15 * 14);
  sycl::queue().parallel_for(sycl::nd_range<3>({4, 15, 14}, {2, 3, 2}), [&](sycl::nd_item<3> item) {
    const std::size_t local = (item.get_local_id(0) * 3 + item.get_local_id(1)) * 2 + item.get_local_id(2);
    visits[item.get_global_linear_id()] += item.get_local_linear_id() == local ? 1 : 100;
  });
  EXPECT_TRUE(std::all_of(visits.begin(), visits.end(), [](const auto& count) { return count == 1; }));
  EXPECT_THROW(sycl::queue().parallel_for(sycl::nd_range<1>(66, 33), [](auto) {}), sycl::exception);
  EXPECT_THROW(sycl::queue().parallel_for(sycl::nd_range<1>(5, 2), [](auto) {}), sycl::exception);
}

TEST_F(Barriers, AProducerAndAConsumerTakeTurns) {
  std::vector<int> received;
  run_work_group(2, [&](int id) {
    const bool produces = id == 1;
    xetla_nbarrier_t<1, 1> full;
    xetla_nbarrier_t<1, 1> empty;
    full.init_nbarrier(0, produces ? nbarrier_role::producer : nbarrier_role::consumer);
    empty.init_nbarrier(1, produces ? nbarrier_role::consumer : nbarrier_role::producer);
    for (int turn = 0; turn < 3; ++turn) {
      if (produces) {
        xetla_store_local<int, 1>(0, turn + 5);
        full.arrive();
        empty.arrive_wait();
      } else {
        full.arrive_wait();
        received.push_back(xetla_load_local<int, 1>(0)[0]);
        empty.arrive();
      }
    }
  });
  EXPECT_THAT(received, ElementsAre(5, 6, 7));
}

TEST_F(Barriers, NeighbouringBytesDoNotRace) {
  run_work_group(32, [](int id) {
    xetla_store_local<std::uint8_t, 3>(3 * id, id);
    __esimd_barrier();
    EXPECT_EQ((xetla_load_local<std::uint8_t, 96>(0)[95 - 3 * id]), 31 - id);
  });
}

template <typename Kernel>
std::vector<std::string> errors_of(int sub_groups, const Kernel& kernel) {
  const Findings findings;
  run_work_group(sub_groups, kernel);
  return findings.errors();
}

TEST(Checker, NamesRacesOnSharedLocalMemory) {
  for (const int writer : {0, 1}) {
    const auto late_store = [&](int id) {
      xetla_nbarrier_t<2, 2> barrier;
      barrier.init_nbarrier(0);
      barrier.arrive();
      if (id == writer) xetla_store_local<int, 1>(68, 1);
      barrier.wait();
      if (id != writer) xetla_load_local<int, 32>(0);
    };
    EXPECT_THAT(errors_of(2, late_store), ElementsAre(HasSubstr("byte 68 of shared local memory")));
  }
  const auto overwrite_what_two_read = [](int id) {
    if (id < 2) xetla_load_local<int, 1>(0);
    if (id > 0) named_barrier_signal(0, 0, 2, 2);
    if (id > 0) named_barrier_wait(0);
    if (id == 2) xetla_store_local<int, 1>(0, 1);
  };
  EXPECT_THAT(errors_of(3, overwrite_what_two_read), ElementsAre(HasSubstr("which sub-group 0 reads")));
}

// Between two barriers of the whole group, any store to a word that another sub-group touches is a race.
TEST(Checker, FindsJustTheRacesOfScatteredLocalAccesses) {
  constexpr int kSubGroups = 6, kPhases = 3, kSteps = 12, kLanes = 4, kWords = 48;
  struct Step {
    xetla_vector<std::uint32_t, kLanes> offsets;
    xetla_mask<kLanes> mask;
    bool writes;
  };
  int racy = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    Step steps[kPhases][kSubGroups][kSteps];
    bool has_race = false;
    for (auto& phase : steps) {
      unsigned users[kWords] = {};
      bool is_written[kWords] = {};
      const unsigned own = random() % 4;
      for (int id = 0; id < kSubGroups; ++id) {
        for (Step& step : phase[id]) {
          step.writes = random() % 4 == 0;
          for (int lane = 0; lane < kLanes; ++lane) {
            // A quarter of the words are for stores, and a stray access may go anywhere.
            const unsigned usual = step.writes ? 8 * id + own + random() % 2 * 4
                                               : random() % (kWords / 4) * 4 + (own + 1 + random() % 3) % 4;
            const unsigned word = random() % 300 == 0 ? random() % kWords : usual;
            step.offsets[lane] = 4 * word;
            step.mask[lane] = random() % 8;
            if (step.mask[lane] == 0) continue;
            users[word] |= 1U << id;
            is_written[word] |= step.writes;
            has_race |= is_written[word] && !std::has_single_bit(users[word]);
          }
        }
      }
    }
    const auto kernel = [&](int id) {
      for (const auto& phase : steps) {
        for (const Step& step : phase[id]) {
          if (step.writes) xetla_store_local<int, 1>(step.offsets, xetla_vector<int, kLanes>(id), step.mask);
          if (!step.writes) xetla_load_local<int, 1>(step.offsets, step.mask);
        }
        __esimd_barrier();
      }
    };
    ASSERT_EQ(!errors_of(kSubGroups, kernel).empty(), has_race) << "seed " << seed;
    racy += has_race ? 1 : 0;
  }
  EXPECT_THAT(racy, ::testing::AllOf(::testing::Gt(40), ::testing::Lt(160)));
}

TEST(Checker, NamesBarrierFaults) {
  const auto one_leaves = [](int id) {
    if (id != 2) __esimd_barrier();
  };
  expect_stop([&] { run_work_group(4, one_leaves); }, "cannot complete: 3 of 4 producers.*deadlock");
  expect_stop([] { run_work_group(1, [](int) { named_barrier_wait(3); }); },
              "named barrier 3 .* without having arrived");
  EXPECT_THAT(errors_of(2, [](int id) { named_barrier_signal(0, 0, 2 + id, 2); }),
              ElementsAre(HasSubstr("is given 3 producers")));
  const Findings findings;
  sycl::queue().parallel_for(sycl::nd_range<1>(1, 1), [](auto) { named_barrier_signal(0, 0, 1, 1); });
  EXPECT_THAT(findings.errors(), ElementsAre(HasSubstr("has declared 0")));
}

TEST(Checker, NamesBrokenSurfaceAndBlockRules) {
  using Tile = tile_t<bf16, tile_desc_t<16, 2, 16, 2>>;
  const Matrix<bf16> memory(8, 64);
  const std::pair<Desc<bf16>, const char*> cases[] = {
      {{memory.data() + 8, {32, 2, 64}, {0, 0}}, "16 bytes past a multiple of 64"},
      {{memory.data(), {32, 2, 34}, {0, 0}}, "pitch of a 2D surface is 68"},
      {{memory.data(), {33, 2, 64}, {0, 0}}, "width of a 2D surface is 66"},
      {{memory.data(), {64, 2, 32}, {0, 0}}, "at least the width"},
      {{memory.data(), {64, 1 << 25, 64}, {0, 0}}, "the limit is 2^24"},
      {{memory.data(), {64, 2, 64}, {3, 0}}, "starts 6 bytes into its row"},
  };
  for (const auto& broken : cases) {
    EXPECT_THAT(errors_of(1, [&](int) { tile_store(Tile(0), payload<Tile>(broken.first)); }),
                ElementsAre(HasSubstr(broken.second)));
  }
  using Wide = tile_t<bf16, tile_desc_t<64, 2, 64, 2>>;
  EXPECT_THAT(errors_of(1, [&](int) { tile_store(Wide(0), payload<Wide>(memory.desc())); }),
              ElementsAre(HasSubstr("block is 128 bytes wide")));
}

TEST(Checker, StopsAccessesOutOfBounds) {
  const Matrix<int> memory(1, 16);
  expect_stop([&] { run_work_group(1, [&](int) { xetla_load_global<int, 16>(memory.data(), 4); }); },
              "the kernel reads.*out-of-bounds");
  const auto scatter_ever_further = [&](int) {
    for (int first = 0; first < 64; first += 4)
      xetla_store_global<int, 2>(memory.data(), xetla_vector_gen<std::uint32_t, 4>(first, 8), xetla_vector<int, 8>(0));
  };
  expect_stop([&] { run_work_group(1, scatter_ever_further); }, R"(the kernel writes bytes \[60, 68\))");
  const auto gather_from_before = [&](int) {
    for (std::uint64_t back = 0; back < 8; back += 4)
      xetla_load_global<int, 1>(memory.data(), xetla_vector<std::uint64_t, 2>({std::uint64_t{0}, 0 - back}));
  };
  expect_stop([&] { run_work_group(1, gather_from_before); }, "the kernel reads.*out-of-bounds");
  expect_stop([] { run_work_group(1, [](int) { xetla_store_local<int, 2>(128 * 1024 - 4, 0); }); },
              "has declared 131072 bytes");
  expect_stop([&] { sycl::queue().memset(memory.data(), 0, 65); }, "memset writes");
}

}  // namespace
}  // namespace tilehost::testing
