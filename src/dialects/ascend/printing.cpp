#include "tilehost/dialects/ascend/printing.hpp"

#include <fmt/core.h>

#include "tilehost/engine/convert.hpp"

namespace tilehost::ascend {
namespace {

template <typename T>
T value_of(const std::byte* element, numeric::DType type, numeric::DType as) {
  T value = 0;
  engine::convert(engine::View::dense(&value, as, 1), engine::View::dense(element, type, 1));
  return value;
}

}  // namespace

std::string format_number(const std::byte* element, numeric::DType type, int precision) {
  using enum numeric::DType;
  if (is_unsigned(type)) return std::to_string(value_of<std::uint64_t>(element, type, kU64));
  if (is_integer(type)) return std::to_string(value_of<std::int64_t>(element, type, kI64));
  return fmt::format("{:.{}f}", value_of<float>(element, type, kF32), precision);
}

void read_when_idle(const char* name, const device::Operand& operand, engine::Visitor<const engine::View&> read) {
  device::Core& core = device::Core::current();
  core.full_barrier();
  // The scalar pipe runs its work at once.
  core.issue({name, device::Pipe::kScalar, device::Dataflow::kGather}, std::span(&operand, 1),
             [read](const device::Operand* all) { read(all[0].view); });
}

}  // namespace tilehost::ascend
