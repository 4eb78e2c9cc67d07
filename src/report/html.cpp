#include "report/html.h"

#include "support/text.h"

namespace tilewright::report {
namespace {

constexpr std::string_view kStyle = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2430; background: #fff; margin: 0; padding: 1em 2em }
h2 { border-top: 1px solid #d5dae1; padding-top: .8em; overflow-wrap: anywhere }
.row { display: flex; flex-wrap: wrap; gap: 1em 2em; align-items: flex-start }
.row > section { flex: 1 1 28em; min-width: 0 }
.charts { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, max(30em, 40%)), 1fr)); gap: 1em 3em }
.charts figure, .charts svg { width: 100% !important }
figure { margin: 0 0 1em; max-width: 100% }
figcaption { font-weight: 600; margin-bottom: .3em }
svg { max-width: 100%; height: auto; font-size: 12px; fill: #1c2430 }
pre { background: #f5f7f9; padding: .8em; overflow: auto; max-height: 34em; font-size: 12.5px; tab-size: 4 }
.key { font-size: 13px }
.key span { margin-right: 1em; display: inline-block }
.key i { display: inline-block; width: .8em; height: .8em; margin-right: .35em; border: 1px solid #1c243055 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; margin-bottom: 1em }
th, td { padding: .15em .8em; text-align: right; border-bottom: 1px solid #e6e9ee }
th:nth-child(-n+2), td:nth-child(-n+2) { text-align: left }
)";

std::string tip_of(const std::string& tip) {
  return tip.empty() ? "" : element("title", tip);
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string result = replaced(std::string(text), "&", "&amp;");
  for (const auto& [from, to] : {std::pair("<", "&lt;"), {">", "&gt;"}, {"\"", "&quot;"}})
    result = replaced(result, from, to);
  return result;
}

std::string element(std::string_view tag, std::string_view text) {
  return fmt::format("<{0}>{1}</{0}>", tag, escaped(text));
}

std::string page(const std::string& title, const std::string& body) {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n{}\n"
      "<style>{}</style>\n{}\n{}</html>\n",
      element("title", title), kStyle, element("h1", title), body);
}

void Svg::line(double x1, double y1, double x2, double y2, std::string_view style) {
  add(fmt::format(R"(<line x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}" {}/>)", x1, y1, x2, y2,
                  style));
}

void Svg::box(double x, double y, double width, double height, std::string_view style,
              const std::string& tip) {
  add(fmt::format(R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" {}>{}</rect>)", x,
                  y, width, height, style, tip_of(tip)));
}

void Svg::dot(double x, double y, double radius, std::string_view fill, const std::string& tip) {
  add(fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}">{}</circle>)", x, y, radius,
                  fill, tip_of(tip)));
}

void Svg::text(double x, double y, const std::string& words, std::string_view anchor) {
  add(fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                  escaped(words)));
}

void Svg::upright_text(double x, double y, const std::string& words) {
  add(fmt::format(
      R"svg(<text transform="translate({:.1f} {:.1f}) rotate(-90)" text-anchor="middle">{}</text>)svg",
      x, y, escaped(words)));
}

std::string Svg::figure(const std::string& caption,
                        const std::vector<std::pair<std::string, std::string>>& key) const {
  const Names entries = mapped(key, [](const auto& entry) {
    return fmt::format(R"(<span><i style="background: {}"></i>{}</span>)", entry.first,
                       escaped(entry.second));
  });
  return fmt::format(
      "<figure style=\"width: {0}px\">{2}\n<svg width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} "
      "{1}\" role=\"img\" "
      "aria-label=\"{3}\">\n{4}</svg>\n<div class=\"key\">{5}</div></figure>\n",
      width_, height_, element("figcaption", caption), escaped(caption), body_,
      joined(entries, ""));
}

}  // namespace tilewright::report
