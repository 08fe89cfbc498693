// Runs the rows, and lists them from the slowest against its copy. It takes Google Benchmark's options.
#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <map>
#include <random>
#include <utility>
#include <vector>

#include "sweep.hpp"
#include "tilehost/device/core.hpp"
#include "tilehost/device/global_memory.hpp"
#include "tilehost/device/settings.hpp"

namespace sweep {
namespace {

namespace device = tilehost::device;

// A row's time is that of its best batch, which other work on the machine disturbs least.
constexpr int kBatches = 24;
constexpr std::int64_t kBatchBytes = 4 << 20;

std::vector<void*> allocations;

double seconds_per_call(const std::function<void(std::int64_t)>& repeat, std::int64_t calls) {
  const auto start = std::chrono::steady_clock::now();
  repeat(calls);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / static_cast<double>(calls);
}

void* fill(void* memory, std::size_t bytes) {
  static const std::vector<std::uint16_t> words = [] {
    std::vector<std::uint16_t> numbers(1 << 15);
    std::minstd_rand random;
    std::ranges::generate(numbers, [&] { return 0x3c00 + random() % 0x78; });
    return numbers;
  }();
  const std::size_t period = words.size() * sizeof words[0];
  for (std::size_t at = 0; at < bytes; at += period) {
    std::memcpy(static_cast<std::byte*>(memory) + at, words.data(), std::min(period, bytes - at));
  }
  return memory;
}

void fill_buffers() {
  const device::Core& core = device::Core::current();
  for (std::size_t index = 1; index < device::kSpaceCount; ++index) {
    const auto space = static_cast<device::Space>(index);
    const std::uint32_t bytes = core.chip().buffer(space).bytes;
    if (bytes != 0) fill(core.address(space, 0), bytes);
  }
}

class SlowestFirst : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      const std::string& name = run.run_name.function_name;
      Result& result = results_[name.substr(0, name.rfind('/'))];
      Cost& cost = name.ends_with("/large") ? result.large : result.small;
      cost.nanoseconds = run.counters.at("ns").value;
      cost.copies = cost.nanoseconds / run.counters.at("copy_ns").value;
      result.limit = std::max<double>(result.limit, run.counters.at("limit"));
    }
  }

  void Finalize() override {
    std::vector<std::pair<std::string, Result>> rows(results_.begin(), results_.end());
    std::ranges::sort(rows, std::greater(), [](const auto& row) { return row.second.large.copies; });
    fmt::print("{:<36} {:>9} {:>7} {:>9} {:>7} {:>6}\n", "instruction", "small ns", "copies", "large ns", "copies",
               "limit");
    int over = 0;
    for (const auto& [name, result] : rows) {
      const bool limited = result.limit != kNoLimit;
      const bool slow = limited && result.large.copies > result.limit;
      over += slow ? 1 : 0;
      fmt::print("{:<36} {:>9.0f} {:>7.1f} {:>9.0f} {:>7.1f} {:>6}{}\n", name, result.small.nanoseconds,
                 result.small.copies, result.large.nanoseconds, result.large.copies,
                 limited ? fmt::format("{:g}", result.limit) : "-", slow ? "  OVER" : "");
    }
    fmt::print("{} of {} rows are over their limit\n", over, rows.size());
  }

 private:
  struct Cost {
    double nanoseconds = 0;
    double copies = 0;
  };
  struct Result {
    Cost small;
    Cost large;
    double limit = kNoLimit;
  };

  std::map<std::string, Result> results_;
};

}  // namespace

void* Timer::allocate(std::size_t bytes) {
  allocations.push_back(device::allocate(bytes, bytes));
  return fill(allocations.back(), bytes);
}

void Timer::measure(std::int64_t bytes, const std::function<void(std::int64_t)>& repeat) {
  // The copy reads half of the bytes and writes half.
  const std::size_t half = (bytes + 1) / 2;
  void* to = allocate(half);
  const void* from = allocate(half);
  const auto copy = [&](std::int64_t calls) {
    for (; calls > 0; --calls) benchmark::DoNotOptimize(std::memcpy(to, from, half));
  };
  const std::int64_t calls = std::clamp<std::int64_t>(kBatchBytes / bytes, 4, 512);
  double best = 1e30;
  double best_copy = 1e30;
  while (state_.KeepRunning()) {
    const double seconds = seconds_per_call(repeat, calls);
    state_.SetIterationTime(seconds);
    best = std::min(best, seconds);
    best_copy = std::min(best_copy, seconds_per_call(copy, calls));
  }
  state_.counters["ns"] = best * 1e9;
  state_.counters["copy_ns"] = best_copy * 1e9;
}

void Row::add(const std::string& name, device::Arch arch, double limit, const std::function<void(Timer&)>& body) {
  const auto run = [=](benchmark::State& state) {
    Timer timer(state);
    device::run({.name = "sweep", .chip = &device::chip_of(arch), .shape = device::kEitherBlock, .blocks = 1}, [&] {
      fill_buffers();
      body(timer);
    });
    device::synchronize(device::kDefaultStream);
    state.counters["limit"] = limit;
    for (void* allocation : std::exchange(allocations, {})) device::release(allocation);
  };
  benchmark::RegisterBenchmark(name.c_str(), run)->UseManualTime()->Iterations(kBatches);
}

}  // namespace sweep

int main(int argc, char** argv) {
  tilehost::device::settings().check = false;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  sweep::SlowestFirst reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::Shutdown();
}
