#include "tilehost/dialects/ascendc/debug/dump.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <string>
#include <vector>

#include "tilehost/dialects/ascend/printing.hpp"
#include "tilehost/dialects/ascendc/core/operands.hpp"

namespace tilehost::ascendc {
namespace {

std::string format_element(const std::byte* first, DType type, std::int64_t index) {
  if (type == DType::kI4x2) {
    const auto pair = numeric::Int4x2(std::to_integer<std::uint8_t>(first[index / 2]));
    return std::to_string(static_cast<int>(pair[static_cast<int>(index % 2)]));
  }
  return ascend::format_number(first + index * numeric::size_of(type), type, 6);
}

std::vector<std::string> read_values(Operand operand, std::uint32_t count) {
  const DType type = operand.view.type;
  operand.view.append({type == DType::kI4x2 ? (count + 1) / 2 : count, numeric::size_of(type)});
  operand.alignment = 1;
  std::vector<std::string> values;
  ascend::read_when_idle("DumpTensor", operand, [&](const engine::View& view) {
    for (std::uint32_t index = 0; index < count; ++index) values.push_back(format_element(view.base, type, index));
  });
  return values;
}

// A dash stands for an element past the end of the values.
std::string nested(const std::vector<std::string>& values, const AscendC::ShapeInfo& shape, int dim,
                   std::size_t& next) {
  if (dim == shape.shapeDim) return next < values.size() ? values[next++] : "-";
  std::vector<std::string> parts(shape.shape[dim]);
  for (std::string& part : parts) part = nested(values, shape, dim + 1, next);
  return fmt::format("[{}]", fmt::join(parts, dim + 1 == shape.shapeDim ? "," : ",\n"));
}

void print_elements(const std::string& heading, const Operand& operand, std::uint32_t count,
                    const AscendC::ShapeInfo* shape) {
  std::size_t next = 0;
  const std::string body =
      nested(read_values(operand, count), shape != nullptr ? *shape : AscendC::ShapeInfo(1, &count), 0, next);
  fmt::print("{}{}\n", heading, body);
}

std::string heading(std::uint32_t label, std::uint64_t address, const Operand& operand, std::uint32_t count) {
  const Core& core = Core::current();
  return fmt::format("DumpTensor: desc={}, addr={:#x}, data_type={}, position={}, dump_size={}, on {}\n", label,
                     address, numeric::name_of(operand.view.type),
                     operand.space == Space::kGlobal ? "GM" : core.chip().buffer(operand.space).name, count,
                     core.describe());
}

}  // namespace

void dump(LocalRef tensor, std::uint32_t label, std::uint32_t count, const AscendC::ShapeInfo* shape) {
  const Core& core = Core::current();
  if (tensor && !runs_on(core, "DumpTensor", owner_of(tensor))) return;
  const Operand operand = operand_of(core, "DumpTensor", tensor, Use::kRead, {});
  print_elements(heading(label, tensor.address(), operand, count), operand, count, shape);
}

void dump(GlobalRef tensor, std::uint32_t label, std::uint32_t count, const AscendC::ShapeInfo* shape) {
  const Operand operand = operand_of(tensor, Use::kRead, {});
  print_elements(heading(label, reinterpret_cast<std::uintptr_t>(tensor.data), operand, count), operand, count, shape);
}

TPosition position_of(const void* address) {
  const auto where = reinterpret_cast<std::uintptr_t>(address);
  if (where >> 32 == 0) {
    device::fail_constraint(fmt::format(
        "asc_dump cannot tell which buffer offset {:#x} is in; call asc_dump_l1buf, asc_dump_cbuf or asc_dump_ubuf",
        where));
  }
  return Core::current().address(Space::kUnified, where) == address ? TPosition::VECCALC : TPosition::GM;
}

void print_tensor(LocalRef tensor, std::uint32_t count) {
  print_elements("", operand_of(Core::current(), "Print", tensor, Use::kRead, {}), count, nullptr);
}

void print_time_stamp(std::uint32_t label) {
  fmt::print("descId is {}, timeStamp is {}, on {}\n", label, get_sys_cnt(), Core::current().describe());
}

}  // namespace tilehost::ascendc
