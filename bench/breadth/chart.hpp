// Each kernel's time over its floor, as SVG.
#pragma once

#include <string>
#include <vector>

struct ChartRow {
  std::string dialect;
  std::string name;
  double unchecked;
  double checked;
};

std::string draw_chart(const std::vector<ChartRow>& rows, double aim);
