#include "driver/pipeline.h"

#include "check/check.h"
#include "ir/analysis/contraction.h"
#include "ir/analysis/flat_reads.h"
#include "ir/analysis/masks.h"
#include "ir/analysis/outline.h"
#include "ir/analysis/verifier.h"
#include "plan/search/obstacle.h"
#include "plan/search/planner.h"
#include "poly/memo.h"
#include "transform/program/parts.h"
#include "transform/script/scheduler.h"

namespace tilewright::driver {
namespace {

using codegen::Version;
using codegen::Versions;

std::vector<plan::Plan> plans_for(const Kernel& untiled, const Machine& machine,
                                  const Options& options, Contenders& contenders) {
  contenders.machine = machine;
  const std::vector<Schedule> given = find_schedules(options.schedules, untiled.name, machine.name);
  contenders.plans =
      given.empty() ? plan::compare_plans(untiled, machine)
                    : mapped(given, [&](const Schedule& own) {
                        return plan::Plan{own, transform::apply(own, untiled, machine.vector_bytes),
                                          "the given schedule"};
                      });
  return plan::chosen_plans(untiled, contenders.plans);
}

Versions within_means(const Kernel& kernel, Machine machine, const Options& options,
                      unsigned long budget, Contenders* contenders);

bool is_part(const Kernel& kernel) {
  return contains(kernel.name, '.');
}

std::shared_ptr<const Versions> versions_of_part(const Kernel& part, const Machine& machine,
                                                 Options options, unsigned long budget) {
  if (!options.known_parts) options.known_parts = std::make_shared<KnownParts>();
  const bool has_schedule = std::ranges::any_of(options.schedules, [&](const Schedule& own) {
    return own.kernel == part.name || own.kernel.starts_with(part.name + ".");
  });
  const std::string key = machine.name + fingerprint(part);
  KnownParts& known = *options.known_parts;
  if (known.contains(key + part.name)) return known.at(key + part.name);
  if (!has_schedule && known.contains(key)) return known.at(key);
  const auto made =
      std::make_shared<const Versions>(within_means(part, machine, options, budget, nullptr));
  if (!has_schedule) known.try_emplace(key, made);
  return known[key + part.name] = made;
}

Version lowered(const Kernel& untiled, plan::Plan plan, const Machine& machine,
                const Options& options, unsigned long budget) {
  Version version{machine, std::move(plan.schedule), std::move(plan.kernel)};
  version.name = plan.name;
  Kernel& kernel = version.kernel;
  poly::within_budget(
      [&] {
        verify(kernel);
        if (options.adjust) options.adjust(kernel);
        check::confirm(untiled, kernel);
      },
      budget);
  poly::within_budget(
      [&] {
        kernel.keeps_source_loops =
            plan::only_shares_out(version.schedule) && is_all_plain_loops(kernel);
        settle_contraction(kernel);
        version.code = codegen::lower(kernel, machine);
      },
      budget);
  check::confirm_inputs(kernel, version.code.parameters);
  version.schedule.target = options.machines.size() > 1 ? machine.name : "";
  return version;
}

}  // namespace

Versions make_variants(Kernel untiled, const Machine& machine, const Options& options,
                       unsigned long budget, Contenders* contenders) {
  const poly::Memo memo;
  Contenders unused;
  const size_t loops = parts_of(untiled).size();
  if (!options.keeps_structure)
    poly::within_budget([&] { untiled = structured(std::move(untiled), options.schedules); },
                        budget);
  untiled = check::traced(with_options(std::move(untiled), options));
  std::vector<plan::Plan> plans;
  poly::within_budget(
      [&] {
        plans = plans_for(untiled, machine, options, contenders != nullptr ? *contenders : unused);
      },
      budget);
  Versions variants = mapped(plans, [&](const plan::Plan& own) {
    return lowered(untiled, own, machine, options, budget);
  });
  std::map<KernelPtr, std::shared_ptr<const Versions>> parts;
  for (const KernelPtr& part : parts_of(untiled))
    parts[part] = versions_of_part(*part, machine, options, budget);
  for (Version& variant : variants) {
    variant.is_in_parts = parts.size() > loops;
    variant.parts =
        mapped(parts_of(variant.kernel), [&](const KernelPtr& own) { return parts.at(own); });
    if (is_part(untiled) && (variant.kernel.parameters.size() != untiled.parameters.size() ||
                             variant.kernel.requirements.size() != untiled.requirements.size()))
      fail_at(variant.schedule.location,
              "the schedule of a part cannot add arguments or conditions on sizes");
    if (mapped(variant.kernel.parameters, &Parameter::name) !=
        mapped(variants.front().kernel.parameters, &Parameter::name))
      fail_at(variant.schedule.location,
              "this schedule gives '{}' other parameters than its first does", untiled.name);
  }
  return variants;
}

namespace {

// Settles for cheaper plans where a region's or a part's best are beyond the budget.
Versions within_means(const Kernel& kernel, Machine machine, const Options& options,
                      unsigned long budget, Contenders* contenders) {
  using Effort = Machine::Choices::Effort;
  // With more, the statements themselves are the cost, and not their blocks and skews.
  constexpr size_t kFewStatements = 16;
  try {
    return make_variants(kernel, machine, options, budget, contenders);
  } catch (const poly::OverBudget&) {
    if ((!kernel.has_original_loops && !is_part(kernel)) ||
        !find_schedules(options.schedules, kernel.name, machine.name).empty())
      throw;
    std::vector<Effort> efforts;
    if (statements_in(kernel.body).size() <= kFewStatements) efforts.push_back(Effort::Less);
    if (kernel.may_start_threads && !kernel.needs_threads) efforts.push_back(Effort::Least);
    for (const Effort effort : efforts) {
      machine.choices.effort = effort;
      try {
        return make_variants(kernel, machine, options, budget, contenders);
      } catch (const poly::OverBudget&) {
        continue;
      } catch (const plan::NothingToGain&) {
        break;
      }
    }
    throw;
  }
}

}  // namespace

Versions make_versions(const Kernel& kernel, const Options& options, unsigned long budget,
                       Contenders* contenders) {
  Versions versions;
  for (const Machine& machine : options.machines)
    append(versions,
           within_means(kernel, machine, options, budget, std::exchange(contenders, nullptr)));
  return versions;
}

void complete(Translation& translation, const Options& given, const std::string& only) {
  Options options = given;
  options.known_parts = std::make_shared<KnownParts>();
  const auto make = [&](const Kernel& kernel, const Location& location, Versions& versions,
                        Contenders& contenders) {
    if (versions.empty() && (only.empty() || only == kernel.name))
      versions = at_place(location, [&] {
        return make_versions(kernel, options, poly::kDefaultBudget, &contenders);
      });
  };
  for (auto& [region, versions, verdict, context, contenders] : translation.findings) {
    const poly::InContext own(context);
    if (region.lifted && !region.obstacle)
      make(region.lifted->kernel, region.location, versions, contenders);
  }
  if (translation.functions.empty()) return;
  const poly::InContext own(translation.functions.front().context);
  const poly::Memo memo;
  for (Function& function : translation.functions)
    make(function.kernel, function.location, function.versions, function.contenders);
}

Kernel structured(Kernel untiled, const std::vector<Schedule>& schedules) {
  if (!untiled.is_function) return untiled;
  untiled = transform::without_dead_stores(transform::with_time_loops(std::move(untiled)));
  const auto is_own = [&](const Schedule& own) { return own.kernel == untiled.name; };
  return std::ranges::any_of(schedules, is_own) ? untiled : transform::in_parts(std::move(untiled));
}

Names part_names(const Kernel& untiled, const std::vector<Schedule>& schedules) {
  Names names;
  for (const KernelPtr& part : parts_of(structured(untiled, schedules))) {
    names.push_back(part->name);
    append(names, part_names(*part, schedules));
  }
  return names;
}

Kernel with_options(Kernel untiled, const Options& options) {
  untiled.reassociates = options.reassociate;
  untiled.approximates = options.approximate;
  if (untiled.is_function) {
    flatten_reads(untiled);
    make_index_tests(untiled);
    find_masks(untiled);
  }
  choose_fused_products(untiled);
  return untiled;
}

void drop_thresholds(Kernel& tiled) {
  tiled.least_work = 0;
  tiled.least_threads = 1;
  tiled.pays = 0;
  for_each_node(tiled.body, [](Node& node) {
    TiledLoop* loop = node.loop();
    if (loop != nullptr && loop->threads) loop->threads->grain = 0;
  });
}

}  // namespace tilewright::driver
