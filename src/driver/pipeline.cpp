#include "driver/pipeline.h"

#include "ir/print.h"
#include "plan/planner.h"
#include "transform/scheduler.h"

namespace tilewright::driver {
namespace {

const Schedule* find_schedule(const Options& options, const std::string& kernel,
                              const Machine& machine) {
  for (const std::string& target : {machine.name, std::string()}) {
    for (const Schedule& schedule : options.schedules) {
      if (schedule.kernel == kernel && schedule.target == target) return &schedule;
    }
  }
  return nullptr;
}

void require_regions(const std::vector<Schedule>& schedules, const clang_c::Source& source) {
  const Names regions = mapped(source.regions, &clang_c::Region::name);
  for (const Schedule& schedule : schedules) {
    if (!contains(regions, schedule.kernel)) {
      fail_at(schedule.location, "no region is called '{}'; {} has {}", schedule.kernel,
              source.file, regions.empty() ? "none" : joined(regions));
    }
    if (!schedule.target.empty() && !contains(target_names(), schedule.target)) {
      fail_at(schedule.location, "there is no target '{}'; there are {}", schedule.target,
              joined(target_names()));
    }
  }
}

void drop_grains(Block& block) {
  for (Node& node : block.nodes) {
    if (auto* loop = std::get_if<TiledLoop>(&node.content)) {
      if (loop->grain) loop->grain = 0;
      drop_grains(loop->body);
    }
  }
}

Version make_version(const Kernel& lifted, const Machine& machine, const Options& options,
                     NameTable& function_names) {
  const Schedule* written = find_schedule(options, lifted.name, machine);
  Schedule schedule = written != nullptr ? *written : plan::plan(lifted, machine);
  Kernel kernel = transform::apply(schedule, lifted, machine.vector_bytes);
  if (options.ignores_thresholds) {
    kernel.least_work = 0;
    drop_grains(kernel.body);
  }
  codegen::Lowered code = codegen::lower(kernel, machine, function_names);
  schedule.target = options.machines.size() > 1 ? machine.name : "";
  return {machine, std::move(schedule), std::move(kernel), std::move(code)};
}

std::vector<Version> make_versions(const clang_c::Region& region, const Options& options,
                                   NameTable& function_names) {
  if (!region.lifted) throw region.obstacle.value_or(Error("it was not lifted"));
  std::vector<Version> versions;
  for (const Machine& machine : options.machines) {
    poly::within_budget([&] {
      versions.push_back(make_version(region.lifted->kernel, machine, options, function_names));
    });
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

template <typename Print>
std::string print_versions(const Program& program, const Print& print_one) {
  Names parts;
  for (const std::vector<Version>& versions : program.versions)
    append(parts, mapped(versions, print_one));
  return joined(parts, "\n");
}

}  // namespace

std::optional<Program> optimize(const std::string& file, const std::string& text,
                                const Options& options, std::vector<Diagnostic>& diagnostics) {
  std::optional<clang_c::Source> source =
      clang_c::parse(file, text, options.compiler_flags, diagnostics);
  if (!source) return std::nullopt;
  require_regions(options.schedules, *source);
  if (source->regions.empty()) {
    diagnostics.push_back({Severity::Warning,
                           {file},
                           "no region is marked; put '#pragma scop' before a loop nest and "
                           "'#pragma endscop' after it"});
  }
  Program program{std::move(*source)};
  NameTable function_names;
  for (const clang_c::Region& region : program.source.regions) {
    program.versions.emplace_back();
    try {
      program.versions.back() = make_versions(region, options, function_names);
    } catch (const Error& obstacle) {
      diagnostics.push_back(report(obstacle, region, options));
    }
  }
  if (contains(mapped(diagnostics, &Diagnostic::severity), Severity::Error)) return std::nullopt;
  return program;
}

std::string print_ir(const Program& program) {
  return print_versions(program, [](const Version& version) { return print(version.kernel); });
}

std::string print_schedules(const Program& program) {
  return print_versions(program, [](const Version& version) { return print(version.schedule); });
}

}  // namespace tilewright::driver
