#pragma once

#include <string>
#include <vector>

namespace tilewright::report {

struct Bar {
  std::string label;
  double value = 0;
  size_t colour = 0;
};

std::string bar_chart(const std::string& caption, const std::vector<Bar>& bars);

struct Series {
  enum class Style : std::uint8_t { Line, Dots, Guide };

  std::string name;
  size_t colour = 0;
  std::vector<std::pair<double, double>> points;
  Style style = Style::Line;
};

struct Chart {
  std::string caption;
  std::string x_label;
  std::string y_label;
  bool is_logarithmic = false;  ///< Along y. Along x it always is.
  std::vector<Series> series;
};

/// Assumes positive points, and at least one.
std::string line_chart(const Chart& chart);

}  // namespace tilewright::report
