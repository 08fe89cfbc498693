#include "chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace {

constexpr int kWidth = 720;
constexpr int kLeft = 190;
constexpr int kRight = 30;
constexpr int kTop = 56;
constexpr int kRowHeight = 18;

std::string text(double x, int y, const char* anchor, const std::string& words) {
  return fmt::format("<text x='{:.0f}' y='{}' text-anchor='{}'>{}</text>\n", x, y + 4, anchor, words);
}

std::string line(double x1, int y1, double x2, int y2, const char* colour) {
  return fmt::format("<path d='M{:.0f} {}L{:.0f} {}' stroke='{}'/>\n", x1, y1, x2, y2, colour);
}

std::string dot(double x, int y, bool checked) {
  return fmt::format("<circle cx='{:.0f}' cy='{}' {}/>\n", x, y,
                     checked ? "r='5' fill='white' stroke='#d55e00' stroke-width='2'" : "r='4' fill='#0072b2'");
}

}  // namespace

std::string draw_chart(const std::vector<ChartRow>& rows, double aim) {
  double least = 1;
  double most = aim;
  for (const ChartRow& row : rows) {
    least = std::min({least, row.unchecked, row.checked});
    most = std::max({most, row.unchecked, row.checked});
  }
  least *= 0.85;
  const auto x_of = [&](double ratio) {
    return kLeft + (kWidth - kLeft - kRight) * std::log(ratio / least) / std::log(most / least);
  };
  const int bottom = kTop + kRowHeight * static_cast<int>(rows.size());

  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{}' height='{}' font-family='sans-serif' font-size='12'>\n"
      "<rect width='100%' height='100%' fill='white'/>\n",
      kWidth, bottom + 24);
  svg += text(10, 16, "start", "Time over floor; lower is better");
  svg += dot(kWidth - 200, 16, false) + text(kWidth - 190, 16, "start", "unchecked");
  svg += dot(kWidth - 100, 16, true) + text(kWidth - 90, 16, "start", "checked");
  for (const int tick : {1, 3, 10, 30, 100, 300, 1000}) {
    if (tick > most) break;
    svg += line(x_of(tick), kTop - 10, x_of(tick), bottom, "#ddd");
    svg += text(x_of(tick), bottom + 10, "middle", fmt::format("{}x", tick));
  }
  svg += line(x_of(aim), kTop - 10, x_of(aim), bottom, "#333") + text(x_of(aim), kTop - 18, "middle", "aim");
  for (int index = 0; index < std::ssize(rows); ++index) {
    const ChartRow& row = rows[index];
    const int y = kTop + kRowHeight * index;
    if (index == 0 || row.dialect != rows[index - 1].dialect) {
      svg += line(10, y - kRowHeight / 2, kWidth - 10, y - kRowHeight / 2, "#ddd") + text(10, y, "start", row.dialect);
    }
    svg += text(kLeft - 8, y, "end", row.name) + line(x_of(row.unchecked), y, x_of(row.checked), y, "#999");
    svg += dot(x_of(row.checked), y, true) + dot(x_of(row.unchecked), y, false);
  }
  return svg + "</svg>\n";
}
