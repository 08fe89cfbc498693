#include "tilehost/trace/timeline.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "device/fixture.hpp"
#include "driver/commands/workspace.hpp"

namespace tilehost::trace {
namespace {

using namespace device;
using Json = nlohmann::json;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

struct Event {
  std::string phase;
  std::string name;
  std::string track;  // "vector core 1/PIPE_V".
  std::int64_t begin;
  std::int64_t end;
  Json details;
};
using Events = std::vector<Event>;

Events parse(const std::string& text) {
  const Json all = Json::parse(text);
  std::map<int, std::string> names;
  Events events;
  for (const Json& event : all["traceEvents"]) {
    if (event["ph"] == "M") {
      names[event.value("tid", event["pid"].get<int>())] = event["args"]["name"];
      continue;
    }
    const std::int64_t begin = event["ts"];
    events.push_back({event["ph"], event["name"], names.at(event["pid"]) + "/" + names.at(event["tid"]), begin,
                      begin + event.value("dur", 0), event.value("args", Json())});
  }
  return events;
}

Events where(Events events, std::string Event::*field, const std::string& value) {
  std::erase_if(events, [&](const Event& event) { return event.*field != value; });
  return events;
}

bool overlap(const Event& a, const Event& b) { return a.begin < b.end && b.begin < a.end; }

class Timeline : public DeviceTest {
 protected:
  template <typename Kernel>
  Events record(BlockShape shape, int blocks, const Kernel& kernel, std::size_t max_events = kMaxEvents) {
    const auto timeline = make_timeline(scratch_ / "trace.json", max_events);
    set_recorder(timeline.get());
    testing::launch(Arch::kA2A3, shape, blocks, kernel);
    set_recorder(nullptr);
    return parse(driver::read_file(scratch_ / "trace.json"));
  }

 private:
  driver::Scratch scratch_;
};
INSTANTIATE_TEST_SUITE_P(Threads, Timeline, ::testing::Values(1, 3));

constexpr int kTileBytes = 25600;  // 100 units of work on chip.

void work(const char* name, Pipe pipe, int tile, Use use, Interlock interlock = {}) {
  Core& core = Core::current();
  const Space space = core.has(Space::kUnified) ? Space::kUnified : Space::kL1;
  const Operand operands[] = {bytes_at(space, core.address(space, tile * kTileBytes), kTileBytes, use)};
  core.issue({name, pipe, Dataflow::kLanewise, Overlap::kExact, interlock}, operands, [](const Operand*) {});
}

void pipeline(int buffers) {
  Core& core = Core::current();
  for (int step = 0; step < 4; ++step) {
    const auto id = static_cast<std::uint8_t>(step % buffers);
    if (step >= buffers) core.wait_flag({Pipe::kVector, Pipe::kMte2, id});
    work("load", Pipe::kMte2, id, Use::kWrite);
    core.set_flag({Pipe::kMte2, Pipe::kVector, id});
    core.wait_flag({Pipe::kMte2, Pipe::kVector, id});
    work("compute", Pipe::kVector, id, Use::kRead);
    if (step + buffers < 4) core.set_flag({Pipe::kVector, Pipe::kMte2, id});
  }
}

TEST_P(Timeline, LoadsOverlapComputeOnlyWithTwoBuffers) {
  for (const bool checked : {false, true}) {
    settings().check = checked;
    for (const int buffers : {1, 2}) {
      const Events events = record(kVectorBlock, 1, [&] { pipeline(buffers); });
      const Events loads = where(events, &Event::name, "load");
      const Events computes = where(events, &Event::name, "compute");
      ASSERT_EQ(loads.size(), 4);
      ASSERT_EQ(computes.size(), 4);
      EXPECT_EQ(loads[0].track, "vector core 0/PIPE_MTE2");
      EXPECT_EQ(loads[0].end - loads[0].begin, 108);
      for (int step = 0; step < 4; ++step) EXPECT_GE(computes[step].begin, loads[step].end);
      for (int step = 0; step < 3; ++step) EXPECT_EQ(overlap(computes[step], loads[step + 1]), buffers == 2);
      EXPECT_EQ(where(events, &Event::phase, "f").size(), 8 - buffers);
    }
  }
}

TEST_P(Timeline, AWaitIssuedBeforeItsSetEndsAfterIt) {
  const Events events = record(kVectorBlock, 1, [] {
    Core::current().wait_flag({Pipe::kMte2, Pipe::kVector, 3});
    work("compute", Pipe::kVector, 0, Use::kRead);
    work("load", Pipe::kMte2, 0, Use::kWrite);
    Core::current().set_flag({Pipe::kMte2, Pipe::kVector, 3});
  });
  const Event set = where(events, &Event::name, "set 3 for PIPE_V").at(0);
  const Event wait = where(events, &Event::name, "wait 3 from PIPE_MTE2").at(0);
  EXPECT_EQ(wait.begin, set.end);
  EXPECT_EQ(wait.details["stalled"], wait.begin - 1);
  EXPECT_EQ(where(events, &Event::name, "compute").at(0).begin, wait.end);
  EXPECT_EQ(where(events, &Event::phase, "s").at(0).begin, set.begin + 1);
  EXPECT_EQ(where(events, &Event::phase, "f").at(0).begin, wait.begin + 1);
}

TEST_P(Timeline, AnInterlockDelaysOnlyWhatConflicts) {
  for (const int tile : {0, 1}) {
    const Events events = record(kVectorBlock, 1, [&] {
      work("first", Pipe::kMte2, 0, Use::kWrite, kUnitFlag);
      work("second", Pipe::kVector, tile, Use::kRead, kUnitFlag);
    });
    EXPECT_EQ(overlap(events.at(0), events.at(1)), tile == 1);
  }
}

TEST_P(Timeline, ArrowsCrossCores) {
  const Events events = record(kMixedBlock, 4, [] {
    Core& core = Core::current();
    if (core.kind() == CoreKind::kVector) return core.wait_signal(Pipe::kVector, 5);
    work("produce (a remark)", Pipe::kMte2, 0, Use::kWrite);
    core.signal(Pipe::kMte2, {core.block_cores(CoreKind::kCube), core.block_cores(CoreKind::kVector), 5});
  });
  const Events starts = where(events, &Event::phase, "s");
  const Events ends = where(events, &Event::phase, "f");
  ASSERT_EQ(ends.size(), 8);
  EXPECT_EQ(where(events, &Event::name, "produce").size(), 4);
  for (std::size_t at = 0; at < ends.size(); ++at) {
    EXPECT_EQ(starts.at(at).track, "cube core " + std::to_string(at / 2) + "/PIPE_MTE2");
    EXPECT_EQ(ends[at].track, "vector core " + std::to_string(at) + "/PIPE_V");
    EXPECT_GT(ends[at].begin, starts[at].begin);
  }
}

TEST_P(Timeline, AFullOneKeepsTheStartOfEveryCore) {
  const Events events = record(
      kVectorBlock, 2,
      [] {
        for (int step = 0; step < 100; ++step) work("step", Pipe::kVector, 0, Use::kWrite);
      },
      21);
  EXPECT_EQ(where(events, &Event::phase, "X").size(), 21);
  EXPECT_EQ(where(events, &Event::track, "vector core 1/PIPE_V").size(), 10);
  EXPECT_EQ(events.back().name, "the timeline is full, and ends during test");
}

using TraceCommand = driver::Workspace;

TEST_F(TraceCommand, MarksFindingsAtTheirLinesAndIsWholeAfterAStop) {
  write("k.cpp", R"(#include <pto/pto-inst.hpp>
using namespace pto;
__global__ AICORE void kernel(__gm__ float* in, int stray) {
  Tile<TileType::Vec, float, 8, 64> x;
  TASSIGN(x, 0);
  GlobalTensor<float, Shape<1, 1, 1, 8, 64>, Stride<1, 1, 1, 64, 1>> source(in);
  TLOAD(x, source);
  TABS(x, x);
  if (stray) in[1 << 12] = 0;
})" + std::string(driver::kHostHelpers) +
                     "int main(int count, char**) { kernel<<<1>>>((float*)device, count - 1); }");
  EXPECT_EQ(shell("tilehost run --trace t.json k.cpp -- stray").status, 66);
  const Events events = parse(output("cat t.json"));
  const Event abs = where(events, &Event::name, "TABS").at(0);
  const Event race = where(events, &Event::name, "error: race").at(0);
  EXPECT_EQ(abs.details["source"], "k.cpp:8");
  EXPECT_EQ(race.track, abs.track);
  EXPECT_EQ(race.begin, abs.begin);
  EXPECT_EQ(where(events, &Event::name, "error: out-of-bounds").at(0).details["source"], "k.cpp:9");

  std::vector<std::string> names;
  for (const Event& event : parse(output("TILEHOST_TRACE=t.json tilehost run --no-check k.cpp; cat t.json"))) {
    names.push_back(event.name);
  }
  EXPECT_THAT(names, ElementsAre("TLOAD", "TABS", "block 0", "kernel"));

  const driver::Outcome refused = shell("tilehost run --trace missing/t.json k.cpp");
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(refused.err, HasSubstr("cannot write the timeline to missing/t.json"));
}

}  // namespace
}  // namespace tilehost::trace
