#include <set>
#include <thread>

#include "fixture.hpp"
#include "support/simd_targets.hpp"
#include "tilehost/check/geometry/neighbours.hpp"
#include "tilehost/check/race/digest.hpp"
#include "tilehost/check/validity/shadow.hpp"
#include "tilehost/engine/move.hpp"

namespace tilehost::check {
namespace {

std::set<Address> bytes_of(const engine::View& view, const Pattern& pattern) {
  std::set<Address> bytes;
  for (const std::int64_t offset : offsets_of(view)) {
    for (int index = 0; index < pattern.count; ++index) bytes.insert(pattern.first + index * pattern.step + offset);
  }
  return bytes;
}

TEST(Footprint, HoldsExactlyTheBytesOfItsView) {
  Dice dice(1);
  for (int round = 0; round < 2000; ++round) {
    const engine::View view = random_view(dice);
    const Footprint footprint(view);
    std::set<Address> bytes;
    footprint.for_each_row(0, [&](ByteRange row) {
      for (Address at = row.begin; at < row.end; ++at) bytes.insert(at);
    });
    ASSERT_EQ(bytes, bytes_of(view, {&footprint, 0}));
    if (bytes.empty()) continue;
    ASSERT_EQ(footprint.span().begin, *bytes.begin());
    ASSERT_EQ(footprint.span().end, *bytes.rbegin() + 1);
  }
}

TEST(Footprint, OverlapIsExactAndNamesSharedBytes) {
  Dice dice(2);
  int overlaps = 0;
  for (int round = 0; round < 10000; ++round) {
    const engine::View views[] = {random_view(dice), random_view(dice)};
    const Footprint footprints[] = {Footprint(views[0]), Footprint(views[1])};
    const auto place = [&](const Footprint& footprint) {
      return Pattern{&footprint, 4096 + dice.below(64), dice.between(-6, 6) * dice.between(1, 8), dice.between(1, 4)};
    };
    const Pattern one = place(footprints[0]);
    const Pattern other = place(footprints[1]);
    std::set<Address> shared = bytes_of(views[0], one);
    std::erase_if(shared, [others = bytes_of(views[1], other)](Address at) { return !others.contains(at); });
    const auto found = find_overlap(one, other);
    ASSERT_EQ(found.has_value(), !shared.empty()) << round;
    if (!found) continue;
    ++overlaps;
    ASSERT_GT(found->size(), 0);
    for (Address at = found->begin; at < found->end; ++at) ASSERT_TRUE(shared.contains(at)) << round;
  }
  EXPECT_GT(overlaps, 2000);
}

TEST(Footprint, OverlapLeavesOutHoles) {
  Dice dice(7);
  int overlaps = 0;
  for (int round = 0; round < 3000; ++round) {
    std::set<Address> bytes[2];
    std::vector<Footprint> footprints;
    footprints.reserve(2);
    const auto draw = [&](int side) {
      const int size = 1 << dice.below(4);
      Pattern pattern = {&footprints.emplace_back(engine::View::dense(nullptr, engine::DType::kU8, size)),
                         4096 + dice.below(300), size, Pattern::kPeriod * dice.between(1, 3), ~std::uint64_t{0}};
      for (int run = dice.between(1, 3); run > 0; --run)
        pattern.holes &= ~(static_cast<std::uint64_t>(dice.between(1, 7)) << dice.below(62));
      for (int byte = 0; byte < pattern.count * size; ++byte) {
        if ((pattern.holes >> byte / size % 64 & 1) == 0) bytes[side].insert(pattern.first + byte);
      }
      return pattern;
    };
    const Pattern one = draw(0);
    const Pattern other = draw(1);
    std::erase_if(bytes[0], [&](Address at) { return !bytes[1].contains(at); });
    const auto found = find_overlap(one, other);
    ASSERT_EQ(found.has_value(), !bytes[0].empty()) << round;
    if (!found) continue;
    ++overlaps;
    ASSERT_GT(found->size(), 0);
    for (Address at = found->begin; at < found->end; ++at) ASSERT_TRUE(bytes[0].contains(at)) << round;
  }
  EXPECT_GT(overlaps, 300);
}

TEST(Neighbours, IncludeEveryPairThatOverlaps) {
  Dice dice(3);
  constexpr int kPitch = 256;
  const Footprint tile(engine::View(nullptr, engine::DType::kU8, {{4, kPitch}, {16, 1}}));
  const Footprint row(engine::View::dense(nullptr, engine::DType::kU8, 16));
  for (int round = 0; round < 300; ++round) {
    std::vector<Claim> claims;
    for (std::size_t id = 0; id < 40; ++id) {
      const Address first = 65536 + dice.below(8) * 4 * kPitch + dice.below(16) * 16 + (dice.one_in(30) ? 8 : 0);
      const std::int64_t step = std::array{4 * kPitch, -4 * kPitch, 16, 4 * kPitch + 16}[dice.below(round % 4 + 1)];
      claims.push_back(
          {{dice.one_in(4) ? &row : &tile, first, step, dice.between(1, 3)}, dice.below(3), dice.one_in(2), id});
    }
    const std::vector<Claim> all = claims;
    std::set<std::pair<std::size_t, std::size_t>> visited;
    for_each_neighbour(claims, [&](const Claim& a, const Claim& b) { visited.insert(std::minmax(a.id, b.id)); });
    for (const Claim& a : all) {
      for (const Claim& b : all) {
        const bool matters = a.id < b.id && a.owner != b.owner && (a.writes || b.writes);
        ASSERT_TRUE(!matters || !find_overlap(a.pattern, b.pattern) || visited.contains({a.id, b.id})) << round;
      }
    }
  }
}

TEST(Neighbours, AreFewAmongTheColumnStripsOfAMatrix) {
  constexpr int kStrips = 4096;
  const Footprint strip(engine::View(nullptr, engine::DType::kU8, {{64, kStrips * 32}, {32, 1}}));
  std::vector<Claim> claims;
  claims.reserve(kStrips);
  for (int id = 0; id < kStrips; ++id) claims.push_back({{&strip, 65536 + id * 32}, id % 8, true, claims.size()});
  int visits = 0;
  for_each_neighbour(claims, [&](const Claim& /*one*/, const Claim& /*other*/) { ++visits; });
  EXPECT_EQ(visits, 0);
}

TEST(Neighbours, AreFewAmongRowsAtStepsThatWrapAround) {
  constexpr int kRows = 1 << 12;
  constexpr int kStep = 1235;
  const Footprint row(engine::View::dense(nullptr, engine::DType::kU8, 32));
  std::vector<Claim> claims;
  for (int turn = 0, count = 0; turn < kRows; turn += count) {
    const int first = turn * kStep % kRows;
    count = std::min((kRows - 1 - first) / kStep + 1, kRows - turn);
    claims.push_back({{&row, 65536 + 32 * first, 32 * kStep, count}, turn % 7, true, claims.size()});
  }
  claims.push_back({{&row, 65536 + 32 * kStep}, 7, false, claims.size()});
  std::vector<std::pair<std::size_t, std::size_t>> visited;
  for_each_neighbour(claims, [&](const Claim& a, const Claim& b) { visited.emplace_back(std::minmax(a.id, b.id)); });
  EXPECT_THAT(visited, ::testing::ElementsAre(std::pair<std::size_t, std::size_t>(0, claims.size() - 1)));
}

TEST(Digest, DependsOnTheBytesAndNotOnHowTheyAreCut) {
  Dice dice(4);
  std::vector<std::byte> data(1000);
  for (int round = 0; round < 500; ++round) {
    for (std::byte& byte : data) byte = static_cast<std::byte>(dice.below(256));
    const ByteRange where = ByteRange{0, dice.between(2, 1000)}.moved(4096 + dice.below(64));
    const int cut = dice.between(1, where.size() - 1);
    const std::uint64_t whole = digest_of(where, data.data());
    ASSERT_EQ(whole, digest_of({where.begin, where.begin + cut}, data.data()) +
                         digest_of({where.begin + cut, where.end}, data.data() + cut));
    data[cut] ^= std::byte{1};
    ASSERT_NE(whole, digest_of(where, data.data()));
  }
}

TEST(Digest, OfACopyIsThatOfItsResultOnEverySimdTarget) {
  Dice dice(6);
  std::vector<std::uint8_t> from(1 << 16), to(1 << 16);
  test::for_each_simd_target([&] {
    for (int round = 0; round < 200; ++round) {
      for (std::uint8_t& byte : from) byte = dice.below(256);
      const int unit = dice.one_in(2) ? 32 << dice.below(3) : dice.between(1, 99);
      const int rows = dice.between(1, dice.one_in(2) ? 6 : 60);
      const int length = dice.between(1, 4) * unit;
      const engine::View target(&to[dice.below(3) * 4], engine::DType::kU8,
                                {{rows, length + dice.below(5) * 4}, {length, 1}});
      const engine::View origin(from.data(), engine::DType::kU8, {{rows, 1024}, {length, dice.one_in(5) ? 2 : 1}});
      engine::copy(target, origin);
      const Footprint footprint(target);
      ASSERT_EQ(digest_of_copy(target, origin), digest_of({&footprint, address_of(target.base)})) << round;
    }
  });
}

TEST(Shadow, AgreesWithATagForEachByte) {
  Dice dice(5);
  constexpr Address kBase = 4096;
  constexpr int kBytes = 333;
  Shadow shadow({kBase, kBase + kBytes}, true);
  std::vector<Tag> expected(kBytes, kUnwritten);
  const auto roll_tag = [&] { return static_cast<Tag>(dice.one_in(4) ? dice.below(4) : kValid); };
  for (int round = 0; round < 20000; ++round) {
    const int first = dice.one_in(4) ? 0 : dice.below(kBytes);
    const std::span<Tag> part(&expected[first], dice.between(1, kBytes - first));
    const ByteRange range = ByteRange{0, std::ssize(part)}.moved(kBase + first);
    ASSERT_EQ(shadow.is_valid(range), std::count(part.begin(), part.end(), kValid) == range.size()) << round;
    if (const int action = dice.below(12); action == 0) {
      std::replace(part.begin(), part.end(), kValid, Tag{9});
      shadow.spoil(range, 9);
    } else if (action == 1) {
      std::generate(part.begin(), part.end(), roll_tag);
      shadow.write(range, part.data());
    } else if (action < 5) {
      shadow.summarize();
    } else {
      std::fill(part.begin(), part.end(), roll_tag());
      shadow.fill(range, part.front());
    }
    std::vector<Tag> actual(kBytes);
    shadow.read({kBase, kBase + kBytes}, actual.data());
    ASSERT_EQ(actual, expected) << round;
  }
}

TEST(Shadow, FillsRowsAndStartsAnEraWhenItSpoilsAny) {
  constexpr Address kBase = 4096;
  constexpr int kBytes = 700;
  for (const bool is_shared : {false, true}) {
    Dice dice(6);
    Shadow shadow({kBase, kBase + kBytes}, is_shared);
    std::vector<Tag> expected(kBytes, kUnwritten);
    for (int round = 0; round < 10000; ++round) {
      const int stride = dice.one_in(3) ? dice.between(1, 100) : 32 * dice.between(1, 3);
      const int rows = dice.between(1, 5);
      const int length = dice.between(1, stride);
      const int first = dice.below(100);
      const Footprint footprint(engine::View(nullptr, engine::DType::kU8, {{rows, stride}, {length, 1}}));
      const Tag tag = dice.one_in(3) ? 7 : kValid;
      int valid = 0;
      for (int at = 0; at < rows * length; ++at)
        valid += std::exchange(expected[first + at / length * stride + at % length], tag) == kValid;
      ASSERT_EQ(shadow.is_valid(footprint, kBase + first), valid == rows * length) << round;
      const std::uint64_t era = shadow.era();
      shadow.fill(footprint, kBase + first, tag);
      ASSERT_TRUE(tag == kValid || valid == 0 || shadow.era() != era) << round;
      std::vector<Tag> actual(kBytes);
      shadow.read({kBase, kBase + kBytes}, actual.data());
      ASSERT_EQ(actual, expected) << round;
    }
  }
}

TEST(Shadow, RestoresWhatItSaved) {
  constexpr ByteRange kAll = {4096, 4096 + 3000};
  Dice dice(7);
  for (int round = 0; round < 300; ++round) {
    Shadow shadow(kAll, false);
    const auto scribble = [&] {
      for (int left = dice.below(200); left > 0; --left) {
        shadow.fill(ByteRange{0, dice.between(1, 60)}.moved(kAll.begin + dice.below(2900)),
                    dice.one_in(2) ? kValid : dice.between(126, 254));
      }
    };
    scribble();
    const ByteRange range = {kAll.begin + dice.below(1000), kAll.end - dice.below(1000)};
    std::vector<Tag> image;
    std::vector<Tag> before(range.size());
    std::vector<Tag> after(range.size());
    shadow.save(range, image);
    shadow.read(range, before.data());
    scribble();
    ASSERT_EQ(shadow.restore(range, image.data()), image.data() + image.size());
    shadow.read(range, after.data());
    ASSERT_EQ(after, before) << round;
  }
}

TEST(Shadow, ThreadsMayShareItsCells) {
  constexpr Address kBase = 4096;
  constexpr int kPiece = 13;
  constexpr int kPieces = 20000;
  Shadow shadow({kBase, kBase + kPiece * kPieces}, true);
  const auto take_every_other = [&](int first) {
    for (int piece = first; piece < kPieces; piece += 2) {
      const ByteRange range = ByteRange{0, kPiece}.moved(kBase + piece * kPiece);
      shadow.fill(range, kValid);
      std::vector<Tag> tags(kPiece);
      shadow.read(range, tags.data());
      ASSERT_THAT(tags, ::testing::Each(kValid)) << piece;
    }
  };
  std::thread other(take_every_other, 1);
  take_every_other(0);
  other.join();
  EXPECT_TRUE(shadow.is_valid({kBase, kBase + kPiece * kPieces}));
}

}  // namespace
}  // namespace tilehost::check
