#include "tilehost/dialects/pto/core/print.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <cstring>
#include <string>

#include "tilehost/dialects/pto/core/operands.hpp"
#include "tilehost/engine/convert.hpp"

namespace tilehost::pto {
namespace {

using engine::View;

std::string format_element(const std::byte* element, DType type, PrintFormat format) {
  const int width = format == PrintFormat::Width10_Precision6 ? 10 : 8;
  const int size = numeric::size_of(type);
  if (numeric::is_integer(type) || numeric::is_packed_pair(type)) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, element, size);
    if (numeric::is_packed_pair(type)) return fmt::format("{:#{}x}", bits, width);
    if (numeric::is_unsigned(type)) return fmt::format("{:{}}", bits, width);
    return fmt::format("{:{}}", static_cast<std::int64_t>(bits << (64 - 8 * size)) >> (64 - 8 * size), width);
  }
  float value = 0;
  engine::convert(View::dense(&value, DType::kF32, 1), View::dense(element, type, 1));
  const int precision = format == PrintFormat::Width8_Precision4 ? 4 : format == PrintFormat::Width8_Precision2 ? 2 : 6;
  return fmt::format("{:{}.{}f}", value, width, precision);
}

// One line for each row of the last axis. Bars close the first `valid_rows` rows and `valid_cols` columns.
void append_rows(std::string& text, const View& view, int axis, const std::byte* first, std::int64_t valid_rows,
                 std::int64_t valid_cols, PrintFormat format) {
  for (std::int64_t index = 0; index < view.axes[axis].extent; ++index) {
    const std::byte* next = first + view.axes[axis].offset(index);
    if (axis + 1 < view.rank) {
      if (index == valid_rows) text += "--\n";
      append_rows(text, view, axis + 1, next, valid_rows, valid_cols, format);
    } else {
      text += (index == valid_cols ? " | " : " ") + format_element(next, view.type, format);
    }
  }
  if (axis + 1 == view.rank) text += '\n';
}

void print_operand(std::string text, const Operand& operand, std::int64_t valid_rows, std::int64_t valid_cols,
                   PrintFormat format) {
  Core& core = Core::current();
  core.full_barrier();
  // The scalar pipe runs its work at once.
  core.issue({"TPRINT", Pipe::kScalar, Dataflow::kGather}, std::span(&operand, 1), [&](const Operand* all) {
    append_rows(text, all[0].view, 0, all[0].view.base, valid_rows, valid_cols, format);
  });
  std::fputs(text.c_str(), stdout);
}

}  // namespace

void print_values(TileRef tile, PrintFormat format) {
  const Core& core = Core::current();
  const TileLayout& layout = tile.layout();
  print_operand(fmt::format("{}: {} tile [{}, {}], valid [{}, {}]\n", core.describe(), numeric::name_of(tile.type()),
                            layout.rows, layout.cols, tile.rows(), tile.cols()),
                operand_of(core, tile, Use::kRead, layout.rows, layout.cols), tile.rows(), tile.cols(), format);
}

void print_values(GlobalRef tensor, PrintFormat format) {
  print_operand(fmt::format("{}: {} tensor [{}]\n", Core::current().describe(), numeric::name_of(tensor.type),
                            fmt::join(tensor.shape, ", ")),
                operand_of(tensor, Use::kRead), -1, -1, format);
}

}  // namespace tilehost::pto
