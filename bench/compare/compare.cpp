// Times the workloads through `tilehost run`, unchecked and checked, beside oneDNN. A machine's clock drifts, so the
// three take turns, and each ratio is the median of ratios within a round.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include "reading.hpp"

namespace {

struct Workload {
  const char* name;
  const char* yardstick;  // A job of onednn_workloads.
  double target;          // Unchecked rate over the yardstick's.
};

constexpr Workload kWorkloads[] = {
    {"gemm_i8", "matmul_i8", 0.8},   {"linear_i8", "matmul_relu_i8", 0.75}, {"gemm_f16", "matmul_f32", 0.95},
    {"softmax_f32", "softmax", 1.0}, {"quantize_f32", "quantize", 0.9},     {"transpose_f16", "transpose", 4.0},
    {"muladd_f16", "quantize", 1.1},
};

constexpr double kAscendCLimit = 1.2;

struct Settings {
  std::string tilehost;
  std::string workloads;
  std::string onednn;
  int rounds = 7;
  std::vector<std::string> only;
};

void compare(const Workload& workload, const Settings& settings) {
  const std::string source = shell_word(fmt::format("{}/{}.cpp", settings.workloads, workload.name));
  const std::string tilehost = shell_word(settings.tilehost);
  std::vector<double> unchecked, checked, slowdowns, yardstick, ratios;
  std::string unit;
  for (int round = 0; round < settings.rounds; ++round) {
    checked.push_back(run(fmt::format("{} run {}", tilehost, source)).rate);
    const Reading reading = run(fmt::format("{} run --no-check {}", tilehost, source));
    unit = reading.unit;
    unchecked.push_back(reading.rate);
    slowdowns.push_back(reading.rate / checked.back());
    if (settings.onednn.empty()) continue;
    yardstick.push_back(run(fmt::format("{} {}", shell_word(settings.onednn), workload.yardstick)).rate);
    ratios.push_back(reading.rate / yardstick.back());
  }
  fmt::print("{:<14} {:<6} {:>9.1f} {:>9.1f} {:>9.2f}x", workload.name, unit, median(unchecked), median(checked),
             median(slowdowns));
  if (!ratios.empty()) {
    fmt::print(" {:>9.1f} {:>6.3f} {:>7.2f}  {}", median(yardstick), median(ratios), workload.target,
               median(ratios) >= workload.target ? "met" : "MISSED");
  }
  fmt::print("\n");
  std::fflush(stdout);
}

// A workload's Ascend C version beside its PTO one.
void compare_dialects(const Workload& workload, const Settings& settings) {
  const std::string stem = fmt::format("{}/{}", settings.workloads, workload.name);
  if (!std::filesystem::exists(stem + ".asc")) return;
  const auto rate = [&](const char* options, const char* extension) {
    return run(fmt::format("{} run {} {}", shell_word(settings.tilehost), options, shell_word(stem + extension))).rate;
  };
  std::vector<double> unchecked, checked, slowdowns;
  for (int round = 0; round < settings.rounds; ++round) {
    checked.push_back(rate("", ".asc"));
    unchecked.push_back(rate("--no-check", ".asc"));
    slowdowns.push_back(rate("--no-check", ".cpp") / unchecked.back());
  }
  fmt::print("{:<21} {:>9.1f} {:>9.1f}  {:.2f}x the time of PTO, at most {}  {}\n", "  in Ascend C", median(unchecked),
             median(checked), median(slowdowns), kAscendCLimit, median(slowdowns) <= kAscendCLimit ? "met" : "MISSED");
  std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  std::vector<std::string> names;
  for (const Workload& workload : kWorkloads) names.emplace_back(workload.name);
  CLI::App app("Times the workloads beside oneDNN");
  app.add_option("--tilehost", settings.tilehost, "The tilehost program")->required()->check(CLI::ExistingFile);
  app.add_option("--workloads", settings.workloads, "Their folder")->required()->check(CLI::ExistingDirectory);
  app.add_option("--onednn", settings.onednn, "The onednn_workloads program")->check(CLI::ExistingFile);
  app.add_option("--rounds", settings.rounds, "Runs of each")->envname("BENCH_ROUNDS")->check(CLI::PositiveNumber);
  app.add_option("names", settings.only, "Time only these")->check(CLI::IsMember(names));
  CLI11_PARSE(app, argc, argv);

  if (settings.onednn.empty()) fmt::print("oneDNN 3.x was not found; set ONEDNN_ROOT to its prefix to compare.\n");
  fmt::print("Medians of {} alternating rounds\n{:<21} {:>9} {:>9} {:>10}", settings.rounds, "workload", "unchecked",
             "checked", "check cost");
  fmt::print("{}\n", settings.onednn.empty() ? "" : "    oneDNN  ratio  target");
  try {
    for (const Workload& workload : kWorkloads) {
      if (!settings.only.empty() && std::ranges::count(settings.only, workload.name) == 0) continue;
      compare(workload, settings);
      compare_dialects(workload, settings);
    }
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}
