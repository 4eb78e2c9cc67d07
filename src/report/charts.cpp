#include "report/charts.h"

#include <cmath>

#include "report/html.h"

namespace tilewright::report {
namespace {

constexpr double kWidth = 620;
constexpr std::string_view kGrid = R"(stroke="#e1e5ea")";

// Maps values to pixels, between round numbers.
struct Scale {
  double low;
  double high;
  bool is_logarithmic;
  double from;
  double to;

  double operator()(double value) const {
    const double part =
        is_logarithmic ? std::log(value / low) / std::log(high / low) : value / high;
    return std::lerp(from, to, part);
  }

  std::vector<double> ticks() const {
    constexpr int kSteps = 5;
    std::vector<double> values;
    if (!is_logarithmic) {
      for (int step = 0; step <= kSteps; ++step) values.push_back(high * step / kSteps);
      return values;
    }
    const auto doublings = static_cast<int>(std::lround(std::log2(high / low)));
    for (int step = 0; step <= doublings; step += 1 + (doublings / 9))
      values.push_back(std::ldexp(low, step));
    return values;
  }
};

Scale scale_for(const std::vector<double>& values, bool is_logarithmic, double from, double to) {
  const auto [least, most] = std::ranges::minmax(values);
  if (is_logarithmic) {
    const double low = std::exp2(std::floor(std::log2(least)));
    return {low, std::max(std::exp2(std::ceil(std::log2(most))), 2 * low), true, from, to};
  }
  const double unit = 5 * std::pow(10, std::floor(std::log10(most / 5)));
  return {0, std::ceil(most / unit) * unit, false, from, to};
}

std::string number(double value) {
  return value >= 1000 ? fmt::format("{:.0f}", value) : fmt::format("{:.3g}", value);
}

}  // namespace

std::string bar_chart(const std::string& caption, const std::vector<Bar>& bars) {
  constexpr double kRow = 38;
  Svg svg(kWidth, kRow * static_cast<double>(bars.size()));
  const double most = std::ranges::max(mapped(bars, &Bar::value));
  double top = 0;
  for (const Bar& bar : bars) {
    const double length = std::max(bar.value / most * (kWidth - 60), 1.0);
    svg.text(0, top + 12, bar.label, "start");
    svg.box(0, top + 16, length, 16, fmt::format(R"(fill="{}")", colour(bar.colour)));
    svg.text(length + 6, top + 29, number(bar.value) + "×", "start");
    top += kRow;
  }
  return svg.figure(caption);
}

std::string line_chart(const Chart& chart) {
  constexpr double kHeight = 320;
  std::vector<double> xs;
  std::vector<double> ys;
  for (const Series& series : chart.series) {
    append(xs, mapped(series.points, &std::pair<double, double>::first));
    append(ys, mapped(series.points, &std::pair<double, double>::second));
  }
  const Scale x = scale_for(xs, true, 62, kWidth - 24);
  const Scale y = scale_for(ys, chart.is_logarithmic, kHeight - 42, 10);
  Svg svg(kWidth, kHeight);
  for (const double tick : x.ticks()) {
    svg.line(x(tick), y.from, x(tick), y.to, kGrid);
    svg.text(x(tick), y.from + 16, number(tick));
  }
  for (const double tick : y.ticks()) {
    svg.line(x.from, y(tick), x.to, y(tick), kGrid);
    svg.text(x.from - 6, y(tick) + 4, number(tick), "end");
  }
  svg.text((x.from + x.to) / 2, kHeight - 6, chart.x_label);
  svg.upright_text(12, (y.from + y.to) / 2, chart.y_label);
  std::vector<std::pair<std::string, std::string>> key;
  for (const Series& series : chart.series) {
    const bool is_guide = series.style == Series::Style::Guide;
    const char* ink = is_guide ? "#7a8494" : colour(series.colour);
    const Names places = mapped(series.points, [&](const auto& point) {
      return fmt::format("{:.1f},{:.1f}", x(point.first), y(point.second));
    });
    if (series.style != Series::Style::Dots) {
      svg.add(fmt::format(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="2"{}/>)",
                          joined(places, " "), ink, is_guide ? R"( stroke-dasharray="6 4")" : ""));
    }
    for (const auto& [across, up] : series.points) {
      if (!is_guide)
        svg.dot(x(across), y(up), 4, ink,
                fmt::format("{}: {} at {}", series.name, number(up), number(across)));
    }
    key.emplace_back(ink, series.name);
  }
  return svg.figure(chart.caption, key);
}

}  // namespace tilewright::report
