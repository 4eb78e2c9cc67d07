#pragma once

#include <array>
#include <string>
#include <string_view>

#include "support/lists.h"

// Pieces of a page that needs no other file, and no script.
namespace tilewright::report {

/// Colours that people with any common colour blindness can tell apart.
inline constexpr std::array<const char*, 7> kColours = {"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                                                        "#56b4e9", "#d55e00", "#b0a520"};

inline const char* colour(size_t index) {
  return kColours.at(index % kColours.size());
}

std::string escaped(std::string_view text);

/// `<tag>text</tag>`.
std::string element(std::string_view tag, std::string_view text);

std::string page(const std::string& title, const std::string& body);

class Svg {
 public:
  Svg(double width, double height) : width_(width), height_(height) {}

  void add(const std::string& markup) { body_ += markup + "\n"; }
  void line(double x1, double y1, double x2, double y2, std::string_view style);
  void box(double x, double y, double width, double height, std::string_view style,
           const std::string& tip = "");
  void dot(double x, double y, double radius, std::string_view fill, const std::string& tip = "");
  void text(double x, double y, const std::string& words, std::string_view anchor = "middle");
  void upright_text(double x, double y, const std::string& words);

  /// With a key of colours and their meanings under it.
  std::string figure(const std::string& caption,
                     const std::vector<std::pair<std::string, std::string>>& key = {}) const;

 private:
  double width_;
  double height_;
  std::string body_;
};

}  // namespace tilewright::report
