// The regions of a C file, each through the pipeline.
#include <future>

#include "check/check.h"
#include "driver/compiler_command.h"
#include "driver/given_schedules.h"
#include "driver/pipeline.h"
#include "ir/kernel/spellings.h"
#include "plan/search/obstacle.h"
#include "poly/memo.h"

namespace tilewright::driver {
namespace {

// The threads that share a file's functions. What each has seen bears on what fits isl's budget,
// so their number must not depend on the machine.
constexpr size_t kShares = 4;

// A region with a schedule of the user's must be transformed, as a marked one must under --strict.
std::optional<Diagnostic> report(const Finding& finding, const Options& options) {
  const clang_c::Region& region = finding.region;
  const bool is_scheduled =
      region.schedule || contains(mapped(options.schedules, &Schedule::kernel), region.name);
  const bool is_wanted = region.is_marked || finding.is_faulty();
  if (!region.obstacle || (!is_wanted && !is_scheduled) ||
      (region.is_variant && !is_scheduled && !finding.is_faulty()))
    return std::nullopt;
  const Error obstacle = region.obstacle->placed(region.location);
  const Location& at = obstacle.location();
  if (is_scheduled && region.lifted) return Diagnostic{Severity::Error, at, obstacle.what()};
  if (is_scheduled || (options.strict && !finding.has_nothing_to_gain())) {
    return Diagnostic{
        Severity::Error, at,
        fmt::format("the region '{}' cannot be optimized: {}", region.name, obstacle.what())};
  }
  return Diagnostic{
      finding.has_nothing_to_gain() ? Severity::Note : Severity::Warning, at,
      fmt::format("the region '{}' stays as written: {}", region.name, obstacle.what())};
}

Finding optimized(const clang_c::Region& region, Options options) {
  Finding finding{region};
  if (!region.lifted) return finding;
  const auto flag = std::ranges::find_if(options.compiler_flags, is_beyond_kernels);
  if (flag != options.compiler_flags.end()) {
    finding.region.lifted.reset();
    finding.region.obstacle =
        Error(fmt::format("kernels do not follow {}; build this file without it", *flag));
    return finding;
  }
  adopt_schedule(region, options);
  try {
    finding.versions =
        make_versions(region.lifted->kernel, options, region.budget(), &finding.contenders);
  } catch (const plan::NothingToGain& reason) {
    finding.region.obstacle = reason;
    finding.verdict = Finding::Verdict::NothingToGain;
  } catch (const check::Failure& failure) {
    finding.region.obstacle = failure;
    finding.verdict = Finding::Verdict::FaultyPlan;
  } catch (const Error& obstacle) {
    finding.region.obstacle = obstacle;
  }
  if (finding.region.obstacle && !region.schedule && options.schedules.empty())
    finding.region.obstacle =
        respelled(*finding.region.obstacle, region.lifted->kernel, region.lifted->spellings);
  return finding;
}

std::list<Finding> findings_of_share(const clang_c::Search& search, size_t share, isl::ctx context,
                                     const Options& options) {
  const poly::InContext own(context);
  const poly::Memo memo;
  std::list<Finding> findings;
  bool is_chosen = false;
  search(share, kShares, [&](const clang_c::Region& region) {
    // A user's schedule takes all calls, unless there is one for the shortcut too.
    const bool is_shortcut = region.lifted && region.lifted->is_shortcut;
    const Names scheduled = mapped(options.schedules, &Schedule::kernel);
    if (!region.is_variant) is_chosen = region.schedule || contains(scheduled, region.name);
    if (is_shortcut && is_chosen && !contains(scheduled, region.name)) return true;
    Finding finding = optimized(region, options);
    const bool gains = !finding.versions.empty();
    const bool is_settled =
        gains || finding.is_faulty() ||
        (finding.has_nothing_to_gain() && !region.is_trial && !region.lifted->kernel.is_irregular);
    // Any other variant is called only where its first one is.
    if (is_shortcut ? !gains && !finding.is_faulty()
                    : region.is_variant && findings.back().versions.empty())
      return true;
    if (gains || finding.is_faulty() || !region.is_trial) findings.push_back(std::move(finding));
    return is_settled;
  });
  return findings;
}

void find_and_optimize(const clang_c::Search& search, const Options& options,
                       Translation& translation) {
  std::vector<std::future<std::list<Finding>>> shares;
  for (size_t share = 0; share < kShares; ++share) {
    const isl::ctx context = translation.contexts.emplace_back(poly::new_context()).get();
    shares.push_back(std::async(std::launch::async, findings_of_share, std::cref(search), share,
                                context, std::cref(options)));
  }
  for (auto& share : shares) translation.findings.splice(translation.findings.end(), share.get());
  translation.findings.sort([](const Finding& left, const Finding& right) {
    return left.region.offset < right.region.offset;
  });
}

}  // namespace

std::optional<Translation> translate_regions(clang_c::Parser parse, const std::string& file,
                                             const std::string& text, const Options& options,
                                             std::vector<Diagnostic>& diagnostics) {
  const auto is_for_clang = [](const std::string& flag) {
    return !is_beyond_kernels(flag) || flag.starts_with("-std=") || flag == "-ansi" ||
           flag == "-Xclang";
  };
  Translation translation;
  translation.source = parse(
      file, text, filtered(options.compiler_flags, is_for_clang),
      [&](const clang_c::Search& search) { find_and_optimize(search, options, translation); },
      diagnostics);
  if (!translation.source) return std::nullopt;
  const std::list<Finding>& findings = translation.findings;
  require_owners(options.schedules,
                 mapped(findings, [](const Finding& own) { return own.region.name; }), "region");
  for (const Finding& finding : findings) {
    if (const auto diagnostic = report(finding, options)) diagnostics.push_back(*diagnostic);
  }
  if (contains(mapped(diagnostics, &Diagnostic::severity), Severity::Error)) return std::nullopt;
  if (diagnostics.empty() && !translation.changes_source()) {
    diagnostics.push_back({Severity::Note,
                           {file},
                           findings.empty()
                               ? "no loop nest was found, so nothing changes"
                               : "no loop nest was optimized; 'tilewright explain' says why"});
  }
  return translation;
}

void adopt_schedule(const clang_c::Region& region, Options& options) {
  if (!region.schedule || contains(mapped(options.schedules, &Schedule::kernel), region.name))
    return;
  options.schedules.push_back(*region.schedule);
  options.schedules.back().kernel = region.name;
}

const clang_c::Source& Translation::c_source() const {
  if (!source) throw std::logic_error("the file is not C");
  return *source;
}

bool Translation::changes_source() const {
  return std::ranges::any_of(findings, [](const Finding& own) { return !own.versions.empty(); });
}

}  // namespace tilewright::driver
