#include "driver/pipeline.h"

#include "codegen/functions.h"
#include "driver/splice.h"
#include "frontend/text/kernels.h"
#include "ir/print.h"
#include "ir/verifier.h"
#include "plan/obstacle.h"
#include "plan/planner.h"
#include "transform/scheduler.h"

namespace tilewright::driver {
namespace {

using codegen::Version;
using codegen::Versions;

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
    if (find_schedule(schedules, schedule.kernel, schedule.target) != &schedule) {
      fail_at(schedule.location, "'{}' has a schedule already", schedule.kernel);
    }
  }
}

Versions make_versions(const Kernel& kernel, const Options& options, NameTable& function_names) {
  Versions versions;
  for (const Machine& machine : options.machines) {
    poly::within_budget(
        [&] { versions.push_back(make_version(kernel, machine, options, function_names)); });
  }
  return versions;
}

// A region with a schedule of the user's must be transformed, as every one must under --strict.
Diagnostic report(const Error& obstacle, const clang_c::Region& region, const Options& options) {
  const Location& at = obstacle.location().line == 0 ? region.location : obstacle.location();
  const bool is_scheduled = contains(mapped(options.schedules, &Schedule::kernel), region.name);
  if (is_scheduled && region.lifted) return {Severity::Error, at, obstacle.what()};
  if (is_scheduled || options.strict) {
    return {Severity::Error, at,
            fmt::format("the region '{}' cannot be optimized: {}", region.name, obstacle.what())};
  }
  return {Severity::Warning, at,
          fmt::format("the region '{}' stays as written: {}", region.name, obstacle.what())};
}

Translation translate_regions(const clang_c::Source& source, const Options& options,
                              std::vector<Diagnostic>& diagnostics) {
  require_owners(options.schedules, mapped(source.regions, &clang_c::Region::name), "region");
  if (source.regions.empty()) {
    diagnostics.push_back({Severity::Warning,
                           {source.file},
                           "no region is marked; put '#pragma scop' before a loop nest and "
                           "'#pragma endscop' after it"});
  }
  Translation translation{source};
  NameTable function_names;
  for (const clang_c::Region& region : source.regions) {
    Versions& versions = translation.versions.emplace_back();
    try {
      if (!region.lifted) throw region.obstacle.value_or(Error("it was not lifted"));
      versions = make_versions(region.lifted->kernel, options, function_names);
    } catch (const plan::NothingToGain& reason) {
      diagnostics.push_back(
          {Severity::Note, reason.location().line == 0 ? region.location : reason.location(),
           fmt::format("the region '{}' stays as written: {}", region.name, reason.what())});
    } catch (const Error& obstacle) {
      diagnostics.push_back(report(obstacle, region, options));
    }
  }
  return translation;
}

Translation translate_functions(const std::string& file, const std::string& text, Options options,
                                std::vector<Diagnostic>& diagnostics) {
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
  Translation translation;
  NameTable function_names;
  for (const text::KernelSyntax& kernel : syntax.kernels) {
    if (position_of(names, kernel.name.text) != translation.functions.size()) {
      fail_at(kernel.name.location, "there is a kernel '{}' already", kernel.name.text);
    }
    at_place(kernel.name.location, [&] {
      poly::within_budget([&] {
        translation.functions.push_back(
            {text::build_kernel(kernel, {}, diagnostics), kernel.name.location});
      });
      translation.versions.push_back(
          make_versions(translation.functions.back().kernel, options, function_names));
    });
  }
  return translation;
}

template <typename Print>
std::string print_versions(const Translation& translation, const Print& print_one) {
  Names parts;
  for (const Versions& versions : translation.versions) append(parts, mapped(versions, print_one));
  return joined(parts, "\n");
}

}  // namespace

Version make_version(Kernel untiled, const Machine& machine, const Options& options,
                     NameTable& function_names) {
  untiled.reassociates = options.reassociate;
  const Schedule* written = find_schedule(options.schedules, untiled.name, machine.name);
  auto [schedule, kernel] =
      written != nullptr
          ? plan::Plan{*written, transform::apply(*written, untiled, machine.vector_bytes)}
          : plan::plan(untiled, machine);
  verify(kernel);
  if (options.ignores_thresholds) {
    kernel.least_work = 0;
    for_each_node(kernel.body, [](Node& node) {
      TiledLoop* loop = node.loop();
      if (loop != nullptr && loop->threads) loop->threads->grain = 0;
    });
  }
  codegen::Lowered code = codegen::lower(kernel, machine, function_names);
  schedule.target = options.machines.size() > 1 ? machine.name : "";
  return {machine, std::move(schedule), std::move(kernel), std::move(code)};
}

std::optional<Translation> translate(const std::string& file, const std::string& text,
                                     Options options, std::vector<Diagnostic>& diagnostics) {
  if (file.ends_with(".tws"))
    fail_at({file},
            "this is a schedule; name the kernel's file, and pass this one with --schedule");
  if (file.ends_with(".tw") || (!file.ends_with(".c") && text::is_tensor_language(text))) {
    return translate_functions(file, text, std::move(options), diagnostics);
  }
  const std::optional<clang_c::Source> source =
      clang_c::parse(file, text, options.compiler_flags, diagnostics);
  if (!source) return std::nullopt;
  Translation translation = translate_regions(*source, options, diagnostics);
  if (contains(mapped(diagnostics, &Diagnostic::severity), Severity::Error)) return std::nullopt;
  return translation;
}

std::string print_c(const Translation& translation) {
  return translation.source ? splice(*translation.source, translation.versions)
                            : codegen::print_functions(translation.versions);
}

std::string print_header(const Translation& translation) {
  if (translation.source)
    fail_at({translation.source->file},
            "only a .tw file has a header; a C file keeps its own declarations");
  return codegen::print_header(translation.versions);
}

std::string print_ir(const Translation& translation) {
  return print_versions(translation, [](const Version& version) { return print(version.kernel); });
}

std::string print_schedules(const Translation& translation) {
  return print_versions(translation,
                        [](const Version& version) { return print(version.schedule); });
}

}  // namespace tilewright::driver
