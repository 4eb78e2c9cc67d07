#include "cli/reports.h"

#include <nlohmann/json.hpp>

namespace tilewright::cli {
namespace {

using driver::Explanation;
using Json = nlohmann::ordered_json;
using Status = Explanation::Status;

constexpr int kReportVersion = 1;

std::string row(const std::string& label, const Names& lines) {
  std::string text;
  for (const std::string& line : lines)
    text += fmt::format("  {:<10}{}\n", text.empty() ? label : "", line);
  return text;
}

std::string plan_text(const Explanation::Plan& plan) {
  Names tiles;
  Names threads;
  for (const auto& [of, sizes, kind] : plan.tiles) {
    add_once(tiles, of + ": " + joined(mapped(sizes, [](const auto& own) {
                      return own.first + " by " + own.second;
                    })));
    const std::string loops = joined(mapped(sizes, [](const auto& own) { return own.first; }));
    if (!kind.empty())
      add_once(threads, fmt::format("{}: tiles of {}{}", of, loops,
                                    kind == "wavefront" ? ", as a wavefront" : ""));
  }
  const Names vectors = mapped(plan.vectors, [](const Explanation::Vectors& own) {
    return fmt::format(
        "{}: {} lanes along {}{}", own.of, own.lanes, own.loop,
        own.unrolled.empty() ? "" : ", with a block of " + joined(own.unrolled) + " in registers");
  });
  const auto or_none = [](const Names& lines) { return lines.empty() ? Names{"none"} : lines; };
  return row("rewrites", plan.rewrites) + row("tiles", or_none(tiles)) +
         row("threads", or_none(threads)) + row("vectors", or_none(vectors)) +
         row("packing", {joined(or_none(plan.packed))}) + row("tests", or_none(plan.tests));
}

std::string time_text(double seconds) {
  for (const auto& [unit, length] : {std::pair("s", 1.0), {"ms", 1e-3}, {"us", 1e-6}}) {
    if (seconds >= length) return fmt::format("{:.3g} {}", seconds / length, unit);
  }
  return fmt::format("{:.3g} ns", seconds * 1e9);
}

// A row for each case, in which a star marks the candidate that runs.
std::string comparison_text(const driver::Comparison& comparison) {
  std::map<std::pair<int, std::optional<int>>, Names> cases;
  for (const auto& [name, is_chosen, estimates] : comparison.candidates) {
    for (const auto& [threads, density, seconds, runs] : estimates)
      cases[{threads, density}].push_back(
          fmt::format("{}{} {}", runs ? "*" : "", name, time_text(seconds)));
  }
  if (cases.empty()) return "";
  const Names sizes = mapped(comparison.sizes, [](const auto& own) {
    return fmt::format("{} = {}", own.first, own.second);
  });
  Names lines = {(sizes.empty() ? "" : "for " + joined(sizes) + "; ") + "* marks what runs"};
  for (const auto& [own, times] : cases) {
    const auto& [threads, density] = own;
    lines.push_back(fmt::format("{}{}: {}", plural(threads, "thread"),
                                density ? fmt::format(", {}% pass", *density) : "", joined(times)));
  }
  return row("estimates", lines);
}

Json candidate_json(const driver::Candidate& candidate) {
  const auto estimates = mapped(candidate.estimates, [](const driver::Candidate::Estimate& own) {
    Json estimate = {{"threads", own.threads}, {"seconds", own.seconds}, {"runs", own.runs}};
    if (own.density) estimate["density"] = *own.density;
    return estimate;
  });
  return {{"name", candidate.name}, {"chosen", candidate.is_chosen}, {"estimates", estimates}};
}

Json plan_json(const Explanation::Plan& plan) {
  const auto tiles = mapped(plan.tiles, [](const Explanation::Tiles& own) {
    const auto sizes = mapped(own.sizes, [](const auto& size) {
      return Json{{"loop", size.first}, {"size", size.second}};
    });
    return Json{
        {"of", own.of}, {"sizes", sizes}, {"threads", own.threads.empty() ? "none" : own.threads}};
  });
  const auto vectors = mapped(plan.vectors, [](const Explanation::Vectors& own) {
    return Json{
        {"of", own.of}, {"loop", own.loop}, {"lanes", own.lanes}, {"unrolled", own.unrolled}};
  });
  return {{"target", plan.target},     {"rewrites", plan.rewrites}, {"tiles", tiles},
          {"vectors", vectors},        {"packing", plan.packed},    {"tests", plan.tests},
          {"schedule", plan.schedule}, {"name", plan.name}};
}

}  // namespace

std::string region_text(const Explanation& own) {
  const bool is_optimized = own.status == Status::Optimized;
  std::string text = fmt::format("{}:{}: {}: {}\n", own.location.file, own.location.line, own.name,
                                 is_optimized ? "optimized" : "stays as written");
  for (const Explanation::Plan& plan : own.plans) {
    if (own.plans.size() > 1) text += row("plan", {plan.name + ", on " + plan.target});
    text += plan_text(plan);
  }
  if (own.comparison.candidates.size() > 1 || is_optimized) text += comparison_text(own.comparison);
  if (is_optimized) return text;
  const Location& at = own.obstacle_location;
  const size_t indent = std::min(at.line_text.find_first_not_of(" \t"), at.line_text.size());
  return text + row("because", {own.obstacle}) +
         row("at", {fmt::format("{}:{}:{}: {}", at.file, at.line, at.column,
                                at.line_text.substr(indent))}) +
         (own.help.empty() ? "" : row("help", {own.help}));
}

std::string explanation_text(const std::vector<Explanation>& explanations) {
  std::string text;
  size_t optimized = 0;
  bool has_threads = false;
  std::vector<Explanation> ranked = explanations;
  std::ranges::stable_sort(ranked, {}, &Explanation::rank);
  for (const Explanation& own : ranked) {
    text += region_text(own) + "\n";
    optimized += own.status == Status::Optimized ? 1 : 0;
    for (const Explanation::Plan& plan : own.plans) {
      has_threads = has_threads || std::ranges::any_of(plan.tiles, [](const auto& tiles) {
                      return !tiles.threads.empty();
                    });
    }
  }
  return text + fmt::format("{} of {} optimized.{}\n", optimized, explanations.size(),
                            has_threads ? " For threads, compile and link with -fopenmp." : "");
}

std::string report_json(const std::string& file, const std::vector<Explanation>& explanations) {
  const auto regions = mapped(explanations, [](const Explanation& own) {
    static const std::map<Status, std::string> statuses = {
        {Status::Optimized, "optimized"},
        {Status::NothingToGain, "nothing to gain"},
        {Status::Declined, "declined"}};
    Json region = {{"name", own.name},
                   {"function", own.function},
                   {"line", own.location.line},
                   {"last_line", own.last_line},
                   {"marked", own.is_marked},
                   {"rank", own.rank},
                   {"status", statuses.at(own.status)},
                   {"plans", mapped(own.plans, plan_json)},
                   {"sizes", own.comparison.sizes},
                   {"candidates", mapped(own.comparison.candidates, candidate_json)}};
    const Location& at = own.obstacle_location;
    if (own.status != Status::Optimized)
      region["obstacle"] = {{"reason", own.obstacle},
                            {"help", own.help},
                            {"file", at.file},
                            {"line", at.line},
                            {"column", at.column}};
    return region;
  });
  const Json report = {{"format", "tilewright-report"},
                       {"version", kReportVersion},
                       {"file", file},
                       {"regions", regions}};
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace tilewright::cli
