#include "harness/subject.h"

#include <filesystem>

#include "codegen/link/functions.h"
#include "driver/call_sites.h"
#include "driver/splice.h"
#include "harness/steering.h"
#include "harness/wrapper.h"
#include "ir/kernel/call.h"

namespace tilewright::harness {
namespace {

using Kind = clang_c::Binding::Kind;

// Each run has a forked process, whose parent never uses OpenMP.
constexpr const char* kAllowThreads = "#define TILEWRIGHT_THREADS_AFTER_FORK\n";

// The file's own copies of its regions never run here, and can take a compiler long.
std::string without_regions(const driver::Translation& translation, clang_c::Extent part) {
  const std::string& source = translation.c_source().text;
  std::string text;
  for (const driver::Finding& finding : translation.findings) {
    const clang_c::Extent whole = finding.region.placement.whole;
    if (finding.versions.empty() || whole.begin < part.begin || whole.end > part.end) continue;
    text += source.substr(part.begin, whole.begin - part.begin) + ";\n";
    part.begin = whole.end;
  }
  return text + source.substr(part.begin, part.end - part.begin);
}

// The inputs that only the call site uses become sizes too.
void add_hidden_sizes(Kernel& kernel, const clang_c::Surroundings& surroundings) {
  for (const auto& [size, value] : surroundings.computed) {
    for (const Expr& node : expr::nodes(value)) {
      if (node->kind == ExprKind::Scalar) add_once(kernel.sizes, node->name);
    }
  }
  for (const clang_c::Binding& binding : surroundings.bindings) {
    if (binding.kind != Kind::Presence || binding.name.empty()) continue;
    const bool is_followed = std::ranges::any_of(surroundings.bindings, [&](const auto& other) {
      return contains(other.pointers, binding.object);
    });
    add_once(kernel.sizes, binding.name);
    kernel.assumptions = kernel.assumptions.intersect(
        inside(Index::variable(binding.name), {is_followed ? 1 : 0, 2}));
  }
}

Kernel in_surroundings(Kernel kernel, const clang_c::Surroundings& surroundings) {
  add_hidden_sizes(kernel, surroundings);
  for (auto& [name, box] : kernel.touched) {
    const Tensor& tensor = kernel.tensors.at(name);
    if (box.empty() || tensor.is_gathered) continue;
    if (!tensor.record.empty()) box.back() = tensor.ranges().back();
    if (!surroundings.rows.contains(name)) continue;
    const Index last = tensor.offset_of(mapped(box, [](const Range& own) { return own.end - 1; }));
    const Index end = tensor.dimensions.size() == 1 ? last + 1 : box.front().end;
    if (!is_affine(end) || tensor.is_strided()) continue;
    kernel.assumptions = kernel.assumptions.intersect(at_most(end, surroundings.rows.at(name)))
                             .intersect(at_most(0, box.front().begin));
  }
  return kernel;
}

std::string obstacle_in(const clang_c::Surroundings& surroundings) {
  const auto is_tensor = [&](const std::string& pointer) {
    return std::ranges::any_of(surroundings.bases,
                               [&](const auto& own) { return own.second == pointer; });
  };
  for (const clang_c::Binding& binding : surroundings.bindings) {
    if (binding.kind == Kind::Distance && is_tensor(binding.object) && is_tensor(binding.origin))
      return fmt::format("'{}' and '{}' must point into one array, and the loops use both",
                         binding.origin, binding.object);
  }
  return surroundings.obstacle;
}

Subject region_subject(const driver::Translation& translation, const clang_c::Region& region,
                       const clang_c::Lifted& lifted, const std::string& body, Names flags) {
  const clang_c::Source& source = translation.c_source();
  append(flags, {"-iquote", std::filesystem::absolute(source.file).parent_path().string()});
  Subject subject{in_surroundings(lifted.kernel, lifted.surroundings),
                  region.location,
                  lifted.fixed_sizes,
                  lifted.spellings,
                  lifted.surroundings,
                  flags};
  subject.surroundings.obstacle = obstacle_in(lifted.surroundings);
  const auto file_with = [&translation, &region, &source, subject](const std::string& body) {
    const size_t end = region.placement.function_end;
    return without_regions(translation, {0, end}) + wrap_region(subject, "", body) +
           without_regions(translation, {end, source.text.size()});
  };

  subject.untiled = lifted.kernel;
  limit_steering(subject);
  subject.original = file_with(body);
  subject.with_statement = [file_with](const std::string& statement) {
    return file_with(statement + ";");
  };
  subject.with_versions = [file_with, body, &source, &lifted,
                           &region](const codegen::Versions& versions) {
    driver::CallSites sites(source);
    const auto [definitions, assertions, failure, before, after] =
        sites.add({{lifted, versions}}, region.placement.other_branches);
    return kAllowThreads + sites.opening() + definitions + sites.closing() +
           file_with(fmt::format(
               "{}  tilewright_tiled = ({}) && !({});\n{}  if (!tilewright_tiled) {{\n{}}}", before,
               assertions.empty() ? "1" : assertions, failure, after, body));
  };
  return subject;
}

// A region of C++ runs as the C that it was translated into.
Subject translated_subject(const clang_c::Region& original, const clang_c::Lifted& lifted,
                           const clang_c::Glue& glue, const Names& flags) {
  struct Held {
    driver::Translation translation;
    clang_c::Region region;
    clang_c::Lifted lifted;
  };
  const auto held = std::make_shared<Held>(Held{.region = original, .lifted = lifted});
  held->translation.source = {.file = original.location.file,
                              .text = glue.c_declarations,
                              .identifiers = glue.c_identifiers};
  held->region.placement = {.function_end = glue.c_declarations.size()};
  held->lifted.static_assertions.clear();
  held->lifted.plain_names.clear();
  held->lifted.glue.reset();
  clang_c::Region in_c;
  in_c.placement = {.whole = glue.c_body, .share = glue.c_share};
  const auto shapes_code = [](const std::string& flag) {
    return flag.starts_with("-O") || flag.starts_with("-m") || flag.starts_with("-f");
  };
  Subject subject =
      region_subject(held->translation, held->region, held->lifted,
                     driver::body_of({.text = glue.c_text}, in_c), filtered(flags, shapes_code));
  subject.owned = held;
  return subject;
}

// Under a name of the harness's, since a parameter may have the function's own.
std::string function_source(codegen::Versions versions) {
  Kernel& kernel = versions.back().kernel;
  kernel.function_name = "tilewright_function";
  // The harness passes each tensor of the weights like any other.
  kernel.stored.clear();
  const std::string call = fmt::format("  tilewright_tiled = {}({}) == 0;", kernel.function_name,
                                       joined(mapped(kernel.parameters, &Parameter::name)));
  return kAllowThreads + wrap_function(kernel, codegen::print_functions({versions}), call) +
         (codegen::has_workspace(versions) ? wrap_workspace_size(kernel) : "");
}

// A function's original is its ops in plain loops, and with the parameters that its schedule adds.
Subject function_subject(const driver::Function& function, const Names& flags) {
  const codegen::Version& general = function.versions.back();
  Schedule plain{function.kernel.name};
  plain.steps = filtered(general.schedule.steps,
                         [](const Step& step) { return step.call.text == "select_tile"; });
  std::vector<Schedule> schedules = {plain};
  for (const Kernel* part : with_all_parts(function.kernel)) {
    if (part != &function.kernel) schedules.push_back({part->name});
  }
  const codegen::Version original =
      driver::make_variants(function.kernel, {}, {.schedules = schedules, .keeps_structure = true})
          .front();
  Kernel kernel = original.kernel;
  kernel.assumptions = general.kernel.assumptions;
  kernel.requirements = general.kernel.requirements;
  return {.kernel = kernel,
          .location = function.location,
          .compiler_flags = flags,
          .original = function_source({original}),
          .untiled = function.kernel,
          .with_versions = function_source,
          .with_statement = [kernel](const std::string& statement) {
            return wrap_function(kernel, "#include <stdint.h>", statement + ";");
          }};
}

void trace(codegen::Version& version, bool names_target, Names& paths) {
  for (auto& part : version.parts) {
    codegen::Versions traced = *part;
    for (codegen::Version& own : traced) trace(own, names_target, paths);
    part = std::make_shared<const codegen::Versions>(traced);
  }
  const size_t first = paths.size();
  driver::drop_thresholds(version.kernel);
  version.code = codegen::lower(version.kernel, version.machine, &paths);
  const std::optional<Term>& condition = version.schedule.condition;
  for (size_t index = first; index < paths.size(); ++index) {
    if (condition) paths[index] += ", when " + print(*condition);
    if (names_target) paths[index] += ", for " + version.machine.name;
  }
}

Subject with_code(Subject subject, codegen::Versions versions, bool traces) {
  for (Kernel* kernel : {&subject.kernel, &subject.untiled}) {
    kernel->reassociates = versions.front().kernel.reassociates;
    kernel->approximates = versions.front().kernel.approximates;
  }
  for (const codegen::Version& version : versions) {
    if (!contains(mapped(subject.machines, &Machine::name), version.machine.name))
      subject.machines.push_back(version.machine);
  }
  // The general tiles, where the source's own loops on threads may follow them.
  const auto tiles = std::ranges::find(versions, "tiles", &codegen::Version::name);
  subject.tiled = (tiles == versions.end() ? versions.back() : *tiles).kernel;
  subject.schedules = mapped(filtered(versions, std::not_fn(&codegen::Version::is_in_parts)),
                             &codegen::Version::schedule);
  if (traces) {
    poly::within_budget([&] {
      for (codegen::Version& version : versions)
        trace(version, subject.machines.size() > 1, subject.paths);
    });
    subject.optimized =
        fmt::format("__attribute__((__visibility__(\"default\"))) char tilewright_reached[{}];\n",
                    subject.paths.size() + 1);
  }
  subject.optimized += subject.with_versions(versions);
  return subject;
}

}  // namespace

std::string Subject::with_schedules(const std::vector<Schedule>& others) const {
  const poly::InContext in_context(context);
  return with_versions(driver::make_versions(untiled, {.machines = machines,
                                                       .schedules = others,
                                                       .reassociate = untiled.reassociates,
                                                       .approximate = untiled.approximates}));
}

std::vector<Subject> subjects_of(const driver::Translation& translation,
                                 const Names& compiler_flags, bool traces) {
  std::vector<Subject> subjects = mapped(translation.functions, [&](const driver::Function& own) {
    const poly::InContext in_context(own.context);
    return with_code(function_subject(own, compiler_flags), own.versions, traces);
  });
  for (const auto& [region, versions, verdict, context, contenders] : translation.findings) {
    if (!region.lifted || versions.empty()) continue;
    const poly::InContext in_context(context);
    const clang_c::Lifted& lifted = *region.lifted;
    subjects.push_back(with_code(
        lifted.glue
            ? translated_subject(region, lifted, *lifted.glue, compiler_flags)
            : region_subject(translation, region, lifted,
                             driver::body_of(translation.c_source(), region), compiler_flags),
        versions, traces));
  }
  return subjects;
}

}  // namespace tilewright::harness
