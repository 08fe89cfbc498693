// The yardstick: oneDNN doing the job of one workload, on plain row-major operands, timed as the workloads are.
// Prints "name seconds rate unit".
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <map>
#include <oneapi/dnnl/dnnl.hpp>
#include <random>
#include <string>
#include <unordered_map>

namespace {

using dnnl::memory;
using Tag = memory::format_tag;
using Type = memory::data_type;

constexpr memory::dim kSize = 2048;

struct Job {
  dnnl::primitive primitive;
  std::unordered_map<int, memory> arguments;
  double work;
  const char* unit;
};

template <typename T>
void fill(const memory& buffer, int low, int high, double step) {
  std::minstd_rand random(1);
  std::uniform_int_distribution<int> steps(low, high);
  std::generate_n(static_cast<T*>(buffer.get_data_handle()), buffer.get_desc().get_size() / sizeof(T),
                  [&] { return static_cast<T>(steps(random) * step); });
}

memory matrix(const dnnl::engine& engine, memory::dim rows, memory::dim columns, Type type, Tag tag = Tag::ab) {
  memory buffer({{rows, columns}, type, tag}, engine);
  if (type == Type::f32) {
    fill<float>(buffer, -4000, 4000, 0.002);
  } else {
    fill<std::int8_t>(buffer, type == Type::bf16 ? 0 : -128, type == Type::bf16 ? 100 : 127, 1);
  }
  return buffer;
}

memory scales(const dnnl::engine& engine, memory::dim count, double step) {
  memory buffer({{count}, Type::f32, Tag::a}, engine);
  fill<float>(buffer, 1, 7, step);
  return buffer;
}

double bytes_of(const memory& a, const memory& b) {
  return static_cast<double>(a.get_desc().get_size() + b.get_desc().get_size());
}

Job matmul(const dnnl::engine& engine, Type input, Type output) {
  const memory a = matrix(engine, kSize, kSize, input);
  const memory b = matrix(engine, kSize, kSize, input);
  const memory c = matrix(engine, kSize, kSize, output);
  Job job{{}, {{DNNL_ARG_SRC, a}, {DNNL_ARG_WEIGHTS, b}, {DNNL_ARG_DST, c}}, 2.0 * kSize * kSize * kSize, "GOP/s"};
  dnnl::primitive_attr attributes;
  if (input == Type::s8) {
    attributes.set_scales_mask(DNNL_ARG_WEIGHTS, 1 << 1);
    job.arguments[DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS] = scales(engine, kSize, 1.0 / 4096);
  }
  if (output == Type::s8) {
    dnnl::post_ops relu;
    relu.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
    attributes.set_post_ops(relu);
  }
  job.primitive = dnnl::matmul({engine, a.get_desc(), b.get_desc(), c.get_desc(), attributes});
  return job;
}

Job softmax(const dnnl::engine& engine) {
  const memory x = matrix(engine, 4096, 1024, Type::f32);
  const memory y = matrix(engine, 4096, 1024, Type::f32);
  const dnnl::softmax_forward primitive(
      {engine, dnnl::prop_kind::forward_inference, dnnl::algorithm::softmax_accurate, x.get_desc(), y.get_desc(), 1});
  return {primitive, {{DNNL_ARG_SRC, x}, {DNNL_ARG_DST, y}}, bytes_of(x, y), "GB/s"};
}

Job quantize(const dnnl::engine& engine) {
  const memory x = matrix(engine, 16384, 256, Type::f32);
  const memory y = matrix(engine, 16384, 256, Type::s8);
  const memory zero_point({{1}, Type::s32, Tag::a}, engine);
  fill<std::int32_t>(zero_point, 3, 3, 1);
  dnnl::primitive_attr attributes;
  attributes.set_scales_mask(DNNL_ARG_SRC, 0);
  attributes.set_zero_points_mask(DNNL_ARG_DST, 0);
  return {dnnl::reorder(x, y, attributes),
          {{DNNL_ARG_SRC, x},
           {DNNL_ARG_DST, y},
           {DNNL_ARG_ATTR_SCALES | DNNL_ARG_SRC, scales(engine, 1, 8)},
           {DNNL_ARG_ATTR_ZERO_POINTS | DNNL_ARG_DST, zero_point}},
          bytes_of(x, y),
          "GB/s"};
}

// Only bytes move, and bf16 has a tuned path on processors where f16 has none.
Job transpose(const dnnl::engine& engine) {
  const memory x = matrix(engine, kSize, kSize, Type::bf16);
  const memory y = matrix(engine, kSize, kSize, Type::bf16, Tag::ba);
  return {dnnl::reorder(x, y), {{DNNL_ARG_SRC, x}, {DNNL_ARG_DST, y}}, bytes_of(x, y), "GB/s"};
}

// The best of up to 20 runs, stopping once a second has been spent.
double best_seconds(const dnnl::engine& engine, const Job& job) {
  dnnl::stream stream(engine);
  double best = 1e30;
  double spent = 0;
  for (int run = 0; run < 20 && spent < 1.0; ++run) {
    const auto start = std::chrono::steady_clock::now();
    job.primitive.execute(stream, job.arguments);
    stream.wait();
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    best = std::min(best, seconds);
    spent += seconds;
  }
  return best;
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, Job (*)(const dnnl::engine&)> jobs = {
      {"matmul_i8", [](const dnnl::engine& engine) { return matmul(engine, Type::s8, Type::f32); }},
      {"matmul_relu_i8", [](const dnnl::engine& engine) { return matmul(engine, Type::s8, Type::s8); }},
      {"matmul_f32", [](const dnnl::engine& engine) { return matmul(engine, Type::f32, Type::f32); }},
      {"softmax", softmax},
      {"quantize", quantize},
      {"transpose", transpose},
  };
  const auto chosen = argc == 2 ? jobs.find(argv[1]) : jobs.end();
  if (chosen == jobs.end()) {
    std::fputs("usage: onednn_workloads JOB, which is one of:\n", stderr);
    for (const auto& job : jobs) std::fprintf(stderr, "  %s\n", job.first.c_str());
    return 2;
  }
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  const Job job = chosen->second(engine);
  const double seconds = best_seconds(engine, job);
  std::printf("%s %.6f %.2f %s\n", argv[1], seconds, job.work / seconds / 1e9, job.unit);
}
