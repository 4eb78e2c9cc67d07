#include "driver/pipeline.h"

#include <future>

#include "codegen/functions.h"
#include "driver/splice.h"
#include "frontend/text/kernels.h"
#include "ir/print.h"
#include "ir/verifier.h"
#include "plan/obstacle.h"
#include "plan/planner.h"
#include "poly/memo.h"
#include "transform/scheduler.h"

namespace tilewright::driver {
namespace {

using codegen::Version;
using codegen::Versions;

// The threads that share a file's functions. What each has seen bears on what fits isl's budget,
// so their number must not depend on the machine.
constexpr size_t kShares = 4;

void require_last_for_all_sizes(const std::vector<Schedule>& variants) {
  constexpr size_t kMostVariants = 16;
  const Schedule& last = variants.back();
  if (variants.size() > kMostVariants)
    fail_at(last.location, "'{}' has more than {} schedules", last.kernel, kMostVariants);
  for (size_t index = 1; index < variants.size(); ++index) {
    if (!variants[index - 1].condition)
      fail_at(variants[index].location, "'{}' has a schedule already", last.kernel);
  }
  if (last.condition)
    fail_at(last.location, "a schedule without 'when' must follow, for all other sizes");
}

void require_owners(const std::vector<Schedule>& schedules, const Names& kernels,
                    const char* what) {
  for (const Schedule& schedule : schedules) {
    if (!contains(kernels, schedule.kernel)) {
      fail_at(schedule.location, "no {} is called '{}'; the file has {}{}", what, schedule.kernel,
              kernels.empty() ? "none" : joined(kernels), suggestion(schedule.kernel, kernels));
    }
    if (!schedule.target.empty() && !contains(target_names(), schedule.target)) {
      fail_at(schedule.location, "there is no target '{}'; there are {}", schedule.target,
              joined(target_names()));
    }
    require_last_for_all_sizes(find_schedules(schedules, schedule.kernel, schedule.target));
  }
}

Version lowered(plan::Plan plan, const Machine& machine, const Options& options) {
  auto& [schedule, kernel] = plan;
  verify(kernel);
  if (options.ignores_thresholds) drop_thresholds(kernel);
  codegen::Lowered code = codegen::lower(kernel, machine);
  schedule.target = options.machines.size() > 1 ? machine.name : "";
  return {machine, std::move(schedule), std::move(kernel), std::move(code)};
}

// A region with a schedule of the user's must be transformed, as a marked one must under --strict.
std::optional<Diagnostic> report(const Finding& finding, const Options& options) {
  const clang_c::Region& region = finding.region;
  const bool is_scheduled =
      region.schedule || contains(mapped(options.schedules, &Schedule::kernel), region.name);
  if (!region.obstacle || (!region.is_marked && !is_scheduled) ||
      (region.is_variant && !is_scheduled))
    return std::nullopt;
  const Error& obstacle = *region.obstacle;
  const Location& at = obstacle.location().line == 0 ? region.location : obstacle.location();
  if (is_scheduled && region.lifted) return Diagnostic{Severity::Error, at, obstacle.what()};
  if (is_scheduled || (options.strict && !finding.has_nothing_to_gain)) {
    return Diagnostic{
        Severity::Error, at,
        fmt::format("the region '{}' cannot be optimized: {}", region.name, obstacle.what())};
  }
  return Diagnostic{
      finding.has_nothing_to_gain ? Severity::Note : Severity::Warning, at,
      fmt::format("the region '{}' stays as written: {}", region.name, obstacle.what())};
}

Finding optimized(const clang_c::Region& region, Options options) {
  Finding finding{region};
  if (!region.lifted) return finding;
  adopt_schedule(region, options);
  try {
    finding.versions = make_versions(region.lifted->kernel, options, region.budget());
  } catch (const plan::NothingToGain& reason) {
    finding.region.obstacle = reason;
    finding.has_nothing_to_gain = true;
  } catch (const Error& obstacle) {
    finding.region.obstacle = obstacle;
  }
  return finding;
}

std::list<Finding> findings_of_share(const clang_c::Search& search, size_t share, isl::ctx context,
                                     const Options& options) {
  const poly::InContext own(context);
  const poly::Memo memo;
  std::list<Finding> findings;
  search(share, kShares, [&](const clang_c::Region& region) {
    Finding finding = optimized(region, options);
    const bool gains = !finding.versions.empty();
    const bool is_settled = gains || (finding.has_nothing_to_gain && !region.is_trial);
    // A variant is called only where its first one is.
    if (region.is_variant && findings.back().versions.empty()) return true;
    if (gains || !region.is_trial) findings.push_back(std::move(finding));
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
    return std::tie(left.region.location.line, left.region.location.column) <
           std::tie(right.region.location.line, right.region.location.column);
  });
}

template <typename Print>
std::string print_versions(const Translation& translation, const Print& print_one) {
  Names parts;
  for (const Finding& finding : translation.findings) {
    const poly::InContext own(finding.context);
    append(parts, mapped(finding.versions, print_one));
  }
  for (const Function& function : translation.functions) {
    const poly::InContext own(function.context);
    append(parts, mapped(function.versions, print_one));
  }
  return joined(parts, "\n");
}

}  // namespace

Versions make_variants(Kernel untiled, const Machine& machine, const Options& options) {
  untiled = with_options(std::move(untiled), options);
  std::vector<plan::Plan> plans = mapped(
      find_schedules(options.schedules, untiled.name, machine.name), [&](const Schedule& own) {
        return plan::Plan{own, transform::apply(own, untiled, machine.vector_bytes)};
      });
  if (plans.empty()) plans = plan::plan(untiled, machine);
  Versions variants =
      mapped(plans, [&](const plan::Plan& own) { return lowered(own, machine, options); });
  for (const Version& variant : variants) {
    if (mapped(variant.kernel.parameters, &Parameter::name) !=
        mapped(variants.front().kernel.parameters, &Parameter::name))
      fail_at(variant.schedule.location,
              "this schedule gives '{}' other parameters than its first does", untiled.name);
  }
  return variants;
}

Versions make_versions(const Kernel& kernel, const Options& options, unsigned long budget) {
  Versions versions;
  for (const Machine& machine : options.machines) {
    poly::within_budget([&] { append(versions, make_variants(kernel, machine, options)); }, budget);
  }
  return versions;
}

bool holds_functions(const std::string& file, const std::string& text) {
  if (file.ends_with(".tws"))
    fail_at({file},
            "this is a schedule; name the kernel's file, and pass this one with --schedule");
  return file.ends_with(".tw") || (!file.ends_with(".c") && text::is_tensor_language(text));
}

std::optional<Translation> translate_regions(clang_c::Parser parse, const std::string& file,
                                             const std::string& text, const Options& options,
                                             std::vector<Diagnostic>& diagnostics) {
  Translation translation;
  translation.source = parse(
      file, text, options.compiler_flags,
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

Translation read_functions(const std::string& file, const std::string& text, Options& options,
                           std::vector<Diagnostic>& diagnostics) {
  Translation translation;
  const poly::InContext own_context(translation.contexts.emplace_back(poly::new_context()).get());
  const text::FileSyntax syntax = text::parse_file(file, text);
  if (syntax.kernels.empty()) fail_at({file}, "the file holds no kernel");
  const Names names =
      mapped(syntax.kernels, [](const text::KernelSyntax& kernel) { return kernel.name.text; });
  require_owners(options.schedules, names, "kernel");
  require_owners(syntax.schedules, names, "kernel");
  const Names replaced = mapped(options.schedules, &Schedule::kernel);
  append(options.schedules, filtered(syntax.schedules, [&](const Schedule& own) {
           return !contains(replaced, own.kernel);
         }));
  for (const text::KernelSyntax& kernel : syntax.kernels) {
    if (position_of(names, kernel.name.text) != translation.functions.size()) {
      fail_at(kernel.name.location, "there is a kernel '{}' already", kernel.name.text);
    }
    at_place(kernel.name.location, [&] {
      poly::within_budget([&] {
        translation.functions.push_back(
            {text::build_kernel(kernel, options.ops, diagnostics), kernel.name.location});
      });
    });
  }
  return translation;
}

void complete(Translation& translation, const Options& options, const std::string& only) {
  const auto make = [&](const Kernel& kernel, const Location& location, Versions& versions) {
    if (versions.empty() && (only.empty() || only == kernel.name))
      versions = at_place(location, [&] { return make_versions(kernel, options); });
  };
  for (auto& [region, versions, has_nothing_to_gain, context] : translation.findings) {
    const poly::InContext own(context);
    if (region.lifted && !region.obstacle) make(region.lifted->kernel, region.location, versions);
  }
  if (translation.functions.empty()) return;
  const poly::InContext own(translation.functions.front().context);
  const poly::Memo memo;
  for (Function& function : translation.functions)
    make(function.kernel, function.location, function.versions);
}

void adopt_schedule(const clang_c::Region& region, Options& options) {
  if (!region.schedule || contains(mapped(options.schedules, &Schedule::kernel), region.name))
    return;
  options.schedules.push_back(*region.schedule);
  options.schedules.back().kernel = region.name;
}

Kernel with_options(Kernel untiled, const Options& options) {
  untiled.reassociates = options.reassociate;
  untiled.approximates = options.approximate;
  return untiled;
}

void drop_thresholds(Kernel& tiled) {
  tiled.least_work = 0;
  tiled.least_threads = 1;
  for_each_node(tiled.body, [](Node& node) {
    TiledLoop* loop = node.loop();
    if (loop != nullptr && loop->threads) loop->threads->grain = 0;
  });
}

const clang_c::Source& Translation::c_source() const {
  if (!source) throw std::logic_error("the file is not C");
  return *source;
}

bool Translation::changes_source() const {
  return std::ranges::any_of(findings, [](const Finding& own) { return !own.versions.empty(); });
}

std::string print_c(const Translation& translation) {
  return translation.source
             ? splice(translation)
             : codegen::print_functions(mapped(translation.functions, &Function::versions));
}

std::string print_header(const Translation& translation) {
  if (translation.source)
    fail_at({translation.source->file},
            "only a .tw file has a header; a C file keeps its own declarations");
  return codegen::print_header(mapped(translation.functions, &Function::versions));
}

std::string print_ir(const Translation& translation) {
  return print_versions(translation, [](const Version& version) { return print(version.kernel); });
}

std::string print_schedules(const Translation& translation) {
  return print_versions(translation,
                        [](const Version& version) { return print(version.schedule); });
}

}  // namespace tilewright::driver
