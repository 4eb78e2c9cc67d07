#include "api/attempt.h"
#include "api/state.h"
#include "frontend/text/syntax.h"
#include "support/files.h"
#include "transform/script/steps.h"

namespace tilewright {
namespace {

// Runs `work` on one kernel, within isl's budget.
template <typename Work>
auto on_part(Program::State& state, const std::string& name, const Work& work) {
  return attempt([&] {
    const std::scoped_lock lock(state.mutex);
    const Program::State::Part part = state.part(name);
    const poly::InContext in_context(part.context);
    decltype(work(part)) value;
    poly::within_budget([&] { value = work(part); });
    return value;
  });
}

Result<std::string> printed(Program::State& state,
                            std::string (*print)(const driver::Translation&)) {
  return attempt([&] {
    const std::scoped_lock lock(state.mutex);
    driver::complete(state.translation, state.options);
    return print(state.translation);
  });
}

void require_small(const std::string& file, const std::string& text) {
  if (text.size() > kMaxSourceBytes)
    fail_at({file}, "the text is larger than the limit of {} MiB", kMaxSourceBytes >> 20U);
}

driver::Options options_of(const Options& options) {
  require_small(options.file, options.schedule);
  return {with_choices(machines_for(options.target), options.plan, !options.no_threads,
                       options.compiler),
          options.compiler_flags,
          text::parse_schedules(options.schedule_file, options.schedule),
          options.strict,
          options.reassociate,
          options.approximate,
          options.ops};
}

void add_step(driver::Options& options, const std::string& kernel, const Step& step) {
  const auto lacks_one = [&](const Machine& machine) {
    return find_schedules(options.schedules, kernel, machine.name).empty();
  };
  if (std::ranges::any_of(options.machines, lacks_one)) options.schedules.push_back({kernel});
  for (Schedule& schedule : options.schedules) {
    if (schedule.kernel == kernel && !schedule.condition) schedule.steps.push_back(step);
  }
}

}  // namespace

void Program::State::set_text(const std::string& file, const std::string& given) {
  require_small(file, given);
  text = given;
}

Result<Program> Program::State::open(const Options& options, const Reader& read) {
  std::vector<Diagnostic> diagnostics;
  Result<std::unique_ptr<State>> state = attempt([&] {
    auto own = std::make_unique<State>();
    own->options = options_of(options);
    return read(*own, diagnostics) ? std::move(own) : nullptr;
  });
  if (!state) diagnostics.push_back(state.failure());
  if (options.on_diagnostic) std::ranges::for_each(diagnostics, options.on_diagnostic);
  if (state && *state) return Program(std::move(*state));
  const auto error = std::ranges::find(diagnostics, Severity::Error, &Diagnostic::severity);
  return error == diagnostics.end() ? failure("Clang cannot read this file") : *error;
}

const driver::Translation& Program::State::translation_of(const Program& program) {
  driver::complete(program.state_->translation, program.state_->options);
  return program.state_->translation;
}

Names Program::State::names() const {
  Names all =
      mapped(translation.functions, [](const driver::Function& own) { return own.kernel.name; });
  for (const driver::Finding& finding : translation.findings) {
    if (finding.region.lifted) all.push_back(finding.region.name);
  }
  return all;
}

Program::State::Part Program::State::part(const std::string& name) const {
  const Names all = names();
  const std::string& wanted = name.empty() && all.size() == 1 ? all.front() : name;
  for (const driver::Function& own : translation.functions) {
    if (own.kernel.name == wanted) return {&own.kernel, own.location, own.context};
  }
  for (const driver::Finding& own : translation.findings) {
    if (own.region.lifted && own.region.name == wanted)
      return {&own.region.lifted->kernel, own.region.location, own.context};
  }
  if (all.empty()) fail("the program has no kernel");
  if (name.empty()) fail("the program has several kernels; name one of {}", joined(all));
  fail("there is no kernel '{}'; there are {}{}", name, joined(all), suggestion(name, all));
}

std::vector<transform::Scheduler>& Program::State::schedulers_of(const Part& part) {
  const std::string& name = part.kernel->name;
  if (schedulers.contains(name)) return schedulers.at(name);
  std::vector<transform::Scheduler> all = mapped(options.machines, [&](const Machine& machine) {
    transform::Scheduler scheduler(driver::with_options(*part.kernel, options),
                                   machine.vector_bytes);
    const std::vector<Schedule> variants = find_schedules(options.schedules, name, machine.name);
    for (const Step& step : variants.empty() ? std::vector<Step>{} : variants.back().steps)
      scheduler.apply(step);
    return scheduler;
  });
  poly::require_budget();
  return schedulers[name] = std::move(all);
}

void Program::State::forget_code(const std::string& name) {
  for (driver::Function& function : translation.functions) {
    if (function.kernel.name == name) function.versions.clear();
  }
  for (driver::Finding& finding : translation.findings) {
    if (finding.region.name != name) continue;
    finding.versions.clear();
    finding.region.obstacle.reset();
    finding.verdict = driver::Finding::Verdict::None;
  }
}

Program::Program(std::unique_ptr<State> state) : state_(std::move(state)) {}
Program::Program(Program&& other) noexcept = default;
Program& Program::operator=(Program&& other) noexcept = default;
Program::~Program() = default;

Result<Program> Program::parse(const std::string& text, const Options& options) {
  return State::open(options, [&](State& state, std::vector<Diagnostic>& diagnostics) {
    state.set_text(options.file, text);
    state.translation = driver::read_functions(options.file, text, state.options, diagnostics);
    return true;
  });
}

Names Program::kernels() const {
  return state_->names();
}

Names Program::transforms() {
  return keys_of(transform::steps());
}

Result<Names> Program::apply(const std::string& step, const std::string& kernel) {
  return on_part(*state_, kernel, [&](const State::Part& part) {
    Step parsed = text::parse_step(step, "<step>");
    std::vector<transform::Scheduler> after = state_->schedulers_of(part);
    for (transform::Scheduler& scheduler : after) parsed = scheduler.apply_and_name(parsed);
    poly::require_budget();
    state_->schedulers_of(part) = std::move(after);
    add_step(state_->options, part.kernel->name, parsed);
    state_->forget_code(part.kernel->name);
    return parsed.results;
  });
}

Result<> Program::plan(const std::string& kernel) {
  return attempt([&] {
    const std::scoped_lock lock(state_->mutex);
    const State::Part part = state_->part(kernel);
    const poly::InContext in_context(part.context);
    const std::string& name = part.kernel->name;
    driver::Options options = state_->options;
    std::erase_if(options.schedules, [&](const Schedule& own) { return own.kernel == name; });
    const codegen::Versions versions =
        at_place(part.location, [&] { return driver::make_versions(*part.kernel, options); });
    for (const codegen::Version& version : versions) {
      if (!version.is_in_parts) options.schedules.push_back(version.schedule);
    }
    state_->options = options;
    state_->schedulers.erase(name);
    state_->forget_code(name);
    return std::monostate();
  });
}

Result<Index> Program::value(const std::string& name, const std::string& kernel) const {
  return on_part(*state_, kernel, [&](const State::Part& part) {
    const IndexValues& values = state_->schedulers_of(part).front().values();
    if (!values.contains(name))
      fail("no step has named a number '{}'{}", name, suggestion(name, keys_of(values)));
    IndexValues spellings;
    for (const auto& [spelling, own] : part.kernel->renamed)
      spellings[own] = Index::variable(spelling);
    return values.at(name).substitute(part.kernel->derived_sizes).substitute(spellings);
  });
}

Result<std::string> Program::c() const {
  return printed(*state_, driver::print_c);
}

Result<std::string> Program::header() const {
  return printed(*state_, driver::print_header);
}

Result<std::string> Program::ir() const {
  return printed(*state_, driver::print_ir);
}

Result<std::string> Program::schedule() const {
  return printed(*state_, driver::print_schedules);
}

Result<std::string> Program::tw(const std::string& weights_file) const {
  return attempt([&] {
    const driver::Translation& translation = state_->translation;
    if (translation.source)
      fail_at({translation.source->file}, "C cannot be written in the tensor language");
    const bool lacks_line = state_->is_from_mlir && translation.weights;
    return (lacks_line ? driver::weights_line(weights_file, translation.weights->checksum()) : "") +
           state_->text;
  });
}

Result<std::string_view> Program::weights() const {
  const auto& file = state_->translation.weights;
  return attempt([&] { return file ? file->bytes() : ""; });
}

}  // namespace tilewright
