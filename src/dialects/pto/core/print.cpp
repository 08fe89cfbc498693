#include "tilehost/dialects/pto/core/print.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <string>

#include "tilehost/dialects/ascend/printing.hpp"
#include "tilehost/dialects/pto/core/operands.hpp"

namespace tilehost::pto {
namespace {

using engine::View;

std::string format_element(const std::byte* element, DType type, PrintFormat format) {
  const int width = format == PrintFormat::Width10_Precision6 ? 10 : 8;
  if (numeric::is_packed_pair(type)) return fmt::format("{:#{}x}", std::to_integer<unsigned>(*element), width);
  const int precision = format == PrintFormat::Width8_Precision4 ? 4 : format == PrintFormat::Width8_Precision2 ? 2 : 6;
  return fmt::format("{:>{}}", ascend::format_number(element, type, precision), width);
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
  ascend::read_when_idle("TPRINT", operand, [&](const View& view) {
    append_rows(text, view, 0, view.base, valid_rows, valid_cols, format);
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
