// The yardstick: oneDNN on the same memory.
#include <oneapi/dnnl/dnnl.hpp>
#include <unordered_map>

#include "problem.hpp"

std::optional<double> onednn_seconds(const Problem& problem) {
  using dnnl::memory;
  using Type = memory::data_type;
  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  const auto matrix = [&](void* data, Type type, memory::dim rows, memory::dim columns) {
    return memory({{rows, columns}, type, memory::format_tag::ab}, engine, data);
  };
  const Type type = problem.kind == Kind::kInt8 ? Type::s8 : problem.kind == Kind::kFloat ? Type::f32 : Type::bf16;
  const memory a = matrix(problem.a, type, problem.m, problem.k);
  const memory b = matrix(problem.b, type, problem.k, problem.n);
  const memory c = matrix(problem.c, type, problem.m, problem.n);
  std::unordered_map<int, memory> arguments = {{DNNL_ARG_SRC, a}, {DNNL_ARG_WEIGHTS, b}, {DNNL_ARG_DST, c}};
  dnnl::primitive_attr attributes;
  memory::desc bias;
  if (problem.kind == Kind::kInt8) {
    attributes.set_scales_mask(DNNL_ARG_WEIGHTS, 1 << 1);
    arguments[DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS] =
        memory({{problem.n}, Type::f32, memory::format_tag::a}, engine, problem.scales);
    bias = (arguments[DNNL_ARG_BIAS] = matrix(problem.offsets, Type::f32, 1, problem.n)).get_desc();
  }
  const dnnl::matmul::primitive_desc plan(engine, a.get_desc(), b.get_desc(), bias, c.get_desc(), attributes,
                                          /*allow_empty=*/true);
  if (!plan) return std::nullopt;
  const dnnl::matmul product(plan);
  dnnl::stream stream(engine);
  return best_seconds([&] {
    product.execute(stream, arguments);
    stream.wait();
  });
}
