#include <cmath>
#include <numbers>
#include <sstream>

#include "report/html.h"
#include "report/pages.h"
#include "report/tile_map.h"
#include "support/text.h"

namespace tilewright::report {
namespace {

using Fill = TileMap::Tile::Fill;
using Interval = TileMap::Interval;
using Key = std::vector<std::pair<std::string, std::string>>;

constexpr double kSide = 340;
constexpr double kLeft = 48;
constexpr double kTop = 34;
constexpr const char* kGrey = "#c9ced6";

class LevelPicture {
 public:
  LevelPicture(const TileMap& map, size_t depth)
      : map_(map),
        level_(map.levels[depth]),
        depth_(depth),
        bounds_(level_.tiles.front().box),
        height_(map.axes[0].empty() ? 40 : kSide),
        svg_(kLeft + kSide + 12, kTop + height_ + 6) {
    for (const TileMap::Tile& tile : level_.tiles) {
      add_once(sizes_, size_of(tile));
      for (size_t axis = 0; axis < 2; ++axis) {
        bounds_.at(axis) = {std::min(bounds_.at(axis).begin, tile.box.at(axis).begin),
                            std::max(bounds_.at(axis).end, tile.box.at(axis).end)};
      }
    }
  }

  std::string figure() {
    for (const TileMap::Tile& tile : level_.tiles) draw(tile);
    const Names corners = mapped(level_.outline, [&](const auto& corner) {
      return fmt::format("{:.1f},{:.1f}", x(corner.second), y(corner.first));
    });
    if (std::ranges::any_of(level_.tiles,
                            [](const TileMap::Tile& own) { return own.fill != Fill::Full; })) {
      svg_.add(fmt::format(
          R"(<polygon points="{}" fill="none" stroke="#1c2430" stroke-width="1.5" pointer-events="none"/>)",
          joined(corners, " ")));
      key_.emplace_back("none",
                        map_.is_pad ? "outline: the source's data" : "outline: the iterations");
    }
    if (depth_ + 1 < map_.levels.size())
      box(level_.tiles[level_.opened], R"(fill="none" stroke="#1c2430" stroke-width="3")", "");
    label_axes();
    return svg_.figure(caption(), key_);
  }

 private:
  static double part(const Interval& whole, int64_t value) {
    return static_cast<double>(value - whole.begin) / static_cast<double>(whole.end - whole.begin);
  }
  double x(int64_t value) const { return kLeft + (kSide * part(bounds_[1], value)); }
  double y(int64_t value) const { return kTop + (height_ * part(bounds_[0], value)); }

  void box(const TileMap::Tile& tile, const std::string& style, const std::string& tip) {
    const auto& [down, across] = tile.box;
    svg_.box(x(across.begin), y(down.begin), x(across.end) - x(across.begin),
             y(down.end) - y(down.begin), style, tip);
  }

  std::string size_of(const TileMap::Tile& tile) const {
    const auto& [down, across] = tile.box;
    const std::string width = std::to_string(across.end - across.begin);
    return map_.axes[0].empty() ? width : fmt::format("{}×{}", down.end - down.begin, width);
  }

  // Colours tell sizes apart, unless there are too many.
  void draw(const TileMap::Tile& tile) {
    const auto& [down, across] = tile.box;
    std::string fill = "#f0e9da";
    std::string meaning = map_.is_pad ? "wholly in the padding" : "empty, and skipped";
    if (tile.fill != Fill::Empty) {
      const bool has_few = sizes_.size() <= kColours.size();
      const bool is_partial = tile.fill == Fill::Partial;
      fill = std::string(colour(has_few ? position_of(sizes_, size_of(tile)) : 0)) +
             (is_partial ? "66" : "dd");
      meaning = has_few ? size_of(tile) : "several sizes";
      if (is_partial) meaning += map_.is_pad ? ", with some padding" : ", partial";
    }
    add_once(key_, {fill, meaning});
    box(tile, fmt::format(R"(fill="{}" stroke="#fff")", fill),
        fmt::format("{}{} from {} to {}",
                    map_.axes[0].empty()
                        ? ""
                        : fmt::format("{} from {} to {}, ", map_.axes[0], down.begin, down.end - 1),
                    map_.axes[1], across.begin, across.end - 1));
  }

  void label_axes() {
    svg_.text(kLeft, kTop - 6, std::to_string(bounds_[1].begin), "start");
    svg_.text(kLeft + (kSide / 2), kTop - 12, map_.axes[1] + " →");
    svg_.text(kLeft + kSide, kTop - 6, std::to_string(bounds_[1].end - 1), "end");
    if (map_.axes[0].empty()) return;
    svg_.text(kLeft - 5, kTop + 10, std::to_string(bounds_[0].begin), "end");
    svg_.text(kLeft - 8, kTop + (height_ / 2), map_.axes[0] + " ↓", "end");
    svg_.text(kLeft - 5, kTop + height_, std::to_string(bounds_[0].end - 1), "end");
  }

  std::string caption() const {
    return fmt::format("{}{}{}",
                       depth_ == 0
                           ? fmt::format("Tiles of {}{}", map_.is_pad ? "the pad " : "", map_.name)
                           : "Inside the framed tile",
                       level_.threads.empty() ? "" : ", " + level_.threads,
                       level_.is_cropped ? " (the last ones)" : "");
  }

  const TileMap& map_;
  const TileMap::Level& level_;
  size_t depth_;
  std::array<Interval, 2> bounds_;
  double height_;
  Svg svg_;
  Names sizes_;
  Key key_;
};

std::string flow_picture(const TileMap& map, const Flows& flows) {
  constexpr double kStep = 34;
  constexpr double kMiddle = 34 + (Flows::kReach * kStep);
  constexpr size_t kMostExamples = 3;
  if (flows.examples.empty()) return "";
  Svg svg(340, (2 * kMiddle) - 20);
  for (int down = -Flows::kReach; down <= Flows::kReach; ++down) {
    for (int across = -Flows::kReach; across <= Flows::kReach; ++across)
      svg.dot(kMiddle + (across * kStep), kMiddle + (down * kStep), 3, kGrey);
  }
  for (const auto& [down, across] : flows.steps) {
    const double length = std::hypot(down, across) * kStep;
    if (length == 0) {
      svg.add(fmt::format(
          R"(<circle cx="{0}" cy="{0}" r="9" fill="none" stroke="{1}" stroke-width="2"/>)", kMiddle,
          colour(1)));
      continue;
    }
    svg.add(fmt::format(
        R"svg(<path transform="translate({0} {0}) rotate({1:.1f})" d="M{2:.1f} 0H-12m-8 -4l8 4l-8 4" fill="none" stroke="{3}" stroke-width="1.8"/>)svg",
        kMiddle, std::atan2(down, across) * 180 / std::numbers::pi, -length, colour(0)));
    svg.dot(kMiddle - (across * kStep), kMiddle - (down * kStep), 4, colour(0));
  }
  svg.dot(kMiddle, kMiddle, 5, "#1c2430");
  svg.text(kMiddle, 16, map.axes[1] + " →");
  if (!map.axes[0].empty()) svg.text(0, kMiddle + 4, map.axes[0] + " ↓", "start");
  Key key;
  if (contains(flows.steps, std::pair(0, 0)))
    key.emplace_back(colour(1), "a value that stays at this point");
  for (size_t index = 0; index < std::min(flows.examples.size(), kMostExamples); ++index)
    key.emplace_back("none", flows.examples[index]);
  return svg.figure("Dependences of one iteration, in the source's loops", key);
}

// The smallest sizes that give the first picture a few tiles.
Sizes sizes_to_draw(const harness::Subject& subject, const harness::SizeChooser& chooser) {
  constexpr size_t kEnoughTiles = 9;
  constexpr int64_t kSmallIndex = 3;
  Sizes best;
  size_t most = 0;
  for (const int64_t value : {29, 61, 131, 331, 709, 1601, 4201}) {
    Sizes wanted;
    for (const std::string& size : chooser.free_sizes()) wanted[size] = value;
    const Sizes sizes = chooser.near(wanted, kSmallIndex);
    size_t tiles = 0;
    bool has_levels = false;
    for (const TileMap& map : map_tiles(subject.tiled, sizes)) {
      tiles = std::max(tiles, map.levels.front().tiles.size() + map.levels.size() - 1);
      has_levels = has_levels || map.levels.size() > 1;
    }
    if (best.empty() || tiles > most) best = sizes;
    most = std::max(most, tiles);
    // Inner levels need more room.
    if (most >= kEnoughTiles && (value > 61 || !has_levels)) break;
  }
  return best;
}

std::string pictures(const harness::Subject& subject, const Sizes& fixed) {
  const poly::InContext in_context(subject.context);
  const std::string row = "<div class=\"row\">\n";
  std::string html;
  try {
    poly::within_budget([&] {
      const harness::SizeChooser chooser(subject, fixed);
      const Sizes sizes = sizes_to_draw(subject, chooser);
      for (const TileMap& map : map_tiles(subject.tiled, sizes)) {
        if (html.empty() || !map.is_pad) html += html.empty() ? row : "</div>\n" + row;
        for (size_t depth = 0; depth < map.levels.size(); ++depth)
          html += LevelPicture(map, depth).figure();
        if (!map.is_pad) html += flow_picture(map, flows_of(subject.untiled, map));
      }
      if (!html.empty()) html += "</div>\n";
      html.insert(
          0, element("p", html.empty() ? "No loop is cut into several tiles."
                                       : fmt::format("At {}, for {} threads.",
                                                     chooser.describe(sizes), TileMap::kTeam)));
    });
  } catch (const Error& error) {
    if (!fixed.empty()) throw;
    return element("p", fmt::format("The tiles cannot be drawn: {}.", error.what()));
  }
  return html;
}

std::string lines_of(const std::string& source, int first, int last) {
  std::istringstream lines(replaced(std::string(without_byte_order_mark(source)), "\r\n", "\n"));
  std::string text;
  int number = 0;
  for (std::string line; std::getline(lines, line) && ++number <= last;) {
    if (number >= first) text += fmt::format("{:4}  {}\n", number, line);
  }
  return text;
}

}  // namespace

std::string explain_page(const std::string& file, const std::string& source,
                         const std::vector<Section>& sections) {
  std::string body = sections.empty() ? element("p", "The file has no loop nest.") : "";
  for (auto section = sections.begin(); section != sections.end(); ++section) {
    const driver::Explanation& own = section->explanation;
    const int next =
        section + 1 == sections.end() ? INT32_MAX : (section + 1)->explanation.location.line;
    const int last = own.last_line > own.location.line || own.plans.empty() ||
                             !section->subject->kernel.is_function
                         ? own.last_line
                         : std::max(next - 1, own.location.line);
    const Names schedules = mapped(own.plans, &driver::Explanation::Plan::schedule);
    body += element("h2", own.name) + "\n";
    if (section->subject != nullptr) body += pictures(*section->subject, section->sizes);
    body += "<div class=\"row\">\n<section>" + element("h3", "Source") +
            element("pre", lines_of(source, own.location.line, last)) +
            element("pre", section->summary);
    if (!schedules.empty()) {
      body += element("h3", "Schedule") + element("pre", joined(schedules, "\n")) +
              "</section>\n<section>" + element("h3", "Generated code") +
              "<pre style=\"max-height: 62em\">" + escaped(section->code) + "</pre>";
    }
    body += "</section>\n</div>\n";
  }
  return page(file, body);
}

}  // namespace tilewright::report
