// Times whole kernels of every dialect, each beside the floor that it measures in its own process. It runs in the
// kernels' folder.
#include <CLI/CLI.hpp>
#include <cstdlib>
#include <fstream>

#include "chart.hpp"
#include "reading.hpp"

namespace {

constexpr double kAim = 3;

struct Kernel {
  const char* dialect;
  const char* name;
  const char* sources;
};

constexpr char kTpc[] =
    "--arch gaudi2 tpc.cpp depthwise.c product.c swish.c quantize_halves.c table_curve.c odd_depth.c";

constexpr Kernel kKernels[] = {
    {"PTO", "attention", "attention.cpp"},
    {"PTO", "convolution", "convolution.cpp"},
    {"PTO", "one_row", "one_row.cpp"},
    {"PTO", "top_k", "top_k.cpp -lhwy_contrib -lhwy"},
    {"PTO", "one_block", "tiles.cpp"},
    {"PTO", "many_blocks", "tiles.cpp"},
    {"PTO", "odd_tiles", "tiles.cpp"},
    {"PTO", "tiny_tiles", "tiles.cpp"},
    {"PTO", "small_launches", "tiles.cpp"},
    {"PTO", "permute_rows", "permute_rows.cpp"},
    {"PTO", "running_sum", "scalar.cpp"},
    {"PTO", "sparse_product", "scalar.cpp"},
    {"PTO", "scatter", "scalar.cpp"},
    {"Ascend C", "rms_norm", "rms_norm.asc"},
    {"Ascend C", "gelu", "gelu.asc"},
    {"Ascend C", "padded_rows", "padded_rows.asc"},
    {"Ascend C", "embedding", "embedding.asc"},
    {"Ascend C", "histogram", "histogram.asc"},
    {"Ascend C", "sparse_tensors", "sparse_tensors.asc"},
    {"TPC-C", "depthwise", kTpc},
    {"TPC-C", "swish", kTpc},
    {"TPC-C", "product", kTpc},
    {"TPC-C", "quantize_halves", kTpc},
    {"TPC-C", "table_curve", kTpc},
    {"TPC-C", "odd_depth", kTpc},
    {"XeTLA", "gelu_layer", "xetla.cpp"},
    {"XeTLA", "tile_softmax", "xetla.cpp"},
    {"XeTLA", "short_vectors", "xetla.cpp"},
    {"XeTLA", "table_lookup", "xetla.cpp"},
    {"XeTLA", "bf16_tiles", "xetla.cpp"},
    {"EV", "image_tiles", "image_tiles.cpp"},
    {"EV", "padded_image", "image_tiles.cpp"},
    {"EV", "channel_tiles", "channel_tiles.cpp"},
    {"Python", "python_blocks", "tiles.py"},
    {"Python", "python_launches", "tiles.py"},
};

struct Settings {
  std::string tilehost;
  std::string python;
  std::string chart;
  int rounds = 3;
  std::vector<std::string> only;
};

bool is_python(const Kernel& kernel) { return std::string_view(kernel.sources).ends_with(".py"); }

ChartRow measure(const Kernel& kernel, const Settings& settings) {
  const std::string command =
      is_python(kernel)
          ? fmt::format("{} {} {}", shell_word(settings.python), kernel.sources, kernel.name)
          : fmt::format("{} run -std=c++20 {} -- {}", shell_word(settings.tilehost), kernel.sources, kernel.name);
  const auto with = [&](int check, int threads, const char* more = "") {
    return run(fmt::format("TILEHOST_CHECK={} TILEHOST_THREADS={} {} {}", check, threads, more, command));
  };
  std::vector<double> seconds, unchecked, checked, avx2, speedups;
  for (int round = 0; round < settings.rounds; ++round) {
    const Reading reading = with(0, 2);
    seconds.push_back(reading.seconds);
    unchecked.push_back(1 / reading.rate);
    speedups.push_back(with(0, 1).seconds / reading.seconds);
    checked.push_back(1 / with(1, 2).rate);
    avx2.push_back(1 / with(0, 2, "TILEHOST_SIMD=avx2").rate);
  }
  fmt::print("{:<9} {:<16} {:>7.2f} {:>10.1f} {:>8.1f} {:>6.1f} {:>12.2f}\n", kernel.dialect, kernel.name,
             median(seconds) * 1e3, median(unchecked), median(checked), median(avx2), median(speedups));
  std::fflush(stdout);
  return {kernel.dialect, kernel.name, median(unchecked), median(checked)};
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  std::vector<std::string> names;
  for (const Kernel& kernel : kKernels) names.emplace_back(kernel.name);
  CLI::App app("Times whole kernels beside their floors");
  app.add_option("--tilehost", settings.tilehost, "The tilehost program")->required()->check(CLI::ExistingFile);
  app.add_option("--python", settings.python, "A Python that has the package")->envname("BENCH_PYTHON");
  app.add_option("--chart", settings.chart, "An SVG file to write");
  app.add_option("--rounds", settings.rounds, "Runs of each")->envname("BENCH_ROUNDS")->check(CLI::PositiveNumber);
  app.add_option("names", settings.only, "Time only these")->check(CLI::IsMember(names));
  CLI11_PARSE(app, argc, argv);

  if (settings.python.empty()) fmt::print("To time Python too, set BENCH_PYTHON to one that has the package.\n");
  fmt::print("Time over floor on two threads; medians of {} rounds\n", settings.rounds);
  fmt::print("{:<26} {:>7} {:>10} {:>8} {:>6} {:>12}\n", "kernel", "ms", "unchecked", "checked", "AVX2",
             "1 thread / 2");
  try {
    std::vector<ChartRow> rows;
    for (const Kernel& kernel : kKernels) {
      if (!settings.only.empty() && std::ranges::count(settings.only, kernel.name) == 0) continue;
      if (!is_python(kernel) || !settings.python.empty()) rows.push_back(measure(kernel, settings));
    }
    if (settings.chart.empty()) return 0;
    if (!(std::ofstream(settings.chart) << draw_chart(rows, kAim) << std::flush)) {
      throw std::runtime_error("cannot write " + settings.chart);
    }
    fmt::print("The chart is {}\n", settings.chart);
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
  }
}
