// EV operations beside oneDNN's reorder of the same data, a memcpy of as many bytes, and a mere read of as many
// floats, all on every core. Each figure is the median of alternating rounds.
#include <EvTensorAbi.h>
#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <oneapi/dnnl/dnnl.hpp>
#include <thread>

#include "tilehost/device/settings.hpp"
#include "tilehost/device/workers.hpp"
#include "tilehost/ev.h"

namespace {

using dnnl::memory;
using Tag = memory::format_tag;
using Type = memory::data_type;
using Task = std::function<void()>;

constexpr int kRounds = 7;
constexpr std::int64_t kChannels = 64;
constexpr std::uint64_t kFloatsAt = 1ULL << 32, kIntegersAt = 2ULL << 32;

// The best of some runs, after the last contender's threads have stopped spinning.
double seconds_of(const Task& task) {
  using Clock = std::chrono::steady_clock;
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  Clock::duration best = Clock::duration::max();
  for (const auto end = Clock::now() + std::chrono::milliseconds(25); Clock::now() < end;) {
    const auto start = Clock::now();
    task();
    best = std::min(best, Clock::now() - start);
  }
  return std::chrono::duration<double>(best).count();
}

std::vector<double> medians_of(const std::vector<Task>& tasks) {
  std::vector<std::vector<double>> times(tasks.size());
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t task = 0; task < tasks.size(); ++task) times[task].push_back(seconds_of(tasks[task]));
  }
  std::vector<double> medians;
  for (std::vector<double>& each : times) {
    std::ranges::sort(each);
    medians.push_back(each[kRounds / 2]);
  }
  return medians;
}

// H, W and C, laid out as `buffer` is.
sima_ev_tensor_desc describe(const memory& buffer, Tag tag) {
  const memory::desc layout = buffer.get_desc();
  const bool real = layout.get_data_type() == Type::f32;
  const std::int64_t side = layout.get_dims()[2];
  sima_ev_tensor_desc desc = {};
  desc.dtype = real ? SIMA_EV_DTYPE_FP32 : SIMA_EV_DTYPE_INT8;
  desc.storage = {real ? kFloatsAt : kIntegersAt, layout.get_size(), 0, 0, 0, 0};
  desc.logical = {3, {}, {}, {side, side, kChannels}, {}};
  if (!real) desc.quant = {SIMA_EV_QUANT_PER_TENSOR_AFFINE, 0, 32, 3, 0, 0, 0, 0};
  if (tag == Tag::nChw16c) {
    desc.physical_kind = SIMA_EV_LAYOUT_TILED;
    desc.physical.tiled = {3, {}, {}, {}, {}, {side, side, 16}, 0, 0};
  } else {
    for (int axis = 0; axis < 3; ++axis) {
      desc.logical.strides_bytes[axis] = layout.get_strides()[axis < 2 ? axis + 2 : 1] * (real ? 4 : 1);
    }
  }
  return desc;
}

// Calls `task(first, count)` for one share of the bytes on each core.
template <typename Share>
void on_all_cores(std::size_t bytes, const Share& task) {
  const int threads = bytes < 1 << 16 ? 1 : tilehost::device::settings().threads;
  const std::size_t share = bytes / threads;
  std::atomic<int> next = 0;
  tilehost::device::share_work(threads, [&] {
    for (int part = next++; part < threads; part = next++) task(part * share, share);
  });
}

void compare(const char* name, sima_ev_op_type op, std::int64_t side, Tag float_tag, Tag integer_tag) {
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(engine);
  const memory floats({{1, kChannels, side, side}, Type::f32, float_tag}, engine);
  const memory integers({{1, kChannels, side, side}, Type::s8, integer_tag}, engine);
  const std::size_t count = integers.get_desc().get_size();
  std::generate_n(static_cast<float*>(floats.get_data_handle()), count,
                  [at = 0]() mutable { return static_cast<float>(at++ % 1001 - 500) / 100; });
  std::memset(integers.get_data_handle(), 7, count);
  const bool quantizes = op != SIMA_EV_OP_DEQUANTIZE;
  const memory& from = quantizes ? floats : integers;
  const memory& to = quantizes ? integers : floats;

  float scale = quantizes ? 32 : 1.0F / 32;
  std::int32_t zero_point = 3;
  const int integer_side = quantizes ? DNNL_ARG_DST : DNNL_ARG_SRC;
  dnnl::primitive_attr attributes;
  attributes.set_scales_mask(DNNL_ARG_SRC, 0);
  attributes.set_zero_points_mask(integer_side, 0);
  const dnnl::reorder reorder(from, to, attributes);
  const std::unordered_map<int, memory> arguments = {
      {DNNL_ARG_SRC, from},
      {DNNL_ARG_DST, to},
      {DNNL_ARG_ATTR_SCALES | DNNL_ARG_SRC, memory({{1}, Type::f32, Tag::a}, engine, &scale)},
      {DNNL_ARG_ATTR_ZERO_POINTS | integer_side, memory({{1}, Type::s32, Tag::a}, engine, &zero_point)}};

  // With zero modes, this is also a dequantize config.
  sima_ev_quantize_config_v1 config = {};
  config.hdr = {SIMA_EV_ABI_VERSION_1, static_cast<std::uint16_t>(op), 0, 1, 1, {}};
  (quantizes ? config.input : config.output) = describe(floats, float_tag);
  (quantizes ? config.output : config.input) = describe(integers, integer_tag);
  const tilehost_ev_region regions[] = {{kFloatsAt, floats.get_data_handle(), 4 * count},
                                        {kIntegersAt, integers.get_data_handle(), count}};

  std::vector<char> source(4 * count, 1), copy(5 * count / 2);
  const auto copy_share = [&](std::size_t first, std::size_t bytes) {
    std::memcpy(&copy[first], &source[first], bytes);
  };
  const auto read_share = [&](std::size_t first, std::size_t bytes) {
    if (std::memchr(&source[first], 0, bytes) != nullptr) std::abort();
  };
  const std::vector<double> seconds = medians_of({
      [&] {
        if (tilehost_ev_run(&config, sizeof config, regions, 2) != 0) throw std::runtime_error(tilehost_ev_error());
      },
      [&] {
        reorder.execute(stream, arguments);
        stream.wait();
      },
      [&] { on_all_cores(copy.size(), copy_share); },
      [&] { on_all_cores(source.size(), read_share); },
  });
  fmt::print("{:<22} {:>9} {:>10.2f} {:>7.1f} {:>9.2f} {:>9.2f} {:>9.2f}\n", name, count, seconds[0] * 1e6,
             5e-9 * static_cast<double>(count) / seconds[0], seconds[1] / seconds[0], seconds[2] / seconds[0],
             seconds[3] / seconds[0]);
}

}  // namespace

int main() {
  fmt::print("{:<22} {:>9} {:>10} {:>7} {:>9} {:>9} {:>9}\n", "operation", "elements", "us", "GB/s", "x oneDNN",
             "x memcpy", "x read");
  for (const std::int64_t side : {1, 56, 256, 640}) {
    compare("quantize", SIMA_EV_OP_QUANTIZE, side, Tag::nhwc, Tag::nhwc);
    compare("dequantize", SIMA_EV_OP_DEQUANTIZE, side, Tag::nhwc, Tag::nhwc);
    compare("quanttess from HWC", SIMA_EV_OP_QUANTTESS, side, Tag::nhwc, Tag::nChw16c);
    compare("quanttess from CHW", SIMA_EV_OP_QUANTTESS, side, Tag::nchw, Tag::nChw16c);
  }
}
