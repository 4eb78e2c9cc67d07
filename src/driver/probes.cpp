#include "driver/probes.h"

#include "driver/explanation.h"
#include "driver/line_markers.h"

namespace tilewright::driver {
namespace {

using codegen::Status;

std::string failed_test(const Explanation::Plan& plan, Status status) {
  static const std::map<Status, std::string> others = {
      {Status::BadSize, "no size is out of range"},
      {Status::NoMemory, "there is scratch memory"},
      {Status::LittleWork, "there is enough work"},
      {Status::Traps, "no floating-point trap is on"},
      {Status::WrongData, "the data suits the tiles"}};
  if (plan.tests_by_status.contains(status)) return plan.tests_by_status.at(status);
  return others.contains(status) ? others.at(status) : "";
}

// The first way is that no plan was even called.
Names ways_of(const std::vector<const Finding*>& findings) {
  Names before;
  Names ways = {""};
  for (const Finding* finding : findings) {
    if (finding->region.lifted && !finding->region.lifted->preconditions.empty())
      add_once(before, joined(finding->region.lifted->preconditions, " && "));
    for (const Explanation::Plan& plan : explain(*finding).plans) {
      for (int status = 0; status < CallSites::kStatuses; ++status)
        ways.push_back(failed_test(plan, static_cast<Status>(status)));
    }
  }
  ways.front() = joined(before, ", or ");
  return ways;
}

}  // namespace

bool takes_probe(const clang_c::Region& region) {
  return !region.is_marked && !region.is_variant && !region.takes_no_probe &&
         region.placement.whole.end > 0;
}

Probe probe_of(const std::vector<const Finding*>& findings, CallSites& sites, size_t number) {
  const Finding& first =
      **std::ranges::find_if(findings, [](const Finding* own) { return !own->region.is_variant; });
  const Explanation explanation = explain(first);
  const std::string region = sites.name_of(fmt::format("tw_region{}", number));
  const std::string probe = sites.name_of(fmt::format("tw_probe{}", number));
  Probe code;
  const std::string start =
      sites.with_helper(fmt::format("tw_start_probe({}())", region), code.definitions);
  sites.with_helper("tw_stop_probe()", code.definitions);
  std::string ways = fmt::format("{}, 0, 0, 0", quoted_name(explanation.obstacle));
  if (!first.versions.empty()) {
    const Names tests = ways_of(findings);
    code.definitions += fmt::format(
        "static const char *const {0}_tests[] = {{{1}}};\nstatic long long {0}_failures[{2}];\n",
        region, joined(mapped(tests, quoted_name)), tests.size());
    ways = fmt::format("0, {1}, {0}_tests, {0}_failures", region, tests.size());
  }
  // Under OpenMP's `default(none)`, the region may call a function, but not name a variable.
  const std::string place = fmt::format("{}:{}: {}", explanation.location.file,
                                        explanation.location.line, explanation.name);
  code.definitions += fmt::format(
      "static inline {0} *{1}(void) {{\n  static {0} {1}_record = {{{2}, {3}, 0, 0, 0, 0}};\n  "
      "return &{1}_record;\n}}\n",
      sites.name_of("tw_region"), region, quoted_name(place), ways);
  code.start = fmt::format("{} {} __attribute__((__cleanup__({}))) = {};\n",
                           sites.name_of("tw_probe"), probe, sites.name_of("tw_stop_probe"), start);
  return code;
}

}  // namespace tilewright::driver
